//! One runtime that runs one piece of code after another, while the program grows and changes.

use hako_base::{ItemRef, Startup};
use hako_loader::RunSummary;
use hako_mir::Program;
use hako_runtime::{Host, Runtime};

use crate::machine::Machine;

pub struct Session<'m> {
    machine: &'m Machine,
    runtime: &'m mut Runtime,
}

/// The program may change during `work`, but must keep every function and box that it has had.
pub fn with_session<R: 'static>(program: &dyn Program, host: Host, work: impl FnOnce(Session<'_>) -> R) -> R {
    crate::with_machine(program, host, |machine, runtime| work(Session { machine, runtime }))
}

impl Session<'_> {
    /// See [`hako_loader::evaluate`].
    pub fn evaluate(&mut self, startup: &Startup, may_return: bool) -> RunSummary {
        hako_loader::evaluate(&self.machine.linker, self.runtime, startup, may_return)
    }

    /// Makes later calls follow the program as it now is. Values stay.
    pub fn relink(&mut self) {
        // SAFETY: code runs only within `evaluate`, which borrows the session too. Values name code by id.
        unsafe { self.machine.forget_code() };
        self.machine.linker.forget_changed_boxes();
    }

    pub fn is_null(&mut self, global: &ItemRef) -> bool {
        self.runtime.global(self.machine.linker.global(global)).is_null()
    }
}
