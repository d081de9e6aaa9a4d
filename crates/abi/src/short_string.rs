//! A string of at most seven bytes is its own word, and needs no memory.
//!
//! The word holds the bytes from its top byte down, padded with zeros, so two short strings compare as
//! numbers. Its low byte holds the lengths:
//!
//! | Bits | Hold |
//! |---|---|
//! | 4 to 6 | the number of bytes |
//! | 1 to 3 | the number of characters |
//! | 0 | [`MARK`] |
//!
//! Text that fits is always short. The word of a longer string is an address, and therefore even.

pub const MAX_BYTES: usize = 7;

/// The bit that is set in every short string, and in no address.
pub const MARK: u64 = 1;

/// How far up the first byte is.
pub const FIRST_BYTE_SHIFT: u32 = 56;
/// How far up the number of bytes is.
pub const BYTES_SHIFT: u32 = 4;
/// How far up the number of characters is.
pub const CHARS_SHIFT: u32 = 1;
/// The bits of either number, once it has been shifted down.
pub const LENGTH_MASK: u64 = 7;

pub const EMPTY: u64 = from_bits(0, 0, 0);

/// The low byte of a string of one ASCII character.
pub const ONE_ASCII_CHARACTER: u64 = from_bits(0, 1, 1);

/// The word of a short string. `bits` has the bytes at its top, and zeros below them.
#[inline(always)]
pub const fn from_bits(bits: u64, bytes: usize, chars: usize) -> u64 {
    bits | (bytes as u64) << BYTES_SHIFT | (chars as u64) << CHARS_SHIFT | MARK
}

/// The word of `text`, which must have at most [`MAX_BYTES`] bytes, and `chars` characters.
#[inline(always)]
pub fn from_text(text: &str, chars: usize) -> u64 {
    from_bits(bits_of(text.as_bytes()), text.len(), chars)
}

/// At most [`MAX_BYTES`] bytes, at the top of a word. Reads that overlap take the place of a loop, whose end
/// would be mispredicted.
#[inline(always)]
pub fn bits_of(bytes: &[u8]) -> u64 {
    let placed = |index: usize| u64::from(bytes[index]) << (FIRST_BYTE_SHIFT as usize - 8 * index);
    match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(&first), Some(&last)) => {
            let [first, last] = [first, last].map(|half| u64::from(u32::from_be_bytes(half)));
            first << u32::BITS | last << (u64::BITS as usize - 8 * bytes.len())
        }
        _ if bytes.is_empty() => 0,
        _ => placed(0) | placed(bytes.len() / 2) | placed(bytes.len() - 1),
    }
}

#[inline(always)]
pub const fn byte_count(word: u64) -> usize {
    (word >> BYTES_SHIFT & LENGTH_MASK) as usize
}

#[inline(always)]
pub const fn char_count(word: u64) -> usize {
    (word >> CHARS_SHIFT & LENGTH_MASK) as usize
}

/// `index` must be below [`MAX_BYTES`]. Past the end of the text, the byte is 0.
#[inline(always)]
pub const fn byte_at(word: u64, index: usize) -> u8 {
    (word << (8 * index) >> FIRST_BYTE_SHIFT) as u8
}
