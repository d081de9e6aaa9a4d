//! A map of options, as the last argument of a built-in.

use std::fmt::Display;

use super::call::Call;
use crate::{ErrorKind, Failure, Outcome, Str, Value};

pub(super) struct Options(Vec<(Str, Value)>);

impl Options {
    /// Argument `index`, if it is given. A key that is not `known` raises an error, since it is mostly misspelled.
    pub(super) fn of(call: &mut Call<'_>, index: usize, known: &[&str]) -> Outcome<Options> {
        if index >= call.args.len() {
            return Ok(Options(Vec::new()));
        }
        let entries = call.typed(index, "a Map", Value::as_map)?.sorted_entries()?;
        if let Some((unknown, _)) = entries.iter().find(|(name, _)| !known.contains(&&*name.text())) {
            let problem = format_args!("has no option `{unknown}`, only `{}`", known.join("`, `"));
            return Err(call.fail(ErrorKind::ValueError, problem));
        }
        Ok(Options(entries))
    }

    /// The option as `select` finds it, or an error that says what was `expected`. Null counts as not given.
    pub(super) fn get<T>(
        &self,
        call: &mut Call<'_>,
        name: &str,
        expected: &str,
        select: impl FnOnce(&Value) -> Option<T>,
    ) -> Outcome<Option<T>> {
        let given = self.0.iter().find(|(key, value)| &*key.text() == name && !value.is_null());
        given.map(|(_, value)| select(value).ok_or_else(|| wrong(call, name, expected, value))).transpose()
    }

    pub(super) fn flag(&self, call: &mut Call<'_>, name: &str, default: bool) -> Outcome<bool> {
        Ok(self.get(call, name, "a Bool", Value::as_bool)?.unwrap_or(default))
    }

    pub(super) fn count(&self, call: &mut Call<'_>, name: &str) -> Outcome<Option<usize>> {
        self.get(call, name, "an Integer from 0 up", |value| value.as_int()?.try_into().ok())
    }

    pub(super) fn text(&self, call: &mut Call<'_>, name: &str) -> Outcome<Option<Str>> {
        self.get(call, name, "a String", |value| value.as_str().cloned())
    }
}

fn wrong(call: &mut Call<'_>, name: &str, expected: impl Display, value: &Value) -> Failure {
    let is_plain = value.is_string() || !value.is_counted();
    let found = if is_plain { format!("{value:?}") } else { call.runtime.describe_type(value).to_string() };
    call.fail(ErrorKind::ValueError, format_args!("needs {expected} for the option `{name}`, not {found}"))
}
