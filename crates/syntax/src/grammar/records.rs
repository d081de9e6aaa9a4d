//! Declaring a record, making one with `R { … }`, and copying one with `r with { … }`.
//!
//! `if x { … }` looks like a record's literal up to the brace. But no statement starts with `name:`, and every
//! literal does, so two more tokens tell them apart.

use super::{
    Separator, atoms::entry, brace_list, contracts, expressions::expression, items::generic_name, list, ty,
};
use crate::{
    SyntaxError, SyntaxKind,
    SyntaxKind::*,
    parser::{Marker, Parser},
};

/// What follows the word `record`.
pub(super) fn record_decl(p: &mut Parser<'_>, marker: Marker) {
    generic_name(p);
    brace_list(p, "a field", SyntaxKind::is_word, |p| {
        if !contracts::invariant(p) {
            field(p);
        }
    });
    p.finish(marker, RecordDecl);
}

fn field(p: &mut Parser<'_>) {
    if p.at(WeakKw) && p.next_on_line().is_word() {
        p.error("a record's field cannot be weak", "use a box for that");
        return p.skip_line();
    }
    if p.next_on_line() == LParen {
        p.error("a record cannot have methods", "write a function that takes the record, or use a box");
        return p.skip_line();
    }
    let marker = p.start();
    p.bump_as(Name);
    if p.eat(Colon) {
        ty(p);
    } else {
        let error = SyntaxError::new(p.previous().range(), "a record's field needs a type");
        p.report(error.with_hint(format!("write `{}: Type`", p.text_of(p.previous()))));
    }
    if p.at(Eq) {
        p.error("a record's field cannot have an initial value", "give it wherever the record is made");
        p.bump();
        expression(p);
    }
    p.finish(marker, Field);
}

/// At `{ name:`, `ahead` tokens from here.
pub(super) fn at_fields(p: &Parser<'_>, ahead: usize) -> bool {
    p.nth(ahead).kind == LBrace && p.nth(ahead + 1).kind.is_word() && p.nth(ahead + 2).kind == Colon
}

/// Whether the `{` here starts the fields of a literal. `is_path` says that only `R` or `Alias.R` is before it.
pub(super) fn at_literal(p: &Parser<'_>, is_path: bool) -> bool {
    // `R { x, y }` is a mistake, and is best reported as one in a literal.
    let lacks_values = !p.is_before_body() && p.nth(1).kind == Name && p.nth(2).kind == Comma;
    is_path && !p.current().starts_line && (at_fields(p, 0) || lacks_values)
}

/// At `with {`. On a new line, that could also be a variable and a block.
pub(super) fn at_with(p: &Parser<'_>) -> bool {
    p.next_on_line() == LBrace && p.text() == "with" && (!p.current().starts_line || at_fields(p, 1))
}

pub(super) fn with(p: &mut Parser<'_>) {
    p.bump_as(WithKw);
    if p.nth(1).kind == RBrace {
        p.error("`with` needs a field to replace", "write `value with { field: … }`");
    }
    fields(p);
}

/// `{ name: value … }`
pub(super) fn fields(p: &mut Parser<'_>) {
    let starts_field = |kind: SyntaxKind| kind.is_word() || kind == Str;
    list(p, RBrace, Separator::CommaOrLineBreak, starts_field, |p| entry(p, Colon));
}
