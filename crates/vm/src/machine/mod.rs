//! The machine: the state that the interpreter keeps during a run.

mod calls;
mod cursor;
mod foresight;
mod handover;
mod interpret;
mod observe;
mod shortcuts;
mod slow;
mod stack;
mod store;
pub mod trail;

use std::cell::{Cell, RefCell};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hako_loader::Linker;
use hako_runtime::{Instance, Outcome, Runtime, Value};

pub use self::handover::{Hot, Tier};
pub(crate) use self::observe::Observation;
pub use self::observe::{Call, Observer, Suspended};
use self::stack::Stack;
pub use self::store::CodeStore;
use crate::bytecode::{Code, Epoch, Selector};

/// An [`Engine`](hako_runtime::Engine) that interprets routines, until they are hot enough for its tier.
pub struct Machine<'a> {
    pub(crate) linker: &'a Linker<'a>,
    tier: Option<&'a dyn Tier>,
    stack: Stack,
    /// How many calls the runtime has made to the program's code, as `map` does to its closure.
    callbacks: Cell<u64>,
    interrupt: Arc<AtomicBool>,
    methods: MethodCache,
    store: &'a CodeStore,
    /// That of the store, where the interpreter finds it sooner.
    epoch: Cell<Epoch>,
    /// Owns the heap constants of the code that is awake.
    heap_constants: RefCell<Vec<Value>>,
    pub(crate) observation: Option<&'a Observation<'a>>,
}

impl<'a> Machine<'a> {
    /// The machine holds values, so drop it before `runtime`.
    pub fn new(
        linker: &'a Linker<'a>,
        runtime: &Runtime,
        tier: Option<&'a dyn Tier>,
        store: &'a mut CodeStore,
    ) -> Machine<'a> {
        Machine {
            linker,
            tier,
            stack: Stack::new(runtime.stack_bytes()),
            callbacks: Cell::new(0),
            interrupt: runtime.interrupt_flag().clone(),
            methods: MethodCache::new(),
            epoch: Cell::new(store.begin_epoch()),
            store,
            heap_constants: RefCell::default(),
            observation: None,
        }
    }

    /// Has each routine compiled again when it is next called, and each box looked up again.
    ///
    /// # Safety
    ///
    /// No call may be under way, and nothing that [`Machine::code`] gave may be used again.
    pub(crate) unsafe fn forget_code(&self) {
        // Only what has been used since the last call of this has any code.
        for id in self.linker.begin_anew().routines() {
            // SAFETY: no call is under way, and the epoch ends here.
            unsafe { self.store.forget_unused(id) };
        }
        self.epoch.set(self.store.begin_epoch());
        self.methods.0.iter().for_each(|entry| entry.set((0, ptr::null())));
        self.heap_constants.take();
    }

    #[inline(always)]
    fn poll(&self, runtime: &mut Runtime) -> Outcome<()> {
        if self.interrupt.load(Ordering::Relaxed) { poll_again(runtime) } else { Ok(()) }
    }
}

/// Out of line, so that the interpreter's loop holds only the test of the flag.
#[cold]
#[inline(never)]
fn poll_again(runtime: &mut Runtime) -> Outcome<()> {
    runtime.poll()
}

/// The methods that were called lately, by class and selector. One table for all call sites is as fast as a
/// cache at each site, and stays fast where a site sees many classes.
///
/// An entry is a key, made of the selector and the class, and the method's code.
struct MethodCache([Cell<(u64, *const Code)>; MethodCache::SIZE]);

impl MethodCache {
    const SIZE: usize = 1024;

    fn new() -> MethodCache {
        MethodCache([const { Cell::new((0, ptr::null())) }; MethodCache::SIZE])
    }

    /// The key for this call, and the entry where it would be.
    #[inline(always)]
    fn entry(&self, receiver: &Instance, selector: Selector) -> (u64, &Cell<(u64, *const Code)>) {
        let class = receiver.cache_key();
        let index = selector.0.wrapping_add(class) as usize % MethodCache::SIZE;
        (u64::from(selector.0) << 32 | u64::from(class), &self.0[index])
    }

    #[inline(always)]
    fn get(&self, receiver: &Instance, selector: Selector) -> Option<&Code> {
        let (wanted, entry) = self.entry(receiver, selector);
        let (key, code) = entry.get();
        // SAFETY: no selector is 0, so `insert` wrote the entry, with code that the machine keeps.
        (key == wanted).then(|| unsafe { &*code })
    }

    fn insert(&self, receiver: &Instance, selector: Selector, code: &Code) {
        let (key, entry) = self.entry(receiver, selector);
        entry.set((key, code));
    }
}
