//! What `hako test --coverage` writes and prints.

use std::path::Path;

use hako_driver::{Database, FileCoverage};

use crate::failure::{CommandResult, Failure};
use crate::{output, output_file};

/// The summary names this many stretches of a file that did not run.
const MOST_GAPS: usize = 8;

pub(super) fn report(db: &Database, files: &[FileCoverage], path: &Path) -> CommandResult<()> {
    let mut lcov = String::new();
    for file in files {
        let unfit = || Failure::on(path, "write", format_args!("LCOV cannot name the file {:?}", file.path));
        lcov += &file.to_lcov().ok_or_else(unfit)?;
    }
    output_file::write_text(db, path, &lcov)?;
    output::print(&summary(db, files))
}

fn summary(db: &Database, files: &[FileCoverage]) -> String {
    let mut text = format!("\n{:>7} {:>7} {:>7}  file\n", "lines", "run", "share");
    for file in files {
        let name = db.shown(&file.path) + &gaps(file);
        text += &row(file.lines.len(), file.lines_run(), &name);
    }
    let lines = files.iter().map(|file| file.lines.len()).sum();
    text + &row(lines, files.iter().map(FileCoverage::lines_run).sum(), "in all")
}

fn row(lines: usize, run: usize, name: &str) -> String {
    // Rounded down, so that 100% means every line.
    let thousandths = (1000 * run).checked_div(lines).unwrap_or(1000);
    format!("{lines:>7} {run:>7} {:>4}.{}%  {name}\n", thousandths / 10, thousandths % 10)
}

fn gaps(file: &FileCoverage) -> String {
    let gaps = file.gaps();
    let describe = |&(first, last): &(u32, u32)| {
        if first == last { first.to_string() } else { format!("{first}-{last}") }
    };
    let mut named: Vec<_> = gaps.iter().take(MOST_GAPS).map(describe).collect();
    if gaps.len() > MOST_GAPS {
        named.push(format!("and {} more", gaps.len() - MOST_GAPS));
    }
    if named.is_empty() { String::new() } else { format!(" (not run: {})", named.join(", ")) }
}
