//! The text of a value.

use crate::heap::Flag;
use crate::{EnumValue, ErrorKind, Failure, FunctionId, Instance, Outcome, Runtime, Str, Symbol, Value};

const TEXT_METHODS: [Symbol; 3] = [Symbol::TO_STRING, Symbol::STR, Symbol::STRINGIFY];

impl Runtime {
    #[inline]
    pub fn text(&mut self, value: &Value) -> Outcome<Str> {
        let mut text = Str::EMPTY;
        self.write_text(&mut text, value)?;
        Ok(text)
    }

    /// Appends the text of `value`. An error leaves `out` as it was.
    #[inline]
    pub fn append_text(&mut self, out: &mut Str, value: &Value) -> Outcome<()> {
        match value.as_str() {
            Some(string) => out.append(string),
            None if let Some(number) = value.as_int() => out.push_int(number),
            None if value.is_counted() => out.append(&self.text(value)?),
            None => self.write_text(out, value),
        }
    }

    /// Raises the error for a `match` in which no arm fits. It runs none of the program's code.
    #[cold]
    pub fn match_error(&mut self, subject: &Value) -> Failure {
        let shown = match subject.as_enum().filter(|_| self.record_fields(subject).is_none()) {
            Some(value) => format!("{}::{}", self.type_name(subject), self.symbol_text(value.variant_name())),
            None if subject.is_counted() && !subject.is_string() => {
                format!("this {}", self.describe_type(subject))
            }
            None => format!("{subject:?}"),
        };
        self.raise(ErrorKind::MatchError, format_args!("no arm matches {shown}"))
    }

    pub(crate) fn write_text(&mut self, out: &mut Str, value: &Value) -> Outcome<()> {
        if let Some(string) = value.as_str() {
            out.append(string)
        } else if let Some(number) = value.as_int() {
            out.push_int(number)
        } else if let Some(number) = value.as_float() {
            out.push_float(number)
        } else if let Some(truth) = value.as_bool() {
            out.push_str(if truth { "true" } else { "false" })
        } else if value.is_null() {
            out.push_str("null")
        } else {
            self.write_object(out, value)
        }
    }

    #[inline(never)]
    fn write_object(&mut self, out: &mut Str, value: &Value) -> Outcome<()> {
        self.check_stack()?;
        self.poll()?;
        if let (Some(array), Some(object)) = (value.as_array(), value.as_object()) {
            if object.header().has(Flag::BeingShown) {
                return out.push_str("[...]");
            }
            object.header().set(Flag::BeingShown, true);
            let written = self.write_list(out, "[", array.iter(), "]");
            object.header().set(Flag::BeingShown, false);
            written
        } else if let Some(function) = value.as_instance().and_then(|instance| self.text_method(instance)) {
            let result = self.call_function(function, value, &[])?;
            self.write_text(out, &result)
        } else if let Some(value) = value.as_enum() {
            self.write_enum(out, value)
        } else if let Some(future) = value.as_future() {
            self.write_list(out, "Future(ready: ", [future.value().clone()], ")")
        } else if let Some(result @ (Ok(payload) | Err(payload))) = value.as_result() {
            self.write_list(out, if result.is_ok() { "Ok(" } else { "Err(" }, [payload.clone()], ")")
        } else {
            self.write_opaque(out, value)
        }
    }

    /// Writes an object whose text shows no other value.
    #[inline(never)]
    fn write_opaque(&self, out: &mut Str, value: &Value) -> Outcome<()> {
        if let Some(map) = value.as_map() {
            out.push_fmt(format_args!("MapBox(size={})", map.len()))
        } else if let Some(weak) = value.as_weak() {
            out.push_str(if weak.upgrade().is_null() { "WeakRef(dead)" } else { "WeakRef(alive)" })
        } else if let Some(date) = value.as_date() {
            out.push_fmt(format_args!("{}", date.strftime("%Y-%m-%d %H:%M:%S")))
        } else if let Some(error) = value.as_error() {
            out.push_fmt(format_args!("{error}"))
        } else {
            out.push_fmt(format_args!("{}()", self.type_name(value)))
        }
    }

    fn text_method(&self, instance: &Instance) -> Option<FunctionId> {
        let class = self.class(instance.class());
        let parameterless = |name| class.method(name, 0).filter(|method| method.parameters == 0);
        let method = TEXT_METHODS.into_iter().find_map(parameterless)?;
        (!instance.is_dead()).then_some(method.function)
    }

    fn write_list(
        &mut self,
        out: &mut Str,
        open: &str,
        values: impl IntoIterator<Item = Value>,
        close: &str,
    ) -> Outcome<()> {
        out.push_str(open)?;
        for (index, value) in values.into_iter().enumerate() {
            if index > 0 {
                out.push_str(", ")?;
            }
            self.write_text(out, &value)?;
        }
        out.push_str(close)
    }

    pub(super) fn write_variant_name(&self, out: &mut Str, value: &EnumValue) -> Outcome<()> {
        let variant = self.variant(value.variant());
        out.append(self.symbol_text(variant.enum_name))?;
        // A record's variant has no name.
        if !self.symbol_text(variant.name).is_empty() {
            out.push_fmt(format_args!("::{}", self.symbol_text(variant.name)))?;
        }
        Ok(())
    }

    fn write_enum(&mut self, out: &mut Str, value: &EnumValue) -> Outcome<()> {
        let variant = self.variant(value.variant()).clone();
        self.write_variant_name(out, value)?;
        if value.payload().is_empty() {
            return Ok(());
        }
        if variant.fields.is_empty() {
            return self.write_list(out, "(", value.payload().iter().cloned(), ")");
        }
        for (index, (&field, payload)) in variant.fields.iter().zip(value.payload()).enumerate() {
            out.push_fmt(format_args!(
                "{} {}: ",
                if index == 0 { " {" } else { "," },
                self.symbol_text(field)
            ))?;
            self.write_text(out, payload)?;
        }
        out.push_str(" }")
    }
}

#[cfg(test)]
mod tests {
    use hako_base::BoxDecl;

    use super::{Symbol, TEXT_METHODS};

    #[test]
    fn the_text_methods_are_those_that_the_compiler_expects() {
        assert_eq!(TEXT_METHODS.map(|name| Symbol::WELL_KNOWN[name.0 as usize]), BoxDecl::TEXT_METHODS);
    }
}
