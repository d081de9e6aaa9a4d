//! `EncodingBox`: bytes written as base64 or hex.

use std::borrow::Cow;

use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{DecodeError, Engine, alphabet};
use hex::FromHexError;

use hako_builtins::{EncodingId, Owner};

use super::Code::{self, Plain};
use super::call::{Call, done, done_text};
use crate::objects::{Library, State};
use crate::{Array, ErrorKind, Failure, Outcome};

const ANY_PADDING: GeneralPurposeConfig =
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
static STANDARD_READER: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, ANY_PADDING);
static URL_READER: GeneralPurpose = GeneralPurpose::new(&alphabet::URL_SAFE, ANY_PADDING);

pub(super) const fn code(id: EncodingId) -> Code {
    match id {
        EncodingId::New => Plain(|_| done(Library::new(Owner::Encoding, State::None))),
        EncodingId::Base64Encode => Plain(|call| encode(call, |data| to_base64(&STANDARD, data))),
        EncodingId::Base64UrlEncode => Plain(|call| encode(call, |data| to_base64(&URL_SAFE_NO_PAD, data))),
        EncodingId::Base64Decode => Plain(|call| from_base64(call).and_then(|bytes| utf8(call, &bytes))),
        EncodingId::Base64DecodeBytes => Plain(|call| done(Array::from_bytes(&from_base64(call)?)?)),
        EncodingId::HexEncode => Plain(|call| encode(call, to_hex)),
        EncodingId::HexDecode => Plain(|call| from_hex(call).and_then(|bytes| utf8(call, &bytes))),
        EncodingId::HexDecodeBytes => Plain(|call| done(Array::from_bytes(&from_hex(call)?)?)),
        EncodingId::ToUtf8Bytes => Plain(|call| done(Array::from_bytes(call.string(0)?.text().as_bytes())?)),
        EncodingId::FromUtf8Bytes => Plain(|call| call.bytes(0).and_then(|bytes| utf8(call, &bytes))),
    }
}

/// Room for a result. It fails, where the libraries' own allocation would abort, if memory has run out.
fn room(length: usize) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length)?;
    bytes.resize(length, 0);
    Ok(bytes)
}

fn encode(call: &mut Call<'_>, digits_of: fn(&[u8]) -> Outcome<Vec<u8>>) -> Outcome {
    let data = &call.args[0];
    let digits = if data.as_array().is_some() {
        digits_of(&call.bytes(0)?)?
    } else {
        digits_of(call.typed(0, "a String or an Array of bytes", |data| data.as_str())?.text().as_bytes())?
    };
    done_text(str::from_utf8(&digits).expect("digits are ASCII"))
}

fn to_base64(engine: &GeneralPurpose, data: &[u8]) -> Outcome<Vec<u8>> {
    let mut digits = room(data.len().div_ceil(3) * 4)?;
    let length = engine.encode_slice(data, &mut digits).expect("three bytes take four digits");
    digits.truncate(length);
    Ok(digits)
}

fn to_hex(data: &[u8]) -> Outcome<Vec<u8>> {
    let mut digits = room(data.len() * 2)?;
    hex::encode_to_slice(data, &mut digits).expect("a byte takes two digits");
    Ok(digits)
}

/// Mail, PEM files and hex dumps break their digits into lines and groups.
fn without_white_space(text: &str) -> Cow<'_, str> {
    // Unlike `any`, a minimum is found many bytes at a time.
    match text.bytes().min() {
        Some(..=b' ') => text.split_ascii_whitespace().collect(),
        _ => text.into(),
    }
}

fn from_base64(call: &mut Call<'_>) -> Outcome<Vec<u8>> {
    let text = call.string(0)?;
    let text = text.text();
    let digits = without_white_space(&text);
    let is_for_urls = memchr::memchr2(b'-', b'_', digits.as_bytes()).is_some();
    let reader = if is_for_urls { &URL_READER } else { &STANDARD_READER };
    let mut bytes = room(base64::decoded_len_estimate(digits.len()))?;
    match reader.decode_slice_unchecked(digits.as_bytes(), &mut bytes) {
        Ok(length) => bytes.truncate(length),
        Err(DecodeError::InvalidByte(offset, _)) => return Err(stray_character(call, &digits, offset)),
        Err(_) => return Err(call.fail(ErrorKind::ValueError, "finds that the text is cut short or damaged")),
    }
    Ok(bytes)
}

fn from_hex(call: &mut Call<'_>) -> Outcome<Vec<u8>> {
    let text = call.string(0)?;
    let text = text.text();
    let digits = without_white_space(&text);
    let mut bytes = room(digits.len() / 2)?;
    match hex::decode_to_slice(digits.as_bytes(), &mut bytes) {
        Ok(()) => Ok(bytes),
        Err(FromHexError::InvalidHexCharacter { index, .. }) => Err(stray_character(call, &digits, index)),
        Err(_) => Err(call.fail(ErrorKind::ValueError, "needs two hex digits for each byte")),
    }
}

#[cold]
fn stray_character(call: &mut Call<'_>, digits: &str, offset: usize) -> Failure {
    let (before, rest) = digits.split_at(digits.floor_char_boundary(offset));
    let (stray, count) = (rest.chars().next().unwrap_or_default(), before.chars().count());
    call.fail(ErrorKind::ValueError, format_args!("finds {stray:?} in place of digit {}", count + 1))
}

fn utf8(call: &mut Call<'_>, bytes: &[u8]) -> Outcome {
    match str::from_utf8(bytes) {
        Ok(text) => done_text(text),
        Err(error) => {
            let offset = error.valid_up_to();
            let problem = format_args!("finds no UTF-8 text: byte {offset} is 0x{:02X}", bytes[offset]);
            Err(call.fail(ErrorKind::ValueError, problem))
        }
    }
}
