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
    let cli = cli::parse();
    telemetry::start(cli.compile.stats);
    conclude(|| commands::dispatch(cli))
}

fn conclude(command: impl FnOnce() -> CommandResult + Send) -> ExitCode {
    let result = with_large_stack(|| InternalError::catch(command));
    result.unwrap_or_else(|error| Err(Failure::Internal(error))).unwrap_or_else(Failure::report)
}
