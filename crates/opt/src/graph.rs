//! A routine after specialisation: SSA over values of known kinds, without reference counts yet.
//!
//! Only a jump carries arguments, and every other edge leads to a block that has no other predecessor.

use hako_abi::{Helper, Kinds, Link, Pass, Tag};
use hako_base::{BinaryOp, IdVec, ItemRef, RoutineRef, Site, Text, define_id};
use hako_infer::Effects;
use hako_mir::Value;
use smallvec::SmallVec;

define_id!(
    /// A value. One that dominates another has the lower id, constants and inputs apart.
    Node, "n"
);
define_id!(BlockRef, "b");
define_id!(PointId, "point");

#[derive(Default)]
pub(crate) struct Graph {
    pub(crate) nodes: IdVec<Node, NodeData>,
    pub(crate) blocks: IdVec<BlockRef, Block>,
    /// The receiver or closure, and the parameters.
    pub(crate) inputs: Vec<Node>,
    /// In place of `inputs`, for code that starts at a loop.
    pub(crate) loop_inputs: Vec<(Value, Node)>,
    pub(crate) starts_at_loop: bool,
    pub(crate) points: IdVec<PointId, Point>,
    pub(crate) sources: Vec<RoutineRef>,
    pub(crate) has_exact_lifetimes: bool,
}

pub(crate) struct NodeData {
    pub(crate) kinds: Kinds,
    pub(crate) constant: Option<Constant>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Constant {
    Null,
    Bool(bool),
    Int(i64),
    Float(u64),
    String(Text),
    /// An object that lives as long as the run, or a number for a helper.
    Link(Link),
}

/// A place in the source, for stack traces.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    /// An index into `Graph::sources`.
    pub(crate) source: usize,
    pub(crate) site: Site,
    /// The call that this code was inlined at.
    pub(crate) caller: Option<PointId>,
}

/// A value, with what is known of it where it is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Use {
    pub(crate) node: Node,
    pub(crate) kinds: Kinds,
}

impl Use {
    pub(crate) fn within(self, kinds: Kinds) -> Use {
        Use { kinds: self.kinds & kinds, ..self }
    }
}

pub(crate) type Uses = SmallVec<[Use; 3]>;

#[derive(Default)]
pub(crate) struct Block {
    pub(crate) params: Vec<Node>,
    pub(crate) insts: Vec<Inst>,
    pub(crate) exit: Exit,
    pub(crate) is_cold: bool,
}

pub(crate) struct Inst {
    pub(crate) op: Operation,
    pub(crate) args: Uses,
    pub(crate) result: Option<Node>,
    /// The places where it may let go of an object.
    pub(crate) effects: Effects,
    /// `None` if a failure here adds no frame to the trace.
    pub(crate) point: Option<PointId>,
}

/// Each takes operands whose kinds suit it; the specialiser has tested for those.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Operation {
    /// Of two Integers, or a bitwise one of two Bools.
    Int(BinaryOp),
    /// Of two numbers, as Floats.
    Float(BinaryOp),
    /// An ordering of two Strings.
    Order(BinaryOp),
    Equal,
    /// Its operand.
    Alias,
    Truth,
    Number(NumberOp),
    /// Whether a record's class, function or variant is this.
    HasId(Link),

    StringLength,
    /// `[string, index]`
    CharAt,
    CharCodeAt,
    /// `[haystack, part]`, where the haystack is a short ASCII constant.
    TableIndexOf,
    /// `[string, values…]`: the string with their texts after it.
    Concat,

    ArrayLength,
    /// `[array, index]`, with the kinds of its elements.
    ArrayGet(Kinds),
    /// `[array, index, value]`
    ArraySet(Kinds),
    ArrayPush(Kinds),

    /// `[slots…]`: an instance, closure, cell, enum value, future or Result. The two numbers go in its head.
    Record {
        tag: Tag,
        id: Constant,
        detail: Constant,
    },
    /// `[record]`, with the stores that could change the slot.
    LoadSlot {
        slot: u32,
        changed_by: Effects,
    },
    /// `[record, value]`, with what may be in the slot.
    StoreSlot {
        slot: u32,
        old: Kinds,
    },
    LoadGlobal(ItemRef),
    StoreGlobal {
        global: ItemRef,
        old: Kinds,
    },

    /// With the kinds that the routine takes.
    Call {
        routine: RoutineRef,
        inputs: Vec<Kinds>,
    },
    Helper(Helper),
    Poll,
    /// Keeps its operands alive until here.
    Hold,
}

/// Of one number, or for `Min` and `Max` of two Integers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NumberOp {
    FloatNegate,
    FloatAbs,
    IntAbs,
    Sqrt,
    ToFloat,
    Truncate,
    Floor,
    Min,
    Max,
}

#[derive(Default)]
pub(crate) enum Exit {
    Jump {
        target: BlockRef,
        args: Uses,
    },
    /// Whether the value is true, or if there are `kinds`, whether it is one of those.
    Branch {
        value: Use,
        kinds: Option<Kinds>,
        then: BlockRef,
        otherwise: BlockRef,
    },
    /// By a record's class or function.
    Switch {
        record: Use,
        cases: Vec<(Link, BlockRef)>,
        otherwise: BlockRef,
    },
    /// Where the block's last instruction goes on to.
    Try {
        ok: BlockRef,
        error: BlockRef,
    },
    Return(Use),
    #[default]
    Unreachable,
}

impl Operation {
    /// Whether it takes over a reference to its `index`th operand.
    pub(crate) fn consumes(&self, index: usize) -> bool {
        match self {
            Operation::Record { .. } | Operation::StoreGlobal { .. } => true,
            Operation::Concat => index == 0,
            Operation::StoreSlot { .. } | Operation::ArrayPush(_) => index == 1,
            Operation::ArraySet(_) => index == 2,
            Operation::Helper(helper) => {
                matches!(helper.parameters().get(index), Some(Pass::OwnedWord | Pass::OwnedValue))
            }
            _ => false,
        }
    }

    /// For a load: the stores that could take the value away from where it was found.
    pub(crate) fn load_changed_by(&self) -> Option<Effects> {
        match self {
            Operation::LoadSlot { changed_by, .. } => Some(*changed_by),
            Operation::ArrayGet(_) => Some(Effects::ELEMENTS),
            Operation::LoadGlobal(_) => Some(Effects::GLOBALS),
            _ => None,
        }
    }
}

impl Exit {
    pub(crate) fn targets(&self) -> SmallVec<[BlockRef; 2]> {
        match self {
            Exit::Jump { target, .. } => [*target].into_iter().collect(),
            Exit::Branch { then: a, otherwise: b, .. } | Exit::Try { ok: a, error: b } => [*a, *b].into(),
            Exit::Switch { cases, otherwise, .. } => {
                let mut targets: SmallVec<_> =
                    cases.iter().map(|(_, target)| *target).chain([*otherwise]).collect();
                targets.dedup();
                targets
            }
            Exit::Return(_) | Exit::Unreachable => SmallVec::new(),
        }
    }

    pub(crate) fn uses(&self) -> &[Use] {
        match self {
            Exit::Jump { args, .. } => args,
            Exit::Branch { value, .. } | Exit::Switch { record: value, .. } | Exit::Return(value) => {
                std::slice::from_ref(value)
            }
            Exit::Try { .. } | Exit::Unreachable => &[],
        }
    }
}
