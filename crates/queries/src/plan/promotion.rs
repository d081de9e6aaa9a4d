//! Finds the body locals to *promote*.
//!
//! Scanners classify a character and branch on the answer, as in `local pos = digits.indexOf(ch)` followed by
//! `if pos < 0 { break }`. Promoting `pos` splits it into two carriers: a *flag* for the outcome of that
//! test, and its value. That shows the optimiser the classification as a fact of the loop.
//!
//! A promotion never changes behaviour. The flag is computed where the source tests, by the source's own
//! comparison, so it does not matter whether `indexOf` is the built-in one.

use hako_base::{BinaryOp, Literal, UnaryOp};
use hako_builtins::{EntryId, Owner, StringId};
use hako_hir::body::{Body, Expr, ExprId, LocalId, LogicalOp, Loop};
use hako_mir::PromotionKind;
use smallvec::SmallVec;

use crate::plan::walk::{
    as_builtin_call, as_int, as_literal, as_local, as_substring, branches, own_exprs, statements,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Promotion {
    pub local: LocalId,
    pub kind: PromotionKind,
    pub tests: Vec<PromotedTest>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PromotedTest {
    pub expr: ExprId,
    /// What the flag is when `expr` is true.
    pub flag_if_true: bool,
    /// Trim's literals; empty for DigitPos.
    pub set: Vec<Literal>,
}

/// In the order of declaration.
pub(crate) fn find_promotions(body: &Body, node: &Loop) -> Vec<Promotion> {
    let mut candidates: Vec<_> = own_exprs(body, node).filter_map(|expr| candidate(body, expr)).collect();
    if candidates.is_empty() {
        return candidates;
    }
    candidates.sort_unstable_by_key(|candidate| candidate.local);

    let mut finder = TestFinder { body, candidates };
    for expr in own_exprs(body, node) {
        match *expr {
            Expr::If { arms, .. } => {
                let breaks = branches(body, expr)
                    .flat_map(|block| statements(body, block))
                    .any(|statement| matches!(statement, Expr::Break(_)));
                // The list holds tests and blocks in turn.
                for &test in body.list(arms).iter().step_by(2) {
                    finder.condition(test, breaks);
                }
            }
            Expr::Conditional { test, .. } => finder.condition(test, false),
            _ => {}
        }
    }
    finder.candidates.retain(|candidate| !candidate.tests.is_empty());
    finder.candidates
}

fn candidate(body: &Body, expr: &Expr) -> Option<Promotion> {
    let Expr::Declare { local, value } = *expr else { return None };
    let value = &body.exprs[value];
    let kind = match as_builtin_call(body, value, Owner::String)? {
        _ if body.locals[local].is_assigned => return None,
        (EntryId::String(StringId::IndexOf), _) => PromotionKind::DigitPos,
        _ => as_substring(body, value).map(|_| PromotionKind::Trim)?,
    };
    Some(Promotion { local, kind, tests: Vec::new() })
}

struct TestFinder<'a> {
    body: &'a Body,
    candidates: Vec<Promotion>,
}

impl TestFinder<'_> {
    fn condition(&mut self, expr: ExprId, decides_break: bool) {
        let body = self.body;
        if let Some((local, flag_if_true)) = sign_test(body, expr) {
            self.record(local, PromotionKind::DigitPos, PromotedTest { expr, flag_if_true, set: Vec::new() });
            return;
        }
        // A comparison with a single literal hardly makes a set. It counts only if it decides a `break`.
        if let Some((local, flag_if_true, set)) =
            set_test(body, expr).filter(|(.., set)| set.len() > 1 || decides_break)
        {
            self.record(local, PromotionKind::Trim, PromotedTest { expr, flag_if_true, set: set.into_vec() });
            return;
        }
        match body.exprs[expr] {
            Expr::Unary(UnaryOp::Not, operand) => self.condition(operand, decides_break),
            Expr::Logical(LogicalOp::And | LogicalOp::Or, left, right) => {
                self.condition(left, false);
                self.condition(right, false);
            }
            _ => {}
        }
    }

    fn record(&mut self, local: LocalId, kind: PromotionKind, test: PromotedTest) {
        if let Ok(index) = self.candidates.binary_search_by_key(&local, |candidate| candidate.local)
            && self.candidates[index].kind == kind
        {
            self.candidates[index].tests.push(test);
        }
    }
}

/// Recognises a test that only asks whether an index is -1, such as `x < 0` or `x != -1`. Gives `x`, and
/// whether the test is true when something was found.
fn sign_test(body: &Body, expr: ExprId) -> Option<(LocalId, bool)> {
    use BinaryOp::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    let Expr::Binary(op, left, right) = body.exprs[expr] else { return None };
    if let Some(local) = as_local(body, left) {
        return match (op, as_int(body, right)?) {
            (Less, 0) | (LessOrEqual | Equal, -1) => Some((local, false)),
            (GreaterOrEqual, 0) | (Greater | NotEqual, -1) => Some((local, true)),
            _ => None,
        };
    }
    match (as_int(body, left)?, op) {
        (0, Greater) | (-1, GreaterOrEqual | Equal) => Some((as_local(body, right)?, false)),
        (0, LessOrEqual) | (-1, Less | NotEqual) => Some((as_local(body, right)?, true)),
        _ => None,
    }
}

/// `x == "a" || x == "b"` or `x != "a" && x != "b"`. Gives `x`, whether the test is true inside the set,
/// and the set.
fn set_test(body: &Body, mut expr: ExprId) -> Option<(LocalId, bool, SmallVec<[Literal; 4]>)> {
    let comparison = |expr| match body.exprs[expr] {
        Expr::Binary(op @ (BinaryOp::Equal | BinaryOp::NotEqual), left, right) => {
            let literal = as_literal(body, right).filter(|literal| matches!(literal, Literal::String(_)))?;
            Some((as_local(body, left)?, op == BinaryOp::Equal, literal))
        }
        _ => None,
    };
    let mut set = SmallVec::new();
    // Every comparison must have the same variable and the same operator.
    let mut expected = None;
    // A chain leans left, so this meets its comparisons from the last to the first.
    loop {
        let (last, rest) = match body.exprs[expr] {
            Expr::Logical(op, left, right) => (right, Some((op, left))),
            _ => (expr, None),
        };
        let (local, is_inside, literal) = comparison(last)?;
        if *expected.get_or_insert((local, is_inside)) != (local, is_inside) {
            return None;
        }
        set.push(literal);
        let joining_op = if is_inside { LogicalOp::Or } else { LogicalOp::And };
        match rest {
            Some((op, left)) if op == joining_op => expr = left,
            Some(_) => return None,
            None => {
                set.reverse();
                return Some((local, is_inside, set));
            }
        }
    }
}
