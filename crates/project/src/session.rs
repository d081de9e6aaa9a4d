//! A database that follows its files from save to save, at a cost that does not grow with the project.
//!
//! # Why salsa alone is not enough
//!
//! Salsa records what each query read, but not who read it. So after any input is set, the only way to learn
//! which results are stale is to ask for all of them. Few are computed again, but each remembered result (a
//! *memo*) is visited, and with tens of thousands of functions the visits take far longer than the edit.
//!
//! Salsa's *durabilities* let it skip the memos that read only inputs marked as rarely changing. They do not
//! serve here, because nobody knows which file will be saved next. The first save of a file so marked makes
//! salsa visit every memo, and so does each save of a file that most others import.
//!
//! # What a session does
//!
//! It keeps the reports of each file's last compile, and after a save asks salsa only about the files that
//! the save can reach. A file's *outline* is its declarations, without bodies or positions.
//!
//! | The saved files have | It asks about |
//! |---|---|
//! | the outlines that they had | those files |
//! | outlines that differ only in methods | those, and the files that call or may inherit the methods |
//! | other declarations that came, went or changed | those, the files that spell such a name, and those with reports |
//! | any other change, or a file has come or gone | every file |
//!
//! In a file that was not saved, it asks for the MIR only if a body or the meaning of a name has changed.
//!
//! # What keeps it right
//!
//! - A session only chooses what to ask, and never tells salsa that a result still holds. It does note the
//!   files that it chose in the [journal](hako_queries::changes), by which runs keep what they have compiled.
//! - The first row holds because `hako_hir` lets a file's reports depend on other files only through their
//!   outlines. The warnings from inference do depend on other files' bodies. `hako_check` follows those itself,
//!   and names the further files whose warnings have changed.
//! - The second row holds because `hako_hir::box_calls` lists each call that a box's methods can affect.
//! - The third holds because `Outline::changed_declarations` and `Outline::builds_on` rule out the ways in which
//!   a declaration matters without being named.
//! - The test `a_session_agrees_with_a_fresh_database` makes random edits. After each, it compares the
//!   reports, totals, MIR and runs with those of a new database.
//!
//! | Module | Job |
//! |---|---|
//! | `observer` | finds what differs between the database's inputs and the file system |
//! | `results` | keeps each file's reports, and knows which files a changed method reaches |
//! | `release` | frees the memos of files that have left the project |

mod observer;
mod release;
mod results;

use std::collections::BTreeSet;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;

use hako_base::Text;
use hako_check::ProjectTypes;
use hako_hir::{File, Module, outline};
use hako_queries::changes::current_revision;
use hako_queries::{Database, Db, parallel_map};
use hako_report::Report;
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::{Revision, Setter};

pub use self::observer::Observer;
use self::release::Departures;
pub use self::results::Totals;
use self::results::{ChangedMethods, CompiledFile, FileResult, Results, compile_file};
use crate::compile::load;
use crate::{Goal, programs_among};

/// Call [`update`](Session::update) with the paths that may have changed, then
/// [`compile`](Session::compile). The other methods tell of the last compile that finished.
pub struct Session {
    inputs: Observer,
    goal: Goal,
    programs: Vec<Module>,
    results: Results,
    /// Empty unless the goal takes inferring types.
    types: ProjectTypes,
    /// The files whose contents have been set since the last compile that finished.
    edited: FxHashSet<File>,
    /// Whether files may have come or gone since then.
    is_rearranged: bool,
    /// The revision that that compile was for.
    compiled_at: Revision,
    departures: Departures,
}

/// The database's [interrupt flag](Database::interrupt) stopped a compile. The next one takes up its work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interrupted;

/// What a save did to a file's outline: the rows of the table at the top.
enum OutlineChange {
    None,
    Methods(File, FxHashSet<Text>),
    Declarations(Vec<Text>),
    Other,
}

/// The files whose results some edits can have changed.
struct Reached {
    files: FxHashSet<File>,
    /// Methods aside.
    has_same_declarations: bool,
}

impl Session {
    /// Each root is the absolute path of an entry file or the canonical path of a directory.
    pub fn new(db: Database, roots: Vec<PathBuf>, goal: Goal) -> Session {
        Session {
            compiled_at: current_revision(&db),
            inputs: Observer::new(db, roots),
            goal,
            programs: Vec::new(),
            results: Results::default(),
            types: ProjectTypes::default(),
            edited: FxHashSet::default(),
            is_rearranged: true,
            departures: Departures::default(),
        }
    }

    pub fn db(&self) -> &Database {
        &self.inputs.db
    }

    /// A view for another thread. It must be dropped before the next update, which would wait for it.
    pub fn observer(&self) -> Observer {
        self.inputs.clone()
    }

    pub fn set_roots(&mut self, roots: Vec<PathBuf>) {
        self.inputs.set_roots(roots);
        self.is_rearranged = true;
    }

    /// Looks at the file system again where `hints` say that something may have happened, and takes over
    /// what differs. A hint is a canonical path, and a directory stands for all below it. Gives the files
    /// that changed, came or went; if there are none, compiling again would give the same.
    pub fn update(&mut self, hints: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        let differences = self.inputs.differences(hints);
        let db = &mut self.inputs.db;
        if !differences.paths.is_empty() {
            self.departures.release(db, &self.results);
        }
        for (file, contents) in differences.contents {
            file.set_contents(db).to(contents);
            if !self.inputs.unused.contains(&file) {
                self.edited.insert(file);
            }
        }
        self.is_rearranged |= !differences.probes.is_empty() || differences.listing.is_some();
        for (probe, kind) in differences.probes {
            probe.set_kind(db).to(kind);
        }
        if let Some(listing) = differences.listing {
            self.inputs.listing = listing;
        }
        differences.paths
    }

    /// Brings the reports up to date, and the MIR too if that is the goal.
    pub fn compile(&mut self) -> Result<(), Interrupted> {
        // The results are replaced only once all the new ones are there, so unwinding leaves them whole.
        let compiled = salsa::Cancelled::catch(AssertUnwindSafe(|| match self.reached_files() {
            Some(reached) => self.compile_some(reached),
            None => self.compile_all(),
        }));
        match compiled {
            Ok(()) => {
                self.compiled_at = current_revision(self.db());
                self.edited = FxHashSet::default();
                self.is_rearranged = false;
                self.types.settle();
                Ok(())
            }
            Err(panic @ salsa::Cancelled::PropagatedPanic) => std::panic::resume_unwind(Box::new(panic)),
            Err(_) => Err(Interrupted),
        }
    }

    pub fn programs(&self) -> &[Module] {
        &self.programs
    }

    /// One for each program that the file is part of.
    pub fn modules_of(&self, file: File) -> impl Iterator<Item = Module> {
        self.results.of(file).into_iter().flat_map(|result| result.modules())
    }

    /// By file and position, each once however many programs share its file.
    pub fn reports(&self) -> impl Iterator<Item = &Report> + Clone {
        self.results.reports()
    }

    /// The inferred types, if the goal is to report [mistakes](hako_hir::Severity::Mistake).
    pub fn types(&self) -> &ProjectTypes {
        &self.types
    }

    pub fn totals(&self) -> Totals {
        self.results.totals()
    }

    /// The files whose results the edits can have changed, or `None` if that may be any.
    fn reached_files(&self) -> Option<Reached> {
        if self.is_rearranged {
            return None;
        }
        let mut old_outlines = Vec::with_capacity(self.edited.len());
        for &file in &self.edited {
            // A file without a result is a manifest, which can change what any import means.
            old_outlines.push((file, &self.results.of(file)?.outline));
        }
        let changes = parallel_map(self.db(), &old_outlines, |db, &(file, before)| {
            let now = outline(db, file);
            if now == before {
                return OutlineChange::None;
            }
            match now.changed_methods(before) {
                Some(names) => OutlineChange::Methods(file, names),
                None => match now.changed_declarations(before) {
                    Some(names) => OutlineChange::Declarations(names.into_iter().cloned().collect()),
                    None => OutlineChange::Other,
                },
            }
        });
        let mut methods = ChangedMethods::default();
        let mut declarations: Option<Vec<Text>> = None;
        for change in changes {
            match change {
                OutlineChange::None => {}
                OutlineChange::Methods(file, names) => {
                    methods.insert(file, names);
                }
                OutlineChange::Declarations(names) => declarations.get_or_insert_default().extend(names),
                OutlineChange::Other => return None,
            }
        }
        let mut reached = self.edited.clone();
        if !methods.is_empty() {
            reached.extend(self.results.seeing(&methods));
        }
        if let Some(names) = &declarations {
            reached.extend(self.results.spelling(self.db(), names)?);
        }
        Some(Reached { files: reached, has_same_declarations: declarations.is_none() })
    }

    fn compile_files(&self, mut files: Vec<(File, Vec<Module>)>) -> Vec<CompiledFile> {
        // Files that were read one after another have their memos side by side in memory, so visiting them in
        // that order is faster.
        files.sort_unstable_by_key(|(file, _)| salsa::plumbing::AsId::as_id(file));
        let (goal, results, edited, types) = (self.goal, &self.results, &self.edited, &self.types);
        parallel_map(self.db(), &files, |db, (file, modules)| {
            let result_for_same_text = if edited.contains(file) { None } else { results.of(*file) };
            compile_file(db, *file, modules, result_for_same_text, goal, types)
        })
    }

    fn compile_some(&mut self, Reached { mut files, has_same_declarations }: Reached) {
        if self.goal.finds_mistakes() {
            self.types.update(&self.inputs.db, files.iter().copied());
            files.extend(self.types.files_with_new_warnings());
        }
        let with_modules = files.iter().map(|&file| (file, self.modules_of(file).collect())).collect();
        for compiled in self.compile_files(with_modules) {
            self.results.replace(compiled);
        }
        // A declaration can change how a run starts, so without a note the next run asks about all that it has loaded.
        if has_same_declarations {
            let db = self.db();
            db.journal().note(self.compiled_at, current_revision(db), files);
        }
    }

    fn compile_all(&mut self) {
        // If this is interrupted, the types may be of other files than the results, whatever the next edit is.
        self.is_rearranged = true;
        let db = &self.inputs.db;
        let mut seen = FxHashSet::default();
        let mut programs = Vec::new();
        for paths_below_root in self.inputs.listing.iter() {
            let files = parallel_map(db, paths_below_root, |db, path| db.file(path));
            for program in programs_among(db, &files) {
                // Roots may overlap.
                if seen.insert(program) {
                    programs.push(program);
                }
            }
        }
        let modules = load(db, &programs);
        self.departures.note_loaded(&modules);

        let mut by_file: FxHashMap<File, Vec<Module>> = FxHashMap::default();
        for &module in &modules {
            by_file.entry(module.file(db)).or_default().push(module);
        }
        let files: Vec<_> = by_file.into_iter().collect();
        if self.goal.finds_mistakes() {
            let (results, edited) = (&self.results, &self.edited);
            let changed = parallel_map(db, &files, |db, (file, modules)| {
                let is_same =
                    |result: &FileResult| !edited.contains(file) && !result.has_other_code(db, modules);
                (!results.of(*file).is_some_and(is_same)).then_some(*file)
            });
            self.types.set_modules(db, &modules);
            self.types.update(db, changed.into_iter().flatten());
        }
        self.results = Results::from_files(self.compile_files(files));
        self.programs = programs;
        let departed = self.departures.keep_only(&modules).map(|module| module.file(db));
        let unused = self.inputs.unused.iter().copied().chain(departed);
        self.inputs.unused = Arc::new(unused.filter(|&file| self.results.of(file).is_none()).collect());
    }
}
