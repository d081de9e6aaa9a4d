//! Turning input into text. Every reader of text comes here, so they all accept and refuse the same.

use std::fmt;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Where some input first fails to be UTF-8.
pub(crate) struct NotUtf8 {
    line: usize,
    byte: u8,
}

impl fmt::Display for NotUtf8 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let NotUtf8 { line, byte } = self;
        write!(
            f,
            "line {line} is not UTF-8 (it has the byte 0x{byte:02X}); \
             text in another encoding, such as Latin-1 or UTF-16, must be saved as UTF-8"
        )
    }
}

/// The text of whole lines of an input, of which the first has the number `first_line`, counted from 1.
/// A byte order mark at the very start of the input is no part of the text.
pub(crate) fn decode(bytes: &[u8], first_line: usize) -> Result<&str, NotUtf8> {
    match str::from_utf8(bytes) {
        Ok(text) if first_line == 1 => Ok(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)),
        Ok(text) => Ok(text),
        Err(error) => {
            let (valid, rest) = bytes.split_at(error.valid_up_to());
            Err(NotUtf8 { line: first_line + memchr::memchr_iter(b'\n', valid).count(), byte: rest[0] })
        }
    }
}
