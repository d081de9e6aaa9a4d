//! Keeps objects alive on paths that never come to their `Release`, which a weak reference could notice.
//!
//! The walk drops whatever follows a call that cannot return, or a loop whose test cannot fail. So each such
//! dead end holds all that the MIR has live there.

use hako_base::IdVec;
use hako_infer::Effects;
use hako_mir::{BlockId, Value};
use rustc_hash::FxHashSet;

use super::Builder;
use super::walk::{Frame, reads};
use crate::graph::{Inst, Operation, Uses};

/// The values that may be objects and are live at each block's end.
fn live_out(frame: &Frame<'_>) -> IdVec<BlockId, Vec<Value>> {
    let routine = frame.routine;
    let mut homes = IdVec::filled(None, routine.value_count as usize);
    // Each with whether the read comes after the block's end, as a PHI's does.
    let mut readers = IdVec::filled(Vec::new(), homes.len());
    let mut predecessors = IdVec::filled(Vec::new(), routine.blocks.len());
    for (id, block) in routine.blocks.iter() {
        block.terminator.targets().for_each(|target| predecessors[target].push(id));
        block.terminator.operand().into_iter().for_each(|value| readers[value].push((id, true)));
        for phi in frame.phis(id) {
            homes[phi.result] = Some(id);
            routine.inputs_of(phi).iter().for_each(|&(source, input)| readers[input].push((source, true)));
        }
        for inst in routine.insts_of(id) {
            inst.result.into_iter().for_each(|result| homes[result] = Some(id));
            reads(routine, inst, &frame.is_held).for_each(|value| readers[value].push((id, false)));
        }
    }
    let mut live_out = IdVec::filled(Vec::new(), routine.blocks.len());
    for value in homes.ids().filter(|&value| frame.facts.values[value].may_be_counted()) {
        let mut pending = std::mem::take(&mut readers[value]);
        while let Some((block, is_at_end)) = pending.pop() {
            if live_out[block].last() == Some(&value) {
                continue;
            }
            live_out[block].extend(is_at_end.then_some(value));
            if homes[value] != Some(block) {
                pending.extend(predecessors[block].iter().map(|&source| (source, true)));
            }
        }
    }
    live_out
}

impl Builder<'_> {
    /// Makes the dead ends from number `first` on hold what `rest`, the end of `block`, and all that follows
    /// it will read.
    pub(super) fn hold_in_dead_ends(
        &mut self,
        frame: &mut Frame<'_>,
        first: usize,
        block: BlockId,
        rest: &[hako_mir::Inst<Value>],
    ) {
        if !self.graph.has_exact_lifetimes || first == self.dead_ends.len() {
            return;
        }
        let mut live: FxHashSet<_> =
            frame.live_out.get_or_init(|| live_out(frame))[block].iter().copied().collect();
        for inst in rest.iter().rev() {
            inst.result.iter().for_each(|result| _ = live.remove(result));
            live.extend(reads(frame.routine, inst, &frame.is_held));
        }
        let args: Uses = live.into_iter().map(|value| self.unrefined_value(frame, value)).collect();
        for &dead_end in &self.dead_ends[first..] {
            let (op, args) = (Operation::Hold, args.clone());
            let hold = Inst { op, args, result: None, effects: Effects::NONE, point: self.point };
            self.graph.blocks[dead_end].insts.push(hold);
        }
    }
}
