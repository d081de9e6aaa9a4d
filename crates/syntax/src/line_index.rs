//! From byte offsets to the positions that people read.

use rowan::{TextRange, TextSize};

/// A line and a column in code points, both counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LineCol {
    pub line: u32,
    pub col: u32,
}

/// The lines of one text. It answers in logarithmic time without the text, however long a line is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LineIndex {
    /// The first line starts after the byte order mark.
    line_starts: Vec<u32>,
    /// The offset of each byte that continues a code point, and so takes no column.
    continuations: Vec<u32>,
    len: u32,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let first = text.len() - text.strip_prefix('\u{feff}').unwrap_or(text).len();
        let mut line_starts = vec![first as u32];
        line_starts.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1));
        let mut continuations = Vec::new();
        if !text.is_ascii() {
            continuations
                .extend((0..text.len()).filter(|&at| !text.is_char_boundary(at)).map(|at| at as u32));
        }
        Self { line_starts, continuations, len: text.len() as u32 }
    }

    /// The position of `offset`, or of the end of the text if it lies beyond.
    pub fn line_col(&self, offset: TextSize) -> LineCol {
        let offset = u32::from(offset).clamp(self.line_starts[0], self.len);
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let col = self.code_points_before(offset) - self.code_points_before(self.line_starts[line - 1]);
        LineCol { line: line as u32, col: col + 1 }
    }

    /// A line without its final `\n`.
    pub fn line_range(&self, line: u32) -> Option<TextRange> {
        let start = *self.line_starts.get(line.checked_sub(1)? as usize)?;
        let end = self.line_starts.get(line as usize).map_or(self.len, |next| next - 1);
        Some(TextRange::new(start.into(), end.into()))
    }

    fn code_points_before(&self, offset: u32) -> u32 {
        offset - self.continuations.partition_point(|&at| at < offset) as u32
    }
}
