//! The *trail*: what a profiled thread leaves behind, so that a signal handler can find the calls under way.
//!
//! The interpreter keeps its place in the processor's registers, and Rust frames lie between those of the
//! program, so the stack alone does not say where a program is. Each time that Rust code enters the interpreter or
//! machine code, it therefore links an *activation* into a list. The interpreter writes its place to its activation
//! at each instruction, and machine code writes its stack pointer before each call of the runtime.
//!
//! A thread that keeps no trail runs a copy of the interpreter's loop without those writes.

use std::cell::RefCell;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicPtr, compiler_fence};
use std::sync::{Arc, Mutex, PoisonError};

use hako_base::{RoutineRef, Site};
use hako_loader::Linker;
use hako_runtime::{FunctionId, Value};
use rustc_hash::FxHashMap;

use super::cursor::Cursor;
use super::stack;

/// The name of each routine that has been interpreted. Another thread may read them while the run goes on.
pub type RoutineNames = Arc<Mutex<FxHashMap<FunctionId, RoutineRef>>>;

/// Added to the address of an instruction once that has turned out to call a built-in.
const IN_BUILTIN: usize = 1;

thread_local! {
    /// Null unless the thread keeps a trail.
    static NEWEST: AtomicPtr<Activation> = const { AtomicPtr::new(ptr::null_mut()) };
    static NAMES: RefCell<RoutineNames> = RefCell::default();
}

/// One entry into the interpreter or into machine code. It lies on the native stack, above all that this calls.
#[repr(C)]
pub struct Activation {
    /// The interpreter's instruction, or the stack pointer of machine code. Machine code relies on it coming first.
    place: AtomicPtr<u8>,
    /// The registers of the interpreter's newest frame. Null for machine code.
    registers: AtomicPtr<Value>,
    is_native: bool,
    outer: *mut Activation,
}

/// A call that the interpreter is running.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct InterpretedFrame {
    pub function: FunctionId,
    pub site: Option<Site>,
    pub is_in_builtin: bool,
}

/// Keeps a trail on this thread during `work`.
pub fn keep<R>(names: RoutineNames, work: impl FnOnce() -> R) -> R {
    NAMES.set(names);
    enter_native(work)
}

#[inline(always)]
pub(super) fn is_kept() -> bool {
    !newest().is_null()
}

#[inline(always)]
fn newest() -> *mut Activation {
    NEWEST.with(|newest| newest.load(Relaxed))
}

fn set_newest(activation: *mut Activation) {
    compiler_fence(SeqCst);
    NEWEST.with(|newest| newest.store(activation, Relaxed));
    compiler_fence(SeqCst);
}

#[inline(always)]
fn with_newest(note: impl FnOnce(&Activation)) {
    // SAFETY: an activation is in the list only while it lives.
    if let Some(activation) = unsafe { newest().as_ref() } {
        note(activation);
    }
}

/// The address of a word that points to the word to which this thread's machine code writes its stack pointer.
pub fn address() -> usize {
    NEWEST.with(|newest| newest.as_ptr().expose_provenance())
}

/// Gives the machine code that `call` runs an activation.
pub fn enter_native<R>(call: impl FnOnce() -> R) -> R {
    enter(true, |_| call())
}

#[inline(always)]
pub(super) fn enter<R>(is_native: bool, work: impl FnOnce(&Activation) -> R) -> R {
    let (place, registers) = Default::default();
    let activation = Activation { place, registers, is_native, outer: newest() };
    set_newest(ptr::from_ref(&activation).cast_mut());
    work(&activation)
}

impl Drop for Activation {
    fn drop(&mut self) {
        set_newest(self.outer);
    }
}

/// For machine code that has called Rust code without writing its stack pointer itself.
pub fn note_stack_pointer(stack_pointer: *mut u8) {
    with_newest(|activation| activation.place.store(stack_pointer, Relaxed));
}

/// The interpreter has ended its newest frame in the midst of an instruction, and `call` made that frame.
pub(super) fn note_return_to(call: Cursor) {
    with_newest(|activation| activation.note_frame(call));
}

/// The method that the current instruction calls is none of a box's.
#[inline(always)]
pub(super) fn note_builtin() {
    with_newest(|activation| {
        let instr = activation.place.load(Relaxed);
        activation.place.store(instr.map_addr(|address| address | IN_BUILTIN), Relaxed);
    });
}

pub(super) fn note_routine(id: FunctionId, linker: &Linker<'_>) {
    if is_kept() {
        let (function, routine) = linker.routine(id);
        let name = RoutineRef { function, routine };
        NAMES.with_borrow(|names| names.lock().unwrap_or_else(PoisonError::into_inner).insert(id, name));
    }
}

/// Shows `visit` each of this thread's activations, the newest first. A signal handler may call this.
pub fn for_each_activation(mut visit: impl FnMut(&Activation)) {
    let mut next = newest();
    // SAFETY: an activation is in the list only while it lives.
    while let Some(activation) = unsafe { next.as_ref() } {
        visit(activation);
        next = activation.outer;
    }
}

impl Activation {
    /// The interpreter goes on in the frame that was noted last.
    #[inline(always)]
    pub(super) fn note_step(&self, at: Cursor) {
        self.place.store(at.instr.as_ptr().cast(), Relaxed);
    }

    #[inline(always)]
    pub(super) fn note_frame(&self, at: Cursor) {
        // A frame's header must be written before the frame is shown, and be left alone until it is hidden.
        compiler_fence(SeqCst);
        self.registers.store(at.registers, Relaxed);
        self.place.store(at.instr.as_ptr().cast(), Relaxed);
        compiler_fence(SeqCst);
    }

    /// For machine code: its stack pointer at its latest call of the runtime, or null before the first.
    pub fn stack_pointer(&self) -> Option<*const u8> {
        self.is_native.then(|| self.place.load(Relaxed).cast_const())
    }

    /// The interpreter's frames, the newest first. Machine code has none.
    pub fn interpreted_frames(&self) -> impl Iterator<Item = InterpretedFrame> {
        let (mut place, mut registers) = (self.place.load(Relaxed), self.registers.load(Relaxed));
        std::iter::from_fn(move || {
            // SAFETY: the frame that was noted is under way, or has only just ended and still has its header.
            let (code, call) = unsafe { stack::header_of(NonNull::new(registers)?) };
            // Between the two writes of `note_frame`, the instruction is that of another frame.
            let found = code.find_instr(place.addr() & !IN_BUILTIN);
            let is_noted = place.addr() & IN_BUILTIN != 0;
            (place, registers) = (call.instr.as_ptr().cast(), call.registers);
            Some(InterpretedFrame {
                function: code.traced_as,
                site: found.and_then(|instr| code.origin(instr).site),
                // SAFETY: it is one of the code's instructions.
                is_in_builtin: found.is_some_and(|instr| is_noted || unsafe { instr.as_ref() }.is_builtin()),
            })
        })
    }
}
