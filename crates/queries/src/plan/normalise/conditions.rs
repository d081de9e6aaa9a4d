//! Lowers the tests of ifs and loops. `&&`, `||` and `!` become the structure of a [`Condition`], and need no
//! Bool values. A test of a promoted variable sets that variable's flag, and branches on it.

use hako_base::{BinaryOp, Literal, Op, Site, UnaryOp};
use hako_hir::body::{Expr, ExprId, LogicalOp, site_of};
use hako_joinir::{Condition, Effect, Operand, Step};
use smallvec::{SmallVec, smallvec};

use super::Normaliser;
use crate::plan::envs::FlagTest;

/// Where a part, such as `b` in `a && b`, stands in its whole condition. That decides how its temporaries are
/// kept alive.
#[derive(Clone, Copy)]
pub(super) struct Position {
    /// The first part always runs, so its temporaries exist on every later path.
    pub(super) is_first: bool,
    pub(super) is_last: bool,
    /// If the temporaries end with the condition, the mark from before it. `None` if they last to the end of
    /// an enclosing statement.
    pub(super) releases_to: Option<usize>,
}

impl Normaliser<'_> {
    /// The test of an `if` or loop, whose temporaries are released once it is decided.
    pub(super) fn full_condition(&mut self, id: ExprId) -> Condition {
        let mark = self.held.len();
        let position = Position { is_first: true, is_last: true, releases_to: Some(mark) };
        let (mut condition, declarations) =
            self.with_temporaries(id, None, |this| this.condition(id, true, position));
        self.held.truncate(mark);
        if !declarations.is_empty() {
            condition.prepend(declarations);
        }
        condition
    }

    /// A condition that holds if the truth of the expression is `expected`.
    pub(super) fn condition(&mut self, id: ExprId, expected: bool, position: Position) -> Condition {
        let (start, mark) = (self.steps.len(), self.held.len());
        let (value, expected) = match (self.conditions.test(id), &self.body.exprs[id]) {
            (Some(test), _) => (self.flag(test), expected == test.test.flag_if_true),
            (None, &Expr::Unary(UnaryOp::Not, operand)) => {
                return self.condition(operand, !expected, position);
            }
            (None, &Expr::Logical(op @ (LogicalOp::And | LogicalOp::Or), ..)) => {
                return self.chain(id, op, expected, position);
            }
            (None, _) => (self.value(id), expected),
        };
        // The temporaries must live until the whole condition is decided, and any part may be the one that
        // decides it. So each part ends in a release of all so far, and the last one that runs is what
        // counts.
        let ends_here = position.is_last && position.releases_to.is_some();
        if ends_here {
            self.forget(value);
        }
        if let Some(outer_mark) = position.releases_to {
            self.release_since(outer_mark, id);
        }
        if !position.is_first && !ends_here {
            self.hold_past_branch(mark);
        }
        Condition::Test { steps: self.steps.split_off(start), value, expected, site: site_of(id) }
    }

    fn chain(&mut self, id: ExprId, op: LogicalOp, expected: bool, position: Position) -> Condition {
        // `a && b && c` is `(a && b) && c`. Going left gathers the operands from the last to the first. A
        // promoted test stays one operand, even if it is such a chain itself.
        let mut operands: SmallVec<[ExprId; 4]> = smallvec![id];
        while let Some(&leftmost) = operands.last()
            && let Expr::Logical(inner, left, right) = self.body.exprs[leftmost]
            && inner == op
            && self.conditions.test(leftmost).is_none()
        {
            operands.pop();
            operands.extend([right, left]);
        }
        let (parts, assigns) = self.construct(|this| {
            let part = |(index, &operand): (usize, &ExprId)| {
                let (is_first, is_last) =
                    (position.is_first && index == 0, position.is_last && index + 1 == operands.len());
                this.condition(operand, expected, Position { is_first, is_last, ..position })
            };
            operands.iter().rev().enumerate().map(part).collect()
        });
        // Negating the parts turns "all" into "any", and the other way round.
        if (op == LogicalOp::And) == expected {
            Condition::All { parts, assigns }
        } else {
            Condition::Any { parts, assigns }
        }
    }

    /// Sets a promoted variable's flag, and gives it. It is computed where the source has the test and with
    /// the source's own comparison, so promoting cannot change what the program does.
    fn flag(&mut self, FlagTest { subject, flag, test }: &FlagTest) -> Operand {
        let outcome = if test.set.is_empty() {
            let comparison = self.value(test.expr);
            if test.flag_if_true {
                comparison
            } else {
                self.compute(Op::Unary(UnaryOp::Not), &[comparison], test.expr)
            }
        } else {
            self.is_one_of(Operand::Variable(self.variable(*subject)), &test.set, test.expr)
        };
        self.assign(*flag, outcome);
        Operand::Variable(*flag)
    }

    pub(super) fn is_one_of(&mut self, subject: Operand, set: &[Literal], at: ExprId) -> Operand {
        let mut operands: SmallVec<[Operand; 4]> = smallvec![subject];
        operands.extend(set.iter().map(|&literal| self.constant(literal, at)));
        self.compute(if set.len() == 1 { Op::Binary(BinaryOp::Equal) } else { Op::OneOf }, &operands, at)
    }

    /// A test of the value that `lower` computes, which is not held.
    pub(super) fn test(&mut self, expected: bool, lower: impl FnOnce(&mut Self) -> Operand) -> Condition {
        let start = self.steps.len();
        let value = lower(self);
        self.forget(value);
        let steps = self.steps.split_off(start);
        let site = match steps.last() {
            Some(&Step::Effect(Effect::Compute { site, .. })) => site,
            _ => Site::hidden(),
        };
        Condition::Test { steps, value, expected, site }
    }

    pub(super) fn equals(&mut self, value: Operand, literal: Literal, at: ExprId) -> Condition {
        self.test(true, |this| this.is_one_of(value, &[literal], at))
    }
}
