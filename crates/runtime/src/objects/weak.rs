//! Weak references.
//!
//! A weak reference holds its target's address without counting. The target has a flag in its header, and
//! when it is freed, a table leads from it to the reference, whose address is then cleared. A target has at
//! most one weak reference, so two are equal exactly when they are identical.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use rustc_hash::FxHashMap;

use crate::heap::{Body, Flag, Header, Kind, Object, Ref};
use crate::{Instance, Tag, Value};

thread_local! {
    /// From the address of each target to its weak reference. Neither is counted.
    static BY_TARGET: RefCell<FxHashMap<u64, ManuallyDrop<Weak>>> = RefCell::default();
}

pub(super) struct WeakBody {
    tag: Tag,
    /// The target's address, or 0 once it has gone.
    target: Cell<u64>,
}

// SAFETY: `objects::destroy` pairs this kind with this type.
unsafe impl Body for WeakBody {
    const KIND: Kind = Kind::Weak;
}

#[derive(Clone)]
#[repr(transparent)]
pub struct Weak(Ref<WeakBody>);

impl Weak {
    /// Gives `None` unless `target` is an instance, array or map.
    pub(crate) fn new(target: &Value) -> Option<Weak> {
        let tag = target.tag();
        let object = target.as_object().filter(|_| matches!(tag, Tag::Instance | Tag::Array | Tag::Map))?;
        if object.header().has(Flag::WeaklyHeld) {
            return Some(BY_TARGET.with_borrow(|table| Weak::clone(&table[&object.address()])));
        }
        // Made outside the table's borrow, because allocating may collect cycles, which changes the table.
        let weak = Weak(Ref::new(WeakBody { tag, target: Cell::new(object.address()) }));
        // SAFETY: the copy is never dropped, and leaves the table when the object does.
        let uncounted = ManuallyDrop::new(unsafe { (&raw const weak).read() });
        BY_TARGET.with_borrow_mut(|table| table.insert(object.address(), uncounted));
        object.header().set(Flag::WeaklyHeld, true);
        Some(weak)
    }

    /// The target, or null once it has been released or finalised.
    pub fn upgrade(&self) -> Value {
        let address = self.0.target.get();
        if address == 0 {
            return Value::NULL;
        }
        // SAFETY: the address is cleared when the target is destroyed.
        let target = unsafe {
            Object::retain(address);
            Value::from_raw(self.0.tag, address)
        };
        if target.as_instance().is_some_and(Instance::is_dead) { Value::NULL } else { target }
    }
}

impl Drop for WeakBody {
    fn drop(&mut self) {
        let address = self.target.get();
        if address != 0 {
            BY_TARGET.with_borrow_mut(|table| table.remove(&address));
            // SAFETY: the address is cleared before the target is freed.
            unsafe { (*(address as *const Header)).set(Flag::WeaklyHeld, false) };
        }
    }
}

/// Clears the weak reference to an object that is about to be freed.
#[cold]
pub(super) fn forget_target(target: NonNull<Header>) {
    if let Some(weak) = BY_TARGET.with_borrow_mut(|table| table.remove(&(target.as_ptr() as u64))) {
        weak.0.target.set(0);
    }
}
