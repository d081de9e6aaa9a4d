//! What a database keeps from run to run: each program as it has been loaded, and what each run used of it.
//!
//! A run may use tens of thousands of functions. If each were a dependency of `executed_value`, salsa would
//! visit them all after every edit. So the query depends on one number instead, the run's *stamp*. After an edit,
//! the [readings](Readings) say which functions and boxes have changed, at a cost that depends on the edit alone.
//! The loaded program forgets those, and each run that used one of them gets a new stamp.

use std::sync::{Mutex, MutexGuard, PoisonError};

use hako_base::EntryPoint;
use hako_hir::Module;
use hako_loader::Parts;
use hako_mir::Function;
use hako_queries::changes::{Readings, current_revision};
use hako_queries::{Beginning, Database, Db, merged_mir};
use hako_vm::LoadedProgram;
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Revision;

use crate::Request;
use crate::backend::ask;
use crate::native::CodeCache;

/// A program or a stamp is dropped when others have been asked for in this many revisions, and it has not.
const IDLE_REVISIONS: u64 = 32;

/// A loaded program may grow by this much, as [`LoadedProgram::size`] counts, before that is worth a thought.
const LEAST_GROWTH: usize = 256;

/// About how much one changed function or box can leave behind, by the same count.
const LEFT_BY_A_CHANGE: usize = 32;

#[derive(Default)]
pub(crate) struct Kept(Mutex<Programs>);

#[derive(Default)]
struct Programs {
    by_root: FxHashMap<Module, KeptProgram>,
    revision: Option<Revision>,
    /// The number of revisions in which anything was asked for.
    age: u64,
    latest_stamp: u64,
    /// The programs and entry points for which this revision's runs have needed inference.
    inferred: FxHashSet<(Module, Option<EntryPoint>)>,
}

struct KeptProgram {
    /// The revision for which all this holds.
    revision: Revision,
    last_asked: u64,
    beginning: Beginning,
    /// There are as many copies as there have been runs at the same time.
    idle: Vec<LoadedCopy>,
    stamps: FxHashMap<Request, Stamp>,
}

struct Stamp {
    number: u64,
    last_asked: u64,
}

/// All that one run after another has loaded of a program.
pub(crate) struct LoadedCopy {
    pub(crate) readings: Readings<Function>,
    pub(crate) loaded: LoadedProgram,
    pub(crate) code: CodeCache,
    /// For the runs that can be replayed.
    used: FxHashMap<Request, Parts>,
    /// The size of `loaded` at its first edit.
    first_size: Option<usize>,
    /// How many functions and boxes have changed since then.
    changes: usize,
}

/// A copy that a run is using. If the run unwinds, the copy is lost, and with it what the stamps stand for.
pub(crate) struct Loan<'a> {
    kept: &'a Kept,
    program: Module,
    copy: Option<LoadedCopy>,
    pub(crate) beginning: Beginning,
}

impl Kept {
    pub(crate) fn of(db: &dyn Db) -> &Kept {
        let kept = db.kept_between_runs().get_or_init(|| Box::new(Kept::default()));
        kept.downcast_ref().expect("nothing else keeps anything between runs")
    }

    fn lock(&self) -> MutexGuard<'_, Programs> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A number that is the same as before only if nothing that the request's last run used has changed.
    pub(crate) fn stamp(&self, db: &dyn Db, request: &Request) -> u64 {
        let mut programs = self.lock();
        programs.latest_stamp += 1;
        let fresh = Stamp { number: programs.latest_stamp, last_asked: 0 };
        let program = ask(&db.untracked(), |db| programs.up_to_date(db, request.program));
        let stamp = program.stamps.entry(request.clone()).or_insert(fresh);
        stamp.last_asked = program.last_asked;
        stamp.number
    }

    pub(crate) fn lend(&self, db: &dyn Db, root: Module) -> Loan<'_> {
        let mut programs = self.lock();
        let program = ask(&db.untracked(), |db| programs.up_to_date(db, root));
        let copy = program.idle.pop().unwrap_or_else(|| LoadedCopy::new(db, root));
        Loan { kept: self, program: root, copy: Some(copy), beginning: program.beginning.clone() }
    }

    #[cfg(feature = "jit")]
    pub(crate) fn note_inference(&self, request: &Request) {
        self.lock().inferred.insert((request.program, request.entry.clone()));
    }

    /// Gives what [`Kept::note_inference`] was told in this revision.
    pub(crate) fn take_inferred(&self, db: &dyn Db) -> FxHashSet<(Module, Option<EntryPoint>)> {
        let mut programs = self.lock();
        let inferred = std::mem::take(&mut programs.inferred);
        if programs.revision == Some(current_revision(db)) { inferred } else { FxHashSet::default() }
    }

    pub(crate) fn machine_code_bytes(&self) -> usize {
        self.lock().by_root.values().flat_map(|program| &program.idle).map(|copy| copy.code.bytes()).sum()
    }
}

impl Programs {
    /// No copy is on loan when a revision begins, since each run holds a handle of the database.
    fn up_to_date(&mut self, db: &Database, root: Module) -> &mut KeptProgram {
        let revision = current_revision(db);
        if self.revision.replace(revision) != Some(revision) {
            self.age += 1;
            self.inferred.clear();
            self.by_root
                .retain(|&other, program| other == root || program.last_asked + IDLE_REVISIONS > self.age);
        }
        let program = self.by_root.entry(root).or_insert_with(|| KeptProgram {
            revision,
            last_asked: self.age,
            beginning: Beginning::read(db, root),
            idle: Vec::new(),
            stamps: FxHashMap::default(),
        });
        program.last_asked = self.age;
        if program.revision != revision {
            program.refresh(db);
            program.revision = revision;
        }
        program
    }
}

impl KeptProgram {
    /// If it is cancelled, it can be called again.
    fn refresh(&mut self, db: &Database) {
        let beginning = self.beginning.refreshed(db);
        if beginning.uses_weak() != self.beginning.uses_weak() {
            self.idle.clear();
            self.stamps.clear();
        } else if beginning.steps() != self.beginning.steps() {
            self.stamps.clear();
        }
        self.beginning = beginning;
        self.stamps.retain(|_, stamp| stamp.last_asked + IDLE_REVISIONS >= self.last_asked);
        for copy in &mut self.idle {
            let changed = copy.refresh(db);
            copy.used.retain(|request, used| {
                if used.overlaps(&changed) {
                    self.stamps.remove(request);
                }
                self.stamps.contains_key(request)
            });
            copy.shed_leftovers();
        }
    }
}

impl LoadedCopy {
    fn new(db: &dyn Db, root: Module) -> LoadedCopy {
        LoadedCopy {
            readings: Readings::new(db, root, merged_mir),
            loaded: LoadedProgram::default(),
            code: CodeCache::default(),
            used: FxHashMap::default(),
            first_size: None,
            changes: 0,
        }
    }

    /// Forgets what has changed, and says what that was.
    fn refresh(&mut self, db: &Database) -> Parts {
        let changes = self.readings.refresh(db);
        self.changes += changes.functions.len() + changes.boxes.len();
        self.code.note_edit();
        self.loaded.forget(&changes.functions, &changes.boxes)
    }

    /// Numbers are never given out twice, so the names and classes of earlier versions pile up. Once they may be
    /// as many as those in use, the program is loaded afresh. That costs no more than the edits before it did.
    fn shed_leftovers(&mut self) {
        let size = self.loaded.size();
        let has_doubled = size > 2 * *self.first_size.get_or_insert(size) + LEAST_GROWTH;
        if has_doubled && self.changes * LEFT_BY_A_CHANGE > size {
            self.loaded.unload(self.used.values_mut());
            (self.code, self.first_size, self.changes) = Default::default();
        }
    }
}

impl Loan<'_> {
    pub(crate) fn copy(&mut self) -> &mut LoadedCopy {
        self.copy.as_mut().expect("it has not been given back")
    }

    /// `used` is `None` if the run cannot be replayed.
    pub(crate) fn give_back(mut self, request: &Request, used: Option<Parts>) {
        let mut programs = self.kept.lock();
        let program = programs.by_root.get_mut(&self.program).expect("it was asked for in this revision");
        let mut copy = self.copy.take().expect("it is given back once");
        match used {
            Some(used) => _ = copy.used.insert(request.clone(), used),
            None => _ = (copy.used.remove(request), program.stamps.remove(request)),
        }
        program.idle.push(copy);
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        if self.copy.is_some()
            && let Some(program) = self.kept.lock().by_root.get_mut(&self.program)
        {
            program.stamps.clear();
        }
    }
}
