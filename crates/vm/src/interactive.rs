//! One runtime that runs one piece of code after another, while the program grows and changes.

use hako_base::{ItemRef, Startup};
use hako_loader::RunSummary;
use hako_mir::Program;
use hako_runtime::{Host, Runtime};

use crate::machine::Machine;

/// What the prompt runs its inputs on. Globals and objects last from one input to the next.
pub struct InteractiveVm<'m> {
    machine: &'m Machine<'m>,
    runtime: &'m mut Runtime,
}

/// The program may change during `work`, but must keep every function and box that it has had.
pub fn with_interactive_vm<R>(
    program: &dyn Program,
    host: Host,
    work: impl FnOnce(InteractiveVm<'_>) -> R,
) -> R {
    crate::with_machine(program, host, |machine, runtime| work(InteractiveVm { machine, runtime }))
}

impl InteractiveVm<'_> {
    /// See [`hako_loader::evaluate`].
    pub fn evaluate(&mut self, startup: &Startup, may_return: bool) -> RunSummary {
        hako_loader::evaluate(self.machine.linker, self.runtime, startup, may_return)
    }

    /// Makes later calls follow the program as it now is. Values stay.
    pub fn relink(&mut self) {
        // SAFETY: no call is under way, since code runs only within `evaluate`, which also needs `&mut self`.
        // The values that remain name their code by id, not by address.
        unsafe { self.machine.forget_code() };
    }

    pub fn is_null(&mut self, global: &ItemRef) -> bool {
        self.runtime.global(self.machine.linker.global(global)).is_null()
    }
}
