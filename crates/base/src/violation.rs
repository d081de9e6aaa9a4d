//! What the verifier of any IR gives when a rule is broken.

use std::fmt;

/// A broken invariant: a bug in the compiler, never in the user's program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub invariant: &'static str,
    pub detail: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invariant {} is broken: {}", self.invariant, self.detail)
    }
}

impl std::error::Error for Violation {}

/// Returns a [`Violation`] of the named invariant unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($invariant:expr, $condition:expr, $($detail:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Violation { invariant: $invariant, detail: format!($($detail)+) });
        }
    }};
}
