//! `hako run`

use hako_driver::{
    Database, EarlyEnd, Request, RunError, RunSummary, execute, publish_symbols, render_run_error,
};
use hako_process::standard_streams;

use crate::cli::RunArgs;
use crate::failure::{CommandResult, Failure, Status};
use crate::{inputs, output};

pub(super) fn run(db: &Database, args: RunArgs) -> CommandResult {
    let program = inputs::program(db, &args.file)?;
    super::require_valid(db, program)?;
    if args.symbols {
        publish_symbols().map_err(|error| Failure::Error(format!("cannot write the symbols to {error}")))?;
    }
    let outcome =
        execute(db, &Request::main(program, args.args), standard_streams().map_err(Failure::plain)?).outcome;
    conclude(&outcome, |error| render_run_error(db, program, error, output::wants_colour()))
}

pub(super) fn conclude(outcome: &RunSummary, render: impl FnOnce(&RunError) -> String) -> CommandResult {
    match &outcome.stop {
        Some(EarlyEnd::Error(error)) => output::say(render(error).trim_end()),
        Some(EarlyEnd::OutputFailed { kind, message }) => return Err(Failure::of_output(*kind, message)),
        Some(EarlyEnd::Exit | EarlyEnd::Interrupted) | None => {}
    }
    Ok(Status(outcome.status))
}
