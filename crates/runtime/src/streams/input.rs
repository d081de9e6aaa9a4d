//! Taking lines, characters or bytes from a source. Every reader of text comes here, so they all accept and
//! refuse the same.
//!
//! Text is checked as it is taken, and UTF-8 is read where it lies in the source's buffer. So nothing is read
//! ahead, and a program can go from a line of text to the bytes after it.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use encoding_rs::{Encoding, UTF_8};

use super::charset::{Charset, Transcoder};
use crate::{Array, Str};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// No String is longer, so gathering more would only fill the memory.
const MOST_GATHERED_BYTES: usize = u32::MAX as usize;

/// What ends a line.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Endings {
    /// LF, with or without CR before it.
    LineFeed,
    /// Also a CR alone, as spreadsheets on the Mac have written it.
    Any,
}

/// How far a source has been read. The source itself is passed to each call.
#[derive(Default)]
pub(crate) struct Input {
    utf8: Utf8,
    place: Place,
    /// Text that did not lie in one piece in the source's buffer.
    gathered: Vec<u8>,
    /// What ends the lines of [`Input::line`], once the first has shown that.
    endings: Option<Endings>,
}

/// Gives a source's bytes as UTF-8, which is yet to be checked.
#[derive(Default)]
struct Utf8 {
    charset: Charset,
    transcoder: Option<Box<Transcoder>>,
}

#[derive(Default)]
struct Place {
    /// Once anything has been taken, a byte order mark is an ordinary character.
    has_begun: bool,
    lines_passed: usize,
    /// The offset of the last seek, from which the lines are counted.
    origin: u64,
}

impl Utf8 {
    #[inline]
    fn fill<'a>(&'a mut self, source: &'a mut dyn BufRead, place: &Place) -> io::Result<&'a [u8]> {
        if self.transcoder.is_none() && (!place.has_begun || !self.charset.is_utf8()) {
            let Some(&first) = source.fill_buf()?.first() else { return Ok(&[]) };
            // UTF-8 has neither byte, and the byte order marks of UTF-16 start with them.
            if !self.charset.is_utf8() || matches!(first, 0xFE | 0xFF) {
                self.transcoder = Some(Box::new(Transcoder::new(self.charset, !place.has_begun)));
            }
        }
        match &mut self.transcoder {
            Some(transcoder) => transcoder.fill(source, place.lines_passed + 1),
            None => source.fill_buf(),
        }
    }

    #[inline]
    fn consume(&mut self, source: &mut dyn BufRead, count: usize) {
        match &mut self.transcoder {
            Some(transcoder) => transcoder.consume(count),
            None => source.consume(count),
        }
    }
}

impl Place {
    /// Checks the next bytes, and moves past them.
    #[inline]
    fn pass<'b>(&mut self, bytes: &'b [u8], lines: usize) -> io::Result<&'b str> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        // This checks with vector instructions, which `str::from_utf8` does only for ASCII.
        let text = match UTF_8.decode_without_bom_handling_and_without_replacement(bytes) {
            Some(Cow::Borrowed(text)) => Ok(text),
            _ => Err(self.not_utf8(bytes)),
        };
        self.lines_passed += lines;
        text.map(|text| if is_first { text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text) } else { text })
    }

    #[cold]
    fn not_utf8(&self, bytes: &[u8]) -> io::Error {
        let valid_length = Encoding::utf8_valid_up_to(bytes);
        let line = self.lines_passed + count_lines(&bytes[..valid_length]) + 1;
        let origin = if self.origin == 0 { String::new() } else { format!(" after byte {}", self.origin) };
        let problem = format!(
            "line {line}{origin} is not UTF-8 (it has the byte 0x{:02X}); \
             save the text as UTF-8, or name its encoding, such as \"windows-1252\" or \"shift_jis\"",
            bytes[valid_length]
        );
        io::Error::new(io::ErrorKind::InvalidData, problem)
    }
}

fn count_lines(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

fn gather(gathered: &mut Vec<u8>, bytes: &[u8]) -> io::Result<()> {
    if gathered.len() + bytes.len() > MOST_GATHERED_BYTES {
        return Err(io::ErrorKind::OutOfMemory.into());
    }
    gathered.try_reserve(bytes.len())?;
    gathered.extend_from_slice(bytes);
    Ok(())
}

impl Endings {
    /// Those of a text that starts so. In a text with LFs, a CR alone is no ending: logs have them in progress bars.
    #[cold]
    fn of(start: &[u8]) -> Endings {
        // An LF may yet follow the last byte.
        let has_lone_return = start.split_last().is_some_and(|(_, others)| others.contains(&b'\r'));
        if has_lone_return && !start.contains(&b'\n') { Endings::Any } else { Endings::LineFeed }
    }

    /// How many of the `available` bytes complete a line that starts with `gathered`, if any do.
    #[inline]
    fn find(self, gathered: &[u8], available: &[u8]) -> Option<usize> {
        if self == Endings::LineFeed {
            return memchr::memchr(b'\n', available).map(|position| position + 1);
        }
        if gathered.ends_with(b"\r") {
            return Some(usize::from(available.starts_with(b"\n")));
        }
        let position = memchr::memchr2(b'\n', b'\r', available)?;
        match available[position..] {
            // An LF may yet follow.
            [b'\r'] => None,
            [b'\r', b'\n', ..] => Some(position + 2),
            _ => Some(position + 1),
        }
    }
}

impl Input {
    pub(crate) fn new(charset: Charset) -> Input {
        Input { utf8: Utf8 { charset, transcoder: None }, ..Input::default() }
    }

    /// The text of bytes that are all at hand.
    pub(crate) fn decode(mut bytes: &[u8], charset: Charset) -> io::Result<Str> {
        let (mut input, length) = (Input::new(charset), bytes.len());
        if charset.is_utf8() && !matches!(bytes, [0xFE | 0xFF, ..]) {
            return Ok(Str::new(input.place.pass(bytes, 0)?)?);
        }
        input.rest(&mut bytes, length as u64)
    }

    /// Gives false if text has already been decoded in another way.
    pub(super) fn set_charset(&mut self, charset: Charset) -> bool {
        let is_possible = self.utf8.transcoder.is_none() || self.utf8.charset == charset;
        if is_possible {
            self.utf8.charset = charset;
        }
        is_possible
    }

    /// Goes on from another place in the source.
    pub(super) fn restart_at(&mut self, offset: u64) {
        if let Some(transcoder) = self.utf8.transcoder.take() {
            self.utf8.charset = transcoder.charset();
        }
        self.place = Place { has_begun: offset > 0, lines_passed: 0, origin: offset };
    }

    /// Fails unless the source's position is that of the text which has been taken.
    pub(super) fn check_in_step(&self) -> io::Result<()> {
        if self.utf8.transcoder.as_ref().is_some_and(|transcoder| transcoder.has_read_ahead()) {
            return Err(io::Error::other("text that is not UTF-8 is read ahead, so the position is lost"));
        }
        Ok(())
    }

    pub(crate) fn lines_passed(&self) -> usize {
        self.place.lines_passed
    }

    /// Lends the next line, with its ending, to `take`. At the end of the source, the line is empty.
    #[inline]
    pub(crate) fn with_line<T>(
        &mut self,
        source: &mut dyn BufRead,
        endings: Endings,
        take: impl FnOnce(&str) -> io::Result<T>,
    ) -> io::Result<T> {
        self.gathered.clear();
        loop {
            let available = self.utf8.fill(source, &self.place)?;
            let end = endings.find(&self.gathered, available);
            if let Some(end) = end
                && self.gathered.is_empty()
            {
                let taken = self.place.pass(&available[..end], 1).and_then(take);
                self.utf8.consume(source, end);
                return taken;
            }
            let length = end.unwrap_or(available.len());
            gather(&mut self.gathered, &available[..length])?;
            self.utf8.consume(source, length);
            if end.is_some() || length == 0 {
                return self.place.pass(&self.gathered, usize::from(end.is_some())).and_then(take);
            }
        }
    }

    /// The next line without its ending, or `None` at the end of the source.
    #[inline]
    pub(crate) fn line(&mut self, source: &mut dyn BufRead) -> io::Result<Option<Str>> {
        let endings = match self.endings {
            Some(endings) => endings,
            None => *self.endings.insert(Endings::of(self.utf8.fill(source, &self.place)?)),
        };
        self.with_line(source, endings, |line| {
            let content = match line.strip_suffix('\n') {
                None if endings == Endings::LineFeed => line,
                rest => rest.unwrap_or(line).strip_suffix('\r').or(rest).unwrap_or(line),
            };
            Ok(if line.is_empty() { None } else { Some(Str::new(content)?) })
        })
    }

    /// The next `count` characters, or as many as are left.
    pub(crate) fn characters(&mut self, source: &mut dyn BufRead, count: usize) -> io::Result<Str> {
        if count == 0 {
            return Ok(Str::EMPTY);
        }
        self.gathered.clear();
        self.gather_characters(source, count)?;
        if !self.place.has_begun && self.gathered.starts_with(BYTE_ORDER_MARK.as_bytes()) {
            self.gather_characters(source, 1)?;
        }
        Ok(Str::new(self.place.pass(&self.gathered, count_lines(&self.gathered))?)?)
    }

    /// Never asks for a byte beyond the last character, since a pipe might wait for it.
    fn gather_characters(&mut self, source: &mut dyn BufRead, mut count: usize) -> io::Result<()> {
        // How many bytes belong to the characters that have been counted, and are yet to be gathered.
        let mut length = 0;
        while count > 0 || length > 0 {
            let available = self.utf8.fill(source, &self.place)?;
            if available.is_empty() {
                break;
            }
            while count > 0 && length < available.len() {
                // The first byte of a character says how long it is. Bad bytes are refused later.
                length += available[length].leading_ones().clamp(1, 4) as usize;
                count -= 1;
            }
            let taken = length.min(available.len());
            gather(&mut self.gathered, &available[..taken])?;
            self.utf8.consume(source, taken);
            length -= taken;
        }
        Ok(())
    }

    /// All the text that is left.
    pub(crate) fn rest(&mut self, source: &mut dyn BufRead, expected_bytes: u64) -> io::Result<Str> {
        let mut text = Vec::new();
        text.try_reserve_exact((expected_bytes as usize).min(MOST_GATHERED_BYTES))?;
        let lines_before = self.place.lines_passed;
        loop {
            let available = self.utf8.fill(source, &self.place)?;
            let length = available.len();
            if length == 0 {
                break;
            }
            gather(&mut text, available)?;
            // A transcoder's message tells the line that has been reached.
            if self.utf8.transcoder.is_some() {
                self.place.lines_passed += count_lines(&text[text.len() - length..]);
            }
            self.utf8.consume(source, length);
            // The start has been seen to have no byte order mark of UTF-16, so the rest needs no looking at.
            if self.utf8.transcoder.is_none() {
                source.take(MOST_GATHERED_BYTES as u64).read_to_end(&mut text)?;
                break;
            }
        }
        self.place.lines_passed = lines_before;
        Ok(Str::new(self.place.pass(&text, 0)?)?)
    }

    /// The next `count` bytes, or as many as are left.
    pub(crate) fn bytes(
        &mut self,
        source: &mut dyn BufRead,
        count: usize,
        expected_bytes: u64,
    ) -> io::Result<Array> {
        self.check_in_step()?;
        let bytes = Array::for_bytes(count.min(expected_bytes as usize))?;
        while bytes.len() < count {
            let available = source.fill_buf()?;
            let length = available.len().min(count - bytes.len());
            if length == 0 {
                break;
            }
            bytes.push_bytes(&available[..length])?;
            source.consume(length);
            self.place.has_begun = true;
        }
        Ok(bytes)
    }
}
