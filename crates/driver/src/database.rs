//! The salsa database.

use std::path::Path;
use std::sync::Arc;

use hako_hir::{Contents, File, FileSystem, Module, Sources};
use salsa::Setter;

use crate::stats::{Executions, Recorder};

#[salsa::db]
pub trait Db: hako_hir::Db {
    /// They never change, so reading them needs no tracking.
    fn options(&self) -> Options;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Check every invariant of every phase. Debug builds always do.
    pub verify: bool,
    /// Keep salsa's execution events, for [`Database::take_executions`].
    pub record_executions: bool,
}

/// A clone is a handle to the same data, for another thread. Setting an input cancels the queries that run
/// on other handles and waits until those handles are dropped.
#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    sources: Arc<Sources>,
    recorder: Arc<Recorder>,
    options: Options,
}

impl Database {
    pub fn new(file_system: Arc<dyn FileSystem>, options: Options) -> Database {
        let recorder = Arc::new(Recorder::default());
        Database {
            storage: salsa::Storage::new(options.record_executions.then(|| recorder.clone().into_callback())),
            sources: Arc::new(Sources::new(file_system)),
            recorder,
            options: Options { verify: options.verify || cfg!(debug_assertions), ..options },
        }
    }

    /// The file at a canonical path. It is read when first asked for.
    pub fn file(&self, path: &Path) -> File {
        File::at(self, path)
    }

    /// The program whose entry file is at a canonical path.
    pub fn program(&self, path: &Path) -> Module {
        Module::program(self, self.file(path))
    }

    /// Whether a source file or manifest has been read from this canonical path.
    pub fn has_read(&self, path: &Path) -> bool {
        self.sources.known_file(path).is_some()
    }

    /// Gives whether that changed anything. Salsa's setters never compare, so this does.
    pub fn set_contents(&mut self, file: File, contents: Contents) -> bool {
        let differs = *file.contents(self) != contents;
        if differs {
            file.set_contents(self).to(contents);
        }
        differs
    }

    /// The queries that salsa has executed since the last call.
    pub fn take_executions(&self) -> Executions {
        self.recorder.take(self)
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl hako_hir::Db for Database {
    fn sources(&self) -> &Sources {
        &self.sources
    }
}

#[salsa::db]
impl Db for Database {
    fn options(&self) -> Options {
        self.options
    }
}
