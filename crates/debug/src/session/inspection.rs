//! Answers about a stopped program: its calls, their variables, and what those hold.

use hako_hir::File;
use hako_runtime::{ErrorBox, Value};
use hako_vm::Suspended;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Session;
use crate::client::{Answer, Request};
use crate::values::{indexed_count, parts, preview};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StackTraceArguments {
    start_frame: Option<usize>,
    levels: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ScopesArguments {
    frame_id: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct VariablesArguments {
    variables_reference: usize,
    filter: Option<String>,
    start: Option<usize>,
    count: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EvaluateArguments {
    expression: String,
    frame_id: Option<usize>,
}

/// What an editor can open.
#[derive(Clone)]
enum Container {
    /// Those of the call with this index.
    Locals(usize),
    Globals(File),
    Value(Value),
}

/// It lasts for one stop, as the protocol's references do, and so keeps no value alive once the program goes on.
pub(super) struct Inspection<'a, 'run> {
    session: &'a Session<'a>,
    pub(super) run: &'a mut Suspended<'run>,
    /// A reference is an index plus 1, as a frame's id is, since 0 means none.
    containers: Vec<Container>,
}

/// The protocol asks for all of a list by a count of 0, or by none.
fn at_most(count: Option<usize>) -> usize {
    count.filter(|&count| count > 0).unwrap_or(usize::MAX)
}

impl<'a, 'run> Inspection<'a, 'run> {
    pub(super) fn new(session: &'a Session<'a>, run: &'a mut Suspended<'run>) -> Self {
        Inspection { session, run, containers: Vec::new() }
    }

    pub(super) fn stack_trace(&self, request: &Request) -> Answer {
        let StackTraceArguments { start_frame, levels } = request.arguments()?;
        let frame = |index: usize| {
            let (name, mut frame) = match self.session.debuggee.locate(self.run, index) {
                Some(location) => (location.name(), self.session.place(location.file, location.position)),
                None => ("an expression from the debugger".to_owned(), json!({ "line": 0, "column": 0 })),
            };
            frame["id"] = (index + 1).into();
            frame["name"] = name.into();
            frame
        };
        let innermost_first = (0..=self.run.innermost()).rev();
        let frames: Vec<_> =
            innermost_first.skip(start_frame.unwrap_or(0)).take(at_most(levels)).map(frame).collect();
        Ok(json!({ "stackFrames": frames, "totalFrames": self.run.innermost() + 1 }))
    }

    pub(super) fn scopes(&mut self, request: &Request) -> Answer {
        let index = self.call_index(request.arguments::<ScopesArguments>()?.frame_id)?;
        let locals = self.reference(Container::Locals(index));
        let mut scopes = vec![
            json!({ "name": "Locals", "presentationHint": "locals", "variablesReference": locals, "expensive": false }),
        ];
        if let Some(location) = self.session.debuggee.locate(self.run, index)
            && !self.session.debuggee.globals(location.file).is_empty()
        {
            let globals = self.reference(Container::Globals(location.file));
            scopes.push(json!({ "name": "Globals", "variablesReference": globals, "expensive": false }));
        }
        Ok(json!({ "scopes": scopes }))
    }

    pub(super) fn variables(&mut self, request: &Request) -> Answer {
        let VariablesArguments { variables_reference, filter, start, count } = request.arguments()?;
        let container =
            variables_reference.checked_sub(1).and_then(|index| self.containers.get(index)).cloned();
        let container =
            container.ok_or_else(|| format!("there are no variables {variables_reference} at this stop"))?;
        let is_indexed = matches!(&container, Container::Value(value) if indexed_count(value).is_some());
        if filter.is_some_and(|filter| (filter == "indexed") != is_indexed) {
            return Ok(json!({ "variables": [] }));
        }

        let (debuggee, start, count) = (self.session.debuggee, start.unwrap_or(0), at_most(count));
        let named: Vec<_> = match container {
            Container::Value(value) => parts(self.run.runtime, &value, start..start.saturating_add(count)),
            Container::Locals(index) => {
                let locals = debuggee.variables(self.run, index).into_iter().skip(start).take(count);
                locals.map(|(name, value)| (name.to_string(), value)).collect()
            }
            Container::Globals(file) => {
                let mut globals = Vec::new();
                for item in debuggee.globals(file).into_iter().skip(start).take(count) {
                    let value = self.run.runtime.global(self.run.linker.global(&item)).clone();
                    globals.push((item.name.to_string(), value));
                }
                globals
            }
        };
        let variable = |(name, value): (String, Value)| {
            let mut variable = self.describe("value", value);
            variable["name"] = name.into();
            variable
        };
        let variables: Vec<_> = named.into_iter().map(variable).collect();
        Ok(json!({ "variables": variables }))
    }

    pub(super) fn evaluate(&mut self, request: &Request) -> Answer {
        let EvaluateArguments { expression, frame_id } = request.arguments()?;
        let frame = frame_id.map(|id| self.call_index(id)).transpose()?;
        let value = self.session.evaluate(self.run, frame, &expression)?;
        Ok(self.describe("result", value))
    }

    pub(super) fn describe_error(&self, error: Option<&ErrorBox>) -> Answer {
        let error = error.ok_or("the program has not stopped for an error")?;
        let hint = self.run.runtime.hint(error).map(|hint| format!("; {hint}")).unwrap_or_default();
        Ok(json!({
            "exceptionId": error.kind().name(),
            "description": format!("{}{hint}", error.message()),
            "breakMode": if self.session.will_be_caught(self.run, error) { "always" } else { "unhandled" },
        }))
    }

    /// What a variable and the result of an expression have in common. They differ in the key for the text.
    fn describe(&mut self, text_key: &str, value: Value) -> Json {
        let runtime = &mut *self.run.runtime;
        let mut described = json!({ "type": runtime.type_name(&value).to_string() });
        described[text_key] = preview(runtime, &value).into();
        let has_parts = match indexed_count(&value) {
            Some(count) => {
                described["indexedVariables"] = count.into();
                count > 0
            }
            None => !parts(runtime, &value, 0..1).is_empty(),
        };
        let reference = if has_parts { self.reference(Container::Value(value)) } else { 0 };
        described["variablesReference"] = reference.into();
        described
    }

    fn reference(&mut self, container: Container) -> usize {
        self.containers.push(container);
        self.containers.len()
    }

    fn call_index(&self, frame_id: usize) -> Result<usize, String> {
        let index = frame_id.checked_sub(1).filter(|&index| index <= self.run.innermost());
        index.ok_or_else(|| format!("there is no frame {frame_id} at this stop"))
    }
}
