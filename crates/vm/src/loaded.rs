//! A program as its runs have loaded it so far, which is kept for the next run.
//!
//! Making bytecode, giving out numbers and registering classes all take time for each function, and more than a
//! function that is called once takes to run. None of them depends on the program's state. So they are kept
//! here, as plain data, and after an edit only what the edit changed is forgotten.
//!
//! Nothing here holds a value of the heap. Each run has a new runtime, with no globals and no objects.

use std::mem;
use std::rc::Rc;

use hako_base::{FunctionRef, ItemRef, Startup};
use hako_loader::{Linker, Links, Parts, RunSummary};
use hako_mir::Program;
use hako_runtime::{Definitions, Host, Runtime};

use crate::machine::{CodeStore, Observation};
use crate::{EngineSlot, Machine, Observer, Tier};

/// Each run must be given the same program, apart from the edits that [`LoadedProgram::forget`] was told of.
/// An edit that changes [`Program::uses_weak`] needs a new one.
#[derive(Default)]
pub struct LoadedProgram {
    definitions: Definitions,
    links: Links,
    store: CodeStore,
}

/// A run that is ready to start.
pub struct Launch<'a> {
    linker: &'a Linker<'a>,
    runtime: &'a mut Runtime,
    slot: &'a EngineSlot,
    store: &'a mut CodeStore,
}

/// What is done with a loaded program. Usually that is [`hako_loader::run`].
pub type Driver<'a> = &'a mut dyn FnMut(&Linker<'_>, &mut Runtime) -> RunSummary;

impl LoadedProgram {
    /// Prepares a run for `start`. Gives the result of that, and the functions and boxes that the run used.
    /// If it unwinds, all that the run made is freed and nothing stays loaded.
    pub fn launch<R>(
        &mut self,
        program: &dyn Program,
        host: Host,
        start: impl FnOnce(Launch<'_>) -> R,
    ) -> (R, Parts) {
        let LoadedProgram { definitions, links, mut store } = mem::take(self);
        // The runtime comes first, so that it is dropped last: the linker holds values on its heap.
        let slot = Rc::new(EngineSlot::default());
        let mut runtime = Runtime::with_definitions(host, slot.clone(), definitions);
        let linker = Linker::with_links(program, links);
        let result = start(Launch { linker: &linker, runtime: &mut runtime, slot: &slot, store: &mut store });
        let (links, used) = linker.finish();
        *self = LoadedProgram { definitions: runtime.into_definitions(), links, store };
        (result, used)
    }

    /// Takes note that these have changed or gone. Gives them as a set.
    pub fn forget(&mut self, functions: &[FunctionRef], boxes: &[ItemRef]) -> Parts {
        let changed = self.links.forget(functions, boxes);
        changed.routines().for_each(|routine| self.store.forget(routine));
        changed
    }

    /// A count of the names and declarations that it holds, those that edits have left behind included.
    pub fn size(&self) -> usize {
        self.definitions.size() + self.links.size() + self.store.size()
    }

    /// Forgets everything. Each of `sets` is rewritten so that it keeps its meaning.
    pub fn unload<'s>(&mut self, sets: impl Iterator<Item = &'s mut Parts>) {
        let earlier = mem::take(self);
        for set in sets {
            *set = self.links.renumber(set, &earlier.links);
        }
    }
}

impl<'a> Launch<'a> {
    pub fn linker(&self) -> &'a Linker<'a> {
        self.linker
    }

    /// Lets `drive` call the program's code through the runtime.
    pub fn run(self, tier: Option<&dyn Tier>, drive: Driver<'_>) -> RunSummary {
        self.with_machine(tier, |machine, runtime| drive(machine.linker, runtime))
    }

    /// Runs the program to its end on the VM alone, and tells `observer` of the marks in its code.
    pub fn run_observed(self, observer: &dyn Observer, startup: &Startup, args: &[String]) -> RunSummary {
        let Launch { linker, runtime, slot, store } = self;
        let observation = Observation::new(observer);
        let mut machine = Machine::new(linker, runtime, None, store);
        machine.observation = Some(&observation);
        slot.lend(&machine, || hako_loader::run(linker, runtime, startup, args))
    }

    /// Gives `work` the runtime, and the machine that is its engine.
    pub(crate) fn with_machine<R>(
        self,
        tier: Option<&dyn Tier>,
        work: impl FnOnce(&Machine<'_>, &mut Runtime) -> R,
    ) -> R {
        let Launch { linker, runtime, slot, store } = self;
        let machine = Machine::new(linker, runtime, tier, store);
        slot.lend(&machine, || work(&machine, runtime))
    }
}
