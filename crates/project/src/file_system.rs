//! Where the database gets its files: the disk, or memory.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::{PoisonError, RwLock};
use std::{fs, io};

use hako_hir::{Contents, FileSystem, PathKind};
use hako_syntax::MAX_SOURCE_LEN;

/// Whether a file of this name counts when a directory is given.
pub fn is_source_name(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "hako")
}

pub struct Disk {
    working_directory: PathBuf,
}

impl Disk {
    pub fn new() -> io::Result<Disk> {
        Ok(Disk { working_directory: std::env::current_dir()? })
    }

    /// Reads a file, unless its size is past the limit. A pipe or device has no size and may never end, so
    /// reading also stops one byte past the limit.
    pub fn read_source(path: &Path) -> io::Result<Vec<u8>> {
        let (file, most) = (fs::File::open(path)?, MAX_SOURCE_LEN as u64);
        let size = file.metadata()?.len();
        if size > most {
            return Err(io::Error::other(format!("it is larger than the limit of {} MiB", most >> 20)));
        }
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(most + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The paths named `*.hako` below a directory, without following links. `enter` gets each directory
    /// before it is listed.
    pub fn walk(directory: &Path, mut enter: impl FnMut(&Path)) -> impl Iterator<Item = io::Result<PathBuf>> {
        walkdir::WalkDir::new(directory).into_iter().filter_map(move |entry| match entry {
            Ok(entry) if entry.file_type().is_dir() => {
                enter(entry.path());
                None
            }
            Ok(entry) => is_source_name(entry.path()).then(|| Ok(entry.into_path())),
            Err(error) => Some(Err(error.into())),
        })
    }
}

impl FileSystem for Disk {
    fn read(&self, path: &Path) -> Contents {
        Contents::from_bytes(Disk::read_source(path))
    }

    fn kind(&self, path: &Path) -> PathKind {
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => PathKind::Directory,
            Ok(metadata) if metadata.is_file() => {
                fs::canonicalize(path).map_or(PathKind::Missing, PathKind::File)
            }
            _ => PathKind::Missing,
        }
    }

    fn source_files(&self, directory: &Path) -> Vec<PathBuf> {
        Disk::walk(directory, |_| {}).flatten().filter_map(|path| self.kind(&path).into_file()).collect()
    }

    fn working_directory(&self) -> &Path {
        &self.working_directory
    }
}

/// Files that exist only in memory, under absolute paths. The working directory is `/`.
#[derive(Default)]
pub struct MemoryFiles {
    files: RwLock<BTreeMap<PathBuf, String>>,
}

impl MemoryFiles {
    pub fn write(&self, path: impl Into<PathBuf>, text: impl Into<String>) {
        self.files.write().unwrap_or_else(PoisonError::into_inner).insert(path.into(), text.into());
    }

    pub fn remove(&self, path: &Path) {
        self.files.write().unwrap_or_else(PoisonError::into_inner).remove(path);
    }
}

impl FileSystem for MemoryFiles {
    fn read(&self, path: &Path) -> Contents {
        let files = self.files.read().unwrap_or_else(PoisonError::into_inner);
        files.get(path).cloned().map_or(Contents::Missing, Contents::Text)
    }

    fn kind(&self, path: &Path) -> PathKind {
        let mut canonical = PathBuf::new();
        for component in path.components() {
            if component == Component::ParentDir {
                canonical.pop();
            } else {
                canonical.push(component);
            }
        }
        let files = self.files.read().unwrap_or_else(PoisonError::into_inner);
        // Directories are not stored. Paths are sorted, so if any file lies below this one, the next does.
        match files.range(canonical.clone()..).next() {
            Some((next, _)) if *next == canonical => PathKind::File(canonical),
            Some((next, _)) if next.starts_with(&canonical) => PathKind::Directory,
            _ => PathKind::Missing,
        }
    }

    fn source_files(&self, directory: &Path) -> Vec<PathBuf> {
        let files = self.files.read().unwrap_or_else(PoisonError::into_inner);
        files.keys().filter(|path| path.starts_with(directory) && is_source_name(path)).cloned().collect()
    }

    fn working_directory(&self) -> &Path {
        Path::new("/")
    }
}
