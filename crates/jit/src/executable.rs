//! Executable memory. Each function has a mapping of its own, so each can be freed alone, and no memory is
//! ever both writable and executable.

use std::io;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use clear_cache::clear_cache;
use hako_cranelift::MachineCode;
use memmap2::{Mmap, MmapMut};

const PAGE: usize = 4096;
const CACHE_LINE: usize = 64;

/// Whether the system lets this process run code that it has written. A hardened service may not.
pub(crate) fn is_allowed() -> bool {
    static IS_ALLOWED: LazyLock<bool> =
        LazyLock::new(|| MmapMut::map_anon(PAGE).and_then(MmapMut::make_exec).is_ok());
    *IS_ALLOWED
}

/// Machine code in memory where it can run.
pub(crate) struct Installed {
    memory: Mmap,
    start: usize,
}

impl Installed {
    /// Call it on the thread that will run the code. Fails if the system refuses the memory.
    pub(crate) fn new(code: &MachineCode) -> io::Result<Installed> {
        // If all functions began their pages, they would compete for the same few sets of the processor's
        // cache. So each begins at the offset where the one before it ended.
        static NEXT_START: AtomicUsize = AtomicUsize::new(0);
        let bytes = code.bytes();
        let start = NEXT_START.fetch_add(bytes.len().next_multiple_of(CACHE_LINE), Ordering::Relaxed) % PAGE;

        let mut memory = MmapMut::map_anon(start + bytes.len())?;
        memory[start..].copy_from_slice(bytes);

        let memory = memory.make_exec()?;

        // Processors other than x86 do not notice by themselves that instructions have been written.
        let written = memory[start..].as_ptr_range();
        // SAFETY: the range lies in the mapping.
        if !unsafe { clear_cache(written.start, written.end) } {
            return Err(io::ErrorKind::Unsupported.into());
        }
        Ok(Installed { memory, start })
    }

    /// Of the first instruction.
    pub(crate) fn address(&self) -> *const u8 {
        self.memory[self.start..].as_ptr()
    }

    pub(crate) fn len(&self) -> usize {
        self.memory.len() - self.start
    }
}
