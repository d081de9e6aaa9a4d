//! Copying values to and from a script's heap.

use std::collections::BTreeMap;

use hako_runtime::{self as runtime, Array, Contents, ErrorKind, Failure, Key, Map, Outcome, Runtime, Str};

use crate::Value;

/// A deeper value probably holds itself. The host must also be able to drop the copy on its own stack.
const MOST_DEPTH: usize = 128;

#[inline(always)]
pub(crate) fn to_script(value: &Value) -> Outcome {
    match *value {
        Value::Null => Ok(runtime::Value::NULL),
        Value::Bool(flag) => Ok(runtime::Value::bool(flag)),
        Value::Int(number) => Ok(runtime::Value::int(number)),
        Value::Float(number) => Ok(runtime::Value::float(number)),
        _ => object_to_script(value),
    }
}

fn object_to_script(value: &Value) -> Outcome {
    Ok(match value {
        Value::String(text) => Str::new(text)?.into(),
        Value::Array(elements) => {
            let array = Array::new();
            elements.iter().try_for_each(|element| array.push(to_script(element)?))?;
            array.into()
        }
        Value::Map(entries) => {
            let map = Map::new();
            entries
                .iter()
                .try_for_each(|(key, value)| map.set(Key::string(&Str::new(key)?), to_script(value)?))?;
            map.into()
        }
        _ => to_script(value)?,
    })
}

/// A copy of a number, a Bool or null.
#[inline(always)]
pub(crate) fn scalar_to_host(value: &runtime::Value) -> Option<Value> {
    // Tests in a row are predicted better than a jump through a table.
    if let Some(number) = value.as_int() {
        Some(Value::Int(number))
    } else if let Some(number) = value.as_float() {
        Some(Value::Float(number))
    } else if let Some(flag) = value.as_bool() {
        Some(Value::Bool(flag))
    } else {
        value.is_null().then_some(Value::Null)
    }
}

/// Makes copies for the host. A few arrays that hold each other twice can have a copy of any size, so the copies are
/// held to the script's limit too.
pub(crate) struct Copier {
    pub(crate) bytes_left: usize,
}

impl Copier {
    #[inline(always)]
    pub(crate) fn copy(&mut self, runtime: &mut Runtime, value: &runtime::Value) -> Outcome<Value> {
        self.copy_at(runtime, value, 0)
    }

    #[inline(always)]
    fn copy_at(&mut self, runtime: &mut Runtime, value: &runtime::Value, depth: usize) -> Outcome<Value> {
        scalar_to_host(value).map_or_else(|| self.copy_object(runtime, value, depth), Ok)
    }

    fn copy_object(&mut self, runtime: &mut Runtime, value: &runtime::Value, depth: usize) -> Outcome<Value> {
        if let Some(text) = value.as_str() {
            return self.copy_text(text).map(Value::String);
        }
        if depth == MOST_DEPTH {
            let message =
                format_args!("a value for the host holds itself, or is more than {MOST_DEPTH} levels deep");
            return Err(runtime.raise(ErrorKind::ValueError, message));
        }
        runtime.poll()?;
        match runtime.contents(value)? {
            Some(Contents::Listed(elements)) if value.as_array().is_some() => {
                self.spend(elements.len() * size_of::<Value>())?;
                let copies = elements.iter().map(|element| self.copy_at(runtime, &element, depth + 1));
                copies.collect::<Outcome<_>>().map(Value::Array)
            }
            Some(Contents::Named(entries)) => {
                // A tree's nodes have room for a dozen entries, and may be half empty.
                self.spend((2 * entries.len()).max(12) * size_of::<(String, Value)>())?;
                let mut copies = BTreeMap::new();
                for (key, value) in &entries {
                    copies.insert(self.copy_text(key)?, self.copy_at(runtime, value, depth + 1)?);
                }
                Ok(Value::Map(copies))
            }
            _ => {
                let message =
                    format!("the host cannot be given a value of the type {}", runtime.type_name(value));
                Err(runtime.raise(ErrorKind::TypeError, message))
            }
        }
    }

    fn copy_text(&mut self, text: &Str) -> Outcome<String> {
        self.spend(text.byte_len())?;
        Ok(String::from(&*text.text()))
    }

    fn spend(&mut self, bytes: usize) -> Outcome<()> {
        self.bytes_left = self.bytes_left.checked_sub(bytes).ok_or(Failure::OUT_OF_MEMORY)?;
        Ok(())
    }
}
