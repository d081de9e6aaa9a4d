//! The numbers that say what a value is, and how an array keeps its elements.

use hako_builtins::Owner;

use crate::layout::VALUE_SIZE;

/// What the payload of a value is. From `String` on, it points to a counted heap object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u64)]
pub enum Tag {
    /// The payload is 0.
    Null = 0,
    /// The payload is 0 or 1.
    Bool = 1,
    Int = 2,
    Float = 3,
    /// A string of at most seven bytes. Its tag differs from `String` in the low bit only.
    ShortString = 4,
    String = 5,
    Array = 6,
    Map = 7,
    Instance = 8,
    Closure = 9,
    /// The storage of a captured variable, which programs never see as a value.
    Cell = 10,
    Enum = 11,
    Future = 12,
    Weak = 13,
    Error = 14,
    Library = 15,
}

impl Tag {
    /// Whose built-in methods a value with this tag has. `None` for a library box, and for a cell, which is
    /// no value.
    #[inline]
    pub fn owner(self) -> Option<Owner> {
        Some(match self {
            Tag::Null => Owner::Null,
            Tag::Bool => Owner::Bool,
            Tag::Int => Owner::Int,
            Tag::Float => Owner::Float,
            Tag::ShortString | Tag::String => Owner::String,
            Tag::Array => Owner::Array,
            Tag::Map => Owner::Map,
            Tag::Instance => Owner::Instance,
            Tag::Closure => Owner::Closure,
            Tag::Enum => Owner::Enum,
            Tag::Future => Owner::Future,
            Tag::Weak => Owner::Weak,
            Tag::Error => Owner::Error,
            Tag::Cell | Tag::Library => return None,
        })
    }
}

/// How elements are stored. Each unboxed kind but `Byte` has the number of its elements' [`Tag`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub enum ElementKind {
    /// As values.
    Any = 0,
    /// As bytes.
    Bool = 1,
    Int = 2,
    Float = 3,
    /// Integers from 0 to 255, in a byte each. Only built-ins make such an array, and inference then says that
    /// its elements may be null. So code for an array of only Integers never meets one.
    Byte = 16,
}

impl ElementKind {
    /// The size of one element, in bytes.
    #[inline(always)]
    pub fn size(self) -> usize {
        // A `match` would become a jump through a table.
        let is_word = (self == ElementKind::Int) | (self == ElementKind::Float);
        if self == ElementKind::Any {
            VALUE_SIZE
        } else if is_word {
            8
        } else {
            1
        }
    }
}
