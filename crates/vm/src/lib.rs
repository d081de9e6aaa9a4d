//! A register bytecode, made from the MIR when a routine is first called, and its interpreter.
//!
//! | Module | Job |
//! |---|---|
//! | `liveness` | where each MIR value is live |
//! | `compile` | register allocation, and the choice of instructions |
//! | `bytecode` | the instructions, their layout in memory, and their text |
//! | `machine` | the stack, the interpreter, and handing hot code to a faster [`Tier`] |
//! | `session` | one runtime that runs one piece of code after another |

mod bytecode;
mod compile;
mod liveness;
mod machine;
mod session;

use std::mem;
use std::rc::Rc;

use hako_base::print::Line;
use hako_base::{FunctionRef, Startup};
use hako_loader::{Linker, RunSummary};
use hako_mir::Program;
use hako_runtime::{Engine, Host, Runtime};

use crate::machine::Machine;
pub use crate::machine::Tier;
pub use crate::session::{Session, with_session};

/// Runs a program to its end. If `program` unwinds, all that the run made is freed.
pub fn run(program: &dyn Program, startup: &Startup, args: &[String], host: Host) -> RunSummary {
    with_machine(program, host, |machine, runtime| hako_loader::run(&machine.linker, runtime, startup, args))
}

/// An engine that interprets routines until they are hot enough for `tier`. `host` is the runtime's.
pub fn engine(linker: Rc<Linker<'static>>, host: &Host, tier: Box<dyn Tier>) -> Rc<dyn Engine> {
    Rc::new(Machine::new(linker, host, Some(tier)))
}

/// The bytecode of a function and its closures, as it is before it has run.
pub fn disassemble(program: &dyn Program, function: &FunctionRef) -> Vec<Line> {
    with_machine(program, Host::default(), |machine, runtime| {
        let mut lines = Vec::new();
        for routine in machine.linker.mir(function).routines.ids() {
            let id = machine.linker.function_id(function, routine);
            let code = machine.code(runtime, id);
            lines.extend(bytecode::listing(code, &machine.linker, runtime));
            lines.push(String::new().into());
        }
        lines
    })
}

fn with_machine<R: 'static>(
    program: &dyn Program,
    host: Host,
    work: impl FnOnce(&Machine, &mut Runtime) -> R,
) -> R {
    // SAFETY: an engine cannot borrow, but the machine's only owners are the two locals below.
    let program = unsafe { mem::transmute::<&dyn Program, &'static dyn Program>(program) };
    let machine = Rc::new(Machine::new(Rc::new(Linker::new(program)), &host, None));
    let mut runtime = Runtime::new(host, machine.clone());
    // Dropped before the runtime, which then releases the machine's values before it ends the heap.
    let machine = machine;
    work(&machine, &mut runtime)
}
