//! The folders and buffers that an editor has open, and the session that compiles them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use hako_hir::{Contents, File, FileSystem, Module, PathKind, Severity, load_order};
use hako_project::{Disk, Goal, Interrupted, Session, is_source_name};
use hako_queries::{Database, Options};
use hako_report::Report;
use rustc_hash::FxHashSet;

/// Every path is canonical.
pub struct Workspace {
    files: Arc<Overlay>,
    session: Session,
    folders: Vec<PathBuf>,
    /// Open files that were in no program, each taken as an entry file.
    loose_files: BTreeSet<PathBuf>,
    is_compiled: bool,
}

impl Workspace {
    pub fn new(disk: Disk) -> Workspace {
        let files = Arc::new(Overlay { disk, buffers: RwLock::default() });
        let db = Database::new(files.clone(), Options::default());
        let session = Session::new(db, Vec::new(), Goal { least: Severity::Lint, lower: false });
        Workspace { files, session, folders: Vec::new(), loose_files: BTreeSet::new(), is_compiled: false }
    }

    pub fn db(&self) -> &Database {
        self.session.db()
    }

    pub fn set_folders(&mut self, folders: Vec<PathBuf>) {
        self.folders = folders;
        self.loose_files.clear();
        self.set_roots();
    }

    /// `None` gives the file back to the disk.
    pub fn set_buffer(&mut self, path: &Path, text: Option<String>) {
        let is_closed = text.is_none();
        let mut buffers = self.files.buffers.write().unwrap_or_else(PoisonError::into_inner);
        match text {
            Some(text) => buffers.insert(path.to_owned(), text),
            None => buffers.remove(path),
        };
        drop(buffers);
        if is_closed && self.loose_files.remove(path) {
            self.set_roots();
        }
        self.reread(&BTreeSet::from([path.to_owned()]));
    }

    /// Takes over whatever has changed at or below these paths.
    pub fn reread(&mut self, paths: &BTreeSet<PathBuf>) {
        self.session.update(paths);
        self.is_compiled = false;
    }

    /// Brings the programs and their reports up to date.
    pub fn compile(&mut self) -> Result<(), Interrupted> {
        while !self.is_compiled {
            self.session.compile()?;
            let is_loose = |path: &&PathBuf| {
                path.extension().is_none_or(|it| it != "toml")
                    && !self.loose_files.contains(*path)
                    && self.known_module(path).is_none()
            };
            let loose: Vec<_> = self.files.buffers().keys().filter(is_loose).cloned().collect();
            self.is_compiled = true;
            if !loose.is_empty() {
                self.loose_files.extend(loose);
                self.set_roots();
            }
        }
        Ok(())
    }

    /// Those of the last compile, by file and position.
    pub fn reports(&self) -> impl Iterator<Item = &Report> {
        self.session.reports()
    }

    /// The file as part of a program. Queries are always up to date, so this waits for a compile only if
    /// the last one did not meet the file.
    pub fn module(&mut self, path: &Path) -> Result<Module, Interrupted> {
        if self.known_module(path).is_none() {
            self.compile()?;
        }
        Ok(self.known_module(path).unwrap_or_else(|| self.db().program(path)))
    }

    /// One module for each file of any program.
    pub(crate) fn all_modules(&self) -> Vec<Module> {
        self.modules_in(self.session.programs().iter().copied())
    }

    /// One module for each file that shares a program with `file` or is in the program of `from`.
    pub(crate) fn modules_around(&self, file: File, from: Module) -> Vec<Module> {
        self.modules_in([from].into_iter().chain(self.session.modules_of(file)).map(|it| it.root(self.db())))
    }

    fn modules_in(&self, programs: impl Iterator<Item = Module>) -> Vec<Module> {
        let (db, mut seen) = (self.db(), FxHashSet::default());
        let modules = programs.flat_map(|program| load_order(db, program)).copied();
        modules.filter(|module| seen.insert(module.file(db))).collect()
    }

    fn known_module(&self, path: &Path) -> Option<Module> {
        self.session.modules_of(self.db().file(path)).next()
    }

    fn set_roots(&mut self) {
        self.session.set_roots(self.folders.iter().chain(&self.loose_files).cloned().collect());
        self.is_compiled = false;
    }
}

/// The disk, with the open buffers laid over it.
struct Overlay {
    disk: Disk,
    buffers: RwLock<BTreeMap<PathBuf, String>>,
}

impl Overlay {
    fn buffers(&self) -> RwLockReadGuard<'_, BTreeMap<PathBuf, String>> {
        self.buffers.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// The buffer that was never saved and that a path such as `../new.hako` leads to.
    fn unsaved(&self, path: &Path) -> Option<PathBuf> {
        let name = path.file_name()?;
        let buffers = self.buffers();
        buffers.keys().find(|it| it.ends_with(name))?;
        Some(path.parent()?.canonicalize().ok()?.join(name)).filter(|it| buffers.contains_key(it))
    }
}

impl FileSystem for Overlay {
    fn read(&self, path: &Path) -> Contents {
        let text = self.buffers().get(path).cloned();
        text.map_or_else(|| self.disk.read(path), Contents::Text)
    }

    fn kind(&self, path: &Path) -> PathKind {
        if let Some((canonical, _)) = self.buffers().get_key_value(path) {
            return PathKind::File(canonical.clone());
        }
        match self.disk.kind(path) {
            PathKind::Missing => self.unsaved(path).map_or(PathKind::Missing, PathKind::File),
            kind => kind,
        }
    }

    fn source_files(&self, directory: &Path) -> Vec<PathBuf> {
        let mut files = self.disk.source_files(directory);
        files.extend(
            self.buffers().keys().filter(|it| it.starts_with(directory) && is_source_name(it)).cloned(),
        );
        files
    }

    fn working_directory(&self) -> &Path {
        self.disk.working_directory()
    }
}
