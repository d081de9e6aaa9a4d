//! Standard output, standard error and output files.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use hako_driver::{Database, Report};

use crate::failure::{CommandResult, Failure};

/// Only on a terminal, and not under `NO_COLOR`.
pub(crate) fn wants_colour() -> bool {
    anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never
}

/// The thing that was asked for.
pub(crate) fn print(text: &str) -> CommandResult<()> {
    let mut stdout = io::stdout().lock();
    stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
        .map_err(|error| Failure::of_output(error.kind(), error))
}

/// A line on standard error. If that fails there is nowhere left to say so.
pub(crate) fn say(line: impl Display) {
    _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

pub(crate) fn show_reports(db: &Database, reports: &[Report]) {
    let colour = wants_colour();
    reports.iter().for_each(|report| say(report.render(db, colour) + "\n"));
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

/// Has `write` make the file beside its place and then moves it there, so that it appears whole or not at
/// all. It never replaces a file that the database has read.
pub(crate) fn create_file(
    db: &Database,
    path: &Path,
    write: impl FnOnce(&Path) -> CommandResult<()>,
) -> CommandResult<()> {
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if db.has_read(&target) {
        return Err(Failure::on(path, "write", "it is one of the inputs"));
    }
    if std::env::current_exe().is_ok_and(|hako| hako == target) {
        return Err(Failure::on(path, "write", "it is hako itself"));
    }
    // A device or pipe must stay what it is.
    if target.exists() && !target.is_file() {
        return write(&target);
    }
    let cannot_write = |error: io::Error| Failure::on(path, "write", error.kind());
    let directory = tempfile::Builder::new()
        .prefix(".hako-")
        .tempdir_in(target.parent().unwrap_or(Path::new(".")))
        .map_err(cannot_write)?;
    let unfinished = directory.path().join("output");
    write(&unfinished)?;
    std::fs::rename(&unfinished, &target).map_err(cannot_write)
}

/// `-` is standard output.
pub(crate) fn write_text(db: &Database, path: &Path, text: &str) -> CommandResult<()> {
    if path == Path::new("-") {
        return print(text);
    }
    create_file(db, path, |place| {
        std::fs::write(place, text).map_err(|error| Failure::on(path, "write", error))
    })
}
