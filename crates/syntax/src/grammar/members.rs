//! The rules for the members of a box: fields, methods, properties and `static` blocks.

use super::{
    annotation, brace_list,
    expressions::expression,
    items::function_after_name,
    name,
    statements::{block, body, handlers},
    ty, typed_name,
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
        brace_list(p, "a field", |kind| matches!(kind, Name | WeakKw), listed_field);
        return p.finish(marker, FieldList);
    }
    if p.at(LBrace) {
        return block_first_property(p, marker);
    }

    // A modifier or keyword is one only if another word follows it: `public()` is a method's name.
    while p.next_on_line().is_word() && p.eat_spelled(&[PublicKw, PrivateKw, StaticKw, OverrideKw]) {}
    let has_method_keyword = p.next_on_line().is_word() && p.eat_spelled(&[MethodKw, FunctionKw, FnKw]);
    let is_method = has_method_keyword || p.nth(1).kind == LParen;
    if is_method && p.kind().is_word() && !p.at(CatchKw) {
        p.bump_as(Name);
        function_after_name(p, marker);
    } else if is_method || !matches!(p.kind(), Name | WeakKw) {
        p.unexpected("a field or a method");
        p.skip_line();
    } else if p.eat_contextual(CACHING, Name) {
        property_head(p);
        property_body(p, marker);
    } else {
        field_or_property(p, marker);
    }
}

fn field_or_property(p: &mut Parser<'_>, marker: Marker) {
    let is_weak = p.eat(WeakKw);
    name(p);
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
    p.eat(WeakKw);
    typed_name(p);
    p.finish(marker, Field);
}

fn property_head(p: &mut Parser<'_>) {
    name(p);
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
    if !p.eat_contextual(&[AsKw], Name) {
        let error = crate::SyntaxError::new(opener, "this block belongs to no method or property");
        p.report(error.with_hint("a method is `name() { … }`, and a property is `name: Type { … }`"));
        return p.finish(marker, Error);
    }
    p.eat_contextual(CACHING, Name);
    property_head(p);
    handlers(p);
    p.finish(marker, Property);
}
