//! Stopping a script from another thread.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

/// It can be cloned, and sent to any thread.
#[derive(Clone, Debug, Default)]
pub struct Stopper {
    /// The running code looks at this. The heap raises it too, for every script of a thread on which one has run out
    /// of memory.
    pub(crate) alarm: Arc<AtomicBool>,
    is_requested: Arc<AtomicBool>,
}

impl Stopper {
    /// Has the call that is under way fail with [`Error::Stopped`](crate::Error::Stopped), or else the next one. The
    /// script cannot catch that. A function of the host or of a plugin is first left to return.
    pub fn stop(&self) {
        self.is_requested.store(true, SeqCst);
        self.alarm.store(true, SeqCst);
    }

    /// Lowers the alarm, unless a stop has been asked for.
    #[inline]
    pub(crate) fn ignore_false_alarm(&self) {
        if self.alarm.load(Relaxed) {
            self.alarm.store(false, SeqCst);
            self.alarm.fetch_or(self.is_requested.load(SeqCst), SeqCst);
        }
    }

    /// For the end of a run, which answers any request so far.
    pub(crate) fn reset(&self) {
        self.is_requested.store(false, SeqCst);
        self.ignore_false_alarm();
    }
}
