//! Lowers a `match` to one `if`, with an arm for each pattern.

use hako_base::{Literal, Op, VariantId};
use hako_hir::Target;
use hako_hir::body::{ExprId, LocalId, Match, MatchArm, Pattern, ReferenceId};
use hako_joinir::{Arm, Condition, Operand};

use super::Normaliser;
use super::conditions::Position;

/// The variables that an arm's pattern binds, each with its position in the pattern.
fn bindings(arm: &MatchArm) -> impl Iterator<Item = (usize, LocalId)> {
    let bindings = if let Pattern::Named { bindings, .. } = &arm.pattern { &bindings[..] } else { &[] };
    bindings.iter().enumerate().filter_map(|(index, &local)| Some((index, local?)))
}

impl Normaliser<'_> {
    pub(super) fn match_value(&mut self, node: &Match, at: ExprId) -> Operand {
        let subject = self.value(node.subject);
        // The arms up to the first plain `_` have tests. That one is the `else`.
        let has_test = |arm: &&MatchArm| arm.pattern != Pattern::Wildcard || arm.guard.is_some();
        let tested = node.arms.iter().take_while(has_test).count();
        let otherwise = |this: &mut Self| match node.arms.get(tested) {
            Some(arm) => this.value(arm.value),
            None => this.compute(Op::NoMatch, &[subject], at),
        };
        if tested == 0 {
            return otherwise(self);
        }

        // A guard may assign a variable that its pattern binds, and the arm must see the new value. Only
        // outer variables of the `if` are passed from a condition to its branch, so it is declared before the
        // `if`.
        for (_, local) in node.arms.iter().filter(|arm| arm.guard.is_some()).flat_map(bindings) {
            if self.body.locals[local].is_assigned {
                let null = self.constant(Literal::Null, at);
                self.declare(self.variable(local), null);
            }
        }
        let value = self.if_value(|this| {
            let arms = node.arms[..tested].iter().map(|arm| this.match_arm(arm, subject, at)).collect();
            (arms, this.value_branch(at, otherwise))
        });
        self.held.push(value);
        value
    }

    fn match_arm(&mut self, arm: &MatchArm, subject: Operand, at: ExprId) -> Arm {
        let (mut parts, assigns) = self.construct(|this| {
            let fits = this.pattern_test(&arm.pattern, subject, at);
            let guard = arm.guard.map(|guard| {
                let start = this.steps.len();
                this.bind(arm, subject, at);
                let binding_steps = this.steps.split_off(start);
                let mut condition = this.condition(
                    guard,
                    true,
                    Position { is_first: false, is_last: true, releases_to: None },
                );
                condition.prepend(binding_steps);
                condition
            });
            Vec::from_iter(fits.into_iter().chain(guard))
        });
        let condition = if parts.len() == 1 { parts.remove(0) } else { Condition::All { parts, assigns } };

        let then = self.value_branch(at, |this| {
            if arm.guard.is_none() {
                this.bind(arm, subject, at);
            }
            let value = this.value(arm.value);
            // Release the bindings at the end of the arm. That concerns only those that were assigned an
            // object, because the subject keeps its own payloads alive.
            let mark = this.held.len();
            for (_, local) in bindings(arm) {
                this.hold_local(local);
            }
            this.release_to(mark, at);
            value
        });
        Arm { condition, then }
    }

    fn pattern_test(&mut self, pattern: &Pattern, subject: Operand, at: ExprId) -> Option<Condition> {
        let reference = match pattern {
            Pattern::Wildcard => return None,
            Pattern::Literals(set) => return Some(self.test(true, |this| this.is_one_of(subject, set, at))),
            Pattern::Named { reference, .. } => *reference,
        };
        Some(match &self.resolution.targets[reference] {
            Target::Variants(variants) => {
                let mut parts: Vec<_> =
                    variants.iter().map(|&variant| self.is_variant(subject, variant, at)).collect();
                if parts.len() == 1 { parts.remove(0) } else { Condition::Any { parts, assigns: Vec::new() } }
            }
            _ => {
                let name = self.body.references[reference].path[0];
                self.test(true, |this| this.compute(Op::IsType(name), &[subject], at))
            }
        })
    }

    fn is_variant(&mut self, subject: Operand, variant: VariantId, at: ExprId) -> Condition {
        self.test(true, |this| this.compute(Op::IsVariant(variant), &[subject], at))
    }

    fn bind(&mut self, arm: &MatchArm, subject: Operand, at: ExprId) {
        let Pattern::Named { reference, .. } = arm.pattern else { return };
        for (index, local) in bindings(arm) {
            let value = match &self.resolution.targets[reference] {
                Target::Variants(variants) => self.payload(subject, reference, variants, index, at),
                _ => subject,
            };
            self.declare_local(local, value, at);
        }
    }

    /// Reads the payload that a pattern binds at `index`. The pattern may take records of several enums,
    /// which can keep that field in different places. Then the variant has to be tested again.
    fn payload(
        &mut self,
        subject: Operand,
        pattern: ReferenceId,
        variants: &[VariantId],
        index: usize,
        at: ExprId,
    ) -> Operand {
        let usual = self.payload_index(pattern, variants[0], index);
        let mut others = Vec::new();
        for &variant in variants {
            let place = self.payload_index(pattern, variant, index);
            if place != usual {
                others.push((variant, place));
            }
        }
        let load = |this: &mut Self, place: usize| this.load(Op::Payload(place as u32), &[subject], at);
        if others.is_empty() {
            return load(self, usual);
        }
        self.if_value(|this| {
            let arm = |(variant, place)| Arm {
                condition: this.is_variant(subject, variant, at),
                then: this.value_branch(at, |this| load(this, place)),
            };
            (others.into_iter().map(arm).collect(), this.value_branch(at, |this| load(this, usual)))
        })
    }
}
