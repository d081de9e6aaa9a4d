//! What the compiler asks of a disk, and the answers that it gets.

use std::io;
use std::path::{Path, PathBuf};

use hako_base::FileUse;

/// All that the compiler needs from outside.
pub trait FileSystem: Send + Sync {
    fn read(&self, path: &Path) -> Contents;
    fn kind(&self, path: &Path) -> PathKind;
    /// The `.hako` files below a directory, by canonical path, in no particular order.
    fn source_files(&self, directory: &Path) -> Vec<PathBuf>;
    fn working_directory(&self) -> &Path;
    /// See `Module::is_prompt_input`. The answer for a path never changes.
    fn is_prompt_input(&self, _path: &Path) -> bool {
        false
    }
    /// The number of a function that the embedding program has registered. The answer for a name never changes.
    fn host_function(&self, _name: &str) -> Option<u32> {
        None
    }
    /// A running program is about to use this file. The path is as the program gave it.
    fn note_data_file(&self, _path: &Path, _usage: FileUse) {}
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Contents {
    Text(String),
    /// Holds the text before the first byte that is not UTF-8.
    NotUtf8(String),
    Missing,
    /// Holds the reason.
    Unreadable(String),
}

impl Contents {
    pub fn from_bytes(bytes: io::Result<Vec<u8>>) -> Contents {
        match bytes.map(String::from_utf8) {
            // ASCII saved as UTF-16 without a byte order mark would pass for UTF-8.
            Ok(Ok(text)) if text.bytes().take(2).any(|byte| byte == 0) => Contents::NotUtf8(String::new()),
            Ok(Ok(text)) => Contents::Text(text),
            Ok(Err(error)) => {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                Contents::NotUtf8(String::from_utf8_lossy(valid).into_owned())
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Contents::Missing,
            Err(error) => Contents::Unreadable(error.to_string()),
        }
    }

    /// The text that positions refer to.
    pub fn shown(&self) -> &str {
        match self {
            Contents::Text(text) | Contents::NotUtf8(text) => text,
            Contents::Missing | Contents::Unreadable(_) => "",
        }
    }

    /// The text to compile: none unless the whole file could be read.
    pub(crate) fn source(&self) -> &str {
        if let Contents::Text(text) = self { text } else { "" }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PathKind {
    Missing,
    Directory,
    /// Holds the canonical path.
    File(PathBuf),
}

impl PathKind {
    pub fn into_file(self) -> Option<PathBuf> {
        if let PathKind::File(canonical) = self { Some(canonical) } else { None }
    }
}
