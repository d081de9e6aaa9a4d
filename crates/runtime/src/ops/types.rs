//! The names of types, and tests against them.

use hako_builtins::Owner;

use crate::{Runtime, Str, Symbol, Value};

impl Value {
    /// The type whose built-in methods the value has.
    #[inline]
    pub fn owner(&self) -> Owner {
        self.tag().owner().unwrap_or_else(|| self.as_library().map_or(Owner::Any, |boxed| boxed.owner()))
    }
}

impl Runtime {
    fn declared_type(&self, value: &Value) -> Option<Symbol> {
        let class = value.as_instance().map(|instance| self.class(instance.class()).name);
        let enumeration = || Some(self.variant(value.as_enum()?.variant()).enum_name);
        class.or_else(enumeration).or_else(|| Some(value.as_plugin()?.box_name()))
    }

    /// The result of `type_name()`.
    pub fn type_name(&self, value: &Value) -> Str {
        match self.declared_type(value) {
            Some(name) => self.symbol_text(name).clone(),
            None => Str::new(value.owner().name()).unwrap_or_default(),
        }
    }

    /// The type as an error message names it.
    pub(crate) fn describe_type(&self, value: &Value) -> Str {
        match self.declared_type(value) {
            Some(name) => self.symbol_text(name).clone(),
            None => value.owner().short_name().into(),
        }
    }

    /// The result of `value.is(name)`.
    pub fn is_a(&self, value: &Value, name: &Str) -> bool {
        let Some(declared) = self.declared_type(value) else {
            return value.owner().is_named(&name.text());
        };
        let others: &[Symbol] = match value.as_instance() {
            Some(instance) => &self.class(instance.class()).is_also,
            None => &[],
        };
        self.symbol_text(declared) == name || others.iter().any(|&other| self.symbol_text(other) == name)
    }
}
