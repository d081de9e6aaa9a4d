//! An error that ended a run, as plain data. The loader makes it, and tools that know no runtime show it.

use crate::{FunctionRef, RoutineId, Site, push_line};

/// How many frames a long trace shows at each end.
const FRAMES_AT_EACH_END: usize = 10;

/// An error that nothing caught, or an `Err` that was the program's result.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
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

    /// The line `Kind: message`.
    pub fn headline(&self) -> String {
        format!("{}: {}\n", if self.kind.is_empty() { "error" } else { &self.kind }, self.message)
    }

    /// A line for each call, or for those at both ends if there are many.
    pub fn trace_text(&self, place: impl Fn(&TraceFrame) -> Option<Place>) -> String {
        let mut out = String::new();
        let is_long = self.omitted_frames > 0 || self.trace.len() > 2 * FRAMES_AT_EACH_END + 1;
        let hidden = if is_long {
            FRAMES_AT_EACH_END..self.trace.len().saturating_sub(FRAMES_AT_EACH_END)
        } else {
            0..0
        };
        for (index, frame) in self.trace.iter().enumerate() {
            if is_long && index == hidden.start {
                push_line!(out, "  ... {} more calls", hidden.len() + self.omitted_frames);
            }
            if !hidden.contains(&index)
                && let Some(Place { path, line, column }) = place(frame)
            {
                let closure = if frame.routine == RoutineId::main() { "" } else { "a closure in " };
                push_line!(out, "  at {closure}{} ({path}:{line}:{column})", frame.function.key.plain_name());
            }
        }
        out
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
