//! Header PHIs, which hold each carrier's value at the top of a round.
//!
//! Each has an input from the preheader and, if the loop can repeat, one from the latch. They are made in two
//! steps: first with a placeholder as the latch's input, which is filled in when the merge reaches the latch.

use hako_base::Span;
use hako_mir::{BlockId, Phi};
use smallvec::SmallVec;

use super::{Merger, block_of, loop_shapes};
use crate::Call;

pub(super) struct LoopHeaderPhiInfo {
    header_block: BlockId,
    carrier_phis: SmallVec<[CarrierPhiEntry; 4]>,
}

struct CarrierPhiEntry {
    /// Which parameter of `loop_step` the carrier is.
    column: usize,
    /// The place in `phi_inputs` that waits for the latch's value.
    latch_input: usize,
}

impl Merger<'_> {
    /// Makes a PHI for each carrier that is read, with its value from the preheader. The result is sorted
    /// by block.
    pub(super) fn build_header_phis(&mut self) -> Vec<LoopHeaderPhiInfo> {
        let module = &self.fragment.module;
        let mut headers = Vec::with_capacity(self.fragment.boundaries.len());
        for shape in loop_shapes(self.fragment) {
            let entry =
                *self.callers.of(module, shape.header).next().expect("V6: the preheader calls the header");
            let mut info =
                LoopHeaderPhiInfo { header_block: block_of(shape.header), carrier_phis: SmallVec::new() };
            let start = self.routine.phis.len();
            for (column, &param) in module.params_of(shape.header).iter().enumerate() {
                let Some(result) = self.remap[param] else { continue };
                let from_host =
                    (block_of(shape.preheader), self.value(entry.args.of(&module.values)[column]));
                let placeholder_from_latch = shape.latch.map(|latch| (block_of(latch), result));
                let inputs = [from_host].into_iter().chain(placeholder_from_latch);
                let inputs = Span::append(&mut self.routine.phi_inputs, inputs);
                self.routine.phis.push(Phi { result, inputs });
                info.carrier_phis.push(CarrierPhiEntry { column, latch_input: inputs.range().start + 1 });
            }
            self.routine.blocks[info.header_block].phis = Span::new(start..self.routine.phis.len());
            headers.push(info);
        }
        headers.sort_unstable_by_key(|info| info.header_block);
        headers
    }

    /// Replaces the placeholders with the arguments of the call from the latch.
    pub(super) fn complete_header_phis(&mut self, headers: &[LoopHeaderPhiInfo], back_edge: &Call) {
        let found = headers.binary_search_by_key(&block_of(back_edge.callee), |info| info.header_block);
        let header = &headers[found.expect("V7: only a loop's header is called from below")];
        let args = back_edge.args.of(&self.fragment.module.values);
        for phi in &header.carrier_phis {
            let value = self.value(args[phi.column]);
            let (_, placeholder) = &mut self.routine.phi_inputs[phi.latch_input];
            *placeholder = value;
        }
    }
}
