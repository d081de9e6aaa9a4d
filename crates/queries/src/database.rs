//! The salsa database.

use std::any::Any;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use hako_base::{Backend, Marking};
use hako_hir::{Contents, File, FileSystem, Module, Sources};
use salsa::Setter;

use crate::changes::Journal;
use crate::inference::KeptInferences;
use crate::stats::{Executions, Recorder};

#[salsa::db]
pub trait Db: hako_hir::Db {
    /// They never change, so reading them needs no tracking.
    fn options(&self) -> Options;

    /// Another handle. What is read through it is no dependency of the query that is running.
    fn untracked(&self) -> Database;

    fn kept_between_runs(&self) -> &KeptBetweenRuns;

    fn journal(&self) -> &Journal;

    fn kept_inferences(&self) -> &KeptInferences;

    /// Has work that is remembered outside salsa appear among the [`Executions`], as a query of that name would.
    fn count_execution(&self, name: &'static str, key: salsa::Id);
}

/// What a back end keeps from one run to the next, such as machine code. It lives as long as the database,
/// which knows no back end and so holds it as a value of any type.
pub type KeptBetweenRuns = OnceLock<Box<dyn Any + Send + Sync>>;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Check every invariant of every phase. Debug builds always do.
    pub verify: bool,
    /// Keep salsa's execution events, for [`Database::take_executions`].
    pub record_executions: bool,
    pub backend: Backend,
    /// No run will be interrupted, or repeated after an edit. Machine code can then be a little faster.
    pub is_batch: bool,
    /// Another program calls its functions, and it has no entry point.
    pub is_embedded: bool,
    /// For tests: split routines of a greater size than this as if they were huge.
    pub split_above: Option<usize>,
    /// For a debugger or a count of lines. Code with marks runs on the VM, whatever `backend` says.
    pub marking: Marking,
}

/// A clone is a handle to the same data, for another thread. Setting an input cancels the queries that run
/// on other handles and waits until those handles are dropped.
#[salsa::db]
#[derive(Clone)]
pub struct Database {
    storage: salsa::Storage<Self>,
    sources: Arc<Sources>,
    recorder: Arc<Recorder>,
    interrupt: Arc<AtomicBool>,
    kept_between_runs: Arc<KeptBetweenRuns>,
    journal: Arc<Journal>,
    kept_inferences: Arc<KeptInferences>,
    options: Options,
}

impl Database {
    pub fn new(file_system: Arc<dyn FileSystem>, options: Options) -> Database {
        let recorder = Arc::new(Recorder::default());
        let backend = if options.marking == Marking::None { options.backend } else { Backend::Vm };
        Database {
            storage: salsa::Storage::new(options.record_executions.then(|| recorder.clone().into_callback())),
            sources: Arc::new(Sources::new(file_system)),
            recorder,
            interrupt: Arc::default(),
            kept_between_runs: Arc::default(),
            journal: Arc::default(),
            kept_inferences: Arc::default(),
            options: Options { verify: options.verify || cfg!(debug_assertions), backend, ..options },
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

    /// The source files and manifests that have been read, as [`Database::shown`] would name them, sorted.
    pub fn inputs(&self) -> Vec<String> {
        let files =
            self.sources.known_files().into_iter().filter(|file| *file.contents(self) != Contents::Missing);
        let mut paths: Vec<_> = files.map(|file| self.shown(file.path(self))).collect();
        paths.sort();
        paths
    }

    pub fn shown(&self, path: &Path) -> String {
        self.sources.shown(path)
    }

    /// Gives whether that changed anything. Salsa's setters never compare, so this does.
    pub fn set_contents(&mut self, file: File, contents: Contents) -> bool {
        let differs = *file.contents(self) != contents;
        if differs {
            file.set_contents(self).to(contents);
        }
        differs
    }

    /// All handles share this flag. While it is set, compiling stops at the next file or function, on
    /// every thread, and so does a run whose console was given the flag.
    pub fn interrupt(&self) -> &Arc<AtomicBool> {
        &self.interrupt
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }

    /// Call this between queries. Unwinding out of one would look like a panic to a thread that waits for it.
    pub fn unwind_if_interrupted(&self) {
        if self.is_interrupted() {
            std::panic::resume_unwind(Box::new(salsa::Cancelled::Local));
        }
    }

    /// Gives `None` if `work` unwinds because of an interrupt.
    pub fn unless_interrupted<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        match salsa::Cancelled::catch(std::panic::AssertUnwindSafe(work)) {
            Ok(result) => Some(result),
            Err(panic @ salsa::Cancelled::PropagatedPanic) => std::panic::resume_unwind(Box::new(panic)),
            Err(_) => None,
        }
    }

    /// The queries that salsa has executed since the last call.
    pub fn take_executions(&self) -> Executions {
        self.recorder.take(self)
    }

    /// How many results salsa has checked and found still valid since the last call.
    pub fn take_validations(&self) -> usize {
        self.recorder.take_validations()
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl hako_hir::Db for Database {
    fn sources(&self) -> &Sources {
        &self.sources
    }

    fn marking(&self) -> Marking {
        self.options.marking
    }
}

#[salsa::db]
impl Db for Database {
    fn options(&self) -> Options {
        self.options
    }

    fn untracked(&self) -> Database {
        self.clone()
    }

    fn kept_between_runs(&self) -> &KeptBetweenRuns {
        &self.kept_between_runs
    }

    fn journal(&self) -> &Journal {
        &self.journal
    }

    fn kept_inferences(&self) -> &KeptInferences {
        &self.kept_inferences
    }

    fn count_execution(&self, name: &'static str, key: salsa::Id) {
        if self.options.record_executions {
            self.recorder.add(name, key);
        }
    }
}
