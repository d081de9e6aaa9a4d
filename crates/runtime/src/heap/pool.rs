//! The thread's allocator.
//!
//! Requests of up to [`MAX_SMALL`] bytes are rounded up to a *size class*, and served from [pages](super::page).
//! For each class the thread holds the free cells of one page, as a list that machine code pops too. Only
//! when that list is empty does it come to [`refill`], which is also where cycles are collected. Larger
//! requests go to the global allocator.
//!
//! *Objects* start with a [`Header`], and can be walked. *Blocks* are the plain bytes behind an array or a
//! long string. A large block's size is up to the program, so asking for one can fail. Other requests
//! cannot: they [use up a reserve](super::reserve) instead.

use std::alloc::{self, Layout};
use std::cell::{Cell, RefCell};
use std::ptr::{self, NonNull};

use rustc_hash::FxHashSet;

use super::chunks::Chunks;
pub(crate) use super::page::{Contents, FreeCell};
use super::page::{Page, PageList};
pub(crate) use super::reserve::check_memory;
use super::{Header, cycles, reserve, usage};
use crate::{Failure, Outcome};

/// The step between size classes, in bytes.
pub(crate) const GRAIN: usize = hako_abi::layout::GRAIN;
pub(crate) const MAX_SMALL: usize = hako_abi::layout::MAX_SMALL;
const CLASSES: usize = MAX_SMALL / GRAIN + 1;
const ALL_CONTENTS: [Contents; 3] = [Contents::Traced, Contents::Text, Contents::Blocks];

/// Something for each kind of contents and each size class.
type ByClass<T> = [[T; CLASSES]; ALL_CONTENTS.len()];

struct Pool {
    chunks: Chunks,
    /// The pages that have enough free cells to be allocated from.
    with_room: ByClass<PageList>,
    /// The objects that are too large for a page.
    large_objects: FxHashSet<NonNull<Header>>,
}

thread_local! {
    static FREE_LISTS: ByClass<Cell<*mut FreeCell>> =
        const { [const { [const { Cell::new(ptr::null_mut()) }; CLASSES] }; ALL_CONTENTS.len()] };
    static POOL: RefCell<Pool> = RefCell::new(Pool {
        chunks: Chunks::default(),
        with_room: [[PageList::default(); CLASSES]; ALL_CONTENTS.len()],
        large_objects: FxHashSet::default(),
    });
}

impl Pool {
    fn pages_with_room(&mut self, contents: Contents, cell_size: usize) -> &mut PageList {
        &mut self.with_room[contents as usize][cell_size / GRAIN]
    }

    /// Acts on a page that has reached a milestone, as [`super::page`] describes.
    fn pass_milestone(&mut self, page: Page) {
        let with_room = self.pages_with_room(page.contents, page.cell_size);
        if !page.is_empty() {
            page.count_down_to_empty();
            with_room.push(page);
        } else if !with_room.holds_only(page) {
            // A class keeps its last page, or a loop that makes and drops one object would format a page
            // again and again.
            with_room.remove(page);
            self.give_up(page);
        }
    }

    /// Lets an empty page, which is in no list, serve any class.
    fn give_up(&mut self, page: Page) {
        let freed_bytes = page.report_freed_bytes();
        // SAFETY: no cell of the page is in use or in a free list, and no list holds the page.
        unsafe { self.chunks.give_back(page) };
        usage::subtract(freed_bytes);
    }

    /// Sends a list of free cells back to their pages.
    ///
    /// # Safety
    /// Nothing else may lead to the list.
    unsafe fn return_cells(&mut self, mut list: *mut FreeCell) {
        while let Some(cell) = NonNull::new(list) {
            // SAFETY: the list links cells that their pages have handed out, and that are unused.
            unsafe {
                list = cell.as_ref().next;
                let page = Page::around(cell.cast());
                if page.take_back(cell.cast()) {
                    self.pass_milestone(page);
                }
            }
        }
    }

    /// Gives the global allocator every chunk that holds no object.
    fn shrink(&mut self) {
        for contents in ALL_CONTENTS {
            for class in 1..CLASSES {
                let list = with_free_list(contents, class * GRAIN, |list| list.replace(ptr::null_mut()));
                // SAFETY: the list has just been taken out of its place.
                unsafe { self.return_cells(list) };
                let mut pages = std::mem::take(self.pages_with_room(contents, class * GRAIN));
                while let Some(page) = pages.pop() {
                    if page.is_empty() {
                        self.give_up(page);
                    } else {
                        self.pages_with_room(contents, class * GRAIN).push(page);
                    }
                }
            }
        }
        self.chunks.shrink();
        self.large_objects.shrink_to_fit();
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shrink();
    }
}

/// Whether a request is served from a page. A memory checker sees only what the global allocator is asked
/// for, so the feature `unpooled` sends every request there.
#[inline(always)]
fn is_pooled(size: usize) -> bool {
    size <= MAX_SMALL && !cfg!(feature = "unpooled")
}

fn layout_of(size: usize) -> Option<Layout> {
    Layout::from_size_align(size, align_of::<Header>()).ok()
}

#[inline(always)]
fn with_free_list<R>(contents: Contents, size: usize, access: impl FnOnce(&Cell<*mut FreeCell>) -> R) -> R {
    // The access to the thread's storage is inlined only if it does no more than this.
    let lists = FREE_LISTS.with(ptr::from_ref);
    // SAFETY: the lists have no destructor, so they last as long as the thread.
    access(&unsafe { &*lists }[contents as usize][size.div_ceil(GRAIN)])
}

#[inline(always)]
fn allocate_cell(contents: Contents, size: usize) -> NonNull<u8> {
    let first = NonNull::new(with_free_list(contents, size, Cell::get));
    let cell = first.unwrap_or_else(|| refill(contents, size.next_multiple_of(GRAIN)));
    // SAFETY: a list links free cells only.
    with_free_list(contents, size, |list| list.set(unsafe { cell.as_ref().next }));
    cell.cast()
}

/// Gives a new list for a class whose list is empty.
#[cold]
#[inline(never)]
fn refill(contents: Contents, cell_size: usize) -> NonNull<FreeCell> {
    cycles::collect_if_due();
    let page = reserve::insist(|| {
        POOL.with_borrow_mut(|pool| {
            let used_before = pool.pages_with_room(contents, cell_size).pop();
            used_before.or_else(|| pool.chunks.take_page(cell_size, contents))
        })
    });
    let (cells, bytes) = page.hand_out_cells();
    usage::add(bytes);
    if let Some(length) = usage::random_list_length() {
        shorten(cells, length);
    }
    cells
}

/// For tests that collect at random. A collection can start only when a list is empty, so this cuts the list
/// down to at most `length` cells.
fn shorten(list: NonNull<FreeCell>, length: usize) {
    // SAFETY: the list links free cells, and its end is cut off before it goes back.
    unsafe {
        let mut cells = std::iter::successors(Some(list), |cell| NonNull::new(cell.as_ref().next));
        if let Some(mut last) = cells.nth(length - 1) {
            let rest = std::mem::replace(&mut last.as_mut().next, ptr::null_mut());
            POOL.with_borrow_mut(|pool| pool.return_cells(rest));
        }
    }
}

/// # Safety
/// `cell` must come from `allocate_cell`, and be unused from now on.
#[inline(always)]
unsafe fn free_cell(cell: NonNull<u8>) {
    #[cold]
    #[inline(never)]
    fn pass_milestone(page: Page) {
        POOL.with_borrow_mut(|pool| pool.pass_milestone(page));
    }

    // SAFETY: promised by the caller.
    unsafe {
        let page = Page::around(cell);
        if page.take_back(cell) {
            pass_milestone(page);
        }
    }
}

/// Frees each object of a page that `is_unused`, without looking at what it holds.
///
/// # Safety
/// Those objects must be unused from now on.
#[inline(always)]
pub(super) unsafe fn free_each_in(page: Page, is_unused: impl Fn(NonNull<Header>) -> bool) {
    // SAFETY: promised by the caller.
    let mut uncounted = unsafe { page.take_back_each(is_unused) };
    while uncounted > 0 {
        if page.count_towards_milestone(&mut uncounted) {
            POOL.with_borrow_mut(|pool| pool.pass_milestone(page));
        }
    }
}

/// Gives room for an object, whose header the caller must write at once. `contents` is not `Blocks`.
#[inline(always)]
pub(crate) fn allocate_object(contents: Contents, size: usize) -> NonNull<Header> {
    if is_pooled(size) { allocate_cell(contents, size).cast() } else { allocate_large_object(size) }
}

#[cold]
fn allocate_large_object(size: usize) -> NonNull<Header> {
    let layout = layout_of(size).expect("an object has at most `MAX_SLOTS` slots");
    usage::add(size);
    cycles::collect_if_due();
    reserve::insist(|| {
        POOL.with_borrow_mut(|pool| {
            // If the set of large objects had to double after memory had run out, the reserve might not cover
            // that. So it always has room for as many objects as the reserve can hold.
            let has_grown = pool.large_objects.try_reserve(reserve::BYTES / MAX_SMALL).is_ok();
            if !has_grown && check_memory().is_ok() {
                return None;
            }
            // SAFETY: the size is not zero.
            let object = NonNull::new(unsafe { alloc::alloc(layout) })?.cast();
            pool.large_objects.insert(object);
            Some(object)
        })
    })
}

/// # Safety
/// `object` must come from `allocate_object` with this size, and be unused from now on.
#[inline(always)]
pub(crate) unsafe fn free_object(object: NonNull<Header>, size: usize) {
    // SAFETY: promised by the caller.
    unsafe { if is_pooled(size) { free_cell(object.cast()) } else { free_large_object(object, size) } }
}

/// # Safety
/// As for `free_object`.
#[cold]
unsafe fn free_large_object(object: NonNull<Header>, size: usize) {
    POOL.with_borrow_mut(|pool| pool.large_objects.remove(&object));
    // SAFETY: promised by the caller.
    unsafe { free_large(object.cast(), size) }
}

/// # Safety
/// `memory` must come from the global allocator with `layout_of(size)`, and count in the heap's usage.
#[inline(never)]
unsafe fn free_large(memory: NonNull<u8>, size: usize) {
    // SAFETY: promised by the caller.
    unsafe { alloc::dealloc(memory.as_ptr(), layout_of(size).unwrap_unchecked()) }
    usage::subtract(size);
}

#[inline]
pub(crate) fn allocate_block(size: usize) -> Outcome<NonNull<u8>> {
    match size {
        0 => Ok(NonNull::<Header>::dangling().cast()),
        _ if is_pooled(size) => Ok(allocate_cell(Contents::Blocks, size)),
        _ => {
            let layout = layout_of(size).ok_or(Failure::OUT_OF_MEMORY)?;
            // SAFETY: the size is not zero.
            request_large(size, || unsafe { alloc::alloc(layout) })
        }
    }
}

/// Asks the global allocator for `added_bytes` more, and asks again after collecting if it refuses.
#[inline(never)]
fn request_large(added_bytes: usize, request: impl Fn() -> *mut u8) -> Outcome<NonNull<u8>> {
    cycles::collect_if_due();
    let attempt = || if usage::has_room_for(added_bytes) { NonNull::new(request()) } else { None };
    let memory = match attempt() {
        Some(memory) => memory,
        None => {
            cycles::collect_cycles();
            attempt().ok_or(Failure::OUT_OF_MEMORY)?
        }
    };
    usage::add(added_bytes);
    Ok(memory)
}

/// # Safety
/// `block` must be a block of `size` bytes, unused from now on.
#[inline]
pub(crate) unsafe fn free_block(block: NonNull<u8>, size: usize) {
    // SAFETY: promised by the caller.
    unsafe {
        match size {
            0 => {}
            _ if is_pooled(size) => free_cell(block),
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
            return request_large(new_size - size, || alloc::realloc(block.as_ptr(), layout, new_size));
        }
        let grown = allocate_block(new_size)?;
        grown.copy_from_nonoverlapping(block, size);
        free_block(block, size);
        Ok(grown)
    }
}

/// Gives the global allocator all memory that holds no object.
pub(super) fn shrink() {
    POOL.with_borrow_mut(Pool::shrink);
}

/// Visits each page that is in use. `visit` may free objects, but must not allocate any.
#[inline(always)]
pub(super) fn for_each_page(mut visit: impl FnMut(Page)) {
    let chunks = (0..).map_while(|number| POOL.with_borrow_mut(|pool| pool.chunks.walk_to(number)));
    for page in chunks.flatten() {
        visit(page);
    }
}

/// Visits each object that lies in no page. `visit` must neither free nor allocate objects.
pub(super) fn for_each_large_object(visit: impl FnMut(NonNull<Header>)) {
    POOL.with_borrow(|pool| pool.large_objects.iter().copied().for_each(visit));
}

/// The free lists of traced objects, by size class.
pub(crate) fn object_free_lists() -> *mut u8 {
    FREE_LISTS.with(|lists| lists[Contents::Traced as usize].as_ptr().cast_mut().cast())
}

/// Counts this thread's heap objects by walking its pages.
pub fn live_objects() -> usize {
    let mut count = POOL.with_borrow(|pool| pool.large_objects.len());
    for_each_page(|page| {
        if page.contents != Contents::Blocks {
            count = page.fold_objects(count, |count, _| count + 1);
        }
    });
    count
}
