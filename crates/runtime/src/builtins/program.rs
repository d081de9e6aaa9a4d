//! Printing, stopping, assertions, the environment and the console.

use std::env::VarError;

use hako_builtins::{Owner, ProgramId};

use super::Code::{self, Plain, WithWorld};
use super::call::{Call, done, done_text};
use super::world::Permit;
use crate::objects::{Library, State};
use crate::{ErrorBox, ErrorKind, Failure, Outcome, Runtime, Stop, Str, Value};

pub(super) const fn code(id: ProgramId) -> Code {
    match id {
        ProgramId::Print => Plain(print),
        ProgramId::Error => Plain(|c| complain(c, "Error: ")),
        ProgramId::Exit => Plain(exit),
        ProgramId::Panic => Plain(|c| Err(panic(c.runtime, c.args.first().unwrap_or(&"panic".into())))),
        ProgramId::Assert => Plain(assert),
        ProgramId::AssertEq => Plain(assert_eq),
        ProgramId::Str => Plain(|c| done(c.text(0)?)),
        ProgramId::Ignore => Plain(|_| done(())),
        ProgramId::EnvGet => WithWorld(env_get),
        ProgramId::EnvSet => WithWorld(env_set),
        ProgramId::EnvLog => Plain(print),
        ProgramId::EnvWarn => Plain(warn),
        ProgramId::EnvError => Plain(error),
        ProgramId::EnvReadLine => WithWorld(read_line),
        ProgramId::NewConsole => Plain(|_| done(Library::new(Owner::Console, State::None))),
        ProgramId::ConsoleLog => Plain(print),
        ProgramId::ConsoleWarn => Plain(warn),
        ProgramId::ConsoleError => Plain(error),
        ProgramId::ConsoleReadLine => WithWorld(read_line),
        ProgramId::ConsoleClear => Plain(|_| done(())),
    }
}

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

fn read_line(c: &mut Call<'_>, permit: Permit) -> Outcome {
    let world = c.world(permit);
    done(c.runtime.read_line(world)?)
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
    match error {
        Ok(error) => runtime.stop(Stop::Error(error)),
        Err(failure) => failure,
    }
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

fn env_get(c: &mut Call<'_>, permit: Permit) -> Outcome {
    let name = c.string(0)?;
    if let Some(value) = c.runtime.environment.get(&name) {
        return done(value.clone());
    }
    match c.world(permit).variable(&name.text()) {
        Ok(value) => done_text(&value),
        Err(VarError::NotPresent) => done(()),
        Err(VarError::NotUnicode(_)) => {
            Err(c.fail(ErrorKind::IoError, format_args!("cannot read {name}: its value is not UTF-8")))
        }
    }
}

/// The value stays within the run, which can therefore still be replayed.
fn env_set(c: &mut Call<'_>, _: Permit) -> Outcome {
    let name = c.string(0)?;
    let value = if c.args[1].is_null() { Str::EMPTY } else { c.text(1)? };
    c.runtime.environment.try_reserve(1)?;
    c.runtime.environment.insert(name, value);
    done(())
}
