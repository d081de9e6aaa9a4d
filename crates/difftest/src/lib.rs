//! Differential tests and fuzzing. `docs/internals/testing.md` says how to run and extend them.
//!
//! | Module | Job |
//! |---|---|
//! | `generate` | a program for each seed |
//! | `evaluate` | what the program should do |
//! | `compare` | what each back end does, and whether it leaks |
//! | `outside` | the same for executables and other implementations |
//! | `pack` | many small programs in one executable |
//! | [`fuzz`] | damaged sources and manifests, which must not crash the compiler |
//! | `shrink` | a smaller input with the same fault |

mod compare;
mod evaluate;
pub mod fuzz;
mod generate;
mod outside;
mod pack;
mod shrink;

pub use crate::compare::{back_ends, compare, run_counting_leaks};
pub use crate::evaluate::{Watcher, evaluate, evaluate_watched};
pub use crate::generate::{generate, generate_loop};
pub use crate::outside::Outside;
pub use crate::pack::{compare_pack, generate_pack};
pub use crate::shrink::shrink;

/// What every implementation must agree on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Behaviour {
    pub output: String,
    pub status: u8,
    /// The kind of an error that nothing caught.
    pub error: Option<String>,
}

#[derive(Debug)]
pub struct Fault {
    /// One line, which stays the same while the input shrinks.
    pub summary: String,
    pub detail: String,
}

impl Fault {
    fn new(summary: impl Into<String>, detail: impl Into<String>) -> Fault {
        Fault { summary: summary.into(), detail: detail.into() }
    }
}

/// How much of a check an input without a fault went through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    All,
    /// It had errors where those are allowed, or passed the evaluator's bounds.
    Part,
}

pub type Verdict = Result<Reach, Fault>;
