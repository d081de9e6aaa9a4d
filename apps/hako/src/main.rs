//! The `hako` command: the command line, the terminal and the disk. The work is done in `hako_driver`.

mod cli;
mod commands;
mod depfile;
mod failure;
mod inputs;
mod output;
mod output_file;
mod progress;
mod telemetry;
mod upstream_cli;
mod watcher;

use hako_driver::{InternalError, large_stack_thread};

use crate::failure::{CommandResult, Failure, Status};

#[cfg(not(feature = "valgrind"))]
#[global_allocator]
static ALLOCATOR: hako_process::Allocator = hako_process::Allocator;

fn main() {
    hako_process::work_and_exit(large_stack_thread(), || run().0)
}

fn run() -> Status {
    let cli = match cli::parse() {
        Ok(cli) => cli,
        Err(message) => return show_help_or_usage(&message),
    };
    telemetry::start(cli.compile.stats);
    conclude(|| commands::dispatch(cli))
}

/// clap's own `exit` would report success for help that could not be written.
fn show_help_or_usage(message: &clap::Error) -> Status {
    match message.print() {
        Err(error) if !message.use_stderr() => Failure::of_output(error.kind(), error).report(),
        _ => Status(message.exit_code() as u8),
    }
}

fn conclude(command: impl FnOnce() -> CommandResult) -> Status {
    let result = InternalError::catch(command);
    hako_process::wait_if_dying();
    result.unwrap_or_else(|error| Err(Failure::Internal(error))).unwrap_or_else(Failure::report)
}
