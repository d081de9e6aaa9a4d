//! What must still be done to files when a signal ends the process.
//!
//! The program's thread may be blocked or spinning then, so another thread does it. This is a list, for the
//! whole process, of the buffers to write and the temporary directories to remove.

use std::fs::File;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;

use crate::OutputRescue;

struct Unfinished {
    buffers: Vec<(Arc<File>, OutputRescue)>,
    directories: Vec<PathBuf>,
    prepare: fn() -> bool,
}

static UNFINISHED: Mutex<Unfinished> =
    Mutex::new(Unfinished { buffers: Vec::new(), directories: Vec::new(), prepare: || true });

fn unfinished() -> MutexGuard<'static, Unfinished> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Has `prepare` called before a run leaves anything for [`finish_files_before_dying`] to do. So a host need
/// not catch signals for a program that writes no file. If `prepare` gives false, the file is not buffered.
pub fn when_files_need_rescue(prepare: fn() -> bool) {
    unfinished().prepare = prepare;
}

/// Writes what runs have buffered for files, and removes their temporary directories. The process must end
/// afterwards: a run blocks for ever when it next flushes.
#[expect(clippy::disallowed_methods)]
pub fn finish_files_before_dying() {
    let mut unfinished = unfinished();
    // A pipe may be full, and must not use up the time that the files need.
    let is_pipe = |file: &File| !file.metadata().is_ok_and(|metadata| metadata.is_file());
    let (pipes, files): (Vec<_>, Vec<_>) = unfinished.buffers.drain(..).partition(|(file, _)| is_pipe(file));
    for (file, buffer) in files.into_iter().chain(pipes) {
        if let Err(error) = buffer.write_last(&mut &*file) {
            eprintln!("error: cannot finish writing a file: {error}");
        }
    }
    for directory in &unfinished.directories {
        // There is no time left to try again, and the system clears its temporary files in the end.
        _ = std::fs::remove_dir_all(directory);
    }
    mem::forget(unfinished);
}

/// Gives false if the buffer could not be rescued.
pub(super) fn add_buffer(file: &Arc<File>, buffer: OutputRescue) -> bool {
    let mut unfinished = unfinished();
    let is_prepared = (unfinished.prepare)();
    if is_prepared {
        unfinished.buffers.push((file.clone(), buffer));
    }
    is_prepared
}

pub(super) fn remove_buffer(file: &Arc<File>) {
    unfinished().buffers.retain(|(listed, _)| !Arc::ptr_eq(listed, file));
}

/// A directory that is removed with all that is in it when this is dropped, or on a signal.
pub(crate) struct TemporaryDirectory(TempDir);

impl TemporaryDirectory {
    pub(crate) fn new(directory: TempDir) -> TemporaryDirectory {
        let mut unfinished = unfinished();
        (unfinished.prepare)();
        unfinished.directories.push(directory.path().to_owned());
        TemporaryDirectory(directory)
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }
}

impl Drop for TemporaryDirectory {
    fn drop(&mut self) {
        unfinished().directories.retain(|listed| listed != self.path());
    }
}
