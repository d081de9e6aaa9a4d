//! The `parse` and `hir` dumps: a syntax tree, and a function's body.

use hako_base::print::Line;
use hako_hir::body::Tree;
use hako_hir::{File, Function, parse};
use hako_queries::Db;
use hako_syntax::{Element, Node};
use serde_json::{Value as Json, json};

use super::Format;

pub(super) fn file_syntax(db: &dyn Db, file: File, format: Format) -> String {
    let root = parse(db, file).root();
    if format == Format::Json {
        format!("{}\n", json!({"syntax": syntax_json(root.into())}))
    } else {
        root.debug_tree()
    }
}

pub(super) fn function_syntax<'db>(db: &'db dyn Db, function: Function<'db>) -> Node<'db> {
    let definition = function.definition(db);
    Node::new(definition.green(db), definition.offset(db))
}

pub(super) fn syntax_json(element: Element<'_>) -> Json {
    let range = element.range();
    let mut object = json!({
        "kind": format!("{:?}", element.kind()),
        "start": u32::from(range.start()),
        "end": u32::from(range.end()),
    });
    match element {
        Element::Node(node) => object["children"] = node.children().map(syntax_json).collect(),
        Element::Token(token) => object["text"] = json!(token.text()),
    }
    object
}

pub(super) fn body_json(tree: &Tree) -> Json {
    let mut object = json!({"label": tree.label});
    object["children"] = tree.children.iter().map(body_json).collect();
    object
}

/// Statements a line each, and expressions in prefix form.
pub(super) fn body_lines(tree: &Tree) -> Vec<Line> {
    fn inline(tree: &Tree, out: &mut String) {
        out.push_str(&tree.label);
        for child in &tree.children {
            let (open, close) = if child.children.is_empty() { (" ", "") } else { (" (", ")") };
            out.push_str(open);
            inline(child, out);
            out.push_str(close);
        }
    }
    fn lines(tree: &Tree, depth: usize, out: &mut Vec<Line>) {
        let mut text = "  ".repeat(depth);
        if tree.is_block {
            out.push(Line { text: text + &tree.label, site: tree.site });
            for child in &tree.children {
                lines(child, depth + 1, out);
            }
        } else {
            inline(tree, &mut text);
            out.push(Line { text, site: tree.site });
        }
    }
    let mut out = Vec::new();
    lines(tree, 0, &mut out);
    out
}
