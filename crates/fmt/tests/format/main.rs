//! The style, and what formatting must never change.

mod properties;
mod repository;
mod style;
