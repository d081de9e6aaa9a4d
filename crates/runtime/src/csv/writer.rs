//! Joining cells into rows, so that the reader and a spreadsheet both get the same cells back.

use super::formula;
use crate::{Outcome, Str};

pub(crate) struct WriteOptions {
    pub(crate) separator: u8,
    pub(crate) has_crlf: bool,
    /// Whether text that starts as a formula does is left to be run as one.
    pub(crate) formulas: bool,
    /// The names of the header, if they were given.
    pub(crate) columns: Option<Vec<Str>>,
}

pub(crate) struct Writer {
    pub(crate) options: WriteOptions,
    /// The header that the first record's keys made, if none was given.
    pub(crate) inferred_columns: Option<Vec<Str>>,
    /// The rows that are yet to be taken.
    pub(crate) text: String,
    is_first_row: bool,
}

impl Writer {
    /// Starts with the header, if that is given.
    pub(crate) fn new(mut options: WriteOptions) -> Outcome<Writer> {
        let columns = options.columns.take();
        let mut writer = Writer { options, inferred_columns: None, text: String::new(), is_first_row: true };
        if let Some(columns) = &columns {
            writer.add_row(columns)?;
        }
        writer.options.columns = columns;
        Ok(writer)
    }

    pub(crate) fn add_row(&mut self, cells: &[Str]) -> Outcome<()> {
        // Without quotes, the reader would pass over such a row.
        let is_blank = cells.iter().all(|cell| cell.text().trim().is_empty());
        for (index, cell) in cells.iter().enumerate() {
            // Every byte may be a quote, and the row's ending may follow.
            let most = 2 * cell.byte_len() + 6;
            if crate::heap::needs_to_grow(self.text.len(), self.text.capacity(), most)? {
                self.text.try_reserve(most)?;
            }
            if index > 0 {
                self.text.push(self.options.separator.into());
            }
            self.add_cell(&cell.text(), is_blank && index == 0);
        }
        self.text.push_str(self.line_ending());
        self.is_first_row = false;
        Ok(())
    }

    pub(crate) fn forget_inferred_header(&mut self) {
        if self.inferred_columns.take().is_some() {
            self.text.clear();
            self.is_first_row = true;
        }
    }

    /// For a file that has this header already.
    pub(crate) fn continue_after(&mut self, header: Vec<Str>, separator: Option<u8>) {
        self.text.clear();
        self.is_first_row = false;
        self.options.separator = separator.unwrap_or(self.options.separator);
        self.inferred_columns = self.options.columns.is_none().then_some(header);
    }

    /// Puts a line ending before all rows.
    pub(crate) fn start_on_new_line(&mut self) {
        self.text.insert_str(0, self.line_ending());
    }

    fn line_ending(&self) -> &'static str {
        if self.options.has_crlf { "\r\n" } else { "\n" }
    }

    fn add_cell(&mut self, cell: &str, must_quote: bool) {
        let separator = self.options.separator;
        // A spreadsheet in another country splits at the others, and the reader decides by the first row.
        let is_special = |byte: u8| {
            matches!(byte, b'"' | b'\n' | b'\r' | b';' | b'\t')
                || byte == separator
                || self.is_first_row && matches!(byte, b',' | b'|')
        };
        let is_quoted = must_quote || cell.bytes().any(is_special);
        if is_quoted {
            self.text.push('"');
        }
        if !self.options.formulas && formula::needs_guard(cell) {
            self.text.push('\'');
        }
        if !is_quoted {
            return self.text.push_str(cell);
        }
        for piece in cell.split_inclusive('"') {
            self.text.push_str(piece);
            if piece.ends_with('"') {
                self.text.push('"');
            }
        }
        self.text.push('"');
    }
}
