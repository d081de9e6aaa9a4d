//! `DomainPlan`: what kind of loop each one is, and what crosses its boundary.

use hako_base::{Id, Literal};
use hako_builtins::{ArrayId, EntryId, Owner};
use hako_hir::body::{Body, Expr, ExprId, LocalId, Loop, id_at, index_of};
use hako_joinir::{Carrier, VarId};
use hako_mir::{LoopFacts, LoopPattern};

use crate::plan::walk::{
    as_builtin_call, as_literal, as_local, as_substring, branches, origin, own_exprs, statements,
};
use crate::plan::{
    Addend, CapturedEnv, Carriers, ConditionEnv, LoopScopeShape, PerLoop, Update, UpdateEnv, variable_of,
};

#[derive(Debug, PartialEq, Eq)]
pub struct DomainPlan {
    pub pattern: LoopPattern,
    /// A carrier that the loop's test reads, and that every round moves by the same step, other than 0.
    pub counter: Option<VarId>,
    pub(crate) carriers: Vec<Carrier>,
    pub(crate) captured: Vec<VarId>,
    pub(crate) inputs: Vec<VarId>,
    pub(crate) facts: LoopFacts<VarId>,
}

pub(crate) fn domain_plans(
    body: &Body,
    shapes: &PerLoop<LoopScopeShape>,
    constants: &PerLoop<CapturedEnv>,
    carriers: &Carriers,
    conditions: &ConditionEnv,
    updates: &UpdateEnv,
) -> PerLoop<DomainPlan> {
    let plans = shapes.iter().map(|(id, shape)| {
        let captured = conditions.loops[id].captured.to_vec();
        let unchanged = shape.pinned.iter().chain(&shape.invariants).map(|&local| updates.resolve(local));
        let facts = Facts::new(body, &body.loops[id], shape, &updates.loops[id]);
        let pattern = facts.pattern();
        let update_kind = |&(variable, update): &(VarId, Update<VarId>)| Some((variable, update.kind()?));
        let promotions = carriers.loops[id].promotions();
        DomainPlan {
            pattern,
            facts: LoopFacts {
                pattern,
                updates: updates.loops[id].iter().filter_map(update_kind).collect(),
                counter: None,
                invariants: Vec::new(),
                constants: constants[id].vars.iter().map(|var| (variable_of(var.local), var.value)).collect(),
                promotions: promotions.map(|(promotion, _, value)| (value, promotion.kind)).collect(),
            },
            counter: facts.counter,
            carriers: carriers.loops[id].carriers.iter().map(|var| var.carrier).collect(),
            inputs: unchanged.filter(|variable| captured.binary_search(variable).is_err()).collect(),
            captured,
        }
    });
    plans.collect()
}

struct Facts<'a> {
    body: &'a Body,
    node: &'a Loop,
    shape: &'a LoopScopeShape,
    /// In the order of the shape's carriers.
    updates: &'a [(VarId, Update<VarId>)],
    counter: Option<VarId>,
}

impl<'a> Facts<'a> {
    fn new(
        body: &'a Body,
        node: &'a Loop,
        shape: &'a LoopScopeShape,
        updates: &'a [(VarId, Update<VarId>)],
    ) -> Self {
        // The test is lowered first, so its expressions are those from the loop's first to the test's own.
        let exprs_of_test = node.test.into_iter().flat_map(|test| node.extent.exprs.start..=index_of(test));
        let mut counter = None;
        for expr in exprs_of_test.map(id_at) {
            if let Some(local) = as_local(body, expr)
                && let Ok(index) = shape.carriers.binary_search(&local)
                && let (variable, Update::Step(step)) = updates[index]
                && step != 0
            {
                counter = Some(variable);
                break;
            }
        }
        Facts { body, node, shape, updates, counter }
    }

    /// The first that fits, from the most telling to the least.
    fn pattern(&self) -> LoopPattern {
        let exits = self.shape.exits;
        let unconditional =
            |is_exit: fn(&Expr) -> bool| self.round().filter(|statement| is_exit(statement)).count() as u32;
        if self.splits() {
            LoopPattern::SplitScan
        } else if self.returns_in_branch(|value| self.is_counter(value)) {
            LoopPattern::ScanWithInit
        } else if self
            .returns_in_branch(|value| matches!(as_literal(self.body, value), Some(Literal::Bool(_))))
        {
            LoopPattern::BoolPredicateScan
        } else if self.node.test.is_none() && exits.breaks + exits.returns > 0 {
            LoopPattern::InfiniteEarlyExit
        } else if exits.continues > unconditional(|statement| matches!(statement, Expr::Continue(_))) {
            LoopPattern::Continue
        } else if exits.breaks > unconditional(|statement| matches!(statement, Expr::Break(_))) {
            LoopPattern::Break
        } else if exits.breaks + exits.returns > 0 {
            LoopPattern::General
        } else if self.in_branches().any(|statement| self.assigns_carrier(statement)) {
            LoopPattern::IfPhi
        } else if self.counter.is_none() {
            LoopPattern::General
        } else if self.sums_constant_or_counter() {
            LoopPattern::AccumConst
        } else {
            LoopPattern::SimpleWhile
        }
    }

    /// The statements of one round, as the user wrote them. Lowering wraps the block of a `for` in another
    /// one, which declares its variable first.
    fn round(&self) -> impl Iterator<Item = &'a Expr> {
        let wrapper = &self.body.exprs[self.node.body];
        let block = match (self.node.step, wrapper) {
            (Some(_), Expr::Block { statements, .. }) => self.body.list(*statements).last().copied(),
            _ => None,
        };
        statements(self.body, block.unwrap_or(self.node.body))
    }

    /// The statements that stand directly in a block of one of the loop's ifs.
    fn in_branches(&self) -> impl Iterator<Item = &'a Expr> {
        let body = self.body;
        own_exprs(body, self.node)
            .flat_map(move |expr| branches(body, expr))
            .flat_map(move |block| statements(body, block))
    }

    fn assigns_carrier(&self, statement: &Expr) -> bool {
        matches!(statement, Expr::Assign { local, .. } if self.shape.carriers.binary_search(local).is_ok())
    }

    fn is_counter(&self, expr: ExprId) -> bool {
        as_local(self.body, expr).is_some_and(|local| self.holds_counter(local))
    }

    /// The counter itself, or a copy that this round made and never assigns, such as a `for` loop's variable.
    fn holds_counter(&self, local: LocalId) -> bool {
        let is_counter = |local| Some(variable_of(local)) == self.counter;
        let declared = &self.body.locals[local];
        let copied = declared.initialiser.and_then(|value| as_local(self.body, value));
        let is_fixed_in_round = !declared.is_assigned && !self.node.extent.is_outer(local);
        is_counter(local) || is_fixed_in_round && copied.is_some_and(is_counter)
    }

    fn returns_in_branch(&self, fits: impl Fn(ExprId) -> bool) -> bool {
        self.counter.is_some()
            && self.shape.exits.returns > 0
            && self
                .in_branches()
                .any(|statement| matches!(*statement, Expr::Return(Some(value)) if fits(value)))
    }

    /// Whether the loop pushes a substring that begins at a carried position other than the counter, as in
    /// `parts.push(s.substring(start, i))`.
    fn splits(&self) -> bool {
        let body = self.body;
        own_exprs(body, self.node).any(|expr| {
            let Some((EntryId::Array(ArrayId::Push), &[piece])) = as_builtin_call(body, expr, Owner::Array)
            else {
                return false;
            };
            let Some(&[start, _]) = as_substring(body, origin(body, piece)) else { return false };
            !self.is_counter(start)
                && as_local(body, start)
                    .is_some_and(|local| self.shape.carriers.binary_search(&local).is_ok())
        })
    }

    fn sums_constant_or_counter(&self) -> bool {
        let is_counter = |variable: VarId| {
            // The variables that promotions add come after the body's own.
            let is_promoted = variable.index() >= self.body.locals.len();
            !is_promoted && self.holds_counter(id_at(variable.index() as u32))
        };
        self.updates.iter().any(|&(variable, update)| match update {
            Update::Step(step) => step != 0 && Some(variable) != self.counter,
            Update::Accumulation(Addend::Constant(_)) => true,
            Update::Accumulation(Addend::Variable(added)) => is_counter(added),
            _ => false,
        })
    }
}
