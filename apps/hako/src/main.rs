//! The `hako` command: the command line, the terminal and the disk. The work is done in `hako_driver`.

mod cli;
mod commands;
mod failure;
mod inputs;
mod output;
mod telemetry;
mod watcher;

use std::process::ExitCode;

use hako_driver::{InternalError, with_large_stack};

use crate::failure::Failure;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let cli = cli::parse();
    telemetry::start(cli.compile.stats);
    let result = with_large_stack(|| InternalError::catch(|| commands::dispatch(cli)));
    result.unwrap_or_else(|error| Err(Failure::Internal(error))).unwrap_or_else(Failure::report)
}
