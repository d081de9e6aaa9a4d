//! Changes to a document's text: those that the editor sends, and those that formatting sends back.
//!
//! An editor's text is UTF-16, and may hold half of a surrogate pair, which a Rust string cannot. The server
//! keeps [`PLACEHOLDER`] for such a half. That is one code unit too, so all positions stay right.

use gen_lsp_types::{Position, Range, TextEdit};
use hako_syntax::{TextRange, TextSize};

use crate::positions::Lines;

pub(crate) const PLACEHOLDER: &str = "\u{fffd}";

pub(crate) fn replace(text: &mut String, range: Range, replacement: &str) {
    let mut lines = Lines::of_buffer(text);
    for boundary in [range.start, range.end] {
        if let Some(pair) = pair_around(text, &lines, boundary) {
            text.replace_range(pair, &PLACEHOLDER.repeat(2));
            lines = Lines::of_buffer(text);
        }
    }
    let replaced = lines.offsets(range);
    text.replace_range(std::ops::Range::<usize>::from(replaced), replacement);
}

/// The bytes of the character whose two code units lie on either side of `position`.
fn pair_around(text: &str, lines: &Lines, position: Position) -> Option<std::ops::Range<usize>> {
    let offset = lines.offset(position);
    let start = usize::from(offset);
    let character = text[start..].chars().next()?;
    let is_inside = character.len_utf16() == 2 && lines.position(offset) != position;
    is_inside.then(|| start..start + character.len_utf8())
}

/// The edits that turn `text` into `formatted`. They leave out each placeholder, so that the editor keeps the
/// character that it really has there. Formatting neither adds nor drops one.
pub(crate) fn to_formatted(text: &str, lines: &Lines, formatted: &str) -> Vec<TextEdit> {
    let mut start = lines.whole().start();
    let mut edits = Vec::new();
    for (old, new) in text[lines.whole()].split(PLACEHOLDER).zip(formatted.split(PLACEHOLDER)) {
        let range = TextRange::at(start, TextSize::of(old));
        if old != new {
            edits.push(TextEdit::new(lines.range(range), new.to_owned()));
        }
        start = range.end() + TextSize::of(PLACEHOLDER);
    }
    edits
}
