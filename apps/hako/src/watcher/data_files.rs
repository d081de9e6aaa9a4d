//! The data files that the latest run has read and not written, and whether they have changed since.
//!
//! The run tells of each file before it touches it. So the state that is noted here is never newer than what the
//! run saw, and a file is known to be written before any event of that writing arrives.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hako_driver::FileUse;

use crate::output;

/// A run that reads more files than this has only the first ones followed.
const MOST_READ: usize = 10_000;

/// A run that writes to more names than this has no file followed, since any might be one of its own.
const MOST_WRITTEN: usize = 100_000;

/// A larger file is compared by its size and time, and not by its bytes.
const MOST_COMPARED_BYTES: u64 = 16 << 20;

#[derive(Default)]
pub(super) struct DataFiles {
    /// By absolute path, as the run spelled it.
    read: BTreeMap<PathBuf, ReadFile>,
    /// Both as the run spelled them, and with their links resolved.
    written_paths: HashSet<PathBuf>,
    /// The same files under any of their hard links.
    written_inodes: HashSet<Inode>,
    has_warned: bool,
}

/// A device, and a file's number on it.
type Inode = (u64, u64);

struct ReadFile {
    /// [`FileUse::Read`] or [`FileUse::LookFor`].
    usage: FileUse,
    state: State,
    inode: Option<Inode>,
}

/// As much of a file as its reader depends on.
#[derive(PartialEq)]
enum State {
    Missing,
    /// It is there, and nothing more is known or matters.
    Present,
    Hash(u64),
    Large {
        bytes: u64,
        modified: Option<SystemTime>,
    },
}

impl DataFiles {
    /// Forgets the last run.
    pub(super) fn begin_run(&mut self) {
        *self = DataFiles { has_warned: self.has_warned, ..DataFiles::default() };
        // What the run prints may be going to a file.
        self.written_inodes
            .extend(["/dev/stdout", "/dev/stderr"].into_iter().filter_map(|path| inode(path.as_ref())));
    }

    /// `path` is absolute. `follow` makes its changes cause events.
    pub(super) fn note(&mut self, path: &Path, usage: FileUse, follow: impl FnOnce(&Path)) {
        if self.written_paths.contains(path) || self.written_paths.len() > MOST_WRITTEN {
            return;
        }
        if usage == FileUse::Write {
            self.written_paths.extend([path.to_owned(), resolved(path)]);
            self.written_inodes.extend(inode(path));
            if self.written_paths.len() > MOST_WRITTEN {
                self.read.clear();
                self.warn("the run writes too many files, so none that it reads is followed");
            }
            return;
        }
        match self.read.get(path) {
            Some(earlier) if earlier.usage == FileUse::Read || usage == FileUse::LookFor => {}
            // It was missing when the run looked for it. If it is there now, that is a change not to be lost.
            Some(earlier) if earlier.state == State::Missing => {
                _ = self.read.entry(path.to_owned()).and_modify(|file| file.usage = usage)
            }
            None if self.read.len() == MOST_READ => {
                self.warn(&format!("only the first {MOST_READ} files that the run reads are followed"))
            }
            _ if is_stream(path) => {}
            _ => {
                follow(path);
                let file = ReadFile { usage, state: State::of(path, usage), inode: inode(path) };
                self.read.insert(path.to_owned(), file);
            }
        }
    }

    /// The files that differ from what the run saw. Each is followed again first, since a directory on the way to
    /// it may have come or been replaced.
    pub(super) fn changed(&self, follow: impl Fn(&Path)) -> Vec<PathBuf> {
        let has_changed = |(path, file): &(&PathBuf, &ReadFile)| {
            let is_written = self.written_paths.contains(*path)
                || self.written_paths.contains(&resolved(path))
                || file.inode.is_some_and(|inode| self.written_inodes.contains(&inode));
            if is_written {
                return false;
            }
            follow(path);
            State::of(path, file.usage) != file.state
        };
        self.read.iter().filter(has_changed).map(|(path, _)| path.clone()).collect()
    }

    /// As [`DataFiles::changed`], but each change is given only once.
    pub(super) fn take_changed(&mut self, follow: impl Fn(&Path)) -> Vec<PathBuf> {
        let changed = self.changed(follow);
        for path in &changed {
            self.read.entry(path.clone()).and_modify(|file| file.state = State::of(path, file.usage));
        }
        changed
    }

    fn warn(&mut self, message: &str) {
        if !std::mem::replace(&mut self.has_warned, true) {
            output::say(format!("warning: {message}"));
        }
    }
}

impl State {
    fn of(path: &Path, usage: FileUse) -> State {
        let Ok(metadata) = path.metadata() else { return State::Missing };
        if usage == FileUse::LookFor || !metadata.is_file() {
            return State::Present;
        }
        if metadata.len() > MOST_COMPARED_BYTES {
            return State::Large { bytes: metadata.len(), modified: metadata.modified().ok() };
        }
        fs::read(path).map_or(State::Present, |bytes| {
            let mut hasher = DefaultHasher::new();
            hasher.write(&bytes);
            State::Hash(hasher.finish())
        })
    }
}

/// Whether it is a pipe, a device or one of the system's made-up files, which hold something else at each read.
fn is_stream(path: &Path) -> bool {
    let is_made_up = |path: &Path| {
        ["/proc", "/sys", "/dev"].iter().any(|root| path.starts_with(root)) && !path.starts_with("/dev/shm")
    };
    let is_special = |metadata: Metadata| !metadata.is_file() && !metadata.is_dir();
    is_made_up(path) || is_made_up(&resolved(path)) || path.metadata().is_ok_and(is_special)
}

/// The path without links. A file that does not exist yet has those of its directory resolved.
fn resolved(path: &Path) -> PathBuf {
    let in_directory = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_directory).unwrap_or_else(|| path.to_owned())
}

#[cfg(unix)]
fn inode(path: &Path) -> Option<Inode> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn inode(_: &Path) -> Option<Inode> {
    None
}
