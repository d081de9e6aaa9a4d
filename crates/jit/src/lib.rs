//! Runs a program as machine code, which is compiled when it is needed.
//!
//! A run starts in the VM, to which this crate is the faster *tier*. When the VM finds a routine or a loop hot,
//! it is optimised and compiled on another thread, and then *linked*: each thing that its IR names, its *links*,
//! gets the number or address that it has in this run.
//!
//! | Module | Job |
//! |---|---|
//! | `tiering` | when a routine moves from the VM to machine code |
//! | `orders` | the steps from a hot routine to its code, and which thread takes each |
//! | `worker` | the thread that compiles |
//! | `engine` | one run's routines: linking them, and the calls into and out of them |
//! | `piece` | making one piece of machine code, and installing it |
//! | `cells` | how code reaches what may change after it was made |
//! | `executable` | memory in which machine code can run |
//! | `store` | the installed code, which may outlive a run |
//! | `sampler` | finding out where a run spends its time |
//! | `symbols` | the code's names, for `perf` and `gdb` |

mod cells;
mod demand;
mod engine;
mod executable;
mod orders;
mod piece;
mod sampler;
mod store;
mod symbols;
mod tiering;
mod worker;

use std::cell::OnceCell;
use std::sync::Arc;

use hako_abi::Kinds;
use hako_base::{RoutineRef, Startup, Tiering};
pub use hako_cranelift::IS_SUPPORTED;
use hako_lir::LinkId;
use hako_loader::RunSummary;
use hako_mir::BlockId;
use hako_opt::Optimised;
use hako_vm::{Driver, Launch};

use crate::engine::Jit;
use crate::orders::{Orders, Progress};
pub use crate::sampler::{Frame, Sample, Sampler};
use crate::store::Store;
pub use crate::symbols::publish_symbols;
use crate::tiering::Tiered;
use crate::worker::Worker;

/// Where optimised routines come from. All answers must be about the program and entry point that are being run.
pub trait Optimiser {
    /// The size of the program, which says how long inference will take.
    fn source_bytes(&self) -> usize;
    /// Does none of the work itself. The first task that is done pays for inference over the whole program.
    fn task(&self, routine: &RoutineRef, at_loop: Option<BlockId>) -> PlanTask;
    /// Is told each time that machine code has been generated.
    fn count_machine_code(&self, routine: &RoutineRef, at_loop: Option<BlockId>);
}

/// Optimises one routine, on any thread. Gives `None` if it was cancelled.
pub type PlanTask = Box<dyn FnOnce() -> Option<Plan> + Send>;

/// All that is needed to compile and link one piece of code.
pub struct Plan {
    pub optimised: Arc<Optimised>,
    /// For each link to a routine that a run can reach: the kinds of its receiver and parameters.
    pub callee_inputs: Vec<(LinkId, Vec<Kinds>)>,
}

#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub optimiser: &'a dyn Optimiser,
    pub tiering: Tiering,
    /// Keep code for later runs. Otherwise code may hold addresses that are good for this run alone.
    pub keeps_code: bool,
    /// Check Cranelift's IR, and the values that enter native code.
    pub verifies: bool,
    /// What a [`PlanTask`] needs.
    pub compiler_stack_bytes: usize,
    /// The one that is sampling this thread. The optimiser should then record origins. No code is kept.
    pub sampler: Option<&'a Sampler>,
}

/// The machine code of the runs of one [`LoadedProgram`](hako_vm::LoadedProgram), and the thread that makes it.
#[derive(Default)]
pub struct CodeCache {
    store: OnceCell<Box<Store>>,
    worker: OnceCell<Option<Worker<Progress>>>,
}

impl CodeCache {
    /// Call this between runs, after each edit. It frees the code that has long been idle.
    pub fn note_edit(&mut self) {
        if let Some(store) = self.store.get_mut() {
            store.note_edit();
        }
    }

    pub fn bytes(&self) -> usize {
        self.store.get().map_or(0, |store| store.code_bytes())
    }
}

/// Runs a program to its end, on a machine that [`IS_SUPPORTED`]. It does not wait for a compile that is under way.
pub fn run(
    setup: Setup<'_>,
    cache: &mut CodeCache,
    launch: Launch<'_>,
    startup: &Startup,
    drive: Driver<'_>,
) -> RunSummary {
    let setup = Setup { keeps_code: setup.keeps_code && setup.sampler.is_none(), ..setup };
    let store_for_this_run = OnceCell::new();
    let store = if setup.keeps_code { &cache.store } else { &store_for_this_run };
    let wanted_before = store.get().map(|store| store.take_wanted(&startup.entry)).unwrap_or_default();

    let linker = launch.linker();
    let jit = Jit::new(setup, linker, store);
    let orders = Orders::new(setup, &cache.worker, !matches!(setup.tiering, Tiering::After(_)));
    let summary = launch.run(Some(&Tiered::new(setup, &jit, &orders, &wanted_before)), drive);
    orders.report_panic();

    if let Some(store) = cache.store.get() {
        // A run that ended early says nothing of the routines that it did not come to.
        let unseen = wanted_before.into_iter().filter(|entrance| !linker.has_used(entrance.function));
        let unseen = unseen.filter(|_| summary.stop.is_some());
        store.note_wanted(&startup.entry, unseen.chain(orders.ordered()).collect());
    }
    summary
}
