//! Emits a loop. Every loop, whatever its pattern, becomes these continuations:
//!
//! | Continuation | Does |
//! |---|---|
//! | `loop_step` | starts a round, with the carriers as its parameters, and runs the test |
//! | `k_body` | runs the body |
//! | `k_continue` | runs the step, and calls `loop_step` again |
//! | `k_exit` | goes on after the loop, when the test fails or at a `break` |
//!
//! The loop's [boundary](JoinInlineBoundary) records how values pass between it and its host, the code around
//! it.

use hako_base::Op;
use hako_mir::{ControlForm, LoopShape, PromotionKind};

use super::Emitter;
use super::builder::LabelId;
use crate::{
    Binding, CarrierInit, CarrierRole, ContId, ContKind, ExitBinding, JoinInlineBoundary, JoinValue,
    LoopPlan, VarId,
};

/// A loop whose body is being emitted.
pub(super) struct OpenLoop<'p> {
    /// The variables that it promotes, and the values that they have been given so far.
    promoted_variables: &'p [(VarId, PromotionKind)],
    promotions: Vec<(JoinValue, PromotionKind)>,
    k_continue: LabelId,
    k_exit: LabelId,
    continue_targets: Vec<ContId>,
    break_targets: Vec<ContId>,
}

impl<'p> Emitter<'p> {
    pub(super) fn loop_plan(&mut self, plan: &'p LoopPlan) {
        let Some(preheader) = self.builder.current() else { return };
        let carriers = plan.carriers.iter().map(|carrier| carrier.variable);
        let loop_state = plan.carriers.iter().filter(|carrier| carrier.role == CarrierRole::LoopState);
        let loop_state = loop_state.map(|carrier| carrier.variable);

        let inputs = self.bind(&plan.inputs);
        let condition_bindings = self.bind(&plan.captured);
        for carrier in &plan.carriers {
            if let CarrierInit::Const(literal) = carrier.init
                && let Some(value) = self.builder.inst(Op::Const(literal), &[], plan.site)
            {
                self.builder.assign(carrier.variable, value);
            }
        }

        self.builder.set_site(plan.site);
        let header = self.builder.enter_loop(carriers.clone());
        let mut facts = plan.facts.filter_map(|variable| Some(self.builder.variable(variable)));
        facts.invariants = inputs.iter().map(|binding| binding.join_value).collect();
        let counter = plan.counter.map(|variable| self.builder.variable(variable));
        let cleanups_before = self.cleanup_count;
        let k_body = self.builder.label_over(ContKind::Body, carriers.clone());
        let k_continue = self.builder.label_over(ContKind::Continue, carriers.clone());
        let k_exit = self.builder.label_over(ContKind::Exit, loop_state.clone());
        // A `break` in the test leaves the loop around this one, so this one is not open yet.
        match &plan.test {
            Some(test) => self.condition(test, k_body, k_exit),
            None => {
                self.builder.set_site(plan.site);
                self.builder.jump(k_body, &[]);
            }
        }

        self.loops.push(OpenLoop {
            promoted_variables: &plan.facts.promotions,
            promotions: Vec::new(),
            k_continue,
            k_exit,
            continue_targets: Vec::new(),
            break_targets: Vec::new(),
        });
        let body = self.builder.enter(k_body).map(|(body, _)| body);
        self.steps(&plan.body);
        self.builder.jump(k_continue, &[]);
        let OpenLoop { continue_targets, break_targets, promotions, .. } =
            self.loops.pop().expect("it was pushed above");
        facts.promotions = promotions;
        // All ways through a `cleanup` block share its code, so the MIR does not show which of them go round.
        if self.cleanup_count > cleanups_before {
            facts.updates.clear();
        }

        let latch = self.builder.enter(k_continue).map(|(latch, _)| latch);
        // The latch must be the continuation that jumps back. A handler for the step's `+` would split it in
        // two, and is not needed, because the step cannot fail.
        let handler = self.handler.take();
        self.steps(&plan.step);
        self.handler = handler;
        self.builder.set_site(plan.site);
        self.builder.jump_to_loop(header, carriers);

        let exit = self.builder.enter(k_exit).map(|(exit, _)| exit);
        let bind_exit = |variable| {
            let exit_value = self.builder.variable(variable);
            ExitBinding { variable, exit_value, host_value: self.builder.redefine(variable) }
        };
        let exit_bindings = if exit.is_some() { loop_state.map(bind_exit).collect() } else { Vec::new() };
        let boundary = JoinInlineBoundary {
            loop_id: plan.id,
            inputs,
            condition_bindings,
            exit_bindings,
            facts,
            counter,
        };
        // After the loop, the variables that it only read go back to the host's values.
        for binding in boundary.entry_bindings() {
            self.builder.restore(binding.variable, binding.host_value);
        }
        self.boundaries.push(boundary);
        let shape = LoopShape {
            id: plan.id,
            preheader,
            header,
            body,
            latch,
            exit,
            continue_targets,
            break_targets,
            facts: None,
        };
        self.control_forms.push(ControlForm::Loop(shape));
    }

    /// Gives each variable a fresh value for use inside the loop, paired with the value that the host has for
    /// it.
    fn bind(&mut self, variables: &[VarId]) -> Vec<Binding> {
        let bind = |&variable: &VarId| {
            let host_value = self.builder.variable(variable);
            Binding { variable, host_value, join_value: self.builder.redefine(variable) }
        };
        variables.iter().map(bind).collect()
    }

    /// A call that only looks like a method's, such as that of a function in a module, is left out of the facts.
    pub(super) fn note_promotion(&mut self, variable: VarId, value: JoinValue) {
        if self.latest_method_call == Some(value)
            && let Some(open) = self.loops.last_mut()
            && let Ok(index) =
                open.promoted_variables.binary_search_by_key(&variable, |&(promoted, _)| promoted)
        {
            open.promotions.push((value, open.promoted_variables[index].1));
        }
    }

    pub(super) fn break_loop(&mut self) {
        let open = self.loops.last_mut().expect("V2: a break is inside a loop");
        open.break_targets.extend(self.builder.current());
        self.builder.jump(open.k_exit, &[]);
    }

    pub(super) fn continue_loop(&mut self) {
        let open = self.loops.last_mut().expect("V2: a continue is inside a loop");
        open.continue_targets.extend(self.builder.current());
        self.builder.jump(open.k_continue, &[]);
    }
}
