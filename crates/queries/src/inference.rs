//! Type inference as queries.
//!
//! Types flow through the whole program and round its cycles, so inference cannot be one query for each
//! function. It is cut off from most edits on both sides instead:
//!
//! - It reads each function's [`constraints`], which an edit to a literal or a name leaves equal.
//! - The optimiser reads only [`routine_facts`] and [`routine_summary`], so a routine is optimised again only
//!   if its own share of the result has changed.
//!
//! In between stands [`program_facts`], in one of two [modes](Mode).

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use hako_abi::Kinds;
use hako_base::{BoxDecl, EntryPoint, FunctionRef, ItemRef, RoutineRef, Startup, StartupStep};
use hako_hir::{File, Function, Module, entry_point, exports, plugins, startup_steps};
use hako_infer::{Caller, Constraints, RoutineFacts, Solution, Source, Summary};
use hako_mir::Value;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::changes::Readings;
use crate::{Beginning, Database, Db, merged_mir, workers};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// The program is solved afresh whenever any constraints change. The facts depend on nothing but the
    /// program, as those for a dump, a report or an executable must.
    Exact,
    /// One solution is kept, and updated at a cost in proportion to what an edit reaches. It may still allow
    /// for what earlier code did, which can make machine code slower but never wrong. See [`tighten`].
    Kept,
}

/// A program and where it is entered. Facts hold for one of these.
#[salsa::interned]
pub struct Start<'db> {
    #[returns(copy)]
    pub program: Module,
    /// In place of the program's own entry point.
    pub entry: Option<EntryPoint>,
    #[returns(copy)]
    pub mode: Mode,
}

#[salsa::interned]
pub struct StartedRoutine<'db> {
    #[returns(copy)]
    pub start: Start<'db>,
    pub routine: RoutineRef,
}

pub fn startup(db: &dyn Db, program: Module, entry: Option<&EntryPoint>) -> Startup {
    startup_with_steps(db, program, startup_steps(db, program).clone(), entry)
}

pub(crate) fn startup_with_steps(
    db: &dyn Db,
    program: Module,
    steps: Vec<StartupStep>,
    entry: Option<&EntryPoint>,
) -> Startup {
    let plugins = plugins(db, program).clone();
    if db.options().is_embedded {
        return Startup { steps, entry: None, exports: exports(db, program).clone(), plugins };
    }
    let entry = entry.cloned().or_else(|| entry_point(db, program).clone());
    Startup { steps, entry, exports: Vec::new(), plugins }
}

#[salsa::tracked]
pub fn constraints<'db>(db: &'db dyn Db, function: Function<'db>) -> Arc<Constraints> {
    hako_hir::trace_query!("constraints", db, function);
    Arc::new(Constraints::of(function.key(db), merged_mir(db, function)))
}

/// A solved program. A routine's facts are worked out from it when they are asked for.
pub struct ProgramFacts {
    inference: Arc<Mutex<Inference>>,
    /// The inference is changed in place, so this is what says whether it is the same as before.
    version: u64,
}

impl PartialEq for ProgramFacts {
    fn eq(&self, other: &ProgramFacts) -> bool {
        self.version == other.version
    }
}

impl ProgramFacts {
    /// Those that a run can reach, in the order in which inference found them.
    pub fn routines(&self) -> Vec<RoutineRef> {
        lock(&self.inference).solution.routines().cloned().collect()
    }

    /// See [`Solution::items_within`].
    pub fn items_within(&self, routine: &RoutineRef, value: Value, kinds: Kinds) -> FxHashSet<ItemRef> {
        lock(&self.inference).solution.items_within(routine, value, kinds)
    }

    pub fn call_graph(&self) -> Vec<Caller> {
        lock(&self.inference).solution.call_graph()
    }

    /// How much work this solution has taken, over all the edits that it has followed.
    pub fn steps_evaluated(&self) -> usize {
        lock(&self.inference).solution.steps_evaluated()
    }
}

#[salsa::tracked]
pub fn program_facts<'db>(db: &'db dyn Db, start: Start<'db>) -> ProgramFacts {
    let program = start.program(db);
    hako_hir::trace_query!("program_facts", db, program);
    let inference = match start.mode(db) {
        Mode::Exact => Arc::new(Mutex::new(Inference::new(db, start))),
        Mode::Kept => {
            // It reads only what has changed, so salsa cannot know what it depends on, and must run it again
            // in each revision. That also spares salsa a visit to the memos of every function.
            db.report_untracked_read();
            db.kept_inferences().find_or_add(db, start)
        }
    };
    let version = lock(&inference).update(db, start);
    ProgramFacts { inference, version }
}

/// `None` if no run can reach the routine.
#[salsa::tracked(returns(as_ref))]
pub fn routine_summary<'db>(db: &'db dyn Db, key: StartedRoutine<'db>) -> Option<Summary> {
    lock(&program_facts(db, key.start(db)).inference).solution.summary(key.routine(db))
}

/// `None` if no run can reach the routine.
#[salsa::tracked(returns(as_ref))]
pub fn routine_facts<'db>(db: &'db dyn Db, key: StartedRoutine<'db>) -> Option<Arc<RoutineFacts>> {
    lock(&program_facts(db, key.start(db)).inference).solution.facts(key.routine(db)).map(Arc::new)
}

/// If a kept solution has followed edits, solves the program afresh. The result takes its place in the next
/// revision, so that facts never change within one. Call this when there is nothing else to do: it takes time in
/// proportion to the program, and unwinds if the database is interrupted.
pub fn tighten(db: &dyn Db, start: Start<'_>) {
    let Some(kept) = db.kept_inferences().find(db, start) else { return };
    let (replaced, is_needed) = {
        let mut kept = lock(&kept);
        (kept.other.take_if(|other| !other.is_successor), kept.has_followed_edits && kept.other.is_none())
    };
    drop(FreedAside(replaced));
    if is_needed {
        let mut unfinished = FreedAside(None);
        let fresh = unfinished.0.insert(Box::new(Inference::new(db, start)));
        fresh.update(db, start);
        fresh.is_successor = true;
        lock(&kept).other = unfinished.0.take();
    }
}

/// Freeing a large solution takes a while and cannot be interrupted, so a save must not wait for it.
struct FreedAside(Option<Box<Inference>>);

impl Drop for FreedAside {
    fn drop(&mut self) {
        if let Some(inference) = self.0.take() {
            match workers() {
                Some(pool) => pool.spawn(move || drop(inference)),
                None => drop(inference),
            }
        }
    }
}

/// A solution, with what it has read of the program.
struct Inference {
    solution: Solution,
    readings: Readings<Constraints>,
    beginning: Beginning,
    version: u64,
    /// Whether the solution may allow for more than a new one would.
    has_followed_edits: bool,
    /// The one that is to replace this, or the one that this has replaced.
    other: Option<Box<Inference>>,
    is_successor: bool,
}

impl Inference {
    fn new(db: &dyn Db, start: Start<'_>) -> Inference {
        let program = start.program(db);
        let beginning = Beginning::read(db, program);
        Inference {
            solution: Solution::new(beginning.startup(db, start.entry(db).as_ref())),
            readings: Readings::new(db, program, constraints),
            beginning,
            version: new_version(),
            has_followed_edits: false,
            other: None,
            is_successor: false,
        }
    }

    /// Brings the solution up to date, and gives its version. If this is cancelled, the next call goes on.
    fn update(&mut self, db: &dyn Db, start: Start<'_>) -> u64 {
        if let Some(successor) = self.other.take_if(|other| other.is_successor) {
            let replaced = std::mem::replace(self, *successor);
            (self.other, self.is_successor) = (Some(Box::new(replaced)), false);
        }
        self.beginning = self.beginning.refreshed(db);
        // What is null depends on the order of start-up, so a solution holds for one order only.
        if *self.solution.startup() != self.beginning.startup(db, start.entry(db).as_ref()) {
            let replaced = std::mem::replace(self, Inference::new(db, start));
            drop(FreedAside(Some(Box::new(replaced))));
        }
        let changes = self.readings.refresh(db);
        if !changes.functions.is_empty() || !changes.boxes.is_empty() {
            (self.version, self.has_followed_edits) = (new_version(), true);
            self.solution.outdate(changes.functions, changes.boxes);
        }
        let source = &mut DbSource {
            db,
            handle: db.untracked(),
            readings: &mut self.readings,
            beginning: &self.beginning,
        };
        self.solution.solve(source);
        self.version
    }
}

fn new_version() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// A cancelled query leaves the lock poisoned, and the inference fit to go on.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Leads from a start to the inference of its earlier revisions.
#[derive(Default)]
pub struct KeptInferences(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    /// The memo of `program_facts` owns each, so it goes when salsa frees that.
    by_start: FxHashMap<(Module, Option<EntryPoint>), Weak<Mutex<Inference>>>,
    /// A cancelled query leaves no memo. This keeps its work, so that saving often cannot starve inference.
    latest: Option<Arc<Mutex<Inference>>>,
}

impl KeptInferences {
    fn find(&self, db: &dyn Db, start: Start<'_>) -> Option<Arc<Mutex<Inference>>> {
        lock(&self.0).by_start.get(&(start.program(db), start.entry(db).clone()))?.upgrade()
    }

    fn find_or_add(&self, db: &dyn Db, start: Start<'_>) -> Arc<Mutex<Inference>> {
        self.find(db, start).unwrap_or_else(|| {
            let inference = Arc::new(Mutex::new(Inference::new(db, start)));
            let mut kept = lock(&self.0);
            kept.by_start.retain(|_, inference| inference.strong_count() > 0);
            kept.by_start.insert((start.program(db), start.entry(db).clone()), Arc::downgrade(&inference));
            kept.latest.insert(inference).clone()
        })
    }
}

struct DbSource<'a> {
    db: &'a dyn Db,
    handle: Database,
    readings: &'a mut Readings<Constraints>,
    beginning: &'a Beginning,
}

impl DbSource<'_> {
    fn has_file(&self, path: &std::path::Path) -> bool {
        self.beginning.has_file(File::at(self.db, path))
    }
}

impl Source for DbSource<'_> {
    fn constraints(&mut self, function: &FunctionRef) -> Option<Arc<Constraints>> {
        self.has_file(&function.file).then(|| self.readings.function(self.db, function))?
    }

    fn box_decl(&mut self, item: &ItemRef) -> Option<Arc<BoxDecl>> {
        self.has_file(&item.file).then(|| self.readings.box_decl(self.db, item))
    }

    fn poll(&mut self) {
        self.db.unwind_if_revision_cancelled();
        self.handle.unwind_if_interrupted();
    }
}
