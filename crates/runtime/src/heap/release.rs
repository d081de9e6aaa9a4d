//! Freeing an object whose count has reached zero, and all that only it held.
//!
//! A long list would overflow the stack if each object freed the next by a call. So the depth is counted, and
//! beyond a bound objects are *deferred*: put aside for the outermost call to free.
//!
//! The depth is counted in two ways. Records and arrays, which are the common case, pass it along as an
//! argument, which costs almost nothing. A map frees its values through Rust's `Drop`, which can pass nothing
//! along, so [`destroy_counted`] keeps a second count in thread-local storage. It also takes over when the
//! first count reaches its bound.

use std::cell::{Cell, RefCell};
use std::mem;
use std::ptr::NonNull;

use super::Header;
use crate::{Value, objects};

/// How deep a destruction goes before it counts its depth in thread-local storage, which is slower.
const MAX_DIRECT_DEPTH: u32 = 24;
/// How many counted levels there may be before objects are put aside for the outermost.
const MAX_DESTROY_DEPTH: u32 = 16;

thread_local! {
    static DESTROY_DEPTH: Cell<u32> = const { Cell::new(0) };
    static ANY_DEFERRED: Cell<bool> = const { Cell::new(false) };
    static DEFERRED: RefCell<Vec<NonNull<Header>>> = const { RefCell::new(Vec::new()) };
}

/// Frees an object and releases what it holds, on bounded stack.
///
/// # Safety
/// The object's count must just have reached 0.
#[inline(never)]
pub(crate) unsafe extern "C" fn destroy(object: NonNull<u8>) {
    #[inline(never)]
    unsafe fn destroy_in_general(header: NonNull<Header>) {
        // SAFETY: promised by the caller.
        unsafe { objects::destroy(header, 0) }
    }

    let header = object.cast();
    // SAFETY: promised by the caller.
    unsafe {
        // Mostly an object dies alone. That case makes no call, and so saves and restores no registers.
        if !objects::destroy_if_alone(header) {
            destroy_in_general(header);
        }
    }
}

/// Releases a value and leaves null in its place, unless it is the last reference to an object. Gives whether it is
/// done with.
#[inline(always)]
pub(crate) fn release_unless_last(value: &mut Value) -> bool {
    let Some(object) = value.as_object() else { return true };
    let count = &object.header().count;
    if count.get() == 1 {
        return false;
    }
    count.set(count.get() - 1);
    mem::forget(value.take());
    true
}

/// Releases the values that a dying object holds. That object is `depth` levels below the first to die.
///
/// # Safety
/// The values must not be used again.
#[inline(always)]
pub(crate) unsafe fn release_all(values: NonNull<[Value]>, depth: u32) {
    // SAFETY: promised by the caller.
    unsafe {
        for_each_dying(
            values,
            #[inline(always)]
            |object| destroy_held(object, depth),
        )
    }
}

/// Releases the values, and gives `visit` each object to which no reference is left.
///
/// # Safety
/// The values must not be used again.
#[inline(always)]
pub(crate) unsafe fn for_each_dying(values: NonNull<[Value]>, mut visit: impl FnMut(NonNull<Header>)) {
    // SAFETY: promised by the caller; each counted value owns one reference.
    for object in unsafe { values.as_ref() }.iter().filter_map(Value::as_object) {
        let count = &object.header().count;
        count.set(count.get() - 1);
        if count.get() == 0 {
            visit(object.as_ptr());
        }
    }
}

/// Frees an object whose last holder is `depth` levels below the first to die.
///
/// # Safety
/// The object's count must have reached 0.
#[inline(always)]
pub(crate) unsafe fn destroy_held(header: NonNull<Header>, depth: u32) {
    // SAFETY: promised by the caller.
    unsafe {
        if depth < MAX_DIRECT_DEPTH { objects::destroy(header, depth + 1) } else { destroy_counted(header) }
    }
}

/// For an object whose contents are dropped by code that passes no depth along.
///
/// # Safety
/// The object's count must have reached 0.
#[inline(never)]
pub(crate) unsafe fn destroy_counted(header: NonNull<Header>) {
    let depth = DESTROY_DEPTH.get();
    if depth == MAX_DESTROY_DEPTH {
        return defer(header);
    }
    DESTROY_DEPTH.set(depth + 1);
    // SAFETY: promised by the caller.
    unsafe { objects::destroy_any(header) };
    if depth == 0 && ANY_DEFERRED.get() {
        destroy_deferred();
    }
    DESTROY_DEPTH.set(depth);
}

#[cold]
fn defer(header: NonNull<Header>) {
    ANY_DEFERRED.set(true);
    DEFERRED.with_borrow_mut(|deferred| deferred.push(header));
}

#[cold]
fn destroy_deferred() {
    while let Some(header) = DEFERRED.with_borrow_mut(Vec::pop) {
        // SAFETY: only objects whose count reached 0 are deferred, each once.
        unsafe { destroy_counted(header) };
    }
    ANY_DEFERRED.set(false);
}
