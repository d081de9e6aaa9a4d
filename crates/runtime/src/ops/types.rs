//! The names of types, and tests against them.

use crate::builtins::Owner;
use crate::{Runtime, Str, Symbol, Value};

/// The names of a basic type besides that of its box. Messages use the first.
#[inline]
fn short_names(owner: Owner) -> &'static [&'static str] {
    match owner {
        Owner::Null => &["Null", "Void", "VoidBox"],
        Owner::Bool => &["Bool"],
        Owner::Int => &["Integer"],
        Owner::Float => &["Float"],
        Owner::String => &["String"],
        Owner::Array => &["Array"],
        Owner::Map => &["Map"],
        _ => &[],
    }
}

impl Owner {
    /// The result of `value.is(name)` for a value of this type, which the program has not declared.
    #[inline]
    pub fn is_named(self, name: &str) -> bool {
        short_names(self).contains(&name) || self.name() == name
    }
}

impl Runtime {
    fn declared_type(&self, value: &Value) -> Option<Symbol> {
        let class = value.as_instance().map(|instance| self.class(instance.class()).name);
        class.or_else(|| Some(self.variant(value.as_enum()?.variant()).enum_name))
    }

    /// The result of `type_name()`.
    pub fn type_name(&self, value: &Value) -> Str {
        match self.declared_type(value) {
            Some(name) => self.symbol_text(name).clone(),
            None => Str::new(Owner::of(value).name()).unwrap_or_default(),
        }
    }

    /// The type as an error message names it.
    pub(crate) fn describe_type(&self, value: &Value) -> Str {
        let short = if value.is_null() { Some(&"null") } else { short_names(Owner::of(value)).first() };
        short.map_or_else(|| self.type_name(value), |&name| name.into())
    }

    /// The result of `value.is(name)`.
    pub fn is_a(&self, value: &Value, name: &Str) -> bool {
        let Some(declared) = self.declared_type(value) else {
            return Owner::of(value).is_named(&name.text());
        };
        let others = value.as_instance().map_or(&[][..], |instance| &self.class(instance.class()).is_also);
        self.symbol_text(declared) == name || others.iter().any(|&other| self.symbol_text(other) == name)
    }
}
