//! The disk, with each input as a file in the working directory, so that imports start from there.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use hako_hir::{Contents, FileSystem, PathKind};
use hako_project::MemoryFiles;

pub(super) struct TypedFiles {
    disk: Box<dyn FileSystem>,
    inputs: MemoryFiles,
    count: AtomicUsize,
}

impl TypedFiles {
    pub(super) fn new(disk: Box<dyn FileSystem>) -> TypedFiles {
        TypedFiles { disk, inputs: MemoryFiles::default(), count: AtomicUsize::new(0) }
    }

    pub(super) fn scope_path(&self) -> PathBuf {
        self.working_directory().join("<prompt>")
    }

    pub(super) fn add(&self, text: &str) -> PathBuf {
        let number = self.count.fetch_add(1, Ordering::Relaxed) + 1;
        let path = self.working_directory().join(format!("<input {number}>"));
        self.inputs.write(&path, text);
        path
    }
}

impl FileSystem for TypedFiles {
    fn read(&self, path: &Path) -> Contents {
        if self.is_prompt_input(path) { self.inputs.read(path) } else { self.disk.read(path) }
    }

    /// An input is imported with `.hako` after its name, and shown without.
    fn kind(&self, path: &Path) -> PathKind {
        match self.inputs.kind(&path.with_extension("")) {
            input @ PathKind::File(_) => input,
            _ => self.disk.kind(path),
        }
    }

    fn source_files(&self, directory: &Path) -> Vec<PathBuf> {
        self.disk.source_files(directory)
    }

    fn working_directory(&self) -> &Path {
        self.disk.working_directory()
    }

    fn is_prompt_input(&self, path: &Path) -> bool {
        matches!(self.inputs.kind(path), PathKind::File(_))
    }
}
