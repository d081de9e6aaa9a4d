//! The files as the compiler sees them in an editor: the disk, with the open buffers laid over it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};

use hako_hir::{Contents, FileSystem, PathKind};
use hako_project::{Disk, is_source_name};

use super::disk_changes::DiskChanges;

pub(super) struct Overlay {
    disk: Disk,
    /// Told of each path before it is looked at, so that no later change to it is missed.
    disk_changes: Mutex<DiskChanges>,
    /// By canonical path.
    buffers: RwLock<BTreeMap<PathBuf, String>>,
}

impl Overlay {
    pub(super) fn new(disk: Disk) -> Overlay {
        Overlay { disk, disk_changes: Mutex::new(DiskChanges::new()), buffers: RwLock::default() }
    }

    /// Gives the buffer that was there.
    pub(super) fn replace_buffer(&self, path: &Path, text: Option<String>) -> Option<String> {
        let mut buffers = self.buffers.write().unwrap_or_else(PoisonError::into_inner);
        match text {
            Some(text) => buffers.insert(path.to_owned(), text),
            None => buffers.remove(path),
        }
    }

    pub(super) fn buffer_paths(&self) -> Vec<PathBuf> {
        self.buffers().keys().cloned().collect()
    }

    /// The paths at or below which the disk has changed since the last call, or `None` if that may be anywhere.
    pub(super) fn take_disk_changes(&self) -> Option<BTreeSet<PathBuf>> {
        self.disk_changes().take()
    }

    fn buffers(&self) -> RwLockReadGuard<'_, BTreeMap<PathBuf, String>> {
        self.buffers.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn disk_changes(&self) -> MutexGuard<'_, DiskChanges> {
        self.disk_changes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The buffer that was never saved and that a path such as `../new.hako` leads to.
    fn unsaved(&self, path: &Path) -> Option<PathBuf> {
        let name = path.file_name()?;
        let buffers = self.buffers();
        // Most missing paths are places where an import was looked for. This spares them a system call.
        if !buffers.keys().any(|buffer| buffer.ends_with(name)) {
            return None;
        }
        let canonical = path.parent()?.canonicalize().ok()?.join(name);
        buffers.contains_key(&canonical).then_some(canonical)
    }
}

impl FileSystem for Overlay {
    fn read(&self, path: &Path) -> Contents {
        if let Some(text) = self.buffers().get(path) {
            return Contents::Text(text.clone());
        }
        self.disk_changes().follow_path(path);
        self.disk.read(path)
    }

    fn kind(&self, path: &Path) -> PathKind {
        if self.buffers().contains_key(path) {
            return PathKind::File(path.components().collect());
        }
        self.disk_changes().follow_path(path);
        match self.disk.kind(path) {
            PathKind::Missing => self.unsaved(path).map_or(PathKind::Missing, PathKind::File),
            kind => kind,
        }
    }

    fn source_files(&self, directory: &Path) -> Vec<PathBuf> {
        let on_disk = Disk::walk(directory, |entered| self.disk_changes().follow_listing(entered));
        let mut files: Vec<_> = on_disk.flatten().filter_map(|path| self.kind(&path).into_file()).collect();
        let buffers = self.buffer_paths().into_iter();
        files.extend(buffers.filter(|path| path.starts_with(directory) && is_source_name(path)));
        files
    }

    fn working_directory(&self) -> &Path {
        self.disk.working_directory()
    }
}
