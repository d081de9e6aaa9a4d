//! `hako explain`

use hako_driver::Database;
use hako_driver::dump::{lines, select};
use hako_explain::{Extras, PageFile, whole_program};

use crate::cli::ExplainArgs;
use crate::failure::{CommandResult, Failure, Status};
use crate::{inputs, output, output_file};

pub(super) fn explain(db: &Database, args: &ExplainArgs) -> CommandResult {
    let program = inputs::program(db, &args.file)?;
    super::require_valid(db, program)?;
    let functions = select(db, program, args.function.as_deref()).map_err(Failure::Usage)?;
    match &args.html {
        Some(path) => {
            let files = match (&args.function, functions.first()) {
                (Some(_), Some(first)) => vec![PageFile { module: first.module(db), functions }],
                _ => whole_program(db, program),
            };
            output_file::write_text(db, path, &hako_explain::page(db, &files, lines, Extras::default()))?
        }
        None => output::print(&hako_explain::text(db, program, &functions))?,
    }
    Ok(Status::SUCCESS)
}
