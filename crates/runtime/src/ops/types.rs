//! The names of types, and tests against them.

use crate::builtins::Owner;
use crate::{Runtime, Str, Symbol, Tag, Value};

/// The names of a basic type besides that of its box. Messages use the first.
fn short_names(value: &Value) -> &'static [&'static str] {
    match value.tag() {
        Tag::Null => &["Null", "Void", "VoidBox"],
        Tag::Bool => &["Bool"],
        Tag::Int => &["Integer"],
        Tag::Float => &["Float"],
        Tag::ShortString | Tag::String => &["String"],
        Tag::Array => &["Array"],
        Tag::Map => &["Map"],
        _ => &[],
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
    pub fn describe_type(&self, value: &Value) -> Str {
        let short = if value.is_null() { Some(&"null") } else { short_names(value).first() };
        short.map_or_else(|| self.type_name(value), |&name| name.into())
    }

    /// The result of `value.is(name)`.
    pub fn is_a(&self, value: &Value, name: &Str) -> bool {
        let Some(declared) = self.declared_type(value) else {
            let name = &*name.text();
            return short_names(value).contains(&name) || Owner::of(value).name() == name;
        };
        let others = value.as_instance().map_or(&[][..], |instance| &self.class(instance.class()).is_also);
        self.symbol_text(declared) == name || others.iter().any(|&other| self.symbol_text(other) == name)
    }
}
