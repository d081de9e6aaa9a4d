//! Keeps objects alive on paths that never come to their `Release`, which a weak reference could notice.
//!
//! The walk drops whatever follows a call that cannot return, or a loop whose test cannot fail. So each such
//! dead end holds all that the MIR has live there.

use hako_base::{IdVec, LivenessSearch, Read};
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
    let mut reads_of = IdVec::filled(Vec::new(), homes.len());
    for (id, block) in routine.blocks.iter() {
        if let Some(operand) = block.terminator.operand() {
            reads_of[operand].push(Read::OnExit(id));
        }
        for phi in frame.phis(id) {
            homes[phi.result] = Some(id);
            for &(source, input) in routine.inputs_of(phi) {
                reads_of[input].push(Read::OnExit(source));
            }
        }
        for inst in routine.insts_of(id) {
            if let Some(result) = inst.result {
                homes[result] = Some(id);
            }
            for operand in reads(routine, inst, &frame.is_held) {
                reads_of[operand].push(Read::Inside(id));
            }
        }
    }
    let mut live_out = IdVec::filled(Vec::new(), routine.blocks.len());
    let mut search = LivenessSearch::new(routine.predecessors());
    for value in homes.ids().filter(|&value| frame.facts.values[value].may_be_counted()) {
        search.find(homes[value], reads_of[value].iter().copied());
        for &block in search.blocks().iter().filter(|&&block| search.is_live_on_exit(block)) {
            live_out[block].push(value);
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
