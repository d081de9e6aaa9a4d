//! The script's files: those in memory, and behind them those on the disk.

use std::path::{Path, PathBuf};

use hako_hir::{Contents, FileSystem, PathKind};
use hako_project::{Disk, MemoryFiles};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) struct Sources {
    /// The directory from which files are named.
    pub(crate) root: PathBuf,
    pub(crate) in_memory: MemoryFiles,
    /// Those that the host gave at the start. They hide the disk's for good.
    pub(crate) supplied: FxHashSet<PathBuf>,
    /// With the directory below which it may be read.
    pub(crate) disk: Option<(Disk, PathBuf)>,
    pub(crate) host_functions: FxHashMap<String, u32>,
}

impl Sources {
    /// The canonical path of a file that need not exist yet.
    pub(crate) fn path_of(&self, name: &Path) -> PathBuf {
        let path = self.root.join(name);
        self.kind(&path).into_file().unwrap_or_else(|| path.components().collect())
    }
}

impl FileSystem for Sources {
    fn read(&self, path: &Path) -> Contents {
        match (self.in_memory.read(path), &self.disk) {
            (Contents::Missing, Some((disk, readable))) if path.starts_with(readable) => disk.read(path),
            (contents, _) => contents,
        }
    }

    fn kind(&self, path: &Path) -> PathKind {
        match (self.in_memory.kind(path), &self.disk) {
            (PathKind::Missing, Some((disk, readable))) => match disk.kind(path) {
                PathKind::File(canonical) if !canonical.starts_with(readable) => PathKind::Missing,
                kind => kind,
            },
            (kind, _) => kind,
        }
    }

    /// A script is one entry file, and what that imports.
    fn source_files(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn working_directory(&self) -> &Path {
        &self.root
    }

    fn host_function(&self, name: &str) -> Option<u32> {
        self.host_functions.get(name).copied()
    }
}
