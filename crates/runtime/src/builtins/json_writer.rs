//! Writing JSON.

use std::io::{self, Write};

use json_event_parser::{JsonEvent, WriterJsonSerializer};

use super::call::done_text;
use super::date::iso_text;
use crate::heap::{self, Flag};
use crate::ops::Contents;
use crate::{EnumValue, ErrorKind, Failure, Outcome, Runtime, Tag, Value};

/// With an `indent` of 0 there is no white space.
pub(super) fn stringify(runtime: &mut Runtime, value: &Value, indent: usize) -> Outcome {
    let mut writer = Writer { runtime, output: Output::default(), indent, depth: 0 };
    writer.value(value)?;
    done_text(str::from_utf8(&writer.output.0).expect("JSON is UTF-8"))
}

/// Bytes in memory. Writing fails, where a `Vec` would abort, if they do not fit.
#[derive(Default)]
struct Output(Vec<u8>);

impl Output {
    #[inline]
    fn reserve(&mut self, more: usize) -> Outcome<()> {
        if heap::needs_to_grow(self.0.len(), self.0.capacity(), more)? {
            self.0.try_reserve(more)?;
        }
        Ok(())
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.reserve(bytes.len()).map_err(|_| io::ErrorKind::OutOfMemory)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Writer<'r> {
    runtime: &'r mut Runtime,
    output: Output,
    indent: usize,
    /// How many brackets are open.
    depth: usize,
}

impl Writer<'_> {
    #[inline]
    fn put(&mut self, text: &str) -> Outcome<()> {
        self.output.reserve(text.len())?;
        self.output.0.extend_from_slice(text.as_bytes());
        Ok(())
    }

    fn value(&mut self, value: &Value) -> Outcome<()> {
        if let Some(string) = value.as_str() {
            self.string(&string.text())
        } else if let Some(number) = value.as_int() {
            self.put(itoa::Buffer::new().format(number))
        } else if let Some(number) = value.as_float() {
            self.float(number)
        } else if let Some(truth) = value.as_bool() {
            self.put(if truth { "true" } else { "false" })
        } else if value.is_null() {
            self.put("null")
        } else if let Some(date) = value.as_date() {
            self.string(&iso_text(date))
        } else {
            self.object(value)
        }
    }

    fn string(&mut self, text: &str) -> Outcome<()> {
        // The library's escaping takes a character at a time, and most strings need none.
        if text.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
            return ["\"", text, "\""].into_iter().try_for_each(|part| self.put(part));
        }
        let mut serializer = WriterJsonSerializer::new(&mut self.output);
        serializer.serialize_event(JsonEvent::String(text.into())).map_err(|_| Failure::OUT_OF_MEMORY)
    }

    fn float(&mut self, number: f64) -> Outcome<()> {
        if !number.is_finite() {
            let problem = format_args!("JSON cannot hold the number {number}");
            return Err(self.runtime.raise(ErrorKind::ValueError, problem));
        }
        write!(self.output, "{number}").map_err(|_| Failure::OUT_OF_MEMORY)?;
        // Without a fraction, a whole Float would be read back as an Integer.
        self.put(if number.fract() == 0.0 { ".0" } else { "" })
    }

    fn object(&mut self, value: &Value) -> Outcome<()> {
        self.runtime.check_stack()?;
        self.runtime.poll()?;
        value.as_instance().map_or(Ok(()), |instance| self.runtime.check_alive(instance))?;
        let is_data = matches!(value.tag(), Tag::Array | Tag::Map | Tag::Instance | Tag::Enum);
        let (Some(object), Some(contents)) =
            (value.as_object().filter(|_| is_data), self.runtime.contents(value)?)
        else {
            let found = self.runtime.describe_type(value);
            let problem = format_args!("JSON cannot hold a value of type {found}");
            return Err(self.runtime.raise(ErrorKind::TypeError, problem));
        };
        if object.header().has(Flag::BeingEncoded) {
            let problem = "JSON cannot hold a value that contains itself";
            return Err(self.runtime.raise(ErrorKind::ValueError, problem));
        }
        object.header().set(Flag::BeingEncoded, true);
        let written = match (value.as_enum(), contents) {
            (Some(variant), contents) => self.variant(variant, &contents),
            // A weak field leads back to an owner, and is no part of the instance's data.
            (_, Contents::Named(mut fields)) if value.tag() == Tag::Instance => {
                for (_, field) in fields.iter_mut().filter(|(_, field)| field.as_weak().is_some()) {
                    *field = Value::NULL;
                }
                self.contents(&Contents::Named(fields))
            }
            (_, contents) => self.contents(&contents),
        };
        object.header().set(Flag::BeingEncoded, false);
        written
    }

    /// `"Empty"`, `{"Circle":2}`, `{"Pair":[1,2]}` or `{"Point":{"x":1}}`.
    fn variant(&mut self, value: &EnumValue, contents: &Contents) -> Outcome<()> {
        let name = self.runtime.symbol_text(value.variant_name()).clone();
        let is_option =
            || *self.runtime.symbol_text(self.runtime.variant(value.variant()).enum_name) == "Option".into();
        match (&*name.text(), contents.len()) {
            // A record is the one variant of its enum, and has no name.
            ("", _) => return self.contents(contents),
            ("Some", 1) if is_option() => return self.value(&contents.value(0)),
            ("None", 0) if is_option() => return self.put("null"),
            (name, 0) => return self.string(name),
            _ => {}
        }
        self.open("{")?;
        self.key(&name.text())?;
        match contents {
            Contents::Listed(payloads) if payloads.len() == 1 => self.value(&payloads.get(0))?,
            _ => self.contents(contents)?,
        }
        self.close("}")
    }

    fn contents(&mut self, contents: &Contents) -> Outcome<()> {
        let (open, close) = if matches!(contents, Contents::Listed(_)) { ("[", "]") } else { ("{", "}") };
        if contents.len() == 0 {
            return self.put(open).and_then(|()| self.put(close));
        }
        self.open(open)?;
        for index in 0..contents.len() {
            if index > 0 {
                self.put(",")?;
                self.new_line()?;
            }
            if let Some(name) = contents.name(index) {
                self.key(&name.text())?;
            }
            self.value(&contents.value(index))?;
        }
        self.close(close)
    }

    fn key(&mut self, name: &str) -> Outcome<()> {
        self.string(name)?;
        if self.indent == 0 { self.put(":") } else { self.put(": ") }
    }

    fn open(&mut self, bracket: &str) -> Outcome<()> {
        self.depth += 1;
        self.put(bracket)?;
        self.new_line()
    }

    fn close(&mut self, bracket: &str) -> Outcome<()> {
        self.depth -= 1;
        self.new_line()?;
        self.put(bracket)
    }

    fn new_line(&mut self) -> Outcome<()> {
        if self.indent > 0 {
            self.put("\n")?;
            let spaces = self.indent * self.depth;
            self.output.reserve(spaces)?;
            self.output.0.extend(std::iter::repeat_n(b' ', spaces));
        }
        Ok(())
    }
}
