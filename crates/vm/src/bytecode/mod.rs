//! The instructions, their layout in memory, and their text.

mod code;
mod heat;
mod instr;
mod listing;
mod operand;

pub(crate) use code::{Assembler, Code, HeapConstant, Origin};
pub(crate) use heat::Heat;
pub(crate) use instr::{Construction, Epoch, Instr, SharedCall};
pub(crate) use listing::listing;
pub(crate) use operand::{Arg, Args, FieldCache, Reg, Selector, Src, Target, Test};
