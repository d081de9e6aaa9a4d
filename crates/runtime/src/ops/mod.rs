//! The language's operations on values of any type, mostly as methods of [`crate::Runtime`].

mod calls;
mod contents;
mod difference;
mod equality;
mod fields;
mod finalise;
mod inspect;
mod operators;
mod text;
mod types;

pub use contents::Contents;
pub(crate) use inspect::USUAL_DEPTH;
pub use operators::Arithmetic;
