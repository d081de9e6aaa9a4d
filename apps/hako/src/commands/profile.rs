//! `hako profile`

use std::sync::Arc;

use hako_driver::{Database, Module, Request, execute_sampled, render_run_error, with_large_stack};
use hako_profile::{Profile, Sampler};

use super::run::conclude;
use crate::cli::{ProfileArgs, ProfileFiles};
use crate::failure::{CommandResult, Failure};
use crate::{inputs, output, output_file};
use hako_process::standard_streams_then;

pub(super) fn profile(db: &Database, args: ProfileArgs) -> CommandResult {
    let program = inputs::program(db, &args.file)?;
    super::require_valid(db, program)?;
    let sampler = Arc::new(Sampler::default());

    // A program that takes too long is the likeliest to be profiled, so Ctrl-C reports what there is.
    let (handle, shared_sampler, files) = (db.clone(), sampler.clone(), args.files.clone());
    let console = standard_streams_then(move || {
        with_large_stack(move || {
            report(&handle, program, &shared_sampler, &files).map_err(Failure::report).ok()
        });
    })
    .map_err(Failure::plain)?;

    let outcome = execute_sampled(db, &Request::main(program, args.args), console, &sampler)
        .map_err(|error| Failure::Error(format!("cannot sample the program: {error}")))?;
    hako_process::wait_if_dying();
    let status = conclude(&outcome, |error| render_run_error(db, program, error, output::wants_colour()));
    report(db, program, &sampler, &args.files)?;
    status
}

/// Standard output is the program's, so the text goes to standard error.
fn report(db: &Database, program: Module, sampler: &Sampler, files: &ProfileFiles) -> CommandResult<()> {
    let profile = Profile::new(db, program, &sampler.samples());
    output::say(format_args!("\n{}", profile.text().trim_end()));
    if let Some(path) = &files.folded {
        output_file::write_text(db, path, &profile.folded())?;
    }
    if let Some(path) = &files.html {
        output_file::write_text(db, path, &profile.page(program, hako_driver::dump::lines))?;
    }
    Ok(())
}
