//! How a run ended, as plain data that outlives its runtime.

use std::io;

use hako_base::RunError;

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct RunSummary {
    /// The exit status of the process.
    pub status: u8,
    /// The text of the entry point's result, if that is null, a Bool, a number or a String, which is quoted.
    pub result: Option<String>,
    /// Why the program failed, or ended before its entry point returned.
    pub stop: Option<EarlyEnd>,
    /// Whether start-up ran to its end, so that the entry point, if there is one, was called.
    pub reached_entry: bool,
    /// Whether the program touched anything outside itself, other than by printing.
    pub used_world: bool,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum EarlyEnd {
    Error(RunError),
    /// The program asked to exit, with [`RunSummary::status`].
    Exit,
    Interrupted,
    OutputFailed {
        kind: io::ErrorKind,
        message: String,
    },
}
