//! Watch mode for people: the diagnostics, and one line for each change.

use hako_driver::{Database, EarlyEnd, Execution, Executions, Report, Session, Test, render_run_error};

use super::{Built, Reporter, Round, Run};
use crate::cli::WatchArgs;
use crate::commands::build::describe;
use crate::commands::test::{Shown, run_and_show};
use crate::failure::CommandResult;
use crate::output::{self, counted};
use hako_process::unbuffered_streams;

/// More would push the first off the screen at every save.
const MOST_REPORTS: usize = 10;

const MOST_NAMES: usize = 3;

const STOPPED: &str = "[stopped by a save]";

pub(super) struct Human;

impl Reporter for Human {
    fn compiled(&mut self, session: &Session, round: &Round) {
        if !round.changed.is_empty() {
            let mut names = round.changed[..round.changed.len().min(MOST_NAMES)].join(", ");
            if round.changed.len() > MOST_NAMES {
                names += &format!(" and {} more", round.changed.len() - MOST_NAMES);
            }
            output::say(format!("\n[changed {names}]"));
        }
        if let Some(error) = &round.internal_error {
            return output::say(error);
        }
        show_reports(session, round);
        let totals = session.totals();
        let mut line = format!(
            "compiled {} of {} in {}",
            round.executions.keys("merged_mir").len().min(totals.functions),
            counted(totals.functions, "function"),
            output::duration(round.time)
        );
        if totals.errors + totals.warnings > 0 {
            line +=
                &format!(": {}, {}", counted(totals.errors, "error"), counted(totals.warnings, "warning"));
        }
        output::say(format!("[{line}]"));
    }

    fn run(&mut self, db: &Database, run: Result<Run<'_>, String>) {
        let run = match run {
            Ok(run) => run,
            Err(reason) => return output::say(format!("error: {reason}")),
        };
        match run.execute(unbuffered_streams()) {
            None => output::say(STOPPED),
            Some(Err(error)) => output::say(error),
            Some(Ok(Execution { outcome, replayed })) => {
                match &outcome.stop {
                    Some(EarlyEnd::Error(error)) => {
                        output::say(
                            render_run_error(db, run.program, error, output::wants_colour()).trim_end(),
                        );
                    }
                    Some(EarlyEnd::OutputFailed { message, .. }) => {
                        output::say(format!("error: cannot write the output: {message}"));
                    }
                    _ => {}
                }
                output::say(format!("[exit {}{}]", outcome.status, if replayed { ", replayed" } else { "" }));
            }
        }
    }

    fn test(&mut self, db: &Database, tests: &[Test]) -> CommandResult<()> {
        run_and_show(db, tests, Shown::News, None)?;
        if db.is_interrupted() {
            output::say(STOPPED);
        }
        Ok(())
    }

    fn built(&mut self, built: Built) {
        output::say(match built {
            Built::Done { output, work, time } => {
                format!("[built {} in {}: {}]", output.display(), output::duration(time), describe(work))
            }
            Built::Failed(reason) => format!("error: {reason}"),
            Built::Interrupted => STOPPED.to_owned(),
        });
    }

    fn overtaken(&mut self, _: &WatchArgs) {}

    fn finish(&mut self, _: &Executions) -> CommandResult<()> {
        Ok(())
    }
}

/// Errors come first, and then the warnings in the files just saved.
fn show_reports(session: &Session, round: &Round) {
    let is_near = |report: &Report| round.changed.contains(&report.path);
    let warnings = session.reports().filter(|report| !report.is_error());
    let ordered = (session.reports().filter(|report| report.is_error()))
        .chain(warnings.clone().filter(|report| is_near(report)))
        .chain(warnings.filter(|report| !is_near(report)));
    let shown: Vec<_> = ordered.take(MOST_REPORTS).cloned().collect();
    output::show_reports(session.db(), &shown);
    let totals = session.totals();
    let hidden = totals.errors + totals.warnings - shown.len();
    if hidden > 0 {
        output::say(format!("... and {hidden} more; `hako check` shows them all"));
    }
}
