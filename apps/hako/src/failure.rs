//! Why a command ends early, and the exit status for each reason.

use std::path::Path;
use std::{fmt, io};

use hako_driver::InternalError;

use crate::output;

pub(crate) type CommandResult<T = Status> = Result<T, Failure>;

/// The process's exit status.
#[derive(Clone, Copy)]
pub(crate) struct Status(pub(crate) u8);

impl Status {
    pub(crate) const SUCCESS: Status = Status(0);
    pub(crate) const FAILURE: Status = Status(1);
    pub(crate) const USAGE: Status = Status(2);
    pub(crate) const INTERNAL_ERROR: Status = Status(hako_process::INTERNAL_ERROR);
}

pub(crate) enum Failure {
    /// Nothing is left to say: the diagnostics have been shown, or nobody is reading.
    Silent,
    Error(String),
    Usage(String),
    Internal(InternalError),
}

impl Failure {
    pub(crate) fn on(path: &Path, action: &str, reason: impl fmt::Display) -> Failure {
        Failure::Error(format!("cannot {action} {}: {reason}", path.display()))
    }

    /// For an error that says all by itself.
    pub(crate) fn plain(error: impl fmt::Display) -> Failure {
        Failure::Error(error.to_string())
    }

    pub(crate) fn of_output(kind: io::ErrorKind, reason: impl fmt::Display) -> Failure {
        hako_process::unwritable_output(kind, reason).map_or(Failure::Silent, Failure::Error)
    }

    pub(crate) fn report(self) -> Status {
        let (status, message) = match self {
            Failure::Silent => return Status::FAILURE,
            Failure::Error(message) => (Status::FAILURE, format!("error: {message}")),
            Failure::Usage(message) => (Status::USAGE, format!("error: {message}")),
            Failure::Internal(error) => (Status::INTERNAL_ERROR, error.to_string()),
        };
        output::say(message);
        status
    }
}
