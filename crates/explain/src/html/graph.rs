//! A routine's control-flow graph as SVG. `layout-rs` places the blocks and routes the edges; the markup is
//! made here, so that each instruction is an element that knows its source line.

use hako_base::{Id, IdVec, RoutineId, push_line};
use hako_mir::print::{Graph, GraphNode, function_graphs};
use hako_mir::{BlockId, ControlForm, Routine};
use hako_queries::merged_mir;
use html_escape::encode_text;
use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::Shown;

pub(super) const DESCRIPTION: &str = "The blocks of merged-mir, and the ways that lead from one to another.";

pub(super) const LEGEND: &str = r#"<p class="legend"><span class="header">loop header</span>
<span class="looping">in a loop</span> <span class="phi">PHI</span> <span class="true">true</span>
<span class="false">false</span> <span class="back">next round</span> <span class="error">error</span></p>
<p class="zoom"><button data-zoom="0.8" aria-label="Zoom out">−</button><button data-zoom="1.25"
aria-label="Zoom in">+</button><button data-zoom="fit">Fit</button></p>"#;

/// The time to lay out a graph grows faster than its square, and a larger one could not be read anyway.
const MOST_BLOCKS: usize = 120;

/// A longer instruction goes on in the next row. A wide character, as in Japanese, takes two columns.
const MOST_COLUMNS: usize = 56;

/// In pixels, for the font that the style sheet sets.
const CHARACTER_WIDTH: f64 = 7.3;
const LINE_HEIGHT: f64 = 15.0;
const PADDING: f64 = 6.0;

pub(super) fn graphs(function: Shown<'_>) -> String {
    let mir = merged_mir(function.subject.db, function.subject.function);
    let mut out = String::new();
    for ((id, routine), graph) in mir.routines.iter().zip(function_graphs(mir)) {
        if id != RoutineId::main() {
            push_line!(out, "<h3>closure {id}</h3>");
        }
        out += &draw(function, routine, &graph);
    }
    out
}

fn draw(function: Shown<'_>, routine: &Routine, graph: &Graph) -> String {
    if graph.nodes.len() > MOST_BLOCKS {
        return format!(
            "<p>Its {} blocks are too many to draw; merged-mir lists them.</p>",
            graph.nodes.len()
        );
    }
    let mut layout = VisualGraph::new(Orientation::TopToBottom);
    let handles: Vec<_> = graph.nodes.iter().map(|node| layout.add_node(outline(node))).collect();
    // The library needs a graph without cycles, and reverses whichever edge closes one. For a loop to read from
    // top to bottom, that must be the edge that leads back, so those are added last.
    let mut edges = Vec::new();
    for (from, node) in graph.nodes.iter().enumerate() {
        for &(to, label) in &node.edges {
            let leads_back = to <= from;
            edges.push((leads_back, from, to, label));
        }
    }
    edges.sort();
    for (leads_back, from, to, label) in edges {
        let class = if leads_back { "back" } else { label };
        layout.add_edge(Arrow::simple_with_properties("", class), handles[from], handles[to]);
    }
    let mut canvas = Canvas { svg: String::new(), corner: Point::zero() };
    layout.do_it(false, false, false, &mut canvas);

    let looping = blocks_in_loops(routine);
    for ((block, node), &handle) in routine.blocks.ids().zip(&graph.nodes).zip(&handles) {
        let (start, end) = layout.pos(handle).bbox(false);
        let (x, y, width, height) = (start.x, start.y, end.x - start.x, end.y - start.y);
        let class = if node.is_loop_header {
            "header"
        } else if looping[block] {
            "looping"
        } else {
            ""
        };
        canvas.cover(end);
        let svg = &mut canvas.svg;
        push_line!(svg, r#"<g transform="translate({x:.0} {y:.0})">"#);
        push_line!(svg, r#"<rect class="block {class}" width="{width:.0}" height="{height:.0}" rx="4"/>"#);
        push_line!(svg, r#"<text class="name" x="{PADDING}" y="{LINE_HEIGHT}">{}</text>"#, node.name);
        let mut top = LINE_HEIGHT + 4.0;
        for (index, line) in node.lines.iter().enumerate() {
            let class = if index < routine.phis_of(block).len() { "phi" } else { "" };
            let (link, rows) = (function.link_to_site(line.site), wrapped(&line.text));
            let line_height = rows.len() as f64 * LINE_HEIGHT;
            push_line!(svg, r#"<g class="{class}"{link} transform="translate(2 {top})">"#);
            push_line!(svg, r#"<rect width="{:.0}" height="{line_height}"/>"#, width - 4.0);
            for (row, text) in rows.iter().enumerate() {
                let baseline = 11.0 + row as f64 * LINE_HEIGHT;
                push_line!(svg, r#"<text x="4" y="{baseline}">{}</text>"#, encode_text(text));
            }
            *svg += "</g>\n";
            top += line_height;
        }
        *svg += "</g>\n";
    }
    let (width, height) = ((canvas.corner.x + PADDING).ceil(), (canvas.corner.y + PADDING).ceil());
    format!("<svg viewBox=\"0 0 {width} {height}\" style=\"--width: {width}px\">\n{}</svg>", canvas.svg)
}

/// The rows that an instruction's text takes. All but the first are indented.
fn wrapped(text: &str) -> Vec<String> {
    const INDENT: &str = "  ";
    let (mut rows, mut row, mut columns) = (Vec::new(), String::new(), 0);
    for letter in text.chars() {
        let width = letter.width().unwrap_or(1);
        if columns + width > MOST_COLUMNS {
            rows.push(std::mem::replace(&mut row, INDENT.to_owned()));
            columns = INDENT.len();
        }
        row.push(letter);
        columns += width;
    }
    rows.push(row);
    rows
}

/// An empty box that is large enough for the block's text.
fn outline(node: &GraphNode) -> Element {
    let rows: Vec<String> = node.lines.iter().flat_map(|line| wrapped(&line.text)).collect();
    let columns = rows.iter().map(|row| row.width()).max().unwrap_or(0);
    let size = Point::new(
        columns as f64 * CHARACTER_WIDTH + 2.0 * PADDING,
        (rows.len() + 1) as f64 * LINE_HEIGHT + PADDING,
    );
    Element::create(ShapeKind::new_box(""), StyleAttr::simple(), Orientation::TopToBottom, size)
}

/// Whether a path leads from each block back to the header of a loop around it.
fn blocks_in_loops(routine: &Routine) -> IdVec<BlockId, bool> {
    let predecessors = routine.predecessors();
    let mut looping = IdVec::filled(false, routine.blocks.len());
    // Each loop is walked backwards from the block that starts its next round, and the walk stops at a marked
    // block. An outer loop has to get through its inner ones, so it goes first. The list has it last.
    for shape in routine.control_forms.iter().rev().filter_map(ControlForm::as_loop) {
        let mut pending = Vec::from_iter(shape.latch);
        while let Some(block) = pending.pop() {
            if block.index() >= shape.header.index() && !std::mem::replace(&mut looping[block], true) {
                pending.extend(&predecessors[block]);
            }
        }
    }
    looping
}

/// What the library draws on. It keeps the edges and ignores the rest, which `draw` makes itself.
struct Canvas {
    svg: String,
    /// The bottom right of all that has been drawn.
    corner: Point,
}

impl Canvas {
    fn cover(&mut self, point: Point) {
        self.corner = Point::new(self.corner.x.max(point.x), self.corner.y.max(point.y));
    }
}

impl RenderBackend for Canvas {
    /// Each point of the path comes with a control point. `heads` says which end is the target.
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        heads: (bool, bool),
        _: &StyleAttr,
        class: Option<String>,
        _: &str,
    ) {
        let mut data = String::new();
        for (index, &(first, second)) in path.iter().enumerate() {
            // In SVG, `M` moves to the start and `C` draws the first curve, which takes three points. Each `S`
            // adds a curve that goes on smoothly.
            let (before, between) = match index {
                0 => ("M", "C"),
                1 => (" ", " "),
                _ => ("S", " "),
            };
            data += &format!("{before}{:.0},{:.0}{between}{:.0},{:.0}", first.x, first.y, second.x, second.y);
            self.cover(first);
            self.cover(second);
        }
        let (class, end) = (class.unwrap_or_default(), if heads.0 { "start" } else { "end" });
        push_line!(self.svg, r#"<path class="edge {class}" d="{data}" marker-{end}="url(#arrow)"/>"#);
    }

    fn draw_rect(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>, _: Option<ClipHandle>) {}

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
