//! Stands in for `disk_changes` on systems without inotify. There, everything is read again for each answer.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub(super) struct DiskChanges;

impl DiskChanges {
    pub(super) fn new() -> DiskChanges {
        DiskChanges
    }

    pub(super) fn follow_path(&mut self, _path: &Path) {}

    pub(super) fn follow_listing(&mut self, _directory: &Path) {}

    pub(super) fn take(&mut self) -> Option<BTreeSet<PathBuf>> {
        None
    }
}
