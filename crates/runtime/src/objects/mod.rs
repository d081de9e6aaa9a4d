//! The kinds of heap object, each behind a safe one-word handle.
//!
//! This file has the operations that the heap needs on an object of any kind: freeing it, and visiting the
//! values that it holds. Each reads the kind from the header, and goes on to that kind's module.

pub(crate) mod array;
mod error;
mod instance;
mod library;
pub(crate) mod map;
pub(crate) mod record;
pub(crate) mod string;
mod weak;

use std::ptr::NonNull;

pub use array::Array;
pub use error::ErrorBox;
pub(crate) use error::UnknownMethod;
pub use instance::{Instance, side_storage_address};
pub(crate) use library::{Library, State};
pub use map::{Key, Map};
pub use record::{Closure, EnumValue, Future, MAX_SLOTS, VarCell};
pub use string::{Str, Text};
pub use weak::Weak;

use crate::heap::{self, Flag, Header, Kind, Ref};
use crate::{Tag, Value};

/// Frees an object that is `depth` levels below the first to go. The common kinds are handled here.
///
/// It only chooses a function and jumps there, so no kind pays for the registers that another needs.
///
/// # Safety
/// The object's count must have reached 0.
#[inline(always)]
pub(crate) unsafe fn destroy(header: NonNull<Header>, depth: u32) {
    // SAFETY: the kind says which layout follows the header.
    unsafe {
        let kind = header.as_ref().kind;
        // A few tests are predicted better than one jump through a table.
        if kind == Kind::String {
            return destroy_string(header);
        }
        if !header.as_ref().has(Flag::WeaklyHeld) {
            if kind.is_record() {
                if kind != Kind::Instance || !instance::has_side_storage(header) {
                    return destroy_record(header, depth);
                }
            } else if kind < Kind::Instance {
                if kind == Kind::Array {
                    return array::destroy(header, depth);
                }
                if map::is_listed(header) {
                    return map::destroy(header, depth);
                }
            } else if kind == Kind::Library && library::is_record(header.as_ref()) {
                return destroy_record(header, depth);
            }
        }
        heap::destroy_counted(header)
    }
}

/// Frees an object that owns no other memory, that no weak reference leads to, and with which no other dies. Gives
/// whether it was such. If not, it is still whole, though some of its values may have become null.
///
/// # Safety
/// No reference to the object may be left.
#[inline(always)]
pub(crate) unsafe fn destroy_if_alone(header: NonNull<Header>) -> bool {
    // SAFETY: the kind says which layout follows the header.
    unsafe {
        let kind = header.as_ref().kind;
        if header.as_ref().has(Flag::WeaklyHeld) {
            false
        } else if kind.is_record() {
            is_plain_record(header) && record::destroy_if_alone(header)
        } else if kind == Kind::Map {
            map::destroy_if_alone(header)
        } else if kind == Kind::Array {
            array::destroy_if_alone(header)
        } else {
            kind == Kind::Library && library::is_record(header.as_ref()) && record::destroy_if_alone(header)
        }
    }
}

/// # Safety
/// As for [`string::destroy`].
#[inline(never)]
unsafe fn destroy_string(header: NonNull<Header>) {
    // SAFETY: promised by the caller.
    unsafe { string::destroy(header) }
}

/// # Safety
/// As for [`record::destroy`].
#[inline(never)]
unsafe fn destroy_record(header: NonNull<Header>, depth: u32) {
    // SAFETY: promised by the caller.
    unsafe { record::destroy(header, depth) }
}

/// Drops an object's contents and frees it.
///
/// # Safety
/// No reference to the object may be left.
#[inline(always)]
pub(crate) unsafe fn destroy_any(header: NonNull<Header>) {
    // SAFETY: the kind says which layout follows the header.
    unsafe {
        if header.as_ref().has(Flag::WeaklyHeld) {
            weak::forget_target(header);
        }
        match header.as_ref().kind {
            Kind::String => string::destroy(header),
            Kind::Instance => instance::destroy(header),
            Kind::Closure | Kind::Cell | Kind::Enum | Kind::Future => record::destroy(header, 0),
            Kind::Array => array::destroy(header, 0),
            Kind::Map => map::destroy(header, 0),
            Kind::Weak => Ref::<weak::WeakBody>::destroy(header),
            Kind::Error => Ref::<error::ErrorBody>::destroy(header),
            Kind::Library if library::is_record(header.as_ref()) => record::destroy(header, 0),
            Kind::Library => Ref::<library::LibraryBody>::destroy(header),
            Kind::TextBuffer => Ref::<string::Buffer>::destroy(header),
        }
    }
}

/// Whether the object is a record, and nothing but its slots belongs to it.
///
/// # Safety
/// `header` must start a whole object.
#[inline(always)]
pub(crate) unsafe fn is_plain_record(header: NonNull<Header>) -> bool {
    // SAFETY: the kind says which layout follows the header.
    unsafe {
        let kind = header.as_ref().kind;
        kind.is_record()
            && !header.as_ref().has(Flag::WeaklyHeld)
            && !(kind == Kind::Instance && instance::has_side_storage(header))
    }
}

/// Frees an object that the cycle collector has found to be garbage.
///
/// Of the values that [`for_each_value`] visits, only strings are released. The other references have been
/// subtracted from their objects' counts already, and those objects may be gone.
///
/// # Safety
/// Only other garbage may lead to the object.
#[inline(always)]
pub(crate) unsafe fn destroy_garbage(header: NonNull<Header>) {
    // SAFETY: the kind says which layout follows the header, and nothing else uses the object's values.
    unsafe {
        if is_plain_record(header) {
            return record::destroy_garbage(header);
        }
        for_each_value(header, |value| {
            if value.as_ref().tag() > Tag::String {
                value.write(Value::NULL);
            }
        });
        destroy(header, 0);
    }
}

/// Visits the values through which an object could be part of a cycle.
///
/// Leaving a value out is safe: what it leads to then counts as held from outside. That is right for a map's
/// keys, an error's message and a JSON document's content, none of which can lead back to their holder.
///
/// `visit` gets pointers, not `&mut`. A collection can start while a caller holds a `&Value` into a closure's
/// captures or a Result's payload, and an exclusive reference to the same value would be undefined behaviour.
///
/// # Safety
/// `header` must start a whole object other than a string, whose values nothing else changes meanwhile.
#[inline(always)]
pub(crate) unsafe fn for_each_value(header: NonNull<Header>, mut visit: impl FnMut(NonNull<Value>)) {
    // SAFETY: the kind says which layout follows the header.
    unsafe {
        let kind = header.as_ref().kind;
        // These tests are several times as fast as the jump table that a `match` becomes.
        let values = if kind.is_record() {
            if kind == Kind::Instance && instance::has_side_storage(header) {
                visit(instance::side_storage(header));
            }
            record::slots_of(header)
        } else if kind < Kind::Instance {
            if kind == Kind::Map {
                return map::for_each_value(header, visit);
            }
            array::values_of(header)
        } else if kind == Kind::Library && library::is_record(header.as_ref()) {
            record::slots_of(header)
        } else {
            return;
        };
        for index in 0..values.len() {
            visit(values.cast::<Value>().add(index));
        }
    }
}
