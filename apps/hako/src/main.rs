//! The `hako` command: the command line, the terminal and the disk. The work is done in `hako_driver`.

#[cfg(not(feature = "valgrind"))]
mod allocator;
mod cli;
mod commands;
mod depfile;
mod failure;
mod heap;
mod inputs;
mod output;
mod output_file;
mod progress;
mod signals;
mod telemetry;
mod upstream_cli;
mod watcher;

use std::panic;

use hako_driver::build::Attachment;
use hako_driver::{InternalError, large_stack_thread};

use crate::failure::{CommandResult, Failure, Status};

fn main() {
    // A thread's heap costs page faults to set up and to wind down, so one thread does all the work, and exits.
    let work = || exit(panic::catch_unwind(run).unwrap_or(Status::INTERNAL_ERROR));
    match large_stack_thread().spawn(work) {
        Ok(_) => signals::stand_by(),
        Err(error) => exit(Failure::Error(format!("cannot start a thread: {error}")).report()),
    }
}

fn exit(status: Status) -> ! {
    #[cfg(not(feature = "valgrind"))]
    allocator::keep_freed_memory();
    std::process::exit(status.0.into())
}

fn run() -> Status {
    heap::configure();
    signals::guard_files();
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
fn show_help_or_usage(message: &clap::Error) -> Status {
    match message.print() {
        Err(error) if !message.use_stderr() => Failure::of_output(error.kind(), error).report(),
        _ => Status(message.exit_code() as u8),
    }
}

fn conclude(command: impl FnOnce() -> CommandResult) -> Status {
    let result = InternalError::catch(command);
    signals::wait_if_dying();
    result.unwrap_or_else(|error| Err(Failure::Internal(error))).unwrap_or_else(Failure::report)
}
