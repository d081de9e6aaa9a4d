//! Lowers a `match` to one `if`, with an arm for each pattern, and `guard let` likewise.

use hako_base::{Literal, Op, VariantId};
use hako_hir::Target;
use hako_hir::body::{ExprId, LocalId, Match, MatchArm, Pattern, ReferenceId};
use hako_joinir::{Arm, Condition, Operand, Step, VarId};

use super::Normaliser;
use super::conditions::Position;

/// A pattern as code.
#[derive(Default)]
struct Destructuring {
    /// All of these hold if the pattern fits. Each reads the payloads that the one before has shown to be there,
    /// since inference knows a payload's type best straight after the test of its variant.
    tests: Vec<Condition>,
    /// The reads of payloads that follow the last test.
    last_reads: Vec<Step>,
    bindings: Vec<(LocalId, Operand)>,
}

impl Normaliser<'_> {
    pub(super) fn match_value(&mut self, node: &Match, at: ExprId) -> Operand {
        let subject = self.value(node.subject);
        // The arms up to the first plain `_` have tests. That one is the `else`.
        let has_test = |arm: &&MatchArm| arm.pattern != Pattern::Wildcard || arm.guard.is_some();
        let tested = node.arms.iter().take_while(has_test).count();
        let otherwise = |this: &mut Self| match node.arms.get(tested) {
            Some(arm) => this.marked_value(arm.value),
            None => this.compute(Op::NoMatch, &[subject], at),
        };
        if tested == 0 {
            return otherwise(self);
        }

        // A guard may assign a variable that its pattern binds, and the arm must see the new value. Only
        // outer variables of the `if` are passed from a condition to its branch, so it is declared before the
        // `if`.
        for local in node.arms.iter().filter(|arm| arm.guard.is_some()).flat_map(|arm| arm.pattern.bindings())
        {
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
        let mut pattern = Destructuring::default();
        let (parts, assigns) = self.construct(|this| {
            this.destructure(&arm.pattern, subject, &mut pattern, at);
            let guard = arm.guard.map(|guard| {
                let start = this.steps.len();
                this.bind(&mut pattern, at);
                let binding_steps = this.steps.split_off(start);
                let mut condition = this.condition(
                    guard,
                    true,
                    Position { is_first: false, is_last: true, releases_to: None },
                );
                condition.prepend(binding_steps);
                condition
            });
            Vec::from_iter(pattern.tests.drain(..).chain(guard))
        });

        let then = self.value_branch(at, |this| {
            if arm.guard.is_none() {
                this.bind(&mut pattern, at);
            }
            let value = this.marked_value(arm.value);
            // Release the bindings at the end of the arm. That concerns only those that were assigned an
            // object, because the subject keeps its own payloads alive.
            let mark = this.held.len();
            for local in arm.pattern.bindings() {
                this.hold_local(local);
            }
            this.release_to(mark, at);
            value
        });
        Arm { condition: all_of(parts, assigns), then }
    }

    /// ```text
    ///  local x = null
    ///  if the pattern fits { x = its payload } else { the `else` block; x = raise a MatchError }
    /// ```
    ///
    /// The last assignment never happens. It keeps the null out of the type that inference finds for `x`.
    pub(super) fn guard_let(&mut self, node: &Match, at: ExprId) {
        let subject = self.value(node.subject);
        let (fitting, else_block) = (&node.arms[0].pattern, node.arms[1].value);
        if fitting.takes_every_value() {
            return;
        }
        for local in fitting.bindings() {
            let null = self.constant(Literal::Null, at);
            self.declare(self.variable(local), null);
        }
        self.push_if(|this| {
            let mut pattern = Destructuring::default();
            this.destructure(fitting, subject, &mut pattern, at);
            let condition = all_of(std::mem::take(&mut pattern.tests), Vec::new());
            let then = this.statement_branch(|this| this.bind(&mut pattern, at));
            let otherwise = this.statement_branch(|this| {
                this.statement(else_block);
                let never = this.compute(Op::NoMatch, &[subject], at);
                fitting.bindings().for_each(|local| this.declare_local(local, never, at));
            });
            (vec![Arm { condition, then }], Some(otherwise))
        });
    }

    /// Adds to `found` what it takes to test `subject` against the pattern, and to bind its variables.
    fn destructure(&mut self, pattern: &Pattern, subject: Operand, found: &mut Destructuring, at: ExprId) {
        let mut test = match *pattern {
            Pattern::Wildcard => return,
            Pattern::Binding(local) => return found.bindings.push((local, subject)),
            Pattern::Literals(ref set) => self.test(true, |this| this.is_one_of(subject, set, at)),
            Pattern::Named { reference, .. } => self.name_test(reference, subject, at),
        };
        test.prepend(std::mem::take(&mut found.last_reads));
        found.tests.push(test);

        let Pattern::Named { reference, ref payloads } = *pattern else { return };
        let start = self.steps.len();
        let used = payloads.iter().enumerate().filter(|(_, payload)| **payload != Pattern::Wildcard);
        let read = |(index, payload)| match &self.resolution.targets[reference] {
            Target::Variants(variants) => (payload, self.payload(subject, reference, variants, index, at)),
            _ => (payload, subject),
        };
        let values: Vec<_> = used.map(read).collect();
        found.last_reads = self.steps.split_off(start);
        for (payload, value) in values {
            self.destructure(payload, value, found, at);
        }
    }

    fn bind(&mut self, pattern: &mut Destructuring, at: ExprId) {
        self.steps.append(&mut pattern.last_reads);
        for &(local, value) in &pattern.bindings {
            self.declare_local(local, value, at);
        }
    }

    /// The test for the variant or type that a pattern names.
    fn name_test(&mut self, reference: ReferenceId, subject: Operand, at: ExprId) -> Condition {
        match &self.resolution.targets[reference] {
            Target::Variants(variants) => {
                let mut parts: Vec<_> =
                    variants.iter().map(|&variant| self.is_variant(subject, variant, at)).collect();
                if parts.len() == 1 { parts.remove(0) } else { Condition::Any { parts, assigns: Vec::new() } }
            }
            _ => {
                let name = self.body.references[reference].path[0];
                self.test(true, |this| this.compute(Op::IsType(name), &[subject], at))
            }
        }
    }

    pub(super) fn is_variant(&mut self, subject: Operand, id: VariantId, at: ExprId) -> Condition {
        let variant = &self.resolution.symbols.variants[id];
        let op = match self.resolution.result_patterns.filter(|_| variant.is_result()) {
            Some(result) => Op::CallBuiltin(if variant.name == "Ok" { result.is_ok } else { result.is_err }),
            None => Op::IsVariant(id),
        };
        self.test(true, |this| this.compute(op, &[subject], at))
    }

    /// What reads the payload that a pattern lists at `index`, from a value of this variant.
    fn payload_op(&self, pattern: ReferenceId, variant: VariantId, index: usize) -> Op {
        match self
            .resolution
            .result_patterns
            .filter(|_| self.resolution.symbols.variants[variant].is_result())
        {
            Some(result) => Op::CallBuiltin(result.payload),
            None => Op::Payload(self.payload_index(pattern, variant, index) as u32),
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
        let usual = self.payload_op(pattern, variants[0], index);
        let mut others = Vec::new();
        for &variant in variants {
            let place = self.payload_op(pattern, variant, index);
            if place != usual {
                others.push((variant, place));
            }
        }
        let load = |this: &mut Self, place: Op| this.load(place, &[subject], at);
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

fn all_of(mut parts: Vec<Condition>, assigns: Vec<VarId>) -> Condition {
    if parts.len() == 1 { parts.remove(0) } else { Condition::All { parts, assigns } }
}
