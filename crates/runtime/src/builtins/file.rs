//! `FileBox`, and the standard streams.
//!
//! Opening a file marks the run as touching the world, so using an open one needs no permit of its own.

use std::cell::{RefCell, RefMut};
use std::io::{self, SeekFrom};
use std::rc::Rc;

use hako_base::FileUse;
use hako_builtins::{FileId, Owner};

use super::Code::{self, Plain, WithWorld};
use super::call::{Call, done};
use super::world::Permit;
use crate::objects::{Library, State};
use crate::streams::{Access, Charset, Standard, Stream};
use crate::{ErrorKind, Outcome, Str, Value};

pub(super) const fn code(id: FileId) -> Code {
    match id {
        FileId::New => WithWorld(new),
        FileId::StandardInput => Plain(standard_input),
        FileId::StandardOutput => {
            Plain(|call| file_box(Stream::standard(Standard::Output, call.charset(0)?)))
        }
        FileId::StandardError => Plain(|_| file_box(Stream::standard(Standard::Error, Charset::default()))),
        FileId::ConsoleWrite => Plain(|call| {
            let text = call.text(0)?;
            done(call.runtime.print(text.text().as_bytes())?)
        }),
        FileId::ConsoleFlush => Plain(|call| done(call.runtime.flush()?)),
        FileId::Open => WithWorld(open),
        FileId::Read => WithWorld(|call, _| read_text(call)),
        FileId::ReadLine => {
            WithWorld(|call, _| done(this(call).read(call.runtime, |input, from| input.line(from))?))
        }
        FileId::ReadBytes => WithWorld(|call, _| read_bytes(call)),
        FileId::Write => WithWorld(|call, _| {
            let text = call.text(0)?;
            done(this(call).write_text(call.runtime, &text.text())?)
        }),
        FileId::WriteLine => WithWorld(|call, _| write_line(call)),
        FileId::WriteBytes => WithWorld(|call, _| {
            let bytes = call.bytes(0)?;
            this(call).write(call.runtime, &bytes)?;
            done(bytes.len())
        }),
        FileId::Flush => WithWorld(|call, _| done(this(call).flush(call.runtime)?)),
        FileId::Sync => WithWorld(|call, _| done(this(call).sync(call.runtime)?)),
        FileId::Seek => WithWorld(|call, _| seek(call)),
        FileId::Position => WithWorld(|call, _| done(this(call).position(call.runtime)? as i64)),
        FileId::Size => WithWorld(|call, _| done(this(call).size(call.runtime)? as i64)),
        FileId::Truncate => WithWorld(|call, _| {
            let size = count(call)?;
            done(this(call).truncate(call.runtime, size as u64)?)
        }),
        FileId::Exists => WithWorld(exists),
        FileId::Close => WithWorld(|call, _| done(this(call).close(call.runtime)?)),
    }
}

pub(super) fn stream_of(value: &Value) -> Option<&Rc<RefCell<Stream>>> {
    match value.as_library()?.state() {
        State::File(stream) => Some(stream),
        _ => None,
    }
}

/// The program's code must not run while this is held, since it might use the same file.
#[inline]
fn this<'a>(call: &Call<'a>) -> RefMut<'a, Stream> {
    call.this_as(stream_of).borrow_mut()
}

fn file_box(stream: Stream) -> Outcome {
    done(Library::new(Owner::File, State::File(Rc::new(RefCell::new(stream)))))
}

/// The first argument, which must not be negative.
fn count(call: &mut Call<'_>) -> Outcome<usize> {
    let number = call.int(0)?;
    usize::try_from(number)
        .map_err(|_| call.fail(ErrorKind::ValueError, format_args!("needs a number from 0 up, not {number}")))
}

fn access(call: &mut Call<'_>) -> Outcome<Access> {
    let mode = call.string_or(1, "r".into())?;
    match &*mode.text().replace('b', "") {
        "r" => Ok(Access::Read),
        "w" => Ok(Access::Overwrite),
        "a" => Ok(Access::Append),
        "rw" => Ok(Access::Update),
        _ => {
            let problem = format_args!("needs the mode \"r\", \"w\", \"a\" or \"rw\", not {mode:?}");
            Err(call.fail(ErrorKind::ValueError, problem))
        }
    }
}

/// The inner error is the system's refusal, which some built-ins answer with 0 or null.
pub(super) fn try_open(
    call: &mut Call<'_>,
    permit: Permit,
    path: &Str,
    access: Access,
    charset: Charset,
) -> Outcome<io::Result<Stream>> {
    let text = path.text();
    let noted = match access {
        Access::Read => call.file(permit, &text, FileUse::Read),
        // It may be only read. If not, the first write says so.
        Access::Update if call.file(permit, &text, FileUse::LookFor).metadata().is_ok() => {
            call.runtime.settle_files()?;
            call.file(permit, &text, FileUse::Read)
        }
        _ => call.file_to_change(permit, &text)?,
    };
    Ok(noted.open(access).and_then(|file| Stream::of_file(call.runtime, path.clone(), file, access, charset)))
}

pub(super) fn open_or_raise(
    call: &mut Call<'_>,
    permit: Permit,
    path: &Str,
    access: Access,
    charset: Charset,
) -> Outcome<Stream> {
    let opened = match try_open(call, permit, path, access, charset)? {
        Ok(stream) if stream.is_directory() => Err(io::Error::from_raw_os_error(libc::EISDIR)),
        other => other,
    };
    let verb = if access == Access::Read { "read" } else { "write" };
    opened.map_err(|cause| call.runtime.cannot(format_args!("{verb} {path}"), cause))
}

fn new(call: &mut Call<'_>, permit: Permit) -> Outcome {
    if call.args.is_empty() {
        return file_box(Stream::default());
    }
    let (path, access, charset) = (call.string(0)?, access(call)?, call.charset(2)?);
    file_box(open_or_raise(call, permit, &path, access, charset)?)
}

fn open(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let (path, access, charset) = (call.string(0)?, access(call)?, call.charset(2)?);
    this(call).close(call.runtime)?;
    let opened = try_open(call, permit, &path, access, charset)?;
    let is_open = opened.is_ok();
    *this(call) = opened.unwrap_or_else(|_| Stream::closed(path));
    done(i64::from(is_open))
}

fn standard_input(call: &mut Call<'_>) -> Outcome {
    let charset = call.charset(0)?;
    if !call.args.is_empty() && !call.runtime.standard_input.set_charset(charset) {
        return Err(call.fail(ErrorKind::StateError, "cannot change the encoding once text has been decoded"));
    }
    file_box(Stream::standard(Standard::Input, charset))
}

fn exists(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let last_path = this(call).name().clone();
    let path = call.string_or(0, last_path)?;
    done(call.file(permit, &path.text(), FileUse::LookFor).metadata().is_ok())
}

fn read_text(call: &mut Call<'_>) -> Outcome {
    if !call.args.is_empty() {
        let count = count(call)?;
        return done(this(call).read(call.runtime, |input, source| input.characters(source, count))?);
    }
    let mut stream = this(call);
    if stream.is_readable() { done(stream.whole_text(call.runtime)?) } else { done(()) }
}

fn read_bytes(call: &mut Call<'_>) -> Outcome {
    /// The count may be far more than there is, so room for more than this is made only as bytes come.
    const MOST_EXPECTED: u64 = 1 << 20;

    if !call.args.is_empty() {
        let count = count(call)?;
        return done(
            this(call).read(call.runtime, |input, source| input.bytes(source, count, MOST_EXPECTED))?,
        );
    }
    let mut stream = this(call);
    if stream.is_readable() { done(stream.whole_bytes(call.runtime)?) } else { done(()) }
}

fn write_line(call: &mut Call<'_>) -> Outcome {
    let text = if call.args.is_empty() { Str::EMPTY } else { call.text(0)? };
    let mut stream = this(call);
    done(stream.write_text(call.runtime, &text.text())? + stream.write_text(call.runtime, "\n")?)
}

fn seek(call: &mut Call<'_>) -> Outcome {
    let (offset, origin) = (call.int(0)?, call.string_or(1, "start".into())?);
    let to = match &*origin.text() {
        "start" => SeekFrom::Start(count(call)? as u64),
        "current" => SeekFrom::Current(offset),
        "end" => SeekFrom::End(offset),
        _ => {
            let problem = format_args!("counts from \"start\", \"current\" or \"end\", not {origin:?}");
            return Err(call.fail(ErrorKind::ValueError, problem));
        }
    };
    done(this(call).seek(call.runtime, to)? as i64)
}
