//! Gives each link of compiled code its word in this run.

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;

use hako_abi::Link;
use hako_base::{Id, RoutineRef, Site, Text};
use hako_builtins as builtins;
use hako_loader::Linker;
use hako_runtime::{Frame, Outcome, Runtime, Str, Value};

use crate::Context;

/// Keeps alive what links were bound to. It must be dropped before its runtime.
#[derive(Default)]
pub struct Binder {
    values: Vec<Value>,
    /// Equal literals are one object, since machine code compares the keys of maps by address first.
    strings: HashMap<Text, u64>,
    hints: Vec<Box<[Cell<usize>]>>,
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
            Link::Number(number) => (*number).into(),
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
            Link::String(text) if let Some(&word) = self.strings.get(text) => word,
            Link::String(text) => {
                let word = self.keep(Str::new(text)?.into());
                self.strings.insert(text.clone(), word);
                word
            }
            Link::PlainVariant(variant) => {
                let variant = linker.variant(runtime, variant);
                self.keep(runtime.new_enum(variant, std::iter::empty()).into())
            }
            Link::Hint(..) => self.zeroed_words(1),
            Link::TypeAnswers(_) => self.zeroed_words(hako_abi::layout::TYPE_ANSWERS),
            Link::SideStorage => hako_runtime::layout::side_storage_address() as u64,
            Link::Shared(item) => self.keep(linker.shared_instance(runtime, linker.box_id(item))?),
            Link::SharedBuiltin(name) => self.keep(runtime.shared_box(name).into()),
            Link::FunctionValue(function) => {
                self.keep(linker.function_value(number(&function.clone().into())))
            }
            Link::Global(item) => std::ptr::from_mut(runtime.global(linker.global(item))) as u64,
            Link::Builtin { index, .. } => {
                builtins::ALL.get(*index).map_or(0, |builtin| std::ptr::from_ref(builtin) as u64)
            }
            Link::Bytes(bytes) => {
                self.bytes.push(bytes.clone());
                bytes.as_ptr() as u64
            }
        })
    }

    fn zeroed_words(&mut self, count: usize) -> u64 {
        self.hints.push_mut(vec![Cell::new(0); count].into()).as_ptr() as u64
    }

    fn keep(&mut self, value: Value) -> u64 {
        let payload = value.payload();
        self.values.push(value);
        payload
    }
}
