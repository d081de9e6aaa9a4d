//! Why a command ends early, and the exit status for each reason.

use std::path::Path;
use std::process::ExitCode;
use std::{fmt, io};

use hako_driver::InternalError;

use crate::output;

pub(crate) type CommandResult<T = ExitCode> = Result<T, Failure>;

pub(crate) enum Failure {
    /// Nothing is left to say: the diagnostics have been shown, or nobody is reading.
    Silent,
    Error(String),
    Usage(String),
    Internal(InternalError),
}

impl Failure {
    pub(crate) const INTERNAL_STATUS: u8 = 70;

    pub(crate) fn on(path: &Path, action: &str, reason: impl fmt::Display) -> Failure {
        Failure::Error(format!("cannot {action} {}: {reason}", path.display()))
    }

    /// A closed pipe, as from `| head`, is no news.
    pub(crate) fn of_output(kind: io::ErrorKind, reason: impl fmt::Display) -> Failure {
        if kind == io::ErrorKind::BrokenPipe {
            Failure::Silent
        } else {
            Failure::Error(format!("cannot write the output: {reason}"))
        }
    }

    pub(crate) fn report(self) -> ExitCode {
        let (status, message) = match self {
            Failure::Silent => return ExitCode::FAILURE,
            Failure::Error(message) => (1, format!("error: {message}")),
            Failure::Usage(message) => (2, format!("error: {message}")),
            Failure::Internal(error) => (Failure::INTERNAL_STATUS, error.to_string()),
        };
        output::say(message);
        ExitCode::from(status)
    }
}
