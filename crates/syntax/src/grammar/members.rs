//! The rules for the members of a box: fields, methods, properties, `delegate` lines and `static` blocks.

use super::{
    annotation, brace_list, contracts,
    expressions::expression,
    items::function_after_name,
    statements::{block, body, handlers},
    ty, word,
};
use crate::{
    SyntaxKind,
    SyntaxKind::*,
    parser::{Marker, Parser},
};

/// The words that make a property keep its value.
const CACHING: &[SyntaxKind] = &[OnceKw, BirthOnceKw];

pub(super) fn member(p: &mut Parser<'_>) {
    let marker = p.start();
    if p.is_recovering() {
        return p.skip_line();
    }
    if p.at(StaticKw) && p.nth(1).kind == LBrace {
        p.bump();
        block(p);
        return p.finish(marker, StaticBlock);
    }
    if p.eat_contextual(&[InitKw, PublicKw, PrivateKw], LBrace) {
        brace_list(p, "a field", SyntaxKind::is_word, listed_field);
        return p.finish(marker, FieldList);
    }
    if p.at(LBrace) {
        return block_first_property(p, marker);
    }
    if p.at(Name) && (contracts::invariant(p) || contracts::transition(p) || delegate(p)) {
        return;
    }

    // A modifier or keyword is one only if another word follows it: `public()` is a method's name.
    while p.next_on_line().is_word() && p.eat_spelled(&[PublicKw, PrivateKw, StaticKw, OverrideKw]) {}
    let has_method_keyword = p.next_on_line().is_word() && p.eat_spelled(&[MethodKw, FunctionKw, FnKw]);
    let is_method = has_method_keyword || p.nth(1).kind == LParen;
    if is_method && p.kind().is_word() && !p.at(CatchKw) {
        p.bump_as(Name);
        function_after_name(p, marker);
    } else if is_method || !(matches!(p.kind(), Name | WeakKw) || at_reserved_field(p)) {
        p.unexpected("a field or a method");
        p.skip_line();
    } else if eat_property_keyword(p) {
        property_head(p);
        property_body(p, marker);
    } else {
        field_or_property(p, marker);
    }
}

/// Whether the current word, reserved or not, is followed by what may follow a field's name.
fn at_reserved_field(p: &Parser<'_>) -> bool {
    // These are more likely meant for the member on the next line, or left over from the one before.
    let stands_alone = !matches!(p.kind(), StaticKw | FunctionKw | FnKw | CatchKw | CleanupKw);
    p.kind().is_word()
        && match p.next_on_line() {
            Colon | Eq | Comma => true,
            Eof | Semicolon | RBrace => stands_alone,
            _ => false,
        }
}

/// Consumes the `once`, `birth_once` or `get` before a property's name.
fn eat_property_keyword(p: &mut Parser<'_>) -> bool {
    let is_property = matches!(p.nth(2).kind, Colon | FatArrow | LBrace);
    p.next_on_line().is_word() && (p.eat_spelled(CACHING) || is_property && p.eat_spelled(&[GetKw]))
}

/// Consumes the modifier `weak`. With no word after it, it is the field's name.
fn eat_weak(p: &mut Parser<'_>) -> bool {
    p.nth(1).kind.is_word() && p.eat(WeakKw)
}

/// Parses `delegate field exposes { method, other as alias }` if that is next.
fn delegate(p: &mut Parser<'_>) -> bool {
    let marker = p.start();
    let has_more = !p.nth(2).starts_line && matches!(p.nth(2).kind, Name | LBrace);
    if !(has_more && p.next_on_line().is_word() && p.eat_spelled(&[DelegateKw])) {
        return false;
    }
    word(p);
    if !p.eat_spelled(&[ExposesKw]) {
        p.expected_token(ExposesKw);
    }
    if p.at(LBrace) && p.nth(1).kind == RBrace {
        p.error("`exposes` needs at least one method", "list the methods to forward, or remove the line");
    }
    brace_list(p, "a method", SyntaxKind::is_word, |p| {
        let marker = p.start();
        word(p);
        if !p.current().starts_line && p.eat_spelled(&[AsKw]) {
            word(p);
        }
        p.finish(marker, Exposure);
    });
    p.finish(marker, Delegate);
    true
}

fn field_or_property(p: &mut Parser<'_>, marker: Marker) {
    let is_weak = eat_weak(p);
    word(p);
    if annotation(p) && !is_weak && (p.at(FatArrow) || p.at_on_line(LBrace)) {
        return property_body(p, marker);
    }
    if p.eat(Eq) {
        expression(p);
    }
    p.finish(marker, Field);
    p.eat(Comma);
}

fn listed_field(p: &mut Parser<'_>) {
    let marker = p.start();
    eat_weak(p);
    word(p);
    annotation(p);
    p.finish(marker, Field);
}

fn property_head(p: &mut Parser<'_>) {
    word(p);
    if p.expect(Colon) {
        ty(p);
    }
}

fn property_body(p: &mut Parser<'_>, marker: Marker) {
    if p.eat(FatArrow) {
        expression(p);
    } else {
        body(p);
    }
    p.finish(marker, Property);
}

/// `{ … } as once name: Type`
fn block_first_property(p: &mut Parser<'_>, marker: Marker) {
    let opener = p.current().range();
    block(p);
    if !(p.next_on_line().is_word() && p.eat_spelled(&[AsKw])) {
        let error = crate::SyntaxError::new(opener, "this block belongs to no method or property");
        p.report(error.with_hint("a method is `name() { … }`, and a property is `name: Type { … }`"));
        return p.finish(marker, Error);
    }
    eat_property_keyword(p);
    property_head(p);
    handlers(p);
    p.finish(marker, Property);
}
