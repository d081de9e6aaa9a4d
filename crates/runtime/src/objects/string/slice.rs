//! Taking parts of strings by code point.

use hako_abi::short_string;

use super::buffer::Position;
use super::buffer::encoded_length;
use super::{MAX_INLINE, MAX_SHORT, Str};
use crate::Outcome;

impl Str {
    /// Code point `index` as a string, which is empty if there is none.
    #[inline(always)]
    pub fn char_at(&self, index: i64) -> Str {
        match self.ascii_at(index as usize) {
            Some(byte) => Str::short(u64::from(byte) << short_string::FIRST_BYTE_SHIFT, 1, 1),
            None => self.encoded_at(index as usize),
        }
    }

    /// -1 if `index` is out of range.
    #[inline(always)]
    pub fn char_code_at(&self, index: i64) -> i64 {
        match self.ascii_at(index as usize) {
            Some(byte) => byte.into(),
            None => self.decode_at(index as usize).map_or(-1, |ch| u32::from(ch).into()),
        }
    }

    #[inline(always)]
    fn ascii_at(&self, index: usize) -> Option<u8> {
        match self.head() {
            Some(head) => head.bytes().get(index).copied().filter(|_| head.byte_len == head.char_len),
            None => (index < self.len() && self.is_ascii()).then(|| short_string::byte_at(self.0, index)),
        }
    }

    /// The bytes of a code point are taken as they are, without decoding them.
    #[inline(never)]
    fn encoded_at(&self, index: usize) -> Str {
        if index >= self.len() {
            return Str::EMPTY;
        }
        let bits = self.bits_from(self.byte_offset(index));
        let bytes = encoded_length((bits >> short_string::FIRST_BYTE_SHIFT) as u8);
        Str::short(bits & !(u64::MAX >> (8 * bytes)), bytes, 1)
    }

    #[inline(never)]
    fn decode_at(&self, index: usize) -> Option<char> {
        if index < self.len() { self.text()[self.byte_offset(index)..].chars().next() } else { None }
    }

    /// Both bounds are clamped.
    #[inline(always)]
    pub fn substring(&self, start: i64, end: i64) -> Outcome<Str> {
        if end == start.wrapping_add(1) { Ok(self.char_at(start)) } else { self.substring_slow(start, end) }
    }

    #[inline]
    fn substring_slow(&self, start: i64, end: i64) -> Outcome<Str> {
        let (start, end) = (start.max(0) as usize, (end.max(0) as usize).min(self.len()));
        if start >= end {
            return Ok(Str::EMPTY);
        }
        let bytes = self.byte_offset(start)..self.byte_offset(end);
        let (len, chars) = (bytes.len(), end - start);
        if len <= MAX_SHORT {
            return Ok(Str::short(self.bits_from(bytes.start) & !(u64::MAX >> (8 * len)), len, chars));
        }
        if len == self.byte_len() {
            return Ok(self.clone());
        }
        match self.as_view() {
            Some(view) if len > MAX_INLINE && view.buffer.lends_to_part(len) => {
                // SAFETY: the offset is within this view.
                let data = unsafe { view.head.data.add(bytes.start) };
                Ok(Str::view(view.buffer.clone(), data, view.first_char as usize + start, len, chars))
            }
            _ => Str::long(&self.text().as_bytes()[bytes], chars),
        }
    }

    /// A word whose top bytes are those from `offset` on.
    #[inline(always)]
    fn bits_from(&self, offset: usize) -> u64 {
        let Some(head) = self.head() else { return self.0 << (8 * offset) };
        // A long string has at least eight bytes, so one load near the end will do.
        let start = offset.min(head.bytes().len() - 8);
        let window = head.bytes()[start..].first_chunk().expect("eight bytes are left");
        u64::from_be_bytes(*window) << (8 * (offset - start))
    }

    /// The offset of code point `index`, which must be at most the length.
    #[inline(always)]
    pub(super) fn byte_offset(&self, index: usize) -> usize {
        if self.is_ascii() { index } else { self.seek(index) }
    }

    fn seek(&self, index: usize) -> usize {
        if index == 0 || index == self.len() {
            return if index == 0 { 0 } else { self.byte_len() };
        }
        if let Some(view) = self.as_view() {
            let offset = view.buffer.byte_offset(view.first_char as usize + index);
            return offset - view.buffer.offset_of(view.head.data);
        }
        let Some(head) = self.head() else {
            return Position::default().seek(&self.0.to_be_bytes(), index).byte;
        };
        // An inline string keeps the last position looked up in its header, so that a scan can go on from
        // there.
        let [char, byte] = head.header.extra.get().to_le_bytes().map(usize::from);
        let from = if index < char / 2 { Position::default() } else { Position { char, byte } };
        let found = from.seek(head.bytes(), index);
        head.header.extra.set(u16::from_le_bytes([found.char as u8, found.byte as u8]));
        found.byte
    }
}
