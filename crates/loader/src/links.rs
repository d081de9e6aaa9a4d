//! The numbers that a linker has given out. They hold no value of any run, so later runs can go on with them.
//!
//! A number is never given to anything else, even after an edit has removed what it stood for. Code that holds
//! a number therefore stays right for as long as its own source does.

use std::sync::Arc;

use hako_base::{BoxDecl, FunctionRef, ItemRef, RoutineId, Variant};
use hako_runtime::{FunctionId, VariantId};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{Class, Parts};

/// A box that the code mentions, and the index of its shared instance in the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoxId(pub u32);

/// It belongs with one runtime's [`Definitions`](hako_runtime::Definitions).
#[derive(Default)]
pub struct Links {
    pub(crate) routines: IndexSet<(FunctionRef, RoutineId), FxBuildHasher>,
    /// Those of each function's closures that have a number.
    closures: FxHashMap<FunctionRef, Vec<FunctionId>>,
    /// `None` until the box is registered with the runtime.
    pub(crate) boxes: IndexMap<ItemRef, Option<Arc<LinkedBox>>, FxBuildHasher>,
    globals: IndexSet<ItemRef, FxBuildHasher>,
    pub(crate) variants: FxHashMap<Variant, VariantId>,
}

pub(crate) struct LinkedBox {
    pub(crate) decl: Arc<BoxDecl>,
    pub(crate) class: Arc<Class>,
}

impl Links {
    pub(crate) fn function_id(&mut self, function: &FunctionRef, routine: RoutineId) -> FunctionId {
        let (index, is_new) = self.routines.insert_full((function.clone(), routine));
        let id = FunctionId(index as u32);
        if is_new && routine != RoutineId::main() {
            self.closures.entry(function.clone()).or_default().push(id);
        }
        id
    }

    pub(crate) fn box_id(&mut self, item: &ItemRef) -> BoxId {
        let entry = self.boxes.entry(item.clone());
        let index = entry.index();
        entry.or_default();
        BoxId(index as u32)
    }

    pub(crate) fn global(&mut self, item: &ItemRef) -> u32 {
        self.globals.insert_full(item.clone()).0 as u32
    }

    /// How many numbers have been given out.
    pub fn size(&self) -> usize {
        self.routines.len() + self.boxes.len() + self.globals.len() + self.variants.len()
    }

    /// Takes note of an edit, and gives the numbers of what it changed. Each of `boxes` is registered as a new
    /// class when it is next used, so nothing that was learnt about the earlier class can match an instance.
    pub fn forget(&mut self, functions: &[FunctionRef], boxes: &[ItemRef]) -> Parts {
        let mut changed = Parts::default();
        for function in functions {
            let main = self.routines.get_index_of(&(function.clone(), RoutineId::main()));
            let main = main.map(|index| FunctionId(index as u32));
            let closures = self.closures.get(function).into_iter().flatten().copied();
            closures.chain(main).for_each(|id| changed.add_routine(id));
        }
        for item in boxes {
            if let Some((index, _, linked)) = self.boxes.get_full_mut(item) {
                *linked = None;
                changed.add_box(BoxId(index as u32));
            }
        }
        changed
    }

    /// The same set as `parts`, which has the numbers of `earlier`, in numbers of this one.
    pub fn renumber(&mut self, parts: &Parts, earlier: &Links) -> Parts {
        let mut renumbered = Parts::default();
        for index in parts.routines.ones() {
            let (function, routine) = &earlier.routines[index];
            renumbered.add_routine(self.function_id(function, *routine));
        }
        for index in parts.boxes.ones() {
            renumbered.add_box(self.box_id(&earlier.boxes.keys()[index]));
        }
        renumbered
    }
}
