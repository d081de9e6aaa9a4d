//! Tests: `&&`, `||` and `!` become structure, and a promoted test becomes its flag.

use hako_base::{BinaryOp, Literal, Op, UnaryOp};
use hako_hir::body::{Expr, ExprId, LogicalOp};
use hako_joinir::{Condition, Operand};
use smallvec::{SmallVec, smallvec};

use super::Normaliser;
use crate::plan::envs::FlagTest;

/// Where a part stands in its whole condition.
#[derive(Clone, Copy)]
pub(super) struct Position {
    /// It always runs, so its temporaries exist on every later path.
    pub(super) is_first: bool,
    pub(super) is_last: bool,
    /// If the temporaries end with the condition: how many values were held before it.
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

    /// Holds if the truth of the expression is `expected`.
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
        // Any part may be the one that decides, so each marks all temporaries so far.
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
        Condition::Test { steps: self.steps.split_off(start), value, expected }
    }

    fn chain(&mut self, id: ExprId, op: LogicalOp, expected: bool, position: Position) -> Condition {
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
        if (op == LogicalOp::And) == expected {
            Condition::All { parts, assigns }
        } else {
            Condition::Any { parts, assigns }
        }
    }

    /// Computes a promoted variable's flag, here and by the source's own comparison.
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
        Condition::Test { steps: self.steps.split_off(start), value, expected }
    }

    pub(super) fn equals(&mut self, value: Operand, literal: Literal, at: ExprId) -> Condition {
        self.test(true, |this| this.is_one_of(value, &[literal], at))
    }
}
