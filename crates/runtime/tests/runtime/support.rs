//! An engine whose functions are written in Rust, and shorthand for calls.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use hako_builtins as builtins;
use hako_runtime::{Array, ClassId, ClassSpec, Engine, FunctionId, Host, Outcome, Runtime, Slot, Value};

/// Rounds of a property test.
pub(crate) const ROUNDS: usize = 40_000;

pub(crate) type Function = fn(&mut Runtime, &Value, &[Value]) -> Outcome;

struct Functions(Vec<Function>);

impl Engine for Functions {
    fn call(&self, runtime: &mut Runtime, function: FunctionId, this: &Value, args: &[Value]) -> Outcome {
        self.0[function.0 as usize](runtime, this, args)
    }
}

pub(crate) fn runtime_with(host: Host, functions: &[Function]) -> Runtime {
    Runtime::new(host, Rc::new(Functions(functions.to_vec())))
}

pub(crate) fn runtime() -> Runtime {
    runtime_with(Host::default(), &[])
}

pub(crate) fn spec(rt: &mut Runtime, fields: &[&str]) -> ClassSpec {
    let slots = fields
        .iter()
        .map(|name| Slot { name: rt.intern(name), is_weak: false, is_declared: true, is_static: false })
        .collect();
    ClassSpec { name: rt.intern("Node"), is_also: vec![], slots, properties: vec![], methods: vec![] }
}

pub(crate) fn class(rt: &mut Runtime, fields: &[&str]) -> ClassId {
    let spec = spec(rt, fields);
    rt.define_class(spec)
}

pub(crate) fn array(values: &[Value]) -> Value {
    Array::from_values(values.iter().cloned()).unwrap().into()
}

pub(crate) fn method(rt: &mut Runtime, receiver: &Value, name: &str, args: &[Value]) -> Outcome {
    let name = rt.intern(name);
    rt.call_method(receiver, name, args)
}

pub(crate) fn function(rt: &mut Runtime, name: &str, args: &[Value]) -> Outcome {
    rt.call_builtin(builtins::function(name).or(builtins::constructor(name)).unwrap(), &Value::NULL, args)
}

/// The text of what `run` gives, or of what stops it.
pub(crate) fn show(rt: &mut Runtime, run: impl FnOnce(&mut Runtime) -> Outcome) -> String {
    let text = run(rt).and_then(|value| rt.text(&value));
    text.map_or_else(|_| rt.take_stop().0.to_string(), |text| text.to_string())
}

/// An output stream that the test can read.
#[derive(Clone, Default)]
pub(crate) struct Captured(Rc<RefCell<Vec<u8>>>);

impl Captured {
    pub(crate) fn text(&self) -> String {
        String::from_utf8(self.0.borrow().clone()).unwrap()
    }
}

impl io::Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
