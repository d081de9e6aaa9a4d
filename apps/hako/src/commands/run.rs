//! `hako run`

use std::io::{self, BufReader, IsTerminal};
use std::process::ExitCode;

use hako_driver::{Console, Database, Request, Stop, execute, render_run_error};

use crate::cli::RunArgs;
use crate::failure::{CommandResult, Failure};
use crate::{inputs, output};

pub(super) fn run(db: &Database, args: RunArgs) -> CommandResult {
    let program = inputs::program(db, &args.file)?;
    super::require_valid(db, program)?;
    let outcome = execute(db, &Request::main(program, args.args), standard_streams()).outcome;
    match &outcome.stop {
        Some(Stop::Error(error)) => {
            output::say(render_run_error(db, program, error, output::wants_colour()).trim_end())
        }
        Some(Stop::OutputFailed { kind, message }) => return Err(Failure::of_output(*kind, message)),
        Some(Stop::Exit | Stop::Interrupted) | None => {}
    }
    Ok(ExitCode::from(outcome.status))
}

pub(super) fn standard_streams() -> Console {
    Console {
        stdout: Box::new(io::stdout()),
        stderr: Box::new(io::stderr()),
        stdin: Box::new(BufReader::new(io::stdin())),
        line_buffered: io::stdout().is_terminal(),
        ..Console::default()
    }
}
