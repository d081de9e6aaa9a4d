//! What an emitter needs to make an object file.

use hako_abi::Binding;
use hako_base::{IdVec, RoutineRef};

use crate::{Function, LinkId};

/// Zeroed room for a context, followed by the words of the links that are bound to slots.
pub const CONTEXT_SYMBOL: &str = "hako_context";
/// The address of each routine of the program.
pub const ENTRIES_SYMBOL: &str = "hako_entries";

/// The routines of one object file. Symbols hold only ASCII letters, digits, `_` and `.`.
pub struct Object<'a> {
    pub routines: Vec<ObjectRoutine<'a>>,
    /// How many words there are for [`Binding::Slot`].
    pub slots: usize,
    pub extent: Extent<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent<'a> {
    /// The file has all routines, and defines [`CONTEXT_SYMBOL`] and [`ENTRIES_SYMBOL`].
    WholeProgram,
    /// The file defines only its routines. Others have the context, the remaining routines, and the symbol
    /// `slots`, at which this file's slots start.
    Part { slots: &'a str },
}

pub struct ObjectRoutine<'a> {
    pub name: &'a RoutineRef,
    pub symbol: &'a str,
    pub lir: &'a Function,
    pub links: &'a IdVec<LinkId, BoundLink<'a>>,
}

#[derive(Clone, Copy, Hash)]
pub struct BoundLink<'a> {
    pub binding: Binding,
    /// The symbol to call, if the link is a routine.
    pub callee: Option<&'a str>,
}

/// The processors that machine code has to run on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cpu {
    /// All of this architecture.
    #[default]
    Generic,
    /// Those that have all the instructions of this machine's.
    Native,
}
