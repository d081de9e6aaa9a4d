//! From the paths on the command line to programs in a database.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hako_driver::{Database, Disk, Module, Options, programs_among};

use crate::cli::CompileFlags;
use crate::failure::{CommandResult, Failure};

pub(crate) fn open_database(flags: CompileFlags) -> CommandResult<Database> {
    let disk =
        Disk::new().map_err(|error| Failure::on(Path::new("."), "find the working directory", error))?;
    Ok(Database::new(Arc::new(disk), Options { verify: flags.verify, record_executions: flags.stats }))
}

fn canonical(path: &Path) -> CommandResult<PathBuf> {
    path.canonicalize().map_err(|error| Failure::on(path, "read", error))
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
    for entry in walkdir::WalkDir::new(canonical(directory)?) {
        let entry = entry.map_err(|error| Failure::on(directory, "read", error))?;
        // `is_file` follows links, which leaves out the dangling ones that editors use as locks.
        if entry.path().extension().is_some_and(|ending| ending == "hako") && entry.path().is_file() {
            files.push(if entry.path_is_symlink() { canonical(entry.path())? } else { entry.into_path() });
        }
    }
    files.sort();
    files.dedup();
    Ok(files)
}
