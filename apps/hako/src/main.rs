//! The `hako` command: the command line, the terminal and the disk. The work is done in `hako_driver`.

mod cli;
mod commands;
mod depfile;
mod failure;
mod inputs;
mod output;
mod progress;
mod telemetry;
mod watcher;

use std::process::ExitCode;

use hako_driver::build::Attachment;
use hako_driver::{InternalError, with_large_stack};

use crate::failure::{CommandResult, Failure};

#[cfg(not(feature = "valgrind"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // What `hako build` makes is a copy of this executable with a program attached.
    if let Some(attachment) = Attachment::of_this_process() {
        telemetry::start(false);
        return conclude(|| commands::run_attached(&attachment));
    }
    let cli = match cli::parse() {
        Ok(cli) => cli,
        Err(message) => return show_help_or_usage(&message),
    };
    telemetry::start(cli.compile.stats);
    conclude(|| commands::dispatch(cli))
}

/// clap's own `exit` would report success for help that could not be written.
fn show_help_or_usage(message: &clap::Error) -> ExitCode {
    match message.print() {
        Err(error) if !message.use_stderr() => Failure::of_output(error.kind(), error).report(),
        _ => ExitCode::from(message.exit_code() as u8),
    }
}

fn conclude(command: impl FnOnce() -> CommandResult + Send) -> ExitCode {
    let result = with_large_stack(|| InternalError::catch(command));
    result.unwrap_or_else(|error| Err(Failure::Internal(error))).unwrap_or_else(Failure::report)
}
