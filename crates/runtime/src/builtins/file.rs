//! Files.
//!
//! Opening a file marks the run as touching the world, so using an open one needs no permit of its own.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use hako_base::FileUse;
use hako_builtins::{FileId, Owner};

use super::Code::{self, Plain, WithWorld};
use super::call::{Call, done, done_bytes, done_text};
use super::world::Permit;
use crate::decode::decode;
use crate::objects::{Library, State};
use crate::{ErrorKind, Failure, Outcome, Str};

pub(super) const fn code(id: FileId) -> Code {
    match id {
        FileId::ReadPath => WithWorld(read_path),
        FileId::New => Plain(|_| {
            done(Library::new(
                Owner::File,
                State::File { file: RefCell::default(), path: RefCell::default() },
            ))
        }),
        FileId::Open => WithWorld(open),
        FileId::Read => WithWorld(read_text),
        FileId::ReadBytes => WithWorld(|c, _| read_open(c)?.map_or(done(()), done_bytes)),
        FileId::Write => {
            WithWorld(|c, permit| c.text(0).and_then(|text| write(c, permit, text.text().as_bytes())))
        }
        FileId::WriteBytes => WithWorld(|c, permit| c.bytes(0).and_then(|bytes| write(c, permit, &bytes))),
        FileId::Exists => WithWorld(exists),
        FileId::Close => WithWorld(|c, _| {
            state(c).0.take();
            done(())
        }),
    }
}

fn state<'a>(c: &Call<'a>) -> (&'a RefCell<Option<File>>, &'a RefCell<Str>) {
    let State::File { file, path } = c.state() else { unreachable!() };
    (file, path)
}

fn exists(c: &mut Call<'_>, permit: Permit) -> Outcome {
    let last_path = state(c).1.borrow().clone();
    let path = c.string_or(0, last_path)?;
    done(c.file(permit, &path.text(), FileUse::LookFor).exists())
}

fn open(c: &mut Call<'_>, permit: Permit) -> Outcome {
    let (path, mode) = (c.string(0)?, c.string_or(1, "r".into())?);
    let mut options = File::options();
    let letters = mode.text().replace('b', "");
    match &*letters {
        "r" => options.read(true),
        "w" => options.write(true).create(true).truncate(true),
        "a" => options.append(true).create(true),
        "rw" => options.read(true).write(true).create(true),
        _ => {
            let problem = format_args!("needs the mode \"r\", \"w\", \"a\" or \"rw\", not {mode:?}");
            return Err(c.fail(ErrorKind::ValueError, problem));
        }
    };
    let usage = match &*letters {
        "r" => FileUse::Read,
        // It may be only read. If not, `write` says so.
        "rw" if c.file(permit, &path.text(), FileUse::LookFor).exists() => FileUse::Read,
        _ => FileUse::Write,
    };
    let (file, last_path) = state(c);
    file.replace(c.file(permit, &path.text(), usage).open(&options).ok());
    last_path.replace(path);
    done(i64::from(file.borrow().is_some()))
}

fn read_path(c: &mut Call<'_>, permit: Permit) -> Outcome {
    let path = c.string(0)?;
    let Ok(mut file) = c.file(permit, &path.text(), FileUse::Read).open(File::options().read(true)) else {
        return done(());
    };
    let content = read_all(c, &mut file, &path)?;
    as_text(c, content, &path)
}

fn read_text(c: &mut Call<'_>, _: Permit) -> Outcome {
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

fn write(c: &mut Call<'_>, permit: Permit, bytes: &[u8]) -> Outcome {
    let (file, path) = state(c);
    if file.borrow().is_some() {
        c.file(permit, &path.borrow().text(), FileUse::Write);
    }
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
