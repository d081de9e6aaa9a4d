//! Ties symbolic MIR to a runtime.

mod outcome;

pub use outcome::{Frame, Outcome, RunError, Stop};
