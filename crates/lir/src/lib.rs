//! The low-level IR: machine words, floats, loads, stores and calls. It is all that an *emitter*, which is
//! the Cranelift or the LLVM back end, sees. This adds 1 to an Integer field, and returns it:
//!
//! ```text
//! params(x0)
//! L0:
//!   x1 = Word[x0 + 24] in Slot(0)
//!   x2 = Add x1, 1
//!   Word[x0 + 24] in Slot(0) = x2
//!   return 2, x2
//! ```
//!
//! A function returns two words, a value's tag and its payload. `hako_abi` gives the meaning of tags,
//! offsets, *helpers* (the runtime's operations) and *links* (names that get a number or address when the
//! program is loaded).
//!
//! The IR is not SSA: a variable can be assigned many times, and both emitters' libraries build SSA from
//! that. On every path that can really be taken, a variable is assigned before it is read.

mod mentions;
mod object;
mod origins;
mod print;
mod verify;

use hako_abi::{Helper, Link};
use hako_base::{IdVec, RoutineRef, define_id};
use smallvec::{SmallVec, smallvec};

pub use self::mentions::Mentions;
pub use self::object::{BoundLink, CONTEXT_SYMBOL, Cpu, ENTRIES_SYMBOL, Extent, Object, ObjectRoutine};
pub use self::origins::{Origin, OriginId, Origins};
pub use self::verify::verify;

define_id!(Var, "x");
define_id!(Label, "L");
define_id!(LinkId, "link");

/// A C function of `params`, all words, that returns two words: see `hako_abi::Entry`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Function {
    /// At most `hako_abi::REGISTER_WORDS`.
    pub params: Vec<Var>,
    pub vars: IdVec<Var, Type>,
    /// The first is the entry, and nothing jumps to it. All are reachable, and they are in reverse postorder.
    pub blocks: IdVec<Label, Block>,
    pub links: IdVec<LinkId, Link>,
    /// The size of the stack area at [`Operand::Scratch`], which is aligned to 8.
    pub scratch_bytes: u32,
    /// The routines whose code is in it: its own, and those inlined.
    pub sources: Vec<RoutineRef>,
    pub origins: Origins,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// 64 bits: an integer or an address.
    Word,
    Float,
    /// Two words, in one vector register. An operation on pairs is done to each half.
    WordPair,
    FloatPair,
}

/// How many bytes [`Inst::MatchBytes`] looks at.
pub const MATCHED_BYTES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Var(Var),
    Int(i64),
    /// The bits of a constant of type `Float`.
    Float(u64),
    /// The word that the link is bound to, which stays the same for the whole run.
    Link(LinkId),
    /// The address of the context: see `hako_abi::context`.
    Context,
    /// The address of the function's *scratch area*: room on the stack for the values that a call takes as a
    /// list.
    Scratch,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Block {
    pub insts: Vec<Inst>,
    pub exit: Exit,
    /// `None` unless the function has [origins](Origins).
    pub exit_origin: Option<OriginId>,
    /// Whether it rarely runs, and so belongs out of the way of the other code.
    pub is_cold: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Inst {
    Copy {
        to: Var,
        from: Operand,
    },
    Unary {
        to: Var,
        op: UnaryOpcode,
        a: Operand,
    },
    Binary {
        to: Var,
        op: BinaryOpcode,
        a: Operand,
        b: Operand,
    },
    /// Gives the word 1 or 0.
    Compare {
        to: Var,
        test: Test,
    },
    Select {
        to: Var,
        test: Test,
        then: Operand,
        otherwise: Operand,
    },
    /// Narrow loads are zero-extended. A float or a pair is loaded and stored with `Width::Word`.
    Load {
        to: Var,
        from: Address,
    },
    /// Gives a word with one bit for each of the [`MATCHED_BYTES`] bytes at `from`, the first lowest. A bit is set
    /// if its byte is the low byte of `first`, or one of the `more` numbers after that.
    MatchBytes {
        to: Var,
        from: Address,
        first: Operand,
        more: u8,
    },
    /// Narrow stores take the low bits.
    Store {
        to: Address,
        value: Operand,
    },
    /// All arguments and results are words.
    Call {
        results: [Option<Var>; 2],
        callee: Callee,
        args: Vec<Operand>,
    },
    /// The stack pointer, or any address in this function's frame.
    StackPosition {
        to: Var,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// Its address is in the context. `Helper::Destroy` gives no results; the others give two.
    Helper(Helper),
    /// The code of a `Link::Routine`.
    Routine(LinkId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOpcode {
    FloatNegate,
    FloatAbs,
    FloatSqrt,
    /// Signed, to the nearest.
    IntToFloat,
    /// Towards zero, saturating, and 0 for NaN.
    FloatToInt,
    FloatToBits,
    BitsToFloat,
    /// The number of zeros below the lowest bit that is set. The operand is not 0.
    TrailingZeros,
    /// A pair with the operand in both halves.
    WordTwice,
    FloatTwice,
    SumOfPair,
}

/// Integer operations wrap. Float operations are never fused or reordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOpcode {
    Add,
    Subtract,
    Multiply,
    /// Signed. The divisor is never 0 or -1 where this runs, so it must not be moved above its test.
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    /// A shift's count is below 64.
    ShiftLeft,
    ShiftRightUnsigned,
    ShiftRightSigned,
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
}

/// A comparison of two words or two floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Test {
    pub relation: Relation,
    pub a: Operand,
    pub b: Operand,
}

/// Words compare as signed. With a NaN, only `NotEqual` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    /// For words only, as unsigned.
    Below,
    BelowOrEqual,
}

/// `base + offset`, and how much is accessed there. It is always valid when the access runs, though not
/// always aligned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Operand,
    pub offset: i32,
    pub width: Width,
    pub region: Region,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Byte,
    Half,
    Int32,
    Word,
}

/// What sort of memory an access touches. An emitter cannot tell that two addresses differ, and would load an
/// array's length again after every store to an element. Regions tell it.
///
/// Accesses in different regions never overlap, unless one is `Any` or a part of the other. A call may write all but `Constant`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    Any,
    /// It does not change while any native code runs.
    Constant,
    /// Another thread may write it, so each load has to be made.
    Volatile,
    /// An object's reference count.
    Count,
    /// The class, function or variant of a record.
    RecordId,
    /// A record's slot, by its index.
    Slot(u32),
    Global,
    /// An array's length, capacity, kind or data pointer.
    ArrayHead,
    /// An element of any array.
    Element,
    /// An element that is known to be an Integer, Float or Bool without a tag. This is a part of `Element`, which
    /// only the optimiser tells apart.
    Unboxed,
    /// An element that is a number, with a tag or without. It overlaps both `Element` and `Unboxed`.
    Number,
    /// A part of `Element`: one that is known to be no number, such as a row of a matrix.
    NoNumber,
    /// A map's head, keys and values.
    Map,
    /// A part of `Map`: a value whose offset from the start of its map never changes.
    FixedEntry,
    /// What code has noted for its next run: where a key was, or whether a class has a type.
    Hint,
    /// A string's lengths, data pointer or bytes.
    Text,
    /// The part of `Text` that belongs to a string with one holder, which is adding to it. Only the optimiser tells
    /// it apart: such a string is no invariant of a loop.
    GrowingText,
    FreeList,
    Scratch,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Exit {
    Jump(Label),
    /// The two targets differ.
    Branch {
        test: Test,
        then: Label,
        otherwise: Label,
    },
    /// The cases are links that are numbers, and all different.
    Switch {
        value: Operand,
        cases: Vec<(LinkId, Label)>,
        otherwise: Label,
    },
    Return {
        tag: Operand,
        payload: Operand,
    },
    #[default]
    Unreachable,
}

impl Function {
    pub fn type_of(&self, operand: Operand) -> Type {
        match operand {
            Operand::Var(var) => self.vars[var],
            Operand::Float(_) => Type::Float,
            Operand::Int(_) | Operand::Link(_) | Operand::Context | Operand::Scratch => Type::Word,
        }
    }
}

impl Type {
    /// The type of two of these.
    pub fn pair(self) -> Type {
        match self {
            Type::Word | Type::WordPair => Type::WordPair,
            Type::Float | Type::FloatPair => Type::FloatPair,
        }
    }
}

impl Test {
    /// A test with a fixed outcome.
    pub fn always(outcome: bool) -> Test {
        Test {
            relation: if outcome { Relation::Equal } else { Relation::NotEqual },
            a: 0.into(),
            b: 0.into(),
        }
    }

    /// The test with the opposite outcome, if the operands are words. A NaN would fail both.
    pub fn negated(self) -> Test {
        let Test { relation, a, b } = self;
        match relation {
            Relation::Equal => Test { relation: Relation::NotEqual, a, b },
            Relation::NotEqual => Test { relation: Relation::Equal, a, b },
            Relation::Less => Test { relation: Relation::LessOrEqual, a: b, b: a },
            Relation::LessOrEqual => Test { relation: Relation::Less, a: b, b: a },
            Relation::Below => Test { relation: Relation::BelowOrEqual, a: b, b: a },
            Relation::BelowOrEqual => Test { relation: Relation::Below, a: b, b: a },
        }
    }
}

impl Operand {
    /// The variable, unless the operand is a constant.
    pub fn as_var(self) -> Option<Var> {
        match self {
            Operand::Var(var) => Some(var),
            _ => None,
        }
    }
}

impl From<Var> for Operand {
    fn from(var: Var) -> Operand {
        Operand::Var(var)
    }
}

impl From<i64> for Operand {
    fn from(value: i64) -> Operand {
        Operand::Int(value)
    }
}

impl UnaryOpcode {
    /// The types of its operand and of its result.
    pub fn types(self) -> (Type, Type) {
        match self {
            UnaryOpcode::FloatNegate | UnaryOpcode::FloatAbs | UnaryOpcode::FloatSqrt => {
                (Type::Float, Type::Float)
            }
            UnaryOpcode::IntToFloat | UnaryOpcode::BitsToFloat => (Type::Word, Type::Float),
            UnaryOpcode::FloatToInt | UnaryOpcode::FloatToBits => (Type::Float, Type::Word),
            UnaryOpcode::TrailingZeros => (Type::Word, Type::Word),
            UnaryOpcode::WordTwice => (Type::Word, Type::WordPair),
            UnaryOpcode::FloatTwice => (Type::Float, Type::FloatPair),
            UnaryOpcode::SumOfPair => (Type::WordPair, Type::Word),
        }
    }
}

impl BinaryOpcode {
    /// The type of both operands and of the result, unless all are pairs of that.
    pub fn ty(self) -> Type {
        use BinaryOpcode::{FloatAdd, FloatDivide, FloatMultiply, FloatSubtract};
        if matches!(self, FloatAdd | FloatSubtract | FloatMultiply | FloatDivide) {
            Type::Float
        } else {
            Type::Word
        }
    }
}

/// An iterator over an instruction's operands, by shared or by exclusive reference.
macro_rules! operands_of {
    ($inst:expr, $no_arguments:expr, $($reference:tt)+) => {{
        let (fixed, arguments): ([_; 4], $($reference)+ [Operand]) = match $inst {
            Inst::Copy { from: a, .. }
            | Inst::Unary { a, .. }
            | Inst::Load { from: Address { base: a, .. }, .. } => ([Some(a), None, None, None], $no_arguments),
            Inst::Binary { a, b, .. }
            | Inst::Compare { test: Test { a, b, .. }, .. }
            | Inst::MatchBytes { from: Address { base: a, .. }, first: b, .. }
            | Inst::Store { to: Address { base: a, .. }, value: b } => {
                ([Some(a), Some(b), None, None], $no_arguments)
            }
            Inst::Select { test: Test { a, b, .. }, then, otherwise, .. } => {
                ([Some(a), Some(b), Some(then), Some(otherwise)], $no_arguments)
            }
            Inst::Call { args, .. } => (Default::default(), args),
            Inst::StackPosition { .. } => (Default::default(), $no_arguments),
        };
        fixed.into_iter().map_while(|operand| operand).chain(arguments)
    }};
}

impl Inst {
    pub fn results(&self) -> impl Iterator<Item = Var> + use<> {
        match *self {
            Inst::Copy { to, .. }
            | Inst::Unary { to, .. }
            | Inst::Binary { to, .. }
            | Inst::Compare { to, .. }
            | Inst::Select { to, .. }
            | Inst::Load { to, .. }
            | Inst::MatchBytes { to, .. }
            | Inst::StackPosition { to } => [Some(to), None],
            Inst::Store { .. } => [None, None],
            Inst::Call { results, .. } => results,
        }
        .into_iter()
        .flatten()
    }

    pub fn results_mut(&mut self) -> impl Iterator<Item = &mut Var> {
        match self {
            Inst::Copy { to, .. }
            | Inst::Unary { to, .. }
            | Inst::Binary { to, .. }
            | Inst::Compare { to, .. }
            | Inst::Select { to, .. }
            | Inst::Load { to, .. }
            | Inst::MatchBytes { to, .. }
            | Inst::StackPosition { to } => [Some(to), None],
            Inst::Store { .. } => [None, None],
            Inst::Call { results, .. } => results.each_mut().map(Option::as_mut),
        }
        .into_iter()
        .flatten()
    }

    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        operands_of!(self, &[], &).copied()
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        operands_of!(self, &mut [], &mut)
    }

    /// Whether the instruction can be dropped if nothing reads its results.
    pub fn is_pure(&self) -> bool {
        match self {
            Inst::Store { .. } => false,
            Inst::Call { callee, .. } => matches!(callee, Callee::Helper(helper) if helper.is_removable()),
            _ => true,
        }
    }
}

impl Exit {
    pub fn targets(&self) -> SmallVec<[Label; 2]> {
        match self {
            Exit::Jump(target) => SmallVec::from_buf_and_len([*target; 2], 1),
            Exit::Branch { then, otherwise, .. } => [*then, *otherwise].into(),
            Exit::Switch { cases, otherwise, .. } => {
                cases.iter().map(|&(_, target)| target).chain([*otherwise]).collect()
            }
            Exit::Return { .. } | Exit::Unreachable => SmallVec::new(),
        }
    }

    pub fn targets_mut(&mut self) -> SmallVec<[&mut Label; 2]> {
        match self {
            Exit::Jump(target) => smallvec![target],
            Exit::Branch { then, otherwise, .. } => [then, otherwise].into(),
            Exit::Switch { cases, otherwise, .. } => {
                cases.iter_mut().map(|(_, target)| target).chain([otherwise]).collect()
            }
            Exit::Return { .. } | Exit::Unreachable => SmallVec::new(),
        }
    }

    pub fn operands(&self) -> impl Iterator<Item = Operand> + use<> {
        let operands = match *self {
            Exit::Branch { test: Test { a, b, .. }, .. } | Exit::Return { tag: a, payload: b } => {
                [Some(a), Some(b)]
            }
            Exit::Switch { value, .. } => [Some(value), None],
            Exit::Jump(_) | Exit::Unreachable => [None, None],
        };
        operands.into_iter().flatten()
    }

    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        let operands = match self {
            Exit::Branch { test: Test { a, b, .. }, .. } | Exit::Return { tag: a, payload: b } => {
                [Some(a), Some(b)]
            }
            Exit::Switch { value, .. } => [Some(value), None],
            Exit::Jump(_) | Exit::Unreachable => [None, None],
        };
        operands.into_iter().flatten()
    }
}
