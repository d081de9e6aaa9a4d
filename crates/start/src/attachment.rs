//! What the build has linked in besides the code, and the parts that it may link.
//!
//! Nothing here refers to a part. The linker keeps one only if the attachment points to it.

use std::io;
use std::sync::LazyLock;

use hako_description::{Description, Functions, Places};
use hako_runtime::builtins::{BuiltinCode, Part};
use serde::de::DeserializeOwned;

use crate::run::{Interpreter, interpret};

/// As [`hako_description::ATTACHMENT_SYMBOL`] says.
#[repr(C)]
struct Attachment {
    description: Bytes,
    places: Bytes,
    functions: Bytes,
    interpreter: Option<&'static Interpreter>,
    parts: [Option<&'static BuiltinCode>; Part::OPTIONAL.len()],
}

#[repr(C)]
struct Bytes(*const u8, usize);

// SAFETY: the build defines this symbol with this layout, and nothing writes to it.
unsafe extern "C" {
    #[expect(improper_ctypes, reason = "the linker only fills in the addresses")]
    safe static hako_attachment: Attachment;
}

// SAFETY, for all of these: nothing else in an executable has such a name.
#[unsafe(export_name = "hako_part_interpreter")]
static INTERPRETER: Interpreter = interpret;
#[unsafe(export_name = "hako_part_dates")]
static DATES: BuiltinCode = BuiltinCode::of(Part::Dates);
#[unsafe(export_name = "hako_part_files")]
static FILES: BuiltinCode = BuiltinCode::of(Part::Files);
#[unsafe(export_name = "hako_part_json")]
static JSON: BuiltinCode = BuiltinCode::of(Part::Json);
#[unsafe(export_name = "hako_part_regex")]
static REGEX: BuiltinCode = BuiltinCode::of(Part::Regex);
#[unsafe(export_name = "hako_part_toml")]
static TOML: BuiltinCode = BuiltinCode::of(Part::Toml);

static CORE: BuiltinCode = BuiltinCode::of(Part::Core);

impl Bytes {
    fn decode<T: DeserializeOwned>(&self) -> io::Result<T> {
        // SAFETY: the build wrote the address and the length of constant data.
        postcard::from_bytes(unsafe { std::slice::from_raw_parts(self.0, self.1) }).map_err(|_| damaged())
    }
}

pub(crate) fn description() -> io::Result<Description> {
    hako_attachment.description.decode()
}

pub(crate) fn places() -> Places {
    hako_attachment.places.decode().unwrap_or_default()
}

pub(crate) fn functions() -> io::Result<Functions> {
    hako_attachment.functions.decode()
}

/// It is there only if a routine is huge.
pub(crate) fn interpreter() -> Option<Interpreter> {
    hako_attachment.interpreter.copied()
}

pub(crate) fn builtins() -> &'static BuiltinCode {
    static WITH_PARTS: LazyLock<BuiltinCode> = LazyLock::new(|| {
        let mut all = CORE.clone();
        hako_attachment.parts.iter().flatten().for_each(|part| all.add(part));
        all
    });
    if hako_attachment.parts.iter().all(Option::is_none) { &CORE } else { &WITH_PARTS }
}

pub(crate) fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the executable is damaged")
}
