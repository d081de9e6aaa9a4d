//! The operands of instructions. Places are byte offsets, so using one takes no arithmetic.

use std::cmp::Ordering;
use std::fmt::Debug;

use hako_base::{BinaryOp, MarkRole, UnaryOp};
use hako_builtins::Builtin;
use hako_loader::BoxId;
use hako_runtime::{FunctionId, Symbol, Value, VariantId};

use super::{Code, Construction, SharedCall};

pub(super) const VALUE_SIZE: i32 = size_of::<Value>() as i32;

/// Panics where a routine is too large for 32-bit offsets, which takes gigabytes of source.
pub(super) fn offset(count: usize, size: usize) -> i32 {
    i32::try_from(count * size).expect("a routine's bytecode fits 2 GiB")
}

/// A register, as its offset in the frame.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Reg(pub(super) i32);

impl Reg {
    pub(crate) fn new(index: usize) -> Reg {
        Reg(offset(index, size_of::<Value>()))
    }

    pub(crate) fn index(self) -> usize {
        (self.0 / VALUE_SIZE) as usize
    }

    #[inline(always)]
    pub(crate) fn offset(self) -> isize {
        self.0 as isize
    }
}

/// A register, or if negative a constant, as its offset from the instruction. Until the code is
/// assembled, that offset is from the first instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Src(pub(super) i32);

impl Src {
    #[inline(always)]
    pub(crate) fn offset(self) -> isize {
        self.0 as isize
    }

    pub(crate) fn as_reg(self) -> Option<Reg> {
        (self.0 >= 0).then_some(Reg(self.0))
    }
}

impl From<Reg> for Src {
    #[inline(always)]
    fn from(register: Reg) -> Src {
        Src(register.0)
    }
}

/// A [`Src`] whose value the instruction keeps, and so must clone. But if the low bit is set, nothing will read
/// the register again, and the value is moved out of it instead.
#[derive(Clone, Copy)]
pub(crate) struct Arg(pub(super) i32);

impl Arg {
    pub(crate) fn new(src: Src, is_last_read: bool) -> Arg {
        Arg(src.0 | i32::from(is_last_read && src.as_reg().is_some()))
    }

    #[inline(always)]
    pub(crate) fn src(self) -> Src {
        Src(self.0 & !1)
    }

    #[inline(always)]
    pub(crate) fn is_last_read(self) -> bool {
        self.0 & 1 != 0
    }
}

/// A list of [`Arg`]s, by its offset from the instruction. Until the code is assembled, by its index.
#[derive(Clone, Copy)]
pub(crate) struct Args {
    pub(super) start: i32,
    pub(super) len: u32,
}

impl Args {
    #[inline(always)]
    pub(crate) fn offset(self) -> isize {
        self.start as isize
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.len as usize
    }
}

/// An instruction, as its offset from the one that jumps. Until the code is assembled, a label.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Target(pub(super) i32);

impl Target {
    #[inline(always)]
    pub(crate) fn offset(self) -> isize {
        self.0 as isize
    }
}

/// A comparison, or its negation. One instruction serves all of them, by looking its outcome up in a mask.
#[derive(Clone, Copy)]
pub(crate) struct Test {
    pub(crate) op: BinaryOp,
    /// For which outcomes the test passes. From the lowest bit up: less, equal, greater, and unordered (NaN).
    outcomes: u8,
}

impl Test {
    const UNORDERED: u8 = 8;

    /// The test that passes when the comparison gives `wanted`.
    pub(crate) fn new(op: BinaryOp, wanted: bool) -> Test {
        let outcomes = match op {
            BinaryOp::Less => 0b001,
            BinaryOp::LessOrEqual => 0b011,
            BinaryOp::Equal => 0b010,
            BinaryOp::GreaterOrEqual => 0b110,
            BinaryOp::Greater => 0b100,
            _ => unreachable!("`{}` is no comparison", op.symbol()),
        };
        Test { op, outcomes: if wanted { outcomes } else { outcomes ^ 0b1111 } }
    }

    /// False for a negation. Only a negation passes when the operands are unordered.
    #[inline(always)]
    pub(crate) fn wanted(self) -> bool {
        self.outcomes & Test::UNORDERED == 0
    }

    #[inline(always)]
    pub(crate) fn passes<T: Ord>(self, a: T, b: T) -> bool {
        let outcome = u32::from(a >= b) + u32::from(a > b);
        (u32::from(self.outcomes) >> outcome) & 1 != 0
    }

    #[inline(always)]
    pub(crate) fn passes_floats(self, a: f64, b: f64) -> bool {
        a.partial_cmp(&b).map_or(!self.wanted(), |ordering| self.passes(ordering, Ordering::Equal))
    }
}

/// What a field instruction remembers of the last object that it saw: its class, and the field's slot in that.
#[derive(Clone, Copy)]
pub(crate) struct FieldCache {
    pub(crate) class: u32,
    pub(crate) slot: u32,
}

impl FieldCache {
    pub(crate) const EMPTY: FieldCache = FieldCache { class: u32::MAX, slot: 0 };
}

/// Stands for a method name with an argument count. Never 0, and well spread in its low bits.
#[derive(Clone, Copy)]
pub(crate) struct Selector(pub(crate) u32);

/// Any field of an instruction, for the assembler and the listing.
pub(super) enum Operand<'a> {
    Reg(&'a mut Reg),
    /// The bits of a [`Src`] or an [`Arg`].
    Src(&'a mut i32),
    Args(&'a mut Args),
    Target(&'a mut Target),
    Test(Test),
    Symbol(Symbol),
    Function(FunctionId),
    Box(BoxId),
    Variant(VariantId),
    Plain(&'a dyn Debug),
    /// A field that only speeds up a look-up, and is left out of listings.
    Cache,
}

pub(super) trait AsOperand {
    fn as_operand(&mut self) -> Operand<'_>;
}

macro_rules! operands {
    ($($($type:ty),+ => |$field:pat_param| $operand:expr;)*) => {$($(
        impl AsOperand for $type {
            #[inline(always)]
            fn as_operand(&mut self) -> Operand<'_> {
                let $field = self;
                $operand
            }
        }
    )+)*};
}

operands! {
    Reg => |register| Operand::Reg(register);
    Src, Arg => |src| Operand::Src(&mut src.0);
    Args => |args| Operand::Args(args);
    Target => |target| Operand::Target(target);
    Test => |test| Operand::Test(*test);
    Symbol => |name| Operand::Symbol(*name);
    FunctionId => |function| Operand::Function(*function);
    BoxId => |owner| Operand::Box(*owner);
    VariantId => |variant| Operand::Variant(*variant);
    bool, i32, u32, i64, BinaryOp, UnaryOp, MarkRole, &'static Builtin => |plain| Operand::Plain(plain);
    FieldCache, Selector, *const Code, *const SharedCall, *const Construction => |_| Operand::Cache;
}
