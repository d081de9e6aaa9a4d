//! The native code of one run: linking routines, and the calls into and out of them.

use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::mem::ManuallyDrop;
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use hako_abi::{Entry, Kinds, Pair, Repr};
use hako_base::{IdVec, RoutineRef};
use hako_lir::LinkId;
use hako_loader::Linker;
use hako_mir::BlockId;
use hako_opt::Optimised;
use hako_runtime::{FunctionId, Outcome, Runtime, Value};
use hako_runtime_interface::{Binder, ShortRoutine, call_native, outcome_of, pair_of, values_from_words};
use hako_vm::trail;
use rustc_hash::FxHashMap;

use crate::cells::Cells;
use crate::sampler::call_uncompiled_with_trail;
use crate::store::{Entrance, Store};
use crate::{Plan, Setup};

pub(crate) struct Jit<'a> {
    setup: Setup<'a>,
    linker: &'a Linker<'a>,
    /// Opened when the first routine is ordered, so that a short run does not pay for it.
    store: &'a OnceCell<Box<Store>>,
    /// Whether the store's context knows this run.
    is_attached: Cell<bool>,
    binder: RefCell<Binder>,
    /// Only those that native code is or names.
    routines: RefCell<FxHashMap<FunctionId, Routine>>,
    /// By their ids, those that have code and few parameters. A sort calls one for each comparison.
    short_routines: RefCell<Vec<Option<ShortRoutine>>>,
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
    pub(crate) fn new(setup: Setup<'a>, linker: &'a Linker<'a>, store: &'a OnceCell<Box<Store>>) -> Jit<'a> {
        let (is_attached, binder, routines, short_routines) = Default::default();
        Jit { setup, linker, store, is_attached, binder, routines, short_routines }
    }

    /// As [`Tier::call`](hako_vm::Tier::call). The routine must have been linked.
    #[inline]
    pub(crate) fn call(
        &self,
        runtime: &mut Runtime,
        function: FunctionId,
        this: &Value,
        args: &[Value],
    ) -> Outcome {
        let short = self.short_routines.borrow().get(function.0 as usize).copied().flatten();
        match short {
            // SAFETY: inference has seen every call that a run can make, and `enter` enters the context.
            Some(routine) => self.enter(runtime, || unsafe { routine.call(this, args) }),
            None => self.call_any(runtime, function, this, args),
        }
    }

    #[inline(never)]
    fn call_any(&self, runtime: &mut Runtime, function: FunctionId, this: &Value, args: &[Value]) -> Outcome {
        let (entry, inputs) = {
            let routine = &self.routines.borrow()[&function];
            routine.entry.zip(routine.inputs.clone()).expect("only a routine that has code is handed over")
        };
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
        let linked = self.routine(function).loops.iter().find(|(start, _)| *start == header).cloned();
        let (_, Linked { entry, optimised }) = linked.expect("only a loop that has code is handed over");
        let values: Vec<_> = take(optimised.loop_inputs()).into_iter().map(ManuallyDrop::new).collect();
        // SAFETY: these are the values that the code asked for, and it takes over their references.
        self.enter(runtime, || unsafe { outcome_of(entry(values.as_ptr() as u64, 0, 0, 0, 0, 0)) })
    }

    pub(crate) fn name(&self, id: FunctionId) -> RoutineRef {
        let (function, routine) = self.linker.routine(id);
        RoutineRef { function, routine }
    }

    fn routine(&self, id: FunctionId) -> RefMut<'_, Routine> {
        RefMut::map(self.routines.borrow_mut(), |routines| routines.entry(id).or_default())
    }

    #[inline]
    fn inputs(&self, id: FunctionId) -> Rc<Inputs> {
        self.routines.borrow()[&id].inputs.clone().expect("inference has reached each routine that is called")
    }

    /// All code of one run must agree on how a routine is called.
    fn learn_inputs(&self, id: FunctionId, kinds: &[Kinds]) {
        let inputs =
            || Inputs { kinds: kinds.to_vec(), reprs: kinds.iter().map(|kinds| kinds.repr()).collect() };
        let agrees = self.routine(id).inputs.get_or_insert_with(|| Rc::new(inputs())).kinds == kinds;
        assert!(agrees, "the code that was given for {} was made for other calls", self.name(id));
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
            let outcome = if self.setup.sampler.is_some() { trail::enter_native(call) } else { call() };
            RUNNING.set(outer);
            outcome
        })
    }

    #[inline]
    pub(crate) fn store(&self) -> &Store {
        self.store
            .get_or_init(|| Store::new(!self.setup.keeps_code, self.setup.sampler.map(|_| trail::address())))
    }

    /// The word that each of the code's links stands for in this run.
    pub(crate) fn bind(
        &self,
        runtime: &mut Runtime,
        entrance: Entrance,
        optimised: &Optimised,
    ) -> Outcome<IdVec<LinkId, u64>> {
        let name = self.name(entrance.function);
        let is_as_ordered = *optimised.routine() == name && optimised.at_loop() == entrance.at_loop;
        assert!(is_as_ordered, "the code that was given for {name} is that of something else");

        let context = &self.store().context;
        if !self.is_attached.replace(true) {
            // SAFETY: only this run enters the context, and the next one attaches it again.
            unsafe { context.attach(self.linker, runtime) };
        }
        let mut binder = self.binder.borrow_mut();
        optimised.lir().links.values().map(|link| binder.bind(link, context, self.linker, runtime)).collect()
    }

    /// Ties installed code to this run, and points the code that already calls it at it.
    pub(crate) fn link(
        &self,
        entrance: Entrance,
        Plan { optimised, callee_inputs }: Plan,
        words: &IdVec<LinkId, u64>,
        (entry, cells): (Entry, Cells),
    ) {
        // The links do not show all that the run now depends on: an inlined call leaves none.
        optimised.lir().sources.iter().for_each(|source| self.linker.note_use_of_source(source));

        let stand_in: Entry =
            if self.setup.sampler.is_some() { call_uncompiled_with_trail } else { call_uncompiled };
        cells.reset(words, stand_in);
        for (link, kinds) in callee_inputs {
            let callee = FunctionId(words[link] as u32);
            self.learn_inputs(callee, &kinds);
            let mut callee = self.routine(callee);
            match callee.entry {
                Some(entry) => cells.direct_calls(link, entry),
                None => callee.callers.push((cells.clone(), link)),
            }
        }

        self.learn_inputs(entrance.function, optimised.inputs());
        let mut routine = self.routine(entrance.function);
        if let Some(header) = entrance.at_loop {
            routine.loops.push((header, Linked { entry, optimised }));
        } else {
            routine.entry = Some(entry);
            routine.callers.drain(..).for_each(|(cells, link)| cells.direct_calls(link, entry));
            // Only `call_any` checks the inputs.
            let inputs = routine.inputs.as_ref().filter(|_| !self.setup.verifies);
            let (mut short_routines, index) =
                (self.short_routines.borrow_mut(), entrance.function.0 as usize);
            if short_routines.len() <= index {
                short_routines.resize(index + 1, None);
            }
            short_routines[index] = inputs.and_then(|inputs| ShortRoutine::new(entry, &inputs.reprs));
        }
    }
}

/// Where native code's calls go while the callee has no code. It learns the callee from the cell that the call
/// went through, and leaves the call to the runtime's engine, which interprets it until it is compiled.
///
/// # Safety
/// Only native code within [`Jit::enter`] may call it. That must just have noted the cell of its call, and
/// must pass the inputs as the callee's summary says.
pub(crate) unsafe extern "C" fn call_uncompiled(a: u64, b: u64, c: u64, d: u64, e: u64, f: u64) -> Pair {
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
