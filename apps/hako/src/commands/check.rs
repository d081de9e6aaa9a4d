//! `hako check`

use hako_driver::{Database, Db, Goal, Severity, compile};

use crate::cli::{CheckArgs, ReportFormat};
use crate::failure::{CommandResult, Status};
use crate::output::counted;
use crate::{inputs, output};

pub(super) fn check(db: &Database, args: &CheckArgs) -> CommandResult {
    let programs = inputs::programs(db, &args.paths)?;
    let checked = compile(db, &programs, Goal { least: Severity::Lint, lower: db.options().verify });
    match args.format {
        ReportFormat::Json => {
            let lines: String =
                checked.reports.iter().map(|report| format!("{}\n", report.to_json())).collect();
            output::print(&lines)?;
        }
        ReportFormat::Human => {
            output::show_reports(db, &checked.reports);
            let (errors, warnings) =
                (counted(checked.errors(), "error"), counted(checked.warnings(), "warning"));
            output::say(format!("checked {}: {errors}, {warnings}", counted(checked.file_count(db), "file")));
        }
    }
    let has_failed = checked.errors() > 0 || (args.deny_warnings && checked.warnings() > 0);
    Ok(if has_failed { Status::FAILURE } else { Status::SUCCESS })
}
