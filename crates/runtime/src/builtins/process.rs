//! Running other programs.

use std::time::Duration;

use hako_builtins::ProcessId;

use super::Code::{self, WithWorld};
use super::call::{Call, done};
use super::options::Options;
use super::world::{Job, Permit};
use crate::streams::{Charset, Input};
use crate::{Array, ErrorKind, Key, Map, Outcome, Value};

pub(super) const fn code(id: ProcessId) -> Code {
    match id {
        ProcessId::Run => WithWorld(run),
    }
}

fn run(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let known = ["input", "directory", "env", "timeout", "check", "capture", "encoding"];
    let options = Options::of(call, 1, &known)?;
    let encoding = options.text(call, "encoding")?;
    let gives_bytes = encoding.as_ref().is_some_and(|name| &*name.text() == "bytes");
    let charset = call.charset_named(encoding.filter(|_| !gives_bytes))?;
    let (must_succeed, job) = (options.flag(call, "check", false)?, job(call, &options, charset)?);

    let ended = call.run_program(permit, &job)?;

    let program = &job.program;
    if must_succeed && ended.status != 0 {
        let complaint = String::from_utf8_lossy(ended.errors.trim_ascii());
        let colon = if complaint.is_empty() { "" } else { ": " };
        let message = format_args!("{program} failed with status {}{colon}{complaint}", ended.status);
        return Err(call.runtime.raise(ErrorKind::IoError, message));
    }
    let result = Map::with_room(3);
    result.add(Key::string(&"status".into()), Value::int(ended.status.into()))?;
    for (name, bytes) in [("output", ended.output), ("errors", ended.errors)] {
        let value = if gives_bytes {
            Array::from_bytes(&bytes)?.into()
        } else {
            let text = Input::decode(&bytes, charset);
            text.map_err(|cause| call.runtime.cannot(format_args!("read the {name} of {program}"), cause))?
                .into()
        };
        result.add(Key::string(&name.into()), value)?;
    }
    done(result)
}

fn job(call: &mut Call<'_>, options: &Options, charset: Charset) -> Outcome<Job> {
    let command = call.array(0)?;
    let mut words = command.iter().map(|word| word_of(call, &word)).collect::<Outcome<Vec<_>>>()?.into_iter();
    let Some(program) = words.next() else {
        return Err(call.fail(ErrorKind::ValueError, "needs a program's name, not an empty array"));
    };

    let mut variables = Vec::new();
    if let Some(map) = options.get(call, "env", "a Map", |value| value.as_map().cloned())? {
        for (name, value) in map.sorted_entries()? {
            variables
                .push((name.to_string(), if value.is_null() { None } else { Some(word_of(call, &value)?) }));
        }
    }

    let is_input = |value: &Value| (value.is_string() || value.as_array().is_some()).then(|| value.clone());
    let given = options.get(call, "input", "a String or an array of bytes", is_input)?.unwrap_or_default();
    let input = match (given.as_str(), given.as_array()) {
        (Some(text), _) => {
            let bytes = charset.encode_whole(&text.text()).map(|bytes| bytes.into_owned());
            bytes.map_err(|cause| call.runtime.cannot(format_args!("write the input of {program}"), cause))?
        }
        (_, Some(bytes)) => call.bytes_in(bytes)?,
        _ => Vec::new(),
    };

    Ok(Job {
        program,
        arguments: words.collect(),
        directory: options.text(call, "directory")?.map(|path| path.to_string()),
        variables,
        input,
        time_limit: options.count(call, "timeout")?.map(|limit| Duration::from_millis(limit as u64)),
        captures: options.flag(call, "capture", true)?,
    })
}

/// An argument, or a variable's value. A null must not turn into the word "null".
fn word_of(call: &mut Call<'_>, value: &Value) -> Outcome<String> {
    if value.is_null() || value.is_counted() && !value.is_string() {
        let found = call.runtime.describe_type(value);
        return Err(call.fail(
            ErrorKind::TypeError,
            format_args!("can pass a program only Strings and numbers, not {found}"),
        ));
    }
    Ok(call.runtime.text(value)?.to_string())
}
