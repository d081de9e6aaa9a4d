//! Runs an expression while the program is stopped.

use std::time::{Duration, Instant};

use hako_base::RoutineId;
use hako_runtime::{Stop, Value};
use hako_vm::Suspended;

use super::Session;
use crate::expression::Expression;

/// No request is answered meanwhile, so an endless expression would leave the editor with a dead debugger.
const TIME_LIMIT: Duration = Duration::from_secs(5);

impl Session<'_> {
    /// Without a frame, the expression has the names of the entry file, and no variables.
    pub(super) fn evaluate(
        &self,
        run: &mut Suspended<'_>,
        frame: Option<usize>,
        text: &str,
    ) -> Result<Value, String> {
        let location = frame.and_then(|index| self.debuggee.locate(run, index));
        let mut variables = frame.map(|index| self.debuggee.variables(run, index)).unwrap_or_default();
        let me = variables.iter().position(|(name, _)| name == "me").map(|index| variables.remove(index).1);
        variables.retain(|(name, _)| text.contains(name.as_str()));
        let (parameters, arguments): (Vec<_>, Vec<_>) = variables.into_iter().unzip();

        let (file, owner) = match location {
            Some(location) => (location.file, location.function.key.owner.filter(|_| me.is_some())),
            None => (self.debuggee.program.file(&*self.debuggee.db()), None),
        };
        let function =
            self.debuggee.compile(Expression { text: text.to_owned(), file, owner, parameters })?;
        let function = run.linker.function_id(&function, RoutineId::main());

        self.deadline.set(Some(Instant::now() + TIME_LIMIT));
        let result = run.runtime.call_function(function, &me.unwrap_or_default(), &arguments);
        self.deadline.set(None);
        result.map_err(|_| match run.runtime.take_stop().0 {
            Stop::Interrupted => {
                format!("it was stopped, since an expression has {} seconds", TIME_LIMIT.as_secs())
            }
            stop => stop.to_string(),
        })
    }
}
