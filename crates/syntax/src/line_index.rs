//! Between byte offsets and the lines and columns that people and editors count.
//!
//! The `line-index` crate does not serve here: it takes time in proportion to the length of a line with
//! characters outside ASCII, and it does not end a line at a lone CR, as editors do.

use rowan::{TextRange, TextSize};

/// A position as messages show it: a line and a column in code points, both counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LineCol {
    pub line: u32,
    pub col: u32,
}

/// A position as editors send it: a line and a column in UTF-16 code units, both counted from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Utf16Position {
    pub line: u32,
    pub column: u32,
}

/// The lines of one text. It answers in logarithmic time without the text, however long a line is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LineIndex {
    /// Without their endings. There is at least one.
    lines: Vec<TextRange>,
    /// Each character outside ASCII. Between two of them, bytes, code points and code units go in step.
    wide_chars: Vec<WideChar>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct WideChar {
    /// Its offset in bytes.
    start: u32,
    /// The length of the text up to and including it.
    end: Length,
}

/// The length of one piece of text, in each unit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Length {
    bytes: u32,
    code_points: u32,
    utf16: u32,
}

impl Length {
    /// With as much ASCII added as it takes to reach `bytes`.
    fn padded_to(self, bytes: u32) -> Length {
        let added = bytes.saturating_sub(self.bytes);
        Length { bytes: self.bytes + added, code_points: self.code_points + added, utf16: self.utf16 + added }
    }
}

impl LineIndex {
    /// The lines as the language counts them: only LF ends one, and a byte order mark takes no column.
    pub fn new(text: &str) -> Self {
        let endings = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at..at + 1);
        Self::with_endings(text, true, endings)
    }

    /// The lines as an editor counts them: LF, CRLF and CR each end one.
    pub fn for_editor(text: &str, skips_byte_order_mark: bool) -> Self {
        let bytes = text.as_bytes();
        let endings = memchr::memchr2_iter(b'\n', b'\r', bytes)
            .filter(|&at| !bytes[..=at].ends_with(b"\r\n"))
            .map(|at| at..at + if bytes[at..].starts_with(b"\r\n") { 2 } else { 1 });
        Self::with_endings(text, skips_byte_order_mark, endings)
    }

    fn with_endings(
        text: &str,
        skips_byte_order_mark: bool,
        endings: impl Iterator<Item = std::ops::Range<usize>>,
    ) -> Self {
        const MARK: char = '\u{feff}';
        let mut start = if skips_byte_order_mark && text.starts_with(MARK) { MARK.len_utf8() } else { 0 };
        let mut lines = Vec::new();
        for ending in endings.chain(std::iter::once(text.len()..text.len())) {
            lines.push(TextRange::new((start as u32).into(), (ending.start as u32).into()));
            start = ending.end;
        }
        Self { lines, wide_chars: if text.is_ascii() { Vec::new() } else { wide_chars(text) } }
    }

    /// The position of `offset`, or of the end of the text if it lies beyond.
    pub fn line_col(&self, offset: TextSize) -> LineCol {
        let (line, before_line, before_offset) = self.locate(offset);
        LineCol { line: line + 1, col: before_offset.code_points - before_line.code_points + 1 }
    }

    /// The line with this number, counted from 1, without its ending.
    pub fn line_range(&self, line: u32) -> Option<TextRange> {
        self.lines.get(line.checked_sub(1)? as usize).copied()
    }

    /// From the start of the first line to the end of the last.
    pub fn whole(&self) -> TextRange {
        self.lines[0].cover(self.lines[self.lines.len() - 1])
    }

    /// The part of `range` on each line that has some of it.
    pub fn split_by_line(&self, range: TextRange) -> impl Iterator<Item = TextRange> {
        let lines = &self.lines[self.line_at(range.start())..=self.line_at(range.end())];
        lines.iter().filter_map(move |line| line.intersect(range)).filter(|part| !part.is_empty())
    }

    pub fn utf16_position(&self, offset: TextSize) -> Utf16Position {
        let (line, before_line, before_offset) = self.locate(offset);
        Utf16Position { line, column: before_offset.utf16 - before_line.utf16 }
    }

    /// A position beyond its line or the text means the end of that, and one within a character its start.
    pub fn offset(&self, position: Utf16Position) -> TextSize {
        let Some(line) = self.lines.get(position.line as usize) else { return self.whole().end() };
        let units = self.length_before(line.start()).utf16.saturating_add(position.column);
        let passed = self.wide_chars.partition_point(|wide| wide.end.utf16 <= units);
        let last_end = self.end_of_wide_chars(passed);
        let offset = last_end.bytes.saturating_add(units - last_end.utf16);
        let next_wide_start = self.wide_chars.get(passed).map_or(u32::MAX, |wide| wide.start);
        line.end().min(offset.min(next_wide_start).into())
    }

    /// The index of the line that holds `offset`, and the lengths of the text before that line and before `offset`.
    fn locate(&self, offset: TextSize) -> (u32, Length, Length) {
        let index = self.line_at(offset);
        let line = self.lines[index];
        let offset = offset.clamp(line.start(), line.end());
        (index as u32, self.length_before(line.start()), self.length_before(offset))
    }

    fn line_at(&self, offset: TextSize) -> usize {
        self.lines.partition_point(|line| line.start() <= offset).saturating_sub(1)
    }

    fn length_before(&self, offset: TextSize) -> Length {
        let offset = u32::from(offset);
        self.end_of_wide_chars(self.wide_chars.partition_point(|wide| wide.start < offset)).padded_to(offset)
    }

    /// The length of the text up to the end of the first `count` wide characters.
    fn end_of_wide_chars(&self, count: usize) -> Length {
        self.wide_chars[..count].last().map_or(Length::default(), |wide| wide.end)
    }
}

fn wide_chars(text: &str) -> Vec<WideChar> {
    let mut end = Length::default();
    let wide =
        text.char_indices().filter(|(_, character)| !character.is_ascii()).map(|(start, character)| {
            let before = end.padded_to(start as u32);
            end = Length {
                bytes: before.bytes + character.len_utf8() as u32,
                code_points: before.code_points + 1,
                utf16: before.utf16 + character.len_utf16() as u32,
            };
            WideChar { start: before.bytes, end }
        });
    wide.collect()
}
