//! The exit line: how a carrier's last value gets back to the host.

use hako_base::{Id, IdVec, Span};
use hako_mir::{Phi, Value};

use super::{Merger, block_of, loop_shapes};

/// What each value turned out to be. Only the host values of exit bindings differ from their index.
pub(super) struct ExitLine {
    resolved: IdVec<Value, Value>,
}

impl Merger<'_> {
    /// Each edge out of a loop brings the carrier as it is there: the header PHI on the test's edge, and
    /// the value at the `break` on a break's. A PHI is needed only where those differ.
    pub(super) fn build_exit_phis(&mut self) -> ExitLine {
        let mut resolved: IdVec<Value, Value> =
            (0..self.routine.value_count as usize).map(Value::new).collect();
        // Inner and earlier loops come first, so the inputs are already resolved.
        for (shape, boundary) in loop_shapes(self.fragment).zip(&self.fragment.boundaries) {
            let Some(exit) = shape.exit else { continue };
            let start = self.routine.phis.len();
            for (column, binding) in boundary.exit_bindings.iter().enumerate() {
                let Some(result) = self.remap[binding.host_value] else { continue };
                let inputs = self.append_inputs(exit, column);
                let mut values =
                    inputs.of(&self.routine.phi_inputs).iter().map(|&(_, value)| resolved[value]);
                let first = values.next().expect("B2: an exit has a caller");
                if values.all(|value| value == first) {
                    resolved[result] = first;
                    self.routine.phi_inputs.truncate(inputs.range().start);
                } else {
                    self.routine.phis.push(Phi { result, inputs });
                }
            }
            self.routine.blocks[block_of(exit)].phis = Span::new(start..self.routine.phis.len());
        }
        ExitLine { resolved }
    }

    /// Makes the host read the carrier's own value wherever no exit PHI was needed.
    pub(super) fn reconnect_exit_line(&mut self, ExitLine { resolved }: &ExitLine) {
        let routine = &mut self.routine;
        for value in routine.operands.iter_mut().chain(routine.phi_inputs.iter_mut().map(|(_, value)| value))
        {
            *value = resolved[*value];
        }
        for block in routine.blocks.values_mut() {
            block.terminator = block.terminator.map(|value| resolved[value], |target| target);
        }
        routine.value_names.retain(|&(value, _)| resolved[value] == value);
    }
}
