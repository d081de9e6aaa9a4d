//! `hako run`

use std::ffi::OsString;
use std::io::{self, BufReader, IsTerminal};

use hako_driver::build::{self, Attachment};
use hako_driver::{
    Console, Database, EarlyEnd, Request, RunError, RunSummary, execute, publish_symbols, render_run_error,
};

use crate::cli::RunArgs;
use crate::failure::{CommandResult, Failure, Status};
use crate::{inputs, output, signals};

pub(super) fn run(db: &Database, args: RunArgs) -> CommandResult {
    let program = inputs::program(db, &args.file)?;
    super::require_valid(db, program)?;
    if args.symbols {
        publish_symbols().map_err(|error| Failure::Error(format!("cannot write the symbols to {error}")))?;
    }
    let outcome = execute(db, &Request::main(program, args.args), standard_streams()?).outcome;
    conclude(&outcome, |error| render_run_error(db, program, error, output::wants_colour()))
}

/// All that a built executable does. Every argument is the program's.
pub(crate) fn run_attached(attachment: &Attachment) -> CommandResult {
    let args: Result<Vec<_>, _> = std::env::args_os().skip(1).map(OsString::into_string).collect();
    let args = args.map_err(|word| Failure::Usage(format!("the argument {word:?} is not UTF-8")))?;
    let outcome = build::run(attachment, &args, standard_streams()?)
        .map_err(|error| Failure::Error(format!("cannot load the program: {error}")))?;
    conclude(&outcome, |error| build::render_run_error(attachment, error))
}

pub(super) fn conclude(outcome: &RunSummary, render: impl FnOnce(&RunError) -> String) -> CommandResult {
    match &outcome.stop {
        Some(EarlyEnd::Error(error)) => output::say(render(error).trim_end()),
        Some(EarlyEnd::OutputFailed { kind, message }) => return Err(Failure::of_output(*kind, message)),
        Some(EarlyEnd::Exit | EarlyEnd::Interrupted) | None => {}
    }
    Ok(Status(outcome.status))
}

/// Output to a file or pipe is buffered, and still arrives if a signal ends the process.
pub(super) fn standard_streams() -> CommandResult<Console> {
    if io::stdout().is_terminal() {
        return Ok(unbuffered_streams());
    }
    standard_streams_then(|| {})
}

/// As [`standard_streams`]. If a signal ends the process, `last_work` is done after the output has been written.
pub(super) fn standard_streams_then(last_work: impl FnOnce() + Send + 'static) -> CommandResult<Console> {
    let console = Console { line_buffered: io::stdout().is_terminal(), ..unbuffered_streams() };
    let rescue = console.buffer.rescue();
    signals::before_dying(move || {
        // If this write fails, there is no time left to say so.
        _ = rescue.write_last(&mut io::stdout());
        last_work();
    })?;
    Ok(console)
}

/// Each line appears as it is printed.
pub(super) fn unbuffered_streams() -> Console {
    Console {
        stdout: Box::new(io::stdout()),
        stderr: Box::new(io::stderr()),
        stdin: Box::new(BufReader::with_capacity(64 << 10, io::stdin())),
        line_buffered: true,
        ..Console::default()
    }
}
