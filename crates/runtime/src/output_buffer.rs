//! What a program has printed, or written to a file, and the runtime has not yet written out.
//!
//! When a signal ends the process, another thread has to write these bytes. A lock around the buffer would make
//! every `print` pay for two atomic exchanges. So the owner appends without one, and then publishes the new
//! length. The other thread reads only up to the published length. The lock is taken only to write the buffer
//! out, so that no byte is written twice.

use std::cell::UnsafeCell;
use std::io::{self, Write};
use std::mem::{self, MaybeUninit};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{ptr, slice};

const CAPACITY: usize = 32 << 10;

/// The owner of a buffer, which alone adds to it and empties it.
pub struct OutputBuffer(Arc<Shared>);

/// Lets another thread save an [`OutputBuffer`]'s contents from a process that is about to die.
pub struct OutputRescue(Arc<Shared>);

struct Shared {
    bytes: Box<MaybeUninit<UnsafeCell<[u8; CAPACITY]>>>,
    /// How many of the bytes wait to be written. It falls only while `writing` is held.
    length: AtomicUsize,
    writing: Mutex<()>,
}

// SAFETY: bytes below `length` are only read, and only under the lock. Bytes from `length` on are touched only
// by the owner, through `&mut OutputBuffer`.
unsafe impl Sync for Shared {}

impl Shared {
    #[inline(always)]
    fn start(&self) -> *mut u8 {
        UnsafeCell::raw_get(self.bytes.as_ptr()).cast()
    }

    /// Writes the waiting bytes. They stay in the buffer, and the lock stays held.
    fn write_to(&self, target: &mut dyn Write) -> (io::Result<()>, MutexGuard<'_, ()>) {
        let lock = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        let length = self.length.load(Ordering::Acquire);
        // SAFETY: the owner filled these bytes before it published the length, and needs the lock to reuse them.
        let waiting = unsafe { slice::from_raw_parts(self.start(), length) };
        (target.write_all(waiting).and_then(|()| target.flush()), lock)
    }
}

impl Default for OutputBuffer {
    fn default() -> OutputBuffer {
        OutputBuffer(Arc::new(Shared {
            bytes: Box::new_uninit(),
            length: AtomicUsize::new(0),
            writing: Mutex::new(()),
        }))
    }
}

impl OutputBuffer {
    pub fn rescue(&self) -> OutputRescue {
        OutputRescue(self.0.clone())
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.length.load(Ordering::Relaxed) == 0
    }

    /// Adds the text and a newline if both fit, and tells whether they did.
    #[inline]
    pub(crate) fn add_line(&mut self, text: &str) -> bool {
        self.add_both(text.as_bytes(), b"\n")
    }

    /// Adds the bytes if they fit, and tells whether they did.
    #[inline]
    pub(crate) fn add(&mut self, bytes: &[u8]) -> bool {
        self.add_both(bytes, b"")
    }

    #[inline(always)]
    fn add_both(&mut self, first: &[u8], second: &[u8]) -> bool {
        let mut length = self.0.length.load(Ordering::Relaxed);
        if first.len() + second.len() > CAPACITY - length {
            return false;
        }
        for bytes in [first, second] {
            // SAFETY: the bytes fit, and no other thread reads beyond the published length.
            unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), self.0.start().add(length), bytes.len()) };
            length += bytes.len();
        }
        self.0.length.store(length, Ordering::Release);
        true
    }

    /// Leaves the buffer empty, even if the write fails.
    pub(crate) fn drain_into(&mut self, target: &mut dyn Write) -> io::Result<()> {
        let (written, _lock) = self.0.write_to(target);
        self.0.length.store(0, Ordering::Relaxed);
        written
    }
}

impl OutputRescue {
    /// Writes the waiting lines as the process's last output. The run blocks for ever when it next flushes,
    /// since it would write them again.
    pub fn write_last(self, target: &mut dyn Write) -> io::Result<()> {
        let (written, lock) = self.0.write_to(target);
        mem::forget(lock);
        written
    }
}
