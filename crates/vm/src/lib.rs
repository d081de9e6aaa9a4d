//! A register bytecode, made from the MIR when a routine is first called, and its interpreter.
//!
//! A *routine* is the body of a function or of one of its closures. A *tier* is something that runs routines
//! faster than the interpreter, which in practice is machine code. A routine's *heat* is a count of the work
//! that it has done here, and once it is hot it is *handed over* to the tier.
//!
//! | Module | Job |
//! |---|---|
//! | `live_ranges` | where each MIR value is live |
//! | `compile` | register allocation, and the choice of instructions |
//! | `bytecode` | the instructions, their layout in memory, and their text |
//! | `machine` | the stack, the interpreter, handing hot code over to a [`Tier`], and marks for an [`Observer`] |
//! | `loaded` | what is kept of a program from one run to the next |
//! | `engine_slot` | how the runtime calls back into a machine that borrows the program |
//! | `interactive` | one runtime that runs one piece of code after another |

mod bytecode;
mod compile;
mod engine_slot;
mod interactive;
mod live_ranges;
mod loaded;
mod machine;

use hako_base::print::Line;
use hako_base::{FunctionRef, Startup};
use hako_loader::RunSummary;
use hako_mir::Program;
use hako_runtime::{Host, Runtime};

pub use crate::engine_slot::EngineSlot;
pub use crate::interactive::{InteractiveVm, with_interactive_vm};
pub use crate::loaded::{Driver, Launch, LoadedProgram};
pub use crate::machine::{Call, CodeStore, Hot, Machine, Observer, Suspended, Tier, trail};

/// Runs a program to its end, and keeps nothing. If `program` unwinds, all that the run made is freed.
pub fn run(program: &dyn Program, startup: &Startup, args: &[String], host: Host) -> RunSummary {
    with_machine(program, host, |machine, runtime| hako_loader::run(machine.linker, runtime, startup, args))
}

/// The bytecode of a function and its closures, as it is before it has run.
pub fn disassemble(program: &dyn Program, function: &FunctionRef) -> Vec<Line> {
    with_machine(program, Host::default(), |machine, runtime| {
        let mut lines = Vec::new();
        for routine in machine.linker.mir(function).routines.ids() {
            let id = machine.linker.function_id(function, routine);
            let code = machine.code(runtime, id);
            lines.extend(bytecode::listing(code, machine.linker, runtime));
            lines.push(String::new().into());
        }
        lines
    })
}

/// Gives `work` a new runtime, and the machine that is its engine. The machine has no tier.
fn with_machine<R>(
    program: &dyn Program,
    host: Host,
    work: impl FnOnce(&Machine<'_>, &mut Runtime) -> R,
) -> R {
    LoadedProgram::default().launch(program, host, |launch| launch.with_machine(None, work)).0
}
