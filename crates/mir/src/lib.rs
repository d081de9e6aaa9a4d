//! The MIR: the SSA form that every back end starts from.
//!
//! MIR is plain data. It names declarations by file and name, holds no source offsets and knows no
//! database, so two compilations of the same source give equal MIR.

mod control_form;
mod dominators;
mod function;
mod loop_facts;
pub mod print;
mod source;
mod split;
mod verify;

pub use control_form::{ControlForm, IfShape, LoopShape};
pub use function::{Block, BlockId, Function, Inst, Phi, Routine, Terminator, Value};
pub use loop_facts::{Counter, LoopFacts, LoopPattern, PromotionKind, UpdateKind};
pub use source::Program;
pub use split::split_huge_routines;
pub use verify::verify;
