//! The description of every built-in function, constructor and method.
//!
//! This is all that the compiler, the editor and the manual know about a built-in. Its code is in the runtime.
//! An entry reads like this, and no part can be left out:
//!
//! ```text
//! /// Adds an element at the end.
//! Push: Array ["push"] (value: Any) -> Null,
//!     flow: [Appends { value, to: Receiver }], effects: [];
//! ```
//!
//! | Part | Says | See |
//! |---|---|---|
//! | `Push` | how code refers to it: `EntryId::Array(ArrayId::Push)` | [`EntryId`] |
//! | `Array` | what it belongs to | [`Owner`] |
//! | `["push"]` | its usual name, then its aliases | |
//! | `(value: Any)` | its parameters; optional ones follow in brackets | [`Accepts`] |
//! | `-> Null` | its result, and where that comes from | [`Type`] |
//! | `flow` | what it does with the program's values | [`Flow`] |
//! | `effects` | what else it does | [`Effect`] |
//!
//! Machine code trusts these statements without checking, so a false one is a miscompile. The runtime's
//! tests hold every entry against what its code does.

#![forbid(unsafe_code)]

mod entry;
mod flow;
mod lookup;
mod owner;
mod table;

pub use entry::{Accepts, Builtin, Effect, Parameter};
pub use flow::{Flow, Type};
pub use lookup::{
    builtin_method, constructor, extern_name, function, has_method, instance_has_method, is_name,
    is_shared_box, method_id, methods_named, shared_box_owner,
};
pub use owner::{ERROR_FIELDS, Owner};
pub use table::*;
