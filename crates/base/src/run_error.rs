//! An error that ended a run, as plain data. The loader makes it, and tools that know no runtime show it.

use crate::{FunctionRef, RoutineId, Site};

/// An error that nothing caught, or an `Err` that was the program's result.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct RunError {
    /// Such as `TypeError`, or `Err`. Empty when the stack or memory ran out.
    pub kind: String,
    pub message: String,
    /// Advice, such as "did you mean `length`?".
    pub hint: Option<String>,
    /// Innermost first. Of a very long trace, only both ends are kept.
    pub trace: Vec<TraceFrame>,
    /// How many frames were left out between the two ends of a very long trace.
    pub omitted_frames: usize,
}

impl RunError {
    /// For the result `Err(reason)`. Every call has returned by then, so there is no trace.
    pub fn returned(reason: String) -> RunError {
        RunError { kind: "Err".to_owned(), message: reason, hint: None, trace: Vec::new(), omitted_frames: 0 }
    }
}

/// A call that was under way, and how far it had got.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct TraceFrame {
    pub function: FunctionRef,
    pub routine: RoutineId,
    pub site: Site,
}

/// A position in the source, as a trace shows it.
pub struct Place {
    pub path: String,
    pub line: u32,
    pub column: u32,
}
