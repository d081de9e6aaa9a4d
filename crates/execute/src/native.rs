//! Running with machine code, and the optimiser as the JIT sees it.

use std::cell::RefCell;
use std::panic::AssertUnwindSafe;

use hako_abi::{Kinds, Link};
use hako_base::{Backend, RoutineRef, Startup, Tiering};
use hako_hir::{Module, load_order};
pub(crate) use hako_jit::{CodeCache, Sampler};
use hako_jit::{Optimiser, Plan, PlanTask, Setup};
use hako_lir::LinkId;
use hako_loader::RunSummary;
use hako_mir::BlockId;
use hako_opt::Settings;
use hako_queries::inference::{Mode, Start, StartedRoutine, routine_summary};
use hako_queries::optimise::{Unit, optimised};
use hako_queries::{COMPILER_STACK_BYTES, Database, Db};
use hako_vm::{Driver, Launch};
use salsa::plumbing::{AsId, FromId};
use salsa::{CancellationToken, Database as _};

use crate::Request;
use crate::backend::ask;
use crate::kept::Kept;

/// Machine code has been tested only here. Elsewhere it is used only when it is asked for by name.
const IS_TESTED: bool = hako_jit::IS_SUPPORTED && cfg!(target_os = "linux");

pub(crate) fn run(
    db: &dyn Db,
    (request, startup): (&Request, &Startup),
    (launch, code): (Launch<'_>, &mut CodeCache),
    sampler: Option<&Sampler>,
    drive: Driver<'_>,
) -> RunSummary {
    let options = db.options();
    let tiering = match options.backend {
        Backend::Auto(tiering) if IS_TESTED => tiering,
        Backend::Jit if hako_jit::IS_SUPPORTED => Tiering::After(0),
        _ => return launch.run(None, drive),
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
    hako_jit::run(setup, code, launch, startup, drive)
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
