//! An executable's allocator: mimalloc, except for the first small requests.
//!
//! mimalloc touches a page or two for each size that it is asked for, and those page faults would be a tenth of a
//! short run. So what start-up allocates is packed into one small area, and is never used again.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicUsize, Ordering};

use hako_process::Allocator as Main;

const AREA_BYTES: usize = 48 << 10;
const MOST_PACKED_BYTES: usize = 4 << 10;
const ALIGNMENT: usize = align_of::<Area>();

#[repr(align(16))]
struct Area(UnsafeCell<[u8; AREA_BYTES]>);

// SAFETY: each byte is given to one caller, once.
unsafe impl Sync for Area {}

static AREA: Area = Area(UnsafeCell::new([0; AREA_BYTES]));
static USED: AtomicUsize = AtomicUsize::new(0);

struct PackingFirst;

#[global_allocator]
static ALLOCATOR: PackingFirst = PackingFirst;

/// Gives zeroed memory, if the request suits the area and that has room.
#[inline]
fn packed(layout: Layout) -> Option<*mut u8> {
    let is_open = USED.load(Ordering::Relaxed) < AREA_BYTES;
    if !is_open || layout.size() > MOST_PACKED_BYTES || layout.align() > ALIGNMENT {
        return None;
    }
    let size = layout.size().next_multiple_of(ALIGNMENT);
    let start = USED.fetch_add(size, Ordering::Relaxed);
    (start + size <= AREA_BYTES).then(|| AREA.0.get().cast::<u8>().wrapping_add(start))
}

#[inline]
fn is_packed(memory: *mut u8) -> bool {
    memory.addr().wrapping_sub(AREA.0.get().addr()) < AREA_BYTES
}

// SAFETY: packed memory is aligned, large enough and given out once. All other memory comes from `Main` and goes back
// to it, under the promises that the caller has made.
unsafe impl GlobalAlloc for PackingFirst {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        packed(layout).unwrap_or_else(|| unsafe { Main.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        packed(layout).unwrap_or_else(|| unsafe { Main.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        if !is_packed(memory) {
            // SAFETY: see above.
            unsafe { Main.dealloc(memory, layout) }
        }
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: see above. The caller promises that the new size makes a valid layout.
        unsafe {
            if !is_packed(memory) {
                return Main.realloc(memory, layout, new_size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(new_size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(memory, layout.size().min(new_size));
            }
            moved
        }
    }
}
