//! How a loop changes a carrier.

use hako_hir::body::{Body, Expr, ExprId, LocalId};
use hako_mir::{BinaryOp, Literal};

use crate::CapturedEnv;
use crate::walk::{as_int, as_literal, as_local, as_substring, origin};

/// Over variables of type `V`: the body's at first, and the plan's once `UpdateEnv` has resolved them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update<V> {
    /// `v = v + 1`
    Step(i64),
    /// `v = v + x`
    Accumulation(Addend<V>),
    /// `v = v * base + digit`
    NumberAccumulation {
        base: i64,
        digit: Addend<V>,
    },
    /// `s = s + ch`
    StringAppend(Addend<V>),
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addend<V> {
    /// A literal, or a captured variable.
    Constant(Literal),
    Variable(V),
    /// Anything more complex, which is computed into a temporary first.
    Temporary,
}

impl<V> Update<V> {
    pub(crate) fn map<W>(self, variable: impl FnOnce(V) -> W) -> Update<W> {
        let resolve = |addend| match addend {
            Addend::Constant(value) => Addend::Constant(value),
            Addend::Variable(old) => Addend::Variable(variable(old)),
            Addend::Temporary => Addend::Temporary,
        };
        match self {
            Update::Step(step) => Update::Step(step),
            Update::Accumulation(addend) => Update::Accumulation(resolve(addend)),
            Update::NumberAccumulation { base, digit } => {
                Update::NumberAccumulation { base, digit: resolve(digit) }
            }
            Update::StringAppend(addend) => Update::StringAppend(resolve(addend)),
            Update::Other => Update::Other,
        }
    }
}

impl Update<LocalId> {
    /// What two assignments to one carrier have in common.
    pub(crate) fn join(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Update::Step(_) | Update::Accumulation(_), Update::Step(_) | Update::Accumulation(_)) => {
                Update::Accumulation(Addend::Temporary)
            }
            (Update::StringAppend(_), Update::StringAppend(_)) => Update::StringAppend(Addend::Temporary),
            _ => Update::Other,
        }
    }
}

/// The kind of `carrier = value`.
pub(crate) fn classify(
    body: &Body,
    captured: &CapturedEnv,
    carrier: LocalId,
    value: ExprId,
) -> Update<LocalId> {
    let Expr::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, right) = body.exprs[value] else {
        return Update::Other;
    };
    let is_carrier = |expr| as_local(body, expr) == Some(carrier);
    let is_add = op == BinaryOp::Add;

    if let Expr::Binary(BinaryOp::Multiply, scaled, base) = body.exprs[left]
        && let Addend::Constant(Literal::Int(base)) = addend(body, captured, base)
        && is_add
        && is_carrier(scaled)
    {
        return Update::NumberAccumulation { base, digit: addend(body, captured, right) };
    }

    // In `v + a + b` the carrier is at the bottom left.
    let mut first = left;
    while let Expr::Binary(BinaryOp::Add | BinaryOp::Subtract, further_left, _) = body.exprs[first] {
        first = further_left;
    }
    if !is_carrier(first) {
        return Update::Other;
    }
    let added = if first == left && is_add { addend(body, captured, right) } else { Addend::Temporary };
    let starts_as_text = body.locals[carrier].initialiser.is_some_and(|initial| is_text(body, initial));
    match as_int(body, right) {
        _ if is_add && (starts_as_text || is_text(body, right)) => Update::StringAppend(added),
        Some(step) if first == left => Update::Step(if is_add { step } else { step.wrapping_neg() }),
        _ => Update::Accumulation(added),
    }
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

fn is_text(body: &Body, expr: ExprId) -> bool {
    let origin = origin(body, expr);
    matches!(origin, Expr::Literal(Literal::String(_))) || as_substring(body, origin).is_some()
}
