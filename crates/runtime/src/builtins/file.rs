//! Files.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::Effect::World;
use super::call::{Call, done, done_bytes, done_text};
use super::{Builtin, Owner, Type};
use crate::objects::{Library, State};
use crate::{ErrorKind, Failure, Outcome, Str};

#[rustfmt::skip]
pub(super) static TABLE: &[Builtin] = &[
    Owner::Function.define(&["env.file.read"], &["path"], Type::Any,
        "A file's text, or null if it cannot be read as UTF-8.",
        |c| as_text(fs::read(&*c.string(0)?.text()))).with(World),
    Owner::Constructor.define(&["FileBox"], &[], Type::Library(Owner::File),
        "Access to one file at a time. Nothing is open at first.",
        |_| done(Library::new(Owner::File, State::File { file: RefCell::default(), path: RefCell::default() }))),
    Owner::File.define(&["open"], &["path", "[mode]"], Type::Int,
        "Opens a file to read (`r`, the default), overwrite (`w`), append (`a`) or update (`rw`). Gives 1, or 0 if it cannot.",
        open).with(World),
    Owner::File.define(&["read"], &[], Type::Any,
        "All of the file's text, or null if it cannot be read as UTF-8.",
        |c| as_text(read_all(c))).with(World),
    Owner::File.define(&["readBytes"], &[], Type::Any,
        "All of the file's bytes as an array, or null if it cannot be read.",
        |c| readable(read_all(c))?.map_or(done(()), done_bytes)).with(World),
    Owner::File.define(&["write"], &["value"], Type::Int,
        "Writes the value's text, and gives the number of bytes. Failure raises an `IOError`.",
        |c| c.text(0).and_then(|text| write(c, text.text().as_bytes()))).with(World),
    Owner::File.define(&["writeBytes"], &["bytes"], Type::Int,
        "Writes an array of bytes, and gives their number. Failure raises an `IOError`.",
        |c| c.bytes(0).and_then(|bytes| write(c, &bytes))).with(World),
    Owner::File.define(&["exists"], &["[path]"], Type::Bool,
        "Whether anything is at the path, or at the one that `open` last received.",
        |c| done(Path::new(&*c.string_or(0, state(c).1.borrow().clone())?.text()).exists())).with(World),
    Owner::File.define(&["close"], &[], Type::Null,
        "Closes the file, if one is open.",
        |c| { state(c).0.take(); done(()) }).with(World),
];

fn state<'a>(c: &Call<'a>) -> (&'a RefCell<Option<File>>, &'a RefCell<Str>) {
    let State::File { file, path } = c.state() else { unreachable!() };
    (file, path)
}

fn open(c: &mut Call<'_>) -> Outcome {
    let (path, mode) = (c.string(0)?, c.string_or(1, "r".into())?);
    let mut options = File::options();
    match &*mode.text().replace('b', "") {
        "r" => options.read(true),
        "w" => options.write(true).create(true).truncate(true),
        "a" => options.append(true).create(true),
        "rw" => options.read(true).write(true).create(true),
        _ => {
            let problem = format_args!("needs the mode \"r\", \"w\", \"a\" or \"rw\", not {mode:?}");
            return Err(c.fail(ErrorKind::ValueError, problem));
        }
    };
    let (file, last_path) = state(c);
    file.replace(options.open(&*path.text()).ok());
    last_path.replace(path);
    done(i64::from(file.borrow().is_some()))
}

/// Leaves the position for writing where it was.
fn read_all(c: &Call<'_>) -> io::Result<Vec<u8>> {
    let mut open = state(c).0.borrow_mut();
    let file = open.as_mut().ok_or(io::ErrorKind::NotFound)?;
    let (position, mut bytes) = (file.stream_position()?, Vec::new());
    file.rewind()?;
    let read = file.read_to_end(&mut bytes);
    file.seek(SeekFrom::Start(position))?;
    read.map(|_| bytes)
}

fn readable(content: io::Result<Vec<u8>>) -> Outcome<Option<Vec<u8>>> {
    match content {
        Err(error) if error.kind() == io::ErrorKind::OutOfMemory => Err(Failure::OUT_OF_MEMORY),
        _ => Ok(content.ok()),
    }
}

fn as_text(content: io::Result<Vec<u8>>) -> Outcome {
    readable(content)?.as_deref().and_then(|bytes| str::from_utf8(bytes).ok()).map_or(done(()), done_text)
}

fn write(c: &mut Call<'_>, bytes: &[u8]) -> Outcome {
    let (file, path) = state(c);
    // One `write` comes first because `write_all` of nothing would succeed on a read-only file.
    let written =
        file.borrow_mut().as_mut().map(|file| file.write(bytes).and_then(|n| file.write_all(&bytes[n..])));
    match written {
        Some(Ok(())) => done(bytes.len()),
        Some(Err(error)) => {
            Err(c.fail(ErrorKind::IoError, format_args!("failed on {}: {error}", path.borrow())))
        }
        None => Err(c.fail(ErrorKind::IoError, "needs an open file")),
    }
}
