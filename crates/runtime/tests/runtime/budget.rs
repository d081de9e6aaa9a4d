//! A global allocator that measures and limits each thread's memory.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;

thread_local! {
    pub(crate) static IN_USE: Cell<isize> = const { Cell::new(0) };
    pub(crate) static EVER_ALLOCATED: Cell<usize> = const { Cell::new(0) };
    pub(crate) static LIMIT: Cell<isize> = const { Cell::new(1 << 30) };
}

struct Budget;

#[global_allocator]
static ALLOCATOR: Budget = Budget;

// SAFETY: every request goes to the system allocator unchanged, or fails.
unsafe impl GlobalAlloc for Budget {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() as isize > LIMIT.get() - IN_USE.get() {
            return ptr::null_mut();
        }
        IN_USE.set(IN_USE.get() + layout.size() as isize);
        EVER_ALLOCATED.set(EVER_ALLOCATED.get() + layout.size());
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        IN_USE.set(IN_USE.get() - layout.size() as isize);
        // SAFETY: as in `alloc`.
        unsafe { System.dealloc(memory, layout) }
    }
}
