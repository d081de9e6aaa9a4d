//! The disk, watched wherever it is read.
//!
//! Before a path is read, each directory on the way to it is watched, through links too. So no save can
//! fall between reading and watching, and it makes no difference whether the path exists or where it is.
//! Directories are watched rather than files, because many editors save by replacing the file.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Component, Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hako_driver::{Contents, Disk, FileSystem, FileUse, PathKind, is_source_name};
use notify::event::ModifyKind;
use notify::{Config, ErrorKind, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::data_files::DataFiles;
use crate::output;

/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;

pub(super) type FileEvent = notify::Result<notify::Event>;

pub(super) struct WatchedDisk {
    disk: Disk,
    watches: Mutex<Watches>,
    /// Where both are locked, this is locked first.
    data_files: Mutex<DataFiles>,
}

/// All of its paths are free of links, except in their last component.
struct Watches {
    watcher: RecommendedWatcher,
    directories: BTreeSet<PathBuf>,
    /// Where reads have ended, and the links and detours on their way.
    interests: BTreeSet<PathBuf>,
    /// The same for the data files of the latest run.
    data_interests: BTreeSet<PathBuf>,
    /// The directories in which any new source file or directory matters.
    listed: BTreeSet<PathBuf>,
    /// The directories that the latest run has listed, in which any name matters.
    data_listed: BTreeSet<PathBuf>,
    has_warned: bool,
}

impl WatchedDisk {
    pub(super) fn new(disk: Disk, events: Sender<FileEvent>) -> notify::Result<WatchedDisk> {
        // Without access events, our own reads never come back to us.
        let watcher =
            RecommendedWatcher::new(events, Config::default().with_event_kinds(EventKindMask::CORE))?;
        let watches = Watches {
            watcher,
            directories: BTreeSet::new(),
            interests: BTreeSet::new(),
            data_interests: BTreeSet::new(),
            listed: BTreeSet::new(),
            data_listed: BTreeSet::new(),
            has_warned: false,
        };
        Ok(WatchedDisk { disk, watches: Mutex::new(watches), data_files: Mutex::default() })
    }

    /// The paths of the event that can matter to what has been read. After lost events that is everything.
    pub(super) fn hints(&self, event: FileEvent) -> Vec<PathBuf> {
        let mut watches = self.lock();
        let (mut paths, may_replace) = match event {
            Ok(event) if !event.need_rescan() => {
                let in_place =
                    matches!(event.kind, EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_)));
                (event.paths, !in_place)
            }
            _ => (watches.directories.iter().filter(|it| it.parent().is_none()).cloned().collect(), true),
        };
        paths.retain(|path| watches.matters(path));
        if may_replace {
            paths.iter().for_each(|path| watches.forget(path));
        }
        paths
    }

    /// Stops following the data files of the last run.
    pub(super) fn begin_run(&self) {
        self.data_files().begin_run();
        self.lock().drop_data_interests();
    }

    pub(super) fn has_changed_data(&self) -> bool {
        !self.data_files().changed(|path, usage| self.lock().follow_data(path, usage)).is_empty()
    }

    /// The data files that have changed since the run read them, or since the last call.
    pub(super) fn take_changed_data(&self) -> Vec<PathBuf> {
        self.data_files().take_changed(|path, usage| self.lock().follow_data(path, usage))
    }

    fn data_files(&self) -> MutexGuard<'_, DataFiles> {
        self.data_files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> MutexGuard<'_, Watches> {
        self.watches.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl FileSystem for WatchedDisk {
    fn read(&self, path: &Path) -> Contents {
        self.lock().follow(path);
        self.disk.read(path)
    }

    fn kind(&self, path: &Path) -> PathKind {
        self.lock().follow(path);
        self.disk.kind(path)
    }

    fn source_files(&self, directory: &Path) -> Vec<PathBuf> {
        let paths = Disk::walk(directory, |directory| {
            let mut watches = self.lock();
            watches.listed.insert(directory.to_owned());
            watches.watch(directory);
        });
        paths.flatten().filter_map(|path| self.kind(&path).into_file()).collect()
    }

    fn working_directory(&self) -> &Path {
        self.disk.working_directory()
    }

    fn note_data_file(&self, path: &Path, usage: FileUse) {
        // Collecting the components drops each `.`.
        let absolute: PathBuf = self.working_directory().join(path).components().collect();
        self.data_files().note(&absolute, usage, |path, usage| self.lock().follow_data(path, usage));
    }
}

impl Watches {
    fn follow(&mut self, path: &Path) {
        let interests = self.watch_way_to(path);
        self.interests.extend(interests);
    }

    fn follow_data(&mut self, path: &Path, usage: FileUse) {
        let interests = self.watch_way_to(path);
        if usage == FileUse::List
            && let Some(directory) = interests.last()
            && self.watch(directory)
        {
            self.data_listed.insert(directory.clone());
        }
        self.data_interests.extend(interests);
    }

    /// Also gives up the directories that were watched only for their sake.
    fn drop_data_interests(&mut self) {
        self.data_listed.clear();
        for interest in std::mem::take(&mut self.data_interests) {
            let is_needed =
                |path| below(&self.interests, path).chain(below(&self.listed, path)).next().is_some();
            if let Some(topmost_unneeded) = interest.ancestors().take_while(|path| !is_needed(path)).last() {
                self.forget(topmost_unneeded);
            }
        }
    }

    /// Goes the way that opening `path` goes, and watches each directory before looking into it. Gives where the
    /// way ended, and the links and detours on it.
    fn watch_way_to(&mut self, path: &Path) -> Vec<PathBuf> {
        let mut interests = Vec::new();
        let mut remaining = path.to_owned();
        for _ in 0..MOST_LINKS {
            let Some(next) = self.follow_to_link(&remaining, &mut interests) else { break };
            remaining = next;
        }
        interests
    }

    /// Stops at the first link, and gives the path with that link resolved.
    fn follow_to_link(&mut self, path: &Path, interests: &mut Vec<PathBuf>) -> Option<PathBuf> {
        let mut reached = PathBuf::new();
        let mut components = path.components();
        if let Some(parent) = path.parent().filter(|&it| self.directories.contains(it)) {
            reached.push(parent);
            components = Path::new(components.next_back()?.as_os_str()).components();
        }
        while let Some(component) = components.next() {
            if component == Component::ParentDir {
                interests.push(reached.clone());
                reached.pop();
                continue;
            }
            if matches!(component, Component::Normal(_)) && !self.watch(&reached) {
                break;
            }
            reached.push(component);
            if !self.directories.contains(&reached)
                && let Ok(target) = reached.read_link()
            {
                let resolved = reached.parent()?.join(target).join(components.as_path());
                interests.push(reached);
                return Some(resolved);
            }
        }
        interests.push(reached);
        None
    }

    /// Gives whether there is such a directory.
    fn watch(&mut self, directory: &Path) -> bool {
        if self.directories.contains(directory) {
            return true;
        }
        if !directory.is_dir() {
            return false;
        }
        if let Err(error) = self.watcher.watch(directory, RecursiveMode::NonRecursive) {
            match error.kind {
                ErrorKind::PathNotFound => return false,
                // An ancestor such as `/home` may let us pass without letting us look.
                ErrorKind::Io(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {}
                _ if std::mem::replace(&mut self.has_warned, true) => {}
                _ => output::say(format!("warning: saves in {} go unnoticed: {error}", directory.display())),
            }
        }
        self.directories.insert(directory.to_owned());
        true
    }

    fn matters(&self, path: &Path) -> bool {
        let is_listed = path.parent().is_some_and(|parent| self.listed.contains(parent));
        below(&self.interests, path).chain(below(&self.data_interests, path)).next().is_some()
            || self.directories.contains(path)
            || path.parent().is_some_and(|parent| self.data_listed.contains(parent))
            || (is_listed && (is_source_name(path) || path.is_dir()))
    }

    /// A watch sticks to the directory and not to its path. The next read there watches anew.
    fn forget(&mut self, path: &Path) {
        for directory in below(&self.directories, path).cloned().collect::<Vec<_>>() {
            // It is an error only if the watch went with its directory.
            _ = self.watcher.unwatch(&directory);
            self.directories.remove(&directory);
            self.listed.remove(&directory);
        }
    }
}

/// `top` itself included.
fn below<'a>(paths: &'a BTreeSet<PathBuf>, top: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
    paths.range::<Path, _>((Bound::Included(top), Bound::Unbounded)).take_while(move |it| it.starts_with(top))
}
