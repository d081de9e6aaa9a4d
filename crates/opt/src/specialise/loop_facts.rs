//! Puts the facts in the MIR's loop shapes into the graph's terms.

use hako_abi::Kinds;
use hako_base::{BinaryOp, Id};
use hako_mir::{BlockId, Counter, LoopShape, Phi, Routine, Value};

use super::Builder;
use super::walk::Frame;
use crate::graph::{BlockRef, Loop, Use};

/// A loop with more blocks than this is not searched for those that every round passes.
const MOST_BLOCKS: usize = 64;

impl Builder<'_> {
    /// Passes on the facts of the loop that starts at the MIR's `block`, and at `header` in the graph.
    pub(super) fn note_loop(&mut self, frame: &Frame<'_>, block: BlockId, header: BlockRef, params: &[Use]) {
        let shape = frame.shapes[&block];
        let facts = shape.facts.as_deref();
        let step_of = |(phi, param): (&Phi, &Use)| {
            let step = facts?.step_of(phi.result).filter(|_| param.kinds == Kinds::INT)?;
            Some((param.node, step))
        };
        self.graph.loops.push(Loop {
            header,
            origin: Some((frame.name.clone(), shape.id)),
            steps: frame.phis(block).zip(params).filter_map(step_of).collect(),
            is_scan: facts.is_some_and(|facts| facts.pattern.is_scan()),
        });
    }

    /// If a method call in `block` is made on the same `receiver` once in each of a known number of rounds:
    /// the loop's counter and its bound. At least their difference is left to go.
    pub(super) fn rounds_left(&self, frame: &Frame<'_>, block: BlockId, receiver: Value) -> Option<[Use; 2]> {
        let (_, &shape) = frame.shapes.range(..block).next_back()?;
        let facts = shape.facts.as_deref()?;
        let Counter { value, step: 1, bound: Some((BinaryOp::Less | BinaryOp::LessOrEqual, bound)), .. } =
            facts.counter?
        else {
            return None;
        };
        let is_regular = facts.pattern.runs_to_its_end()
            && facts.invariants.contains(&receiver)
            && is_in_every_round(frame.routine, shape, block);
        let integer = |value| {
            frame.values[value]
                .map(|found| self.known.refined(found))
                .filter(|found| found.kinds == Kinds::INT)
        };
        is_regular.then_some([integer(value)?, integer(bound)?])
    }
}

/// Whether the block is in the loop, and no jump goes past it to a later block of the loop.
fn is_in_every_round(routine: &Routine, shape: &LoopShape<BlockId>, block: BlockId) -> bool {
    let Some(latch) = shape.latch.filter(|&latch| block <= latch) else { return false };
    let earlier = shape.header.index()..block.index();
    let goes_past = |source| {
        routine.blocks[BlockId::new(source)]
            .terminator
            .targets()
            .any(|target| block < target && target <= latch)
    };
    earlier.len() <= MOST_BLOCKS && !earlier.into_iter().any(goes_past)
}
