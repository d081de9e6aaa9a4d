//! `hako explain`

use hako_driver::Database;
use hako_driver::dump::{lines, select};

use crate::cli::ExplainArgs;
use crate::failure::{CommandResult, Failure, Status};
use crate::{inputs, output, output_file};

pub(super) fn explain(db: &Database, args: &ExplainArgs) -> CommandResult {
    let program = inputs::program(db, &args.file)?;
    super::require_valid(db, program)?;
    let functions = select(db, program, args.function.as_deref()).map_err(Failure::Usage)?;
    match &args.html {
        Some(path) => output_file::write_text(db, path, &hako_explain::page(db, program, &functions, lines))?,
        None => output::print(&hako_explain::text(db, &functions))?,
    }
    Ok(Status::SUCCESS)
}
