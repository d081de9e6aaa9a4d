//! Printing, stopping, assertions, the environment and the console.

use std::env::VarError;

use super::call::{Call, done, done_text};
use super::{Builtin, Effect, Owner, Type};
use crate::objects::{Library, State};
use crate::{ErrorBox, ErrorKind, Failure, Outcome, Runtime, Stop, Str, Value};
use Effect::{Prints, World};
use Owner::{Console, Constructor, Function};

const PRINT: &str = "Writes the value's text as a line on standard output.";
const WARN: &str = "Writes `[warn] ` and the value's text as a line on standard error.";
const ERROR: &str = "Writes `[error] ` and the value's text as a line on standard error.";
const READ_LINE: &str = "Reads a line of standard input and drops its ending. Gives null when the input is over. A line that is not UTF-8 raises an `IOError`.";

#[rustfmt::skip]
pub(super) static TABLE: &[Builtin] = &[
    Function.define(&["print", "println"], &["[value]"], Type::Null, PRINT, print).with(Prints),
    Function.define(&["error"], &["value"], Type::Null,
        "Writes `Error: ` and the value's text as a line on standard error. The program carries on.",
        |c| complain(c, "Error: ")).with(Prints),
    Function.define(&["exit"], &["[status]"], Type::Never,
        "Ends the program without running handlers. The status is taken modulo 256, and is 0 if omitted.",
        exit).with(Prints),
    Function.define(&["panic"], &["[value]"], Type::Never,
        "Raises a `Panic` whose message is the value's text, or raises a caught error again.",
        |c| Err(panic(c.runtime, c.args.first().unwrap_or(&"panic".into())))),
    Function.define(&["assert"], &["condition", "[message]"], Type::Null,
        "Raises a `Panic` unless the condition is true.",
        assert),
    Function.define(&["assert_eq"], &["left", "right"], Type::Null,
        "Raises a `Panic` that shows both values unless they are `==`.",
        assert_eq),
    Function.define(&["str"], &["value"], Type::String,
        "The value's text.",
        |c| done(c.text(0)?)),
    Function.define(&["__mir__.log", "__mir__.mark"], &["..."], Type::Null,
        "Ignores its arguments. Upstream's programs use it for tracing.",
        |_| done(())),
    Function.define(&["env.get"], &["name"], Type::Any,
        "The value of an environment variable, or null if it is not set. A value that is not UTF-8 raises an `IOError`.",
        env_get).with(World),
    Function.define(&["env.set"], &["name", "value"], Type::Null,
        "Sets an environment variable for the rest of this run. Null sets it to the empty string.",
        env_set).with(World),
    Function.define(&["env.console.log"], &["value"], Type::Null, PRINT, print).with(Prints),
    Function.define(&["env.console.warn"], &["value"], Type::Null, WARN, warn).with(Prints),
    Function.define(&["env.console.error", "env.error"], &["value"], Type::Null, ERROR, error).with(Prints),
    Function.define(&["env.console.readLine"], &[], Type::Any, READ_LINE, read_line).with(World),

    Constructor.define(&["ConsoleBox", "console"], &[], Type::Library(Console),
        "Standard input, output and error. Its methods also work without `new`.",
        |_| done(Library::new(Console, State::None))),
    Console.define(&["log", "println", "print", "info", "debug"], &["value"], Type::Null, PRINT, print).with(Prints),
    Console.define(&["warn"], &["value"], Type::Null, WARN, warn).with(Prints),
    Console.define(&["error"], &["value"], Type::Null, ERROR, error).with(Prints),
    Console.define(&["readLine"], &[], Type::Any, READ_LINE, read_line).with(World),
    Console.define(&["clear"], &[], Type::Null,
        "Has no effect.",
        |_| done(())),
];

fn print(c: &mut Call<'_>) -> Outcome {
    let text = if c.args.is_empty() { Str::EMPTY } else { c.text(0)? };
    done(c.runtime.print_line(&text.text())?)
}

fn complain(c: &mut Call<'_>, prefix: &str) -> Outcome {
    let text = c.text(0)?;
    done(c.runtime.print_error_line(prefix, &text)?)
}

fn warn(c: &mut Call<'_>) -> Outcome {
    complain(c, "[warn] ")
}

fn error(c: &mut Call<'_>) -> Outcome {
    complain(c, "[error] ")
}

fn read_line(c: &mut Call<'_>) -> Outcome {
    done(c.runtime.read_line()?)
}

fn exit(c: &mut Call<'_>) -> Outcome {
    let status = c.int_or(0, 0)?;
    c.runtime.flush()?;
    Err(c.runtime.stop(Stop::Exit(status as u8)))
}

pub(super) fn panic(runtime: &mut Runtime, value: &Value) -> Failure {
    let error = match value.as_error() {
        Some(caught) => Ok(caught.clone()),
        None => runtime.text(value).map(|message| ErrorBox::new(ErrorKind::Panic, message, None)),
    };
    error.map_or_else(|failure| failure, |error| runtime.stop(Stop::Error(error)))
}

fn assert(c: &mut Call<'_>) -> Outcome {
    match c.args {
        [condition, ..] if condition.is_truthy() => done(()),
        [_] => Err(c.runtime.raise(ErrorKind::Panic, "assertion failed")),
        _ => {
            let message = c.text(1)?;
            Err(c.runtime.raise(ErrorKind::Panic, format_args!("assertion failed: {message}")))
        }
    }
}

fn assert_eq(c: &mut Call<'_>) -> Outcome {
    if c.args[0] == c.args[1] {
        return done(());
    }
    let (left, right) = (c.runtime.quoted_text(&c.args[0])?, c.runtime.quoted_text(&c.args[1])?);
    let look_alike = left == right && c.args[0].is_counted();
    let note = if look_alike { " (objects are equal only if they are the same object)" } else { "" };
    Err(c.runtime.raise(ErrorKind::Panic, format_args!("assertion failed: {left} != {right}{note}")))
}

fn env_get(c: &mut Call<'_>) -> Outcome {
    let name = c.string(0)?;
    if let Some(value) = c.runtime.environment.get(&name) {
        return done(value.clone());
    }
    match std::env::var(&*name.text()) {
        Ok(value) => done_text(&value),
        Err(VarError::NotPresent) => done(()),
        Err(VarError::NotUnicode(_)) => {
            Err(c.fail(ErrorKind::IoError, format_args!("cannot read {name}: its value is not UTF-8")))
        }
    }
}

fn env_set(c: &mut Call<'_>) -> Outcome {
    let name = c.string(0)?;
    let value = if c.args[1].is_null() { Str::EMPTY } else { c.text(1)? };
    c.runtime.environment.try_reserve(1)?;
    c.runtime.environment.insert(name, value);
    done(())
}
