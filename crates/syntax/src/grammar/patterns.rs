//! The rules for match arms and their patterns.

use super::{
    atoms::{at_keyed_brace, literal, negative_literal},
    brace_list, comma_list,
    expressions::expression,
    mistakes, name,
    statements::{block_expression, condition},
    word,
};
use crate::{SyntaxKind, SyntaxKind::*, parser::Parser};

pub(super) fn match_arms(p: &mut Parser<'_>) {
    brace_list(p, "a pattern", starts_pattern, arm);
}

fn starts_pattern(kind: SyntaxKind) -> bool {
    kind.is_literal() || matches!(kind, Name | Minus)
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

pub(super) fn pattern(p: &mut Parser<'_>) {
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

/// What stands for one payload. There a name alone declares a variable, and never means a variant.
fn payload_pattern(p: &mut Parser<'_>) {
    if !starts_pattern(p.kind()) {
        name(p);
    } else if p.at(Name) && p.text() != "_" && !matches!(p.nth(1).kind, LParen | LBrace | ColonColon) {
        let marker = p.start();
        p.bump();
        p.finish(marker, BindingPattern);
    } else {
        pattern(p);
    }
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
    if p.eat(ColonColon) || mistakes::dot_in_pattern(p) {
        name(p);
    }
    if p.at(LParen) {
        comma_list(p, RParen, starts_pattern, payload_pattern);
    } else if p.at(LBrace) {
        if p.nth(1).kind == RBrace {
            p.error("a record pattern may not be empty", "name the variant's fields, or remove the braces");
        }
        comma_list(p, RBrace, SyntaxKind::is_word, record_binding);
    }
}

fn record_binding(p: &mut Parser<'_>) {
    let marker = p.start();
    if p.nth(1).kind == Colon {
        if !word(p) {
            return;
        }
        p.bump();
        payload_pattern(p);
    } else if p.at(Name) {
        // The one name is both the field and the variable.
        let kind = if p.text() == "_" { WildcardPattern } else { BindingPattern };
        p.bump();
        p.finish(marker, kind);
    } else if p.kind().is_word() {
        let hint = format!("write `{}: name`", p.text());
        p.error("a reserved word cannot name a variable", &hint);
        return p.bump_as(Name);
    } else {
        return p.expected("a name");
    }
    p.finish(marker, RecordBinding);
}
