//! The optimiser's own form of a routine, between MIR and the low-level IR.
//!
//! It is SSA, like MIR, but each operation is a particular one (`Int(Add)`, not `+`), and the tests that
//! choose between operations are ordinary branches. Reference counts are not in it yet, so a pass can move or
//! drop instructions without keeping counts right. `if x is Integer { x + 1 } else { … }` looks so:
//!
//! ```text
//! b0:      Branch n0 is Integer ? b1 : b2
//! b1:      n2 = Int(Add) n0, n1;           Jump b3(n2)
//! b2:      n3 = Helper(Binary) +, n0, n1;  Jump b3(n3)
//! b3(n4):  Return n4
//! ```
//!
//! Blocks have parameters in place of PHIs. Only a jump carries arguments, and every other edge leads to a
//! block that has no other predecessor. So there is always a place for code that must run on one edge only.

use hako_abi::{ElementKind, Helper, Kinds, Link, Pass, Tag, layout};
use hako_base::{BinaryOp, IdVec, ItemRef, LoopId, RoutineRef, Site, Text, define_id};
use hako_infer::Effects;
use hako_mir::Value;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

define_id!(
    /// A value. If one's definition dominates another's, it has the lower id. Constants and inputs are
    /// the exception: they get their ids when they are first needed.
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
    /// In place of `inputs`, for code that starts at a loop: the MIR values that the VM hands over.
    pub(crate) loop_inputs: Vec<(Value, Node)>,
    pub(crate) starts_at_loop: bool,
    pub(crate) loops: Vec<Loop>,
    /// The results of `+` that may be the steps of a loop's StringAppend.
    pub(crate) appends: FxHashSet<Node>,
    /// The records that are not allocated, each with the kinds that its slots may hold. The only uses of one are
    /// loads and stores of its slots.
    pub(crate) in_variables: FxHashMap<Node, Vec<Kinds>>,
    pub(crate) points: IdVec<PointId, Point>,
    /// The routine itself, and each that was inlined into it.
    pub(crate) sources: Vec<RoutineRef>,
    /// Whether any value [is watched](NodeData::is_watched).
    pub(crate) has_exact_lifetimes: bool,
}

/// One copy of a loop, with the facts that the MIR has of it. `loops::LoopNote` describes the fields.
pub(crate) struct Loop {
    pub(crate) header: BlockRef,
    pub(crate) origin: Option<(RoutineRef, LoopId)>,
    pub(crate) steps: Vec<(Node, i64)>,
    pub(crate) sums: Vec<(Node, BinaryOp)>,
    pub(crate) is_scan: bool,
}

pub(crate) struct NodeData {
    pub(crate) kinds: Kinds,
    pub(crate) constant: Option<Constant>,
    /// Whether a weak reference might see when this value, or the one that it was loaded from, is let go of.
    pub(crate) is_watched: bool,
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

/// A value, with the kinds that it can have where it is used. After a test, those may be fewer than the
/// node's own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Use {
    pub(crate) node: Node,
    pub(crate) kinds: Kinds,
}

impl Use {
    /// The same value, known to be one of `kinds` as well.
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
    /// What the exit was made for, unless it only leads to where paths meet.
    pub(crate) exit_point: Option<PointId>,
    pub(crate) is_cold: bool,
    /// Whether it is [one-off](crate::specialise::one_off) code.
    pub(crate) is_one_off: bool,
}

pub(crate) struct Inst {
    pub(crate) op: Operation,
    pub(crate) args: Uses,
    pub(crate) result: Option<Node>,
    /// The places that it may overwrite, and so the places where it may let go of an object.
    pub(crate) effects: Effects,
    /// `None` if a failure here adds no frame to the trace.
    pub(crate) point: Option<PointId>,
}

/// What an instruction does. No operation tests its operands' kinds: a branch before it has done that. Where
/// a comment begins with a list in brackets, that names the operands.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Operation {
    /// An operator on two Integers, or a bitwise one on two Bools.
    Int(BinaryOp),
    /// An operator on two numbers, both taken as Floats.
    Float(BinaryOp),
    /// `<`, `<=`, `>` or `>=` on two Strings.
    Order(BinaryOp),
    Equal,
    /// Gives its operand. It stands where a load from a removed record stood.
    Alias,
    /// Whether the operand counts as true, as a Bool.
    Truth,
    Number(NumberOp),
    /// `[record]`: whether the record's class, function or variant is the one that the link names.
    HasId(Link),

    StringLength,
    /// `[string, index]`
    CharAt,
    CharCodeAt,
    /// `[haystack, part]`, where the haystack is a short ASCII constant.
    TableIndexOf,
    /// The same, where the haystack's characters follow each other, as the digits do.
    RunIndexOf,
    /// `[string]`: whether it is one ASCII character whose bit is set here.
    IsInSet(u128),
    /// `[string, values…]`: the string, followed by the text of each value.
    Concat,

    ArrayLength,
    /// `[array, index]`. This and the next two carry the kinds of the array's elements.
    ArrayGet(Kinds),
    /// `[array, index, value]`
    ArraySet(Kinds),
    /// `[array, value]`, and then a loop's counter and bound if each of its remaining rounds will push too.
    ArrayPush(Kinds),

    /// `[elements…]`: allocates an array with room of its own for `capacity` elements.
    ArrayLiteral {
        storage: ElementKind,
        capacity: usize,
    },
    /// `[key, value, …]`: allocates a map with room for `room` entries. The keys are names that differ.
    MapLiteral {
        room: usize,
    },
    /// `[map, key, value]`: adds a name to a map that lacks it, and has this many names and room for more.
    MapAppend(u32),
    /// `[map]`: stands in what is known for the number of names in a new map. It is never an instruction.
    NamesInNewMap,
    /// `[map, key]`, where the key is an Integer or a String. Gives the address of an entry, as an Integer. That
    /// is good while the map lives, until an instruction has the effect `ENTRIES`.
    MapFind,
    /// `[map, entry]`: whether the key was there.
    MapHas,
    /// `[map, entry]`
    MapGet,
    /// `[map, key, value, entry]`
    MapSet,
    /// `[instance]`: the map of its fields without a slot, or null.
    SideStorage,
    /// `[instance, name]`, where the name of the type is a constant.
    HasType,

    /// `[slots…]`: allocates a record. For `id` and `detail`, see `hako_abi::layout::RECORD_ID`.
    Record {
        tag: Tag,
        id: Constant,
        detail: Constant,
    },
    /// `[record]`. The slot keeps its value until an instruction has one of the effects `changed_by`.
    LoadSlot {
        slot: Slot,
        changed_by: Effects,
    },
    /// `[record, value]`. `old` is the kinds of the value that is replaced, which has to be released.
    StoreSlot {
        slot: Slot,
        old: Kinds,
    },
    LoadGlobal {
        global: ItemRef,
        changed_by: Effects,
    },
    StoreGlobal {
        global: ItemRef,
        old: Kinds,
    },

    /// A direct call. `inputs` are the kinds that the routine takes, which decide how arguments are passed.
    Call {
        routine: RoutineRef,
        inputs: Vec<Kinds>,
    },
    Helper(Helper),
    /// Fails if the run has been interrupted.
    Poll,
    /// Does nothing, but counts as a use of its operands, and so keeps them alive until here.
    Hold,
}

/// Where an object has a value at a fixed offset.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Slot {
    OfRecord(u32),
    /// The value of a [`hako_infer::FixedEntry`], by its position.
    OfMap(u32),
}

/// An operation on one number or two. `Min` and `Max` are for Integers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NumberOp {
    FloatNegate,
    FloatAbs,
    IntAbs,
    Sqrt,
    ToFloat,
    Truncate,
    Floor,
    Ceil,
    Round,
    Min,
    Max,
    FloatMin,
    FloatMax,
    /// The helper takes Floats, and gives one.
    ByHelper(Helper),
}

#[derive(Default)]
pub(crate) enum Exit {
    Jump {
        target: BlockRef,
        args: Uses,
    },
    /// Tests whether the value is one of `kinds`, or without `kinds`, whether it is true.
    Branch {
        value: Use,
        kinds: Option<Kinds>,
        then: BlockRef,
        otherwise: BlockRef,
    },
    /// Chooses a block by a record's class or function.
    Switch {
        record: Use,
        cases: Vec<(Link, BlockRef)>,
        otherwise: BlockRef,
    },
    /// Goes to `error` if the block's last instruction fails, and otherwise to `ok`.
    Try {
        ok: BlockRef,
        error: BlockRef,
    },
    Return(Use),
    #[default]
    Unreachable,
}

impl Constant {
    /// See [`layout::is_name`].
    pub(crate) fn is_name(&self) -> bool {
        matches!(self, Constant::String(text) if layout::is_name(text))
    }
}

impl Operation {
    /// Whether it takes over a reference to its `index`th operand.
    pub(crate) fn consumes(&self, index: usize) -> bool {
        match self {
            Operation::Record { .. } | Operation::StoreGlobal { .. } => true,
            Operation::ArrayLiteral { .. } | Operation::MapLiteral { .. } => true,
            Operation::MapAppend(_) => index > 0,
            Operation::MapSet => index == 2,
            Operation::Concat => index == 0,
            Operation::StoreSlot { .. } | Operation::ArrayPush(_) => index == 1,
            Operation::ArraySet(_) => index == 2,
            Operation::Helper(helper) => {
                matches!(helper.parameters().get(index), Some(Pass::OwnedWord | Pass::OwnedValue))
            }
            _ => false,
        }
    }

    /// For a load, the effects that could overwrite the place that it reads. `None` for any other operation.
    pub(crate) fn load_changed_by(&self) -> Option<Effects> {
        match self {
            Operation::LoadSlot { changed_by, .. } | Operation::LoadGlobal { changed_by, .. } => {
                Some(*changed_by)
            }
            Operation::ArrayGet(_) => Some(Effects::ELEMENTS),
            Operation::MapGet => Some(Effects::ENTRIES | Effects::ENTRY_VALUES),
            Operation::SideStorage => Some(Effects::FINALISES),
            Operation::Alias => Some(Effects::NONE),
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

    pub(crate) fn uses_mut(&mut self) -> &mut [Use] {
        match self {
            Exit::Jump { args, .. } => args,
            Exit::Branch { value, .. } | Exit::Switch { record: value, .. } | Exit::Return(value) => {
                std::slice::from_mut(value)
            }
            Exit::Try { .. } | Exit::Unreachable => &mut [],
        }
    }
}
