//! Carries a `record` round a loop as its fields.
//!
//! In `loop … { at = at with { x: at.x + 1 } }`, each round's record goes through a PHI. For `escape` that is a
//! use, so every round would allocate. But a record has no identity: taking one apart and making another like it
//! cannot be seen. So such a PHI is *unpacked* into one block parameter for each field, and the record is made
//! anew wherever it is used. Most of those uses only read a field, and then `escape` removes the allocation.

use hako_abi::{Kinds, Link, Tag};
use hako_base::{Id, IdVec, Op};
use hako_infer::{Effects, Inlining, RecordShape, RoutineFacts};
use hako_mir::{BlockId, Function, Routine, Value};
use rustc_hash::FxHashMap;

use super::Builder;
use super::walk::Frame;
use crate::graph::{Constant, Exit, Use, Uses};

/// More fields than this would not stay in registers.
const MOST_FIELDS: usize = 8;

/// The unpacked PHIs of one routine.
#[derive(Default)]
pub(super) struct CarriedRecords<'a> {
    shapes: FxHashMap<Value, &'a RecordShape>,
    /// What stands for the fields of each that the walk has met.
    fields: FxHashMap<Value, Uses>,
}

impl Builder<'_> {
    /// Chooses the PHIs to unpack. Unpacking never changes what the code does, but a use that needs the whole
    /// record then allocates one. So all such uses must lie outside the PHI's loop.
    pub(super) fn carried_records<'a>(
        &self,
        function: &Function,
        routine: &Routine,
        facts: &'a RoutineFacts,
        latches: &IdVec<BlockId, Option<BlockId>>,
    ) -> CarriedRecords<'a> {
        // A weak reference could see that a field which nothing reads is dropped early.
        if facts.records.is_empty() || facts.has_exact_lifetimes() {
            return CarriedRecords::default();
        }
        let depths = loop_depths(latches);
        let phis = || {
            routine.blocks.ids().flat_map(|block| routine.phis_of(block).iter().map(move |phi| (block, phi)))
        };
        let mut chosen = FxHashMap::default();
        for (block, phi) in phis().filter(|&(block, _)| depths[block] > 0) {
            if let Ok(index) = facts.records.binary_search_by_key(&phi.result, |&(value, _)| value)
                && let (_, shape) = &facts.records[index]
                && shape.fields.len() <= MOST_FIELDS
                && shape.fields.iter().all(|kinds| !kinds.is_empty())
            {
                chosen.insert(phi.result, (shape, depths[block]));
            }
        }

        let needs_whole = |chosen: &mut FxHashMap<Value, (_, u32)>, value: Value, block: BlockId| {
            if chosen.get(&value).is_some_and(|&(_, depth)| depths[block] >= depth) {
                chosen.remove(&value);
            }
        };
        for block in routine.blocks.ids() {
            for inst in routine.insts_of(block) {
                let operands = routine.operands_of(inst);
                let passes_one = operands.iter().any(|operand| chosen.contains_key(operand));
                if passes_one && !self.only_reads_fields(function, inst.op, operands.len()) {
                    operands.iter().for_each(|&operand| needs_whole(&mut chosen, operand, block));
                }
            }
        }
        // A PHI that is not unpacked needs its inputs whole. One pass each way settles the usual chains of PHIs.
        let phis: Vec<_> = phis().collect();
        for &(block, phi) in phis.iter().rev().chain(&phis).chain(phis.iter().rev()) {
            if !chosen.contains_key(&phi.result) {
                routine.inputs_of(phi).iter().for_each(|&(_, input)| needs_whole(&mut chosen, input, block));
            }
        }
        let shapes = chosen.into_iter().map(|(value, (shape, _))| (value, shape)).collect();
        CarriedRecords { shapes, fields: FxHashMap::default() }
    }

    /// A function that will be inlined is taken to do so too, as `add(a, b)` does.
    fn only_reads_fields(&self, function: &Function, op: Op, operands: usize) -> bool {
        match op {
            Op::GetField(_) | Op::IsVariant(_) | Op::Payload(_) | Op::Release => true,
            Op::CallBuiltin(name) => function.tables[name] == hako_builtins::SyntaxId::CannotCopy.name(),
            Op::CallFunction(item) => {
                let callee = function.tables[item].function(operands as u32).into();
                self.source.summary(&callee).inlining <= Inlining::Medium
            }
            _ => false,
        }
    }

    /// Given one argument for each PHI of `block`, puts null in place of each unpacked one, and adds its fields
    /// at the end.
    pub(super) fn unpack_arguments(&mut self, frame: &Frame<'_>, block: BlockId, args: &mut Uses) {
        for (position, _, shape) in frame.unpacked_phis(block) {
            let record = std::mem::replace(&mut args[position], self.null());
            if record.kinds.is_empty() {
                self.close(Exit::Unreachable);
            }
            for (&kinds, slot) in shape.fields.iter().zip(0..) {
                args.push(self.load_slot(record.within(Kinds::ENUM), slot, kinds, Effects::NONE));
            }
        }
    }

    /// A new record like the value, if that is an unpacked PHI.
    pub(super) fn repacked(&mut self, frame: &Frame<'_>, value: Value) -> Option<Use> {
        let fields = frame.carried.fields.get(&value)?;
        let record = &frame.carried.shapes[&value].record;
        let (id, name) = (Link::Variant(record.clone()), Link::Symbol(record.name.clone()));
        Some(self.record(Tag::Enum, Constant::Link(id), Constant::Link(name), fields))
    }
}

impl<'a> Frame<'a> {
    /// Each with its position among the block's PHIs.
    fn unpacked_phis(&self, block: BlockId) -> Vec<(usize, Value, &'a RecordShape)> {
        if self.carried.shapes.is_empty() {
            return Vec::new();
        }
        let unpacked = |(position, phi): (usize, &hako_mir::Phi)| {
            Some((position, phi.result, *self.carried.shapes.get(&phi.result)?))
        };
        self.phis(block).enumerate().filter_map(unpacked).collect()
    }

    /// The kinds of a loop header's parameters, in the order of [`Builder::unpack_arguments`].
    pub(super) fn parameter_kinds(&self, header: BlockId) -> Vec<Kinds> {
        let mut kinds: Vec<_> = self.phis(header).map(|phi| self.facts.values[phi.result]).collect();
        for (position, _, shape) in self.unpacked_phis(header) {
            kinds[position] = Kinds::NULL;
            kinds.extend(&shape.fields);
        }
        kinds
    }

    /// Takes the fields off the end of the block's arguments.
    pub(super) fn receive_fields(&mut self, block: BlockId, args: &mut Uses) {
        for (_, value, shape) in self.unpacked_phis(block).into_iter().rev() {
            let fields = args.drain(args.len() - shape.fields.len()..).collect();
            self.carried.fields.insert(value, fields);
        }
    }
}

/// In how many loops each block lies.
fn loop_depths(latches: &IdVec<BlockId, Option<BlockId>>) -> IdVec<BlockId, u32> {
    let mut open_loops = Vec::new();
    let depth_of = |(block, latch): (BlockId, &Option<BlockId>)| {
        open_loops.retain(|&open: &BlockId| open.index() >= block.index());
        open_loops.extend(*latch);
        open_loops.len() as u32
    };
    latches.iter().map(depth_of).collect()
}
