//! Control-flow graphs as DOT.

use hako_base::print::Line;
use hako_base::push_line;

use crate::Terminator;

/// A control-flow graph with its text, ready to be drawn.
pub struct Graph {
    pub name: String,
    pub nodes: Vec<GraphNode>,
}

pub struct GraphNode {
    pub name: String,
    pub lines: Vec<Line>,
    pub is_loop_header: bool,
    /// Indices of other nodes, with a label each.
    pub edges: Vec<(usize, &'static str)>,
}

/// A terminator's edges, for a [`GraphNode`]. `node` gives the index of a target's node.
pub fn labelled_edges<V, T>(
    terminator: Terminator<V, T>,
    node: impl Fn(T) -> usize,
) -> Vec<(usize, &'static str)> {
    match terminator {
        Terminator::Jump(to) => vec![(node(to), "")],
        Terminator::Branch { then, otherwise, .. } => vec![(node(then), "true"), (node(otherwise), "false")],
        Terminator::Try { ok, error } => vec![(node(ok), ""), (node(error), "error")],
        Terminator::Return(_) => Vec::new(),
    }
}

/// One DOT document with a cluster for each graph.
pub fn dot(graphs: &[Graph]) -> String {
    let escape = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    let mut out = String::from("digraph {\n  node [shape=box, fontname=monospace]\n");
    for (cluster, graph) in graphs.iter().enumerate() {
        push_line!(out, "  subgraph cluster_{cluster} {{\n    label=\"{}\"", escape(&graph.name));
        for (index, node) in graph.nodes.iter().enumerate() {
            // In DOT, `\l` ends a line and aligns it to the left.
            let mut label = escape(&node.name) + "\\l";
            for line in &node.lines {
                label.push_str(&escape(&line.text));
                label.push_str("\\l");
            }
            let style = if node.is_loop_header { ", style=bold" } else { "" };
            push_line!(out, "    n{cluster}_{index} [label=\"{label}\"{style}]");
            for (target, label) in &node.edges {
                push_line!(out, "    n{cluster}_{index} -> n{cluster}_{target} [label=\"{label}\"]");
            }
        }
        out.push_str("  }\n");
    }
    out + "}\n"
}
