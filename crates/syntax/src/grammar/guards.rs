//! The statements `guard condition else { … }` and `guard let pattern = value else { … }`.
//!
//! `guard` is not reserved, so a statement that starts with it may also use a variable or call a function.

use super::{
    expressions::{expression, starts_expression},
    patterns::pattern,
    statements::block,
};
use crate::{SyntaxKind::*, brackets::continues_line, parser::Parser};

/// How far to look for the `else`, with a pair of brackets counting as one token. The bound keeps a long line
/// of calls from taking quadratic time.
const ELSE_SEARCH_LEN: usize = 1_024;

/// Parses a `guard` statement if one is next.
#[inline]
pub(super) fn guard_statement(p: &mut Parser<'_>) -> bool {
    if p.text() != "guard" || !at_guard(p) {
        return false;
    }
    let marker = p.start();
    p.bump_as(GuardKw);
    let next = p.next_on_line();
    if (next == Name || next.is_literal()) && p.eat_spelled(&[LetKw]) {
        pattern(p);
        p.expect(Eq);
    }
    expression(p);
    if !p.eat(ElseKw) {
        p.expected_token(ElseKw);
    }
    block(p);
    p.finish(marker, GuardStmt);
    true
}

fn at_guard(p: &mut Parser<'_>) -> bool {
    match p.next_on_line() {
        // These can also go on from a variable, as in `guard(x)`, `guard[0]` and `guard with { … }`.
        LParen | LBracket | Minus | LBrace => is_else_ahead(p),
        Name if p.text_of(p.nth(1)) == "with" => is_else_ahead(p),
        ElseKw => true,
        next => starts_expression(next),
    }
}

/// Whether the statement that starts here runs into an `else`.
fn is_else_ahead(p: &mut Parser<'_>) -> bool {
    let start = p.position();
    let mut position = start;
    for _ in 0..ELSE_SEARCH_LEN {
        position = p.closer_of(position).unwrap_or(position) + 1;
        let (previous, token) = (p.rest()[position - 1 - start], p.rest()[position - start]);
        match token.kind {
            ElseKw => return previous.kind != Dot,
            RBrace | Semicolon | IfKw | Eof => return false,
            _ if token.starts_line && !continues_line(previous, token) => return false,
            _ => {}
        }
    }
    false
}
