//! Gives each loop's shape the facts that came with its boundary.

use hako_base::{BinaryOp, Op};
use hako_mir::{BlockId, ControlForm, Counter, LoopFacts, LoopShape, Routine, Terminator, Value};

use super::Merger;
use super::exit_line::ExitLine;

impl Merger<'_> {
    /// A fact about a value that nothing reads is dropped with that value.
    pub(super) fn attach_loop_facts(&mut self, exit_line: &ExitLine) {
        let mut forms = std::mem::take(&mut self.routine.control_forms);
        let shapes = forms.iter_mut().filter_map(|form| match form {
            ControlForm::Loop(shape) => Some(shape),
            ControlForm::If(_) => None,
        });
        for (shape, boundary) in shapes.zip(&self.fragment.boundaries) {
            let value = |value| Some(exit_line.resolved[self.remap[value]?]);
            let mut facts = boundary.facts.filter_map(value);
            facts.counter = boundary
                .counter
                .and_then(value)
                .and_then(|value| counter(&self.routine, shape, &facts, value));
            shape.facts = Some(Box::new(facts));
        }
        self.routine.control_forms = forms;
    }
}

fn counter(
    routine: &Routine,
    shape: &LoopShape<BlockId>,
    facts: &LoopFacts<Value>,
    value: Value,
) -> Option<Counter<Value>> {
    let phi = routine.phis_of(shape.header).iter().find(|phi| phi.result == value)?;
    let (_, start) = routine.inputs_of(phi)[0];
    Some(Counter { value, start, step: facts.step_of(value)?, bound: bound(routine, shape, value) })
}

/// What the counter is compared with, if the header does nothing else but make constants.
fn bound(routine: &Routine, shape: &LoopShape<BlockId>, counter: Value) -> Option<(BinaryOp, Value)> {
    let Terminator::Branch { condition, then, otherwise } = routine.blocks[shape.header].terminator else {
        return None;
    };
    let (test, before) = routine.insts_of(shape.header).split_last()?;
    let (Op::Binary(op), &[tested, bound]) = (test.op, routine.operands_of(test)) else { return None };
    let is_whole_test =
        test.result == Some(condition) && [Some(then), Some(otherwise)] == [shape.body, shape.exit];
    let is_fixed = before.iter().all(|inst| matches!(inst.op, Op::Const(_)))
        && routine.phis_of(shape.header).iter().all(|phi| phi.result != bound);
    (is_whole_test && tested == counter && is_fixed).then_some((op, bound))
}
