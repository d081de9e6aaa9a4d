//! Standard output and standard error.

use std::io::{self, Write};

use hako_driver::{Database, Report};
pub(crate) use hako_process::say;

use crate::failure::{CommandResult, Failure};

/// Whether diagnostics are coloured: only on a terminal, and not under `NO_COLOR`.
pub(crate) fn wants_colour() -> bool {
    anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never
}

/// Writes what the command was asked for to standard output.
pub(crate) fn print(text: &str) -> CommandResult<()> {
    let mut stdout = io::stdout().lock();
    stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
        .map_err(|error| Failure::of_output(error.kind(), error))
}

pub(crate) fn show_reports(db: &Database, reports: &[Report]) {
    let colour = wants_colour();
    for report in reports {
        say(report.render(db, colour) + "\n");
    }
}

/// "1 file", "2 files".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "0.42 ms", "12.3 ms", "1.50 s".
pub(crate) fn duration(time: std::time::Duration) -> String {
    match time.as_secs_f64() * 1e3 {
        millis if millis < 10.0 => format!("{millis:.2} ms"),
        millis if millis < 1e3 => format!("{millis:.1} ms"),
        millis => format!("{:.2} s", millis / 1e3),
    }
}
