//! What native code needs at run time, whether it was compiled just now or is part of an executable.
//!
//! | Module | Job |
//! |---|---|
//! | `kinds` | how a value is kept when its type is partly known |
//! | `convention` | how routines are called, from each other and from Rust |
//! | `context` | the block of memory through which code reaches everything outside itself |
//! | `helpers` | the runtime's operations as C functions |
//! | `link` | the program's names, and the numbers and addresses that they have in one run |

mod context;
mod convention;
mod helpers;
mod kinds;
mod link;

pub use context::Context;
pub use convention::{Entry, FAILED, Pair, REGISTER_WORDS, call_native, values_from_words};
pub use helpers::{Effect, Helper, Pass, binary_op_code, unary_op_code};
pub use kinds::{Kinds, Repr};
pub use link::{Binder, Binding, Link, TracePoint};
