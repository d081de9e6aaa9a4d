//! Turns file events into hints for a session, and interrupts the session when a save overtakes it.
//!
//! The thread that owns the session compiles and runs. A second thread listens: it gathers the events
//! of one save, and if the session is busy it compares the files with what the session has read.

mod data_files;
mod disk;
mod stdin;

use std::collections::BTreeSet;
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use hako_driver::{Database, Goal, Observer, Options, Session};

use self::disk::{FileEvent, WatchedDisk};
use self::stdin::SharedStdin;
use crate::failure::{CommandResult, Failure};
use crate::inputs;

/// Events that are closer together than this belong to one save.
const DEBOUNCE: Duration = Duration::from_millis(2);

/// The longest wait for a save that is visibly under way: its events keep coming, or its file is
/// empty or gone, as between truncating and writing.
const LONGEST_SAVE: Duration = Duration::from_millis(100);

pub(crate) struct Watcher {
    pub(crate) session: Session,
    shared: Arc<Shared>,
}

struct Shared {
    state: Mutex<State>,
    has_hints: Condvar,
    disk: Arc<WatchedDisk>,
    interrupt: Arc<AtomicBool>,
    stdin: SharedStdin,
}

#[derive(Default)]
struct State {
    hints: BTreeSet<PathBuf>,
    /// There while the session is busy.
    observer: Option<Observer>,
}

/// The files that changed, and how long it took to read them.
pub(crate) struct Changes {
    pub(crate) paths: BTreeSet<PathBuf>,
    pub(crate) time: Duration,
}

impl Watcher {
    pub(crate) fn start(root: PathBuf, options: Options, goal: Goal) -> CommandResult<Watcher> {
        let (sender, events) = mpsc::channel();
        let disk =
            WatchedDisk::new(inputs::disk()?, sender).map_err(|error| Failure::on(&root, "watch", error))?;
        let disk = Arc::new(disk);
        let db = Database::new(disk.clone(), options);
        let shared = Arc::new(Shared {
            state: Mutex::default(),
            has_hints: Condvar::new(),
            disk: disk.clone(),
            interrupt: db.interrupt().clone(),
            stdin: SharedStdin::new(),
        });
        let listener = shared.clone();
        std::thread::spawn(move || {
            while let Some(hints) = next_save(&events, &disk) {
                listener.hand_over(hints);
            }
        });
        Ok(Watcher { session: Session::new(db, vec![root], goal), shared })
    }

    /// Gives the session the saves so far. From now on, another one interrupts it.
    pub(crate) fn catch_up(&mut self) -> Changes {
        let mut state = self.shared.lock();
        state.observer = None;
        self.shared.interrupt.store(false, Ordering::Relaxed);
        let began = Instant::now();
        let hints = std::mem::take(&mut state.hints);
        let mut paths = self.session.update(&hints);
        if !hints.is_empty() {
            paths.extend(self.shared.disk.take_changed_data());
        }
        state.observer = Some(self.session.observer());
        Changes { paths, time: began.elapsed() }
    }

    /// From now on, the data files that are followed are those that the next run or tests read.
    pub(crate) fn begin_run(&self) {
        self.shared.disk.begin_run();
    }

    /// Sleeps until something may have changed.
    pub(crate) fn wait(&self) {
        let mut state = self.shared.lock();
        state.observer = None;
        drop(self.shared.has_hints.wait_while(state, |state| state.hints.is_empty()));
    }

    /// Sleeps for that long, unless something may have changed.
    pub(crate) fn is_quiet_for(&self, time: Duration) -> bool {
        let waited = self
            .shared
            .has_hints
            .wait_timeout_while(self.shared.lock(), time, |state| state.hints.is_empty());
        waited.unwrap_or_else(PoisonError::into_inner).1.timed_out()
    }

    /// Standard input for one run. A save ends the wait for a line.
    pub(crate) fn stdin(&self) -> Box<dyn BufRead> {
        Box::new(self.shared.stdin.reader(self.shared.interrupt.clone()))
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn hand_over(&self, mut hints: BTreeSet<PathBuf>) {
        let mut state = self.lock();
        let sees_change = |observer: &Observer| observer.sees_change(&hints) || self.disk.has_changed_data();
        if state.observer.as_ref().is_some_and(sees_change) {
            self.interrupt.store(true, Ordering::Relaxed);
            self.stdin.wake();
        }
        // Even if nothing differs: a compile may have read the old text and not yet have stored it.
        state.hints.append(&mut hints);
        self.has_hints.notify_one();
    }
}

/// Waits for an event that concerns the session, and gathers those that follow at once.
fn next_save(events: &Receiver<FileEvent>, disk: &WatchedDisk) -> Option<BTreeSet<PathBuf>> {
    let mut hints = BTreeSet::new();
    while hints.is_empty() {
        hints.extend(disk.hints(events.recv().ok()?));
    }
    let latest = Instant::now() + LONGEST_SAVE;
    let mut deadline = Instant::now() + DEBOUNCE;
    loop {
        match deadline.checked_duration_since(Instant::now()).and_then(|left| events.recv_timeout(left).ok())
        {
            Some(event) => {
                let more = disk.hints(event);
                if !more.is_empty() {
                    deadline = latest.min(Instant::now() + DEBOUNCE);
                    hints.extend(more);
                }
            }
            None if deadline < latest && hints.iter().any(|path| is_half_saved(path)) => deadline = latest,
            None => return Some(hints),
        }
    }
}

fn is_half_saved(path: &Path) -> bool {
    !path.metadata().is_ok_and(|metadata| metadata.is_dir() || metadata.len() > 0)
}
