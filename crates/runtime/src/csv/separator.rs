//! Finding out what separates a file's cells.
//!
//! Spreadsheets write commas, semicolons or tabs, depending on the country and the menu entry. Mostly the first
//! row has just one of those. Otherwise the rows after it decide, and if they cannot, that is an error.

use std::io;

use super::malformed;
use super::row::Row;

/// The first is taken for a file of one column.
const CANDIDATES: [u8; 4] = *b",;\t|";

/// How many lines decide, if the first does not.
pub(super) const SAMPLE_LINES: usize = 30;

/// The separator that a first line such as `sep=;` declares, as Excel reads it.
pub(super) fn declared(line: &str) -> Option<u8> {
    let line = line.strip_prefix('"').unwrap_or(line);
    let (key, rest) = line.split_at_checked(4)?;
    let (&separator, padding) = rest.as_bytes().split_first()?;
    let is_padding = |byte: &u8| *byte == separator || b"\" \r\n".contains(byte);
    let is_declaration = key.eq_ignore_ascii_case("sep=") && padding.iter().all(is_padding);
    (is_declaration && separator.is_ascii() && !b"\"\r\n".contains(&separator)).then_some(separator)
}

/// Whether a line is an empty row, whatever the separator.
pub(super) fn is_blank(line: &str) -> bool {
    line.bytes().all(|byte| byte.is_ascii_whitespace() || CANDIDATES.contains(&byte))
}

/// The separator, if the first line leaves no doubt.
pub(super) fn of_first_line(line: &str) -> Option<u8> {
    let mut present = CANDIDATES.into_iter().filter(|candidate| line.as_bytes().contains(candidate));
    // Between quotes, a candidate is only text.
    present.next().filter(|_| present.next().is_none() && !line.contains('"'))
}

/// How a sample reads with one of the candidates.
struct Reading {
    separator: u8,
    /// The number of cells in each row, up to the first that is malformed or that the sample cuts short.
    widths: Vec<usize>,
    /// Whether the first row has a quote in an unquoted cell, as it does when it is split in the wrong places.
    has_stray_quote: bool,
}

impl Reading {
    fn of(lines: &[String], separator: u8) -> Reading {
        let mut reading = Reading { separator, widths: Vec::new(), has_stray_quote: false };
        let (mut lines, mut row) = (lines.iter(), Row::default());
        let mut add_line = |text: &mut String| {
            text.extend(lines.next().map(String::as_str));
            Ok(())
        };
        while let Ok(true) = row.read(separator, 0, &mut add_line) {
            if !row.is_blank_from(0) {
                reading.has_stray_quote |= reading.widths.is_empty() && row.has_stray_quote();
                reading.widths.push(row.len());
            }
        }
        reading
    }

    fn splits_first_row(&self) -> bool {
        self.widths.first().is_some_and(|&width| width > 1)
    }

    fn splits_most_rows(&self) -> bool {
        let split_rows = self.widths.iter().filter(|&&width| width > 1).count();
        split_rows > 0 && 2 * split_rows >= self.widths.len()
    }

    fn is_even(&self) -> bool {
        self.widths.iter().all(|&width| width == self.widths[0])
    }
}

/// `lines` start with the first row, which is on line `first_line`.
pub(super) fn of_sample(lines: &[String], first_line: usize) -> io::Result<u8> {
    let readings = CANDIDATES.map(|separator| Reading::of(lines, separator));
    let mut likely: Vec<_> = readings.iter().filter(|reading| reading.splits_first_row()).collect();
    let signs: [fn(&Reading) -> bool; 2] = [|reading| !reading.has_stray_quote, Reading::is_even];
    for has_sign in signs {
        if likely.iter().any(|reading| has_sign(reading)) {
            likely.retain(|reading| has_sign(reading));
        }
    }
    match likely[..] {
        [] => of_unsplit_first_row(&readings, lines, first_line),
        [only] => Ok(only.separator),
        [first, second, ..] => Err(malformed(format!(
            "its cells may be separated by {:?} or by {:?}, as line {first_line} has both; \
             say which with the option `separator`",
            char::from(first.separator),
            char::from(second.separator)
        ))),
    }
}

/// The file has one column, unless its first row is malformed or is a title.
fn of_unsplit_first_row(readings: &[Reading], lines: &[String], first_line: usize) -> io::Result<u8> {
    let first_bytes = lines.first().map_or(&[][..], String::as_bytes);
    let is_malformed =
        |reading: &&Reading| reading.widths.is_empty() && first_bytes.contains(&reading.separator);
    if let Some(reading) = readings.iter().find(is_malformed) {
        // Reading the row will say what is wrong with it.
        return Ok(reading.separator);
    }
    match readings.iter().find(|reading| reading.splits_most_rows()) {
        Some(reading) => Err(malformed(format!(
            "line {first_line} has one cell, but the lines after it are separated by {:?}; \
             pass over a title with the option `skip`, or give the option `separator`",
            char::from(reading.separator)
        ))),
        None => Ok(CANDIDATES[0]),
    }
}
