//! Values, built-ins and errors of running Hakorune programs.
//!
//! The runtime knows no compiler. An [`Engine`] (the VM or native code) runs the program's own
//! functions, and calls a [`Runtime`] for everything that the language defines about values.
//!
//! | Module | Job |
//! |---|---|
//! | `value` | the two-word [`Value`] |
//! | `heap` | allocation, reference counts and the cycle collector |
//! | `objects` | one safe handle for each kind of heap object |
//! | `ops` | operators, text, fields, calls and finalising, as methods of [`Runtime`] |
//! | `chore` | what a thread is doing besides running the program, for profiles |
//! | [`builtins`] | the code of the built-in functions and methods, which `hako_builtins` describes |
//! | `streams` | reading and writing files, pipes and the standard streams |
//! | `plugins` | boxes that live in shared libraries |
//! | `csv` | splitting text into rows and cells, and joining them |
//! | [`replace`] | giving a file new contents, so that it is never seen half written |
//! | [`layout`] | proof that objects are laid out as `hako_abi` says, and the heap as machine code calls it |
//!
//! `docs/internals/runtime.md` lists the invariants.

pub mod builtins;
mod chore;
mod class;
mod csv;
mod failure;
mod heap;
mod host;
pub mod layout;
mod objects;
mod ops;
mod output_buffer;
mod plugins;
pub mod replace;
mod runtime;
mod streams;
mod symbol;
mod value;

pub use builtins::permissions::Permissions;
pub use chore::{Chore, ChoreGuard};
pub use class::{
    ClassId, ClassSpec, FunctionId, Method, Property, PropertyKind, Slot, VariantId, VariantSpec,
};
pub use failure::{ErrorKind, Failure, Frame, Outcome, Stop, Trace};
pub use hako_abi::{ElementKind, Tag};
pub use heap::{
    HeapOptions, MAX_HEAP_BYTES, collect_cycles, configure_heap, heap_bytes, live_objects, recover_heap,
    set_heap_limit, when_heap_has_shrunk,
};
pub use host::{Console, FileListener, Host, HostFunctions};
pub use objects::{
    Array, Closure, EnumValue, ErrorBox, Future, Instance, Key, MAX_SLOTS, Map, Str, Text, VarCell, Weak,
};
pub use ops::{Arithmetic, Contents};
pub use output_buffer::{OutputBuffer, OutputRescue};
pub use runtime::{Definitions, Engine, Runtime};
pub use streams::{finish_files_before_dying, when_files_need_rescue};
pub use symbol::Symbol;
pub use value::Value;
