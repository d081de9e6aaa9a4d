//! The rules for the top level of a file: its declarations and statements.

use super::{
    annotation, brace_list, braced, comma_list, contracts,
    directives::directive,
    expressions::expression,
    is_function_head,
    members::member,
    name, params,
    records::record_decl,
    statements::{body, statement},
    ty, type_args, types, word,
};
use crate::{
    SyntaxKind,
    SyntaxKind::*,
    parser::{Marker, Parser},
};

pub(crate) fn source_file(p: &mut Parser<'_>) {
    while !p.at(Eof) {
        p.synchronize();
        if !directive(p) && !declaration(p) {
            statement(p);
        }
    }
}

/// Parses a declaration if one is next.
pub(super) fn declaration(p: &mut Parser<'_>) -> bool {
    let marker = p.start();
    if p.eat(StaticKw) {
        if p.eat_contextual(&[BoxKw], Name) {
            box_decl(p, marker);
        } else if p.at(FunctionKw) {
            function(p, marker);
        } else if p.eat_contextual(&[ConstKw], Name) {
            table(p, marker);
        } else {
            p.expected("`box Name`, `function` or `const NAME`");
            p.finish(marker, Error);
        }
    } else if p.eat_contextual(&[BoxKw, FlowKw], Name) {
        box_decl(p, marker);
    } else if p.at(FunctionKw) || p.at(FnKw) && p.nth(1).kind == Name || is_function_head(p.rest()) {
        function(p, marker);
    } else if p.eat_contextual(&[InterfaceKw], Name) {
        p.eat_contextual(&[BoxKw], Name);
        generic_name(p);
        brace_list(p, "a method", SyntaxKind::is_word, method_signature);
        p.finish(marker, InterfaceDecl);
    } else if p.eat(EnumKw) {
        generic_name(p);
        brace_list(p, "a variant", |kind| kind == Name, variant);
        p.finish(marker, EnumDecl);
    } else if p.eat_contextual(&[GlobalKw], Name) {
        name(p);
        if p.expect(Eq) {
            expression(p);
        }
        p.finish(marker, GlobalDecl);
    } else if at_type_declaration(p) {
        type_declaration(p, marker);
    } else {
        return false;
    }
    true
}

/// At `record Name`, `brand Name` or `type Name`. In `record with { … }` the first word is a variable.
pub(super) fn at_type_declaration(p: &Parser<'_>) -> bool {
    p.next_on_line() == Name
        && p.spelled(&[RecordKw, BrandKw, TypeKw]).is_some()
        && p.text_of(p.nth(1)) != "with"
}

fn type_declaration(p: &mut Parser<'_>, marker: Marker) {
    if p.eat_spelled(&[RecordKw]) {
        return record_decl(p, marker);
    }
    let is_brand = p.text() == "brand";
    let (keyword, separator, kind) =
        if is_brand { (BrandKw, Colon, BrandDecl) } else { (TypeKw, Eq, AliasDecl) };
    p.bump_as(keyword);
    generic_name(p);
    // After reporting the wrong separator, read it as the right one.
    if p.expect(separator) || p.eat(Colon) || p.eat(Eq) {
        ty(p);
    }
    p.finish(marker, kind);
}

/// What follows `static const`.
fn table(p: &mut Parser<'_>, marker: Marker) {
    const HINT: &str = "write `static const NAME: u16[] = [1, 2]`, or use a `global`";
    name(p);
    let is_typed = p.at(Colon) && p.text_of(p.nth(1)) == "u16" && p.nth(2).kind == LBracket;
    if !is_typed {
        p.error("a `static const` must have the type `u16[]`", HINT);
    }
    annotation(p);
    if p.expect(Eq) {
        expression(p);
    }
    p.finish(marker, TableDecl);
}

pub(super) fn generic_name(p: &mut Parser<'_>) {
    name(p);
    type_args(p);
}

fn function(p: &mut Parser<'_>, marker: Marker) {
    let may_have_owner = p.at(FunctionKw);
    if !p.at(Name) {
        p.bump();
    }
    name(p);
    if may_have_owner && p.eat(Dot) {
        name(p);
    }
    function_after_name(p, marker);
}

pub(super) fn function_after_name(p: &mut Parser<'_>, marker: Marker) {
    params(p);
    annotation(p);
    contracts::function_clauses(p);
    body(p);
    p.finish(marker, Function);
}

fn box_decl(p: &mut Parser<'_>, marker: Marker) {
    generic_name(p);
    clause(p, &[FromKw], FromClause);
    clause(p, &[InterfaceKw, ImplementsKw], ImplementsClause);
    braced(p, |p| {
        if !directive(p) {
            member(p);
        }
    });
    p.finish(marker, BoxDecl);
}

fn clause(p: &mut Parser<'_>, keywords: &[SyntaxKind], kind: SyntaxKind) {
    let marker = p.start();
    if p.eat_contextual(keywords, Name) {
        types(p);
        p.finish(marker, kind);
    }
}

fn method_signature(p: &mut Parser<'_>) {
    let marker = p.start();
    word(p);
    params(p);
    annotation(p);
    p.finish(marker, MethodSignature);
}

fn variant(p: &mut Parser<'_>) {
    let marker = p.start();
    p.bump();
    let is_record = p.at(LBrace);
    if is_record || p.at(LParen) {
        if !has_payload(p) {
            p.error("a variant's brackets may not be empty", "list its payloads, or remove the brackets");
        }
        if is_record {
            brace_list(p, "a field", SyntaxKind::is_word, variant_field);
        } else {
            comma_list(p, RParen, |kind| matches!(kind, Name | VoidKw), ty);
        }
    }
    p.finish(marker, Variant);
}

/// Whether the bracket that opens here holds more than `;` and attributes.
fn has_payload(p: &Parser<'_>) -> bool {
    let mut inside = p.rest()[1..].iter().map(|token| token.kind).skip_while(|&kind| kind == Semicolon);
    match inside.next() {
        Some(RParen | RBrace) => false,
        // Attributes come first. A field follows them if there is a colon before the `}`, since no attribute
        // has one.
        Some(At) => inside.find(|kind| matches!(kind, Colon | LBrace | RBrace)) != Some(RBrace),
        _ => true,
    }
}

fn variant_field(p: &mut Parser<'_>) {
    p.bump_as(Name);
    if p.expect(Colon) {
        ty(p);
    }
}
