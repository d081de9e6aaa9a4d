//! One run under the debugger. This file decides when the program stops, and waits while it does.
//!
//! | Module | Job |
//! |---|---|
//! | `breakpoints` | the requests that say where to stop |
//! | `stepping` | where a step ends |
//! | `inspection` | the stack and the variables of a stopped program |
//! | `evaluation` | running an expression in a frame |

mod breakpoints;
mod evaluation;
mod inspection;
mod stepping;

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::time::Instant;

use hako_base::MarkRole;
use hako_hir::File;
use hako_loader::Linker;
use hako_runtime::{ErrorBox, Outcome, Stop, Value};
use hako_syntax::Utf16Position;
use hako_vm::{Observer, Suspended};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use self::breakpoints::{Breakpoints, ErrorStops};
use self::inspection::Inspection;
use self::stepping::{Goal, Step};
use crate::Debuggee;
use crate::client::{Answer, Client, Request};

/// A program has one thread.
const THREAD_ID: u32 = 1;

pub(crate) fn capabilities() -> Json {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsDelayedStackTraceLoading": true,
        "supportsEvaluateForHovers": true,
        "supportsExceptionInfoRequest": true,
        "exceptionBreakpointFilters": ErrorStops::filters(),
    })
}

pub(crate) struct Session<'a> {
    client: &'a Client,
    debuggee: &'a Debuggee,
    breakpoints: RefCell<Breakpoints>,
    error_stops: Cell<ErrorStops>,
    goal: Cell<Goal>,
    /// The error that the program last stopped for. The VM reports it again for each built-in that it passes through.
    shown_error: RefCell<Value>,
    /// While an expression runs, when it has to be over. The program stops nowhere meanwhile.
    deadline: Cell<Option<Instant>>,
    /// Each file's path as the editor gave it. Under its canonical path, the editor might open it a second time.
    editor_paths: RefCell<FxHashMap<File, PathBuf>>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(
        client: &'a Client,
        debuggee: &'a Debuggee,
        entry: &Path,
        stops_on_entry: bool,
    ) -> Session<'a> {
        let entry_path = debuggee.file_at(entry).zip(std::path::absolute(entry).ok());
        Session {
            client,
            debuggee,
            breakpoints: RefCell::default(),
            error_stops: Cell::new(ErrorStops::Uncaught),
            goal: Cell::new(if stops_on_entry { Goal::NextStatement("entry") } else { Goal::End }),
            shown_error: RefCell::default(),
            deadline: Cell::new(None),
            editor_paths: RefCell::new(entry_path.into_iter().collect()),
        }
    }

    /// Lets the editor set its breakpoints. `None` if it leaves instead.
    pub(crate) fn configure(&self, linker: &Linker<'_>) -> Option<()> {
        self.client.event("initialized", json!({}));
        loop {
            let request = self.client.next_request()?;
            self.client.respond(&request, self.answer(linker, &request));
            if request.command == "configurationDone" {
                return Some(());
            }
        }
    }

    /// For the requests that do not need the program to be stopped.
    fn answer(&self, linker: &Linker<'_>, request: &Request) -> Answer {
        match request.command.as_str() {
            "setBreakpoints" => self.set_breakpoints(linker, request),
            "setExceptionBreakpoints" => self.set_error_stops(request),
            "threads" => Ok(json!({ "threads": [{ "id": THREAD_ID, "name": "main" }] })),
            "configurationDone" => Ok(json!({})),
            "pause" => {
                self.goal.set(Goal::NextStatement("pause"));
                Ok(json!({}))
            }
            "continue" | "next" | "stepIn" | "stepOut" | "stackTrace" | "scopes" | "variables"
            | "evaluate" | "exceptionInfo" => Err("notStopped".to_owned()),
            command => Err(format!("hako does not support `{command}` here")),
        }
    }

    /// Tells the editor that the program has stopped, and answers it until it lets the program go on. `event` has
    /// the reason.
    fn stop(&self, run: &mut Suspended<'_>, mut event: Json, error: Option<&ErrorBox>) -> Outcome<()> {
        event["threadId"] = THREAD_ID.into();
        event["allThreadsStopped"] = true.into();
        self.client.event("stopped", event);

        let mut inspection = Inspection::new(self, run);
        loop {
            let Some(request) = self.client.next_request() else {
                return Err(inspection.run.runtime.stop(Stop::Interrupted));
            };
            let step = |step| Goal::after(step, self.debuggee, inspection.run);
            let goal = match request.command.as_str() {
                "continue" => Some(Goal::End),
                "next" => Some(step(Step::Over)),
                "stepIn" => Some(step(Step::In)),
                "stepOut" => Some(step(Step::Out)),
                _ => None,
            };
            if let Some(goal) = goal {
                self.goal.set(goal);
                self.client.respond(&request, Ok(json!({})));
                return Ok(());
            }
            let answer = match request.command.as_str() {
                "stackTrace" => inspection.stack_trace(&request),
                "scopes" => inspection.scopes(&request),
                "variables" => inspection.variables(&request),
                "evaluate" => inspection.evaluate(&request),
                "exceptionInfo" => inspection.describe_error(error),
                _ => self.answer(inspection.run.linker, &request),
            };
            self.client.respond(&request, answer);
        }
    }

    /// Whether a call that is under way has a `catch` for the error. A `cleanup` block only delays it.
    fn will_be_caught(&self, run: &Suspended<'_>, error: &ErrorBox) -> bool {
        let mut locations = (0..=run.innermost()).rev().filter_map(|index| self.debuggee.locate(run, index));
        locations.any(|location| location.catches(error.kind().name()))
    }

    /// The `source`, `line` and `column` of a frame or breakpoint.
    fn place(&self, file: File, position: Utf16Position) -> Json {
        let editor_path = self.editor_paths.borrow().get(&file).cloned();
        let path = editor_path.unwrap_or_else(|| file.path(&*self.debuggee.db()).to_path_buf());
        let name = path.file_name().unwrap_or_default();
        json!({
            "source": { "name": name.to_string_lossy(), "path": path.to_string_lossy() },
            "line": position.line + self.client.first_line.get(),
            "column": position.column + self.client.first_column.get(),
        })
    }
}

impl Observer for Session<'_> {
    fn at_statement(&self, run: &mut Suspended<'_>, _: MarkRole) -> Outcome<()> {
        if let Some(deadline) = self.deadline.get() {
            return if Instant::now() < deadline { Ok(()) } else { Err(run.runtime.stop(Stop::Interrupted)) };
        }
        while let Some(request) = self.client.waiting_request() {
            self.client.respond(&request, self.answer(run.linker, &request));
            // What follows a pause may be meant for the stopped program.
            if request.command == "pause" {
                break;
            }
        }
        run.runtime.poll()?;

        let hit = self.breakpoints_hit(run);
        if !hit.is_empty() {
            return self.stop(run, json!({ "reason": "breakpoint", "hitBreakpointIds": hit }), None);
        }
        match self.goal.get().reached(self.debuggee, run) {
            Some(reason) => self.stop(run, json!({ "reason": reason }), None),
            None => Ok(()),
        }
    }

    fn at_error(&self, run: &mut Suspended<'_>, error: &ErrorBox) -> Outcome<()> {
        let value = Value::from(error.clone());
        if self.deadline.get().is_some() || self.shown_error.borrow().is_identical(&value) {
            return Ok(());
        }
        let stops = match self.error_stops.get() {
            ErrorStops::Never => false,
            ErrorStops::Uncaught => !self.will_be_caught(run, error),
            ErrorStops::Always => true,
        };
        if !stops {
            return Ok(());
        }
        self.shown_error.replace(value);
        self.stop(run, json!({ "reason": "exception", "text": error.to_string() }), Some(error))
    }
}
