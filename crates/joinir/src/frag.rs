//! `emit_frag`: turns the plan's variables into values, and its structure into continuations.
//!
//! It walks the plan once, and keeps track of the value that each variable holds at the present point. An
//! assignment only changes that record, and makes no code. Where paths meet, a variable may hold different
//! values, and has to become a parameter of the continuation there; `builder` takes care of that.

mod builder;
mod loops;

use hako_base::{IdVec, Site};
use hako_mir::{ControlForm, IfShape};
use smallvec::SmallVec;

use self::builder::{Builder, LabelId};
use self::loops::OpenLoop;
use crate::{
    Branch, Condition, ContKind, CorePlan, Effect, ExitKind, Fragment, IfPlan, JoinFrag, JoinFragmentMeta,
    JoinInlineBoundary, JoinValue, KontId, Operand, PlanValue, RegionPlan, RoutinePlan, Step, VarId,
};

/// Makes the JoinIR of every routine. All jumps and branches come into being here: the plan has none, and the
/// merge only translates them.
pub fn emit_frag(plan: &CorePlan) -> JoinFrag {
    let mut emitter = Emitter {
        plan,
        builder: Builder::new(plan),
        values: IdVec::filled(None, plan.value_count as usize),
        k_return: None,
        return_sites: SmallVec::new(),
        loops: Vec::new(),
        regions: Vec::new(),
        handler: None,
        latest_method_call: None,
        cleanup_count: 0,
        boundaries: Vec::new(),
        control_forms: Vec::new(),
    };
    let fragments = plan.routines.values().map(|routine| emitter.routine(routine)).collect();
    JoinFrag { tables: plan.tables.clone(), fragments }
}

struct Emitter<'p> {
    plan: &'p CorePlan,
    builder: Builder<'p>,
    /// What each of the plan's values has become.
    values: IdVec<PlanValue, Option<JoinValue>>,
    /// Where every `return` of the present routine goes.
    k_return: Option<LabelId>,
    return_sites: SmallVec<[Site; 4]>,
    /// The loops around the present step, innermost last.
    loops: Vec<OpenLoop<'p>>,
    /// The regions around it, each with the label of what follows it.
    regions: Vec<(KontId, LabelId)>,
    /// Where an error goes, inside a guarded region.
    handler: Option<LabelId>,
    /// The result of the latest call of a method.
    latest_method_call: Option<JoinValue>,
    /// How many regions so far have ended in a block that takes up their exits again.
    cleanup_count: usize,
    boundaries: Vec<JoinInlineBoundary>,
    control_forms: Vec<ControlForm<crate::ContId>>,
}

impl<'p> Emitter<'p> {
    fn routine(&mut self, routine: &'p RoutinePlan) -> Fragment {
        self.builder.start(routine);
        let k_return = self.builder.label(ContKind::Return, &[]);
        self.k_return = Some(k_return);
        self.steps(&routine.body);
        let expr_result = self.builder.enter(k_return).map(|(_, results)| results[0]);
        if let [only] = std::mem::take(&mut self.return_sites)[..] {
            self.builder.set_site(only);
        }
        if let Some(result) = expr_result {
            self.builder.return_value(result);
        }
        Fragment {
            module: self.builder.finish(),
            boundaries: std::mem::take(&mut self.boundaries),
            meta: JoinFragmentMeta { expr_result, control_forms: std::mem::take(&mut self.control_forms) },
        }
    }

    /// Emits steps until one of them leaves. The rest are dropped, so every continuation can be reached.
    fn steps(&mut self, steps: &'p [Step]) {
        for step in steps {
            if self.builder.current().is_none() {
                return;
            }
            match step {
                Step::Effect(effect) => self.effect(*effect),
                Step::If(plan) => self.if_plan(plan),
                Step::Loop(plan) => self.loop_plan(plan),
                Step::Region(plan) => self.region(plan),
                Step::Exit(kind, site) => self.exit(*kind, *site),
            }
        }
    }

    #[inline]
    fn value(&self, operand: Operand) -> JoinValue {
        match operand {
            Operand::Value(value) => self.values[value].expect("V1: a plan value is defined before its use"),
            Operand::Variable(variable) => self.builder.variable(variable),
        }
    }

    fn values_of(&self, operands: &[Operand]) -> SmallVec<[JoinValue; 8]> {
        operands.iter().map(|&operand| self.value(operand)).collect()
    }

    fn effect(&mut self, effect: Effect) {
        match effect {
            Effect::Compute { op, result, operands, site } => {
                let operands = self.values_of(operands.of(&self.plan.operands));
                let value = self.builder.inst(op, &operands, site);
                if let Some(result) = result {
                    self.values[result] = value;
                }
                if matches!(op, hako_base::Op::CallMethod(_)) {
                    self.latest_method_call = value;
                }
                // An instruction that can go to a handler has to end its continuation.
                if let Some(handler) = self.handler
                    && op.can_fail()
                {
                    let next = self.builder.label(ContKind::Next, &[]);
                    self.builder.guard(next, handler);
                    self.builder.enter(next);
                }
            }
            Effect::Read { result, variable } => self.values[result] = Some(self.builder.variable(variable)),
            Effect::Declare { variable, value } | Effect::Assign { variable, value } => {
                let value = self.value(value);
                self.note_promotion(variable, value);
                self.builder.assign(variable, value);
            }
            Effect::Nothing => {}
        }
    }

    fn exit(&mut self, kind: ExitKind, site: Site) {
        self.builder.set_site(site);
        match kind {
            ExitKind::Return(result) => {
                let result = self.value(result);
                self.return_sites.push(site);
                self.builder.jump(self.k_return.expect("V2: a return is inside a routine"), &[result]);
            }
            ExitKind::Break => self.break_loop(),
            ExitKind::Continue => self.continue_loop(),
            ExitKind::Kont(kont, results) => {
                let region = self.regions.iter().rfind(|(open, _)| *open == kont);
                let &(_, label) = region.expect("V2: a Kont is inside its region");
                let results = self.values_of(results.of(&self.plan.operands));
                self.builder.jump(label, &results);
            }
        }
    }

    /// Emits the tests of a condition, which end in jumps to `holds` and `fails`.
    fn condition(&mut self, condition: &'p Condition, holds: LabelId, fails: LabelId) {
        match condition {
            Condition::Test { steps, value, expected, site } => {
                self.steps(steps);
                if self.builder.current().is_some() {
                    let (then, otherwise) = if *expected { (holds, fails) } else { (fails, holds) };
                    self.builder.set_site(*site);
                    self.builder.branch(self.value(*value), then, otherwise);
                }
            }
            Condition::All { parts, assigns } => {
                self.chain(parts, assigns, (holds, fails), |next| (next, fails))
            }
            Condition::Any { parts, assigns } => {
                self.chain(parts, assigns, (holds, fails), |next| (holds, next))
            }
        }
    }

    /// Emits the parts of an `&&` or `||`. `outcomes` says where to go if the whole holds and if it fails,
    /// and the last part decides between those. For each earlier part, `targets_before` is given the label of
    /// the next part, and says where to go if this one holds and if it fails.
    fn chain(
        &mut self,
        parts: &'p [Condition],
        assigns: &'p [VarId],
        outcomes: (LabelId, LabelId),
        targets_before: impl Fn(LabelId) -> (LabelId, LabelId),
    ) {
        let Some((last, before)) = parts.split_last() else { return };
        for part in before {
            let next = self.builder.label(ContKind::Next, assigns);
            let (holds, fails) = targets_before(next);
            self.condition(part, holds, fails);
            self.builder.enter(next);
        }
        self.condition(last, outcomes.0, outcomes.1);
    }

    fn if_plan(&mut self, plan: &'p IfPlan) {
        let join = self.builder.label(ContKind::Join, &plan.assigns);
        let mut shapes = SmallVec::<[IfShape<_>; 2]>::new();
        for (index, arm) in plan.arms.iter().enumerate() {
            let Some(cond_block) = self.builder.current() else { break };
            let has_else = index + 1 < plan.arms.len() || plan.otherwise.is_some();
            let then = self.builder.label(ContKind::Then, &plan.assigns);
            let otherwise = if has_else { self.builder.label(ContKind::Else, &plan.assigns) } else { join };
            self.condition(&arm.condition, then, otherwise);

            let then_block = self.builder.enter(then).map(|(block, _)| block);
            self.branch(&arm.then, join);
            let entered_else = if has_else { self.builder.enter(otherwise) } else { None };
            let else_block = entered_else.map(|(block, _)| block);
            if let Some(then_block) = then_block {
                // The merge block does not exist until all the arms are done.
                shapes.push(IfShape { cond_block, then_block, else_block, merge_block: None });
            }
        }
        if let Some(branch) = &plan.otherwise {
            self.branch(branch, join);
        }

        let entered = self.builder.enter(join);
        if let (Some(result), Some((_, results))) = (plan.result, &entered) {
            self.values[result] = Some(results[0]);
        }
        let merge_block = entered.map(|(block, _)| block);
        for shape in shapes {
            self.control_forms.push(ControlForm::If(IfShape { merge_block, ..shape }));
        }
    }

    fn branch(&mut self, branch: &'p Branch, join: LabelId) {
        self.steps(&branch.steps);
        if self.builder.current().is_some() {
            let result = branch.yields.map(|operand| self.value(operand));
            self.builder.jump(join, result.as_slice());
        }
    }

    fn region(&mut self, plan: &'p RegionPlan) {
        let kind = if plan.is_guarded { ContKind::Handler } else { ContKind::Join };
        let after = self.builder.label(kind, &plan.assigns);
        let outer_handler = self.handler;
        self.cleanup_count += usize::from(!plan.results.is_empty());
        if plan.is_guarded {
            self.handler = Some(after);
        }
        self.regions.push((plan.kont, after));
        self.steps(&plan.body);
        self.regions.pop();
        self.handler = outer_handler;

        self.builder.jump(after, &[]);
        if let Some((_, results)) = self.builder.enter(after) {
            for (&result, value) in plan.results.iter().zip(results) {
                self.values[result] = Some(value);
            }
        }
    }
}
