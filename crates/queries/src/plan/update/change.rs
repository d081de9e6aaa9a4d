//! What one assignment does to a carrier, and what several do together.

use hako_base::{BinaryOp, Literal};
use hako_hir::body::{Body, Expr, ExprId, LocalId};

use super::{Addend, Update};
use crate::plan::CapturedEnv;
use crate::plan::walk::{as_int, as_literal, as_local, as_substring, origin};

/// What a stretch of code does to one carrier. A whole round is the longest such stretch.
pub(super) type Change = Update<LocalId>;

/// The least and the most that steps add up to. `None` is no bound.
type Bounds = (Option<i64>, Option<i64>);

impl Change {
    /// The change that `carrier = value` makes, if `value` itself does not assign the carrier.
    pub(super) fn of_assignment(
        body: &Body,
        captured: &CapturedEnv,
        carrier: LocalId,
        value: ExprId,
    ) -> Change {
        let Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, right) = body.exprs[value] else {
            return Update::Other;
        };
        let is_carrier = |expr| as_local(body, expr) == Some(carrier);

        if op == BinaryOp::Add
            && let Expr::Binary(BinaryOp::Multiply, scaled, base) = body.exprs[left]
            && let Addend::Constant(Literal::Int(base)) = addend(body, captured, base)
            && is_carrier(scaled)
        {
            return Update::NumberAccumulation { base, digit: addend(body, captured, right) };
        }

        // `v + a + b` is `(v + a) + b`, so the carrier is found by going left. It does what `v += a` and
        // `v += b` do one after the other.
        let starts_as_text = body.locals[carrier].initialiser.is_some_and(|initial| is_text(body, initial));
        let mut change = Update::Unchanged;
        let mut sum = value;
        while let Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, operand) = body.exprs[sum] {
            let amount = addend(body, captured, operand);
            let step = match amount {
                Addend::Constant(Literal::Int(captured)) => Some(captured),
                _ => as_int(body, operand),
            };
            let by_operand = match (op, step) {
                (BinaryOp::Add, _) if starts_as_text || is_text(body, operand) => {
                    Update::StringAppend(amount)
                }
                (BinaryOp::Add, Some(step)) => Update::Step(step),
                (BinaryOp::Add, None) => Update::Accumulation(amount),
                (_, Some(step)) => step.checked_neg().map_or(Update::Subtraction(amount), Update::Step),
                (_, None) => Update::Subtraction(amount),
            };
            change = by_operand.then(change);
            sum = left;
        }
        if is_carrier(sum) { change } else { Update::Other }
    }

    /// Both changes happen. The result does not depend on their order.
    pub(super) fn then(self, next: Change) -> Change {
        match (self, next) {
            (Update::Unchanged, only) | (only, Update::Unchanged) => only,
            _ => match (self.bounds(), next.bounds()) {
                (Some(first), Some(second)) => add_bounds(first, second).map_or(Update::Other, from_bounds),
                _ => self.with_any_number_of(next),
            },
        }
    }

    /// One of the two changes happens.
    pub(super) fn or(self, other: Change) -> Change {
        if self == other {
            return self;
        }
        if let (Some((least, most)), Some((other_least, other_most))) = (self.bounds(), other.bounds()) {
            let least = least.zip(other_least).map(|(a, b)| a.min(b));
            let most = most.zip(other_most).map(|(a, b)| a.max(b));
            return from_bounds((least, most));
        }
        self.with_any_number_of(other)
    }

    /// The change happens any number of times, or never.
    pub(super) fn repeated(self) -> Change {
        match self.bounds() {
            _ if self == Update::Unchanged => self,
            Some((least, most)) => {
                let never_falls = least.is_some_and(|least| least >= 0);
                let never_rises = most.is_some_and(|most| most <= 0);
                from_bounds((never_falls.then_some(0), never_rises.then_some(0)))
            }
            None => self.with_any_number_of(self),
        }
    }

    /// `None` unless the change consists of steps alone.
    fn bounds(self) -> Option<Bounds> {
        match self {
            Update::Unchanged => Some((Some(0), Some(0))),
            Update::Step(step) => Some((Some(step), Some(step))),
            Update::VaryingStep { least, most } => Some((least, most)),
            _ => None,
        }
    }

    /// What is still known once the count and the operands of two changes are forgotten: their operator.
    fn with_any_number_of(self, other: Change) -> Change {
        let both = |is_of_kind: fn(Change) -> bool| is_of_kind(self) && is_of_kind(other);
        if both(|change| matches!(change, Update::StringAppend(_) | Update::Unchanged)) {
            Update::StringAppend(Addend::Several)
        } else if both(Change::only_adds) {
            Update::Accumulation(Addend::Several)
        } else if both(Change::only_subtracts) {
            Update::Subtraction(Addend::Several)
        } else {
            Update::Other
        }
    }

    fn only_adds(self) -> bool {
        matches!(self, Update::Accumulation(_)) || matches!(self.bounds(), Some((Some(0..), _)))
    }

    fn only_subtracts(self) -> bool {
        matches!(self, Update::Subtraction(_)) || matches!(self.bounds(), Some((_, Some(..=0))))
    }
}

fn from_bounds(bounds: Bounds) -> Change {
    match bounds {
        (None, None) => Update::Other,
        (Some(least), Some(most)) if least == most => Update::Step(least),
        (least, most) => Update::VaryingStep { least, most },
    }
}

/// `None` if a bound overflows.
fn add_bounds(first: Bounds, second: Bounds) -> Option<Bounds> {
    let add = |a: Option<i64>, b: Option<i64>| match a.zip(b) {
        Some((a, b)) => a.checked_add(b).map(Some),
        None => Some(None),
    };
    Some((add(first.0, second.0)?, add(first.1, second.1)?))
}

fn addend(body: &Body, captured: &CapturedEnv, expr: ExprId) -> Addend<LocalId> {
    match as_local(body, expr) {
        Some(local) => match captured.vars.binary_search_by_key(&local, |var| var.local) {
            Ok(index) => Addend::Constant(captured.vars[index].value),
            Err(_) => Addend::Variable(local),
        },
        None => as_literal(body, expr).map_or(Addend::Temporary, Addend::Constant),
    }
}

/// Whether the expression looks like a String. A wrong guess is harmless: it only chooses between a claim about
/// Strings and one about Integers.
fn is_text(body: &Body, expr: ExprId) -> bool {
    let origin = origin(body, expr);
    matches!(origin, Expr::Literal(Literal::String(_))) || as_substring(body, origin).is_some()
}
