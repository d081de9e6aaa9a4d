//! Encodings of text, by the names of the WHATWG Encoding Standard.

use std::borrow::Cow;
use std::io::{self, BufRead};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Charset {
    encoding: &'static Encoding,
    /// Whether written text starts with a byte order mark.
    has_mark: bool,
}

impl Default for Charset {
    fn default() -> Charset {
        Charset { encoding: UTF_8, has_mark: false }
    }
}

impl Charset {
    pub(crate) fn named(name: &str) -> Option<Charset> {
        let (encoding, has_mark) = match &*name.to_ascii_lowercase() {
            "utf-8-bom" => (UTF_8, true),
            "utf-16" => (UTF_16LE, true),
            // The standard takes these for Windows-1252, which would let through what the caller means to refuse.
            "ascii" | "us-ascii" => return None,
            label => (Encoding::for_label_no_replacement(label.as_bytes())?, false),
        };
        Some(Charset { encoding, has_mark })
    }

    pub(super) fn is_utf8(self) -> bool {
        self.encoding == UTF_8
    }

    /// What goes before the first text of a file.
    pub(super) fn mark(self) -> &'static [u8] {
        match (self.has_mark, self.is_utf8()) {
            (false, _) => b"",
            (true, true) => b"\xef\xbb\xbf",
            (true, false) => b"\xff\xfe",
        }
    }

    /// The bytes of a whole text, byte order mark included.
    pub(crate) fn encode_whole(self, text: &str) -> io::Result<Cow<'_, [u8]>> {
        let bytes = self.encode(text)?;
        Ok(if self.has_mark { [self.mark(), &bytes].concat().into() } else { bytes })
    }

    #[inline]
    pub(super) fn encode(self, text: &str) -> io::Result<Cow<'_, [u8]>> {
        if self.is_utf8() { Ok(text.as_bytes().into()) } else { self.convert(text) }
    }

    fn convert(self, text: &str) -> io::Result<Cow<'_, [u8]>> {
        // The standard has no encoder for UTF-16, and so neither has the library.
        if self.encoding == UTF_16LE || self.encoding == UTF_16BE {
            let mut units = vec![0; text.len()];
            let count = encoding_rs::mem::convert_str_to_utf16(text, &mut units);
            units.truncate(count);
            if self.encoding == UTF_16BE {
                units.iter_mut().for_each(|unit| *unit = unit.swap_bytes());
            }
            let pairs: Vec<_> = units.into_iter().map(u16::to_le_bytes).collect();
            return Ok(pairs.into_flattened().into());
        }
        let (bytes, _, lacks_some) = self.encoding.encode(text);
        if !lacks_some {
            return Ok(bytes);
        }
        let is_lacking = |character: &char| self.encoding.encode(character.encode_utf8(&mut [0; 4])).2;
        let lacking = text.chars().find(is_lacking).unwrap_or_default();
        let problem = format!("{} has no {lacking:?} (U+{:04X})", self.encoding.name(), u32::from(lacking));
        Err(io::Error::new(io::ErrorKind::InvalidData, problem))
    }
}

/// Gives a source's text as UTF-8, a piece at a time.
pub(super) struct Transcoder {
    decoder: Decoder,
    piece: Box<[u8]>,
    /// The part of `piece` that has been decoded and not yet consumed.
    start: usize,
    end: usize,
    /// Bad bytes follow the piece. They are reported when the reader gets there, so that it knows their line.
    is_malformed: bool,
    has_ended: bool,
}

impl Transcoder {
    /// At the start of a text, a byte order mark overrules the charset.
    pub(super) fn new(charset: Charset, is_at_start: bool) -> Transcoder {
        let encoding = charset.encoding;
        let decoder =
            if is_at_start { encoding.new_decoder() } else { encoding.new_decoder_without_bom_handling() };
        let piece = vec![0; 8 << 10].into();
        Transcoder { decoder, piece, start: 0, end: 0, is_malformed: false, has_ended: false }
    }

    /// The encoding that the text has turned out to be in.
    pub(super) fn charset(&self) -> Charset {
        Charset { encoding: self.decoder.encoding(), has_mark: false }
    }

    pub(super) fn has_read_ahead(&self) -> bool {
        self.start < self.end
    }

    /// As [`BufRead::fill_buf`]. `line` is where the reader is, for a message.
    pub(super) fn fill(&mut self, source: &mut dyn BufRead, line: usize) -> io::Result<&[u8]> {
        while !self.has_read_ahead() {
            if std::mem::take(&mut self.is_malformed) {
                let problem = format!("line {line} is not {}", self.decoder.encoding().name());
                return Err(io::Error::new(io::ErrorKind::InvalidData, problem));
            }
            if self.has_ended {
                break;
            }
            let bytes = source.fill_buf()?;
            let is_last = bytes.is_empty();
            let (result, read, written) =
                self.decoder.decode_to_utf8_without_replacement(bytes, &mut self.piece, is_last);
            source.consume(read);
            (self.start, self.end) = (0, written);
            self.is_malformed = matches!(result, DecoderResult::Malformed(..));
            self.has_ended = is_last && result == DecoderResult::InputEmpty;
        }
        Ok(&self.piece[self.start..self.end])
    }

    pub(super) fn consume(&mut self, count: usize) {
        self.start += count;
    }
}
