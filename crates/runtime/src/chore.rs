//! Work that a thread does for a program, though no line of the program asks for it.
//!
//! A profiler interrupts the thread at any instruction, and has to tell such time from the program's own. Chores
//! are rare and long, so every run notes them.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, compiler_fence};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Chore {
    /// Looking for cycles of objects, and freeing them.
    Collecting = 1,
    /// Making bytecode or machine code.
    Compiling,
}

thread_local! {
    /// A [`Chore`], or 0. It is atomic because a signal handler reads it.
    static CURRENT: AtomicU8 = const { AtomicU8::new(0) };
}

/// Ends a chore when it is dropped.
#[must_use]
pub struct ChoreGuard {
    outer: u8,
}

impl Chore {
    pub fn begin(self) -> ChoreGuard {
        let outer = CURRENT.with(|current| current.load(Relaxed));
        set_current(self as u8);
        ChoreGuard { outer }
    }

    /// What this thread is doing. A signal handler may ask.
    pub fn current() -> Option<Chore> {
        let current = CURRENT.with(|current| current.load(Relaxed));
        [Chore::Collecting, Chore::Compiling].into_iter().find(|&chore| chore as u8 == current)
    }
}

impl Drop for ChoreGuard {
    fn drop(&mut self) {
        set_current(self.outer);
    }
}

fn set_current(chore: u8) {
    CURRENT.with(|current| current.store(chore, Relaxed));
    compiler_fence(SeqCst);
}
