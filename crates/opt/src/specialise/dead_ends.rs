//! Keeps objects alive on paths that never return, in a program with exact lifetimes.
//!
//! The optimiser releases an object after its last use. In MIR that use is a `Release`, which stands where
//! the variable goes out of scope. But the walk drops all code that control cannot reach:
//!
//! ```text
//! local owner = new Node()
//! local watcher = weak owner
//! run_forever(watcher)        // never returns
//!                             // the `Release` of `owner` is here, and is dropped
//! ```
//!
//! `owner` would then have no use after the second line, and `watcher` would see it die too early.
//!
//! A *dead end* is a block from which control may never come to the routine's return: one that ends in a call
//! that cannot return, or in a jump back to a loop's header, since the loop may have no exit. Each dead end
//! gets a `Hold` of every value that is live at that place in the MIR.

use hako_base::{IdVec, LivenessSearch, Read};
use hako_infer::Effects;
use hako_mir::{BlockId, Value};
use rustc_hash::FxHashSet;

use super::Builder;
use super::walk::{Frame, reads};
use crate::graph::{Inst, Operation, Uses};

/// For each block of the MIR, the watched values that something reads after the block's end.
fn live_out(frame: &Frame<'_>) -> IdVec<BlockId, Vec<Value>> {
    let routine = frame.routine;
    let mut defined_in = IdVec::filled(None, routine.value_count as usize);
    let mut reads_of = IdVec::filled(Vec::new(), defined_in.len());
    for (id, block) in routine.blocks.iter() {
        if let Some(operand) = block.terminator.operand() {
            reads_of[operand].push(Read::OnExit(id));
        }
        for phi in frame.phis(id) {
            defined_in[phi.result] = Some(id);
            for &(source, input) in routine.inputs_of(phi) {
                reads_of[input].push(Read::OnExit(source));
            }
        }
        for inst in routine.insts_of(id) {
            if let Some(result) = inst.result {
                defined_in[result] = Some(id);
            }
            for operand in reads(routine, inst, &frame.is_held) {
                reads_of[operand].push(Read::Inside(id));
            }
        }
    }
    let mut live_out = IdVec::filled(Vec::new(), routine.blocks.len());
    let mut search = LivenessSearch::new(routine.predecessors());
    for value in defined_in.ids().filter(|&value| frame.facts.is_watched(value)) {
        search.find(defined_in[value], reads_of[value].iter().copied());
        for &block in search.blocks().iter().filter(|&&block| search.is_live_on_exit(block)) {
            live_out[block].push(value);
        }
    }
    live_out
}

impl Builder<'_> {
    /// Adds a `Hold` to each dead end that has just been made, which are `self.dead_ends[first_new..]`.
    ///
    /// The walk stands in the MIR's `block`, and `remaining` are the instructions from there to the block's
    /// end. The `Hold` has every value that those instructions, or any code after the block, would read.
    pub(super) fn hold_in_dead_ends(
        &mut self,
        frame: &mut Frame<'_>,
        first_new: usize,
        block: BlockId,
        remaining: &[hako_mir::Inst<Value>],
    ) {
        if !frame.facts.has_exact_lifetimes() || first_new == self.dead_ends.len() {
            return;
        }
        let mut live: FxHashSet<_> =
            frame.live_out.get_or_init(|| live_out(frame))[block].iter().copied().collect();
        for inst in remaining.iter().rev() {
            if let Some(result) = inst.result {
                live.remove(&result);
            }
            live.extend(reads(frame.routine, inst, &frame.is_held));
        }
        live.retain(|&value| frame.facts.is_watched(value));
        let args: Uses = live.into_iter().map(|value| self.unrefined_value(frame, value)).collect();
        for &dead_end in &self.dead_ends[first_new..] {
            let (op, args) = (Operation::Hold, args.clone());
            let hold = Inst { op, args, result: None, effects: Effects::NONE, point: self.point };
            self.graph.blocks[dead_end].insts.push(hold);
        }
    }
}
