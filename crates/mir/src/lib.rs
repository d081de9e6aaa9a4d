//! The MIR: the SSA form that every back end starts from.
//!
//! MIR is plain data. It names declarations by file and name, holds no source offsets and knows no
//! database, so two compilations of the same source give equal MIR.

mod blame;
mod control_form;
mod dominators;
mod encoding;
mod function;
mod id;
mod op;
pub mod print;
mod program;
mod tables;
mod verify;
mod violation;

pub use blame::{Blamed, panic_message};
pub use control_form::{ControlForm, IfShape, LoopId, LoopShape};
pub use function::{Block, BlockId, Function, Inst, Phi, Routine, RoutineId, Site, Terminator, Value};
pub use id::{Id, IdVec, Span};
pub use op::{BinaryOp, Literal, Op, UnaryOp};
pub use program::{
    BoxDecl, Entry, Field, FunctionKey, FunctionKind, FunctionRef, InitStep, ItemRef, Program, Property,
    PropertyKind, Receiver, RoutineRef, Startup, StartupStep,
};
#[doc(hidden)]
pub use serde;
pub use smol_str::SmolStr as Text;
pub use tables::{
    BuiltinId, ItemId, MessageId, NameForm, Symbols, Tables, TextId, VariableName, Variant, VariantId,
};
pub use verify::verify;
pub use violation::Violation;
