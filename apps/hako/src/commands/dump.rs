//! `hako dump`

use hako_driver::dump::Format;
use hako_driver::{Database, Goal, Severity, compile};

use crate::cli::{DumpArgs, DumpFormat};
use crate::failure::{CommandResult, Failure, Status};
use crate::{inputs, output};

pub(super) fn dump(db: &Database, args: &DumpArgs) -> CommandResult {
    let program = inputs::program(db, &args.file)?;
    let format = match args.format {
        DumpFormat::Text => Format::Text,
        DumpFormat::Json => Format::Json,
        DumpFormat::Dot => Format::Dot,
    };
    let checked = compile(db, &[program], Goal { least: Severity::Error, lower: false });
    if checked.errors() == 0 || !args.phase.needs_valid_program() {
        let text = hako_driver::dump::dump(db, program, args.phase, args.function.as_deref(), format)
            .map_err(Failure::Usage)?;
        output::print(&text)?;
    }
    super::shown(db, checked).map(|_| Status::SUCCESS)
}
