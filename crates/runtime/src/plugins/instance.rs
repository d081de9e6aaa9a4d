//! One instance of a plugin's box: its end, and the values that it has been lent.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use hako_builtins::Owner;
use rustc_hash::FxHashMap;

use super::LoadedBox;
use super::wire::NO_ARGUMENTS;
use crate::objects::{Library, State};
use crate::{Symbol, Value};

const FINI: u32 = u32::MAX;

/// Several values may share one, since a plugin may give the same handle again. It ends with the last of them.
pub(crate) struct PluginInstance {
    pub(super) kind: Rc<LoadedBox>,
    pub(super) id: u32,
    is_finalised: Cell<bool>,
    /// The handle of each value that it has been lent, by the value's address.
    loans: RefCell<FxHashMap<u64, u64>>,
    registry: Rc<Registry>,
}

/// What the numbers that plugins hold stand for, in one run.
#[derive(Default)]
pub(super) struct Registry {
    instances: RefCell<FxHashMap<(*const LoadedBox, u32), Weak<PluginInstance>>>,
    /// By host handle. No handle is used twice, so a stale one cannot come to mean another value.
    lent: RefCell<FxHashMap<u64, Value>>,
    latest_handle: Cell<u64>,
}

impl Registry {
    pub(super) fn instance(self: &Rc<Self>, kind: &Rc<LoadedBox>, id: u32) -> Rc<PluginInstance> {
        let mut instances = self.instances.borrow_mut();
        let known = instances.entry((Rc::as_ptr(kind), id)).or_default();
        known.upgrade().unwrap_or_else(|| {
            let (is_finalised, loans) = Default::default();
            let instance = Rc::new(PluginInstance {
                kind: kind.clone(),
                id,
                is_finalised,
                loans,
                registry: self.clone(),
            });
            *known = Rc::downgrade(&instance);
            instance
        })
    }

    /// Keeps the value until the loan is ended, and gives its host handle.
    pub(super) fn lend(&self, value: &Value) -> u64 {
        self.latest_handle.update(|handle| handle + 1);
        self.lent.borrow_mut().insert(self.latest_handle.get(), value.clone());
        self.latest_handle.get()
    }

    pub(super) fn lent_value(&self, handle: u64) -> Option<Value> {
        self.lent.borrow().get(&handle).cloned()
    }

    pub(super) fn end_loan(&self, handle: u64) {
        // Freeing the value may finalise another instance, so the table must not be borrowed by then.
        let value = self.lent.borrow_mut().remove(&handle);
        drop(value);
    }

    /// For the end of the run. A lent value may hold the instance that it was lent to.
    pub(super) fn end_all_loans(&self) {
        drop(self.lent.take());
    }
}

impl PluginInstance {
    pub(crate) fn box_name(&self) -> Symbol {
        self.kind.name
    }

    pub(super) fn is_finalised(&self) -> bool {
        self.is_finalised.get()
    }

    pub(super) fn loan_of(&self, value: &Value) -> Option<u64> {
        self.loans.borrow().get(&value.payload()).copied()
    }

    /// Has the loan last as long as this instance does.
    pub(super) fn keep_loan(&self, value: &Value, handle: u64) {
        if *self.loans.borrow_mut().entry(value.payload()).or_insert(handle) != handle {
            self.registry.end_loan(handle);
        }
    }

    /// Gives the plugin's status. Only the first call reaches the plugin.
    pub(super) fn finalise(&self) -> i32 {
        if self.is_finalised.replace(true) {
            return 0;
        }
        self.registry.instances.borrow_mut().remove(&(Rc::as_ptr(&self.kind), self.id));
        let (status, _) = self.kind.code.invoke_once((self.id, FINI), &NO_ARGUMENTS, &mut [0; 256]);
        self.loans.take().into_values().for_each(|handle| self.registry.end_loan(handle));
        status
    }
}

impl Drop for PluginInstance {
    fn drop(&mut self) {
        self.finalise();
    }
}

impl From<Rc<PluginInstance>> for Value {
    fn from(instance: Rc<PluginInstance>) -> Value {
        Library::new(Owner::Plugin, State::Plugin(instance)).into()
    }
}

impl Value {
    #[inline]
    pub(crate) fn as_plugin(&self) -> Option<&Rc<PluginInstance>> {
        if let State::Plugin(instance) = self.as_library()?.state() { Some(instance) } else { None }
    }
}
