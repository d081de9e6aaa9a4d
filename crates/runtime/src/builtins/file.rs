//! Files.

use std::cell::RefCell;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use super::Effect::World;
use super::call::{Call, done, done_bytes, done_text};
use super::{Builtin, Owner, Type};
use crate::decode::decode;
use crate::objects::{Library, State};
use crate::{ErrorKind, Failure, Outcome, Str};

#[rustfmt::skip]
pub(super) static TABLE: &[Builtin] = &[
    Owner::Function.define(&["env.file.read"], &["path"], Type::Any,
        "A file's text, or null if the file cannot be opened. Text that is not UTF-8 raises an `IOError`.",
        read_path).with(World),
    Owner::Constructor.define(&["FileBox"], &[], Type::Library(Owner::File),
        "Access to one file at a time. Nothing is open at first.",
        |_| done(Library::new(Owner::File, State::File { file: RefCell::default(), path: RefCell::default() }))),
    Owner::File.define(&["open"], &["path", "[mode]"], Type::Int,
        "Opens a file to read (`r`, the default), overwrite (`w`), append (`a`) or update (`rw`). Gives 1, or 0 if it cannot.",
        open).with(World),
    Owner::File.define(&["read"], &[], Type::Any,
        "All of the file's text, or what is left of a pipe's. Null if nothing is open for reading. Text that is not UTF-8 raises an `IOError`.",
        read_text).with(World),
    Owner::File.define(&["readBytes"], &[], Type::Any,
        "All of the file's bytes as an array, or what is left of a pipe's. Null if nothing is open for reading.",
        |c| read_open(c)?.map_or(done(()), done_bytes)).with(World),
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
    file.replace(open_path(&options, &path).ok());
    last_path.replace(path);
    done(i64::from(file.borrow().is_some()))
}

/// If no more files can be open, those that only cycles hold are closed before the open counts as failed.
fn open_path(options: &OpenOptions, path: &Str) -> io::Result<File> {
    options.open(&*path.text()).or_else(|error| match error.raw_os_error() {
        Some(libc::EMFILE | libc::ENFILE) => {
            crate::collect_cycles();
            options.open(&*path.text())
        }
        _ => Err(error),
    })
}

fn read_path(c: &mut Call<'_>) -> Outcome {
    let path = c.string(0)?;
    let Ok(mut file) = open_path(File::options().read(true), &path) else { return done(()) };
    let content = read_all(c, &mut file, &path)?;
    as_text(c, content, &path)
}

fn read_text(c: &mut Call<'_>) -> Outcome {
    let (content, path) = (read_open(c)?, state(c).1.borrow().clone());
    as_text(c, content, &path)
}

fn read_open(c: &mut Call<'_>) -> Outcome<Option<Vec<u8>>> {
    let (file, path) = state(c);
    match &mut *file.borrow_mut() {
        Some(file) => read_all(c, file, &path.borrow()),
        None => Ok(None),
    }
}

/// `None` for what cannot be read at all: a directory, or a file that is open only for writing.
/// A failure after that is an error, since a null would pass for a missing file.
fn read_all(c: &mut Call<'_>, file: &mut File, path: &Str) -> Outcome<Option<Vec<u8>>> {
    // A read of no bytes makes the system's checks, and takes nothing from a pipe.
    if file.read(&mut []).is_err() {
        return Ok(None);
    }
    read_from_start(file).map(Some).map_err(|error| match error.kind() {
        io::ErrorKind::OutOfMemory => Failure::OUT_OF_MEMORY,
        _ => c.runtime.raise(ErrorKind::IoError, format_args!("cannot read {path}: {error}")),
    })
}

/// Leaves the position for writing where it was. A pipe has no position, and gives what is left in it.
fn read_from_start(file: &mut File) -> io::Result<Vec<u8>> {
    let position = match file.stream_position() {
        Err(error) if error.kind() == io::ErrorKind::NotSeekable => None,
        position => Some(position?),
    };
    if position.is_some() {
        file.rewind()?;
    }
    let mut bytes = Vec::new();
    let read = file.read_to_end(&mut bytes);
    if let Some(position) = position {
        file.seek(SeekFrom::Start(position))?;
    }
    read.map(|_| bytes)
}

fn as_text(c: &mut Call<'_>, content: Option<Vec<u8>>, path: &Str) -> Outcome {
    let Some(bytes) = content else { return done(()) };
    match decode(&bytes, 1) {
        Ok(text) => done_text(text),
        Err(problem) => {
            Err(c.runtime.raise(ErrorKind::IoError, format_args!("cannot read {path}: {problem}")))
        }
    }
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
