//! Finding where a string ends.

use super::{Lexer, range};
use crate::SyntaxKind;

/// Finding that a string has no end takes a scan to the end of the file, so many of them would take quadratic
/// time. After this many, the next one takes the rest of the file.
const MAX_UNTERMINATED: u32 = 8;

impl Lexer<'_> {
    pub(super) fn quoted_string(&mut self, start: usize) -> usize {
        if self.blamed == Some(start) {
            return self.unterminated_string(start);
        }
        let bytes = self.text.as_bytes();
        let (quote, mut at, mut spans_lines) = (bytes[start], start + 1, false);
        while let Some(len) = bytes.get(at..).and_then(|rest| memchr::memchr3(quote, b'\\', b'\n', rest)) {
            at += len + 1;
            match bytes[at - 1] {
                b'\\' => at += 1,
                b'\n' => spans_lines = true,
                _ => {
                    if spans_lines && self.runaway.is_none() && !self.is_plausible_end(start, at) {
                        self.runaway = Some(start);
                    }
                    return at;
                }
            }
        }
        self.unterminated_string(start)
    }

    /// Whether the quote before `end` looks like a closing one rather than an opening one.
    fn is_plausible_end(&self, start: usize, end: usize) -> bool {
        let follows_code = self.text[start..end - 1].trim_end_matches(' ').ends_with(['(', '=', '+', ',']);
        let can_follow_a_string = b"\0\t\n\r ),.;]}+".contains(&self.byte(end));
        !follows_code && can_follow_a_string
    }

    /// Reports a string without an end, and ends it with its line. A ` {` at the end of that line is left out
    /// of it, because it probably opens a block whose `}` is still to come.
    #[cold]
    fn unterminated_string(&mut self, start: usize) -> usize {
        self.unterminated(range(start, start + 1), "string", &self.text[start..=start]);
        self.unterminated_strings += 1;
        if self.unterminated_strings > MAX_UNTERMINATED {
            return self.text.len();
        }
        let line = &self.text[start..self.line_end(start)];
        start + line.strip_suffix(" {").unwrap_or(line).len()
    }

    /// A raw string, or else the name `r` before a `#` comment.
    pub(super) fn raw_string(&mut self, start: usize) -> (SyntaxKind, usize) {
        let quote = self.skip_while(start + 1, |byte| byte == b'#');
        if self.byte(quote) != b'"' {
            return (SyntaxKind::Name, start + 1);
        }
        let closing = format!("\"{}", &self.text[start + 1..quote]);
        if let Some(len) = self.text[quote + 1..].find(&closing) {
            return (SyntaxKind::Str, quote + 1 + len + closing.len());
        }
        self.unterminated(range(start, quote + 1), "raw string", &closing);
        (SyntaxKind::Str, self.text.len())
    }
}
