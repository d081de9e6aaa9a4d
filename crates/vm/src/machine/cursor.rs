//! The interpreter's place, and its unchecked access to operands.
//!
//! For speed, nothing here checks a bound. That is safe because the interpreter gives a cursor only the operands
//! of the instruction that it points to, and the assembler has checked those against the frame and the code.
//!
//! An instruction's result may go to the register that one of its operands came from. So reading borrows the
//! cursor and writing needs it mutably, and the borrow checker sees that every read is over before the write.
//! A cursor is `Copy` so that it stays in the processor's registers. Never pass a copy to a function together
//! with a reference that came from it: the check would not see that function's writes.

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
    /// Copy the operands out before making any call, since a recursive one may patch this very instruction.
    #[inline(always)]
    pub(super) fn instr(&self) -> &Instr {
        // SAFETY: control stays within the code, which the machine keeps.
        unsafe { self.instr.as_ref() }
    }

    /// Replaces the instruction by one with the same operands.
    pub(super) fn patch(&mut self, instr: Instr) {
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
            // The jump is not rare. But without this hint, rustc would choose the next instruction by a
            // conditional move, and the processor could not start on it until the test was done.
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

    /// A constant is found from the instruction, and a register from the frame.
    #[inline(always)]
    fn place(self, src: Src) -> *mut Value {
        let base =
            std::hint::select_unpredictable(src.offset() < 0, self.instr.as_ptr().cast(), self.registers);
        base.wrapping_byte_offset(src.offset())
    }

    /// The reference stays good during a call, which writes only to frames of its own.
    #[inline(always)]
    pub(super) fn reg(&self, register: Reg) -> &Value {
        // SAFETY: the register is in the frame.
        unsafe { &*self.slot(register) }
    }

    /// As for [`Cursor::reg`].
    #[inline(always)]
    pub(super) fn src(&self, src: Src) -> &Value {
        // SAFETY: the place is a register or a constant.
        unsafe { &*self.place(src) }
    }

    /// A value that the instruction keeps. At a last read, this empties the register. No reference to that can
    /// be in use, since a read is marked as the last only if no other operand names the same value.
    #[inline(always)]
    pub(super) fn arg(&self, arg: Arg) -> Value {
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
    pub(super) fn list(&self, args: Args) -> &[Arg] {
        // SAFETY: the list is in the block, and never changes.
        unsafe { slice::from_raw_parts(self.instr.byte_offset(args.offset()).cast().as_ptr(), args.len()) }
    }

    #[inline(always)]
    pub(super) fn values(&self, args: Args) -> impl ExactSizeIterator<Item = Value> {
        self.list(args).iter().map(|&arg| self.arg(arg))
    }

    #[inline(always)]
    pub(super) fn replace(&mut self, register: Reg, value: Value) -> Value {
        // SAFETY: the register is in the frame.
        unsafe { self.slot(register).replace(value) }
    }

    /// Writes a register and goes on.
    #[inline(always)]
    pub(super) fn give(&mut self, dst: Reg, value: impl Into<Value>) -> Cursor {
        // SAFETY: the register is in the frame.
        unsafe { assign(self.slot(dst), value.into()) };
        self.next()
    }

    /// Writes a register, and skips the next instruction.
    #[inline(always)]
    pub(super) fn give_and_skip(&mut self, dst: Reg, value: impl Into<Value>) -> Cursor {
        self.give(dst, value).next()
    }

    #[inline(always)]
    pub(super) fn try_give(&mut self, dst: Reg, result: Outcome<impl Into<Value>>) -> Outcome<Cursor> {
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
