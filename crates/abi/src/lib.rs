//! What the optimiser, the emitters and the runtime must agree on, as plain data.
//!
//! Machine code reads the runtime's objects and calls its operations. With the facts stated here, the crates
//! that make such code need not depend on the runtime. The runtime checks its own types against them when it
//! is compiled.
//!
//! | Module | States |
//! |---|---|
//! | `tag` | the numbers that say what a value is |
//! | `kinds` | sets of those tags, and how a value is kept when its tag is partly known |
//! | [`layout`] | the offsets within objects |
//! | [`short_string`] | a string that fits one word |
//! | [`context`] | the offsets within the block through which code reaches everything outside itself |
//! | `convention` | how compiled routines are called |
//! | `helper` | the signatures of the runtime's operations |
//! | `link` | the names in compiled code that only a run can give a number or an address |

pub mod context;
mod convention;
mod helper;
mod kinds;
pub mod layout;
mod link;
pub mod short_string;
mod tag;

pub use convention::{Entry, FAILED, Pair, REGISTER_WORDS};
pub use helper::{Effect, Helper, Pass};
pub use kinds::{Kinds, Repr};
pub use link::{Binding, Link, TracePoint};
pub use tag::{ElementKind, Tag};
