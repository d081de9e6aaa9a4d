//! The invariants of a `CorePlan`.
//!
//! | Rule | Says |
//! |---|---|
//! | V1 | A condition's value, like every operand, is defined before it is used. |
//! | V2 | `Break` and `Continue` are inside a loop, and a `Kont` inside its region. |
//! | V3 | A sequence is not empty. |
//! | V4 | The `then` of an if is not empty. |
//! | V5 | Every outer variable that a loop assigns is one of its carriers. |

use hako_base::{IdVec, Violation, ensure};

use crate::{
    Branch, CarrierInit, Condition, CorePlan, Effect, ExitKind, KontId, LoopPlan, Operand, PlanValue, Step,
    VarId,
};

type Checked = Result<(), Violation>;

pub fn verify_plan(plan: &CorePlan) -> Checked {
    let mut verifier = Verifier {
        plan,
        is_defined: IdVec::filled(false, plan.value_count as usize),
        owner: IdVec::filled(None, plan.variables.len()),
        loop_depth: 0,
        loop_bodies: 0,
        regions: Vec::new(),
    };
    for routine in plan.routines.values() {
        for &variable in routine.receiver.iter().chain(&routine.params).chain(&routine.captures) {
            verifier.owner[variable] = Some(0);
        }
        verifier.sequence("V3", &routine.body)?;
    }
    Ok(())
}

struct Verifier<'a> {
    plan: &'a CorePlan,
    is_defined: IdVec<PlanValue, bool>,
    /// For each variable that has been declared, the one loop depth at which it may be assigned. That is the
    /// depth of its declaration, or of the innermost loop that has it as a carrier.
    owner: IdVec<VarId, Option<usize>>,
    /// How many loops are around the present step.
    loop_depth: usize,
    /// How many of them have it in their body. A loop's test cannot `break` out of that loop.
    loop_bodies: usize,
    /// The regions around the present step, each with its number of results.
    regions: Vec<(KontId, usize)>,
}

impl Verifier<'_> {
    fn sequence(&mut self, invariant: &'static str, steps: &[Step]) -> Checked {
        ensure!(invariant, !steps.is_empty(), "a sequence has no steps");
        self.steps(steps)
    }

    fn steps(&mut self, steps: &[Step]) -> Checked {
        steps.iter().try_for_each(|step| self.step(step))
    }

    fn step(&mut self, step: &Step) -> Checked {
        match step {
            Step::Effect(effect) => self.effect(*effect)?,
            Step::Exit(kind, _) => self.exit(*kind)?,
            Step::Loop(plan) => self.loop_plan(plan)?,
            Step::If(plan) => {
                for arm in &plan.arms {
                    self.condition(&arm.condition)?;
                    self.branch("V4", &arm.then)?;
                }
                if let Some(branch) = &plan.otherwise {
                    self.branch("V3", branch)?;
                }
                self.define(plan.result);
            }
            Step::Region(plan) => {
                self.regions.push((plan.kont, plan.results.len()));
                self.sequence("V3", &plan.body)?;
                self.regions.pop();
                self.define(plan.results.iter().copied());
            }
        }
        Ok(())
    }

    fn define(&mut self, values: impl IntoIterator<Item = PlanValue>) {
        for value in values {
            self.is_defined[value] = true;
        }
    }

    fn operands(&self, operands: &[Operand]) -> Checked {
        for &operand in operands {
            let is_defined = match operand {
                Operand::Value(value) => self.is_defined.get(value) == Some(&true),
                Operand::Variable(variable) => self.owner.get(variable).is_some_and(Option::is_some),
            };
            ensure!("V1", is_defined, "{operand:?} is used before it is defined");
        }
        Ok(())
    }

    fn effect(&mut self, effect: Effect) -> Checked {
        match effect {
            Effect::Compute { result, operands, .. } => {
                self.operands(operands.of(&self.plan.operands))?;
                self.define(result);
            }
            Effect::Read { result, variable } => {
                self.operands(&[Operand::Variable(variable)])?;
                self.define([result]);
            }
            Effect::Declare { variable, value } => {
                self.operands(&[value])?;
                self.owner[variable] = Some(self.loop_depth);
            }
            Effect::Assign { variable, value } => {
                self.operands(&[value])?;
                self.check_assignable(variable)?;
            }
            Effect::Nothing => {}
        }
        Ok(())
    }

    fn check_assignable(&self, variable: VarId) -> Checked {
        self.operands(&[Operand::Variable(variable)])?;
        ensure!(
            "V5",
            self.owner[variable] == Some(self.loop_depth),
            "a loop assigns {variable} without carrying it"
        );
        Ok(())
    }

    fn exit(&mut self, kind: ExitKind) -> Checked {
        match kind {
            ExitKind::Return(result) => self.operands(&[result])?,
            ExitKind::Break | ExitKind::Continue => {
                ensure!("V2", self.loop_bodies > 0, "{kind:?} is outside a loop")
            }
            ExitKind::Kont(kont, results) => {
                let fits = self.regions.contains(&(kont, results.len()));
                ensure!("V2", fits, "no enclosing region is {kont} with {} results", results.len());
                self.operands(results.of(&self.plan.operands))?;
            }
        }
        Ok(())
    }

    fn condition(&mut self, condition: &Condition) -> Checked {
        match condition {
            Condition::Test { steps, value, .. } => {
                self.steps(steps)?;
                self.operands(&[*value])
            }
            Condition::All { parts, .. } | Condition::Any { parts, .. } => {
                ensure!("V1", !parts.is_empty(), "a condition has no parts");
                parts.iter().try_for_each(|part| self.condition(part))
            }
        }
    }

    fn branch(&mut self, invariant: &'static str, branch: &Branch) -> Checked {
        self.sequence(invariant, &branch.steps)?;
        self.operands(branch.yields.as_slice())
    }

    fn loop_plan(&mut self, plan: &LoopPlan) -> Checked {
        for &variable in plan.inputs.iter().chain(&plan.captured) {
            self.operands(&[Operand::Variable(variable)])?;
        }
        for carrier in &plan.carriers {
            if carrier.init == CarrierInit::FromHost {
                self.check_assignable(carrier.variable)?;
            }
        }
        self.carry(plan, self.loop_depth + 1);
        if let Some(test) = &plan.test {
            self.condition(test)?;
        }
        self.loop_bodies += 1;
        self.sequence("V3", &plan.body)?;
        self.loop_bodies -= 1;
        self.steps(&plan.step)?;
        self.carry(plan, self.loop_depth - 1);
        Ok(())
    }

    /// Goes into or out of a loop, to `depth`, and takes its carriers along so that they can be assigned
    /// there.
    fn carry(&mut self, plan: &LoopPlan, depth: usize) {
        self.loop_depth = depth;
        for carrier in &plan.carriers {
            self.owner[carrier.variable] = Some(depth);
        }
    }
}
