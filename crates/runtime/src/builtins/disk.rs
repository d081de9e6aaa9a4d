//! Whole files and directories, by their paths: `env.file` and `env.dir`.

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use hako_base::FileUse;
use hako_builtins::DiskId;

use super::Code::{self, WithWorld};
use super::call::{Call, done, done_text, done_texts};
use super::file::{open_or_raise, try_open};
use super::world::{DirectoryEntry, NotedPath, Permit};
use crate::streams::{Access, Charset};
use crate::{Array, ErrorKind, Outcome, Str};

pub(super) const fn code(id: DiskId) -> Code {
    match id {
        DiskId::Read => WithWorld(read_or_null),
        DiskId::ReadText => WithWorld(|call, permit| {
            let (path, charset) = (call.string(0)?, call.charset(1)?);
            done(open_or_raise(call, permit, &path, Access::Read, charset)?.whole_text(call.runtime)?)
        }),
        DiskId::ReadBytes => WithWorld(|call, permit| {
            let (path, charset) = (call.string(0)?, Charset::default());
            done(open_or_raise(call, permit, &path, Access::Read, charset)?.whole_bytes(call.runtime)?)
        }),
        DiskId::Write => WithWorld(write),
        DiskId::WriteBytes => WithWorld(|call, permit| {
            let (path, bytes) = (call.string(0)?, call.bytes(1)?);
            overwrite(call, permit, &path, &bytes)
        }),
        DiskId::Append => WithWorld(append),
        DiskId::Replace => WithWorld(replace),
        DiskId::Exists => WithWorld(|call, permit| done(look_for(call, permit)?.is_some())),
        DiskId::IsFile => {
            WithWorld(|call, permit| done(look_for(call, permit)?.is_some_and(|found| found.is_file())))
        }
        DiskId::Size => WithWorld(|call, permit| done(inspect(call, permit)?.len() as i64)),
        DiskId::Modified => WithWorld(|call, permit| {
            let metadata = inspect(call, permit)?;
            done(metadata.mtime().saturating_mul(1000).saturating_add(metadata.mtime_nsec() / 1_000_000))
        }),
        DiskId::RealPath => WithWorld(|call, permit| {
            let path = call.string(0)?;
            let real = call.file(permit, &path.text(), FileUse::LookFor).real_path();
            done_path(call, format_args!("find {path}"), real)
        }),
        DiskId::Copy => WithWorld(copy),
        DiskId::Rename => WithWorld(rename),
        DiskId::Remove => WithWorld(|call, permit| remove(call, permit, |path| path.remove_file())),
        DiskId::IsDirectory => {
            WithWorld(|call, permit| done(look_for(call, permit)?.is_some_and(|found| found.is_dir())))
        }
        DiskId::MakeDirectory => WithWorld(make_directory),
        DiskId::List => WithWorld(|call, permit| {
            let path = call.string(0)?;
            done_texts(entries(call, permit, &path.text())?.iter().map(|entry| &*entry.name))
        }),
        DiskId::Walk => WithWorld(walk),
        DiskId::CurrentDirectory => WithWorld(|call, permit| {
            let current = call.working_directory(permit);
            done_path(call, "find the working directory", current)
        }),
        DiskId::ChangeDirectory => WithWorld(change_directory),
        DiskId::TemporaryDirectory => WithWorld(|call, permit| {
            let made = call.make_temporary_directory(permit);
            done_path(call, "make a temporary directory", made)
        }),
        DiskId::RemoveDirectory => {
            WithWorld(|call, permit| remove(call, permit, |path| path.remove_empty_directory()))
        }
        DiskId::RemoveTree => WithWorld(remove_tree),
    }
}

fn done_path(call: &mut Call<'_>, action: impl std::fmt::Display, path: io::Result<PathBuf>) -> Outcome {
    let not_utf8 = |path| io::Error::other(format!("the path {path:?} is not UTF-8"));
    let text = path.and_then(|path| path.into_os_string().into_string().map_err(not_utf8));
    done_text(&text.map_err(|cause| call.runtime.cannot(action, cause))?)
}

fn read_or_null(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let path = call.string(0)?;
    match try_open(call, permit, &path, Access::Read, Charset::default())? {
        Ok(mut stream) if stream.is_readable() => done(stream.whole_text(call.runtime)?),
        _ => done(()),
    }
}

/// Lends `store` the path and the bytes of the text. These are made first, so that text which the encoding lacks
/// leaves the file as it was.
fn with_contents(call: &mut Call<'_>, store: impl FnOnce(&mut Call<'_>, &Str, &[u8]) -> Outcome) -> Outcome {
    let (path, text, charset) = (call.string(0)?, call.string(1)?, call.charset(2)?);
    let text = text.text();
    let bytes = charset
        .encode_whole(&text)
        .map_err(|cause| call.runtime.cannot(format_args!("write {path}"), cause))?;
    store(call, &path, &bytes)
}

fn write(call: &mut Call<'_>, permit: Permit) -> Outcome {
    with_contents(call, |call, path, bytes| overwrite(call, permit, path, bytes))
}

fn overwrite(call: &mut Call<'_>, permit: Permit, path: &Str, bytes: &[u8]) -> Outcome {
    let mut stream = open_or_raise(call, permit, path, Access::Overwrite, Charset::default())?;
    stream.write(call.runtime, bytes)?;
    done(stream.close(call.runtime)?)
}

fn append(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let (path, text, charset) = (call.string(0)?, call.string(1)?, call.charset(2)?);
    let mut stream = open_or_raise(call, permit, &path, Access::Append, charset)?;
    stream.write_text(call.runtime, &text.text())?;
    done(stream.close(call.runtime)?)
}

fn replace(call: &mut Call<'_>, permit: Permit) -> Outcome {
    with_contents(call, |call, path, bytes| {
        let replaced = call.file_to_change(permit, &path.text())?.replace_contents(bytes);
        done(replaced.map_err(|cause| call.runtime.cannot(format_args!("replace {path}"), cause))?)
    })
}

/// `None` if nothing is there. If the system will not tell, that is an error, and not taken for absence.
fn look_for(call: &mut Call<'_>, permit: Permit) -> Outcome<Option<Metadata>> {
    let path = call.string(0)?;
    match call.file(permit, &path.text(), FileUse::LookFor).metadata() {
        Ok(metadata) => Ok(Some(metadata)),
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(cause) => Err(call.runtime.cannot(format_args!("look for {path}"), cause)),
    }
}

fn inspect(call: &mut Call<'_>, permit: Permit) -> Outcome<Metadata> {
    let path = call.string(0)?;
    let metadata = call.file(permit, &path.text(), FileUse::Inspect).metadata();
    metadata.map_err(|cause| call.runtime.cannot(format_args!("inspect {path}"), cause))
}

fn copy(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let (from, to) = (call.string(0)?, call.string(1)?);
    let (from, to) = (from.text(), to.text());
    let copied = call.file(permit, &from, FileUse::Read).copy_to(&call.file_to_change(permit, &to)?);
    done(copied.map_err(|cause| call.runtime.cannot(format_args!("copy {} to {}", &*from, &*to), cause))?)
}

fn rename(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let (from, to) = (call.string(0)?, call.string(1)?);
    let (from, to) = (from.text(), to.text());
    let moved = call.file_to_change(permit, &from)?.rename_to(&call.file_to_change(permit, &to)?);
    done(moved.map_err(|cause| call.runtime.cannot(format_args!("rename {} to {}", &*from, &*to), cause))?)
}

fn remove(call: &mut Call<'_>, permit: Permit, how: fn(&NotedPath<'_>) -> io::Result<()>) -> Outcome {
    let path = call.string(0)?;
    let removed = how(&call.file_to_change(permit, &path.text())?);
    done(removed.map_err(|cause| call.runtime.cannot(format_args!("remove {path}"), cause))?)
}

fn remove_tree(call: &mut Call<'_>, permit: Permit) -> Outcome {
    // Such a path mostly comes from a variable that was empty by mistake. `rm` refuses them too.
    let path = call.string(0)?;
    if let Some("" | "." | "..") = path.text().trim_end_matches('/').rsplit('/').next() {
        let problem = format_args!("needs a path that ends in a directory's name, not {path:?}");
        return Err(call.fail(ErrorKind::ValueError, problem));
    }
    remove(call, permit, |path| match path.remove_tree() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    })
}

/// Makes one level at a time, so that the host is told of just those that are new.
fn make_directory(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let path = call.string(0)?;
    let text = path.text();
    let mut missing = Vec::new();
    for (depth, level) in Path::new(&*text).ancestors().filter_map(Path::to_str).enumerate() {
        let is_working_directory = level.is_empty() && depth > 0;
        if is_working_directory
            || call.file(permit, level, FileUse::LookFor).metadata().is_ok_and(|found| found.is_dir())
        {
            break;
        }
        missing.push(level);
    }
    for level in missing.into_iter().rev() {
        let made = call.file_to_change(permit, level)?.make_directory();
        made.map_err(|cause| call.runtime.cannot(format_args!("make the directory {level}"), cause))?;
    }
    done(())
}

fn entries(call: &mut Call<'_>, permit: Permit, directory: &str) -> Outcome<Vec<DirectoryEntry>> {
    let entries = call.file(permit, directory, FileUse::List).entries();
    entries.map_err(|cause| call.runtime.cannot(format_args!("list {directory}"), cause))
}

/// A library's walk would read each directory before the host could be told of it.
fn walk(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let (top, files) = (call.string(0)?, Array::new());
    // Each directory that has been entered: its path from the top, and the entries that are yet to be visited.
    let mut entered = vec![(String::new(), entries(call, permit, &top.text())?.into_iter())];
    while let Some((directory, unvisited)) = entered.last_mut() {
        let Some(entry) = unvisited.next() else {
            entered.pop();
            continue;
        };
        let path = [directory.as_str(), &entry.name].concat();
        if entry.is_file {
            files.push(done_text(&path)?)?;
        } else if entry.is_directory {
            call.runtime.poll()?;
            let below = entries(call, permit, &format!("{}/{path}", top.text().trim_end_matches('/')))?;
            entered.push((path + "/", below.into_iter()));
        }
    }
    done(files)
}

fn change_directory(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let path = call.string(0)?;
    let text = path.text();
    let noted = call.file(permit, &text, FileUse::LookFor);
    let directory = noted.metadata().and_then(|found| match found.is_dir() {
        true => noted.real_path(),
        false => Err(io::Error::from_raw_os_error(libc::ENOTDIR)),
    });
    let directory =
        directory.map_err(|cause| call.runtime.cannot(format_args!("change to {path}"), cause))?;
    call.runtime.working_directory = Some(directory);
    done(())
}
