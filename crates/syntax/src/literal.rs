//! The values of integer and string tokens.

use std::borrow::Cow;

/// The value of a decimal or hexadecimal token, negated on request; `None` if it does not fit.
#[inline]
pub fn integer(text: &str, negative: bool) -> Option<i64> {
    let magnitude = match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok()?,
        None => text.parse().ok()?,
    };
    if negative { 0i64.checked_sub_unsigned(magnitude) } else { magnitude.try_into().ok() }
}

/// The contents of a string token, which may be unterminated.
pub fn string(text: &str) -> Cow<'_, str> {
    let raw = text.strip_prefix('r');
    let quoted = raw.map_or(text, |fenced| fenced.trim_matches('#'));
    let mut chars = quoted.chars();
    let quote = chars.next().unwrap_or('"');
    let mut rest = chars.as_str().strip_suffix(quote).unwrap_or(chars.as_str());

    // Only backslashes and carriage returns need decoding. A raw string has no escapes, so for it both of the
    // bytes that are searched for are the carriage return.
    let escape = if raw.is_some() { b'\r' } else { b'\\' };
    let mut decoded = String::new();
    while let Some(at) = memchr::memchr2(escape, b'\r', rest.as_bytes()) {
        let (character, len) = special(&rest[at..]);
        decoded.push_str(&rest[..at]);
        decoded.push(character);
        rest = &rest[at + len..];
    }
    if decoded.is_empty() { Cow::Borrowed(rest) } else { Cow::Owned(decoded + rest) }
}

/// What the backslash or carriage return that starts `text` reads as, and how many bytes it takes.
fn special(text: &str) -> (char, usize) {
    match text.as_bytes() {
        [b'\r', b'\n', ..] | [b'\\', b'n', ..] => ('\n', 2),
        [b'\r', ..] => ('\r', 1),
        [_, b't', ..] => ('\t', 2),
        [_, b'r', ..] => ('\r', 2),
        [_, b'b', ..] => ('\u{8}', 2),
        [_, b'f', ..] => ('\u{c}', 2),
        [_, same @ (b'\\' | b'"' | b'\'' | b'/'), ..] => (char::from(*same), 2),
        _ => {
            // A `\uXXXX` takes six bytes, and a surrogate pair is two of them. Anything else is no escape,
            // and keeps its backslash.
            let units = [0, 6].into_iter().map_while(|at| utf16_escape(text.get(at..at + 6)?));
            match char::decode_utf16(units).next() {
                Some(Ok(character)) => (character, 6 * character.len_utf16()),
                _ => ('\\', 1),
            }
        }
    }
}

fn utf16_escape(text: &str) -> Option<u16> {
    // `from_str_radix` would accept a sign.
    let digits = text.strip_prefix("\\u").filter(|digits| !digits.starts_with('+'))?;
    u16::from_str_radix(digits, 16).ok()
}
