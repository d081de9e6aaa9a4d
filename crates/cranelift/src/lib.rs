//! Machine code from the low-level IR, through Cranelift. Nothing here knows the language.
//!
//! | Module | Job |
//! |---|---|
//! | `emit` | one function as Cranelift's IR, for any `Target` |
//! | `detour` | rare calls that leave the registers alone |
//! | `floats` | which floats to save around a call |
//! | `variables` | which variables can share one of Cranelift's |
//! | `in_process` | one function as bytes that can run in this process |
//! | `code_map` | where in the source those bytes come from, for profiles |
//! | `locations` | keeping track of that through Cranelift's optimiser |
//! | `object` | object files |

mod code_map;
mod detour;
mod emit;
mod floats;
mod in_process;
mod locations;
mod object;
mod variables;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use hako_lir::Cpu;

pub use crate::code_map::CodeMap;
pub use crate::in_process::{Addresses, Compiler, MachineCode};
pub use crate::object::{DataWord, data, object, tables};

/// Whether C functions on this machine take six words and return two in registers, and Cranelift knows it.
pub const IS_SUPPORTED: bool = cfg!(all(unix, any(target_arch = "x86_64", target_arch = "aarch64")));

/// Stands for the instructions that this processor has, as far as Cranelift knows them.
pub fn native_features() -> Vec<String> {
    isa(true, Cpu::Native, false).isa_flags().iter().map(ToString::to_string).collect()
}

/// Cranelift's description of the processor. Code for a file must load at any address.
fn isa(is_for_file: bool, cpu: Cpu, verifies: bool) -> OwnedTargetIsa {
    let mut flags = settings::builder();
    let values = [
        ("opt_level", "speed"),
        ("is_pic", &is_for_file.to_string()),
        ("enable_verifier", &verifies.to_string()),
        // A frame larger than a page must not step over the stack's guard.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
        ("unwind_info", "false"),
    ];
    values.into_iter().for_each(|(name, value)| flags.set(name, value).expect("Cranelift has the setting"));
    let builder =
        cranelift_native::builder_with_options(cpu == Cpu::Native).expect("the machine is supported");
    builder.finish(settings::Flags::new(flags)).expect("the settings agree")
}
