//! The *context*: the one block of memory that machine code knows the address of.
//!
//! Through it the code finds the helpers, the heap's free lists, the stack's limit and the interrupt flag.
//! The helpers in turn find the runtime here. A run first attaches the context, and then enters it for each
//! call of machine code.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::mem::offset_of;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};

use hako_abi::{Helper, context};
use hako_loader::Linker;
use hako_runtime::{Frame, Outcome, Runtime, Stop, layout};

use crate::helper_address;

/// Whoever owns one may put more after it, such as the words that links are bound to.
///
/// Between runs a context may move to another thread, which is the only reason that its pointers are atomic.
#[repr(C)]
pub struct Context {
    stack_limit: Cell<usize>,
    free_lists: AtomicPtr<u8>,
    interrupt: AtomicPtr<AtomicBool>,
    helpers: [usize; Helper::ALL.len()],
    runtime: AtomicPtr<Runtime>,
    /// A [`Linker`].
    linker: AtomicPtr<()>,
    /// By the number of a `Link::Traces`, and then by point: the frames, innermost first.
    pub(crate) traces: RefCell<Vec<Vec<Vec<Frame>>>>,
    /// Nothing can unwind through native code, so a panic waits here until that has returned.
    panic: RefCell<Option<Box<dyn Any + Send>>>,
}

const _: () = {
    assert!(context::STACK_LIMIT == offset_of!(Context, stack_limit));
    assert!(context::FREE_LISTS == offset_of!(Context, free_lists));
    assert!(context::INTERRUPT == offset_of!(Context, interrupt));
    assert!(context::HELPERS == offset_of!(Context, helpers));
    assert!(context::SIZE >= size_of::<Context>());
};

impl Context {
    pub fn new() -> Context {
        Context {
            stack_limit: Cell::new(0),
            free_lists: AtomicPtr::default(),
            interrupt: AtomicPtr::default(),
            helpers: std::array::from_fn(|index| helper_address(Helper::ALL[index])),
            runtime: AtomicPtr::default(),
            linker: AtomicPtr::default(),
            traces: RefCell::default(),
            panic: RefCell::default(),
        }
    }

    /// Readies the context for a run on this thread.
    ///
    /// # Safety
    /// No native code may use the context after `linker` or `runtime` has gone, or on another thread, until
    /// this is called again.
    pub unsafe fn attach(&self, linker: &Linker<'_>, runtime: &Runtime) {
        self.stack_limit.set(runtime.stack_limit());
        self.free_lists.store(layout::free_lists(), Relaxed);
        self.interrupt.store((&raw const **runtime.interrupt_flag()).cast_mut(), Relaxed);
        self.linker.store(ptr::from_ref(linker).cast_mut().cast(), Relaxed);
        self.traces.take();
    }

    /// For code whose `Link::Traces` were numbered when it was compiled.
    pub fn set_traces(&self, tables: Vec<Vec<Vec<Frame>>>) {
        self.traces.replace(tables);
    }

    /// Lends the runtime to the native code that `call` runs, and lets a panic from in there go on.
    #[inline]
    pub fn enter(&self, runtime: &mut Runtime, call: impl FnOnce() -> Outcome) -> Outcome {
        let outer = self.runtime.load(Relaxed);
        self.runtime.store(runtime, Relaxed);
        let outcome = call();
        self.runtime.store(outer, Relaxed);
        if outcome.is_err()
            && let Some(panic) = self.panic.take()
        {
            resume_unwind(panic);
        }
        outcome
    }

    /// Runs Rust code on behalf of native code. A panic becomes a stop that no handler catches.
    ///
    /// # Safety
    /// Only native code that is running inside [`Context::enter`] may lead here.
    #[inline(always)]
    pub unsafe fn serve<T>(&self, work: impl FnOnce(&mut Runtime) -> Outcome<T>) -> Outcome<T> {
        // SAFETY: `enter` lent the runtime, and native code holds no reference into it.
        let runtime = || unsafe { &mut *self.runtime.load(Relaxed) };
        catch_unwind(AssertUnwindSafe(|| work(runtime()))).unwrap_or_else(|panic| {
            self.panic.replace(Some(panic));
            Err(runtime().stop(Stop::Interrupted))
        })
    }

    /// # Safety
    /// The context must be attached.
    pub(crate) unsafe fn linker(&self) -> &Linker<'_> {
        // SAFETY: `attach`'s caller keeps it alive.
        unsafe { &*self.linker.load(Relaxed).cast() }
    }
}

impl Default for Context {
    fn default() -> Context {
        Context::new()
    }
}
