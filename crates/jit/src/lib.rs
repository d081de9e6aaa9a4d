//! Runs a program as machine code, which is compiled when it is needed.
//!
//! | Module | Job |
//! |---|---|
//! | `engine` | one run's routines: compiling and linking them, and the calls into and out of them |
//! | `executable` | memory in which machine code can run |
//! | `store` | machine code, which may outlive a run |
//! | `tiering` | when a routine moves from the VM to machine code |

mod engine;
mod executable;
mod store;
mod tiering;

use std::mem;
use std::rc::Rc;
use std::sync::Arc;

use hako_base::{RoutineRef, Startup, Tiering};
pub use hako_cranelift::IS_SUPPORTED;
use hako_infer::Summary;
use hako_loader::{Linker, RunSummary};
use hako_mir::{BlockId, Program};
use hako_opt::Optimised;
use hako_runtime::{Host, Runtime};

use crate::engine::Jit;
pub use crate::store::{CodeCache, Usage};
use crate::tiering::Tiered;

/// Where optimised routines come from. The first question about one pays for inference over the whole program.
pub trait Optimiser {
    /// The size of the program, which says how long that will take.
    fn source_bytes(&self) -> usize;
    fn summary(&self, routine: &RoutineRef) -> Summary;
    fn optimised(&self, routine: &RoutineRef, at_loop: Option<BlockId>) -> Arc<Optimised>;
}

#[derive(Clone, Copy)]
pub struct Setup<'a> {
    /// It is asked for all that the run's outcome depends on, even where the optimiser has supplied it.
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
    // SAFETY: an engine cannot borrow, but all that holds these references belongs to the locals below.
    let setup = unsafe { mem::transmute::<Setup<'_>, Setup<'static>>(setup) };
    let linker = Rc::new(Linker::new(setup.program));
    let tier = Tiered::new(Jit::new(setup, linker.clone()), setup.tiering);
    let engine = hako_vm::engine(linker.clone(), &host, Box::new(tier));
    let mut runtime = Runtime::new(host, engine);
    // Dropped before the runtime, which then releases the linker's values before it ends the heap.
    let linker = linker;
    hako_loader::run(&linker, &mut runtime, startup, args)
}
