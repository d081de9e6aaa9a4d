//! A page: 16 KiB of *cells* of one size, with its own list of the free ones.
//!
//! One free list for the whole heap could never tell that a page is empty. So a freed cell goes back to its
//! own page, which is found by rounding the cell's address down.
//!
//! Freeing is frequent, and must not have to ask each time what has become of the page. So the page only
//! counts down to its next *milestone*, and the pool acts when that is reached:
//!
//! | The page | Its next milestone | Then the pool |
//! |---|---|---|
//! | has handed out all its free cells | an eighth of its cells are free | lists it as having room |
//! | is listed as having room | all of its cells are free | gives it back to its chunk |

use std::cell::Cell;
use std::mem::offset_of;
use std::ops::Deref;
use std::ptr::{self, NonNull};

use super::Header;

pub(super) const PAGE_BYTES: usize = 16 << 10;
/// The cells begin after the page's own fields, at a cache line.
const FIRST_CELL: usize = 64;
/// A page is used again once this fraction of it is free. With less, taking its cells would not repay.
const REUSED_FRACTION: u32 = 8;

/// What a page's cells are for. Each sort has pages of its own, so that the collector can skip all but the
/// traced ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Contents {
    /// Objects that the cycle collector looks at: all but strings.
    Traced,
    /// Strings and the buffers that they share, which cannot be part of a cycle.
    Text,
    /// The plain bytes behind an array or a long string. They have no header.
    Blocks,
}

#[repr(C)]
pub(crate) struct FreeCell {
    /// Zero, which is no object's kind.
    header: u64,
    pub(crate) next: *mut FreeCell,
}

/// The start of a page.
pub(super) struct PageFields {
    free: Cell<*mut FreeCell>,
    frees_until_milestone: Cell<u32>,
    /// How many cells will be free at the next milestone.
    milestone: Cell<u32>,
    /// How many of the free cells have been subtracted from the heap's usage.
    free_cells_reported: Cell<u32>,
    capacity: u32,
    pub(super) cell_size: usize,
    pub(super) contents: Contents,
    /// During a collection: whether freeing any of its objects takes no more than taking the cell back.
    pub(super) is_plain: Cell<bool>,
    /// The number of the chunk that the page lies in.
    pub(super) chunk: u32,
    /// Its neighbours in a [`PageList`].
    previous: Cell<Option<Page>>,
    next: Cell<Option<Page>>,
}

/// The address of a page. It is good until the page's chunk is freed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Page(NonNull<PageFields>);

impl Deref for Page {
    type Target = PageFields;

    #[inline(always)]
    fn deref(&self) -> &PageFields {
        // SAFETY: whoever made this handle promised a formatted page, and the pool keeps no handle to a
        // page that it has given up.
        unsafe { self.0.as_ref() }
    }
}

impl Page {
    /// Makes a page whose cells are all free, and are handed out in address order.
    ///
    /// # Safety
    /// `memory` must be `PAGE_BYTES` unused bytes, aligned to that size.
    pub(super) unsafe fn format(
        memory: NonNull<u8>,
        chunk: u32,
        cell_size: usize,
        contents: Contents,
    ) -> Page {
        const { assert!(size_of::<PageFields>() <= FIRST_CELL) };
        let capacity = ((PAGE_BYTES - FIRST_CELL) / cell_size) as u32;
        // SAFETY: the fields and every cell lie within the memory, and the smallest cell holds a `FreeCell`.
        unsafe {
            let first = memory.add(FIRST_CELL).cast::<FreeCell>();
            let mut cell = first;
            for _ in 1..capacity {
                let next = cell.byte_add(cell_size);
                cell.write(FreeCell { header: 0, next: next.as_ptr() });
                cell = next;
            }
            cell.write(FreeCell { header: 0, next: ptr::null_mut() });
            memory.cast().write(PageFields {
                free: Cell::new(first.as_ptr()),
                frees_until_milestone: Cell::new(0),
                milestone: Cell::new(capacity),
                free_cells_reported: Cell::new(capacity),
                capacity,
                cell_size,
                contents,
                is_plain: Cell::new(false),
                chunk,
                previous: Cell::new(None),
                next: Cell::new(None),
            });
        }
        Page(memory.cast())
    }

    /// # Safety
    /// `address` must lie in a formatted page.
    #[inline(always)]
    pub(super) unsafe fn around(address: NonNull<u8>) -> Page {
        // SAFETY: a page is aligned to its size.
        Page(unsafe { address.sub(address.addr().get() % PAGE_BYTES) }.cast())
    }

    pub(super) fn memory(self) -> NonNull<u8> {
        self.0.cast()
    }

    /// Takes a cell back. Gives whether that reached a milestone, which the caller must then act on.
    ///
    /// # Safety
    /// `cell` must have come from this page, and be unused from now on.
    #[inline(always)]
    pub(super) unsafe fn take_back(self, cell: NonNull<u8>) -> bool {
        // SAFETY: the smallest cell holds a `FreeCell`.
        unsafe { cell.cast().write(FreeCell { header: 0, next: self.free.get() }) };
        self.free.set(cell.as_ptr().cast());
        self.frees_until_milestone.update(|frees| frees - 1);
        self.frees_until_milestone.get() == 0
    }

    /// Takes back the cell of each object that `is_unused`, and gives their number. The caller must pass that to
    /// [`Self::count_towards_milestone`].
    ///
    /// # Safety
    /// Those objects must be unused from now on.
    #[inline(always)]
    pub(super) unsafe fn take_back_each(self, is_unused: impl Fn(NonNull<Header>) -> bool) -> u32 {
        let (free, taken) = self.fold_objects((self.free.get(), 0), |(next, taken), object| {
            if !is_unused(object) {
                return (next, taken);
            }
            // SAFETY: the smallest cell holds a `FreeCell`.
            unsafe { object.cast().write(FreeCell { header: 0, next }) };
            (object.as_ptr().cast(), taken + 1)
        });
        self.free.set(free);
        taken
    }

    /// Counts as many of `frees` as fit before the next milestone. Gives whether that was reached.
    pub(super) fn count_towards_milestone(self, frees: &mut u32) -> bool {
        let counted = self.frees_until_milestone.get().min(*frees);
        *frees -= counted;
        self.frees_until_milestone.update(|left| left - counted);
        self.frees_until_milestone.get() == 0
    }

    /// Gives away all free cells. With them comes the number of bytes by which that raises the heap's usage.
    pub(super) fn hand_out_cells(self) -> (NonNull<FreeCell>, usize) {
        let cells = NonNull::new(self.free.replace(ptr::null_mut())).expect("the page has room");
        self.milestone.set(self.capacity.div_ceil(REUSED_FRACTION));
        self.frees_until_milestone.set(self.milestone.get());
        (cells, self.free_cells_reported.take() as usize * self.cell_size)
    }

    /// For a page that has reached its first milestone: sets the second.
    pub(super) fn count_down_to_empty(self) {
        self.frees_until_milestone.set(self.capacity - self.free_cells());
        self.milestone.set(self.capacity);
    }

    fn free_cells(self) -> u32 {
        self.milestone.get() - self.frees_until_milestone.get()
    }

    pub(super) fn is_empty(self) -> bool {
        self.free_cells() == self.capacity
    }

    /// Gives the bytes that have become free since the last call, which the caller must subtract from the
    /// heap's usage.
    pub(super) fn report_freed_bytes(self) -> usize {
        let newly_free = self.free_cells() - self.free_cells_reported.replace(self.free_cells());
        newly_free as usize * self.cell_size
    }

    /// Goes through the objects in a page that is not one of blocks. Each cell is read only when its turn comes, so
    /// `visit` may free objects. This is the collector's inner loop, and out of line it has all registers.
    #[inline(never)]
    pub(super) fn fold_objects<S>(self, mut state: S, mut visit: impl FnMut(S, NonNull<Header>) -> S) -> S {
        debug_assert!(self.contents != Contents::Blocks);
        let cell_size = self.cell_size;
        // SAFETY: the cells lie within the page, and each starts with a header or with the zeros of a free one.
        unsafe {
            let mut cell = self.memory().add(FIRST_CELL);
            let end = cell.add(self.capacity as usize * cell_size);
            while cell != end {
                // Reading the whole header would have to wait for a count that has just been written.
                if cell.add(offset_of!(Header, kind)).read() != 0 {
                    state = visit(state, cell.cast());
                }
                cell = cell.add(cell_size);
            }
        }
        state
    }
}

/// Pages linked through their own fields, so that freeing an object never has to allocate.
#[derive(Clone, Copy, Default)]
pub(super) struct PageList {
    first: Option<Page>,
}

impl PageList {
    pub(super) fn push(&mut self, page: Page) {
        page.previous.set(None);
        page.next.set(self.first);
        if let Some(second) = self.first.replace(page) {
            second.previous.set(Some(page));
        }
    }

    pub(super) fn pop(&mut self) -> Option<Page> {
        let page = self.first?;
        self.remove(page);
        Some(page)
    }

    /// `page` must be in this list.
    pub(super) fn remove(&mut self, page: Page) {
        let (previous, next) = (page.previous.take(), page.next.take());
        match previous {
            Some(previous) => previous.next.set(next),
            None => self.first = next,
        }
        if let Some(next) = next {
            next.previous.set(previous);
        }
    }

    pub(super) fn holds_only(&self, page: Page) -> bool {
        self.first == Some(page) && page.next.get().is_none()
    }
}
