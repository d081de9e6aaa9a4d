//! Two ways to damage a text: blindly, and along its syntax.

use std::ops::Range;

use fastrand::Rng;
use hako_syntax::{Element, SyntaxKind, parse};

use super::one_of;

/// What a lexer or parser is likely to get wrong.
const ODD_PIECES: &[&str] = &[
    "\"",
    "'",
    "r#\"",
    "/*",
    "\\",
    "\\u",
    "\\ud83d",
    "\r",
    "\r\n",
    "\0",
    "\u{feff}",
    "\u{3000}",
    "“",
    "é",
    "😀",
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "[[",
    "?",
    "..",
    "::",
    "=>",
    "=",
    "0x",
    "1e",
    "9223372036854775808",
    "@",
    "%{",
    "\"\"\"",
];

/// Replaces a few characters with nothing, an odd piece, any character or a stretch of `donor`.
pub(super) fn damage_text(rng: &mut Rng, text: &mut String, donor: &str) {
    let stretch = |rng: &mut Rng, text: &str, longest: usize| {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        start..text.floor_char_boundary(start + rng.usize(..=longest))
    };
    let replacement = match rng.u8(..8) {
        0 => String::new(),
        1..4 => one_of(rng, ODD_PIECES).to_owned(),
        4 => rng.char(..).to_string(),
        _ => donor[stretch(rng, donor, 30)].to_owned(),
    };
    let longest = if rng.u8(..20) == 0 { text.len() } else { 4 };
    text.replace_range(stretch(rng, text, longest), &replacement);
}

/// Replaces a piece of syntax with one of the same sort from `donor`, so that the text is likely to parse.
pub(super) fn graft(rng: &mut Rng, text: &mut String, donor: &str) {
    let pieces = |text: &str| {
        let parse = parse(text);
        let (mut pieces, mut pending) = (Vec::new(), vec![parse.root()]);
        while let Some(node) = pending.pop() {
            pending.extend(node.children().filter_map(Element::into_node));
            for child in node.children().filter(|child| child.kind().is_expr() || child.into_node().is_some())
            {
                // Any statement can stand for any other, and so can any expression. One kind names each
                // group.
                let sort = match child.kind() {
                    _ if node.kind() == SyntaxKind::Block => SyntaxKind::LocalStmt,
                    kind if kind.is_expr() => SyntaxKind::ParenExpr,
                    kind => kind,
                };
                pieces.push((sort, Range::<usize>::from(child.range())));
            }
        }
        pieces
    };
    let Some((sort, place)) = rng.choice(pieces(text)) else { return };
    let fitting: Vec<_> = pieces(donor).into_iter().filter(|(other_sort, _)| *other_sort == sort).collect();
    if let Some((_, piece)) = rng.choice(fitting) {
        text.replace_range(place, &donor[piece]);
    }
}
