//! What compiled code needs to know about the program, and that only a run can tell it.

use std::fmt;
use std::sync::Arc;

use hako_link::Linker;
use hako_mir::{FunctionRef, Id, ItemRef, RoutineRef, Site, Text, Variant};
use hako_runtime::{Frame, Outcome, Runtime, Str, Value, builtins};

use crate::Context;

/// Where an instruction stands in its routine and in those it was inlined into, innermost first.
pub type TracePoint = Vec<(RoutineRef, Site)>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Link {
    // Small numbers. Binding the same links in the same order gives the same ones, in any process.
    Class(ItemRef),
    /// The linker's number for a box, for the helpers that report errors.
    Box(ItemRef),
    Symbol(Text),
    Routine(RoutineRef),
    Variant(Variant),
    /// The places where one piece of code can fail. An executable keeps them in a form of its own.
    Traces(#[serde(skip)] Arc<[TracePoint]>),

    // Words that differ from run to run.
    /// A string too long to be its own word.
    String(Text),
    Shared(ItemRef),
    SharedBuiltin(Text),
    FunctionValue(FunctionRef),
    /// The address of its value.
    Global(ItemRef),
    /// By its place among all built-ins.
    Builtin(usize),
    /// The address of these bytes.
    Bytes(Arc<[u8]>),
}

/// Where an emitter finds the word of a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// It is known now, and goes into the code.
    Number(u64),
    /// It is at this index of a table of words, which is filled before the code runs.
    Slot(usize),
}

impl Link {
    /// Whether code can hold it as an immediate. Any other link has to be loaded from memory.
    pub fn is_number(&self) -> bool {
        matches!(
            self,
            Link::Class(_)
                | Link::Box(_)
                | Link::Symbol(_)
                | Link::Routine(_)
                | Link::Variant(_)
                | Link::Traces(_)
        )
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Link::Class(item) => write!(f, "class({})", item.name),
            Link::Box(item) => write!(f, "box({})", item.name),
            Link::Symbol(name) => write!(f, "symbol({name})"),
            Link::Routine(routine) => write!(f, "routine({routine})"),
            Link::Variant(variant) => write!(f, "variant({}::{})", variant.enumeration.name, variant.name),
            Link::Traces(_) => f.write_str("traces"),
            Link::String(text) => write!(f, "{text:?}"),
            Link::Shared(item) => write!(f, "shared({})", item.name),
            Link::SharedBuiltin(name) => write!(f, "shared({name})"),
            Link::FunctionValue(function) => write!(f, "function({})", function.key),
            Link::Global(item) => write!(f, "global({})", item.name),
            Link::Builtin(index) => {
                builtins::all().nth(*index).map_or(Ok(()), |builtin| write!(f, "builtin({builtin:?})"))
            }
            Link::Bytes(bytes) => write!(f, "table({} bytes)", bytes.len()),
        }
    }
}

/// Keeps alive what links were bound to. It must be dropped before its runtime.
#[derive(Default)]
pub struct Binder {
    values: Vec<Value>,
    bytes: Vec<Arc<[u8]>>,
}

impl Binder {
    /// The link's word in this run. Binding runs none of the program's code.
    pub fn bind(
        &mut self,
        link: &Link,
        context: &Context,
        linker: &Linker<'_>,
        runtime: &mut Runtime,
    ) -> Outcome<u64> {
        let number = |routine: &RoutineRef| linker.function_id(&routine.function, routine.routine);
        Ok(match link {
            Link::Class(item) => linker.class(runtime, linker.box_id(item))?.id().0.into(),
            Link::Box(item) => linker.box_id(item).0.into(),
            Link::Symbol(name) => runtime.intern(name).0.into(),
            Link::Routine(routine) => number(routine).0.into(),
            Link::Variant(variant) => linker.variant(runtime, variant).0.into(),
            Link::Traces(points) => {
                let frame = |(routine, site): &(RoutineRef, Site)| Frame {
                    function: number(routine),
                    site: site.index() as u32,
                };
                let mut traces = context.traces.borrow_mut();
                traces.push(points.iter().map(|point| point.iter().map(frame).collect()).collect());
                traces.len() as u64 - 1
            }
            Link::String(text) => self.keep(Str::new(text)?.into()),
            Link::Shared(item) => self.keep(linker.shared_instance(runtime, linker.box_id(item))?),
            Link::SharedBuiltin(name) => self.keep(runtime.shared_box(name).into()),
            Link::FunctionValue(function) => {
                self.keep(linker.function_value(number(&function.clone().into())))
            }
            Link::Global(item) => std::ptr::from_mut(runtime.global(linker.global(item))) as u64,
            Link::Builtin(index) => {
                builtins::all().nth(*index).map_or(0, |builtin| std::ptr::from_ref(builtin) as u64)
            }
            Link::Bytes(bytes) => {
                self.bytes.push(bytes.clone());
                bytes.as_ptr() as u64
            }
        })
    }

    fn keep(&mut self, value: Value) -> u64 {
        let payload = value.payload();
        self.values.push(value);
        payload
    }
}
