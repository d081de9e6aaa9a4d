//! Finding one string in another. Positions count code points, and -1 means not found.

use memchr::{memchr, memmem};

use super::{Str, count_chars};

/// The low byte of a short string of one ASCII character.
const ONE_ASCII_CHAR: u8 = super::short_string::ONE_ASCII_CHARACTER as u8;

impl Str {
    #[inline]
    pub fn starts_with(&self, part: &Str) -> bool {
        // Most tests fail at the first byte.
        part.is_empty() || self.first_byte() == part.first_byte() && self.text().starts_with(&*part.text())
    }

    #[inline]
    pub fn ends_with(&self, part: &Str) -> bool {
        self.text().ends_with(&*part.text())
    }

    /// The first match at or after `from`.
    #[inline(always)]
    pub fn index_of(&self, part: &Str, from: i64) -> i64 {
        if part.0 as u8 != ONE_ASCII_CHAR || !self.is_ascii() {
            return self.index_of_slow(part, from);
        }
        let (wanted, from) = (super::short_string::byte_at(part.0, 0), from.max(0) as usize);
        let found = match self.head() {
            Some(head) => find_byte(head.bytes(), wanted, from),
            None if from < self.len() => {
                let index = from + first_match(self.0.swap_bytes() >> (8 * from), wanted);
                (index < self.len()).then_some(index)
            }
            None => None,
        };
        found.map_or(-1, |index| index as i64)
    }

    #[inline(never)]
    fn index_of_slow(&self, part: &Str, from: i64) -> i64 {
        let from = from.max(0) as usize;
        if from > self.len() {
            return -1;
        }
        let rest = &self.text()[self.byte_offset(from)..];
        let found = find(rest.as_bytes(), part.text().as_bytes());
        found.map_or(-1, |offset| (from + self.chars_in(&rest[..offset])) as i64)
    }

    /// The last match that starts at or before `from`, which is clamped.
    pub fn last_index_of(&self, part: &Str, from: i64) -> i64 {
        let end = (from.max(0) as usize + part.len()).min(self.len());
        let before = &self.text()[..self.byte_offset(end)];
        let found = memmem::rfind(before.as_bytes(), part.text().as_bytes());
        found.map_or(-1, |offset| (end - self.chars_in(&before[offset..])) as i64)
    }

    #[inline]
    fn chars_in(&self, piece: &str) -> usize {
        if self.is_ascii() { piece.len() } else { count_chars(piece) }
    }
}

/// The index of the lowest byte of `word` that is `wanted`, or 8.
#[inline(always)]
fn first_match(word: u64, wanted: u8) -> usize {
    const ONES: u64 = u64::MAX / 255;
    // A matching byte becomes zero. Subtracting 1 from every byte then sets the top bit of the lowest zero
    // byte, and of none below it.
    let differences = word ^ (ONES * u64::from(wanted));
    let zeros = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
    zeros.trailing_zeros() as usize / 8
}

/// The first `wanted` at or after `from`. There must be at least eight bytes. Most matches are near, so two
/// words are tried before `memchr`.
#[inline(always)]
fn find_byte(bytes: &[u8], wanted: u8, mut from: usize) -> Option<usize> {
    for _ in 0..2 {
        if from >= bytes.len() {
            return None;
        }
        let start = from.min(bytes.len() - 8);
        let word = u64::from_le_bytes(*bytes[start..].first_chunk()?) >> (8 * (from - start));
        let index = from + first_match(word, wanted);
        if index < start + 8 {
            return Some(index);
        }
        from = start + 8;
    }
    if from < bytes.len() { Some(from + memchr(wanted, &bytes[from..])?) } else { None }
}

/// `memmem` takes longer to prepare than a near match takes to find, so a few candidates go first.
fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let Some(&first) = needle.first() else { return Some(0) };
    let mut from = 0;
    for _ in 0..8 {
        from += memchr(first, &haystack[from..])?;
        if haystack[from..].starts_with(needle) {
            return Some(from);
        }
        from += 1;
    }
    Some(from + memmem::find(&haystack[from..], needle)?)
}
