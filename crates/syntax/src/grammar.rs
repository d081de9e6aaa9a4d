//! The grammar, by recursive descent. This file has the pieces that the other rules share.
//!
//! Each rule is a function that consumes what it is named after from the parser `p`. A rule never fails: it
//! reports what is missing, and goes on. Where a rule gives a `bool`, that says whether its construct was
//! there.

mod atoms;
mod contracts;
mod directives;
mod expressions;
mod guards;
mod items;
mod members;
mod mistakes;
mod patterns;
mod records;
mod statements;

pub(crate) use self::items::source_file;
use crate::{SyntaxKind, SyntaxKind::*, lexer::Lexeme, parser::Parser};

/// Whether the tokens start with `name(params) {`, as opposed to a call.
pub(crate) fn is_function_head(tokens: &[Lexeme]) -> bool {
    let [Lexeme { kind: Name, .. }, Lexeme { kind: LParen, .. }, rest @ ..] = tokens else { return false };
    let is_in_params = |token: &&Lexeme| {
        matches!(token.kind, Name | VoidKw | Comma | Colon | Dot | Lt | Gt | Shr | LBracket | RBracket)
    };
    let params_len = rest.iter().take_while(is_in_params).count();
    let after_params = &rest[params_len..];
    matches!(after_params, [Lexeme { kind: RParen, .. }, Lexeme { kind: LBrace, starts_line: false, .. }, ..])
}

#[inline]
fn name(p: &mut Parser<'_>) -> bool {
    if p.eat(Name) {
        return true;
    }
    p.expected("a name");
    // A reserved word here was meant as the name, and would derail the rest of the line.
    if p.kind().is_word() && !p.current().starts_line && !p.at(InKw) {
        p.bump_as(Name);
    }
    false
}

/// A name, in a place where reserved words are names too.
#[inline]
fn word(p: &mut Parser<'_>) -> bool {
    let found = p.kind().is_word();
    if found {
        p.bump_as(Name);
    } else {
        p.expected("a name");
    }
    found
}

/// Whether the current word is followed by `:` or `=`, and so names a field even if it is reserved.
#[inline]
fn at_field_name(p: &Parser<'_>) -> bool {
    p.kind().is_word() && matches!(p.nth(1).kind, Colon | Eq)
}

fn typed_name(p: &mut Parser<'_>) {
    name(p);
    annotation(p);
}

/// `: Type`, if a colon is next.
#[inline]
fn annotation(p: &mut Parser<'_>) -> bool {
    let found = p.eat(Colon);
    if found {
        ty(p);
    }
    found
}

fn ty(p: &mut Parser<'_>) {
    if !matches!(p.kind(), Name | VoidKw) {
        return p.expected("a type");
    }
    let marker = p.start();
    p.bump_as(Name);
    while p.eat(Dot) {
        name(p);
    }
    type_args(p);
    while p.at_on_line(LBracket) && p.nth(1).kind == RBracket {
        p.bump();
        p.bump();
    }
    p.finish(marker, Type);
}

fn types(p: &mut Parser<'_>) {
    ty(p);
    while p.eat(Comma) {
        ty(p);
    }
}

fn type_args(p: &mut Parser<'_>) {
    if !p.at(Lt) {
        return;
    }
    p.nested(|p| {
        let marker = p.start();
        p.bump();
        types(p);
        if p.at(Shr) {
            p.split_shift();
        } else {
            p.expect(Gt);
        }
        p.finish(marker, TypeArgs);
    });
}

fn params(p: &mut Parser<'_>) {
    if !p.at(LParen) {
        return p.expected_token(LParen);
    }
    let marker = p.start();
    comma_list(p, RParen, SyntaxKind::is_word, typed_name);
    p.finish(marker, ParamList);
}

/// Items between the current token and `closing`, with commas between and perhaps one after.
#[inline]
fn comma_list(
    p: &mut Parser<'_>,
    closing: SyntaxKind,
    starts_item: impl Fn(SyntaxKind) -> bool,
    item: impl Fn(&mut Parser<'_>),
) {
    list(p, closing, Separator::Comma, starts_item, item);
}

/// What has to stand between two items of a list.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Separator {
    Comma,
    CommaOrLineBreak,
}

#[inline]
fn list(
    p: &mut Parser<'_>,
    closing: SyntaxKind,
    separator: Separator,
    starts_item: impl Fn(SyntaxKind) -> bool,
    item: impl Fn(&mut Parser<'_>),
) {
    p.bracketed(|p| {
        let opener = p.position();
        p.bump();
        while !p.at(closing) && !at_line_after_list(p) {
            let start = p.position();
            item(p);
            if p.eat(Comma) || p.at(closing) {
                continue;
            }
            // Neither a comma nor the end follows. Go on as if a comma was forgotten, but only if another
            // item seems to start here, and the list is closed somewhere.
            let is_stuck = p.position() == start;
            if is_stuck || !starts_item(p.kind()) || p.closer_of(opener).is_none() {
                break;
            }
            if separator == Separator::Comma || !p.current().starts_line {
                p.expected_token(Comma);
            }
        }
        p.close(opener, closing);
    });
}

/// Whether the current token starts a line that looks like an assignment or a method, or is the end of the
/// file. It cannot belong to a list, so that list's closing bracket is missing.
#[inline]
fn at_line_after_list(p: &Parser<'_>) -> bool {
    p.current().starts_line
        && (p.at(Eof) || p.at(Name) && p.nth(1).kind.is_assignment() || is_function_head(p.rest()))
}

/// Items in braces, with optional commas. Attributes and `;` may stand between them.
fn brace_list(
    p: &mut Parser<'_>,
    what: &str,
    starts_item: fn(SyntaxKind) -> bool,
    item: fn(&mut Parser<'_>),
) {
    braced(p, |p| {
        if p.eat(Semicolon) || directives::attribute(p) {
            return;
        }
        if !starts_item(p.kind()) {
            p.unexpected(what);
            p.skip_line();
        } else if p.is_recovering() && p.previous().kind != Comma {
            p.skip_line();
        } else {
            item(p);
        }
        p.eat(Comma);
    });
}

/// `{`, then `step` until `}`. Each step must consume something.
#[inline]
fn braced(p: &mut Parser<'_>, step: impl Fn(&mut Parser<'_>)) {
    if p.at(LBrace) || p.find_opening_brace() {
        brace_contents(p, step);
    }
}

/// Like [`braced`], when the `{` is the current token or has been reported missing.
#[inline]
fn brace_contents(p: &mut Parser<'_>, step: impl Fn(&mut Parser<'_>)) {
    p.bracketed(|p| {
        let opener = p.position();
        p.eat(LBrace);
        while !matches!(p.kind(), RBrace | Eof) {
            p.synchronize();
            step(p);
        }
        p.close(opener, RBrace);
    });
}
