//! Where the program stops next, if no breakpoint comes first.

use hako_runtime::FunctionId;
use hako_syntax::Utf16Position;
use hako_vm::Suspended;

use crate::Debuggee;

#[derive(Clone, Copy)]
pub(super) enum Goal {
    End,
    /// With the reason to give for the stop.
    NextStatement(&'static str),
    Step(Step, Origin),
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    In,
    Over,
    Out,
}

/// Where a step began.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    call_number: u64,
    function: FunctionId,
    position: Option<Utf16Position>,
}

impl Goal {
    pub(super) fn after(step: Step, debuggee: &Debuggee, run: &Suspended<'_>) -> Goal {
        let call = run.call(run.innermost());
        let position = debuggee.locate(run, run.innermost()).map(|location| location.position);
        Goal::Step(step, Origin { call_number: call.number, function: call.function, position })
    }

    /// The reason to stop at the present statement, if there is one.
    pub(super) fn reached(self, debuggee: &Debuggee, run: &Suspended<'_>) -> Option<&'static str> {
        let locate = || debuggee.locate(run, run.innermost());
        let (step, origin) = match self {
            Goal::End => return None,
            Goal::NextStatement(reason) => return locate().map(|_| reason),
            Goal::Step(step, origin) => (step, origin),
        };
        // A call that is older than the first and still under way is one of its callers.
        let call = run.call(run.innermost());
        let may_stop = match step {
            Step::In => true,
            Step::Over => call.number <= origin.call_number,
            Step::Out => call.number < origin.call_number,
        };
        if !may_stop {
            return None;
        }
        // A step is a line. But going back on the line means that a loop has gone round.
        let position = locate()?.position;
        let is_same_call = (call.number, call.function) == (origin.call_number, origin.function);
        let is_later_on_line =
            |start: Utf16Position| position.line == start.line && position.column > start.column;
        if is_same_call && origin.position.is_some_and(is_later_on_line) { None } else { Some("step") }
    }
}
