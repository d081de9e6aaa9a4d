//! Splitting one row into cells, by RFC 4180.
//!
//! Two things are accepted besides: a quote inside a cell that does not start with one, as in `5" disk`, and
//! spaces around a quoted cell.

use std::borrow::Cow;
use std::io;
use std::ops::Range;

use super::malformed;

#[derive(Default)]
pub(super) struct Row {
    /// The lines of the row, as they were read.
    text: String,
    cells: Vec<Cell>,
    /// Whether the file's lines end in CRLF, as far as is known.
    has_crlf: bool,
}

struct Cell {
    /// Where its text is, without the quotes around it.
    range: Range<usize>,
    is_quoted: bool,
}

impl Row {
    /// Reads the row that starts on line `line`. `add_line` appends the next line with its ending, or nothing at
    /// the end of the input. Gives false if there is no row left.
    #[inline]
    pub(super) fn read(
        &mut self,
        separator: u8,
        line: usize,
        mut add_line: impl FnMut(&mut String) -> io::Result<()>,
    ) -> io::Result<bool> {
        self.text.clear();
        self.cells.clear();
        add_line(&mut self.text)?;
        if self.text.is_empty() {
            return Ok(false);
        }
        let ends_cell = |byte: u8| byte == separator || byte == b'\n' || byte == b'\r';
        let mut start = 0;
        loop {
            let opening = self.skip_spaces(start, separator);
            let end = if self.byte(opening) == Some(b'"') {
                let closing = self.find_closing_quote(opening, line, &mut add_line)?;
                self.cells.try_reserve(1)?;
                self.cells.push(Cell { range: opening + 1..closing, is_quoted: true });
                let end = self.skip_spaces(closing + 1, separator);
                if !self.byte(end).is_none_or(ends_cell) {
                    return Err(self.text_after_quote(line));
                }
                end
            } else {
                let rest = &self.text.as_bytes()[start..];
                let end = start + rest.iter().position(|&byte| ends_cell(byte)).unwrap_or(rest.len());
                self.cells.try_reserve(1)?;
                self.cells.push(Cell { range: start..end, is_quoted: false });
                end
            };
            match self.byte(end) {
                Some(byte) if byte == separator => start = end + 1,
                Some(ending) => {
                    self.has_crlf = ending == b'\r';
                    return Ok(true);
                }
                None => return Ok(true),
            }
        }
    }

    #[inline]
    fn byte(&self, position: usize) -> Option<u8> {
        self.text.as_bytes().get(position).copied()
    }

    #[inline]
    fn skip_spaces(&self, mut position: usize, separator: u8) -> usize {
        while self.byte(position) == Some(b' ') && separator != b' ' {
            position += 1;
        }
        position
    }

    /// Reads more lines for as long as the cell goes on.
    fn find_closing_quote(
        &mut self,
        opening: usize,
        line: usize,
        add_line: &mut impl FnMut(&mut String) -> io::Result<()>,
    ) -> io::Result<usize> {
        let mut from = opening + 1;
        loop {
            match memchr::memchr(b'"', &self.text.as_bytes()[from..]).map(|offset| from + offset) {
                Some(quote) if self.byte(quote + 1) == Some(b'"') => from = quote + 2,
                Some(quote) => return Ok(quote),
                None => {
                    from = self.text.len();
                    add_line(&mut self.text)?;
                    if self.text.len() == from {
                        let cell = self.cells.len() + 1;
                        return Err(malformed(format!(
                            "line {line}, cell {cell} opens a quote that is never closed"
                        )));
                    }
                }
            }
        }
    }

    #[cold]
    fn text_after_quote(&self, line: usize) -> io::Error {
        malformed(format!(
            "line {line}, cell {} goes on after its closing quote; inside quotes, a quote is written twice",
            self.cells.len()
        ))
    }

    pub(super) fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub(super) fn cell(&self, index: usize) -> Cow<'_, str> {
        let cell = &self.cells[index];
        let mut text = Cow::Borrowed(&self.text[cell.range.clone()]);
        if cell.is_quoted && memchr::memchr2(b'"', b'\r', text.as_bytes()).is_some() {
            text = text.replace("\"\"", "\"").into();
            // Saving a file with CRLF changes the line breaks in its cells too.
            if self.has_crlf {
                text = text.replace("\r\n", "\n").into();
            }
        }
        text
    }

    pub(super) fn is_quoted(&self, index: usize) -> bool {
        self.cells[index].is_quoted
    }

    /// Whether a space comes before the cell's text or its opening quote.
    pub(super) fn follows_space(&self, index: usize) -> bool {
        let Cell { range, is_quoted } = &self.cells[index];
        if *is_quoted {
            self.text[..range.start].ends_with(" \"")
        } else {
            self.text[range.clone()].starts_with(' ')
        }
    }

    pub(super) fn has_stray_quote(&self) -> bool {
        self.cells.iter().any(|cell| !cell.is_quoted && self.text[cell.range.clone()].contains('"'))
    }

    /// Whether the cells from `first` on are all unquoted white space, as a spreadsheet saves unused ones.
    #[inline]
    pub(super) fn is_blank_from(&self, first: usize) -> bool {
        self.cells[first..]
            .iter()
            .all(|cell| !cell.is_quoted && self.text[cell.range.clone()].trim().is_empty())
    }
}
