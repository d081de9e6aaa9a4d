//! The native code of one run: compiling and linking routines, and the calls into and out of them.

use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::mem::ManuallyDrop;
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;

use hako_abi::{Entry, Kinds, Link, Pair, Repr};
use hako_base::{Id, IdVec, RoutineRef};
use hako_loader::Linker;
use hako_mir::BlockId;
use hako_opt::Optimised;
use hako_runtime::{Engine, FunctionId, Outcome, Runtime, Value};
use hako_runtime_interface::{Binder, call_native, outcome_of, pair_of, values_from_words};

use crate::Setup;
use crate::store::{LinkCell, Shared, Store};

pub(crate) struct Jit {
    pub(crate) setup: Setup<'static>,
    linker: Rc<Linker<'static>>,
    /// These two are made when the first routine is compiled, so that a short run pays for neither.
    store: RefCell<Option<Box<Store>>>,
    shared: OnceCell<Rc<Shared>>,
    binder: RefCell<Binder>,
    /// By [`FunctionId`].
    routines: RefCell<Vec<Routine>>,
}

#[derive(Default)]
struct Routine {
    entry: Option<Entry>,
    inputs: Option<Rc<Inputs>>,
    /// The code that starts at its loops.
    loops: Vec<(BlockId, Linked)>,
    /// The cells through which others call it, while it has no code.
    callers: Vec<(Rc<[LinkCell]>, usize)>,
}

type Linked = (Entry, Arc<Optimised>);

struct Inputs {
    kinds: Vec<Kinds>,
    reprs: Vec<Repr>,
}

thread_local! {
    /// Whose native code runs on this thread.
    static RUNNING: Cell<*const Jit> = const { Cell::new(ptr::null()) };
}

impl Engine for Jit {
    fn call(&self, runtime: &mut Runtime, function: FunctionId, this: &Value, args: &[Value]) -> Outcome {
        let known = self.routine(function).entry;
        let entry = known.map_or_else(|| self.compile(runtime, function), Ok)?;
        let inputs = self.inputs(function);
        if self.setup.verifies {
            self.check_inputs(function, &inputs.kinds, this, args);
        }
        // SAFETY: inference has seen every call that a run can make, and `enter` enters the context.
        self.enter(runtime, || unsafe { call_native(entry, &inputs.reprs, this, args) })
    }
}

impl Jit {
    pub(crate) fn new(setup: Setup<'static>, linker: Rc<Linker<'static>>) -> Jit {
        let (store, binder, routines) = Default::default();
        Jit { setup, linker, store, shared: OnceCell::new(), binder, routines }
    }

    /// As [`Tier::resume`](hako_vm::Tier::resume).
    pub(crate) fn resume(
        &self,
        runtime: &mut Runtime,
        function: FunctionId,
        header: BlockId,
        take: &mut dyn FnMut(&[hako_mir::Value]) -> Vec<Value>,
    ) -> Outcome {
        let known = self.routine(function).loops.iter().find(|it| it.0 == header).map(|it| it.1.clone());
        let (entry, optimised) = known.map_or_else(|| self.compile_loop(runtime, function, header), Ok)?;
        let values: Vec<_> = take(&optimised.loop_inputs).into_iter().map(ManuallyDrop::new).collect();
        // SAFETY: these are the values that the code asked for, and it takes over their references.
        self.enter(runtime, || unsafe { outcome_of(entry(values.as_ptr() as u64, 0, 0, 0, 0, 0)) })
    }

    #[inline]
    fn routine(&self, id: FunctionId) -> RefMut<'_, Routine> {
        RefMut::map(self.routines.borrow_mut(), |routines| {
            let index = id.0 as usize;
            if routines.len() <= index {
                routines.resize_with(index + 1, Routine::default);
            }
            &mut routines[index]
        })
    }

    pub(crate) fn name(&self, id: FunctionId) -> RoutineRef {
        let (function, routine) = self.linker.routine(id);
        RoutineRef { function, routine }
    }

    #[inline]
    fn inputs(&self, id: FunctionId) -> Rc<Inputs> {
        let infer = || {
            let kinds = self.setup.optimiser.summary(&self.name(id)).inputs;
            Rc::new(Inputs { reprs: kinds.iter().map(|kinds| kinds.repr()).collect(), kinds })
        };
        self.routine(id).inputs.get_or_insert_with(infer).clone()
    }

    fn check_inputs(&self, id: FunctionId, kinds: &[Kinds], this: &Value, args: &[Value]) {
        let null = Value::NULL;
        // A receiver that is never read counts as null.
        let this = if kinds[0] == Kinds::NULL { &null } else { this };
        let values = [this].into_iter().chain(args).chain(std::iter::repeat(&null));
        for (index, (kinds, value)) in kinds.iter().zip(values).enumerate() {
            assert!(
                kinds.admits(value.tag()),
                "type inference promised {kinds} as input {index} of {}, but it is {value:?}",
                self.name(id)
            );
        }
    }

    /// Runs native code.
    #[inline]
    fn enter(&self, runtime: &mut Runtime, call: impl FnOnce() -> Outcome) -> Outcome {
        self.shared().context.enter(runtime, || {
            let outer = RUNNING.replace(self);
            let outcome = call();
            RUNNING.set(outer);
            outcome
        })
    }

    fn shared(&self) -> &Shared {
        self.shared.get().expect("something has been compiled")
    }

    #[cold]
    fn compile(&self, runtime: &mut Runtime, id: FunctionId) -> Outcome<Entry> {
        let (entry, _) = self.link(runtime, id, None)?;
        let mut routine = self.routine(id);
        routine.entry = Some(entry);
        routine.callers.drain(..).for_each(|(cells, index)| cells[index].entry.set(entry));
        Ok(entry)
    }

    fn compile_loop(&self, runtime: &mut Runtime, id: FunctionId, header: BlockId) -> Outcome<Linked> {
        let linked = self.link(runtime, id, Some(header))?;
        self.routine(id).loops.push((header, linked.clone()));
        Ok(linked)
    }

    /// Makes a routine's code, or finds it from an earlier run, and ties it to this one.
    fn link(&self, runtime: &mut Runtime, id: FunctionId, at_loop: Option<BlockId>) -> Outcome<Linked> {
        let name = self.name(id);
        let optimised = self.setup.optimiser.optimised(&name, at_loop);
        optimised.lir.sources.iter().for_each(|source| self.depend_on(source));

        let (mut store, mut binder) = (self.store.borrow_mut(), self.binder.borrow_mut());
        let store = store.get_or_insert_with(|| self.open_store(runtime));
        let links = &optimised.lir.links;
        let words =
            links.values().map(|link| binder.bind(link, &self.shared().context, &self.linker, runtime));
        let words: IdVec<_, _> = words.collect::<Outcome<_>>()?;
        let (entry, cells) = store.code((name, at_loop), &optimised, &words, call_uncompiled)?;

        for link in links.ids().filter(|&link| matches!(links[link], Link::Routine(_))) {
            let mut callee = self.routine(FunctionId(words[link] as u32));
            match callee.entry {
                Some(entry) => cells[link.index()].entry.set(entry),
                None => callee.callers.push((cells.clone(), link.index())),
            }
        }
        Ok((entry, optimised))
    }

    fn open_store(&self, runtime: &Runtime) -> Box<Store> {
        let Setup { cache, verifies, .. } = self.setup;
        let kept = cache.and_then(|cache| cache.take());
        let store = kept.unwrap_or_else(|| Box::new(Store::new(cache.is_none(), verifies)));
        // SAFETY: only this run enters the context, and the next one attaches it again.
        unsafe { self.shared.get_or_init(|| store.shared.clone()).context.attach(&self.linker, runtime) };
        store
    }

    /// Asks the program for what the VM would need to run the routine. The optimiser may have resolved a
    /// call and left no link to its box.
    fn depend_on(&self, source: &RoutineRef) {
        self.linker.uses_weak();
        let mir = self.linker.mir(&source.function);
        for item in mir.routines[source.routine].insts.iter().filter_map(|inst| inst.op.named_box()) {
            self.setup.program.box_decl(&mir.tables[item]);
        }
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // A panic may have left Cranelift in the middle of a function.
        if let (Some(cache), Some(store), false) =
            (self.setup.cache, self.store.take(), std::thread::panicking())
        {
            drop((self.routines.take(), self.shared.take()));
            cache.put_back(store);
        }
    }
}

/// Stands in for every routine that has no code, and leaves the call to the runtime's engine.
unsafe extern "C" fn call_uncompiled(a: u64, b: u64, c: u64, d: u64, e: u64, f: u64) -> Pair {
    // SAFETY: only native code gets here, within `Jit::enter`. It has just noted the cell of its call, and
    // has passed the inputs as the routine's summary says.
    unsafe {
        let jit = &*RUNNING.get();
        let Shared { context, callee } = jit.shared();
        let outcome = context.serve(|runtime| {
            let function = FunctionId((*callee.get()).word.get() as u32);
            let values = values_from_words(&jit.inputs(function).reprs, [a, b, c, d, e, f]);
            let values = &*(ptr::from_ref::<[ManuallyDrop<Value>]>(&values) as *const [Value]);
            runtime.call_function(function, &values[0], &values[1..])
        });
        pair_of(outcome)
    }
}
