//! Puts the facts in the MIR's loop shapes into the graph's terms.

use hako_abi::Kinds;
use hako_base::{BinaryOp, Id};
use hako_mir::{BlockId, Counter, LoopShape, Phi, PromotionKind, Routine, UpdateKind, Value};

use super::walk::Frame;
use super::{Builder, Origin};
use crate::graph::{BlockRef, Loop, Use};

/// A loop with more blocks than this is not searched for those that every round passes.
const MOST_BLOCKS: usize = 64;
/// How many loops before a block are looked at, to find the one that it is in.
const MOST_SIBLINGS: usize = 8;

impl Builder<'_> {
    /// Passes on the facts of the loop that starts at the MIR's `block`, and at `header` in the graph.
    pub(super) fn note_loop(&mut self, frame: &Frame<'_>, block: BlockId, header: BlockRef, params: &[Use]) {
        let shape = frame.shapes[&block];
        let facts = shape.facts.as_deref();
        let step_of = |(phi, param): (&Phi, &Use)| {
            let step = facts?.step_of(phi.result).filter(|_| param.kinds == Kinds::INT)?;
            Some((param.node, step))
        };
        let mut sums = Vec::new();
        for (phi, param) in frame.phis(block).zip(params).filter(|(_, param)| param.kinds == Kinds::INT) {
            match facts.and_then(|facts| facts.update_of(phi.result)) {
                Some(UpdateKind::Accumulation | UpdateKind::Step(0..)) => {
                    sums.push((param.node, BinaryOp::Add))
                }
                Some(UpdateKind::Subtraction | UpdateKind::Step(_)) => {
                    sums.push((param.node, BinaryOp::Subtract))
                }
                Some(UpdateKind::NumberAccumulation { base }) => {
                    self.origins.insert(param.node, Origin::Digits { base });
                }
                _ => {}
            }
        }
        self.graph.loops.push(Loop {
            sums,
            header,
            origin: Some((frame.name.clone(), shape.id)),
            steps: frame.phis(block).zip(params).filter_map(step_of).collect(),
            is_scan: facts.is_some_and(|facts| {
                facts.pattern.is_scan()
                    || facts.promotions.iter().any(|&(_, kind)| kind == PromotionKind::DigitPos)
            }),
        });
    }

    /// `number * factor` by shifts and additions, if the number gains a digit in each round and the factor is its base.
    /// Each round then waits for the last one's product, and these take less time than a multiplication.
    pub(super) fn shift_in_place_of_product(&mut self, number: Use, factor: i64) -> Option<Use> {
        if !matches!(self.origins.get(&number.node), Some(&Origin::Digits { base }) if base == factor && base > 2)
        {
            return None;
        }
        let (twos, odd) = (factor.trailing_zeros(), (factor >> factor.trailing_zeros()) as u64);
        let (op, power) = [(BinaryOp::Add, odd - 1), (BinaryOp::Subtract, odd + 1)]
            .into_iter()
            .find(|(_, power)| odd > 1 && power.is_power_of_two())?;
        let shifted = |this: &mut Self, value, bits: u32| {
            let bits = this.int(bits.into());
            this.int_binary(BinaryOp::ShiftLeft, value, bits)
        };
        let larger = shifted(self, number, power.ilog2());
        let odd_multiple = self.int_binary(op, larger, number);
        Some(shifted(self, odd_multiple, twos))
    }

    /// Notes the `result` of a `+` in `block`, if the loop around it has a StringAppend and `left` is no constant.
    pub(super) fn note_append(&mut self, frame: &Frame<'_>, block: BlockId, left: Use, result: Use) {
        if result.kinds != Kinds::STRING || self.as_constant(left).is_some() || self.is_cold() {
            return;
        }
        let facts = innermost_loop(frame, block).and_then(|shape| shape.facts.as_deref());
        if facts
            .is_some_and(|facts| facts.updates.iter().any(|&(_, update)| update == UpdateKind::StringAppend))
        {
            self.graph.appends.insert(result.node);
        }
    }

    /// If a method call in `block` is made on the same `receiver` once in each of a known number of rounds:
    /// the loop's counter and its bound. At least their difference is left to go.
    pub(super) fn rounds_left(&self, frame: &Frame<'_>, block: BlockId, receiver: Value) -> Option<[Use; 2]> {
        let shape = innermost_loop(frame, block)?;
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

impl Frame<'_> {
    /// Whether the loop around `block` has promoted the value by the DigitPos rule.
    pub(super) fn is_digit_pos(&self, block: BlockId, value: Value) -> bool {
        let facts = innermost_loop(self, block).and_then(|shape| shape.facts.as_deref());
        facts.is_some_and(|facts| facts.promotions.contains(&(value, PromotionKind::DigitPos)))
    }
}

fn innermost_loop<'a>(frame: &Frame<'a>, block: BlockId) -> Option<&'a LoopShape<BlockId>> {
    let mut earlier_loops = frame.shapes.range(..=block).rev().take(MOST_SIBLINGS).map(|(_, &shape)| shape);
    earlier_loops.find(|shape| shape.latch.is_some_and(|latch| block <= latch))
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
