//! Where the editor wants the program to stop: at statements, and on errors.

use std::path::PathBuf;

use hako_base::MarkId;
use hako_hir::File;
use hako_loader::Linker;
use hako_runtime::FunctionId;
use hako_vm::Suspended;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Session;
use crate::client::{Answer, Request};
use crate::debuggee::Statement;

#[derive(Deserialize)]
struct SetBreakpointsArguments {
    source: Source,
    #[serde(default)]
    breakpoints: Vec<SourceBreakpoint>,
}

#[derive(Deserialize)]
struct Source {
    #[serde(default)]
    path: PathBuf,
}

#[derive(Deserialize)]
struct SourceBreakpoint {
    line: u32,
    column: Option<u32>,
    condition: Option<String>,
}

#[derive(Deserialize)]
struct SetExceptionBreakpointsArguments {
    /// Some editors send an empty list as null.
    filters: Option<Vec<String>>,
}

#[derive(Default)]
pub(super) struct Breakpoints {
    at_mark: FxHashMap<(FunctionId, MarkId), Vec<Breakpoint>>,
    latest_id: u64,
}

#[derive(Clone)]
struct Breakpoint {
    id: u64,
    file: File,
    condition: Option<String>,
}

/// Which errors stop the program where they are raised.
#[derive(Clone, Copy)]
pub(super) enum ErrorStops {
    Never,
    Uncaught,
    Always,
}

impl ErrorStops {
    pub(super) fn filters() -> Json {
        json!([
            { "filter": "uncaught", "label": "Uncaught errors", "default": true },
            { "filter": "raised", "label": "All errors", "default": false },
        ])
    }
}

impl Session<'_> {
    /// Replaces the breakpoints of one file.
    pub(super) fn set_breakpoints(&self, linker: &Linker<'_>, request: &Request) -> Answer {
        let SetBreakpointsArguments { source, breakpoints: wanted } = request.arguments()?;
        let refusal = |message: &str| json!({ "verified": false, "reason": "failed", "message": message });
        let Some(file) = self.debuggee.file_at(&source.path) else {
            return Ok(
                json!({ "breakpoints": vec![refusal("this file is not part of the program"); wanted.len()] }),
            );
        };
        self.editor_paths.borrow_mut().insert(file, source.path);
        let Breakpoints { at_mark, latest_id } = &mut *self.breakpoints.borrow_mut();
        at_mark.retain(|_, breakpoints| breakpoints[0].file != file);

        let statements = self.debuggee.statements(linker, file);
        let mut answers = Vec::new();
        for breakpoint in wanted {
            let Some(statement) = self.statement_for(&breakpoint, &statements) else {
                answers.push(refusal("no statement starts on or after this line"));
                continue;
            };
            *latest_id += 1;
            let condition = breakpoint.condition.filter(|condition| !condition.trim().is_empty());
            at_mark.entry(statement.mark).or_default().push(Breakpoint { id: *latest_id, file, condition });
            let mut answer = self.place(file, statement.position);
            answer["id"] = (*latest_id).into();
            answer["verified"] = true.into();
            answers.push(answer);
        }
        Ok(json!({ "breakpoints": answers }))
    }

    /// The statement of its line that the column lies in, or else the first that starts after it.
    fn statement_for<'s>(
        &self,
        breakpoint: &SourceBreakpoint,
        statements: &'s [Statement],
    ) -> Option<&'s Statement> {
        let line = breakpoint.line.saturating_sub(self.client.first_line.get());
        let column = breakpoint.column.unwrap_or(0).saturating_sub(self.client.first_column.get());
        let started = statements
            .partition_point(|Statement { position, .. }| (position.line, position.column) <= (line, column));
        let around = statements[..started].last().filter(|statement| statement.position.line == line);
        around.or(statements.get(started))
    }

    pub(super) fn set_error_stops(&self, request: &Request) -> Answer {
        let filters = request.arguments::<SetExceptionBreakpointsArguments>()?.filters.unwrap_or_default();
        let has = |name: &str| filters.iter().any(|filter| filter == name);
        self.error_stops.set(if has("raised") {
            ErrorStops::Always
        } else if has("uncaught") {
            ErrorStops::Uncaught
        } else {
            ErrorStops::Never
        });
        Ok(json!({}))
    }

    /// The ids of the breakpoints that stop the program at the present statement.
    pub(super) fn breakpoints_hit(&self, run: &mut Suspended<'_>) -> Vec<u64> {
        let call = run.call(run.innermost());
        let Some(mut here) = self.breakpoints.borrow().at_mark.get(&(call.function, call.mark)).cloned()
        else {
            return Vec::new();
        };
        here.retain(|breakpoint| {
            breakpoint.condition.as_ref().is_none_or(|condition| self.holds(run, condition))
        });
        here.into_iter().map(|breakpoint| breakpoint.id).collect()
    }

    /// A condition that fails counts as true, so that a mistake in it is seen.
    fn holds(&self, run: &mut Suspended<'_>, condition: &str) -> bool {
        let frame = run.innermost();
        match self.evaluate(run, Some(frame), condition) {
            Ok(value) => value.is_truthy(),
            Err(reason) => {
                self.client.show("console", &format!("the condition `{condition}` failed: {reason}\n"));
                true
            }
        }
    }
}
