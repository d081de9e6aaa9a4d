//! Loading the program's machine code so that `gdb` and `perf` can find its symbols.
//!
//! The system loads libraries only from files, so one is made that exists only in memory. `gdb` opens the path by
//! which it was loaded, while the process runs. But `perf report` reads symbols after the process has gone, so under
//! `perf` the library is written to the disk.

use std::error::Error;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::path::Path;

use libloading::Library;
use tempfile::NamedTempFile;

use crate::Digest;
use crate::tools::file_in_memory;

/// `perf` sets this for the programs that it starts. It names the directory where `perf` keeps copies of their code.
const PERF_DIRECTORY: &str = "PERF_BUILDID_DIR";

pub(crate) fn load(library: &[u8]) -> io::Result<Library> {
    // The program has to run even if that directory is full, or may hold no code.
    if let Some(directory) = std::env::var_os(PERF_DIRECTORY).filter(|directory| !directory.is_empty())
        && let Ok(loaded) = file_on_disk(library, &Path::new(&directory).join("hako")).and_then(open)
    {
        return Ok(loaded);
    }
    open(file_in_memory(library)?)
}

/// The file is named by its contents, so a program leaves one however often it runs.
fn file_on_disk(library: &[u8], directory: &Path) -> io::Result<File> {
    fs::create_dir_all(directory)?;
    let mut file = NamedTempFile::new_in(directory)?;
    file.write_all(library)?;
    Ok(file.persist(directory.join(format!("{:016x}.so", Digest::of_bytes(library).prefix())))?)
}

fn open(file: File) -> io::Result<Library> {
    // To a debugger, `/proc/self` would mean the debugger.
    let process = fs::read_link("/proc/self")?;
    let path = format!("/proc/{}/fd/{}", process.display(), file.as_raw_fd());
    // SAFETY: the library has no initialisers.
    let loaded = unsafe { Library::new(path) };
    let library = loaded.map_err(|error| io::Error::other(error.source().unwrap_or(&error).to_string()))?;
    // The descriptor stays open, for a debugger that attaches later.
    _ = file.into_raw_fd();
    Ok(library)
}
