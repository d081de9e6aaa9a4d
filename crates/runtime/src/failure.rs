//! How an operation fails: a token for the caller, and the details in the [`Runtime`].
//!
//! An error inside every `Result` would make each operation return through memory. So a failing operation
//! leaves its reason, a [`Stop`], *pending* in the runtime, and returns a [`Failure`], which has no size.
//! Callers pass that on with `?` until a handler catches the error, or the run ends and takes the stop.

use std::collections::TryReserveError;
use std::{fmt, io, mem};

use crate::{ErrorBox, FunctionId, Runtime, Str};

/// Says that the [`Runtime`] has a pending [`Stop`]. It has no size, so an [`Outcome`] fits two
/// registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failure(());

impl Failure {
    /// For an engine that passes on a failure which native code reported as a status.
    pub const PENDING: Failure = Failure(());
    /// Objects cannot reach the runtime, so a failure with no recorded stop means this one.
    pub const OUT_OF_MEMORY: Failure = Failure(());
}

impl From<TryReserveError> for Failure {
    fn from(_: TryReserveError) -> Failure {
        Failure::OUT_OF_MEMORY
    }
}

pub type Outcome<T = crate::Value> = Result<T, Failure>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    TypeError,
    NameError,
    IndexError,
    ValueError,
    DivisionByZero,
    MatchError,
    StateError,
    IoError,
    Panic,
}

impl ErrorKind {
    /// The name that programs use.
    pub fn name(self) -> &'static str {
        match self {
            ErrorKind::TypeError => "TypeError",
            ErrorKind::NameError => "NameError",
            ErrorKind::IndexError => "IndexError",
            ErrorKind::ValueError => "ValueError",
            ErrorKind::DivisionByZero => "DivisionByZero",
            ErrorKind::MatchError => "MatchError",
            ErrorKind::StateError => "StateError",
            ErrorKind::IoError => "IOError",
            ErrorKind::Panic => "Panic",
        }
    }
}

/// Why a program is unwinding. Handlers run only for `Error`.
#[derive(Debug)]
pub enum Stop {
    Error(ErrorBox),
    Exit(u8),
    /// A top-level `return`, with its result.
    Halt(crate::Value),
    Interrupted,
    StackOverflow,
    OutOfMemory,
    /// Standard output could not be written.
    Output(io::Error),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Stop::Error(error) => error.fmt(f),
            Stop::Exit(status) => write!(f, "exit with status {status}"),
            Stop::Halt(result) => write!(f, "return of {result:?}"),
            Stop::Interrupted => f.write_str("interrupted"),
            Stop::StackOverflow => f.write_str("stack overflow"),
            Stop::OutOfMemory => f.write_str("out of memory"),
            Stop::Output(error) => write!(f, "cannot write the output: {error}"),
        }
    }
}

/// A place in a function. What `site` counts is up to the engine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    pub function: FunctionId,
    pub site: u32,
}

/// The frames that a failure has passed, innermost first. A long trace loses its middle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    frames: Vec<Frame>,
    omitted: usize,
}

impl Trace {
    /// How many frames come before those left out.
    pub const INNER: usize = 16;
    const OUTER: usize = 8;

    fn push(&mut self, frame: Frame) {
        if self.frames.len() == Trace::INNER + Trace::OUTER {
            self.frames.remove(Trace::INNER);
            self.omitted += 1;
        }
        self.frames.push(frame);
    }

    /// The inner frames, the number left out after them, and the outer frames.
    pub fn parts(&self) -> (&[Frame], usize, &[Frame]) {
        let (inner, outer) = self.frames.split_at(self.frames.len().min(Trace::INNER));
        (inner, self.omitted, outer)
    }
}

#[derive(Default)]
pub(crate) struct Pending {
    stop: Option<Stop>,
    trace: Trace,
    /// The trace already has the frame that will be added next.
    is_resumed: bool,
}

impl Runtime {
    #[cold]
    pub fn stop(&mut self, stop: Stop) -> Failure {
        let trace = match &stop {
            Stop::Error(error) => error.trace().borrow().clone(),
            _ => Trace::default(),
        };
        self.pending = Pending { stop: Some(stop), trace, is_resumed: false };
        Failure::PENDING
    }

    /// Raises a new error.
    #[cold]
    pub fn raise(&mut self, kind: ErrorKind, message: impl fmt::Display) -> Failure {
        let mut text = Str::EMPTY;
        match text.push_fmt(format_args!("{message}")) {
            Ok(()) => self.stop(Stop::Error(ErrorBox::new(kind, text, None))),
            Err(out_of_memory) => out_of_memory,
        }
    }

    /// Sends a caught error on from the function that caught it, as after a `cleanup`. The trace
    /// keeps the place where that function first failed, and ignores the next `add_frame`.
    #[cold]
    pub fn resume(&mut self, error: ErrorBox) -> Failure {
        let failure = self.stop(Stop::Error(error));
        self.pending.is_resumed = true;
        failure
    }

    /// Extends the pending trace. An engine calls it where an instruction fails, before it looks
    /// for a handler.
    #[cold]
    pub fn add_frame(&mut self, function: FunctionId, site: u32) {
        if !mem::take(&mut self.pending.is_resumed) {
            self.pending.trace.push(Frame { function, site });
        }
    }

    /// Whether what is pending is for a handler.
    pub fn can_catch(&self) -> bool {
        matches!(self.pending.stop, Some(Stop::Error(_)))
    }

    /// Takes the pending error for a handler. A stop that cannot be caught stays pending.
    pub fn catch(&mut self) -> Option<ErrorBox> {
        let Some(Stop::Error(error)) = self.pending.stop.take_if(|stop| matches!(stop, Stop::Error(_)))
        else {
            return None;
        };
        error.trace().replace(mem::take(&mut self.pending).trace);
        Some(error)
    }

    /// Takes what is pending after a [`Failure`] has reached the top.
    pub fn take_stop(&mut self) -> (Stop, Trace) {
        let Pending { stop, trace, .. } = mem::take(&mut self.pending);
        (stop.unwrap_or(Stop::OutOfMemory), trace)
    }
}
