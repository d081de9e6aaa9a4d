//! Makes an input smaller, one piece of its syntax at a time, for as long as its fault stays.

use std::ops::Range;

use hako_syntax::{Node, SyntaxKind, parse};

use crate::generate::indent;

pub fn shrink(input: &str, mut has_fault: impl FnMut(&str) -> bool) -> String {
    let mut best = input.to_owned();
    loop {
        let (length, mut next) = (best.len(), 0);
        let mut edits = edits_of(&best);
        while let Some((range, replacement)) = edits.get(next) {
            let candidate = [&best[..range.start], replacement, &best[range.end..]].concat();
            if has_fault(&candidate) {
                let start = range.start;
                edits = edits_of(&candidate);
                (best, next) = (candidate, edits.partition_point(|(range, _)| range.start < start));
            } else {
                next += 1;
            }
        }
        if best.len() == length {
            let tidy = indent(&best);
            return if has_fault(&tidy) { tidy } else { best };
        }
    }
}

type Edit = (Range<usize>, String);

/// The edits to try: deleting a statement, or replacing an expression with a constant or one of its operands.
/// Each makes the text shorter. They are in the order of the text, and outer pieces come first.
fn edits_of(text: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    collect(parse(text).root(), text, &mut edits);
    edits.retain(|(range, replacement)| replacement.len() < range.len());
    edits
}

fn collect(parent: Node<'_>, text: &str, edits: &mut Vec<Edit>) {
    let is_list = matches!(parent.kind(), SyntaxKind::SourceFile | SyntaxKind::Block | SyntaxKind::BlockExpr);
    for child in parent.children().filter(|child| !child.kind().is_trivia()) {
        let range = Range::from(child.range());
        let Some(node) = child.into_node() else {
            if is_list && !matches!(child.kind(), SyntaxKind::LBrace | SyntaxKind::RBrace) {
                edits.push((range, String::new()));
            }
            continue;
        };
        if is_list || !node.kind().is_expr() {
            edits.push((range.clone(), String::new()));
        } else {
            let with_comma = range.start..range.end + usize::from(text[range.end..].starts_with(','));
            if with_comma != range {
                edits.push((with_comma, String::new()));
            }
            edits.extend(["0", "1", "\"a\"", "[]"].map(|simple| (range.clone(), simple.to_owned())));
        }
        // A block or an operand in place of all that surrounds it.
        for inner in node.children().filter(|_| is_list || node.kind().is_expr()) {
            let inside = &text[Range::from(inner.range())];
            if inner.kind() == SyntaxKind::Block {
                let statements =
                    inside.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).unwrap_or("");
                edits.push((range.clone(), statements.to_owned()));
            } else if inner.kind().is_expr() {
                edits.push((range.clone(), inside.to_owned()));
            }
        }
        collect(node, text, edits);
    }
}
