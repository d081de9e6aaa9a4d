//! Writing the files that a command was asked for, without harm to what is already there.
//!
//! | The path leads to | What happens |
//! |---|---|
//! | nothing | a new file appears, whole |
//! | one of the inputs, or any `.hako` file | the command fails, unless it is `fmt` |
//! | another file | it gets the new contents, and keeps its owner, mode, attributes and hard links |
//! | an open descriptor, such as `/dev/stdout` | the bytes go where the next write to it would |
//! | a device or a named pipe | it is opened and written |
//!
//! Symbolic links are followed, and stay what they are.

mod destination;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use hako_driver::{Database, is_source_name};
use hako_runtime::replace;

use self::destination::Destination;
use crate::failure::{CommandResult, Failure};
use crate::output;

pub(crate) const STANDARD_OUTPUT: &str = "-";

/// `-` is standard output.
pub(crate) fn write_text(db: &Database, path: &Path, text: &str) -> CommandResult<()> {
    if path == STANDARD_OUTPUT { output::print(text) } else { write_bytes(db, path, text.as_bytes()) }
}

pub(crate) fn write_bytes(db: &Database, path: &Path, bytes: &[u8]) -> CommandResult<()> {
    refuse_own_inputs(db, path)?;
    refuse_sources(path)?;
    set_contents(path, bytes)
}

/// Gives a source file its new text, which no other function here will do.
pub(crate) fn write_source(db: &Database, path: &Path, text: &str) -> CommandResult<()> {
    refuse_own_inputs(db, path)?;
    set_contents(path, text.as_bytes())
}

/// An executable is always a new file, as a linker's is: the old one may be running.
pub(crate) fn write_executable(db: &Database, path: &Path, bytes: &[u8]) -> CommandResult<()> {
    let fill = |file: &mut File| file.write_all(bytes);
    refuse_own_inputs(db, path)?;
    refuse_sources(path)?;
    write(path, |file| replace::put_new_file(file, 0o777, fill), fill)
}

/// Whether what is written to `path` would be mixed with what the command prints.
pub(crate) fn is_standard_output(path: &Path) -> bool {
    path == STANDARD_OUTPUT || matches!(Destination::of(path), Ok(Destination::Descriptor(1)))
}

/// Whether the two paths lead to one place, which need not exist yet.
pub(crate) fn is_same_place(first: &Path, second: &Path) -> bool {
    match (Destination::of(first), Destination::of(second)) {
        (Ok(Destination::File(first)), Ok(Destination::File(second))) => {
            first == second || is_same_file(&first, &second)
        }
        _ => first == second,
    }
}

fn set_contents(path: &Path, bytes: &[u8]) -> CommandResult<()> {
    write(path, |file| replace::set_contents(file, bytes), |stream| stream.write_all(bytes))
}

fn write(
    path: &Path,
    to_file: impl FnOnce(&Path) -> io::Result<()>,
    to_stream: impl FnOnce(&mut File) -> io::Result<()>,
) -> CommandResult<()> {
    let written = Destination::of(path).and_then(|destination| match destination {
        Destination::File(file) => to_file(&file),
        Destination::Descriptor(number) => to_stream(&mut destination::duplicate(number)?),
        Destination::Stream(stream) => to_stream(&mut File::options().append(true).open(stream)?),
    });
    written.map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::Silent,
        _ => Failure::on(path, "write", error),
    })
}

fn refuse_own_inputs(db: &Database, path: &Path) -> CommandResult<()> {
    // A terminal may well be both read and written.
    if !path.is_file() {
        return Ok(());
    }
    if db.inputs().iter().any(|input| is_same_file(input.as_ref(), path))
        || path.canonicalize().is_ok_and(|canonical| db.has_read(&canonical))
    {
        return Err(Failure::on(path, "write", "it is one of the inputs"));
    }
    if std::env::current_exe().is_ok_and(|hako| is_same_file(&hako, path)) {
        return Err(Failure::on(path, "write", "it is hako itself"));
    }
    Ok(())
}

/// In `hako test --coverage *.hako` the option takes the first file, which need not be an input of the second.
fn refuse_sources(path: &Path) -> CommandResult<()> {
    if is_source_name(path) && path.is_file() {
        return Err(Failure::on(path, "write", "it is a source file"));
    }
    Ok(())
}

/// Hard links to one file count as the same.
fn is_same_file(first: &Path, second: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    let identity = |path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    identity(first).is_some_and(|first| Some(first) == identity(second))
}
