//! Numbers for what the MIR names.
//!
//! Giving out a number asks the [`Program`] nothing. Only [`Linker::mir`] and the methods that take a
//! [`BoxId`] do, so a run depends on just the functions that it called and the boxes that it used.

use std::cell::{OnceCell, RefCell};
use std::hash::Hash;
use std::iter;
use std::rc::Rc;
use std::sync::Arc;

use hako_base::{BoxDecl, FunctionRef, ItemRef, RoutineId, Variant};
use hako_builtins as builtins;
use hako_mir::{Function, Program};
use hako_runtime::{Closure, FunctionId, Instance, Outcome, Runtime, Symbol, Value, VariantId, VariantSpec};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Class;

/// A box that the code mentions, and the index of its shared instance in the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BoxId(pub u32);

/// Serves one run: every call must be given the same [`Runtime`].
pub struct Linker<'p> {
    program: &'p dyn Program,
    uses_weak: OnceCell<bool>,
    functions: RefCell<Numbering<(FunctionRef, RoutineId), Option<Closure>>>,
    boxes: RefCell<Numbering<ItemRef, Option<LinkedBox>>>,
    globals: RefCell<Numbering<ItemRef, ()>>,
    variants: RefCell<FxHashMap<Variant, VariantId>>,
}

#[derive(Clone)]
struct LinkedBox {
    decl: Arc<BoxDecl>,
    class: Rc<Class>,
}

/// Dense numbers for keys, each with data that is filled in later.
type Numbering<K, Data> = IndexMap<K, Data, FxBuildHasher>;

fn number<K: Eq + Hash, Data: Default>(numbering: &RefCell<Numbering<K, Data>>, key: K) -> u32 {
    let mut numbering = numbering.borrow_mut();
    let entry = numbering.entry(key);
    let index = entry.index();
    entry.or_default();
    index as u32
}

impl<'p> Linker<'p> {
    pub fn new(program: &'p dyn Program) -> Linker<'p> {
        Linker {
            program,
            uses_weak: OnceCell::new(),
            functions: RefCell::default(),
            boxes: RefCell::default(),
            globals: RefCell::default(),
            variants: RefCell::default(),
        }
    }

    pub fn uses_weak(&self) -> bool {
        *self.uses_weak.get_or_init(|| self.program.uses_weak())
    }

    /// Ids count up from 0.
    pub fn function_id(&self, function: &FunctionRef, routine: RoutineId) -> FunctionId {
        FunctionId(number(&self.functions, (function.clone(), routine)))
    }

    pub(crate) fn main_id(&self, function: &FunctionRef) -> FunctionId {
        self.function_id(function, RoutineId::main())
    }

    pub fn routine(&self, id: FunctionId) -> (FunctionRef, RoutineId) {
        self.functions.borrow().keys()[id.0 as usize].clone()
    }

    pub fn mir(&self, function: &FunctionRef) -> Arc<Function> {
        self.program.function(function)
    }

    /// The one closure that stands for a named function.
    pub fn function_value(&self, id: FunctionId) -> Value {
        let mut functions = self.functions.borrow_mut();
        let ((function, _), closure) =
            functions.get_index_mut(id.0 as usize).expect("the linker gave out the id");
        closure.get_or_insert_with(|| Closure::new(id, function.key.arity, iter::empty())).clone().into()
    }

    /// The index for [`Runtime::global`].
    pub fn global(&self, item: &ItemRef) -> u32 {
        number(&self.globals, item.clone())
    }

    pub fn variant(&self, runtime: &mut Runtime, variant: &Variant) -> VariantId {
        *self.variants.borrow_mut().entry(variant.clone()).or_insert_with(|| {
            let spec = VariantSpec {
                enum_name: runtime.intern(&variant.enumeration.name),
                name: runtime.intern(&variant.name),
                fields: variant.fields.iter().map(|field| runtime.intern(field)).collect(),
            };
            runtime.define_variant(spec)
        })
    }

    pub fn box_id(&self, item: &ItemRef) -> BoxId {
        BoxId(number(&self.boxes, item.clone()))
    }

    pub fn box_item(&self, id: BoxId) -> ItemRef {
        self.boxes.borrow().keys()[id.0 as usize].clone()
    }

    fn linked(&self, runtime: &mut Runtime, id: BoxId) -> Outcome<LinkedBox> {
        if let Some(linked) = &self.boxes.borrow()[id.0 as usize] {
            return Ok(linked.clone());
        }
        let decl = self.program.box_decl(&self.box_item(id));
        let class = Class::register(&decl, runtime, |function| self.main_id(function))?;
        let linked = LinkedBox { decl, class: Rc::new(class) };
        self.boxes.borrow_mut()[id.0 as usize] = Some(linked.clone());
        Ok(linked)
    }

    /// Has each box whose declaration has changed registered anew. Its instances keep their class.
    pub fn forget_changed_boxes(&self) {
        for (item, linked) in self.boxes.borrow_mut().iter_mut() {
            linked.take_if(|linked| linked.decl != self.program.box_decl(item));
        }
    }

    /// Registers the box when it is first asked for.
    pub fn class(&self, runtime: &mut Runtime, id: BoxId) -> Outcome<Rc<Class>> {
        Ok(self.linked(runtime, id)?.class)
    }

    /// The box's shared instance. Making it runs no code: its initialisers are a step of start-up.
    pub fn shared_instance(&self, runtime: &mut Runtime, id: BoxId) -> Outcome {
        if runtime.shared_instance(id.0).is_null() {
            *runtime.shared_instance(id.0) = self.class(runtime, id)?.allocate();
        }
        Ok(runtime.shared_instance(id.0).clone())
    }

    /// What `new` calls. If the box takes no such arguments, this runs the initialisers as `new` would,
    /// and then raises the error.
    pub fn constructor(&self, runtime: &mut Runtime, id: BoxId, argc: usize) -> Outcome<Option<FunctionId>> {
        let LinkedBox { decl, class } = self.linked(runtime, id)?;
        let constructor = decl.constructor(argc);
        if constructor.is_some() || argc == 0 {
            return Ok(constructor.map(|function| self.main_id(function)));
        }
        class.instantiate(runtime)?;
        let most = (1..argc).rev().find(|&fewer| decl.constructor(fewer).is_some()).unwrap_or(0);
        Err(runtime.wrong_count(&format!("`new {}`", decl.name), 0..=most, argc))
    }

    /// The receiver of `Box.name(…)`, or the error for a call that the box cannot answer.
    pub fn static_receiver(
        &self,
        runtime: &mut Runtime,
        id: BoxId,
        name: Symbol,
        argc: usize,
    ) -> Outcome<Instance> {
        let decl = self.linked(runtime, id)?.decl;
        let receiver = self.shared_instance(runtime, id)?;
        let instance = receiver.as_instance().expect("a shared instance is an instance");
        let is_built_in = hako_runtime::builtins::method(builtins::Owner::Instance, name, argc).is_some();
        if is_built_in || decl.answers(&runtime.symbol_text(name).text(), argc) {
            return Ok(instance.clone());
        }
        Err(runtime.no_such_method(Some(instance.class()), &receiver, name, argc))
    }
}
