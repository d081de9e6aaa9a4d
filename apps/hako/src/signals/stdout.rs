//! A buffer for standard output that the thread which waits for signals can write out.
//!
//! A lock around the buffer would make every `print` pay for two atomic exchanges. So the owner appends
//! without one, and then publishes the new length. The other thread reads only up to the published length.
//! The lock is taken only to write the buffer out, so that no byte is written twice.

use std::cell::UnsafeCell;
use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{mem, ptr, slice};

use crate::failure::CommandResult;

const CAPACITY: usize = 32 << 10;

/// The owner of the buffer, which alone adds to it and empties it.
pub(crate) struct BufferedStdout(Arc<Buffer>);

struct Buffer {
    bytes: Box<UnsafeCell<[u8; CAPACITY]>>,
    /// How many of the bytes wait to be written. It falls only while `writing` is held.
    length: AtomicUsize,
    writing: Mutex<()>,
}

// SAFETY: bytes below `length` are only read, and only under the lock. Bytes from `length` on are touched only
// by the owner, through `&mut BufferedStdout`.
unsafe impl Sync for Buffer {}

impl Buffer {
    /// Writes the waiting bytes. They stay in the buffer, and the lock stays held.
    fn write_out(&self) -> (io::Result<()>, MutexGuard<'_, ()>) {
        let lock = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        let length = self.length.load(Ordering::Acquire);
        // SAFETY: the owner filled these bytes before it published the length, and needs the lock to reuse them.
        let waiting = unsafe { slice::from_raw_parts(self.bytes.get().cast::<u8>(), length) };
        let mut stdout = io::stdout().lock();
        (stdout.write_all(waiting).and_then(|()| stdout.flush()), lock)
    }
}

impl BufferedStdout {
    pub(crate) fn new() -> CommandResult<BufferedStdout> {
        let bytes = Box::new(UnsafeCell::new([0; CAPACITY]));
        let buffer = Arc::new(Buffer { bytes, length: AtomicUsize::new(0), writing: Mutex::new(()) });
        let shared = buffer.clone();
        // The lock is never given back, so the owner cannot write the same bytes again.
        super::before_dying(move || mem::forget(shared.write_out().1))?;
        Ok(BufferedStdout(buffer))
    }
}

impl Write for BufferedStdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut length = self.0.length.load(Ordering::Relaxed);
        if bytes.len() > CAPACITY - length {
            self.flush()?;
            length = 0;
        }
        if bytes.len() > CAPACITY {
            let _lock = self.0.writing.lock();
            return io::stdout().write(bytes);
        }
        // SAFETY: the bytes fit, and no other thread reads beyond the published length.
        unsafe {
            let end = self.0.bytes.get().cast::<u8>().add(length);
            ptr::copy_nonoverlapping(bytes.as_ptr(), end, bytes.len());
        }
        self.0.length.store(length + bytes.len(), Ordering::Release);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let (written, lock) = self.0.write_out();
        self.0.length.store(0, Ordering::Relaxed);
        drop(lock);
        // Every run ends with a flush.
        super::wait_if_dying();
        written
    }
}
