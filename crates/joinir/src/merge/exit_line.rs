//! The *exit line*: how a carrier's last value gets from a loop back to the code after it.
//!
//! Each carrier that is read afterwards has been given a value for an exit PHI. Often every way out of the
//! loop brings the same value, and the PHI is not needed. So one step makes the PHIs that are, and a second
//! makes the readers of the others read that same value directly.

use hako_base::{Id, IdVec, Span};
use hako_mir::{Phi, Value};

use super::{Merger, block_of, loop_shapes};

pub(super) struct ExitLine {
    /// What to read in place of each value. That is the value itself, unless it is an exit PHI that was not
    /// needed.
    pub(super) resolved: IdVec<Value, Value>,
}

impl Merger<'_> {
    /// Makes an exit PHI for each carrier whose value differs between the ways out. Where the test fails,
    /// that value is the header PHI. At a `break`, it is whatever the carrier holds there.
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

    /// Replaces each use of an exit PHI that was not needed.
    pub(super) fn reconnect_exit_line(&mut self, ExitLine { resolved }: &ExitLine) {
        let routine = &mut self.routine;
        for operand in &mut routine.operands {
            *operand = resolved[*operand];
        }
        for (_, input) in &mut routine.phi_inputs {
            *input = resolved[*input];
        }
        for block in routine.blocks.values_mut() {
            block.terminator = block.terminator.map(|value| resolved[value], |target| target);
        }
        routine.value_names.retain(|&(value, _)| resolved[value] == value);
    }
}
