//! The vocabulary that every other crate shares. It is plain data, and knows no other part of hako.
//!
//! | Module | Holds |
//! |---|---|
//! | `id` | dense ids, and tables indexed by them |
//! | `liveness` | where in a graph of blocks a value may still be read |
//! | `code_ids` | the ids of a function's routines, loops and expressions |
//! | `operator` | [`UnaryOp`] and [`BinaryOp`] |
//! | `op` | literals, and the operations that the plan, JoinIR and MIR are made of |
//! | `mark` | the steps by which a debugger or a count of lines follows a run |
//! | `tables` | the texts and declarations that those operations name |
//! | `program` | references to functions and boxes, what a box declares, and how a program starts |
//! | `plugin` | what the manifests say of plugins |
//! | `encoding` | paths as an executable holds them |
//! | `room` | how much of the address space stacks may take |
//! | `backend` | the choice of what runs a program |
//! | `run_error` | an error that ended a run |
//! | `violation`, `blame` | how a fault in the compiler itself is reported |
//! | [`mod@print`] | small pieces of every dump |

mod backend;
mod blame;
mod code_ids;
mod encoding;
mod file_use;
mod id;
mod liveness;
mod mark;
mod op;
mod operator;
mod plugin;
pub mod print;
mod program;
mod room;
mod run_error;
mod tables;
mod violation;

pub use backend::{Backend, Tiering};
pub use blame::{Blamed, blame, internal_error_text, panic_message};
pub use code_ids::{LoopId, RoutineId, Site};
pub use encoding::{relative_path, with_paths_relative_to};
pub use file_use::FileUse;
pub use id::{Id, IdVec, Span};
pub use liveness::{LivenessSearch, Read};
pub use mark::{MarkId, MarkRole, Marking};
pub use op::{Literal, Op};
pub use operator::{BinaryOp, UnaryOp};
pub use plugin::{PluginBox, PluginLibrary, PluginMethod, WireType};
pub use program::{
    BoxDecl, EntryPoint, Field, FunctionKey, FunctionKind, FunctionRef, InitStep, ItemRef, Property,
    PropertyKind, Receiver, RoutineRef, Startup, StartupStep,
};
pub use room::{address_space_limit, program_stack_bytes};
pub use run_error::{Place, RunError, TraceFrame};
#[doc(hidden)]
pub use serde;
pub use smol_str::SmolStr as Text;
pub use tables::{
    BuiltinId, ItemId, MessageId, NameForm, Symbols, Tables, TextId, VariableName, Variant, VariantId,
};
pub use violation::Violation;
