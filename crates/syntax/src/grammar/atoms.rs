//! Expressions that need no operator: names, literals and the bracketed forms.

use super::{
    brace_list, comma_list,
    expressions::{Shape, arguments, expression, field_or_call, member_name, starts_expression},
    mistakes, params,
    patterns::match_arms,
    records,
    statements::{block, block_expression},
    ty, word,
};
use crate::{
    SyntaxKind,
    SyntaxKind::*,
    literal,
    parser::{Marker, Parser},
};

#[inline]
pub(super) fn atom(p: &mut Parser<'_>) -> Shape {
    match p.kind() {
        // Most names stand alone. Only these tokens after one can make it the start of a longer form.
        Name if !matches!(p.nth(1).kind, Name | Str | ColonColon | LBrace) => p.bump_as(NameRef),
        Name => return named(p),
        MeKw | ThisKw => p.bump(),
        LParen => return parenthesized(p),
        kind => {
            if kind.is_literal() {
                literal(p);
            } else {
                compound(p);
            }
            return Shape::Value;
        }
    }
    Shape::Name
}

/// `from P.m(…)`, `externcall "symbol"(…)`, a `check`, a form that starts with `A::b`, or else a plain name.
fn named(p: &mut Parser<'_>) -> Shape {
    let marker = p.start();
    let kind = if p.eat_contextual(&[FromKw], Name) {
        p.bump();
        if p.expect(Dot) {
            word(p);
        }
        arguments(p);
        FromCallExpr
    } else if p.eat_contextual(&[ExterncallKw], Str) {
        p.bump();
        arguments(p);
        ExternCallExpr
    } else if at_check(p) {
        p.bump_as(CheckKw);
        p.eat(Str);
        brace_list(p, "a condition", starts_expression, check_item);
        CheckExpr
    } else {
        p.bump_as(NameRef);
        if !p.eat(ColonColon) {
            return Shape::Name;
        }
        member_name(p);
        if !records::at_fields(p, 0) {
            return field_or_call(p, marker);
        }
        records::fields(p);
        RecordExpr
    };
    p.finish_expr(marker, kind);
    Shape::Value
}

/// At `check "name"` or `check {`. In `if check { … }` the word is a variable, unless a label follows.
fn at_check(p: &Parser<'_>) -> bool {
    let has_label = || p.nth(2).kind == Str && p.nth(3).kind == Colon;
    p.text() == "check"
        && match p.next_on_line() {
            Str => true,
            LBrace => has_label() || !p.is_before_body() && !records::at_fields(p, 1),
            _ => false,
        }
}

fn check_item(p: &mut Parser<'_>) {
    let marker = p.start();
    if p.at(Str) && p.nth(1).kind == Colon {
        p.bump();
        p.bump();
    }
    expression(p);
    if p.at(Colon) {
        p.error("a label must be a string", "write `\"label\": condition`");
    }
    p.finish(marker, CheckItem);
}

fn parenthesized(p: &mut Parser<'_>) -> Shape {
    let mut shape = Shape::Value;
    p.bracketed(|p| {
        let (marker, opener) = (p.start(), p.position());
        p.bump();
        shape = expression(p);
        let mut kind = ParenExpr;
        if p.at(Eq) {
            if shape != Shape::Name {
                let hint = "to compare, write `==`; to assign, use a statement of its own";
                p.error("only a variable can be assigned inside an expression", hint);
            }
            p.bump();
            expression(p);
            (kind, shape) = (AssignExpr, Shape::Value);
        }
        p.close(opener, RParen);
        p.finish_expr(marker, kind);
    });
    shape
}

/// An array, map, block, `new`, closure or `match`. Anything else is reported.
fn compound(p: &mut Parser<'_>) {
    let marker = p.start();
    let kind = match p.kind() {
        Minus if at_smallest_integer(p) => return negative_literal(p),
        LBracket => {
            comma_list(p, RBracket, starts_expression, |p| _ = expression(p));
            ArrayExpr
        }
        PercentBrace => {
            entries(p, FatArrow);
            MapExpr
        }
        LBrace if at_keyed_brace(p) || p.nth(1).kind == RBrace => {
            entries(p, Colon);
            MapExpr
        }
        LBrace => return block_expression(p),
        NewKw => {
            p.bump();
            ty(p);
            arguments(p);
            NewExpr
        }
        FnKw => return closure(p, marker),
        MatchKw => {
            p.bump();
            p.before_body(|p| p.nested(|p| _ = expression(p)));
            match_arms(p);
            MatchExpr
        }
        _ => return mistakes::not_an_expression(p),
    };
    p.finish_expr(marker, kind);
}

pub(super) fn closure(p: &mut Parser<'_>, marker: Marker) {
    p.bump();
    if p.at(LParen) {
        params(p);
    }
    block(p);
    p.finish_expr(marker, ClosureExpr);
}

/// At `{ key:`, which starts a map rather than a block.
pub(super) fn at_keyed_brace(p: &Parser<'_>) -> bool {
    p.at(LBrace) && is_key(p.nth(1).kind) && p.nth(2).kind == Colon
}

fn is_key(kind: SyntaxKind) -> bool {
    kind.is_word() || kind == Str
}

/// The bracketed entries of a map, with `separator` between each key and its value.
fn entries(p: &mut Parser<'_>, separator: SyntaxKind) {
    comma_list(p, RBrace, is_key, |p| entry(p, separator));
}

pub(super) fn entry(p: &mut Parser<'_>, separator: SyntaxKind) {
    if !is_key(p.kind()) {
        return p.unexpected("a name or a string as the key");
    }
    let marker = p.start();
    p.bump_as(if p.at(Str) { Str } else { Name });
    // After reporting a wrong separator, read it as the right one.
    if !p.expect(separator) && matches!(p.kind(), Colon | FatArrow | Eq) {
        p.bump();
    }
    expression(p);
    p.finish(marker, MapEntry);
}

/// Consumes a literal token.
#[inline]
pub(super) fn literal(p: &mut Parser<'_>) {
    // No integer that is written shorter than this can be too large.
    const SHORTEST_OVERFLOW: u32 = "0x8000000000000000".len() as u32;
    let token = p.current();
    if p.at(Int)
        && token.end - token.start >= SHORTEST_OVERFLOW
        && literal::integer(p.text(), false).is_none()
    {
        let hint = "the largest is 9223372036854775807; add `.0` to make it a Float";
        p.error("the integer is too large", hint);
    } else if p.at(Float) && p.text().parse().is_ok_and(f64::is_infinite) {
        p.error("the Float is too large", "the largest is about 1.797e308");
    }
    p.bump();
}

/// Whether `-9223372036854775808` is next. It has to be one literal, because without its sign it is too
/// large.
#[inline]
pub(super) fn at_smallest_integer(p: &Parser<'_>) -> bool {
    p.at(Minus) && p.nth(1).kind == Int && literal::integer(p.text_of(p.nth(1)), true) == Some(i64::MIN)
}

/// Consumes `-` and the number after it.
pub(super) fn negative_literal(p: &mut Parser<'_>) {
    let (marker, is_smallest) = (p.start(), at_smallest_integer(p));
    p.bump();
    if is_smallest {
        p.bump();
    } else {
        literal(p);
    }
    p.finish(marker, NegativeLiteral);
}
