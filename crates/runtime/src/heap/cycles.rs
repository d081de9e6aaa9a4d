//! The cycle collector.
//!
//! Counting references cannot free objects that hold each other. A tracing collector could, but it would have
//! to find every reference in the VM's registers and in the frames of machine code. *Trial deletion* needs
//! none of those, because the counts already include them:
//!
//! 1. Subtract from each object's count the references that other objects hold. An object whose count is
//!    still above zero is held from outside the heap: by a variable, a global or the runtime.
//! 2. Follow the references from those objects, and add each one back on the way.
//! 3. What was not reached is garbage. Free it.
//!
//! So a program pays nothing between collections, and the back ends need not know of the collector at all.
//!
//! A collection can start at any allocation from the pool. Every object must be whole at that moment, and no
//! mutable reference into one may be in use. Only [`crate::objects`] could break that rule.

use std::ptr::NonNull;

use smallvec::SmallVec;

use super::page::{Contents, PAGE_BYTES, Page};
use super::{Flag, Header, pool, usage};
use crate::{Failure, Outcome, Tag, Value, objects};

/// What passing over a page costs, in the bytes that the schedule counts. Free cells are quickly skipped,
/// and of a page of text or blocks only the start is read.
const EFFORT_FOR_TRACED_PAGE: usize = PAGE_BYTES / 4;
const EFFORT_FOR_OTHER_PAGE: usize = 256;

pub(crate) fn collect_if_due() {
    if usage::is_collection_due() {
        collect_cycles();
    }
}

/// To be called after a [`Weight`](super::Weight) has grown. Collects if that is due, and fails if the heap
/// is over its limit even then.
pub(crate) fn after_gaining_weight() -> Outcome<()> {
    collect_if_due();
    require_room(0)
}

/// To be called before a built-in takes this much memory outside the heap, if that can be far more than its
/// arguments take. Fails if the heap's limit leaves no room for it, even after a collection.
pub(crate) fn require_room(bytes: usize) -> Outcome<()> {
    if !usage::has_room_for(bytes) {
        collect_cycles();
    }
    if usage::has_room_for(bytes) { Ok(()) } else { Err(Failure::OUT_OF_MEMORY) }
}

/// To be called before a buffer outside the heap takes `more` bytes. Tells whether it has to grow for them, and
/// fails if it may not.
#[inline]
pub(crate) fn needs_to_grow(len: usize, capacity: usize, more: usize) -> Outcome<bool> {
    if more <= capacity - len { Ok(false) } else { require_room(len + more).map(|()| true) }
}

/// Frees the objects of this thread that only cycles keep alive. The heap does so by itself as it grows.
#[inline(never)]
pub fn collect_cycles() {
    let _collecting = crate::Chore::Collecting.begin();
    update_usage();
    let bytes_before = usage::heap_bytes();

    let suspects = subtract_inner_references();
    let survivors = restore_reachable();
    if survivors.objects < suspects {
        free_unreached();
    }

    let effort_for_pages = update_usage();
    let effort_for_objects = (survivors.objects + survivors.values) * size_of::<Value>();
    let freed = bytes_before - usage::heap_bytes();
    usage::schedule_collection(freed, effort_for_pages + effort_for_objects);
}

/// Makes the heap's usage exact. Gives the effort of passing over its pages.
fn update_usage() -> usize {
    let mut effort = 0;
    pool::for_each_page(|page| {
        usage::subtract(page.report_freed_bytes());
        effort +=
            if page.contents == Contents::Traced { EFFORT_FOR_TRACED_PAGE } else { EFFORT_FOR_OTHER_PAGE };
    });
    effort
}

/// The object that a value leads to, if it is one that the collector looks at.
#[inline(always)]
fn traced_object(value: &Value) -> Option<&Header> {
    value.as_object().filter(|_| value.tag() > Tag::String).map(|object| object.header())
}

/// Visits the pages of *traced* objects, which are all but strings.
#[inline(always)]
fn for_each_traced_page(mut visit: impl FnMut(Page)) {
    pool::for_each_page(|page| {
        if page.contents == Contents::Traced {
            visit(page);
        }
    });
}

/// `visit` must not free objects.
#[inline(always)]
fn for_each_large_traced(mut visit: impl FnMut(NonNull<Header>)) {
    pool::for_each_large_object(|object| {
        // SAFETY: the pool lists only objects that have not been freed.
        if unsafe { object.as_ref() }.kind.contents() == Contents::Traced {
            visit(object);
        }
    });
}

/// Visits each traced object, large ones included. `visit` must not free objects.
#[inline(always)]
fn for_each_traced(mut visit: impl FnMut(NonNull<Header>)) {
    for_each_traced_page(|page| {
        page.fold_objects(
            (),
            #[inline(always)]
            |(), object| visit(object),
        )
    });
    for_each_large_traced(visit);
}

/// Step 1. Marks every object as a *suspect*, one that may be garbage, and gives their number.
fn subtract_inner_references() -> usize {
    let mut suspects = 0;
    for_each_traced_page(|page| {
        let (objects, is_plain) = page.fold_objects(
            (0, true),
            #[inline(always)]
            // SAFETY: the walk gives only objects that have not been freed.
            |(objects, is_plain), object| (objects + 1, is_plain & unsafe { suspect(object) }),
        );
        page.is_plain.set(is_plain);
        suspects += objects;
    });
    for_each_large_traced(|object| {
        // SAFETY: as above.
        unsafe { suspect(object) };
        suspects += 1;
    });
    suspects
}

/// Step 1 for one object. Gives whether it is *plain*: as garbage, it would have nothing to release.
///
/// # Safety
/// The object must be traced and whole, and nothing may be changing its values.
#[inline(always)]
unsafe fn suspect(object: NonNull<Header>) -> bool {
    // SAFETY: promised by the caller.
    unsafe {
        let mut is_plain = objects::is_plain_record(object);
        objects::for_each_value(object, |value| match value.as_ref().as_object() {
            Some(_) if value.as_ref().tag() == Tag::String => is_plain = false,
            Some(held) => held.header().count.update(|count| count - 1),
            None => {}
        });
        object.as_ref().set(Flag::Suspect, true);
        is_plain
    }
}

#[derive(Default)]
struct Survivors {
    objects: usize,
    /// How many values they hold, of any kind.
    values: usize,
}

/// Step 2. Afterwards the suspects that remain are garbage, and no count includes a reference from them.
fn restore_reachable() -> Survivors {
    let mut survivors = Survivors::default();
    // Objects that are known to be reachable, and whose own references are still to be restored.
    let mut pending: Vec<NonNull<Header>> = Vec::new();
    loop {
        // Memory may be too short for `pending` to grow. An object that finds no room there stays a suspect
        // with a count above zero, so the next round takes it for one that is held from outside.
        let mut needs_another_round = false;
        for_each_traced(
            #[inline(always)]
            |object| {
                // SAFETY: the walk gives only objects that have not been freed.
                let header = unsafe { object.as_ref() };
                if header.count.get() == 0 || !header.has(Flag::Suspect) {
                    return;
                }
                header.set(Flag::Suspect, false);
                let mut next = Some(object);
                while let Some(reached) = next {
                    survivors.objects += 1;
                    let restore = |value: NonNull<Value>| {
                        // SAFETY: it points to a value of the object that is being visited.
                        let value = unsafe { value.as_ref() };
                        survivors.values += 1;
                        let Some(held) = traced_object(value) else { return };
                        held.count.update(|count| count + 1);
                        if !held.has(Flag::Suspect) {
                            return;
                        }
                        if pending.try_reserve(1).is_ok() {
                            held.set(Flag::Suspect, false);
                            pending.extend(value.as_object().map(|object| object.as_ptr()));
                        } else {
                            needs_another_round = true;
                        }
                    };
                    // SAFETY: the object is whole, and nothing is changing its values.
                    unsafe { objects::for_each_value(reached, restore) };
                    next = pending.pop();
                }
            },
        );
        if !needs_another_round {
            return survivors;
        }
    }
}

/// Step 3.
fn free_unreached() {
    // SAFETY: the walks give only objects that have not been freed.
    let is_garbage = |object: NonNull<Header>| unsafe { object.as_ref() }.has(Flag::Suspect);
    for_each_traced_page(|page| {
        if page.is_plain.get() {
            // SAFETY: only other garbage leads to garbage.
            return unsafe { pool::free_each_in(page, is_garbage) };
        }
        page.fold_objects(
            (),
            #[inline(always)]
            |(), object| {
                if is_garbage(object) {
                    // SAFETY: it is garbage, and the walk comes to it once.
                    unsafe { objects::destroy_garbage(object) };
                }
            },
        );
    });

    // Large objects cannot be freed while they are walked, so they are listed first. Memory may be too short for
    // the list to grow. Those that fit are then freed, and the rest wait for another round.
    loop {
        let mut listed = SmallVec::<[NonNull<Header>; 64]>::new();
        let mut needs_another_round = false;
        pool::for_each_large_object(|object| {
            if is_garbage(object) {
                if listed.try_reserve(1).is_ok() {
                    listed.push(object);
                } else {
                    needs_another_round = true;
                }
            }
        });
        for object in listed {
            // SAFETY: it is garbage, and is listed once.
            unsafe { objects::destroy_garbage(object) };
        }
        if !needs_another_round {
            return;
        }
    }
}
