//! Lowers blocks, assignments, ifs and loops.

use hako_base::{Literal, LoopId, MarkRole, Op};
use hako_hir::body::{Expr, ExprId, LocalId};
use hako_joinir::{Arm, Branch, CarrierInit, IfPlan, LoopPlan, Operand, Step};

use super::Normaliser;
use super::exits::{Frame, Leave};

impl Normaliser<'_> {
    pub(super) fn statement(&mut self, id: ExprId) {
        self.mark(id);
        match self.body.exprs[id] {
            Expr::Block { statements, tail } => {
                self.block(self.body.list(statements), tail, id);
            }
            Expr::If { arms, otherwise } => self.if_statement(self.body.list(arms), otherwise),
            Expr::Loop(node) => self.loop_statement(node, id),
            Expr::Break(_) => self.leave(Leave::Break, id),
            Expr::Continue(_) => self.leave(Leave::Continue, id),
            Expr::Guarded(ref guarded) => self.guarded(guarded, id),
            Expr::Return(value) => self.full_statement(id, value, |this| {
                let result = match value {
                    Some(value) => this.last_value(value),
                    None => this.constant(Literal::Null, id),
                };
                this.leave(Leave::Return(result), id);
            }),
            Expr::Assign { local, value } => self.full_statement(id, Some(value), |this| {
                let value = this.last_value(value);
                this.assign_local(local, value, id);
            }),
            _ => {
                self.full_statement(id, Some(id), |this| this.last_value(id));
            }
        }
    }

    /// The value that ends a statement, which therefore need not be held.
    fn last_value(&mut self, id: ExprId) -> Operand {
        let value = self.value(id);
        self.forget(value);
        value
    }

    pub(super) fn assign_local(&mut self, id: LocalId, value: Operand, at: ExprId) {
        let (local, variable) = (&self.body.locals[id], self.variable(id));
        if local.is_cell() {
            return self.perform(Op::StoreCell, &[Operand::Variable(variable), value], at);
        }
        if local.may_hold_object {
            self.perform(Op::Release, &[Operand::Variable(variable)], at);
        }
        self.assign(variable, value);
    }

    /// Gives the tail's value, which the caller has to hold.
    pub(super) fn block(
        &mut self,
        statements: &[ExprId],
        tail: Option<ExprId>,
        at: ExprId,
    ) -> Option<Operand> {
        let (mark, statement) = (self.held.len(), self.marker.current);
        let value = self.rest_of_block(statements, tail, false);
        self.marker.current = statement;
        self.release_to(mark, at);
        value
    }

    /// Lowers statements up to the end of their block. A `fini` protects all that follows it, so the rest is
    /// lowered by a nested call, with `is_after_fini` set.
    fn rest_of_block(
        &mut self,
        statements: &[ExprId],
        tail: Option<ExprId>,
        is_after_fini: bool,
    ) -> Option<Operand> {
        // `local a = 1, b = 2` is one `Declare` for each variable. This is where the present such run began.
        let mut first_binding = None;
        for (index, &id) in statements.iter().enumerate() {
            self.mark(id);
            match self.body.exprs[id] {
                Expr::Fini(cleanup) => {
                    let rest = &statements[index + 1..];
                    if !is_after_fini {
                        self.declare_ahead(rest, id);
                    }
                    let value = self.protected(cleanup, id, |this| this.rest_of_block(rest, tail, true));
                    return if tail.is_some() { Some(value) } else { None };
                }
                Expr::Declare { local, .. } if self.body.locals[local].is_followed => {
                    first_binding.get_or_insert(index);
                }
                Expr::Declare { value, .. } => {
                    let bindings = &statements[first_binding.take().unwrap_or(index)..=index];
                    self.local_statement(bindings, value, is_after_fini);
                }
                Expr::Match(ref node) if node.is_guard => {
                    self.full_statement(id, None, |this| this.guard_let(node, id));
                    if !is_after_fini {
                        node.arms[0].pattern.bindings().for_each(|local| self.hold_local(local));
                    }
                }
                _ => self.statement(id),
            }
        }
        let tail = tail?;
        self.mark(tail);
        Some(self.full_statement(tail, Some(tail), |this| this.last_value(tail)))
    }

    /// Lowers `local a = f(), b = g()` as one statement, whose temporaries last until both are declared.
    /// `last` is the last initialiser, and `are_held` says that `declare_ahead` has made the variables held
    /// already.
    fn local_statement(&mut self, bindings: &[ExprId], last: ExprId, are_held: bool) {
        let body = self.body;
        let bindings = bindings.iter().filter_map(|&id| match body.exprs[id] {
            Expr::Declare { local, value } => Some((id, local, value)),
            _ => None,
        });
        self.full_statement(last, Some(last), |this| {
            for (id, local, value) in bindings.clone() {
                let operand = if value == last { this.last_value(value) } else { this.value(value) };
                this.declare_local(local, operand, id);
                // The next initialiser may leave the block, by `?` for example, and must then release this
                // too.
                if value != last {
                    this.hold_local(local);
                }
            }
        });
        if !are_held {
            for (_, local, _) in bindings {
                self.hold_local(local);
            }
        }
    }

    /// A block's variables must stay alive until its `fini` blocks have run, even those that are declared
    /// after the `fini`. So these are declared before it, as null.
    fn declare_ahead(&mut self, statements: &[ExprId], at: ExprId) {
        for &id in statements {
            let declared = match self.body.exprs[id] {
                Expr::Declare { local, .. } => vec![local],
                Expr::Match(ref node) if node.is_guard => node.arms[0].pattern.bindings().collect(),
                _ => continue,
            };
            for local in declared {
                if self.body.locals[local].may_hold_object {
                    let null = self.constant(Literal::Null, at);
                    self.declare(self.variable(local), null);
                    self.hold_local(local);
                }
            }
        }
    }

    pub(super) fn statement_branch(&mut self, lower: impl FnOnce(&mut Self)) -> Branch {
        let start = self.steps.len();
        lower(self);
        Branch { steps: self.sequence_since(start), yields: None }
    }

    /// An `if` without a value.
    pub(super) fn push_if(&mut self, lower: impl FnOnce(&mut Self) -> (Vec<Arm>, Option<Branch>)) {
        let ((arms, otherwise), assigns) = self.construct(lower);
        self.steps.push(Step::If(Box::new(IfPlan { arms, otherwise, assigns, result: None })));
    }

    fn if_statement(&mut self, arms: &[ExprId], otherwise: Option<ExprId>) {
        self.push_if(|this| {
            let arm = |pair: &[ExprId]| Arm {
                condition: this.marked_condition(pair[0]),
                then: this.statement_branch(|this| this.statement(pair[1])),
            };
            let arms = arms.chunks(2).map(arm).collect();
            (arms, otherwise.map(|block| this.statement_branch(|this| this.statement(block))))
        });
    }

    fn loop_statement(&mut self, id: LoopId, at: ExprId) {
        let (node, domain) = (&self.body.loops[id], &self.domain[id]);
        let ((test, body, step), _) = self.construct(|this| {
            for carrier in domain.carriers.iter().filter(|carrier| carrier.init != CarrierInit::FromHost) {
                this.declared_at[carrier.variable] = Some(this.depth);
            }
            // The loop gives every carrier a new value, so the constructs around it must list them all. That
            // includes one whose assignment is never lowered, as in the arguments of a call to an unknown
            // name.
            this.assigned.extend(domain.carriers.iter().map(|carrier| carrier.variable));
            let test = node.test.map(|test| this.full_condition(test));
            this.frames.push(Frame::Loop { held: this.held.len() });
            let body = this.statement_branch(|this| this.statement(node.body)).steps;
            this.frames.pop();

            let start = this.steps.len();
            this.repeat_mark(MarkRole::Round, at);
            if let Some(step) = node.step {
                this.statement(step);
            }
            // The releases after an endless loop cannot be reached, and are dropped. The values around the
            // loop must stay alive all the same, so they get a release at the end of each round.
            if node.is_endless && !this.held.is_empty() {
                this.perform(Op::Release, &this.held.clone(), at);
            }
            (test, body, this.steps.split_off(start))
        });
        let (carriers, captured, inputs) =
            (domain.carriers.clone(), domain.captured.clone(), domain.inputs.clone());
        let (facts, counter) = (domain.facts.clone(), domain.counter);
        let plan =
            LoopPlan { id, site: node.site(), carriers, captured, inputs, test, body, step, facts, counter };
        self.steps.push(Step::Loop(Box::new(plan)));
    }
}
