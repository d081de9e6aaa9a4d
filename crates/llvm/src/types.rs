//! How LLVM spells types.

use std::fmt::{self, Display};

use hako_base::print::comma_list;
use hako_lir::{Type, Width};

/// What routines and helpers give.
pub(crate) const PAIR: &str = "{ i64, i64 }";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pointers {
    /// `ptr`
    #[default]
    Opaque,
    /// `i64*` and the like, for LLVM 14. It has a flag to accept `ptr`, but its loop analysis then crashes.
    Typed,
}

impl Pointers {
    pub(crate) fn to(self, pointee: impl Display) -> impl Display {
        fmt::from_fn(
            move |f| if self == Pointers::Opaque { f.write_str("ptr") } else { write!(f, "{pointee}*") },
        )
    }
}

pub(crate) fn name(ty: Type) -> &'static str {
    match ty {
        Type::Word => "i64",
        Type::Float => "double",
        Type::WordPair => "<2 x i64>",
        Type::FloatPair => "<2 x double>",
    }
}

/// The type of an access that is less than a word wide.
pub(crate) fn narrow(width: Width) -> Option<&'static str> {
    match width {
        Width::Byte => Some("i8"),
        Width::Half => Some("i16"),
        Width::Int32 => Some("i32"),
        Width::Word => None,
    }
}

pub(crate) fn function(result: &str, words: usize) -> String {
    format!("{result} ({})", comma_list(vec!["i64"; words]))
}
