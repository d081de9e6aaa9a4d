//! Methods of Strings.

use memchr::memmem;

use super::call::{Call, done, done_text, done_texts};
use super::{Builtin, Owner, Type};
use crate::{Array, Outcome, Str};
use Owner::String;

#[rustfmt::skip]
pub(super) static TABLE: &[Builtin] = &[
    String.define(&["length", "len", "size"], &[], Type::Int,
        "The number of code points.",
        |c| done(c.this_str().len())),
    String.define(&["isEmpty", "is_empty"], &[], Type::Bool,
        "Whether the length is 0.",
        |c| done(c.this_str().is_empty())),
    String.define(&["substring", "slice"], &["start", "[end]"], Type::String,
        "The part from `start` up to `end`, or to the end of the string. Bounds outside the string are moved to its ends.",
        |c| done(c.this_str().substring(c.int(0)?, c.int_or(1, i64::MAX)?)?)),
    String.define(&["charAt", "get"], &["index"], Type::String,
        "The character at a position, or the empty string if there is none.",
        |c| done(c.this_str().char_at(c.int(0)?))),
    String.define(&["charCodeAt"], &["index"], Type::Int,
        "The code point at a position, or -1 if there is none.",
        |c| done(c.this_str().char_code_at(c.int(0)?))),
    String.define(&["indexOf", "find"], &["part", "[from]"], Type::Int,
        "Where `part` first occurs, searching forwards from `from`, or -1.",
        |c| done(c.this_str().index_of(&c.string(0)?, c.int_or(1, 0)?))),
    String.define(&["lastIndexOf"], &["part", "[from]"], Type::Int,
        "Where `part` last occurs, searching backwards from `from`, or -1.",
        |c| done(c.this_str().last_index_of(&c.string(0)?, c.int_or(1, i64::MAX)?))),
    String.define(&["contains"], &["part"], Type::Bool,
        "Whether `part` occurs anywhere.",
        |c| done(c.this_str().index_of(&c.string(0)?, 0) >= 0)),
    String.define(&["startsWith", "starts_with"], &["prefix"], Type::Bool,
        "Whether the string begins with `prefix`.",
        |c| done(c.this_str().text().starts_with(&*c.string(0)?.text()))),
    String.define(&["endsWith", "ends_with"], &["suffix"], Type::Bool,
        "Whether the string ends with `suffix`.",
        |c| done(c.this_str().text().ends_with(&*c.string(0)?.text()))),
    String.define(&["replace", "replaceAll", "replace_all"], &["old", "new"], Type::String,
        "A copy with `new` in place of every `old`.",
        replace),
    String.define(&["split"], &["separator"], Type::Array,
        "The pieces between separators, empty ones too. An empty separator splits into characters.",
        split),
    String.define(&["trim"], &[], Type::String,
        "The string with white space cut from both ends.",
        trim),
    String.define(&["toUpperCase", "toUpper", "to_upper"], &[], Type::String,
        "The string in upper case, by Unicode's rules.",
        |c| done_text(&c.this_str().text().to_uppercase())),
    String.define(&["toLowerCase", "toLower", "to_lower"], &[], Type::String,
        "The string in lower case, by Unicode's rules.",
        |c| done_text(&c.this_str().text().to_lowercase())),
    String.define(&["concat"], &["value"], Type::String,
        "The string followed by the value's text.",
        |c| done(c.runtime.concat(c.this_str().clone(), c.args)?)),
    String.define(&["repeat"], &["count"], Type::String,
        "The string `count` times over.",
        |c| done(c.this_str().repeat(c.int(0)?)?)),
    String.define(&["toInteger", "to_integer"], &[], Type::Any,
        "Reads a decimal Integer, ignoring white space around it. Gives null if it is not one, or is too large.",
        |c| done(c.this_str().text().trim().parse::<i64>().ok())),
    String.define(&["toFloat"], &[], Type::Any,
        "Reads a decimal number, ignoring white space around it. Gives null if it is not one, or is too large.",
        |c| done(parse_float(c.this_str().text().trim()))),
    String.define(&["toBool"], &[], Type::Bool,
        "Whether the string has any characters.",
        |c| done(c.this.is_truthy())),
];

/// The pieces of `text` around each occurrence of a `separator` that is not empty.
fn pieces<'t>(text: &'t str, separator: &'t str) -> impl Iterator<Item = &'t str> {
    // Setting up a general search costs more than splitting a line at a comma.
    let finder = (separator.len() > 1).then(|| memmem::Finder::new(separator));
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = match &finder {
            Some(finder) => finder.find(text.as_bytes()),
            None => memchr::memchr(separator.as_bytes()[0], text.as_bytes()),
        };
        rest = end.map(|end| &text[end + separator.len()..]);
        Some(&text[..end.unwrap_or(text.len())])
    })
}

fn replace(c: &mut Call<'_>) -> Outcome {
    let (old, new) = (c.string(0)?, c.string(1)?);
    if c.this_str().index_of(&old, 0) < 0 {
        return Ok(c.this.clone());
    }
    let (text, old) = (c.this_str().text(), old.text());
    let (mut result, mut is_first) = (Str::EMPTY, true);
    let add = |piece| {
        if !std::mem::take(&mut is_first) {
            result.append(&new)?;
        }
        result.push_str(piece)
    };
    if old.is_empty() {
        text.split("").try_for_each(add)?
    } else {
        pieces(&text, &old).try_for_each(add)?
    }
    done(result)
}

fn split(c: &mut Call<'_>) -> Outcome {
    let (text, separator) = (c.this_str().text(), c.string(0)?);
    if separator.is_empty() {
        return done(Array::from_values(text.chars().map(|ch| Str::from_char(ch).into()))?);
    }
    done_texts(pieces(&text, &separator.text()))
}

fn trim(c: &mut Call<'_>) -> Outcome {
    let (string, text) = (c.this_str(), c.this_str().text());
    let leading = text.chars().take_while(|ch| ch.is_whitespace()).count();
    let trailing = text.chars().rev().take_while(|ch| ch.is_whitespace()).count();
    done(string.substring(leading as i64, (string.len() - trailing) as i64)?)
}

/// Rust also reads `inf`, `NaN`, `1.` and `.5`, which the language does not.
fn parse_float(text: &str) -> Option<f64> {
    let starts_with_digit = |text: &str| text.starts_with(|ch: char| ch.is_ascii_digit());
    let is_decimal = starts_with_digit(text.trim_start_matches(['+', '-']))
        && text.split_once('.').is_none_or(|(_, fraction)| starts_with_digit(fraction));
    text.parse().ok().filter(|number: &f64| is_decimal && number.is_finite())
}
