//! The native code of one run: compiling and linking routines, and the calls into and out of them.

use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::mem::ManuallyDrop;
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use hako_abi::{Entry, Kinds, Link, Pair, Repr};
use hako_base::{IdVec, RoutineRef};
use hako_lir::LinkId;
use hako_loader::Linker;
use hako_mir::BlockId;
use hako_opt::Optimised;
use hako_runtime::{FunctionId, Outcome, Runtime, Value};
use hako_runtime_interface::{Binder, call_native, outcome_of, pair_of, values_from_words};

use crate::Setup;
use crate::cells::Cells;
use crate::store::Store;

pub(crate) struct Jit<'a> {
    pub(crate) setup: Setup<'a>,
    linker: &'a Linker<'a>,
    /// Opened when the first routine is compiled, so that a short run does not pay for it.
    store: OnceCell<Box<Store>>,
    binder: RefCell<Binder>,
    /// By [`FunctionId`].
    routines: RefCell<Vec<Routine>>,
}

/// What this run has done about one routine so far.
#[derive(Default)]
struct Routine {
    entry: Option<Entry>,
    inputs: Option<Rc<Inputs>>,
    /// The code that starts at its loops, by their headers.
    loops: Vec<(BlockId, Linked)>,
    /// While it has no code: the cells through which others call it, to be redirected once it has.
    callers: Vec<(Cells, LinkId)>,
}

/// Code that is ready to be called in this run.
#[derive(Clone)]
struct Linked {
    entry: Entry,
    optimised: Arc<Optimised>,
}

/// What inference says of a routine's receiver and parameters, and how each is therefore passed.
struct Inputs {
    kinds: Vec<Kinds>,
    reprs: Vec<Repr>,
}

thread_local! {
    /// The `Jit` whose native code is running on this thread, for [`call_uncompiled`].
    static RUNNING: Cell<*const ()> = const { Cell::new(ptr::null()) };
}

impl<'a> Jit<'a> {
    pub(crate) fn new(setup: Setup<'a>, linker: &'a Linker<'a>) -> Jit<'a> {
        Jit {
            setup,
            linker,
            store: OnceCell::new(),
            binder: RefCell::default(),
            routines: RefCell::default(),
        }
    }

    /// As [`Tier::call`](hako_vm::Tier::call). It compiles the routine if that has no code yet.
    pub(crate) fn call(
        &self,
        runtime: &mut Runtime,
        function: FunctionId,
        this: &Value,
        args: &[Value],
    ) -> Outcome {
        let known = self.routine(function).entry;
        let entry = known.map_or_else(|| self.compile(runtime, function), Ok)?;
        let inputs = self.inputs(function);
        if self.setup.verifies {
            self.check_inputs(function, &inputs.kinds, this, args);
        }
        // SAFETY: inference has seen every call that a run can make, and `enter` enters the context.
        self.enter(runtime, || unsafe { call_native(entry, &inputs.reprs, this, args) })
    }

    /// As [`Tier::resume`](hako_vm::Tier::resume).
    pub(crate) fn resume(
        &self,
        runtime: &mut Runtime,
        function: FunctionId,
        header: BlockId,
        take: &mut dyn FnMut(&[hako_mir::Value]) -> Vec<Value>,
    ) -> Outcome {
        let Linked { entry, optimised } = self.code_at_loop(runtime, function, header)?;
        let values: Vec<_> = take(optimised.loop_inputs()).into_iter().map(ManuallyDrop::new).collect();
        // SAFETY: these are the values that the code asked for, and it takes over their references.
        self.enter(runtime, || unsafe { outcome_of(entry(values.as_ptr() as u64, 0, 0, 0, 0, 0)) })
    }

    pub(crate) fn name(&self, id: FunctionId) -> RoutineRef {
        let (function, routine) = self.linker.routine(id);
        RoutineRef { function, routine }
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

    /// Makes this run's runtime and this `Jit` reachable from the native code that `call` runs.
    #[inline]
    fn enter(&self, runtime: &mut Runtime, call: impl FnOnce() -> Outcome) -> Outcome {
        self.store().context.enter(runtime, || {
            let outer = RUNNING.replace(ptr::from_ref(self).cast());
            let outcome = call();
            RUNNING.set(outer);
            outcome
        })
    }

    fn store(&self) -> &Store {
        self.store.get().expect("something has been compiled")
    }

    /// Compiles a routine, and points the code that already calls it at the result.
    #[cold]
    fn compile(&self, runtime: &mut Runtime, id: FunctionId) -> Outcome<Entry> {
        let entry = self.link(runtime, id, None)?.entry;
        let mut routine = self.routine(id);
        routine.entry = Some(entry);
        for (cells, link) in routine.callers.drain(..) {
            cells.direct_calls(link, entry);
        }
        Ok(entry)
    }

    fn code_at_loop(&self, runtime: &mut Runtime, id: FunctionId, header: BlockId) -> Outcome<Linked> {
        if let Some((_, linked)) = self.routine(id).loops.iter().find(|(start, _)| *start == header) {
            return Ok(linked.clone());
        }
        let linked = self.link(runtime, id, Some(header))?;
        self.routine(id).loops.push((header, linked.clone()));
        Ok(linked)
    }

    /// Makes a routine's code, or finds it from an earlier run, and ties it to this one.
    fn link(&self, runtime: &mut Runtime, id: FunctionId, at_loop: Option<BlockId>) -> Outcome<Linked> {
        let name = self.name(id);
        let optimised = self.setup.optimiser.optimised(&name, at_loop);
        assert!(
            *optimised.routine() == name
                && optimised.at_loop() == at_loop
                && optimised.inputs() == self.inputs(id).kinds,
            "the code that was given for {name} was made for other calls"
        );
        for source in &optimised.lir().sources {
            self.depend_on(source);
        }

        let store = self.store.get_or_init(|| self.open_store(runtime));
        let links = &optimised.lir().links;
        let mut binder = self.binder.borrow_mut();
        let bound = links.values().map(|link| binder.bind(link, &store.context, self.linker, runtime));
        let words: IdVec<LinkId, u64> = bound.collect::<Outcome<_>>()?;
        let (entry, cells) = store.code(&optimised, &words, call_uncompiled)?;

        for link in links.ids().filter(|&link| matches!(links[link], Link::Routine(_))) {
            let mut callee = self.routine(FunctionId(words[link] as u32));
            match callee.entry {
                Some(entry) => cells.direct_calls(link, entry),
                None => callee.callers.push((cells.clone(), link)),
            }
        }
        Ok(Linked { entry, optimised })
    }

    fn open_store(&self, runtime: &Runtime) -> Box<Store> {
        let Setup { cache, verifies, .. } = self.setup;
        let kept = cache.and_then(|cache| cache.take());
        let store = kept.unwrap_or_else(|| Store::new(cache.is_none(), verifies));
        // SAFETY: only this run enters the context, and the next one attaches it again.
        unsafe { store.context.attach(self.linker, runtime) };
        store
    }

    /// A run is replayed until something that it asked the program for changes. The optimiser does not ask in
    /// that way, so this asks for all that the VM would have needed to run the routine. The code's links are
    /// not enough: where the optimiser has resolved a call, no link to the callee's box is left.
    fn depend_on(&self, source: &RoutineRef) {
        self.linker.uses_weak();
        let mir = self.linker.mir(&source.function);
        for item in mir.routines[source.routine].insts.iter().filter_map(|inst| inst.op.named_box()) {
            self.setup.program.box_decl(&mir.tables[item]);
        }
    }
}

impl Drop for Jit<'_> {
    fn drop(&mut self) {
        // A panic may have left Cranelift in the middle of a function, so the store is not kept after one.
        if let (Some(cache), Some(store)) = (self.setup.cache, self.store.take())
            && !std::thread::panicking()
        {
            cache.put_back(store);
        }
    }
}

/// Where native code's calls go while the callee has no code. It learns the callee from the cell that the call
/// went through, and leaves the call to the runtime's engine, which interprets or compiles it.
///
/// # Safety
/// Only native code within [`Jit::enter`] may call it. That must just have noted the cell of its call, and
/// must pass the inputs as the callee's summary says.
unsafe extern "C" fn call_uncompiled(a: u64, b: u64, c: u64, d: u64, e: u64, f: u64) -> Pair {
    // SAFETY: promised by the caller. `ManuallyDrop<Value>` is laid out as `Value` is.
    unsafe {
        let jit = &*RUNNING.get().cast::<Jit<'_>>();
        let store = jit.store();
        let outcome = store.context.serve(|runtime| {
            let cell = &*store.latest_callee.load(Ordering::Relaxed);
            let function = FunctionId(cell.word() as u32);
            let values = values_from_words(&jit.inputs(function).reprs, [a, b, c, d, e, f]);
            let values = &*(ptr::from_ref::<[ManuallyDrop<Value>]>(&values) as *const [Value]);
            runtime.call_function(function, &values[0], &values[1..])
        });
        pair_of(outcome)
    }
}
