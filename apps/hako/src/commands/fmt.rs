//! `hako fmt`

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use hako_driver::{Contents, Database, Disk, MemoryFiles, Options, Report};
use hako_fmt::FormatError;
use similar::TextDiff;

use crate::cli::FmtArgs;
use crate::failure::{CommandResult, Failure, Status};
use crate::{inputs, output, output_file};

const STANDARD_INPUT: &str = "-";

/// The shortest diff takes quadratic time. After this long, a longer one will do.
const DIFF_TIME: Duration = Duration::from_millis(500);

/// What was read, and what the formatter made of it.
struct Attempt {
    text: String,
    formatted: Result<String, FormatError>,
}

pub(super) fn fmt(db: &Database, args: &FmtArgs) -> CommandResult {
    let mut paths = Vec::new();
    for path in &args.paths {
        if path == STANDARD_INPUT {
            paths.push(path.clone());
        } else if path.is_dir() {
            paths.extend(inputs::source_files(path)?);
        } else {
            paths.push(inputs::canonical(path)?);
        }
    }
    paths.sort();
    paths.dedup();

    let attempts = hako_driver::map_in_parallel(&paths, |path| attempt(path));
    let mut status = Status::SUCCESS;
    for (path, attempt) in paths.iter().zip(attempts) {
        // One bad file does not keep the others from being formatted.
        if let Err(failure) = conclude(db, path, attempt, args.check) {
            status = failure.report();
        }
    }
    Ok(status)
}

fn attempt(path: &Path) -> io::Result<Attempt> {
    let text = if path == STANDARD_INPUT { io::read_to_string(io::stdin()) } else { read(path) }?;
    Ok(Attempt { formatted: hako_fmt::format(&text), text })
}

fn read(path: &Path) -> io::Result<String> {
    match Contents::from_bytes(Ok(Disk::read_source(path)?)) {
        Contents::Text(text) => Ok(text),
        _ => Err(io::Error::other("it is not UTF-8")),
    }
}

fn conclude(db: &Database, path: &Path, attempt: io::Result<Attempt>, only_check: bool) -> CommandResult<()> {
    let name = if path == STANDARD_INPUT { "<stdin>".to_owned() } else { db.shown(path) };
    let Attempt { text, formatted } = attempt.map_err(|error| Failure::on(name.as_ref(), "read", error))?;
    let formatted = formatted.map_err(|error| refuse(&name, &text, &error))?;
    if only_check && formatted != text {
        let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(&text, &formatted);
        output::print(&diff.unified_diff().header(&name, &name).to_string())?;
        Err(Failure::Silent)
    } else if !only_check && path == STANDARD_INPUT {
        output::print(&formatted)
    } else if formatted != text {
        replace(db, path, &text, &formatted)
    } else {
        Ok(())
    }
}

fn refuse(name: &str, text: &str, error: &FormatError) -> Failure {
    let FormatError::Syntax(mistake) = error else { return Failure::on(name.as_ref(), "format", error) };
    // The excerpt comes from the very text that was parsed, which may be on no disk.
    let (files, path) = (MemoryFiles::default(), Path::new("/input"));
    files.write(path, text);
    let db = Database::new(Arc::new(files), Options::default());
    let report = Report { path: name.to_owned(), ..Report::new(&db, db.file(path), mistake.into()) };
    output::show_reports(&db, &[report]);
    Failure::on(name.as_ref(), "format", "it has a syntax error")
}

fn replace(db: &Database, path: &Path, original: &str, formatted: &str) -> CommandResult<()> {
    let cannot_write = |error| Failure::on(path, "write", error);
    let metadata = fs::metadata(path).map_err(cannot_write)?;
    if !metadata.is_file() {
        return Err(Failure::on(path, "write", "it is not a regular file; `-` formats standard input"));
    }
    if metadata.permissions().readonly() {
        return Err(Failure::on(path, "write", "it is read-only"));
    }
    // All files are read before any is written, and an editor may have saved this one since.
    match read(path).map_err(cannot_write)? {
        current if current == original => output_file::write_source(db, path, formatted),
        // Another hard link to it came first.
        current if current == formatted => Ok(()),
        _ => Err(Failure::on(path, "write", "it changed while it was being formatted")),
    }
}
