//! The table of built-in functions, constructors and methods.
//!
//! Each entry holds both the description and the implementation, so the compiler, the back ends,
//! the manual and the editor cannot disagree.

mod array;
mod buffer;
mod call;
mod describe;
mod file;
mod functions;
mod index;
mod json;
mod map;
mod math;
mod path;
mod random;
mod regex;
mod string;
mod time;
mod universal;

pub use describe::{Builtin, Effect, Owner, Type};
pub use index::{
    builtin_method, constructor, function, has_method, instance_has_method, is_name, is_shared_box, method,
    shared_box_owner,
};
pub(crate) use index::{is_bindable, method_named, symbol_names};

static TABLES: &[&[Builtin]] = &[
    functions::TABLE,
    universal::TABLE,
    string::TABLE,
    array::TABLE,
    map::TABLE,
    math::TABLE,
    json::TABLE,
    file::TABLE,
    path::TABLE,
    time::TABLE,
    random::TABLE,
    regex::TABLE,
    buffer::TABLE,
];

/// Every built-in, always in the same order.
pub fn all() -> impl Iterator<Item = &'static Builtin> {
    TABLES.iter().copied().flatten()
}
