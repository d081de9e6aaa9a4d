//! The only way from a built-in to what lies outside the program.
//!
//! A run that has touched the world must not be replayed, or it would show stale output. So the world is behind
//! a [`Permit`], which only the code of an entry with the effect `World` is handed, and using the permit marks
//! the run. The crate's `clippy.toml` refuses the system's calls outside this module.

#![expect(clippy::disallowed_methods)]

mod child;
mod paths;

use std::env::{self, VarError};
use std::hash::{BuildHasher, RandomState};
use std::thread;
use std::time::{Duration, Instant, UNIX_EPOCH};

use jiff::Timestamp;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;

pub(super) use self::child::Job;
pub(super) use self::paths::{DirectoryEntry, NotedPath};
use super::call::Call;
use crate::Outcome;

/// Allows [`Call::world`].
#[derive(Clone, Copy)]
pub(super) struct Permit(());

/// Shows that the run has been marked as touching the world.
#[derive(Clone, Copy)]
pub(super) struct World(());

#[inline(never)]
pub(super) fn run_with_permit(run: fn(&mut Call<'_>, Permit) -> Outcome, call: &mut Call<'_>) -> Outcome {
    call.check_permission()?;
    run(call, Permit(()))
}

impl Call<'_> {
    /// From here on, the run cannot be replayed.
    pub(super) fn world(&mut self, _: Permit) -> World {
        self.runtime.used_world = true;
        World(())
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

    pub(super) fn timestamp(self) -> Timestamp {
        Timestamp::now()
    }

    /// From `TZ` or the system's setting, and UTC if there is neither.
    pub(super) fn local_zone(self) -> TimeZone {
        TimeZone::system()
    }

    /// A zone of the system's database, or an offset.
    pub(super) fn zone(self, name: &str) -> Result<TimeZone, jiff::Error> {
        DateTimeParser::new().parse_time_zone(name)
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
