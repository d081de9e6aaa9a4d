//! The language's operations on values of any type, mostly as methods of [`crate::Runtime`].

mod calls;
mod equality;
mod fields;
mod finalise;
mod operators;
mod text;
mod types;

pub use operators::Arithmetic;
