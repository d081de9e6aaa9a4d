//! The data of the MIR: functions, routines, blocks, PHIs and instructions.
//!
//! A routine keeps all its PHIs, instructions and operands in a few flat lists, and a block or instruction
//! holds a [`Span`] of them. Read them through [`Routine::insts_of`] and the methods beside it.

use hako_base::{IdVec, Op, RoutineId, Site, Span, Tables, VariableName, define_id};
use serde::{Deserialize, Serialize};

use crate::ControlForm;
use crate::dominators::Dominators;

define_id!(
    /// An SSA value of one routine.
    Value, "v"
);
define_id!(BlockId, "bb");

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Function {
    pub tables: Tables,
    pub routines: IdVec<RoutineId, Routine>,
}

/// One piece of callable code: a function's own, or that of a closure written in it.
///
/// Block 0 is the entry. Every block is reachable, and they stand in reverse postorder: only the edge from
/// a loop's latch to its header leads backwards. Two blocks are joined by at most one edge. An edge may lead
/// from a block with two successors to one with several predecessors, so it has no block of its own for
/// copies.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Routine {
    /// If this is a part of a huge routine: that routine. A trace shows it in place of the part.
    pub host: Option<RoutineId>,
    /// `me`, in any member of a box. A closure gets it as a capture instead.
    pub receiver: Option<Value>,
    pub params: Vec<Value>,
    /// What a closure took from the code around it: a cell for a variable that is ever assigned,
    /// otherwise the value itself.
    pub captures: Vec<Value>,
    pub blocks: IdVec<BlockId, Block>,
    pub phis: Vec<Phi>,
    pub phi_inputs: Vec<(BlockId, Value)>,
    pub insts: Vec<Inst<Value>>,
    pub operands: Vec<Value>,
    /// Every value's index is below this. Not every index is in use.
    pub value_count: u32,
    /// The variable that each value was first given to, for dumps.
    pub value_names: Vec<(Value, VariableName)>,
    /// One for each loop and each `if` arm, inner before outer.
    pub control_forms: Vec<ControlForm<BlockId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Block {
    /// Assigned all at once, on the way in.
    pub phis: Span<Phi>,
    pub insts: Span<Inst<Value>>,
    pub terminator: Terminator<Value, BlockId>,
    /// The test, loop or exit that the terminator stands for, or else the site of the last instruction.
    pub site: Site,
}

/// A value that depends on the edge by which its block was entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Phi {
    pub result: Value,
    /// One for each predecessor.
    pub inputs: Span<(BlockId, Value)>,
}

/// An operation on values of type `V`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Inst<V> {
    pub op: Op,
    pub result: Option<V>,
    pub operands: Span<V>,
    pub site: Site,
}

/// The end of a block, over values `V` and targets `T`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Terminator<V, T> {
    Jump(T),
    /// Tests the truth of any value, which cannot fail.
    Branch {
        condition: V,
        then: T,
        otherwise: T,
    },
    /// Goes to `error` if the block's last instruction failed, and otherwise to `ok`. That instruction's
    /// result exists only on the `ok` edge. An error in any other instruction leaves the routine.
    Try {
        ok: T,
        error: T,
    },
    Return(V),
}

impl<V: Copy, T: Copy> Terminator<V, T> {
    pub fn targets(self) -> impl DoubleEndedIterator<Item = T> {
        let targets = match self {
            Terminator::Jump(target) => [Some(target), None],
            Terminator::Branch { then, otherwise, .. } => [Some(then), Some(otherwise)],
            Terminator::Try { ok, error } => [Some(ok), Some(error)],
            Terminator::Return(_) => [None, None],
        };
        targets.into_iter().flatten()
    }

    pub fn operand(self) -> Option<V> {
        match self {
            Terminator::Branch { condition: value, .. } | Terminator::Return(value) => Some(value),
            Terminator::Jump(_) | Terminator::Try { .. } => None,
        }
    }

    #[inline]
    pub fn map<W, U>(self, value: impl FnOnce(V) -> W, mut target: impl FnMut(T) -> U) -> Terminator<W, U> {
        match self {
            Terminator::Jump(to) => Terminator::Jump(target(to)),
            Terminator::Branch { condition, then, otherwise } => Terminator::Branch {
                condition: value(condition),
                then: target(then),
                otherwise: target(otherwise),
            },
            Terminator::Try { ok, error } => Terminator::Try { ok: target(ok), error: target(error) },
            Terminator::Return(result) => Terminator::Return(value(result)),
        }
    }
}

impl Routine {
    /// Making machine code takes more than linear time. So every back end leaves a routine of a greater
    /// [size](Routine::size) than this to the VM, and [`split_huge_routines`](crate::split_huge_routines) moves
    /// its loops out.
    pub const HUGE: usize = 40_000;

    /// How many blocks, instructions, operands and inputs of PHIs it has.
    pub fn size(&self) -> usize {
        self.blocks.len() + self.phi_inputs.len() + self.insts.len() + self.operands.len()
    }

    /// Whether the routine is too large for machine code.
    pub fn is_huge(&self) -> bool {
        self.size() > Routine::HUGE
    }

    /// For each value, whether a weak reference could see the moment when the routine lets go of it.
    ///
    /// That is so for the result of an operation that may give an object, and for each PHI that such a result
    /// flows into. It is not so for the routine's inputs, which the caller holds until the routine returns.
    pub fn observable_values(&self) -> IdVec<Value, bool> {
        let mut phis_reading = IdVec::filled(Vec::new(), self.value_count as usize);
        for phi in &self.phis {
            for &(_, input) in self.inputs_of(phi) {
                phis_reading[input].push(phi.result);
            }
        }
        let mut is_observable = IdVec::filled(false, phis_reading.len());
        let objects = self.insts.iter().filter(|inst| inst.op.may_give_object());
        let mut pending: Vec<Value> = objects.filter_map(|inst| inst.result).collect();
        while let Some(value) = pending.pop() {
            is_observable[value] = true;
            // This empties the list, so a cycle of PHIs is followed only once.
            pending.append(&mut phis_reading[value]);
        }
        is_observable
    }

    /// For each block, the site of its PHIs: that of the loop which it heads, or of the branch whose paths meet
    /// in it.
    pub fn phi_sites(&self) -> IdVec<BlockId, Site> {
        let dominators = Dominators::new(&self.predecessors());
        self.blocks.ids().map(|block| self.blocks[dominators.immediate(block)].site).collect()
    }

    pub fn phis_of(&self, block: BlockId) -> &[Phi] {
        self.blocks[block].phis.of(&self.phis)
    }

    pub fn insts_of(&self, block: BlockId) -> &[Inst<Value>] {
        self.blocks[block].insts.of(&self.insts)
    }

    pub fn operands_of(&self, inst: &Inst<Value>) -> &[Value] {
        inst.operands.of(&self.operands)
    }

    /// In the order of their blocks.
    pub fn inputs_of(&self, phi: &Phi) -> &[(BlockId, Value)] {
        phi.inputs.of(&self.phi_inputs)
    }

    /// The values that are defined on entry.
    pub fn inputs(&self) -> impl Iterator<Item = Value> {
        self.receiver.iter().chain(&self.params).chain(&self.captures).copied()
    }

    /// Each block's predecessors, in block order.
    pub fn predecessors(&self) -> IdVec<BlockId, Vec<BlockId>> {
        let mut predecessors = IdVec::filled(Vec::new(), self.blocks.len());
        for (id, block) in self.blocks.iter() {
            for target in block.terminator.targets() {
                predecessors[target].push(id);
            }
        }
        predecessors
    }
}
