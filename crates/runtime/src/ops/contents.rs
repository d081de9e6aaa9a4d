//! What an object holds, for the operations that look through values of any type: `inspect`, `assert_eq`, the
//! debugger and the writers of JSON and TOML. None of them runs the program's code, so properties are not part
//! of it.

use crate::objects::{Library, State};
use crate::{Array, Outcome, Runtime, Str, Value};

pub enum Contents {
    /// An array's elements, a buffer's bytes, or the payloads of a variant, Result or future.
    Listed(Array),
    /// A map's entries in the order of their keys, or fields in the order of their declarations.
    Named(Vec<(Str, Value)>),
}

impl Contents {
    pub(crate) fn len(&self) -> usize {
        match self {
            Contents::Listed(values) => values.len(),
            Contents::Named(entries) => entries.len(),
        }
    }

    pub(crate) fn name(&self, index: usize) -> Option<&Str> {
        match self {
            Contents::Listed(_) => None,
            Contents::Named(entries) => Some(&entries[index].0),
        }
    }

    #[inline]
    pub(crate) fn value(&self, index: usize) -> Value {
        match self {
            Contents::Listed(values) => values.get(index as i64),
            Contents::Named(entries) => entries[index].1.clone(),
        }
    }
}

impl Runtime {
    /// `None` for a value that holds no others, or hides them as a closure does.
    pub fn contents(&self, value: &Value) -> Outcome<Option<Contents>> {
        let listed = |values: &[Value]| Array::from_values(values.iter().cloned()).map(Contents::Listed);
        Ok(Some(if let Some(array) = value.as_array() {
            Contents::Listed(array.clone())
        } else if let Some(map) = value.as_map() {
            Contents::Named(map.sorted_entries()?)
        } else if let Some(instance) = value.as_instance().filter(|instance| !instance.is_dead()) {
            let in_slots = self.class(instance.class()).fields.iter().filter_map(|&(field, slot)| {
                let held = instance.get(slot);
                (!field.is_static || !held.is_null()).then(|| (self.symbol_text(field.name).clone(), held))
            });
            Contents::Named(in_slots.chain(instance.dynamic_entries()?).collect())
        } else if let Some(value) = value.as_enum() {
            match &self.variant(value.variant()).fields[..] {
                [] if !self.symbol_text(value.variant_name()).is_empty() => listed(value.payload())?,
                fields => {
                    let names = fields.iter().map(|&name| self.symbol_text(name).clone());
                    Contents::Named(names.zip(value.payload().iter().cloned()).collect())
                }
            }
        } else if let Some(Ok(payload) | Err(payload)) = value.as_result() {
            listed(std::slice::from_ref(payload))?
        } else if let Some(future) = value.as_future() {
            listed(std::slice::from_ref(future.value()))?
        } else if let Some(State::Buffer(bytes)) = value.as_library().map(Library::state) {
            Contents::Listed(Array::from_values(bytes.borrow().iter().map(|&byte| Value::int(byte.into())))?)
        } else {
            return Ok(None);
        }))
    }
}
