//! The thread's allocator: free lists by size class, over pages from the global allocator.
//!
//! *Objects* start with a [`Header`], and their pages can be walked. *Blocks* are the plain bytes
//! behind an array or a long string.
//!
//! A large block's size is up to the program, so asking for one can fail. Other requests cannot:
//! when memory runs out the pool gives up a reserve and raises the interrupt flag, and the program
//! stops at its next poll.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashSet;

use super::{Header, Object};
use crate::{Failure, Outcome};

/// The step between size classes, in bytes.
pub(crate) const GRAIN: usize = 16;
pub(crate) const MAX_SMALL: usize = 512;
const CLASSES: usize = MAX_SMALL / GRAIN + 1;
const PAGE: usize = 16 << 10;
const RESERVE: usize = 8 << 20;

#[repr(C)]
pub(crate) struct FreeCell {
    /// Zero, so that a walk sees a count of 0.
    header: u64,
    pub(crate) next: *mut FreeCell,
}

#[repr(transparent)]
struct FreeLists([Cell<*mut FreeCell>; CLASSES]);

#[derive(Clone, Copy, PartialEq)]
enum Contents {
    Objects,
    Blocks,
}

#[derive(Clone, Copy)]
struct Page {
    start: NonNull<u8>,
    cell_size: usize,
    contents: Contents,
}

#[derive(Default)]
struct Pool {
    pages: Vec<Page>,
    large_objects: FxHashSet<NonNull<Header>>,
    /// Never touched, so it costs address space only.
    reserve: Vec<u8>,
    alarm: Option<Arc<AtomicBool>>,
}

thread_local! {
    static OBJECTS: FreeLists = const { FreeLists([const { Cell::new(ptr::null_mut()) }; CLASSES]) };
    static BLOCKS: FreeLists = const { FreeLists([const { Cell::new(ptr::null_mut()) }; CLASSES]) };
    static EXHAUSTED: Cell<bool> = const { Cell::new(false) };
    static POOL: RefCell<Pool> = RefCell::default();
}

impl FreeLists {
    #[inline(always)]
    fn pop(&self, size: usize, contents: Contents) -> NonNull<u8> {
        let list = &self.0[size.div_ceil(GRAIN)];
        let cell = NonNull::new(list.get()).unwrap_or_else(|| add_page(size, contents));
        // SAFETY: a list links free cells only.
        list.set(unsafe { cell.as_ref().next });
        cell.cast()
    }

    /// # Safety
    /// `cell` must come from `pop` on these lists with this size, and be unused from now on.
    #[inline(always)]
    unsafe fn push(&self, cell: NonNull<u8>, size: usize) {
        let list = &self.0[size.div_ceil(GRAIN)];
        // SAFETY: the smallest class holds a `FreeCell`.
        unsafe { cell.cast().write(FreeCell { header: 0, next: list.get() }) };
        list.set(cell.as_ptr().cast());
    }
}

impl Page {
    fn cells(self) -> impl DoubleEndedIterator<Item = NonNull<u8>> {
        // SAFETY: every offset is within the page.
        (0..PAGE / self.cell_size).map(move |index| unsafe { self.start.add(index * self.cell_size) })
    }

    /// Looks at each cell only when the iterator reaches it.
    fn live_objects(self) -> impl Iterator<Item = NonNull<Header>> {
        // SAFETY: in a page of objects, every cell starts with a count.
        let is_live = |cell: &NonNull<u8>| unsafe { cell.cast::<u32>().read() != 0 };
        let cells = (self.contents == Contents::Objects).then(|| self.cells());
        cells.into_iter().flatten().filter(is_live).map(NonNull::cast)
    }
}

impl Pool {
    fn allocate(&mut self, size: usize) -> NonNull<u8> {
        let layout = layout_of(size).expect("pages and objects are small");
        // SAFETY: the size is not zero.
        let attempt = || NonNull::new(unsafe { alloc::alloc(layout) });
        let memory = attempt().or_else(|| {
            self.give_up_reserve();
            attempt()
        });
        memory.unwrap_or_else(|| alloc::handle_alloc_error(layout))
    }

    fn give_up_reserve(&mut self) {
        self.reserve = Vec::new();
        EXHAUSTED.set(true);
        if let Some(alarm) = &self.alarm {
            alarm.store(true, Ordering::Relaxed);
        }
    }

    fn live_objects(&self) -> impl Iterator<Item = NonNull<Header>> {
        self.pages.iter().flat_map(|page| page.live_objects()).chain(self.large_objects.iter().copied())
    }

    fn free_pages_if_unused(&mut self) {
        if self.live_objects().next().is_some() {
            return;
        }
        for lists in [&OBJECTS, &BLOCKS] {
            lists.with(|lists| lists.0.iter().for_each(|list| list.set(ptr::null_mut())));
        }
        for page in std::mem::take(&mut self.pages) {
            // SAFETY: no object is alive, and every block belongs to an object.
            unsafe { free_large(page.start, PAGE) };
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.free_pages_if_unused();
    }
}

/// A memory checker sees only what the global allocator is asked for.
#[inline(always)]
fn is_pooled(size: usize) -> bool {
    size <= MAX_SMALL && !cfg!(feature = "unpooled")
}

fn layout_of(size: usize) -> Option<Layout> {
    Layout::from_size_align(size, align_of::<Header>()).ok()
}

/// Gives a new page as a list of free cells, in address order.
#[cold]
#[inline(never)]
fn add_page(size: usize, contents: Contents) -> NonNull<FreeCell> {
    POOL.with_borrow_mut(|pool| {
        let page = Page { start: pool.allocate(PAGE), cell_size: size.next_multiple_of(GRAIN), contents };
        // The list grows early, so that the reserve need not cover its doubling.
        if pool.pages.try_reserve(RESERVE / PAGE).is_err() {
            pool.give_up_reserve();
        }
        pool.pages.push(page);
        let mut next = ptr::null_mut();
        for cell in page.cells().rev() {
            // SAFETY: the page is new, and its cells hold a `FreeCell`.
            unsafe { cell.cast().write(FreeCell { header: 0, next }) };
            next = cell.as_ptr().cast();
        }
        page.start.cast()
    })
}

/// # Safety
/// `memory` must come from the global allocator with `layout_of(size)`.
unsafe fn free_large(memory: NonNull<u8>, size: usize) {
    // SAFETY: promised by the caller.
    unsafe { alloc::dealloc(memory.as_ptr(), layout_of(size).unwrap_unchecked()) }
}

/// Gives room for an object, whose header the caller must write at once.
#[inline(always)]
pub(crate) fn allocate_object(size: usize) -> NonNull<Header> {
    if !is_pooled(size) {
        return allocate_large_object(size);
    }
    OBJECTS.with(|lists| lists.pop(size, Contents::Objects)).cast()
}

#[cold]
fn allocate_large_object(size: usize) -> NonNull<Header> {
    POOL.with_borrow_mut(|pool| {
        let object = pool.allocate(size).cast();
        if pool.large_objects.try_reserve(RESERVE / MAX_SMALL).is_err() {
            pool.give_up_reserve();
        }
        pool.large_objects.insert(object);
        object
    })
}

/// # Safety
/// `object` must come from `allocate_object(size)`, and be unused from now on.
#[inline(always)]
pub(crate) unsafe fn free_object(object: NonNull<Header>, size: usize) {
    // SAFETY: promised by the caller.
    unsafe {
        if !is_pooled(size) {
            free_large_object(object, size);
        } else {
            OBJECTS.with(|lists| lists.push(object.cast(), size));
        }
    }
}

/// # Safety
/// As for `free_object`.
#[cold]
unsafe fn free_large_object(object: NonNull<Header>, size: usize) {
    POOL.with_borrow_mut(|pool| pool.large_objects.remove(&object));
    // SAFETY: promised by the caller.
    unsafe { free_large(object.cast(), size) }
}

#[inline]
pub(crate) fn allocate_block(size: usize) -> Outcome<NonNull<u8>> {
    match size {
        0 => Ok(NonNull::<Header>::dangling().cast()),
        _ if is_pooled(size) => Ok(BLOCKS.with(|lists| lists.pop(size, Contents::Blocks))),
        // SAFETY: the size is not zero.
        _ => (layout_of(size).and_then(|layout| NonNull::new(unsafe { alloc::alloc(layout) })))
            .ok_or(Failure::OUT_OF_MEMORY),
    }
}

/// # Safety
/// `block` must be a block of `size` bytes, unused from now on.
#[inline]
pub(crate) unsafe fn free_block(block: NonNull<u8>, size: usize) {
    // SAFETY: promised by the caller.
    unsafe {
        match size {
            0 => {}
            _ if is_pooled(size) => BLOCKS.with(|lists| lists.push(block, size)),
            _ => free_large(block, size),
        }
    }
}

/// # Safety
/// `block` must be a block of `size` bytes, and `new_size` larger. On success it is gone.
#[inline]
pub(crate) unsafe fn grow_block(block: NonNull<u8>, size: usize, new_size: usize) -> Outcome<NonNull<u8>> {
    // SAFETY: promised by the caller; `layout_of` vouches for both sizes.
    unsafe {
        if !is_pooled(size) {
            let layout = layout_of(new_size).and(layout_of(size)).ok_or(Failure::OUT_OF_MEMORY)?;
            return NonNull::new(alloc::realloc(block.as_ptr(), layout, new_size))
                .ok_or(Failure::OUT_OF_MEMORY);
        }
        let grown = allocate_block(new_size)?;
        grown.copy_from_nonoverlapping(block, size);
        free_block(block, size);
        Ok(grown)
    }
}

/// Fails once the pool lives on its reserve. For loops that allocate without polling.
#[inline(always)]
pub(crate) fn check_memory() -> Outcome<()> {
    if EXHAUSTED.get() { Err(Failure::OUT_OF_MEMORY) } else { Ok(()) }
}

/// Sets the reserve aside, and names the flag to raise when it is given up.
pub(super) fn prepare(alarm: Arc<AtomicBool>) {
    EXHAUSTED.set(false);
    POOL.with_borrow_mut(|pool| {
        pool.alarm = Some(alarm);
        if pool.reserve.try_reserve_exact(RESERVE).is_err() {
            pool.give_up_reserve();
        }
    });
}

/// Gives memory back to the global allocator.
pub(super) fn shut_down() {
    EXHAUSTED.set(false);
    POOL.with_borrow_mut(|pool| {
        (pool.alarm, pool.reserve) = (None, Vec::new());
        pool.free_pages_if_unused();
    });
}

/// Visits the objects that are alive when their turn comes. `visit` may release objects.
pub(super) fn for_each_object(visit: impl Fn(&Object)) {
    let hold = |header: NonNull<Header>| {
        // SAFETY: the object is alive, and gets one more reference for the result to own.
        unsafe {
            Object::retain(header.as_ptr() as u64);
            Object::from_raw(header)
        }
    };
    let large: Vec<_> = POOL.with_borrow(|pool| pool.large_objects.iter().copied().map(hold).collect());
    large.into_iter().for_each(|object| visit(&object));
    let pages = (0..).map_while(|index| POOL.with_borrow(|pool| pool.pages.get(index).copied()));
    pages.flat_map(Page::live_objects).for_each(|header| visit(&hold(header)));
}

pub(crate) fn object_free_lists() -> *mut u8 {
    OBJECTS.with(|lists| lists.0.as_ptr().cast_mut().cast())
}

/// Counts this thread's heap objects by walking its pages.
pub fn live_objects() -> usize {
    POOL.with_borrow(|pool| pool.live_objects().count())
}
