//! The text of an Integer.
//!
//! Most Integers that programs put in text have few digits, and so make a short string. Their digits are computed
//! side by side in one word. Writing them to memory one by one and loading the word would stall the processor.

use super::{MAX_SHORT, Str};
use crate::Outcome;

impl Str {
    #[inline(always)]
    pub fn from_int(number: i64) -> Outcome<Str> {
        if !(0..10i64.pow(MAX_SHORT as u32)).contains(&number) {
            return from_any_int(number);
        }
        let digits = eight_digits(number as u64);
        let leading_zeros = (digits | 1).leading_zeros() as usize / 8;
        let len = 8 - leading_zeros;
        Ok(Str::short((digits | u64::from_ne_bytes([b'0'; 8])) << (8 * leading_zeros), len, len))
    }
}

#[inline(never)]
fn from_any_int(number: i64) -> Outcome<Str> {
    Str::new(itoa::Buffer::new().format(number))
}

/// One decimal digit in each byte, the first at the top. Each step halves all groups of digits at once, and divides
/// by a multiplication and a shift, which is exact for groups of that size.
#[inline(always)]
fn eight_digits(number: u64) -> u64 {
    let fours = (number / 10_000) << 32 | (number % 10_000);
    let hundreds = (fours * 10_486) >> 20 & 0x0000_007f_0000_007f;
    let twos = hundreds << 16 | (fours - 100 * hundreds);
    let tens = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
    tens << 8 | (twos - 10 * tens)
}

#[cfg(test)]
mod tests {
    use super::Str;

    #[test]
    fn every_group_of_digits_is_spelled_rightly() {
        let groups = (0..10_000).flat_map(|group| [group, group * 1000, group * 10_001, -group]);
        for number in groups.chain([9_999_999, 10_000_000, i64::MIN, i64::MAX]) {
            assert_eq!(Str::from_int(number).ok(), Some(Str::from(&*number.to_string())));
        }
    }
}
