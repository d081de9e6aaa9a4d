//! The language's operations on values of any type, mostly as methods of [`crate::Runtime`].

mod calls;
mod equality;
mod fields;
mod finalise;
mod operators;
mod text;
mod types;

pub(crate) use fields::COMPUTED;
pub use operators::{BinaryOp, UnaryOp};
pub use text::text_method_names;
