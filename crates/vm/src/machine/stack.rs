//! The stack of frames. It never moves, so frames can be pointed to.
//!
//! The stack is an array of *slots*, each the size of a value. A frame is a [`FrameHeader`] followed by one slot
//! for each register. A value is *counted* if it holds a reference that must be released.
//!
//! Clearing each new frame would slow every call, so two rules make it unnecessary:
//!
//! 1. Every slot below `limit` can be dropped as a value, even those of headers.
//! 2. No slot from `top` on holds a counted value, except the arguments of a call that is being prepared.
//!
//! A caller can therefore write its arguments straight to where the callee's registers will be.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use hako_runtime::{Outcome, Runtime, Stop, Value};

use super::cursor::Cursor;
use crate::bytecode::{Code, Instr};

/// Address space only: memory is touched as `limit` rises. A frame is several times as large as one of machine
/// code, so this is larger than the native stack, and both hold millions of calls.
const MOST_RESERVED_BYTES: usize = 512 << 20;
/// A host that is short of address space allows little native stack, and this stack shrinks in proportion.
const BYTES_PER_NATIVE_BYTE: usize = 3;
const GROWTH_SLOTS: usize = 1024;

/// One word of a [`FrameHeader`]. It is stored in a slot's payload. The slot's tag is left as it was, which is
/// not that of a counted value, so dropping the slot does nothing.
#[repr(C)]
struct Word<T> {
    _tag: MaybeUninit<u64>,
    word: T,
}

#[repr(C)]
struct FrameHeader {
    code: Word<*const Code>,
    /// The caller's call instruction, and its registers.
    call: Word<NonNull<Instr>>,
    caller: Word<*mut Value>,
    /// Where the result goes. Null if it is not wanted.
    result: Word<*mut Value>,
}

const HEADER_SLOTS: usize = size_of::<FrameHeader>() / size_of::<Value>();

/// How many slots a frame of `code` may touch: its registers, and then the header, the receiver and the
/// arguments of any call that it prepares.
#[inline(always)]
fn extent(code: &Code) -> usize {
    code.reach + HEADER_SLOTS + 1
}

/// The code of the frame that has these registers, and the call that made the frame.
///
/// # Safety
/// [`Stack::push`] must have made the frame, and its header must be as that left it.
pub(super) unsafe fn header_of<'code>(registers: NonNull<Value>) -> (&'code Code, Cursor) {
    // SAFETY: promised by the caller, and the machine keeps all code.
    unsafe {
        let header = registers.cast::<FrameHeader>().sub(1).as_ref();
        (&*header.code.word, Cursor { instr: header.call.word, registers: header.caller.word })
    }
}

pub(super) struct Stack {
    /// Where the next frame's registers start.
    top: Cell<*mut Value>,
    /// The end of the slots that have been initialised.
    limit: Cell<*mut Value>,
    base: *mut Value,
    memory: Vec<MaybeUninit<Value>>,
}

impl Stack {
    pub(super) fn new(native_stack_bytes: usize) -> Stack {
        let wanted_bytes = native_stack_bytes.saturating_mul(BYTES_PER_NATIVE_BYTE).min(MOST_RESERVED_BYTES);
        let mut memory = Vec::<MaybeUninit<Value>>::new();
        // If even that is refused, the stack is smaller and overflows sooner.
        let mut sizes = (0..).map(|halvings| (wanted_bytes / size_of::<Value>()) >> halvings);
        sizes.find(|&slots| memory.try_reserve_exact(slots).is_ok());
        let base = memory.as_mut_ptr().cast::<Value>();
        let top = Cell::new(base.wrapping_add(HEADER_SLOTS));
        Stack { top, limit: Cell::new(base), base, memory }
    }

    /// Register 0 of the next frame. The running code's arguments fit there.
    #[inline(always)]
    pub(super) fn top(&self) -> *mut Value {
        self.top.get()
    }

    /// Makes sure that a frame of `code` fits.
    #[inline(always)]
    pub(super) fn reserve(&self, runtime: &mut Runtime, code: &Code) -> Outcome<()> {
        let end = self.top().wrapping_add(extent(code));
        if end > self.limit.get() { self.grow(runtime, end) } else { Ok(()) }
    }

    #[cold]
    #[inline(never)]
    fn grow(&self, runtime: &mut Runtime, end: *mut Value) -> Outcome<()> {
        let (old, new) = (self.slots_below(self.limit.get()), self.slots_below(end) + GROWTH_SLOTS);
        if new > self.memory.capacity() {
            return Err(runtime.stop(Stop::StackOverflow));
        }
        // SAFETY: the slots are reserved and unused, and zeros are nulls.
        unsafe { self.limit.get().write_bytes(0, new - old) };
        self.limit.set(self.base.wrapping_add(new));
        Ok(())
    }

    fn slots_below(&self, end: *mut Value) -> usize {
        (end.addr() - self.base.addr()) / size_of::<Value>()
    }

    /// Starts a frame whose first `argc` arguments are in place.
    ///
    /// # Safety
    /// [`Stack::reserve`] must have succeeded, and `result` must be null or outlive the frame.
    #[inline(always)]
    pub(super) unsafe fn push(&self, code: &Code, argc: usize, caller: Cursor, result: *mut Value) -> Cursor {
        let registers = self.top();
        self.top.set(registers.wrapping_add(code.registers + HEADER_SLOTS));
        // SAFETY: the header and the registers are below the limit, and hold nothing counted.
        unsafe {
            let header = registers.cast::<FrameHeader>().sub(1);
            (*header).code.word = code;
            (*header).call.word = caller.instr;
            (*header).caller.word = caller.registers;
            (*header).result.word = result;
            if argc < code.parameters {
                std::hint::cold_path();
                registers.add(1 + argc).write_bytes(0, code.parameters - argc);
            }
        }
        Cursor { instr: code.entry, registers }
    }

    /// Ends the newest frame, which `at` must be in. Gives the call that made it, and its result's place.
    #[inline(always)]
    pub(super) fn pop(&self, at: Cursor) -> (Cursor, *mut Value) {
        self.release_from(at.registers);
        // SAFETY: `push` wrote the header.
        let header = unsafe { &*at.registers.cast::<FrameHeader>().sub(1) };
        (Cursor { instr: header.call.word, registers: header.caller.word }, header.result.word)
    }

    #[inline(always)]
    pub(super) fn code_of(&self, at: Cursor) -> &Code {
        // SAFETY: `push` wrote the header, with code that the machine keeps.
        unsafe { &*(*at.registers.cast::<FrameHeader>().sub(1)).code.word }
    }

    /// Calls something other than bytecode with the receiver and `argc` arguments that are at the top, and then
    /// releases them.
    #[inline(always)]
    pub(super) fn lend(&self, argc: usize, call: impl FnOnce(&Value, &[Value]) -> Outcome) -> Outcome {
        let first = self.top();
        self.top.set(first.wrapping_add(1 + argc + HEADER_SLOTS));
        // SAFETY: the values are in place, and frames that the call pushes lie beyond them.
        let result = unsafe { call(&*first, std::slice::from_raw_parts(first.add(1), argc)) };
        self.release_from(first);
        result
    }

    /// Releases the registers from `first` up, and makes that the top. There must be at least one.
    #[inline(always)]
    fn release_from(&self, first: *mut Value) {
        let end = self.top.replace(first).wrapping_sub(HEADER_SLOTS);
        // SAFETY: the slots are below the limit and not in use. They are taken in groups, so that the loop is
        // unrolled. The last group may reach past `end` into the next header, which holds nothing counted.
        unsafe {
            let mut group = first;
            loop {
                for slot in (0..HEADER_SLOTS).map(|index| group.add(index)) {
                    if (*slot).is_counted() {
                        drop((*slot).take());
                    }
                }
                group = group.add(HEADER_SLOTS);
                if group >= end {
                    break;
                }
            }
        }
    }
}

impl Drop for Stack {
    /// Frames are left only if the run was unwound, or stopped while it prepared a call.
    fn drop(&mut self) {
        // SAFETY: every slot up to the limit can be dropped.
        unsafe {
            ptr::slice_from_raw_parts_mut(self.base, self.slots_below(self.limit.get())).drop_in_place()
        }
    }
}
