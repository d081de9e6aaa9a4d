//! `hako completions`

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::Cli;
use crate::failure::{CommandResult, Status};
use crate::output;

pub(super) fn completions(shell: Shell) -> CommandResult {
    // `generate` panics if it cannot write, so it does not get standard output itself.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "hako", &mut script);
    output::print(&String::from_utf8_lossy(&script)).map(|()| Status::SUCCESS)
}
