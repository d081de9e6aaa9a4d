//! The rules for match arms and their patterns.

use super::{
    atoms::{at_keyed_brace, literal, negative_literal},
    brace_list, comma_list,
    expressions::expression,
    name,
    statements::{block_expression, condition},
};
use crate::{SyntaxKind::*, parser::Parser};

pub(super) fn match_arms(p: &mut Parser<'_>) {
    brace_list(p, "a pattern", |kind| kind.is_literal() || matches!(kind, Name | Minus), arm);
}

fn arm(p: &mut Parser<'_>) {
    let marker = p.start();
    pattern(p);
    if p.eat(IfKw) {
        condition(p);
    }
    if !p.expect(FatArrow) {
        p.finish(p.start(), ErrorExpr);
    } else if p.at(LBrace) && !at_keyed_brace(p) {
        block_expression(p);
    } else {
        expression(p);
    }
    p.finish(marker, MatchArm);
}

fn pattern(p: &mut Parser<'_>) {
    let marker = p.start();
    let kind = if !p.at(Name) {
        signed_literal(p);
        while p.eat(Pipe) {
            signed_literal(p);
        }
        LiteralPattern
    } else if p.text() == "_" {
        p.bump();
        WildcardPattern
    } else {
        named_pattern(p);
        NamedPattern
    };
    p.finish(marker, kind);
}

fn signed_literal(p: &mut Parser<'_>) {
    if p.kind().is_literal() {
        literal(p);
    } else if p.at(Minus) && matches!(p.nth(1).kind, Int | Float) {
        negative_literal(p);
    } else if p.eat(Minus) {
        p.expected("a number");
    } else {
        p.expected("a literal");
    }
}

fn named_pattern(p: &mut Parser<'_>) {
    p.bump();
    if p.eat(ColonColon) {
        name(p);
    }
    if p.at(LParen) {
        comma_list(p, RParen, |kind| kind == Name, |p| _ = name(p));
    } else if p.at(LBrace) {
        if p.nth(1).kind == RBrace {
            p.error("a record pattern may not be empty", "name the variant's fields, or remove the braces");
        }
        comma_list(p, RBrace, |kind| kind == Name, record_binding);
    }
}

fn record_binding(p: &mut Parser<'_>) {
    let marker = p.start();
    if name(p) {
        if p.eat(Colon) {
            name(p);
        }
        p.finish(marker, RecordBinding);
    }
}
