//! Why a request failed.

use std::fmt;

use hako_base::RunError;
use hako_hir::Module;
use hako_loader::{EarlyEnd, RunSummary};
use hako_queries::{Database, DbProgram};
use hako_runtime::Stop;

/// After `Stopped`, `OutOfMemory`, `StackOverflow`, `Exited` or `Output`, all of the script's state has been freed.
/// The next call starts it afresh.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The script could not be set up: its file cannot be read, for instance.
    Setup(String),
    /// The sources have errors. It holds them as `hako check` shows them.
    Compile(String),
    /// The script has no function of this name that takes so many arguments.
    NoSuchFunction {
        name: String,
        arguments: usize,
    },
    /// An error that the script did not catch, or an `Err` that it returned, whose kind is `Err`.
    Script {
        kind: String,
        message: String,
        /// A line for each call that was under way, innermost first.
        trace: String,
    },
    /// By a [`Stopper`](crate::Stopper).
    Stopped,
    OutOfMemory,
    StackOverflow,
    /// The script called `exit`, or its top-level code returned. The host's process goes on.
    Exited(u8),
    /// What the script printed could not be written.
    Output(String),
    /// A panic has passed through the script, which cannot be used again.
    Poisoned,
}

impl Error {
    /// For a run or a call that did not come to its end.
    pub(crate) fn of(db: &Database, program: Module, summary: &RunSummary) -> Error {
        match &summary.stop {
            Some(EarlyEnd::Error(error)) if error.kind.is_empty() => {
                if error.message == Stop::StackOverflow.to_string() {
                    Error::StackOverflow
                } else {
                    Error::OutOfMemory
                }
            }
            Some(EarlyEnd::Error(error @ RunError { kind, message, .. })) => {
                let trace =
                    error.trace_text(|frame| DbProgram { db, program }.place(&frame.function, frame.site));
                Error::Script { kind: kind.clone(), message: message.clone(), trace }
            }
            Some(EarlyEnd::Interrupted) => Error::Stopped,
            Some(EarlyEnd::OutputFailed { message, .. }) => Error::Output(message.clone()),
            Some(EarlyEnd::Exit) | None => Error::Exited(summary.status),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Setup(text) | Error::Compile(text) => f.write_str(text),
            Error::NoSuchFunction { name, arguments } => {
                write!(
                    f,
                    "the script has no function `{name}` for {}",
                    hako_hir::counted(*arguments as u32, "argument")
                )
            }
            Error::Script { kind, message, trace } => {
                f.write_str(format!("{kind}: {message}\n{trace}").trim_end())
            }
            Error::Stopped => f.write_str("the script was stopped"),
            Error::OutOfMemory => f.write_str("the script ran out of memory"),
            Error::StackOverflow => f.write_str("the script's stack overflowed"),
            Error::Exited(status) => write!(f, "the script exited with status {status}"),
            Error::Output(cause) => write!(f, "cannot write the script's output: {cause}"),
            Error::Poisoned => f.write_str("a panic has ended the script"),
        }
    }
}

impl std::error::Error for Error {}
