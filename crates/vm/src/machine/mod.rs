//! The machine: the state that the interpreter keeps during a run.

mod calls;
mod cursor;
mod handover;
mod interpret;
mod shortcuts;
mod slow;
mod stack;

use std::cell::{Cell, RefCell};
use std::ptr;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hako_loader::Linker;
use hako_runtime::{FunctionId, Instance, Outcome, Runtime};

pub use self::handover::Tier;
use self::stack::Stack;
use crate::bytecode::{Code, Construction, Heat, Selector, SharedCall};
use crate::compile::{Selectors, compile};

/// An [`Engine`](hako_runtime::Engine) that interprets routines, until they are hot enough for its tier.
pub struct Machine<'a> {
    pub(crate) linker: &'a Linker<'a>,
    tier: Option<&'a dyn Tier>,
    stack: Stack,
    /// How many calls the runtime has made to the program's code, as `map` does to its closure.
    callbacks: Cell<u64>,
    interrupt: Arc<AtomicBool>,
    methods: MethodCache,
    selectors: RefCell<Selectors>,
    /// By [`FunctionId`]. Instructions point to the entries of this list and the next two, so nothing is
    /// removed from them while a call is under way.
    functions: RefCell<Vec<Option<Rc<Code>>>>,
    shared_calls: RefCell<Vec<Rc<SharedCall>>>,
    constructions: RefCell<Vec<Rc<Construction>>>,
}

impl<'a> Machine<'a> {
    /// The machine holds values, so drop it before `runtime`.
    pub fn new(linker: &'a Linker<'a>, runtime: &Runtime, tier: Option<&'a dyn Tier>) -> Machine<'a> {
        Machine {
            linker,
            tier,
            stack: Stack::new(runtime.stack_bytes()),
            callbacks: Cell::new(0),
            interrupt: runtime.interrupt_flag().clone(),
            methods: MethodCache::new(),
            selectors: RefCell::default(),
            functions: RefCell::default(),
            shared_calls: RefCell::default(),
            constructions: RefCell::default(),
        }
    }

    /// A routine's bytecode, which is made when it is first needed.
    #[inline(always)]
    pub(crate) fn code(&self, runtime: &mut Runtime, id: FunctionId) -> &Code {
        let known = self.functions.borrow().get(id.0 as usize).and_then(|code| code.as_ref().map(Rc::as_ptr));
        // SAFETY: the table keeps every entry for as long as the machine lives.
        unsafe { &*known.unwrap_or_else(|| self.add_code(runtime, id)) }
    }

    #[cold]
    fn add_code(&self, runtime: &mut Runtime, id: FunctionId) -> *const Code {
        let (function, routine) = self.linker.routine(id);
        let mut code = hako_base::blame(&function, || {
            compile(id, self.linker, runtime, &mut self.selectors.borrow_mut())
        });
        if let Some(tier) = self.tier {
            let is_huge = self.linker.mir(&function).routines[routine].is_huge();
            code.heat = Heat::new(code.len(), tier.patience(code.len()).filter(|_| !is_huge));
        }
        self.stack.expect_frames_of(&code);
        let (mut functions, index) = (self.functions.borrow_mut(), id.0 as usize);
        if functions.len() <= index {
            functions.resize(index + 1, None);
        }
        Rc::as_ptr(functions[index].insert(Rc::new(code)))
    }

    /// Has each routine compiled again when it is next called.
    ///
    /// # Safety
    ///
    /// No call may be under way, and nothing that [`Machine::code`] gave may be used again.
    pub(crate) unsafe fn forget_code(&self) {
        self.methods.0.iter().for_each(|entry| entry.set((0, ptr::null())));
        drop((self.functions.take(), self.shared_calls.take(), self.constructions.take()));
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

/// Keeps `value` for as long as `list`, and gives its address.
fn keep<T>(list: &RefCell<Vec<Rc<T>>>, value: T) -> *const T {
    let value = Rc::new(value);
    list.borrow_mut().push(value.clone());
    Rc::as_ptr(&value)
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
