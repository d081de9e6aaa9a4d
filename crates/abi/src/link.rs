//! *Links*: the names in compiled code that get a number or an address only when the program is loaded.
//!
//! Optimised code is kept from one run to the next, and written into executables. So it cannot hold the
//! address of a global, or the number of a class. It holds a [`Link`] instead, and each link is *bound* to
//! one word before the code runs.

use std::fmt;
use std::sync::Arc;

use hako_base::{FunctionRef, ItemRef, RoutineRef, Site, Text, Variant};

/// Where an instruction stands in its routine and in those it was inlined into, innermost first.
pub type TracePoint = Vec<(RoutineRef, Site)>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Link {
    // Small numbers. Binding the same links in the same order gives the same ones, in any process.
    /// A constant, as a case of a switch.
    Number(u32),
    Class(ItemRef),
    /// The loader's number for a box, for the helpers that report errors.
    Box(ItemRef),
    Symbol(Text),
    Routine(RoutineRef),
    Variant(Variant),
    /// The places where one piece of code can fail. An executable keeps them in a form of its own.
    Traces(#[serde(skip)] Arc<[TracePoint]>),

    // Words that differ from run to run.
    /// A string too long to be its own word.
    String(Text),
    /// The one instance of a static box.
    Shared(ItemRef),
    /// The one instance of a built-in box, such as `Math`.
    SharedBuiltin(Text),
    /// The closure that stands for a function used as a value.
    FunctionValue(FunctionRef),
    /// The one value of a variant that has no payloads.
    PlainVariant(Variant),
    /// The address of a word in which one access of a routine remembers where in a map it found its key.
    Hint(RoutineRef, u32),
    /// The address of [`TYPE_ANSWERS`](crate::layout::TYPE_ANSWERS) words, which start as 0. Code notes there
    /// which classes have this type.
    TypeAnswers(Text),
    /// The address of a pointer to the maps that hold instances' fields without a slot. They are values, and
    /// an instance's [detail](crate::layout::RECORD_DETAIL) is the position of its own, counted from 1.
    SideStorage,
    /// The address of a global's value.
    Global(ItemRef),
    /// By its place among all built-ins. Only dumps read the name.
    Builtin {
        index: usize,
        name: Text,
    },
    /// The address of these bytes.
    Bytes(Arc<[u8]>),
}

/// Where an emitter finds the word of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// It is known now, and goes into the code.
    Number(u64),
    /// It is at this index of a table of words, which is filled before the code runs.
    Slot(usize),
}

impl Link {
    /// Whether code can hold it as an immediate. Any other link has to be loaded from memory.
    pub fn is_number(&self) -> bool {
        matches!(
            self,
            Link::Number(_)
                | Link::Class(_)
                | Link::Box(_)
                | Link::Symbol(_)
                | Link::Routine(_)
                | Link::Variant(_)
                | Link::Traces(_)
        )
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Link::Number(number) => write!(f, "{number}"),
            Link::Class(item) => write!(f, "class({})", item.name),
            Link::Box(item) => write!(f, "box({})", item.name),
            Link::Symbol(name) => write!(f, "symbol({name})"),
            Link::Routine(routine) => write!(f, "routine({routine})"),
            Link::Variant(variant) => write!(f, "variant({variant})"),
            Link::Traces(_) => f.write_str("traces"),
            Link::String(text) => write!(f, "{text:?}"),
            Link::Shared(item) => write!(f, "shared({})", item.name),
            Link::SharedBuiltin(name) => write!(f, "shared({name})"),
            Link::FunctionValue(function) => write!(f, "function({})", function.key),
            Link::PlainVariant(variant) => write!(f, "{variant}"),
            Link::Hint(_, number) => write!(f, "hint({number})"),
            Link::TypeAnswers(name) => write!(f, "answers({name})"),
            Link::SideStorage => f.write_str("side_storage"),
            Link::Global(item) => write!(f, "global({})", item.name),
            Link::Builtin { name, .. } => write!(f, "builtin({name})"),
            Link::Bytes(bytes) => write!(f, "table({} bytes)", bytes.len()),
        }
    }
}
