//! Numbers for what the MIR names.
//!
//! Giving out a number asks the [`Program`] nothing, and does not count as a use. A run *uses* just the routines
//! that it calls and the boxes whose declarations it needs, and no edit to anything else can change what it does.

use std::cell::{OnceCell, RefCell};
use std::iter;
use std::sync::Arc;

use hako_base::{FunctionRef, Id, ItemRef, RoutineId, RoutineRef, RunError, Site, TraceFrame, Variant};
use hako_builtins as builtins;
use hako_mir::{Function, Program};
use hako_runtime::{
    Closure, FunctionId, Instance, Outcome, Runtime, Symbol, Trace, Value, VariantId, VariantSpec,
};
use rustc_hash::FxHashMap;

use crate::links::LinkedBox;
use crate::{BoxId, Class, Links, Parts};

/// Serves one run: every call must be given the same [`Runtime`].
pub struct Linker<'p> {
    program: &'p dyn Program,
    uses_weak: OnceCell<bool>,
    links: RefCell<Links>,
    used: RefCell<Parts>,
    /// By [`BoxId`]: the boxes that were registered before the program last changed, and not used since.
    doubtful_boxes: RefCell<FxHashMap<u32, Arc<LinkedBox>>>,
    function_values: RefCell<FxHashMap<FunctionId, Closure>>,
}

impl<'p> Linker<'p> {
    pub fn new(program: &'p dyn Program) -> Linker<'p> {
        Linker::with_links(program, Links::default())
    }

    /// Goes on from an earlier run. The runtime must have that run's definitions.
    pub fn with_links(program: &'p dyn Program, links: Links) -> Linker<'p> {
        Linker {
            program,
            uses_weak: OnceCell::new(),
            links: RefCell::new(links),
            used: RefCell::default(),
            doubtful_boxes: RefCell::default(),
            function_values: RefCell::default(),
        }
    }

    /// Ends the run. Gives the numbers, and what the run used.
    pub fn finish(self) -> (Links, Parts) {
        (self.links.into_inner(), self.used.into_inner())
    }

    /// Notes that the run calls a routine, whose MIR this run or an earlier one has asked for.
    #[inline]
    pub fn note_use(&self, routine: FunctionId) {
        self.used.borrow_mut().add_routine(routine);
    }

    pub fn has_used(&self, routine: FunctionId) -> bool {
        self.used.borrow().routines.contains(routine.0 as usize)
    }

    /// Notes all that interpreting the routine could use, for code that was made from it by other means.
    pub fn note_use_of_source(&self, source: &RoutineRef) {
        self.note_use(self.function_id(&source.function, source.routine));
        let mir = self.mir(&source.function);
        for item in mir.routines[source.routine].insts.iter().filter_map(|inst| inst.op.named_box()) {
            // Whoever provides the program reports changes only to what it has been asked for.
            self.program.box_decl(&mir.tables[item]);
            self.used.borrow_mut().add_box(self.box_id(&mir.tables[item]));
        }
    }

    pub fn uses_weak(&self) -> bool {
        *self.uses_weak.get_or_init(|| self.program.uses_weak())
    }

    /// Ids count up from 0.
    pub fn function_id(&self, function: &FunctionRef, routine: RoutineId) -> FunctionId {
        self.links.borrow_mut().function_id(function, routine)
    }

    pub(crate) fn main_id(&self, function: &FunctionRef) -> FunctionId {
        self.function_id(function, RoutineId::main())
    }

    pub fn routine(&self, id: FunctionId) -> (FunctionRef, RoutineId) {
        self.links.borrow().routines[id.0 as usize].clone()
    }

    /// An error that has nothing but this trace, with its functions named.
    pub(crate) fn traced(&self, trace: &Trace) -> RunError {
        let (inner, omitted_frames, outer) = trace.parts();
        let frames = inner.iter().chain(outer).map(|frame| {
            let (function, routine) = self.routine(frame.function);
            TraceFrame { function, routine, site: Site::new(frame.site as usize) }
        });
        RunError { trace: frames.collect(), omitted_frames, ..RunError::default() }
    }

    /// For [`hako_runtime::Engine::trace_text`].
    pub fn trace_text(&self, trace: &Trace) -> String {
        self.traced(trace).trace_text(|frame| self.program.place(&frame.function, frame.site))
    }

    pub fn mir(&self, function: &FunctionRef) -> Arc<Function> {
        self.program.function(function)
    }

    /// The one closure that stands for a named function.
    pub fn function_value(&self, id: FunctionId) -> Value {
        let make = || Closure::new(id, self.routine(id).0.key.arity, iter::empty());
        self.function_values.borrow_mut().entry(id).or_insert_with(make).clone().into()
    }

    /// The index for [`Runtime::global`].
    pub fn global(&self, item: &ItemRef) -> u32 {
        self.links.borrow_mut().global(item)
    }

    pub fn variant(&self, runtime: &mut Runtime, variant: &Variant) -> VariantId {
        *self.links.borrow_mut().variants.entry(variant.clone()).or_insert_with(|| {
            let spec = VariantSpec {
                enum_name: runtime.intern(&variant.enumeration.name),
                name: runtime.intern(&variant.name),
                fields: variant.fields.iter().map(|field| runtime.intern(field)).collect(),
            };
            runtime.define_variant(spec)
        })
    }

    pub fn box_id(&self, item: &ItemRef) -> BoxId {
        self.links.borrow_mut().box_id(item)
    }

    pub fn box_item(&self, id: BoxId) -> ItemRef {
        self.links.borrow().boxes.keys()[id.0 as usize].clone()
    }

    fn linked(&self, runtime: &mut Runtime, id: BoxId) -> Outcome<Arc<LinkedBox>> {
        self.used.borrow_mut().add_box(id);
        if let Some(linked) = &self.links.borrow().boxes[id.0 as usize] {
            return Ok(linked.clone());
        }
        let decl = self.program.box_decl(&self.box_item(id));
        let unchanged = self.doubtful_boxes.borrow_mut().remove(&id.0).filter(|earlier| earlier.decl == decl);
        let linked = match unchanged {
            Some(linked) => linked,
            None => {
                let class = Class::register(&decl, runtime, |function| self.main_id(function))?;
                Arc::new(LinkedBox { decl, class: Arc::new(class) })
            }
        };
        self.links.borrow_mut().boxes[id.0 as usize] = Some(linked.clone());
        Ok(linked)
    }

    /// For a program that changes during its run. Gives what has been used since the last call. Each of those
    /// boxes is registered anew at its next use if its declaration has changed. Its instances keep their class.
    pub fn begin_anew(&self) -> Parts {
        let used = self.used.take();
        for index in used.boxes.ones() {
            let linked = self.links.borrow_mut().boxes[index].take();
            self.doubtful_boxes.borrow_mut().extend(linked.map(|linked| (index as u32, linked)));
        }
        used
    }

    /// Registers the box when it is first asked for.
    pub fn class(&self, runtime: &mut Runtime, id: BoxId) -> Outcome<Arc<Class>> {
        Ok(self.linked(runtime, id)?.class.clone())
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
        let LinkedBox { decl, class } = &*self.linked(runtime, id)?;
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
        let decl = &self.linked(runtime, id)?.decl;
        let receiver = self.shared_instance(runtime, id)?;
        let instance = receiver.as_instance().expect("a shared instance is an instance");
        // The class has the same answer for a declared method, and needs no search through texts for it.
        if runtime.find_method(instance.class(), name, argc).is_some()
            || hako_runtime::builtins::method(builtins::Owner::Instance, name, argc).is_some()
            || decl.answers(&runtime.symbol_text(name).text(), argc)
        {
            return Ok(instance.clone());
        }
        Err(runtime.no_such_method(Some(instance.class()), &receiver, name, argc))
    }
}
