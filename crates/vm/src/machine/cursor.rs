//! The interpreter's place, and its unchecked access to operands.
//!
//! All that is unsafe here rests on one rule: a cursor's operands come from the instruction that it
//! points to, and the assembler has checked those against the frame and the block of code.

use std::ptr::NonNull;
use std::slice;

use hako_runtime::{Outcome, Value};

use crate::bytecode::{Arg, Args, Instr, Reg, Src, Target};

/// An instruction, and the frame in which it runs.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub(super) instr: NonNull<Instr>,
    pub(super) registers: *mut Value,
}

impl Cursor {
    /// The result must not be used after [`Cursor::patch`], or after a call, which may patch.
    #[inline(always)]
    pub(super) fn instr<'a>(self) -> &'a Instr {
        // SAFETY: control stays within the code, which the machine keeps.
        unsafe { self.instr.as_ref() }
    }

    /// Replaces the instruction by one with the same operands.
    pub(super) fn patch(self, instr: Instr) {
        // SAFETY: the block is writable, and no reference to the instruction is in use.
        unsafe { self.instr.write(instr) }
    }

    /// Goes past this instruction and `count` more.
    #[inline(always)]
    pub(super) fn skip(self, count: usize) -> Cursor {
        // SAFETY: control never runs off the end.
        Cursor { instr: unsafe { self.instr.add(1 + count) }, ..self }
    }

    #[inline(always)]
    pub(super) fn next(self) -> Cursor {
        self.skip(0)
    }

    #[inline(always)]
    pub(super) fn jump(self, to: Target) -> Cursor {
        // SAFETY: a target is an instruction.
        Cursor { instr: unsafe { self.instr.byte_offset(to.offset()) }, ..self }
    }

    #[inline(always)]
    pub(super) fn jump_if(self, is_taken: bool, to: Target) -> Cursor {
        if is_taken {
            // Not for the odds: it keeps this a branch. A conditional move would make fetching the next
            // instruction wait for the test.
            std::hint::cold_path();
            self.jump(to)
        } else {
            self.next()
        }
    }

    #[inline(always)]
    pub(super) fn slot(self, register: Reg) -> *mut Value {
        self.registers.wrapping_byte_offset(register.offset())
    }

    #[inline(always)]
    fn place(self, src: Src) -> *mut Value {
        let base =
            std::hint::select_unpredictable(src.offset() < 0, self.instr.as_ptr().cast(), self.registers);
        base.wrapping_byte_offset(src.offset())
    }

    /// The result must not be used after the register is written. Calls write only their own frames.
    #[inline(always)]
    pub(super) fn reg<'a>(self, register: Reg) -> &'a Value {
        // SAFETY: the register is in the frame.
        unsafe { &*self.slot(register) }
    }

    /// As for [`Cursor::reg`].
    #[inline(always)]
    pub(super) fn src<'a>(self, src: Src) -> &'a Value {
        // SAFETY: the place is a register or a constant.
        unsafe { &*self.place(src) }
    }

    #[inline(always)]
    pub(super) fn arg(self, arg: Arg) -> Value {
        let place = self.place(arg.src());
        // SAFETY: the place is a register or a constant, and only registers are marked as last reads.
        unsafe {
            if !(*place).is_counted() {
                place.read()
            } else if arg.is_last_read() {
                (*place).take()
            } else {
                (*place).clone()
            }
        }
    }

    #[inline(always)]
    pub(super) fn list<'a>(self, args: Args) -> &'a [Arg] {
        // SAFETY: the list is in the block, and never changes.
        unsafe { slice::from_raw_parts(self.instr.byte_offset(args.offset()).cast().as_ptr(), args.len()) }
    }

    #[inline(always)]
    pub(super) fn values(self, args: Args) -> impl ExactSizeIterator<Item = Value> {
        self.list(args).iter().map(move |&arg| self.arg(arg))
    }

    #[inline(always)]
    pub(super) fn replace(self, register: Reg, value: Value) -> Value {
        // SAFETY: the register is in the frame.
        unsafe { self.slot(register).replace(value) }
    }

    /// Writes a register and goes on.
    #[inline(always)]
    pub(super) fn give(self, dst: Reg, value: impl Into<Value>) -> Cursor {
        // SAFETY: the register is in the frame.
        unsafe { assign(self.slot(dst), value.into()) };
        self.next()
    }

    #[inline(always)]
    pub(super) fn try_give(self, dst: Reg, result: Outcome<impl Into<Value>>) -> Outcome<Cursor> {
        Ok(self.give(dst, result?))
    }
}

/// `*place = value`, arranged so that overwriting a scalar costs one test.
///
/// # Safety
/// `place` must be valid, and not borrowed.
#[inline(always)]
pub(super) unsafe fn assign(place: *mut Value, value: Value) {
    // SAFETY: promised by the caller.
    unsafe {
        if (*place).is_counted() {
            std::hint::cold_path();
            drop(place.replace(value));
        } else {
            place.write(value);
        }
    }
}
