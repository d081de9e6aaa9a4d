//! Reading and writing fields and properties.

use crate::builtins;
use crate::class::Member;
use crate::{Closure, ErrorKind, FunctionId, Instance, Key, Outcome, Runtime, Stop, Str, Symbol, Tag, Value};

/// The states of a `once` property after its first read. Before that, the slot is null.
const COMPUTING: i64 = 0;
const COMPUTED: i64 = hako_abi::layout::ONCE_COMPUTED;
const FAILED: i64 = 2;

impl Runtime {
    /// `owner.name`
    #[inline]
    pub fn get_field(&mut self, owner: &Value, name: Symbol) -> Outcome {
        if let Some(value) = self.stored_field(owner, name)? {
            return Ok(value);
        }
        let is_own_method = owner
            .as_instance()
            .is_some_and(|instance| self.class(instance.class()).methods.contains_key(&name));
        let is_method = is_own_method || builtins::is_bindable(owner.owner(), name);
        Ok(is_method.then(|| Closure::bind(owner.clone(), name)).into())
    }

    /// Whether `subject` is a map that does not have the key `name`.
    pub fn lacks_key(&self, subject: &Value, name: Symbol) -> bool {
        subject.as_map().is_some_and(|map| !map.has(Key::string(self.symbol_text(name))))
    }

    /// `owner.name = value`
    pub fn set_field(&mut self, owner: &Value, name: Symbol, value: Value) -> Outcome<()> {
        if let Some(map) = owner.as_map() {
            return map.set(Key::string(self.symbol_text(name)), value);
        }
        if self.record_fields(owner).is_some() {
            let (record, field) = (self.type_name(owner), self.symbol_text(name));
            let message =
                format!("the record `{record}` cannot be changed; copy it, with `… with {{ {field}: … }}`");
            return Err(self.raise(ErrorKind::TypeError, message));
        }
        let Some(instance) = owner.as_instance() else {
            let message =
                format!("cannot set the field `{}` of {}", self.symbol_text(name), self.describe_type(owner));
            return Err(self.raise(ErrorKind::TypeError, message));
        };
        self.check_alive(instance)?;
        let problem = match self.class(instance.class()).members.get(&name) {
            None => return instance.set_dynamic_field(self.symbol_text(name), value),
            Some(Member::Computed(_) | Member::Once { .. }) => {
                "is a property, and cannot be assigned".to_owned()
            }
            Some(Member::WeakField(_)) if !matches!(value.tag(), Tag::Weak | Tag::Null) => {
                format!("is weak, so it takes a weak reference or null, not {}", self.describe_type(&value))
            }
            Some(&(Member::Field(slot) | Member::WeakField(slot))) => {
                instance.set(slot, value);
                return Ok(());
            }
        };
        let message = format!("`{}.{}` {problem}", self.type_name(owner), self.symbol_text(name));
        Err(self.raise(ErrorKind::TypeError, message))
    }

    /// The value of a field, key or property, if `owner` has it.
    #[inline(always)]
    pub(crate) fn stored_field(&mut self, owner: &Value, name: Symbol) -> Outcome<Option<Value>> {
        if let Some(instance) = owner.as_instance() {
            self.check_alive(instance)?;
            return Ok(match self.class(instance.class()).members.get(&name).copied() {
                Some(Member::Field(slot) | Member::WeakField(slot)) => Some(instance.get(slot)),
                Some(Member::Computed(function)) => Some(self.call_function(function, owner, &[])?),
                Some(Member::Once { state, .. }) if instance.get(state).as_int() == Some(COMPUTED) => {
                    Some(instance.get(state + 1))
                }
                Some(Member::Once { function, state }) => {
                    Some(self.read_once(instance, name, function, state)?)
                }
                None => instance.dynamic_field(self.symbol_text(name)),
            });
        }
        if let Some((fields, values)) = self.record_fields(owner) {
            return Ok(fields.iter().position(|&field| field == name).map(|place| values[place].clone()));
        }
        if owner.is_null() {
            let message = format!("cannot read the field `{}` of null", self.symbol_text(name));
            return Err(self.raise(ErrorKind::TypeError, message));
        }
        Ok(match (owner.as_error(), name) {
            (Some(error), Symbol::KIND) => Some(Str::new(error.kind().name())?.into()),
            (Some(error), Symbol::MESSAGE) => Some(error.message().clone().into()),
            (Some(error), Symbol::TRACE) => Some(self.trace_of(error)?.into()),
            _ => owner.as_map().and_then(|map| map.get(Key::string(self.symbol_text(name)))),
        })
    }

    /// `instance.getField(name)`. Computed names are not interned, since there is no end to them.
    pub(crate) fn get_field_by_text(&mut self, instance: &Instance, name: &Str) -> Outcome {
        self.check_alive(instance)?;
        // No member has the name of a field without a slot, and finding such a field is the cheaper search.
        if let Some(value) = instance.dynamic_field(name) {
            return Ok(value);
        }
        match self.symbols.find(name) {
            Some(name) => self.stored_field(&instance.clone().into(), name).map(Value::from),
            None => Ok(Value::NULL),
        }
    }

    /// `instance.setField(name, value)`
    pub(crate) fn set_field_by_text(&mut self, instance: &Instance, name: &Str, value: Value) -> Outcome<()> {
        self.check_alive(instance)?;
        let Err(value) = instance.replace_dynamic_field(name, value) else { return Ok(()) };
        match self.symbols.find(name) {
            Some(name) => self.set_field(&instance.clone().into(), name, value),
            None => instance.set_dynamic_field(name, value),
        }
    }

    #[cold]
    fn read_once(&mut self, instance: &Instance, name: Symbol, function: FunctionId, state: u32) -> Outcome {
        if instance.get(state).is_null() {
            instance.set(state, COMPUTING.into());
            let (reached, outcome) = match self.call_function(function, &instance.clone().into(), &[]) {
                Ok(value) => (COMPUTED, value),
                Err(failure) => (FAILED, self.catch().ok_or(failure)?.into()),
            };
            instance.set(state, reached.into());
            instance.set(state + 1, outcome);
        }
        let outcome = instance.get(state + 1);
        match (instance.get(state).as_int(), outcome.as_error()) {
            (Some(COMPUTED), _) => Ok(outcome),
            (Some(FAILED), Some(error)) => Err(self.stop(Stop::Error(error.clone()))),
            _ => {
                let message = format!("the property `{}` depends on itself", self.symbol_text(name));
                Err(self.raise(ErrorKind::StateError, message))
            }
        }
    }
}
