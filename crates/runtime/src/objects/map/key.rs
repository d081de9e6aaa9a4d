//! To programs every key is a String, so `m.get(7)` and `m.get("7")` are the same entry. Making text of each
//! Integer key would be slow, so it is done the other way round: a String that spells an Integer is kept as
//! that Integer.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use hako_abi::layout::may_spell_integer;

use super::Entry;
use crate::{Str, Tag, Value};

/// A borrowed key in canonical form: an Integer, or a String that does not spell one.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    tag: Tag,
    payload: u64,
    _string: PhantomData<&'a Str>,
}

impl<'a> Key<'a> {
    #[inline(always)]
    fn new(tag: Tag, payload: u64) -> Key<'a> {
        Key { tag, payload, _string: PhantomData }
    }

    #[inline(always)]
    pub fn int(number: i64) -> Key<'a> {
        Key::new(Tag::Int, number as u64)
    }

    #[inline(always)]
    pub fn string(string: &'a Str) -> Key<'a> {
        if may_spell_integer(string.first_byte())
            && may_have_only_digits(string)
            && let Some(number) = spelled_integer(string)
        {
            return Key::int(number);
        }
        Key::new(if string.is_short() { Tag::ShortString } else { Tag::String }, string.word())
    }

    /// The key for an Integer or a String. Other scalars have to be turned into text first.
    #[inline(always)]
    pub fn of(value: &'a Value) -> Option<Key<'a>> {
        match value.as_str() {
            Some(string) => Some(Key::string(string)),
            None => value.as_int().map(Key::int),
        }
    }

    /// Whether it can equal a key that has other bits.
    #[inline(always)]
    pub(super) fn is_long_string(self) -> bool {
        self.tag == Tag::String
    }

    #[inline(always)]
    pub(super) fn value(self) -> ManuallyDrop<Value> {
        // SAFETY: the parts are those of a value that is borrowed for `'a`, and it is not dropped.
        ManuallyDrop::new(unsafe { Value::from_raw(self.tag, self.payload) })
    }

    /// The key's entry in a list.
    #[inline(always)]
    pub(super) fn find_in(self, list: &mut [Entry]) -> Option<&mut Entry> {
        // Two copies of the search, so that the one for keys that are words compares nothing else.
        if self.is_long_string() {
            list.iter_mut().find(|entry| self.matches(&entry.key))
        } else {
            list.iter_mut().find(|entry| entry.key.payload() == self.payload && entry.key.tag() == self.tag)
        }
    }

    #[inline(always)]
    pub(super) fn matches(self, stored: &Value) -> bool {
        self.tag == stored.tag()
            && (self.payload == stored.payload()
                || self.is_long_string() && self.value().as_str() == stored.as_str())
    }
}

/// False for most keys such as `"3,4"` or `"-"`, without a look at each byte. In ASCII, only digits and `:;<=>?`
/// have 3 as their upper half.
#[inline(always)]
fn may_have_only_digits(string: &Str) -> bool {
    if !string.is_short() {
        return true;
    }
    let is_negative = string.first_byte() == b'-';
    let digits = string.byte_len() - usize::from(is_negative);
    let bytes = string.word() << if is_negative { 8 } else { 0 };
    let misfits = bytes & u64::from_ne_bytes([0xf0; 8]) ^ u64::from_ne_bytes([0x30; 8]);
    digits > 0 && misfits >> (64 - 8 * digits) == 0
}

/// The Integer whose text is exactly `string`.
#[inline(never)]
fn spelled_integer(string: &Str) -> Option<i64> {
    let text = string.text();
    if !text.bytes().skip(1).all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    // `"007"` and `"-0"` parse, but are not the text of their Integer.
    let is_canonical = &*text == "0" || !text.trim_start_matches('-').starts_with('0');
    if is_canonical && text.len() <= 20 { text.parse().ok() } else { None }
}

#[inline(always)]
pub(super) fn hash(key: &Value) -> u64 {
    let word = match key.as_str() {
        Some(string) if key.is_counted() => string.hash_word(),
        _ => key.payload(),
    };
    // Short strings differ in their high bits and integers in their low ones, so fold both ways.
    let product = u128::from(word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}
