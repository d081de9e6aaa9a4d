//! `new` and method calls on a plugin's box, and their errors.

use std::fmt::Display;
use std::mem;
use std::rc::Rc;

use hako_base::WireType;

use super::library::Refusal;
use super::wire::{self, Entry, TooLarge};
use super::{LoadedBox, PluginInstance};
use crate::objects::State;
use crate::{Array, ErrorKind, Failure, Outcome, Runtime, Str, Symbol, Value};

const BIRTH: u32 = 0;
const UNKNOWN_METHOD: i32 = -3;

/// One call, from its arguments to its result.
struct Exchange<'a> {
    runtime: &'a mut Runtime,
    kind: &'a Rc<LoadedBox>,
    method: &'a str,
    /// `None` for a birth.
    instance: Option<&'a PluginInstance>,
    /// The arguments that got a host handle in this call.
    loans: Vec<(&'a Value, u64)>,
}

impl Runtime {
    pub(crate) fn new_plugin_box(&mut self, name: &str, args: &[Value]) -> Outcome {
        let Some(place) = self.plugins.find(0, |declared| declared.name == name) else {
            return Err(self.raise(ErrorKind::NameError, format_args!("there is no box `{name}`")));
        };
        let kind = &self.load_plugin_box(place)?;
        if let Some(only) =
            self.plugins.singletons.iter().find(|only| Rc::ptr_eq(&only.kind, kind) && !only.is_finalised())
        {
            return Ok(only.clone().into());
        }
        let mut exchange =
            Exchange { runtime: self, kind, method: "birth", instance: None, loans: Vec::new() };
        let id = exchange.call(BIRTH, args, |exchange, reply| match reply {
            // This one reply is a bare number.
            Ok(reply) => (reply.first_chunk().copied().map(u32::from_le_bytes))
                .ok_or_else(|| exchange.malformed(format_args!("it has {} bytes, not 4", reply.len()))),
            Err(status) => Err(exchange.failed(status)),
        })?;
        let instance = exchange.runtime.plugins.registry().instance(kind, id);
        exchange.loans.drain(..).for_each(|(value, handle)| instance.keep_loan(value, handle));
        drop(exchange);
        if kind.declaration.is_singleton {
            self.plugins.singletons.retain(|only| !only.is_finalised());
            self.plugins.singletons.push(instance.clone());
        }
        Ok(instance.into())
    }

    /// `None` if the plugin has no such method.
    pub(crate) fn call_plugin(
        &mut self,
        instance: &PluginInstance,
        name: Symbol,
        args: &[Value],
    ) -> Option<Outcome> {
        let (kind, method) = (&instance.kind, self.symbol_text(name).clone());
        let method = &*method.text();
        let declared = kind.declaration.method(method);
        let mut exchange =
            Exchange { runtime: self, kind, method, instance: Some(instance), loans: Vec::new() };
        if name == Symbol::FINI {
            return Some(exchange.finalise(instance));
        }
        let find_id = || kind.code.resolve(method).or_else(|| declared?.id).filter(|&id| id != BIRTH);
        let id = (*kind.method_ids.borrow_mut().entry(name).or_insert_with(find_id))?;
        if instance.is_finalised() {
            return Some(Err(exchange.finalised(instance)));
        }
        let returns_result = declared.is_some_and(|declared| declared.returns_result);
        let result = exchange.call(id, args, |exchange, reply| match reply {
            Ok(reply) if returns_result => Ok(Value::result(true, exchange.result(reply)?)),
            Ok(reply) => exchange.result(reply),
            Err(status) if returns_result => {
                Ok(Value::result(false, Str::new(&exchange.status_text(status).1)?.into()))
            }
            Err(status) => Err(exchange.failed(status)),
        });
        exchange.loans.drain(..).for_each(|(value, handle)| instance.keep_loan(value, handle));
        Some(result)
    }
}

impl<'a> Exchange<'a> {
    /// `conclude` gets the reply, or the status of a call that failed.
    fn call<T>(
        &mut self,
        id: u32,
        args: &'a [Value],
        conclude: impl FnOnce(&mut Self, Result<&[u8], i32>) -> Outcome<T>,
    ) -> Outcome<T> {
        // A plugin may print, read the program's files, or wait for a client who waits for our output.
        self.runtime.flush_pending()?;
        let (mut arguments, mut reply) = mem::take(&mut self.runtime.plugins.buffers);
        wire::begin_list(&mut arguments, args.len())
            .map_err(|TooLarge| self.fail(ErrorKind::ValueError, "was given more than 65535 arguments"))?;
        let declared = self.kind.declaration.method(self.method).map_or(&[][..], |method| &method.arguments);
        for (position, value) in args.iter().enumerate() {
            self.add_argument(&mut arguments, value, declared.get(position).copied().flatten())?;
        }
        let target = (self.instance.map_or(0, |instance| instance.id), id);
        let result = match self.kind.code.invoke(target, &arguments, &mut reply) {
            Ok(reply) => conclude(self, Ok(reply)),
            Err(Refusal::Status(status)) => conclude(self, Err(status)),
            Err(Refusal::Malformed(problem)) => Err(self.malformed(problem)),
        };
        self.runtime.plugins.buffers = (arguments, reply);
        result
    }

    fn finalise(&mut self, instance: &PluginInstance) -> Outcome {
        self.runtime.flush_pending()?;
        match instance.finalise() {
            // Many plugins have nothing to do there.
            0 | UNKNOWN_METHOD => Ok(Value::NULL),
            status => Err(self.failed(status)),
        }
    }

    fn add_argument(
        &mut self,
        list: &mut Vec<u8>,
        value: &'a Value,
        wanted: Option<WireType>,
    ) -> Outcome<()> {
        let (text, bytes) = (value.as_str().map(Str::text), bytes_of(value));
        let entry = match (wanted, value.as_int(), value.as_number()) {
            (Some(WireType::I32), Some(number), _) => Entry::I32(number.try_into().map_err(|_| {
                self.fail(ErrorKind::ValueError, format_args!("needs an Integer of 32 bits, not {number}"))
            })?),
            (Some(WireType::F32), _, Some(number)) => Entry::F32(number as f32),
            (Some(WireType::F64), _, Some(number)) | (None, None, Some(number)) => Entry::F64(number),
            (Some(WireType::Bytes), ..) if let Some(text) = &text => Entry::Bytes(text.as_bytes()),
            (Some(WireType::Bytes) | None, ..) if let Some(bytes) = &bytes => Entry::Bytes(bytes),
            (Some(wanted), ..) => return Err(self.wrong_type(wanted, value)),
            (None, Some(number), _) => Entry::I64(number),
            _ if let Some(text) = &text => Entry::Text(text),
            _ if let Some(flag) = value.as_bool() => Entry::Bool(flag),
            _ if value.is_null() => Entry::Null,
            _ => self.handle_of(value)?,
        };
        wire::add_entry(list, entry).map_err(|TooLarge| {
            self.fail(
                ErrorKind::ValueError,
                "was given an argument of more than 65535 bytes, which the protocol cannot carry",
            )
        })
    }

    fn handle_of(&mut self, value: &'a Value) -> Outcome<Entry<'static>> {
        if let Some(other) = value.as_plugin() {
            if other.is_finalised() {
                return Err(self.finalised(other));
            }
            return Ok(Entry::Handle {
                type_id: other.kind.declaration.type_id.unwrap_or(0),
                instance: other.id,
            });
        }
        let in_this_call =
            self.loans.iter().find(|(lent, _)| lent.is_identical(value)).map(|&(_, handle)| handle);
        let known = in_this_call.or_else(|| self.instance?.loan_of(value));
        Ok(Entry::HostHandle(known.unwrap_or_else(|| {
            let handle = self.runtime.plugins.registry().lend(value);
            self.loans.push((value, handle));
            handle
        })))
    }

    fn result(&mut self, reply: &[u8]) -> Outcome {
        Ok(match wire::first_entry(reply).map_err(|problem| self.malformed(problem))? {
            Entry::Null => Value::NULL,
            Entry::Bool(flag) => flag.into(),
            Entry::I32(number) => Value::int(number.into()),
            Entry::I64(number) => Value::int(number),
            Entry::F32(number) => Value::float(number.into()),
            Entry::F64(number) => Value::float(number),
            Entry::Text(text) => Str::new(text)?.into(),
            Entry::Bytes(bytes) => Array::from_bytes(bytes)?.into(),
            Entry::Handle { type_id, instance } => {
                let kind = self.box_with_id(type_id)?;
                self.runtime.plugins.registry().instance(&kind, instance).into()
            }
            Entry::HostHandle(handle) => {
                let lent = self.runtime.plugins.registry().lent_value(handle);
                lent.ok_or_else(|| {
                    self.malformed(format_args!("the host handle {handle} stands for nothing"))
                })?
            }
        })
    }

    fn box_with_id(&mut self, type_id: u32) -> Outcome<Rc<LoadedBox>> {
        let own_id = self.kind.declaration.type_id;
        if own_id == Some(type_id) {
            return Ok(self.kind.clone());
        }
        match self.runtime.plugins.find(self.kind.library, |declared| declared.type_id == Some(type_id)) {
            Some(place) => self.runtime.load_plugin_box(place),
            // A package names one box, and no id for it.
            None if own_id.is_none() => Ok(self.kind.clone()),
            None => Err(self.malformed(format_args!("no manifest has a box with the `type_id` {type_id}"))),
        }
    }

    fn status_text(&self, status: i32) -> (ErrorKind, String) {
        let (kind, meaning) = match status {
            -2 => (ErrorKind::TypeError, "a value has the wrong type"),
            UNKNOWN_METHOD => (ErrorKind::NameError, "the plugin has no such method"),
            -4 => (ErrorKind::ValueError, "the arguments are wrong"),
            -8 => (ErrorKind::StateError, "the plugin has no such instance"),
            _ => (ErrorKind::IoError, "the plugin could not do it"),
        };
        (
            kind,
            format!(
                "`{}.{}` failed with status {status}: {meaning}",
                self.kind.declaration.name, self.method
            ),
        )
    }

    fn failed(&mut self, status: i32) -> Failure {
        let (kind, message) = self.status_text(status);
        self.runtime.raise(kind, message)
    }

    fn wrong_type(&mut self, wanted: WireType, value: &Value) -> Failure {
        let expected = match wanted {
            WireType::I32 => "an Integer",
            WireType::F32 | WireType::F64 => "a number",
            WireType::Bytes => "bytes or a String",
        };
        let found = self.runtime.describe_type(value);
        self.fail(ErrorKind::TypeError, format_args!("needs {expected}, not {found}"))
    }

    fn finalised(&mut self, instance: &PluginInstance) -> Failure {
        self.runtime.raise(
            ErrorKind::StateError,
            format_args!("this {} has been finalised", instance.kind.declaration.name),
        )
    }

    fn malformed(&mut self, problem: impl Display) -> Failure {
        self.fail(ErrorKind::IoError, format_args!("gave a malformed reply: {problem}"))
    }

    fn fail(&mut self, kind: ErrorKind, problem: impl Display) -> Failure {
        self.runtime.raise(kind, format_args!("`{}.{}` {problem}", self.kind.declaration.name, self.method))
    }
}

/// The loans of a call that made no instance end with it.
impl Drop for Exchange<'_> {
    fn drop(&mut self) {
        for &(_, handle) in &self.loans {
            self.runtime.plugins.registry().end_loan(handle);
        }
    }
}

/// The contents of a buffer, or of an array that holds only Integers from 0 to 255.
fn bytes_of(value: &Value) -> Option<Vec<u8>> {
    if let Some(array) = value.as_array() {
        return array.iter().map(|element| element.as_int()?.try_into().ok()).collect();
    }
    if let State::Buffer(bytes) = value.as_library()?.state() {
        Some(bytes.borrow().iter().copied().collect())
    } else {
        None
    }
}
