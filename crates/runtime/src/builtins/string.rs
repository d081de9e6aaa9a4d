//! Methods of Strings.

use memchr::memmem;

use hako_builtins::StringId;

use super::Code::{self, Plain};
use super::call::{Call, done, done_text, done_texts};
use super::case;
use crate::{Array, ErrorKind, Outcome, Str};

pub(super) const fn code(id: StringId) -> Code {
    match id {
        StringId::FromCharCode => Plain(from_char_code),
        StringId::Length => Plain(|call| done(call.this_str().len())),
        StringId::IsEmpty => Plain(|call| done(call.this_str().is_empty())),
        StringId::Substring => {
            Plain(|call| done(call.this_str().substring(call.int(0)?, call.int_or(1, i64::MAX)?)?))
        }
        StringId::CharAt => Plain(|call| done(call.this_str().char_at(call.int(0)?))),
        StringId::CharCodeAt => Plain(|call| done(call.this_str().char_code_at(call.int(0)?))),
        StringId::IndexOf => {
            Plain(|call| done(call.this_str().index_of(&call.string(0)?, call.int_or(1, 0)?)))
        }
        StringId::LastIndexOf => {
            Plain(|call| done(call.this_str().last_index_of(&call.string(0)?, call.int_or(1, i64::MAX)?)))
        }
        StringId::Contains => Plain(|call| done(call.this_str().index_of(&call.string(0)?, 0) >= 0)),
        StringId::StartsWith => Plain(|call| done(call.this_str().starts_with(&call.string(0)?))),
        StringId::EndsWith => Plain(|call| done(call.this_str().ends_with(&call.string(0)?))),
        StringId::CompareTo => Plain(|call| done(call.this_str().cmp(&call.string(0)?) as i64)),
        StringId::Replace => Plain(replace),
        StringId::Split => Plain(split),
        StringId::Lines => Plain(|call| done_texts(call.this_str().text().lines())),
        StringId::Trim => Plain(|call| part(call, leading_space(call), trailing_space(call))),
        StringId::TrimStart => Plain(|call| part(call, leading_space(call), 0)),
        StringId::TrimEnd => Plain(|call| part(call, 0, trailing_space(call))),
        StringId::PadStart => Plain(|call| done(joined(padding(call)?, call.this_str())?)),
        StringId::PadEnd => Plain(|call| done(joined(call.this_str().clone(), &padding(call)?)?)),
        StringId::ToUpperCase => {
            Plain(|call| in_case(call.this_str(), <[u8]>::make_ascii_uppercase, case::upper))
        }
        StringId::ToLowerCase => {
            Plain(|call| in_case(call.this_str(), <[u8]>::make_ascii_lowercase, case::lower))
        }
        StringId::Concat => Plain(|call| done(call.runtime.concat(call.this_str().clone(), call.args)?)),
        StringId::Repeat => Plain(|call| done(call.this_str().repeat(call.int(0)?)?)),
        StringId::ToInteger => Plain(|call| done(call.this_str().text().trim().parse::<i64>().ok())),
        StringId::ToFloat => Plain(|call| done(parse_float(call.this_str().text().trim()))),
        StringId::ToBool => Plain(|call| done(call.this.is_truthy())),
    }
}

/// Programs often change the case of one character at a time, which must not allocate.
#[inline(always)]
fn in_case(string: &Str, of_ascii: fn(&mut [u8]), of_any: fn(&str) -> String) -> Outcome {
    match string.with_ascii_changed(of_ascii) {
        Some(changed) => done(changed),
        None => done_text(&of_any(&string.text())),
    }
}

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

fn replace(call: &mut Call<'_>) -> Outcome {
    let (old, new) = (call.string(0)?, call.string(1)?);
    if call.this_str().index_of(&old, 0) < 0 {
        return Ok(call.this.clone());
    }
    let (text, old) = (call.this_str().text(), old.text());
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

fn split(call: &mut Call<'_>) -> Outcome {
    let (text, separator) = (call.this_str().text(), call.string(0)?);
    if call.args.len() > 1 {
        return split_with_limit(call, &text, &separator.text());
    }
    if separator.is_empty() {
        return done(Array::from_values(text.chars().map(|ch| Str::from_char(ch).into()))?);
    }
    done_texts(pieces(&text, &separator.text()))
}

fn split_with_limit(call: &mut Call<'_>, text: &str, separator: &str) -> Outcome {
    let limit = call.int(1)?;
    if limit < 1 {
        return Err(call.fail(ErrorKind::ValueError, format_args!("needs a limit of 1 or more, not {limit}")));
    }
    let limit = limit as usize;
    if separator.is_empty() {
        let rest_at = text.char_indices().nth(limit - 1).map_or(text.len(), |(offset, _)| offset);
        let (characters, rest) = text.split_at(rest_at);
        return done_texts(characters.split_inclusive(|_| true).chain((!rest.is_empty()).then_some(rest)));
    }
    let mut start = 0;
    done_texts((1..=limit).zip(pieces(text, separator)).map(|(number, piece)| {
        let rest = &text[start..];
        start += piece.len() + separator.len();
        if number == limit { rest } else { piece }
    }))
}

fn leading_space(call: &Call<'_>) -> usize {
    call.this_str().text().chars().take_while(|ch| ch.is_whitespace()).count()
}

fn trailing_space(call: &Call<'_>) -> usize {
    call.this_str().text().chars().rev().take_while(|ch| ch.is_whitespace()).count()
}

/// The receiver without so many characters at its start and at its end.
fn part(call: &Call<'_>, leading: usize, trailing: usize) -> Outcome {
    let string = call.this_str();
    done(string.substring(leading as i64, (string.len() - trailing) as i64)?)
}

fn joined(mut first: Str, second: &Str) -> Outcome<Str> {
    first.append(second).map(|()| first)
}

/// As much of the fill, repeated, as the receiver lacks of the length.
fn padding(call: &mut Call<'_>) -> Outcome<Str> {
    let (length, fill) = (call.int(0)?, call.string_or(1, Str::from_char(' '))?);
    let missing = length.max(0) - call.this_str().len() as i64;
    match fill.len() as i64 {
        0 => Err(call.fail(ErrorKind::ValueError, "needs a fill that is not empty")),
        1 => fill.repeat(missing),
        step => joined(fill.repeat(missing / step)?, &fill.substring(0, missing % step)?),
    }
}

fn from_char_code(call: &mut Call<'_>) -> Outcome {
    let code = call.int(0)?;
    match u32::try_from(code).ok().and_then(char::from_u32) {
        Some(character) => done(Str::from_char(character)),
        None => {
            Err(call.fail(ErrorKind::ValueError, format_args!("finds no character with the code {code}")))
        }
    }
}

/// Rust also reads `inf`, `NaN`, `1.` and `.5`, which the language does not.
fn parse_float(text: &str) -> Option<f64> {
    let starts_with_digit = |text: &str| text.starts_with(|ch: char| ch.is_ascii_digit());
    let is_decimal = starts_with_digit(text.trim_start_matches(['+', '-']))
        && text.split_once('.').is_none_or(|(_, fraction)| starts_with_digit(fraction));
    text.parse().ok().filter(|number: &f64| is_decimal && number.is_finite())
}
