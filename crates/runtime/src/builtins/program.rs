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
        ProgramId::Error => Plain(|call| complain(call, "Error: ")),
        ProgramId::Exit => Plain(exit),
        ProgramId::Panic => {
            Plain(|call| Err(panic(call.runtime, call.args.first().unwrap_or(&"panic".into()))))
        }
        ProgramId::Assert => Plain(assert),
        ProgramId::AssertEq => Plain(assert_eq),
        ProgramId::Str => Plain(|call| done(call.text(0)?)),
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

fn print(call: &mut Call<'_>) -> Outcome {
    let text = if call.args.is_empty() { Str::EMPTY } else { call.text(0)? };
    done(call.runtime.print_line(&text.text())?)
}

fn complain(call: &mut Call<'_>, prefix: &str) -> Outcome {
    let text = call.text(0)?;
    done(call.runtime.print_error_line(prefix, &text)?)
}

fn warn(call: &mut Call<'_>) -> Outcome {
    complain(call, "[warn] ")
}

fn error(call: &mut Call<'_>) -> Outcome {
    complain(call, "[error] ")
}

fn read_line(call: &mut Call<'_>, _: Permit) -> Outcome {
    done(call.runtime.read_standard_input(|input, source| input.line(source))?)
}

fn exit(call: &mut Call<'_>) -> Outcome {
    let status = call.int_or(0, 0)?;
    call.runtime.flush()?;
    Err(call.runtime.stop(Stop::Exit(status as u8)))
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

fn assert(call: &mut Call<'_>) -> Outcome {
    match call.args {
        [condition, ..] if condition.is_truthy() => done(()),
        [_] => Err(call.runtime.raise(ErrorKind::Panic, "assertion failed")),
        _ => {
            let message = call.text(1)?;
            Err(call.runtime.raise(ErrorKind::Panic, format_args!("assertion failed: {message}")))
        }
    }
}

fn assert_eq(call: &mut Call<'_>) -> Outcome {
    let (runtime, [left, right]) = (&mut *call.runtime, [&call.args[0], &call.args[1]]);
    let Some(difference) = runtime.first_difference(left, right)? else { return done(()) };
    let mut unequal = |left, right| -> Outcome<String> {
        Ok(format!("{} != {}", runtime.inspect_briefly(left)?, runtime.inspect_briefly(right)?))
    };
    let mut message = format!("assertion failed: {}", unequal(left, right)?);
    if !difference.path.is_empty() {
        message += &format!(" (at {}: {})", difference.path, unequal(&difference.left, &difference.right)?);
    }
    Err(runtime.raise(ErrorKind::Panic, message))
}

fn env_get(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let name = call.string(0)?;
    if let Some(value) = call.runtime.environment.get(&name) {
        return done(value.clone());
    }
    match call.world(permit).variable(&name.text()) {
        Ok(value) => done_text(&value),
        Err(VarError::NotPresent) => done(()),
        Err(VarError::NotUnicode(_)) => {
            Err(call.fail(ErrorKind::IoError, format_args!("cannot read {name}: its value is not UTF-8")))
        }
    }
}

/// The value stays within the run, which can therefore still be replayed.
fn env_set(call: &mut Call<'_>, _: Permit) -> Outcome {
    let name = call.string(0)?;
    let value = if call.args[1].is_null() { Str::EMPTY } else { call.text(1)? };
    call.runtime.environment.try_reserve(1)?;
    call.runtime.environment.insert(name, value);
    done(())
}
