//! The bytecode that has been made so far, and what its calls were linked to. It outlasts a run.
//!
//! A new run must not visit all of it, to clear what the last run left or to learn what is used. So each entry
//! has the number of the last *epoch* in which it was *awake*, and starting a run only starts a new epoch. A call
//! that finds its target asleep takes a slow path once, which notes the use and gives the target what it needs
//! of this run: the constants that live on the heap, its heat, or its receiver.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

use hako_loader::BoxId;
use hako_runtime::{Chore, FunctionId, Outcome, Runtime, Symbol};
use rustc_hash::FxHashMap;

use super::foresight::Foresight;
use super::{Machine, trail};
use crate::bytecode::{Code, Construction, Epoch, Heat, SharedCall};
use crate::compile::{Selectors, compile};

/// Instructions point to its entries, so none moves or goes before the whole store does.
#[derive(Default)]
pub struct CodeStore {
    epoch: Cell<Epoch>,
    foresight: RefCell<Foresight>,
    selectors: RefCell<Selectors>,
    /// By [`FunctionId`].
    routines: RefCell<Vec<Option<Pinned<Code>>>>,
    /// By box, method and number of arguments.
    shared_calls: RefCell<FxHashMap<(u32, Symbol, usize), Pinned<SharedCall>>>,
    /// By box and number of arguments.
    constructions: RefCell<FxHashMap<(u32, usize), Pinned<Construction>>>,
}

// SAFETY: its pointers lead to its own entries, or to values of an earlier epoch, which are never followed.
unsafe impl Send for CodeStore {}

/// A `Box` whose contents other pointers may read and write.
struct Pinned<T>(NonNull<T>);

impl<T> Pinned<T> {
    fn new(value: T) -> Pinned<T> {
        Pinned(NonNull::from(Box::leak(Box::new(value))))
    }
}

impl<T> Drop for Pinned<T> {
    fn drop(&mut self) {
        // SAFETY: `new` made it from a box.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

impl CodeStore {
    /// Puts every entry to sleep.
    pub(super) fn begin_epoch(&self) -> Epoch {
        self.foresight.borrow_mut().begin_run();
        self.epoch.update(Epoch::next);
        self.epoch.get()
    }

    /// Has the routine compiled again, in the same place, if it is called again.
    pub(crate) fn forget(&mut self, id: FunctionId) {
        // SAFETY: no machine has the store.
        unsafe { self.forget_unused(id) }
    }

    /// As [`CodeStore::forget`].
    ///
    /// # Safety
    /// No call may be under way, and a new epoch must begin before the next.
    pub(super) unsafe fn forget_unused(&self, id: FunctionId) {
        if let Some(code) = self.code(id) {
            // SAFETY: there is no reference to the code.
            drop(unsafe { code.replace(Code::placeholder(id)) });
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.selectors.borrow().len() + self.shared_calls.borrow().len() + self.constructions.borrow().len()
    }

    #[inline(always)]
    fn code(&self, id: FunctionId) -> Option<NonNull<Code>> {
        self.routines.borrow().get(id.0 as usize)?.as_ref().map(|code| code.0)
    }

    fn add_placeholder(&self, id: FunctionId) -> NonNull<Code> {
        let (mut routines, index) = (self.routines.borrow_mut(), id.0 as usize);
        if routines.len() <= index {
            routines.resize_with(index + 1, || None);
        }
        routines[index].insert(Pinned::new(Code::placeholder(id))).0
    }

    /// The one entry for all calls of this form.
    pub(super) fn shared_call(&self, owner: BoxId, name: Symbol, argc: usize) -> *const SharedCall {
        let mut calls = self.shared_calls.borrow_mut();
        let asleep = || SharedCall { epoch: Epoch::NEVER, owner, name, receiver: None, code: ptr::null() };
        calls.entry((owner.0, name, argc)).or_insert_with(|| Pinned::new(asleep())).0.as_ptr()
    }

    /// The one entry for each `new` of this form.
    pub(super) fn construction(&self, owner: BoxId, argc: usize) -> *const Construction {
        let mut constructions = self.constructions.borrow_mut();
        let asleep = || Construction { epoch: Epoch::NEVER, owner, class: None, code: ptr::null() };
        constructions.entry((owner.0, argc)).or_insert_with(|| Pinned::new(asleep())).0.as_ptr()
    }
}

impl Machine<'_> {
    /// A routine's bytecode, awake.
    #[inline(always)]
    pub(crate) fn code(&self, runtime: &mut Runtime, id: FunctionId) -> &Code {
        // SAFETY: the store keeps the code, and does not rewrite it while it is awake.
        unsafe { &*self.code_address(runtime, id) }
    }

    /// As [`Machine::code`], for an instruction to keep. Unlike a reference, it stays good if the code is
    /// rewritten.
    #[inline(always)]
    pub(super) fn code_address(&self, runtime: &mut Runtime, id: FunctionId) -> *const Code {
        match self.store.code(id) {
            // SAFETY: the store keeps the code.
            Some(code) if self.is_now(unsafe { code.as_ref() }.epoch) => code.as_ptr(),
            asleep => self.wake_code(runtime, id, asleep),
        }
    }

    #[inline(always)]
    pub(super) fn is_now(&self, epoch: Epoch) -> bool {
        epoch == self.epoch.get()
    }

    #[inline(never)]
    fn wake_code(&self, runtime: &mut Runtime, id: FunctionId, known: Option<NonNull<Code>>) -> *const Code {
        let mut address = known.unwrap_or_else(|| self.store.add_placeholder(id));
        // SAFETY: no frame runs code that is asleep, and nothing else keeps a reference to such code.
        let code = unsafe { address.as_mut() };
        if code.is_placeholder() {
            let _compiling = Chore::Compiling.begin();
            let (function, _) = self.linker.routine(id);
            let selectors = &mut self.store.selectors.borrow_mut();
            *code = hako_base::blame(&function, || compile(id, self.linker, runtime, selectors));
        }
        self.store.foresight.borrow_mut().note_waking(code);
        self.linker.note_use(id);
        trail::note_routine(code.traced_as, self.linker);
        code.make_heap_constants(runtime, &mut self.heap_constants.borrow_mut());
        let tier = self.tier.filter(|_| !code.is_huge);
        code.heat = Heat::new(code.len(), tier.and_then(|tier| tier.patience(code.len())));
        if tier.is_some_and(|tier| tier.expects(id)) {
            code.heat.spend_all();
        }
        code.epoch = self.epoch.get();
        address.as_ptr()
    }

    /// Finds what the call means in this run.
    ///
    /// # Safety
    /// `call` must be an entry of the store that is asleep.
    pub(super) unsafe fn wake_shared_call(
        &self,
        runtime: &mut Runtime,
        call: *const SharedCall,
        argc: usize,
    ) -> Outcome<()> {
        // SAFETY: the store keeps the entry.
        let SharedCall { owner, name, .. } = unsafe { &*call };
        let (owner, name) = (*owner, *name);
        let instance = self.linker.static_receiver(runtime, owner, name, argc)?;
        let method = runtime.find_method(instance.class(), name, argc);
        let code = method.map_or(ptr::null(), |method| self.code_address(runtime, method.function));
        // SAFETY: the copy is never dropped, and the runtime holds a shared instance until the run ends.
        let receiver = Some(ManuallyDrop::new(unsafe { ptr::read(&instance) }));
        // SAFETY: nothing keeps a reference to an entry that is asleep.
        unsafe { *call.cast_mut() = SharedCall { epoch: self.epoch.get(), owner, name, receiver, code } };
        Ok(())
    }

    /// Finds what the `new` makes in this run.
    ///
    /// # Safety
    /// `construction` must be an entry of the store that is asleep.
    pub(super) unsafe fn wake_construction(
        &self,
        runtime: &mut Runtime,
        construction: *const Construction,
        argc: usize,
    ) -> Outcome<()> {
        // SAFETY: the store keeps the entry.
        let owner = unsafe { (*construction).owner };
        let class = Some(self.linker.class(runtime, owner)?);
        let constructor = self.linker.constructor(runtime, owner, argc)?;
        let code = constructor.map_or(ptr::null(), |function| self.code_address(runtime, function));
        // SAFETY: the entry is still asleep, since `constructor` runs the program's code only if it fails.
        unsafe { *construction.cast_mut() = Construction { epoch: self.epoch.get(), owner, class, code } };
        Ok(())
    }
}
