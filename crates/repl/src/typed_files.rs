//! The disk, with a made-up file for each input. Those lie in the working directory, so that imports start
//! from there.

use std::path::{Path, PathBuf};

use hako_hir::{Contents, FileSystem, PathKind};

const ENTRY_NAME: &str = "<prompt>";

pub(super) struct TypedFiles {
    disk: Box<dyn FileSystem>,
}

impl TypedFiles {
    pub(super) fn new(disk: Box<dyn FileSystem>) -> TypedFiles {
        TypedFiles { disk }
    }

    /// The program's entry file, which is empty. The prompt's variables count as its globals.
    pub(super) fn entry_path(&self) -> PathBuf {
        self.working_directory().join(ENTRY_NAME)
    }

    pub(super) fn input_path(&self, number: usize) -> PathBuf {
        self.working_directory().join(format!("<input {number}>"))
    }
}

impl FileSystem for TypedFiles {
    /// A made-up file is empty until the prompt gives the database its text.
    fn read(&self, path: &Path) -> Contents {
        if self.is_prompt_input(path) { Contents::Text(String::new()) } else { self.disk.read(path) }
    }

    fn kind(&self, path: &Path) -> PathKind {
        self.disk.kind(path)
    }

    fn source_files(&self, directory: &Path) -> Vec<PathBuf> {
        self.disk.source_files(directory)
    }

    fn working_directory(&self) -> &Path {
        self.disk.working_directory()
    }

    fn is_prompt_input(&self, path: &Path) -> bool {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let is_made_up = name == ENTRY_NAME || name.starts_with("<input ") && name.ends_with('>');
        is_made_up && path.parent() == Some(self.working_directory())
    }
}
