//! Where variables and temporaries let go of their values, which weak references can observe.
//!
//! A variable holds its value to the end of its block, and a temporary to the end of its statement. Each
//! gets a `Release` there, unless it cannot be an object.

use hako_base::{Literal, Op};
use hako_hir::body::{ExprId, LocalId};
use hako_joinir::{Effect, Operand, Step, VarId};

use super::Normaliser;

/// Each exit releases all that it leaves, which is quadratic. A release of more values than this is left out
/// unless a weak reference could tell.
const MOST_RELEASED: usize = 128;

/// The statement, or the test of an `if` or loop, that temporaries belong to.
#[derive(Default)]
pub(super) struct Statement {
    depth: u32,
    /// Variables for those of its temporaries that are made on only some paths.
    holders: Vec<VarId>,
    /// Those that the branches of the innermost choice have used. Only one branch runs, so they share them.
    pub(super) branch_holders: Vec<VarId>,
    /// The expression that nothing follows in it. A branch of that can let go at its own end.
    pub(super) last: Option<ExprId>,
}

impl Normaliser<'_> {
    /// Runs `lower` as a statement. Also gives the steps that must come before those it added.
    pub(super) fn with_temporaries<T>(
        &mut self,
        at: ExprId,
        last: Option<ExprId>,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> (T, Vec<Step>) {
        let inner = Statement { depth: self.depth, last, ..Statement::default() };
        let outer = std::mem::replace(&mut self.statement, inner);
        let lowered = lower(self);
        let holders = std::mem::replace(&mut self.statement, outer).holders;
        if holders.is_empty() {
            return (lowered, Vec::new());
        }
        let start = self.steps.len();
        let value = self.constant(Literal::Null, at);
        self.steps
            .extend(holders.into_iter().map(|variable| Step::Effect(Effect::Declare { variable, value })));
        (lowered, self.steps.split_off(start))
    }

    /// Runs `lower` as a statement, and releases its temporaries.
    #[inline]
    pub(super) fn full_statement<T>(
        &mut self,
        at: ExprId,
        last: Option<ExprId>,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (start, mark) = (self.steps.len(), self.held.len());
        let (lowered, declarations) = self.with_temporaries(at, last, lower);
        if !declarations.is_empty() {
            self.steps.splice(start..start, declarations);
        }
        self.release_to(mark, at);
        lowered
    }

    pub(super) fn hold_local(&mut self, local: LocalId) {
        if self.body.locals[local].may_hold_object {
            self.held.push(Operand::Variable(self.variable(local)));
        }
    }

    /// For a temporary that was just made, when something else takes over holding it.
    #[inline]
    pub(super) fn forget(&mut self, value: Operand) {
        self.held.pop_if(|last| *last == value && matches!(value, Operand::Value(_)));
    }

    /// Marks all that has been held since `mark` as needed up to here.
    pub(super) fn release_since(&mut self, mark: usize, at: ExprId) {
        if self.held.len() > mark + MOST_RELEASED && !(self.may_use_weak)() {
            return;
        }
        // Straight after an exit, which has released everything on its own path, there is nothing to mark.
        if self.held.len() > mark && !matches!(self.steps.last(), Some(Step::Exit(_))) {
            let held = std::mem::take(&mut self.held);
            self.perform(Op::Release, &held[mark..], at);
            self.held = held;
        }
    }

    #[inline]
    pub(super) fn release_to(&mut self, mark: usize, at: ExprId) {
        if self.held.len() > mark {
            self.release_since(mark, at);
            self.held.truncate(mark);
        }
    }

    /// The temporaries since `mark` exist on this path only. Moves them to variables, null on other paths,
    /// so that the statement's end can release them.
    pub(super) fn hold_past_branch(&mut self, mark: usize) {
        for index in mark..self.held.len() {
            if let value @ Operand::Value(_) = self.held[index] {
                let holder = self.new_holder();
                self.assign(holder, value);
                self.held[index] = Operand::Variable(holder);
            }
        }
    }

    /// The same at the end of one branch of a choice. With holders of its own for each arm, a `match` would
    /// need PHIs in proportion to the square of its size.
    pub(super) fn hold_past_choice(&mut self, mark: usize) {
        let mut used = 0;
        for operand in self.held.split_off(mark) {
            if let Operand::Variable(_) = operand {
                self.held.push(operand);
                continue;
            }
            if used == self.statement.branch_holders.len() {
                let holder = self.new_holder();
                self.statement.branch_holders.push(holder);
                self.held.push(Operand::Variable(holder));
            }
            self.assign(self.statement.branch_holders[used], operand);
            used += 1;
        }
    }

    fn new_holder(&mut self) -> VarId {
        let holder = self.plan.variables.push(None);
        self.declared_at.push(Some(self.statement.depth));
        self.statement.holders.push(holder);
        holder
    }
}
