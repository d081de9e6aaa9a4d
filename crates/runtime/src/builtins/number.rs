//! Numbers as text, and numbers from text.

use std::num::IntErrorKind;
use std::ops::RangeInclusive;

use hako_builtins::NumberId;

use super::Code::{self, Plain};
use super::call::{Call, done, done_text};
use crate::{ErrorKind, Failure, Outcome, Str};

const BASES: RangeInclusive<u32> = 2..=36;

/// With this many digits after the point, `scaled` stays within 128 bits.
const MOST_FIXED_DIGITS: u32 = 20;

pub(super) const fn code(id: NumberId) -> Code {
    match id {
        NumberId::ToFixed => Plain(to_fixed),
        NumberId::ToBase => Plain(to_base),
        NumberId::ParseInteger => Plain(parse_integer),
        NumberId::ParseFloat => Plain(parse_float),
    }
}

fn to_fixed(call: &mut Call<'_>) -> Outcome {
    let digits = call.int_within(0, 0..=MOST_FIXED_DIGITS)?;
    let (mut text, zeros) = (Str::EMPTY, Str::from_char('0'));
    let (mut buffer, width) = (itoa::Buffer::new(), digits as usize);
    let fraction = match call.this.as_float() {
        Some(number) if !number.is_finite() => return done(call.runtime.text(call.this)?),
        Some(number) if number.fract() != 0.0 => {
            let all_digits = buffer.format(scaled(number.abs(), digits));
            let (whole, fraction) = all_digits.split_at(all_digits.len().saturating_sub(width));
            text.push_str(if number < 0.0 { "-" } else { "" })?;
            text.push_str(if whole.is_empty() { "0" } else { whole })?;
            fraction
        }
        // Adding 0 takes the sign off a negative zero.
        Some(whole) => text.push_fmt(format_args!("{:.0}", whole + 0.0)).map(|()| "")?,
        None => call.runtime.write_text(&mut text, call.this).map(|()| "")?,
    };
    if digits > 0 {
        text.push_str(".")?;
        text.append(&zeros.repeat((width - fraction.len()) as i64)?)?;
        text.push_str(fraction)?;
    }
    done(text)
}

/// `number * 10^digits` rounded to a whole number, for a positive number that has a fraction.
///
/// Multiplying Floats would round twice, and Rust's formatting rounds a tie to an even digit, unlike
/// `Math.round`. The number is exactly `mantissa / 2^shift`, so whole numbers can do the job.
fn scaled(number: f64, digits: u32) -> u128 {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    const EXPONENT_BIAS: u32 = 1023;

    let shift = EXPONENT_BIAS + FRACTION_BITS - (number.to_bits() >> FRACTION_BITS) as u32;
    if shift >= u128::BITS {
        return 0;
    }
    let mantissa = number.to_bits() & ((1 << FRACTION_BITS) - 1) | 1 << FRACTION_BITS;
    let half = 1 << (shift - 1);
    (u128::from(mantissa) * 10u128.pow(digits) + half) >> shift
}

fn to_base(call: &mut Call<'_>) -> Outcome {
    let (number, base) = (call.this_as(|this| this.as_int()), u64::from(call.int_within(0, BASES)?));
    // The text is written from its end. What stays in front of it can serve as its sign.
    let mut text = [b'-'; 1 + i64::BITS as usize];
    let (mut start, mut rest) = (text.len(), number.unsigned_abs());
    while rest > 0 || start == text.len() {
        start -= 1;
        text[start] = b"0123456789abcdefghijklmnopqrstuvwxyz"[(rest % base) as usize];
        rest /= base;
    }
    done_text(str::from_utf8(&text[start - usize::from(number < 0)..]).expect("digits are ASCII"))
}

fn parse_integer(call: &mut Call<'_>) -> Outcome {
    let base = if call.args.is_empty() { 10 } else { call.int_within(0, BASES)? };
    let text = call.this_str().text();
    let signed = text.trim();
    let unsigned = signed.strip_prefix(['+', '-']).unwrap_or(signed);
    let digits = match (base, unsigned.as_bytes()) {
        (16, [b'0', b'x' | b'X', ..]) | (8, [b'0', b'o' | b'O', ..]) | (2, [b'0', b'b' | b'B', ..]) => {
            &unsigned[2..]
        }
        _ => unsigned,
    };
    let number = match u64::from_str_radix(digits, base) {
        // That also takes a `+`, which would be a second sign here.
        Ok(magnitude) if !digits.starts_with('+') => match signed.starts_with('-') {
            true => 0i64.checked_sub_unsigned(magnitude),
            false => i64::try_from(magnitude).ok(),
        },
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => None,
        _ => return Err(unreadable(call, &format!("it is no Integer in base {base}"))),
    };
    done(number.ok_or_else(|| unreadable(call, "it is too large for an Integer"))?)
}

fn parse_float(call: &mut Call<'_>) -> Outcome {
    let text = call.this_str().text();
    match text.trim().parse::<f64>() {
        Ok(number) if number.is_infinite() && text.contains(|ch: char| ch.is_ascii_digit()) => {
            Err(unreadable(call, "it is too large for a Float"))
        }
        Ok(number) => done(number),
        Err(_) => Err(unreadable(call, "it is no number")),
    }
}

#[cold]
fn unreadable(call: &mut Call<'_>, reason: &str) -> Failure {
    match call.runtime.inspect_briefly(call.this) {
        Ok(text) => call.fail(ErrorKind::ValueError, format_args!("cannot read {text}: {reason}")),
        Err(failure) => failure,
    }
}
