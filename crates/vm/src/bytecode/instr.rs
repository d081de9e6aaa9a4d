//! The instruction set.
//!
//! An instruction reads all its operands before it writes `dst`, so they may share a register.
//!
//! Of the forms of one operator, `Add` takes two registers, `AddInt` a register and an Integer, and `AddAny`
//! any mixture of registers and constants. `wanted` is the outcome for which a test gives true or jumps.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use hako_base::{BinaryOp, MarkRole, UnaryOp};
use hako_builtins::Builtin;
use hako_loader::{BoxId, Class};
use hako_runtime::{FunctionId, Instance, Symbol, VariantId};

use super::operand::{AsOperand, Operand};
use super::{Arg, Args, Code, FieldCache, Reg, Selector, Src, Target, Test};

/// The number of one run among those that share bytecode. What is marked with another is *asleep*.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Epoch(u64);

impl Epoch {
    /// Before the first run.
    pub(crate) const NEVER: Epoch = Epoch(0);

    pub(crate) fn next(self) -> Epoch {
        Epoch(self.0 + 1)
    }
}

/// What a `CallStatic` turned out to call. `receiver` and `code` hold only in its epoch.
pub(crate) struct SharedCall {
    pub(crate) epoch: Epoch,
    pub(crate) owner: BoxId,
    pub(crate) name: Symbol,
    pub(crate) receiver: Option<ManuallyDrop<Instance>>,
    /// Null unless it is a plain method.
    pub(crate) code: *const Code,
}

/// What a `New` turned out to make. `class` and `code` hold only in its epoch.
pub(crate) struct Construction {
    pub(crate) epoch: Epoch,
    pub(crate) owner: BoxId,
    pub(crate) class: Option<Arc<Class>>,
    /// Null if no constructor runs.
    pub(crate) code: *const Code,
}

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* },)*) => {
        #[derive(Clone, Copy)]
        #[repr(u8)]
        pub(crate) enum Instr {
            $($(#[$doc])* $name { $($field: $type),* },)*
        }

        impl Instr {
            pub(super) fn name(&self) -> &'static str {
                match self {
                    $(Instr::$name { .. } => stringify!($name),)*
                }
            }

            #[inline(always)]
            pub(super) fn for_each_operand(&mut self, mut visit: impl FnMut(Operand<'_>)) {
                match self {
                    $(Instr::$name { $($field),* } => { $(visit($field.as_operand());)* })*
                }
            }
        }
    };
}

instructions! {
    Move { dst: Reg, src: Arg },
    Swap { a: Reg, b: Reg },
    /// Lets go of a value that a weak reference may be watching.
    Clear { dst: Reg },
    /// Copies the captures of the closure in register 0 to `first..=last`.
    LoadCaptures { first: Reg, last: Reg },

    /// With `takes_a`, this is the last read of `a`, so a String there can grow in place.
    Add { takes_a: bool, dst: Reg, a: Reg, b: Reg },
    Sub { dst: Reg, a: Reg, b: Reg },
    Mul { dst: Reg, a: Reg, b: Reg },
    Div { dst: Reg, a: Reg, b: Reg },
    Rem { dst: Reg, a: Reg, b: Reg },
    AddInt { takes_a: bool, dst: Reg, a: Reg, b: i64 },
    SubInt { dst: Reg, a: Reg, b: i64 },
    MulInt { dst: Reg, a: Reg, b: i64 },
    DivInt { dst: Reg, a: Reg, b: i64 },
    RemInt { dst: Reg, a: Reg, b: i64 },
    AddAny { takes_a: bool, dst: Reg, a: Src, b: Src },
    SubAny { dst: Reg, a: Src, b: Src },
    MulAny { dst: Reg, a: Src, b: Src },
    DivAny { dst: Reg, a: Src, b: Src },
    /// The operators that have no instruction of their own.
    Binary { op: BinaryOp, dst: Reg, a: Src, b: Src },
    Compare { test: Test, dst: Reg, a: Src, b: Src },
    Equal { wanted: bool, dst: Reg, a: Src, b: Src },
    Truth { wanted: bool, dst: Reg, src: Src },
    Unary { op: UnaryOp, dst: Reg, src: Src },
    RangeBound { dst: Reg, src: Src },
    OneOf { dst: Reg, subject: Src, choices: Args },
    IsVariant { dst: Reg, subject: Src, variant: VariantId },
    IsType { dst: Reg, subject: Src, name: Symbol },
    LacksKey { dst: Reg, subject: Src, name: Symbol },

    Jump { to: Target },
    JumpTruth { wanted: bool, src: Reg, to: Target },
    JumpCompare { test: Test, a: Reg, b: Reg, to: Target },
    JumpCompareInt { test: Test, a: Reg, to: Target, b: i64 },
    JumpCompareAny { test: Test, a: Src, b: Src, to: Target },
    JumpEqual { wanted: bool, a: Src, b: Src, to: Target },
    /// `b` is a constant that equals only a value with the same bits.
    JumpIdentical { wanted: bool, a: Reg, b: Src, to: Target },
    JumpOneOf { wanted: bool, subject: Reg, choices: Args, to: Target },
    JumpVariant { wanted: bool, subject: Reg, variant: VariantId, to: Target },

    /// A back edge. All three kinds poll the interrupt flag and count towards the routine's heat.
    Loop { header: Target },
    /// A back edge to a header that begins with this comparison. For Integers it makes the comparison itself,
    /// which saves a dispatch in each round.
    LoopCompare { test: Test, a: Reg, b: Src, header: Target, to: Target },
    /// `counter += step`, where a `LoopCompare` of the counter follows. If the loop goes on, it does the work of
    /// that too.
    LoopStep { test: Test, counter: Reg, step: i32, limit: Src, header: Target },

    NewArray { dst: Reg, items: Args },
    NewMap { dst: Reg, entries: Args },
    NewVariant { dst: Reg, payloads: Args, variant: VariantId },
    NewClosure { dst: Reg, captures: Args, function: FunctionId, parameters: u32 },
    NewCell { dst: Reg, value: Arg },
    Payload { dst: Reg, subject: Reg, index: u32 },
    GetField { dst: Reg, object: Reg, name: Symbol, cache: FieldCache },
    SetField { object: Reg, value: Arg, name: Symbol, cache: FieldCache },
    LoadCell { dst: Reg, cell: Reg },
    StoreCell { cell: Reg, value: Arg },
    LoadGlobal { dst: Reg, global: u32 },
    StoreGlobal { global: u32, value: Arg },
    LoadShared { dst: Reg, owner: BoxId },
    LoadFunction { dst: Reg, function: FunctionId },

    // Shortcuts. Each stands before the `CallMethod` that it speeds up, and skips that call if the
    // operands are of the types that it knows.
    Length { dst: Reg, receiver: Reg },
    Get { dst: Reg, receiver: Reg, key: Src },
    Set { receiver: Reg, key: Src, value: Arg },
    Has { dst: Reg, receiver: Reg, key: Src },
    Push { receiver: Reg, value: Arg },
    Pop { dst: Reg, receiver: Reg },
    Substring { dst: Reg, receiver: Src, start: Src, end: Src },
    /// `substring(index, index + 1)`. It skips the addition too.
    CharAt { dst: Reg, receiver: Src, index: Reg },
    CharCodeAt { dst: Reg, receiver: Src, index: Src },
    IndexOf { dst: Reg, receiver: Src, part: Src, from: Src },

    /// Becomes a `CallCode` when it first runs.
    CallFunction { dst: Reg, args: Args, function: FunctionId },
    CallCode { dst: Reg, args: Args, code: *const Code },
    /// Becomes a `CallShared` when it first runs.
    CallStatic { dst: Reg, args: Args, owner: BoxId, name: Symbol },
    CallShared { dst: Reg, args: Args, call: *const SharedCall },
    /// Becomes a `Construct` when it first runs.
    New { dst: Reg, args: Args, owner: BoxId },
    Construct { dst: Reg, args: Args, construction: *const Construction },
    /// In this and the next two, the receiver or callee is the first of `args`.
    CallMethod { dst: Reg, args: Args, name: Symbol, selector: Selector },
    CallParent { dst: Reg, args: Args, parent: BoxId, name: Symbol },
    CallValue { dst: Reg, args: Args },
    CallBuiltin { dst: Reg, args: Args, builtin: &'static Builtin },
    Return { src: Arg },
    /// Where a call from outside the interpreter returns to.
    Leave { has_failed: bool },

    Caught { dst: Reg },
    Raise { error: Src },
    LateError { message: Src },
    NoMatch { subject: Src },
    Halt { result: Src },

    /// Tells the observer, if there is one, where the run is. It moves none of `variables`.
    Mark { role: MarkRole, mark: u32, variables: Args },
}

const _: () = assert!(size_of::<Instr>() == 24);

impl Instr {
    /// How many instructions after this one it may skip.
    pub(super) fn skips(&self) -> usize {
        match self {
            Instr::CharAt { .. } => 2,
            Instr::Length { .. }
            | Instr::Get { .. }
            | Instr::Set { .. }
            | Instr::Has { .. }
            | Instr::Push { .. }
            | Instr::Pop { .. }
            | Instr::Substring { .. }
            | Instr::CharCodeAt { .. }
            | Instr::IndexOf { .. } => 1,
            _ => 0,
        }
    }

    /// Whether it is a call of a built-in, or a shortcut that skips one.
    pub(crate) fn is_builtin(&self) -> bool {
        matches!(self, Instr::CallBuiltin { .. }) || self.skips() > 0
    }

    pub(super) fn may_fall_through(&self) -> bool {
        !matches!(
            self,
            Instr::Jump { .. } | Instr::Loop { .. } | Instr::LoopCompare { .. } | Instr::Return { .. }
        )
    }
}
