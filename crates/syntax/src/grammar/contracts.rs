//! The clauses that state what code needs and promises. They are parsed, and nothing checks or runs them.

use super::{
    expressions::{expression, starts_expression},
    name, ty, word,
};
use crate::{SyntaxKind::*, parser::Parser};

/// Any `requires`, `ensures` and `uses` clauses between a function's heading and its body.
#[inline]
pub(super) fn function_clauses(p: &mut Parser<'_>) {
    while p.at(Name) {
        let marker = p.start();
        if p.eat_spelled(&[RequiresKw, EnsuresKw]) {
            promise(p);
        } else if p.eat_spelled(&[UsesKw]) {
            while name(p) && p.eat(Comma) {}
        } else {
            return;
        }
        p.finish(marker, Contract);
    }
}

fn promise(p: &mut Parser<'_>) {
    if p.at(LBrace) {
        return p.expected("a condition");
    }
    p.before_body(|p| _ = expression(p));
}

/// Parses `invariant condition` if that is next, and not a field or method called `invariant`.
pub(super) fn invariant(p: &mut Parser<'_>) -> bool {
    if p.text() != "invariant" || !starts_expression(p.next_on_line()) || at_method(p) {
        return false;
    }
    let marker = p.start();
    p.bump_as(InvariantKw);
    expression(p);
    p.finish(marker, Contract);
    true
}

/// Whether the current word is followed by parentheses, and those by the rest of a method's heading.
fn at_method(p: &mut Parser<'_>) -> bool {
    if p.nth(1).kind != LParen {
        return false;
    }
    let Some(closer) = p.closer_of(p.position() + 1) else { return true };
    let after = p.rest()[closer + 1 - p.position()];
    matches!(after.kind, LBrace | Colon) || matches!(p.text_of(after), "requires" | "ensures" | "uses")
}

/// Parses `transition E::A -> E::B by method` if that is next.
pub(super) fn transition(p: &mut Parser<'_>) -> bool {
    let marker = p.start();
    if !matches!(p.nth(2).kind, ColonColon | Dot | Minus) || !p.eat_contextual(&[TransitionKw], Name) {
        return false;
    }
    state(p);
    if p.at(Minus) && p.nth(1).kind == Gt {
        p.bump();
        p.bump();
        state(p);
        if p.eat_spelled(&[ByKw]) {
            word(p);
        } else {
            p.expected("`by` and a method");
        }
    } else {
        p.expected("`->`");
    }
    p.finish(marker, Contract);
    true
}

fn state(p: &mut Parser<'_>) {
    ty(p);
    if p.expect(ColonColon) {
        name(p);
    }
}
