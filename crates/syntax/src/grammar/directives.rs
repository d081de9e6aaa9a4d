//! Attributes and `using` lines, which may stand between statements, members and declarations.

use super::{comma_list, name, word};
use crate::{SyntaxKind::*, literal, parser::Parser};

/// Consumes a `;`, an attribute or a `using` line, if one is next.
#[inline]
pub(super) fn directive(p: &mut Parser<'_>) -> bool {
    match p.kind() {
        Semicolon => p.bump(),
        At => return attribute(p),
        UsingKw if !matches!(p.nth(1).kind, LParen | Colon | Eq) => using(p),
        _ => return false,
    }
    true
}

/// Consumes an attribute, such as `@rune Name(…)` or `@hint(…)`, if one is next. Any other `@` declares a
/// variable.
pub(super) fn attribute(p: &mut Parser<'_>) -> bool {
    if !p.at(At) {
        return false;
    }
    let is_rune = match (p.text_of(p.nth(1)), p.nth(2).kind) {
        ("rune", Name) => true,
        ("hint" | "contract" | "intrinsic_candidate", LParen) => false,
        _ => return false,
    };
    let marker = p.start();
    p.bump();
    p.bump();
    if is_rune {
        p.bump();
    }
    if !is_rune || p.at_on_line(LParen) {
        comma_list(p, RParen, |kind| matches!(kind, Name | Str), attribute_argument);
    } else if p.at_on_line(Name) || p.at_on_line(Str) {
        p.bump();
    }
    p.finish(marker, Attribute);
    true
}

/// A string, or names joined by dots.
fn attribute_argument(p: &mut Parser<'_>) {
    if !p.eat(Str) && name(p) {
        while p.eat(Dot) && word(p) {}
    }
}

fn using(p: &mut Parser<'_>) {
    let (marker, start) = (p.start(), p.position());
    p.bump();
    if let Some(target) = target(p) {
        let target_range = p.range_from(start + 1);
        let mut alias = None;
        if p.eat_contextual(&[AsKw], Name) {
            alias = Some((p.text().to_owned(), p.current().range()));
            p.bump();
        }
        p.usings.push(crate::Using { range: p.range_from(start), target, target_range, alias });
    }
    p.finish(marker, Using);
}

/// What a `using` line names: a quoted path, or a module name such as `app.my-log`.
fn target(p: &mut Parser<'_>) -> Option<String> {
    if p.eat(Str) {
        return Some(literal::string(p.text_of(p.previous())).into_owned());
    }
    if !p.kind().is_word() {
        p.expected("a module name or a quoted path");
        return None;
    }
    let mut target = String::new();
    loop {
        target.push_str(p.text());
        if !word(p) {
            return None;
        }
        if !p.at_on_line(Dot) && !p.at_on_line(Minus) {
            return Some(target);
        }
        target.push_str(p.text());
        p.bump();
    }
}
