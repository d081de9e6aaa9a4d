//! The folders and buffers that an editor has open, and the session that compiles them.

#[cfg_attr(not(target_os = "linux"), path = "workspace/no_disk_changes.rs")]
mod disk_changes;
mod overlay;

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hako_check::ProjectTypes;
use hako_hir::{File, Module, Severity, load_order};
use hako_project::{Disk, Goal, Interrupted, Session};
use hako_queries::{Database, Options};
use hako_report::Report;
use rustc_hash::FxHashSet;

use self::overlay::Overlay;
use crate::names::Names;

/// What questions are answered from.
#[derive(Clone, Copy)]
pub struct Analysis<'a> {
    pub(crate) db: &'a Database,
    /// `None` if the workspace has changed since it was compiled. Every value then counts as unknown.
    pub(crate) types: Option<&'a ProjectTypes>,
}

/// Every path is canonical.
pub struct Workspace {
    files: Arc<Overlay>,
    session: Session,
    folders: Vec<PathBuf>,
    /// Open files that were in no program, each taken as an entry file.
    loose_files: BTreeSet<PathBuf>,
    revision: u64,
    compiled_revision: Option<u64>,
    /// Whether a file may belong to other programs than the last compile found.
    are_programs_stale: bool,
}

impl Workspace {
    pub fn new(disk: Disk) -> Workspace {
        let files = Arc::new(Overlay::new(disk));
        let db = Database::new(files.clone(), Options::default());
        Workspace {
            files,
            session: Session::new(db, Vec::new(), Goal { least: Severity::Lint, lower: false }),
            folders: Vec::new(),
            loose_files: BTreeSet::new(),
            revision: 0,
            compiled_revision: None,
            are_programs_stale: true,
        }
    }

    /// A number that grows with each change that can affect the reports.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn db(&self) -> &Database {
        self.session.db()
    }

    /// It has the inferred types only if the workspace is compiled.
    pub fn analysis(&self) -> Analysis<'_> {
        let is_compiled = self.compiled_revision == Some(self.revision);
        Analysis { db: self.db(), types: is_compiled.then(|| self.session.types()) }
    }

    pub fn set_folders(&mut self, folders: Vec<PathBuf>) {
        self.folders = folders;
        self.loose_files.clear();
        self.set_roots();
    }

    /// `None` gives the file back to the disk.
    pub fn set_buffer(&mut self, path: &Path, text: Option<String>) {
        let is_closed = text.is_none();
        self.replace_buffer(path, text);
        if is_closed && self.loose_files.remove(path) {
            self.set_roots();
        }
    }

    /// Gives the buffer that was there.
    fn replace_buffer(&mut self, path: &Path, text: Option<String>) -> Option<String> {
        let earlier = self.files.replace_buffer(path, text);
        self.session.update(&BTreeSet::from([path.to_owned()]));
        self.revision += 1;
        earlier
    }

    /// Runs `look` as if the files had these texts, and then gives them their own back.
    pub(crate) fn with_texts<T>(
        &mut self,
        texts: Vec<(File, String)>,
        look: impl FnOnce(&Database) -> T,
    ) -> T {
        let mut buffers = Vec::new();
        for (file, text) in texts {
            let path = file.path(self.db()).clone();
            buffers.push((self.replace_buffer(&path, Some(text)), path));
        }
        // Not even a bug in the compiler may leave the wrong texts in place.
        let result = catch_unwind(AssertUnwindSafe(|| look(self.db())));
        for (buffer, path) in buffers {
            self.replace_buffer(&path, buffer);
        }
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Takes over all that has changed on the disk. Call it before each answer; it costs next to nothing where
    /// the system can say what changed.
    pub fn follow_disk(&mut self) {
        match self.files.take_disk_changes() {
            Some(paths) => self.reread(&paths),
            None => self.reread_everything(),
        }
    }

    pub fn reread_everything(&mut self) {
        self.reread(&BTreeSet::from([PathBuf::from("/")]));
    }

    /// Takes over whatever has changed at or below these paths.
    pub fn reread(&mut self, paths: &BTreeSet<PathBuf>) {
        if !paths.is_empty() && !self.session.update(paths).is_empty() {
            self.revision += 1;
            self.are_programs_stale = true;
        }
    }

    /// Brings the programs and their reports up to date.
    pub fn compile(&mut self) -> Result<(), Interrupted> {
        // Only a compile tells which open files are loose, and those need another.
        while self.compiled_revision != Some(self.revision) {
            self.session.compile()?;
            (self.compiled_revision, self.are_programs_stale) = (Some(self.revision), false);
            let is_newly_loose = |path: &Path| {
                path.extension().is_none_or(|ending| ending != "toml")
                    && !self.loose_files.contains(path)
                    && self.known_module(self.db().file(path)).is_none()
            };
            let mut loose = self.files.buffer_paths();
            loose.retain(|path| is_newly_loose(path));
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

    /// The file as part of a program. Queries are always up to date, so this waits for a compile only if it has
    /// to find out which program that is.
    pub fn module(&mut self, file: File) -> Result<Module, Interrupted> {
        if self.are_programs_stale || self.known_module(file).is_none() {
            self.compile()?;
        }
        Ok(self.known_module(file).unwrap_or_else(|| Module::program(self.db(), file)))
    }

    /// One module for each file of any program.
    pub(crate) fn all_modules(&self) -> Vec<Module> {
        let (db, mut seen) = (self.db(), FxHashSet::default());
        let modules = self.session.programs().iter().flat_map(|&program| load_order(db, program));
        modules.copied().filter(|module| seen.insert(module.file(db))).collect()
    }

    /// Every module of the program of `from`, and of each program that has one of the `files`. A file that
    /// several programs share comes once for each, since its names can mean something else in each.
    pub(crate) fn modules_around(&self, from: Module, files: impl IntoIterator<Item = File>) -> Vec<Module> {
        let (db, mut seen) = (self.db(), FxHashSet::default());
        let members =
            [from].into_iter().chain(files.into_iter().flat_map(|file| self.session.modules_of(file)));
        let programs = members.map(|module| module.root(db)).filter(|&program| seen.insert(program));
        programs.flat_map(|program| load_order(db, program)).copied().collect()
    }

    fn known_module(&self, file: File) -> Option<Module> {
        self.session.modules_of(file).next()
    }

    fn set_roots(&mut self) {
        self.session.set_roots(self.folders.iter().chain(&self.loose_files).cloned().collect());
        self.revision += 1;
        self.are_programs_stale = true;
    }
}

impl Analysis<'_> {
    pub(crate) fn without_types(self) -> Self {
        Analysis { types: None, ..self }
    }

    /// For a search through many modules, which has to stop when it is interrupted.
    pub(crate) fn names(self, module: Module) -> Result<Names, Interrupted> {
        if self.db.is_interrupted() { Err(Interrupted) } else { Ok(Names::of(self, module)) }
    }

    /// `None` if the module's text has none of the `words`, which is much quicker to find out.
    pub(crate) fn names_if_mentioned(
        self,
        module: Module,
        words: &[&str],
    ) -> Result<Option<Names>, Interrupted> {
        let text = module.file(self.db).contents(self.db).shown();
        words.iter().any(|word| text.contains(word)).then(|| self.names(module)).transpose()
    }
}
