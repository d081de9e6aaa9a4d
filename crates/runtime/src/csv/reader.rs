//! The rows of a table, one at a time.

use std::collections::VecDeque;
use std::io::{self, BufRead};

use rustc_hash::FxHashSet;

use super::row::Row;
use super::{formula, malformed, separator};
use crate::streams::{Endings, Input};
use crate::{Array, Key, Map, Str, Value};

#[derive(Default)]
pub(crate) struct ReadOptions {
    pub(crate) separator: Option<u8>,
    /// How many lines come before the table.
    pub(crate) skip: usize,
    /// Whether rows may differ in length.
    pub(crate) ragged: bool,
    pub(crate) trim: bool,
    /// Whether an apostrophe before a formula stays.
    pub(crate) formulas: bool,
    /// The names that the header must have.
    pub(crate) columns: Vec<Str>,
}

#[derive(Default)]
pub(crate) struct Reader {
    options: ReadOptions,
    /// Known once the first row has been reached.
    separator: Option<u8>,
    lines: Lines,
    row: Row,
    /// Where `row` starts.
    row_line: usize,
    /// The number of cells in the first row, and its line.
    first_row: Option<(usize, usize)>,
    header: Option<Vec<Str>>,
    /// A program that catches this and reads on must not get the next row as its header.
    header_problem: Option<String>,
    /// Whether the header has a space after each separator, as a table that was typed by hand may.
    is_padded: bool,
    /// Where a row's values wait until their array is made.
    values: Vec<Value>,
}

/// The lines of the input, some of which may have been looked at already.
#[derive(Default)]
struct Lines {
    ahead: VecDeque<String>,
    /// How many have been passed, counted from the start of the file.
    passed: usize,
}

impl Lines {
    /// Gives false at the end of the input.
    fn look_ahead(&mut self, input: &mut Input, source: &mut dyn BufRead) -> io::Result<bool> {
        let line = input.with_line(source, Endings::Any, |line| Ok(line.to_owned()))?;
        let is_line = !line.is_empty();
        self.ahead.extend(is_line.then_some(line));
        Ok(is_line)
    }

    #[inline]
    fn add_next(&mut self, text: &mut String, input: &mut Input, source: &mut dyn BufRead) -> io::Result<()> {
        self.passed += 1;
        let mut add = |line: &str| {
            text.try_reserve(line.len())?;
            text.push_str(line);
            Ok(())
        };
        match self.ahead.pop_front() {
            Some(line) => add(&line),
            None => input.with_line(source, Endings::Any, add),
        }
    }
}

impl Reader {
    pub(crate) fn new(options: ReadOptions) -> Reader {
        Reader { options, ..Reader::default() }
    }

    /// Where the last row that was read starts, counted from 1. Before the first, it is 0.
    pub(crate) fn line(&self) -> usize {
        self.row_line
    }

    /// Known once the first row has been reached.
    pub(crate) fn separator(&self) -> Option<u8> {
        self.separator
    }

    /// The next row as an array of Strings.
    pub(crate) fn row(&mut self, input: &mut Input, source: &mut dyn BufRead) -> io::Result<Option<Array>> {
        let Some(width) = self.next_row(input, source)? else { return Ok(None) };
        self.values.clear();
        self.values.try_reserve(width)?;
        for index in 0..width {
            let cell = self.cell(index)?;
            self.values.push(cell.into());
        }
        Ok(Some(Array::from_values(self.values.drain(..))?))
    }

    /// The next row as a map from the header's names to Strings.
    pub(crate) fn record(&mut self, input: &mut Input, source: &mut dyn BufRead) -> io::Result<Option<Map>> {
        self.header(input, source)?;
        let Some(width) = self.next_row(input, source)? else { return Ok(None) };
        let header = self.header.as_deref().unwrap_or_default();
        let record = Map::with_room(header.len());
        for index in 0..width.max(header.len()) {
            let cell = if index < width { self.cell(index)? } else { Str::EMPTY };
            match header.get(index) {
                // Tables of statistics have the names of their rows in a first column without a name.
                Some(name) if !name.is_empty() || index == 0 => record.add(Key::string(name), cell.into())?,
                _ if cell.text().trim().is_empty() => {}
                _ => {
                    return Err(malformed(format!(
                        "line {}, cell {} is in a column that the header does not name; \
                         pass over a title with the option `skip`, or read rows in place of records",
                        self.row_line,
                        index + 1
                    )));
                }
            }
        }
        Ok(Some(record))
    }

    /// The names of the columns. The first call reads them from the next row.
    pub(crate) fn header(&mut self, input: &mut Input, source: &mut dyn BufRead) -> io::Result<&[Str]> {
        if let Some(problem) = &self.header_problem {
            return Err(malformed(problem.clone()));
        }
        if self.header.is_none() {
            let names = self.read_header(input, source);
            self.header = Some(names.inspect_err(|error| self.header_problem = Some(error.to_string()))?);
        }
        Ok(self.header.as_deref().unwrap_or_default())
    }

    fn read_header(&mut self, input: &mut Input, source: &mut dyn BufRead) -> io::Result<Vec<Str>> {
        let width = self.next_row(input, source)?.unwrap_or(0);
        let name = |index| Ok(Str::new(self.cell(index)?.text().trim())?);
        let names = (0..width).map(name).collect::<io::Result<Vec<_>>>()?;
        self.is_padded = width > 1 && (1..width).all(|index| self.row.follows_space(index));
        self.check_header(&names).map(|()| names)
    }

    fn check_header(&self, names: &[Str]) -> io::Result<()> {
        let (line, mut seen) = (self.row_line, FxHashSet::default());
        if let Some(name) = names.iter().find(|&name| !name.is_empty() && !seen.insert(name.to_string())) {
            return Err(malformed(format!("the header on line {line} has two columns named {name:?}")));
        }
        match self.options.columns.iter().find(|wanted| !names.contains(wanted)) {
            Some(missing) if names.is_empty() => {
                Err(malformed(format!("it is empty, and so has no column {missing:?}")))
            }
            Some(missing) => {
                Err(malformed(format!("the header on line {line} has no column {missing:?}, only {names:?}")))
            }
            None => Ok(()),
        }
    }

    #[inline]
    fn cell(&self, index: usize) -> io::Result<Str> {
        let cell = self.row.cell(index);
        let is_trimmed = self.options.trim || self.is_padded && !self.row.is_quoted(index);
        let text = if is_trimmed { cell.trim() } else { &cell };
        Ok(Str::new(if self.options.formulas { text } else { formula::without_guard(text) })?)
    }

    /// Reads the next row that is not empty, and gives the number of its cells that count.
    fn next_row(&mut self, input: &mut Input, source: &mut dyn BufRead) -> io::Result<Option<usize>> {
        let separator = match self.separator {
            Some(separator) => separator,
            None => self.reach_first_row(input, source)?,
        };
        loop {
            let line = self.lines.passed + 1;
            if !self.row.read(separator, line, |text| self.lines.add_next(text, input, source))? {
                return Ok(None);
            }
            if !self.row.is_blank_from(0) {
                self.row_line = line;
                return self.checked_width().map(Some);
            }
        }
    }

    /// A row of another length has mostly lost its quotes or been cut short, and its cells would land in the
    /// wrong columns.
    fn checked_width(&mut self) -> io::Result<usize> {
        let (found, line) = (self.row.len(), self.row_line);
        let (expected, first_line) = *self.first_row.get_or_insert((found, line));
        if found == expected || self.options.ragged {
            return Ok(found);
        }
        if found > expected && self.row.is_blank_from(expected) {
            return Ok(expected);
        }
        let cells = if found == 1 { "cell" } else { "cells" };
        Err(malformed(format!(
            "line {line} has {found} {cells}, but line {first_line} has {expected}; \
             pass over a title with the option `skip`, or allow this with `ragged: true`"
        )))
    }

    /// Passes what comes before the table, and settles the separator.
    fn reach_first_row(&mut self, input: &mut Input, source: &mut dyn BufRead) -> io::Result<u8> {
        let lines = &mut self.lines;
        if lines.ahead.is_empty() {
            lines.passed = input.lines_passed();
        }
        let mut separator = self.options.separator;
        while !lines.ahead.is_empty() || lines.look_ahead(input, source)? {
            let line = &lines.ahead[0];
            if line.contains('\0') {
                return Err(malformed(format!(
                    "line {} has a zero byte, so it is no CSV, or is UTF-16 without a byte order mark; \
                     save it as CSV, or name the encoding \"utf-16le\" or \"utf-16be\"",
                    lines.passed + 1
                )));
            }
            if let Some(declared) = separator::declared(line) {
                separator.get_or_insert(declared);
            } else if self.options.skip > 0 {
                self.options.skip -= 1;
            } else if separator.is_some() || !separator::is_blank(line) {
                separator = separator.or_else(|| separator::of_first_line(line));
                break;
            }
            lines.ahead.pop_front();
            lines.passed += 1;
        }
        let separator = match separator {
            Some(separator) => separator,
            None => {
                while lines.ahead.len() < separator::SAMPLE_LINES && lines.look_ahead(input, source)? {}
                separator::of_sample(lines.ahead.make_contiguous(), lines.passed + 1)?
            }
        };
        Ok(*self.separator.insert(separator))
    }
}
