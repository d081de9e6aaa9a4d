//! Text to bytes and back.

use std::io;

use hako_builtins::CharsetId;

use super::Code::{self, Plain};
use super::call::{Call, done};
use crate::streams::{Charset, Input};
use crate::{Array, ErrorKind, Failure, Outcome, Str};

pub(super) const fn code(id: CharsetId) -> Code {
    match id {
        CharsetId::Encode => Plain(encode),
        CharsetId::Decode => Plain(decode),
    }
}

impl Call<'_> {
    /// The encoding that argument `index` names, or UTF-8 if it is left out.
    pub(super) fn charset(&mut self, index: usize) -> Outcome<Charset> {
        let name = if index < self.args.len() { Some(self.string(index)?) } else { None };
        self.charset_named(name)
    }

    pub(super) fn charset_named(&mut self, name: Option<Str>) -> Outcome<Charset> {
        let Some(name) = name else { return Ok(Charset::default()) };
        Charset::named(&name.text()).ok_or_else(|| {
            let examples = r#""utf-8", "utf-16le", "windows-1252" and "shift_jis""#;
            self.fail(
                ErrorKind::ValueError,
                format_args!("knows no encoding {name:?}; among the names are {examples}"),
            )
        })
    }
}

fn encode(call: &mut Call<'_>) -> Outcome {
    let (text, charset) = (call.this_str().text(), call.charset(0)?);
    let bytes = charset.encode_whole(&text).map_err(|cause| failed(call, cause))?;
    done(Array::from_bytes(&bytes)?)
}

fn decode(call: &mut Call<'_>) -> Outcome {
    let charset = call.charset(0)?;
    let bytes = call.bytes_in(call.this_array())?;
    done(Input::decode(&bytes, charset).map_err(|cause| failed(call, cause))?)
}

fn failed(call: &mut Call<'_>, cause: io::Error) -> Failure {
    match cause.kind() {
        io::ErrorKind::OutOfMemory => Failure::OUT_OF_MEMORY,
        _ => call.fail(ErrorKind::ValueError, format_args!("failed: {cause}")),
    }
}
