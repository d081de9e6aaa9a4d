//! Where variables and temporaries let go of their values, which weak references can observe.
//!
//! A back end frees a value after its last read. The language promises more: a variable holds its value to
//! the end of its block, and a temporary to the end of its statement. So a `Release`, which only reads, is
//! put at that end. `Normaliser::held` is the stack of what still needs one.
//!
//! A temporary that is made in one branch of an expression does not exist on the other paths, so the
//! statement's end cannot name it. It is stored in a *holder*: a nameless variable that starts as null.

use hako_base::{Literal, Op};
use hako_hir::body::{ExprId, LocalId};
use hako_joinir::{Effect, Operand, Step, VarId};

use super::Normaliser;

/// Each exit releases every value whose scope it leaves, so many exits and many variables make quadratic
/// code. A release of more values than this is left out, if the program has no weak reference that could
/// tell.
const MOST_RELEASED: usize = 128;

/// The statement, or the test of an `if` or loop, that temporaries belong to.
#[derive(Default)]
pub(super) struct Statement {
    /// `Normaliser::depth` at its start, where its holders are declared.
    depth: u32,
    holders: Vec<VarId>,
    /// The holders that the branches of the innermost choice have used. Only one branch runs, so they share
    /// them.
    pub(super) branch_holders: Vec<VarId>,
    /// The expression that is evaluated last in the statement. If that is a choice, the end of each branch is
    /// the end of the statement, so the branches can release their own temporaries and need no holders.
    pub(super) last: Option<ExprId>,
}

impl Normaliser<'_> {
    /// Runs `lower` as a statement. Also gives the declarations of the holders that it turned out to need,
    /// which the caller must put before the statement's steps.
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

    /// Stops holding a temporary that was just made, because something else, such as a variable, takes it
    /// over. Does nothing for any other operand.
    #[inline]
    pub(super) fn forget(&mut self, value: Operand) {
        self.held.pop_if(|last| *last == value && matches!(value, Operand::Value(_)));
    }

    /// Adds a `Release` of all that has been held since `mark`. It stays in `held`, for the other paths.
    pub(super) fn release_since(&mut self, mark: usize, at: ExprId) {
        if self.held.len() > mark + MOST_RELEASED && !(self.may_use_weak)() {
            return;
        }
        // A step straight after an exit cannot run, and the exit has had its own release.
        if self.held.len() > mark && !matches!(self.steps.last(), Some(Step::Exit(..))) {
            let held = std::mem::take(&mut self.held);
            self.perform(Op::Release, &held[mark..], at);
            self.held = held;
        }
    }

    /// As `release_since`, at the end of a scope: those values are then held no longer.
    #[inline]
    pub(super) fn release_to(&mut self, mark: usize, at: ExprId) {
        if self.held.len() > mark {
            self.release_since(mark, at);
            self.held.truncate(mark);
        }
    }

    /// Moves the temporaries since `mark`, which exist on this path only, into new holders.
    pub(super) fn hold_past_branch(&mut self, mark: usize) {
        for index in mark..self.held.len() {
            if let value @ Operand::Value(_) = self.held[index] {
                let holder = self.new_holder();
                self.assign(holder, value);
                self.held[index] = Operand::Variable(holder);
            }
        }
    }

    /// As `hold_past_branch`, at the end of one branch of a choice, reusing the holders of the earlier
    /// branches. If each arm of a `match` had its own, the PHIs after it would grow with the square of the
    /// number of arms.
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
