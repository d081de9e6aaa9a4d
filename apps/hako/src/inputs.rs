//! From the paths on the command line to programs in a database.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hako_driver::{Database, Disk, Module, Options, programs_among};

use crate::cli::CompileFlags;
use crate::failure::{CommandResult, Failure};

pub(crate) fn open_database(flags: CompileFlags, options: Options) -> CommandResult<Database> {
    let options = Options { verify: flags.verify, record_executions: flags.stats, is_batch: true, ..options };
    Ok(Database::new(Arc::new(disk()?), options))
}

pub(crate) fn disk() -> CommandResult<Disk> {
    Disk::new().map_err(|error| Failure::on(Path::new("."), "find the working directory", error))
}

pub(crate) fn canonical(path: &Path) -> CommandResult<PathBuf> {
    // A pipe, such as `/dev/stdin`, can be read though it has no canonical path.
    let found = path.canonicalize().or_else(|_| path.metadata().and_then(|_| std::path::absolute(path)));
    found.map_err(|error| Failure::on(path, "read", error))
}

pub(crate) fn program(db: &Database, file: &Path) -> CommandResult<Module> {
    if file.is_dir() {
        return Err(Failure::on(
            file,
            "read",
            "it is a directory, and this command needs a program's entry file",
        ));
    }
    Ok(db.program(&canonical(file)?))
}

pub(crate) fn programs(db: &Database, paths: &[PathBuf]) -> CommandResult<Vec<Module>> {
    let mut programs = Vec::new();
    for path in paths {
        if !path.is_dir() {
            programs.push(program(db, path)?);
            continue;
        }
        let files: Vec<_> = source_files(path)?.iter().map(|file| db.file(file)).collect();
        if files.is_empty() {
            return Err(Failure::Error(format!("there is no .hako file in {}", path.display())));
        }
        programs.extend(programs_among(db, &files));
    }
    let mut seen = std::collections::HashSet::new();
    programs.retain(|&program| seen.insert(program));
    Ok(programs)
}

/// The canonical path of every `.hako` file below a directory, sorted.
pub(crate) fn source_files(directory: &Path) -> CommandResult<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in Disk::walk(&canonical(directory)?, |_| {}) {
        let path = path.map_err(|error| Failure::on(directory, "read", error))?;
        // `is_file` follows links, which leaves out the dangling ones that editors use as locks.
        if path.is_file() {
            files.push(if path.is_symlink() { canonical(&path)? } else { path });
        }
    }
    files.sort();
    files.dedup();
    Ok(files)
}
