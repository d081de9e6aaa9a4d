//! The choice of what runs a program, and the back ends' view of the database.
//!
//! They read it through handles of their own, so that nothing they ask becomes a dependency of `executed_value`.
//! What a run depends on is [kept](crate::kept) in a form that is quicker to check. Optimised code is no part
//! of that: it depends on the whole program, but what a run does depends only on the code that it ran.

use std::cell::RefCell;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use hako_abi::{Kinds, Link};
use hako_base::{Backend, BoxDecl, FunctionRef, ItemRef, Place, RoutineRef, Site, Tiering};
use hako_hir::{Module, load_order};
use hako_jit::{Optimiser, Plan, PlanTask, Sampler, Setup};
use hako_lir::LinkId;
use hako_loader::{Parts, RunSummary};
use hako_mir::{BlockId, Function, Program};
use hako_opt::Settings;
use hako_queries::changes::Readings;
use hako_queries::inference::{Mode, Start, StartedRoutine, routine_summary};
use hako_queries::optimise::{Unit, optimised};
use hako_queries::{COMPILER_STACK_BYTES, Database, Db, DbProgram};
use hako_runtime::Host;
use salsa::plumbing::{AsId, FromId};
use salsa::{CancellationToken, Database as _};

use crate::Request;
use crate::kept::{Kept, Loan};

/// Gives how the run ended, and what it used.
pub(crate) fn run(
    db: &dyn Db,
    loan: &mut Loan<'_>,
    request: &Request,
    host: Host,
    sampler: Option<&Sampler>,
) -> (RunSummary, Parts) {
    let startup = loan.beginning.startup(db, request.entry.as_ref());
    let uses_weak = loan.beginning.uses_weak();
    let copy = loan.copy();
    let program = ReadProgram {
        db: db.untracked(),
        root: request.program,
        readings: RefCell::new(&mut copy.readings),
        uses_weak,
    };
    let options = db.options();
    copy.loaded.launch(&program, host, |launch| {
        let tiering = match options.backend {
            Backend::Auto(tiering) if hako_jit::IS_SUPPORTED => tiering,
            Backend::Jit if hako_jit::IS_SUPPORTED => Tiering::After(0),
            _ => return launch.run(None, &startup, &request.args),
        };
        let setup = Setup {
            optimiser: &DbOptimiser {
                db,
                request,
                records_origins: sampler.is_some(),
                tasks: RefCell::default(),
            },
            tiering,
            keeps_code: !options.is_batch,
            verifies: options.verify,
            compiler_stack_bytes: COMPILER_STACK_BYTES,
            sampler,
        };
        hako_jit::run(setup, &mut copy.code, launch, &startup, &request.args)
    })
}

/// Asks through a handle other than that of the query which this thread is running.
pub(crate) fn ask<T>(handle: &Database, query: impl FnOnce(&Database) -> T) -> T {
    salsa::attach_allow_change(handle, || query(handle))
}

struct ReadProgram<'a> {
    db: Database,
    root: Module,
    readings: RefCell<&'a mut Readings<Function>>,
    uses_weak: bool,
}

impl Program for ReadProgram<'_> {
    fn function(&self, function: &FunctionRef) -> Arc<Function> {
        let mir = ask(&self.db, |db| self.readings.borrow_mut().function(db, function));
        mir.expect("the MIR refers only to functions that exist")
    }

    fn box_decl(&self, item: &ItemRef) -> Arc<BoxDecl> {
        ask(&self.db, |db| self.readings.borrow_mut().box_decl(db, item))
    }

    fn place(&self, function: &FunctionRef, site: Site) -> Option<Place> {
        ask(&self.db, |db| DbProgram { db, program: self.root }.place(function, site))
    }

    fn uses_weak(&self) -> bool {
        self.uses_weak
    }
}

struct DbOptimiser<'a> {
    db: &'a dyn Db,
    request: &'a Request,
    records_origins: bool,
    /// Cancels each task that is of no use once the run is over.
    tasks: RefCell<Vec<CancellationToken>>,
}

impl<'a> DbOptimiser<'a> {
    /// Keys are made within the run's own query, since salsa frees only those that a query made. What is kept
    /// for a routine then goes once no run uses it.
    fn unit(&self, routine: &RoutineRef, at_loop: Option<BlockId>) -> Unit<'a> {
        let (db, options) = (self.db, self.db.options());
        let start = Start::new(db, self.request.program, self.request.entry.clone(), Mode::Kept);
        let settings = Settings {
            is_interruptible: !options.is_batch,
            checks_kinds: options.verify,
            records_origins: self.records_origins,
            ..Settings::default()
        };
        Unit::new(db, StartedRoutine::new(db, start, routine), at_loop, settings)
    }
}

impl Optimiser for DbOptimiser<'_> {
    fn source_bytes(&self) -> usize {
        ask(&self.db.untracked(), |db| {
            let size = |module: &Module| module.file(db).contents(db).shown().len();
            load_order(db, self.request.program).iter().map(size).sum()
        })
    }

    fn task(&self, routine: &RoutineRef, at_loop: Option<BlockId>) -> PlanTask {
        // The id stays good, since no new revision can begin while the task has its handle.
        let (handle, unit) = (self.db.untracked(), self.unit(routine, at_loop).as_id());
        if self.db.options().is_batch {
            self.tasks.borrow_mut().push(handle.cancellation_token());
        } else {
            Kept::of(self.db).note_inference(self.request);
        }
        Box::new(move || {
            let plan = |db: &Database| {
                let unit = Unit::from_id(unit);
                Plan {
                    optimised: optimised(db, unit).clone(),
                    callee_inputs: callee_inputs(db, unit).clone(),
                }
            };
            salsa::Cancelled::catch(AssertUnwindSafe(|| ask(&handle, plan))).ok()
        })
    }

    fn count_machine_code(&self, routine: &RoutineRef, at_loop: Option<BlockId>) {
        self.db.count_execution("machine_code", self.unit(routine, at_loop).as_id());
    }
}

impl Drop for DbOptimiser<'_> {
    fn drop(&mut self) {
        self.tasks.get_mut().iter().for_each(CancellationToken::cancel);
    }
}

/// See [`Plan::callee_inputs`].
#[salsa::tracked]
fn callee_inputs<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Vec<(LinkId, Vec<Kinds>)> {
    let start = unit.routine(db).start(db);
    let inputs = optimised(db, unit).lir().links.iter().filter_map(|(id, link)| {
        let Link::Routine(callee) = link else { return None };
        Some((id, routine_summary(db, StartedRoutine::new(db, start, callee))?.inputs.clone()))
    });
    inputs.collect()
}
