//! The only way from a built-in to what lies outside the program.
//!
//! A run that has touched the world must not be replayed, or it would show stale output. So the world is behind
//! a [`Permit`], which only the code of an entry with the effect `World` is handed, and using the permit marks
//! the run. The crate's `clippy.toml` refuses the system's calls in every other file.

#![expect(clippy::disallowed_methods)]

use std::env::{self, VarError};
use std::fs::{File, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::time::{Duration, Instant, UNIX_EPOCH};
use std::{io, thread};

use hako_base::FileUse;

use super::call::Call;
use crate::Outcome;

/// Allows [`Call::world`].
#[derive(Clone, Copy)]
pub(super) struct Permit(());

/// Shows that the run has been marked as touching the world.
#[derive(Clone, Copy)]
pub(crate) struct World(());

#[inline(always)]
pub(super) fn run_with_permit(run: fn(&mut Call<'_>, Permit) -> Outcome, call: &mut Call<'_>) -> Outcome {
    run(call, Permit(()))
}

impl Call<'_> {
    /// From here on, the run cannot be replayed.
    pub(super) fn world(&mut self, _: Permit) -> World {
        self.runtime.used_world = true;
        World(())
    }

    /// The only way to a file, so that the host learns of each one before it is used.
    pub(super) fn file<'p>(&mut self, permit: Permit, path: &'p str, usage: FileUse) -> NotedPath<'p> {
        self.world(permit);
        (self.runtime.host.on_file_use)(Path::new(path), usage);
        NotedPath(Path::new(path))
    }
}

/// A path that the host has been told of. Whatever a built-in does with a file is a method of this.
#[derive(Clone, Copy)]
pub(super) struct NotedPath<'p>(&'p Path);

impl NotedPath<'_> {
    /// If no more files can be open, those that only cycles hold are closed before the open counts as failed.
    pub(super) fn open(self, options: &OpenOptions) -> io::Result<File> {
        options.open(self.0).or_else(|error| match error.raw_os_error() {
            Some(libc::EMFILE | libc::ENFILE) => {
                crate::collect_cycles();
                options.open(self.0)
            }
            _ => Err(error),
        })
    }

    pub(super) fn exists(self) -> bool {
        self.0.exists()
    }
}

impl World {
    pub(super) fn variable(self, name: &str) -> Result<String, VarError> {
        env::var(name)
    }

    /// Since the start of 1970, UTC.
    pub(super) fn now_ms(self) -> i64 {
        UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64
    }

    pub(super) fn instant(self) -> Instant {
        Instant::now()
    }

    pub(super) fn sleep(self, duration: Duration) {
        thread::sleep(duration);
    }

    pub(super) fn random_seed(self) -> u64 {
        // The system seeds the keys of a `RandomState`, and no two have the same keys.
        RandomState::new().hash_one(())
    }
}
