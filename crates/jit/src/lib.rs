//! Runs a program as machine code, which is compiled when it is needed.
//!
//! A run starts in the VM, to which this crate is the faster *tier*. When the VM finds a routine or a loop hot,
//! it is optimised, compiled and *linked*: each thing that its IR names, its *links*, gets the number or address
//! that it has in this run.
//!
//! | Module | Job |
//! |---|---|
//! | `tiering` | when a routine moves from the VM to machine code |
//! | `engine` | one run's routines: linking them, and the calls into and out of them |
//! | `piece` | making one piece of machine code, and installing it |
//! | `cells` | how code reaches what may change after it was made |
//! | `executable` | memory in which machine code can run |
//! | `store` | the installed code, which may outlive a run |

mod cells;
mod engine;
mod executable;
mod piece;
mod store;
mod tiering;

use std::rc::Rc;
use std::sync::Arc;

use hako_base::{RoutineRef, Startup, Tiering};
pub use hako_cranelift::IS_SUPPORTED;
use hako_infer::Summary;
use hako_loader::{Linker, RunSummary};
use hako_mir::{BlockId, Program};
use hako_opt::Optimised;
use hako_runtime::{Host, Runtime};
use hako_vm::{EngineSlot, Machine};

use crate::engine::Jit;
pub use crate::store::{CodeCache, Usage};
use crate::tiering::Tiered;

/// Where optimised routines come from. The first question about one pays for inference over the whole program.
/// All answers must be about the program and entry point that are being run.
pub trait Optimiser {
    /// The size of the program, which says how long that will take.
    fn source_bytes(&self) -> usize;
    fn summary(&self, routine: &RoutineRef) -> Summary;
    fn optimised(&self, routine: &RoutineRef, at_loop: Option<BlockId>) -> Arc<Optimised>;
}

#[derive(Clone, Copy)]
pub struct Setup<'a> {
    /// It is asked for every function and box that the run uses, even those that came through the optimiser.
    /// Its owner can thus tell which edits leave the run's outcome as it is.
    pub program: &'a dyn Program,
    pub optimiser: &'a dyn Optimiser,
    /// Keeps code for later runs. Without it, code may hold addresses that are good for this run alone.
    pub cache: Option<&'a CodeCache>,
    pub tiering: Tiering,
    /// Check Cranelift's IR, and the values that enter native code.
    pub verifies: bool,
}

/// Runs a program to its end, on a machine that [`IS_SUPPORTED`].
pub fn run(setup: Setup<'_>, startup: &Startup, args: &[String], host: Host) -> RunSummary {
    // The runtime comes first, so that it is dropped last: all the others hold values on its heap.
    let slot = Rc::new(EngineSlot::default());
    let mut runtime = Runtime::new(host, slot.clone());
    let linker = Linker::new(setup.program);
    let tier = Tiered::new(Jit::new(setup, &linker), setup.tiering);
    let machine = Machine::new(&linker, &runtime, Some(&tier));
    slot.lend(&machine, || hako_loader::run(&linker, &mut runtime, startup, args))
}
