//! How a run ended, as plain data that outlives its runtime.

use std::io;

use hako_mir::{FunctionRef, RoutineId, Site};

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Outcome {
    /// The exit status of the process.
    pub status: u8,
    /// The text of the entry point's result, if that is null, a Bool, a number or a String, which is quoted.
    pub result: Option<String>,
    /// Why the program ended before its entry point returned.
    pub stop: Option<Stop>,
    /// Whether the program touched anything outside itself, other than by printing.
    pub used_world: bool,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Stop {
    Error(RunError),
    /// The program asked to exit, with [`Outcome::status`].
    Exit,
    Interrupted,
    OutputFailed {
        kind: io::ErrorKind,
        message: String,
    },
}

/// An error that nothing caught.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct RunError {
    /// Such as `TypeError`. Empty when the stack or memory ran out.
    pub kind: String,
    pub message: String,
    /// Advice, such as "did you mean `length`?".
    pub hint: Option<String>,
    /// Innermost first. Of a very long trace, only both ends are kept.
    pub trace: Vec<Frame>,
    /// How many frames are missing between those ends.
    pub omitted_frames: usize,
}

/// A call that was under way, and how far it had got.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Frame {
    pub function: FunctionRef,
    pub routine: RoutineId,
    pub site: Site,
}
