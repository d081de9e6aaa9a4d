//! The data files and directories that the latest run has read and not written, and whether they have changed since.
//!
//! The run tells of each file before it touches it. So the state that is noted here is never newer than what the
//! run saw, and a file is known to be written before any event of that writing arrives.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use hako_driver::FileUse;
use hako_runtime::replace::TEMPORARY_PREFIX;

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
    /// Directories that the run has removed or moved, or that are temporary. All below them counts as written.
    written_trees: HashSet<PathBuf>,
    /// The same files under any of their hard links.
    written_inodes: HashSet<Inode>,
    has_warned: bool,
}

/// A device, and a file's number on it.
type Inode = (u64, u64);

struct ReadFile {
    /// What the run saw, for each way in which it used the file. None is [`FileUse::Write`].
    seen: Vec<(FileUse, State)>,
    inode: Option<Inode>,
}

/// As much of a file as its reader depends on.
#[derive(PartialEq)]
enum State {
    Missing,
    /// It is there, and nothing more is known or matters.
    Present {
        is_directory: bool,
    },
    Hash(u64),
    Stamp {
        bytes: u64,
        modified: Option<SystemTime>,
    },
    /// A directory's names, and whether each is a directory.
    Listing(BTreeSet<(OsString, bool)>),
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
    pub(super) fn note(&mut self, path: &Path, usage: FileUse, follow: impl FnOnce(&Path, FileUse)) {
        // Others may put files into a directory that the run has made.
        let is_own = self.written_paths.contains(path) && usage != FileUse::List;
        if is_own || self.written_paths.len() > MOST_WRITTEN {
            return;
        }
        if usage == FileUse::Write {
            return self.note_write(path);
        }
        match self.read.get(path) {
            Some(file) if file.seen.iter().any(|(earlier, _)| *earlier == usage) => {}
            None if self.read.len() == MOST_READ => {
                self.warn(&format!("only the first {MOST_READ} files that the run reads are followed"))
            }
            _ if is_stream(path) => {}
            _ => {
                follow(path, usage);
                let new_file = || ReadFile { seen: Vec::new(), inode: inode(path) };
                let file = self.read.entry(path.to_owned()).or_insert_with(new_file);
                file.seen.push((usage, State::of(path, usage)));
            }
        }
    }

    fn note_write(&mut self, path: &Path) {
        let names = [path.to_owned(), resolved(path)];
        if path.is_dir() {
            self.written_trees.extend(names.clone());
        }
        self.written_paths.extend(names);
        self.written_inodes.extend(inode(path));
        if self.written_paths.len() > MOST_WRITTEN {
            self.read.clear();
            self.warn("the run writes too many files, so none that it reads is followed");
        }
    }

    fn is_written(&self, path: &Path, inode: Option<Inode>) -> bool {
        let is_listed = |name: &Path| {
            self.written_paths.contains(name)
                || name.ancestors().any(|above| self.written_trees.contains(above))
        };
        is_listed(path)
            || is_listed(&resolved(path))
            || inode.is_some_and(|inode| self.written_inodes.contains(&inode))
    }

    /// The files that differ from what the run saw. Each is followed again first, since a directory on the way to
    /// it may have come or been replaced.
    pub(super) fn changed(&self, follow: impl Fn(&Path, FileUse)) -> Vec<PathBuf> {
        let has_changed = |(path, file): &(&PathBuf, &ReadFile)| {
            let is_written = self.is_written(path, file.inode);
            file.seen.iter().any(|(usage, before)| {
                if is_written && *usage != FileUse::List {
                    return false;
                }
                follow(path, *usage);
                match (before, &State::of(path, *usage)) {
                    (State::Listing(before), State::Listing(now)) => {
                        before.symmetric_difference(now).any(|(name, _)| !self.is_own_entry(path, name))
                    }
                    (before, now) => !is_written && before != now,
                }
            })
        };
        self.read.iter().filter(has_changed).map(|(path, _)| path.clone()).collect()
    }

    /// Whether the run itself has made or removed this name in a directory.
    fn is_own_entry(&self, directory: &Path, name: &OsString) -> bool {
        name.as_encoded_bytes().starts_with(TEMPORARY_PREFIX.as_bytes())
            || self.is_written(&directory.join(name), None)
    }

    /// As [`DataFiles::changed`], but each change is given only once.
    pub(super) fn take_changed(&mut self, follow: impl Fn(&Path, FileUse)) -> Vec<PathBuf> {
        let changed = self.changed(follow);
        for path in &changed {
            for (usage, state) in self.read.get_mut(path).into_iter().flat_map(|file| &mut file.seen) {
                *state = State::of(path, *usage);
            }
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
        let present = State::Present { is_directory: metadata.is_dir() };
        if usage == FileUse::List {
            let named =
                |entry: fs::DirEntry| (entry.file_name(), entry.file_type().is_ok_and(|kind| kind.is_dir()));
            return path
                .read_dir()
                .map_or(present, |entries| State::Listing(entries.flatten().map(named).collect()));
        }
        if usage == FileUse::LookFor || !metadata.is_file() {
            return present;
        }
        if usage == FileUse::Inspect || metadata.len() > MOST_COMPARED_BYTES {
            return State::Stamp { bytes: metadata.len(), modified: metadata.modified().ok() };
        }
        fs::read(path).map_or(present, |bytes| {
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
