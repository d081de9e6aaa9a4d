//! Finds out what has changed on the disk, of all that the compiler has looked at.
//!
//! Each answer has to rest on what is on the disk now. Many editors send no file events, and asking for the
//! status of every file would take longer than all the rest of an edit.
//!
//! So this reads inotify's queue just before an answer. The kernel adds an event before the call that made the
//! change returns, and so an empty queue proves that nothing has changed. The `notify` crate cannot give that
//! proof, since it hands events over later, from a thread of its own.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use hako_project::is_source_name;
use rustc_hash::{FxHashMap, FxHashSet};
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

/// As many as Linux follows in one path.
const MOST_LINKS: u32 = 40;

/// The file systems that can change without this kernel knowing, by the numbers in statfs(2): NFS, SMB in its
/// three forms, 9P, FUSE, Ceph, AFS and VirtualBox's shared folders.
const REMOTE_FILE_SYSTEMS: [u32; 9] = [
    0x6969,
    0x517b,
    0xff53_4d42,
    0xfe53_4d42,
    0x0102_1997,
    0x6573_5546,
    0x00c3_6400,
    0x5346_414f,
    0x786f_4256,
];

/// Every path that it keeps has no link before its last name.
pub(super) struct DiskChanges {
    /// `None` once something could not be watched. An empty queue proves nothing from then on.
    inotify: Option<OwnedFd>,
    /// The paths that each watch has been set on.
    watches: FxHashMap<i32, BTreeSet<PathBuf>>,
    /// The directory entries that a followed path leads through or to, whether or not they exist.
    entries: FxHashSet<PathBuf>,
    /// The directories in which any new source file or directory matters.
    listed: FxHashSet<PathBuf>,
    /// Only to save system calls: the directories that are watched, from the path as given to the real one. It is
    /// emptied whenever a path may have come to lead somewhere else.
    watched_directories: FxHashMap<PathBuf, PathBuf>,
}

impl DiskChanges {
    pub(super) fn new() -> DiskChanges {
        DiskChanges {
            inotify: inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).ok(),
            watches: FxHashMap::default(),
            entries: FxHashSet::default(),
            listed: FxHashSet::default(),
            watched_directories: FxHashMap::default(),
        }
    }

    /// From now on, reports any change to what the absolute `path` leads to, or to a step on the way there.
    pub(super) fn follow_path(&mut self, path: &Path) {
        if self.inotify.is_some() {
            self.resolve(path, &mut { MOST_LINKS });
        }
    }

    /// From now on, reports source files and directories that come to `directory` or leave it.
    pub(super) fn follow_listing(&mut self, directory: &Path) {
        if self.inotify.is_some()
            && let Some(real) = self.watch_directory(directory, &mut { MOST_LINKS })
        {
            self.listed.insert(real);
        }
    }

    /// The paths at or below which something has changed since the last call, or `None` if that may be anywhere.
    pub(super) fn take(&mut self) -> Option<BTreeSet<PathBuf>> {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(self.inotify.as_ref()?, &mut buffer);
        let (mut changed, mut is_complete) = (BTreeSet::new(), true);
        loop {
            let event = match events.next() {
                Ok(event) => event,
                Err(error) => {
                    is_complete &= error == Errno::AGAIN;
                    break;
                }
            };
            is_complete &= !event.events().intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::UNMOUNT);
            for watched in self.watches.get(&event.wd()).into_iter().flatten() {
                // An event without a name is about the watched file or directory itself.
                let name = event.file_name().map(|name| OsStr::from_bytes(name.to_bytes()));
                let path = name.map_or_else(|| watched.clone(), |name| watched.join(name));
                let could_be_listed = event.events().contains(ReadFlags::ISDIR) || is_source_name(&path);
                if self.entries.contains(&path) || could_be_listed && self.listed.contains(watched) {
                    changed.insert(path);
                }
            }
            // The watch is gone, with what it watched.
            if event.events().contains(ReadFlags::IGNORED) {
                self.watches.remove(&event.wd());
            }
        }
        if !is_complete || !changed.is_empty() {
            self.watched_directories.clear();
        }
        is_complete.then_some(changed)
    }

    /// Walks `path` as the kernel would, and watches each directory on the way. Gives the real path, or `None` if
    /// nothing is there.
    fn resolve(&mut self, path: &Path, links_left: &mut u32) -> Option<PathBuf> {
        let Some(parent) = path.parent() else { return Some(path.to_owned()) };
        let directory = self.watch_directory(parent, links_left)?;
        let Some(name) = path.file_name() else {
            // The path ends in `..`.
            return Some(directory.parent().unwrap_or(&directory).to_owned());
        };
        let entry = directory.join(name);
        self.entries.insert(entry.clone());
        let metadata = fs::symlink_metadata(&entry).ok()?;
        if metadata.is_symlink() {
            *links_left = links_left.checked_sub(1)?;
            return self.resolve(&directory.join(fs::read_link(&entry).ok()?), links_left);
        }
        // A write through another hard link is an event in that link's directory, and not in this one.
        if metadata.is_file() && metadata.nlink() > 1 {
            self.watch(&entry);
        }
        Some(entry)
    }

    /// Gives its real path.
    fn watch_directory(&mut self, directory: &Path, links_left: &mut u32) -> Option<PathBuf> {
        if let Some(real) = self.watched_directories.get(directory) {
            return Some(real.clone());
        }
        let real = self.resolve(directory, links_left)?;
        self.watch(&real);
        self.watched_directories.insert(directory.to_owned(), real.clone());
        Some(real)
    }

    fn watch(&mut self, path: &Path) {
        let Some(inotify) = &self.inotify else { return };
        let kinds = WatchFlags::CREATE
            | WatchFlags::DELETE
            | WatchFlags::MOVE
            | WatchFlags::MODIFY
            | WatchFlags::CLOSE_WRITE
            | WatchFlags::ATTRIB;
        let is_remote =
            rustix::fs::statfs(path).is_ok_and(|found| REMOTE_FILE_SYSTEMS.contains(&(found.f_type as u32)));
        match inotify::add_watch(inotify, path, kinds) {
            Ok(watch) if !is_remote => _ = self.watches.entry(watch).or_default().insert(path.to_owned()),
            // It has just gone, or may not be read. The watch on its parent tells when that changes.
            Err(Errno::NOENT | Errno::NOTDIR | Errno::ACCESS) => {}
            _ => self.inotify = None,
        }
    }
}
