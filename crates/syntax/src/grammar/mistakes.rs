//! Habits from other languages. Each gets its own message and is then read as it was meant, so that
//! no further error follows from it.

use super::{
    atoms::closure,
    expressions::{expression, starts_expression},
    items::{at_type_declaration, declaration},
    statements::{bindings, block, condition, if_statement},
};
use crate::{SyntaxError, SyntaxKind::*, parser::Parser};

/// Parses and reports a statement that starts with another language's keyword, such as `let`, if one is next.
#[inline]
pub(super) fn foreign_statement(p: &mut Parser<'_>) -> bool {
    let next = p.next_on_line();
    if !matches!(next, Name | Str | LBrace) {
        return false;
    }
    let marker = p.start();
    match (p.text(), next) {
        (word @ ("let" | "var" | "const"), Name) => {
            p.error(&format!("`{word}` does not declare a variable"), "write `local` instead");
            p.bump_as(LocalKw);
            bindings(p, marker);
        }
        (word @ ("import" | "include"), Name | Str) => {
            p.error(&format!("there is no `{word}`"), "write `using \"file.hako\" as Name`");
            p.skip_line();
        }
        _ if at_type_declaration(p) && matches!(p.nth(2).kind, LBrace | Colon | Eq) => not_a_statement(p),
        ("do", LBrace) => {
            p.error("there is no `do … while`", "write `loop { … if !condition { break } }`");
            p.bump();
            block(p);
            if p.at_on_line(WhileKw) {
                p.bump();
                condition(p);
            }
            p.finish(marker, Error);
        }
        _ => return false,
    }
    true
}

/// If `finally {` is next, reports it and gives true. The caller then reads it as `cleanup {`.
pub(super) fn finally(p: &mut Parser<'_>) -> bool {
    let found = p.next_on_line() == LBrace && p.text() == "finally";
    if found {
        p.error("there is no `finally`", "write `cleanup` instead");
    }
    found
}

/// If `elif … {` is next, reports it and gives true. The caller then reads it as `else if`.
#[inline]
pub(super) fn elif(p: &mut Parser<'_>) -> bool {
    let found = p.at(Name)
        && matches!(p.text(), "elif" | "elsif" | "elseif")
        && starts_expression(p.next_on_line())
        && p.rest()[1..]
            .iter()
            .take_while(|token| !token.starts_line && token.kind != RBrace)
            .any(|token| token.kind == LBrace);
    if found {
        p.error(&format!("there is no `{}`", p.text()), "write `else if` instead");
    }
    found
}

/// Call this where the same operator stands twice. If that is a `++` or `--` that cannot be meant as
/// arithmetic, it is reported and consumed, and the result is true.
#[cold]
pub(super) fn increment(p: &mut Parser<'_>) -> bool {
    let (first, second, after) = (p.current(), p.nth(1), p.nth(2));
    if !matches!(first.kind, Plus | Minus) || first.end != second.start {
        return false;
    }
    let (range, sign) = (first.range().cover(second.range()), p.text());
    let hint = format!("write `x {sign}= 1` instead");
    // `a--b` is valid, and means `a - -b`. That holds even when `b` is on the next line, where it gets a
    // warning. But if that line is an assignment, it cannot be an operand, and the `--` was meant as a
    // decrement.
    if first.kind == Minus && starts_expression(after.kind) {
        if !after.starts_line {
            return false;
        }
        if !p.nth(3).kind.is_assignment() {
            p.warn(range, "this `--` subtracts the negated value on the next line", &hint);
            return false;
        }
    }
    p.report(SyntaxError::new(range, format!("there is no `{sign}{sign}` operator")).with_hint(hint));
    p.bump();
    p.bump();
    true
}

/// Reports what stands in place of a statement, and consumes at least one token.
#[cold]
pub(super) fn not_a_statement(p: &mut Parser<'_>) {
    match p.kind() {
        FunctionKw | FnKw => {
            p.error(
                "a function cannot be declared here",
                "move it to the top level, or write `local f = fn(x) { … }`",
            );
            return misplaced_declaration(p);
        }
        StaticKw | EnumKw | Name => {
            p.error("a declaration cannot stand inside a block", "move it to the top level of the file");
            return misplaced_declaration(p);
        }
        ThrowKw => p.error("there is no `throw`", "raise an error with `panic(value)`"),
        ElseKw => p.error("this `else` has no `if`", "it must come right after the block of an `if`"),
        CatchKw | CleanupKw if matches!(p.nth(1).kind, LParen | LBrace) => p.error(
            &format!("this `{}` has nothing to guard", p.text()),
            "it may follow a plain block, an expression or a function body, but not an `if` or a loop",
        ),
        RBrace | RParen | RBracket => {
            p.error(&format!("this `{}` closes nothing", p.text()), "remove it, or add its opening bracket");
        }
        Plus if p.nth(1).kind == Plus && increment(p) => return,
        _ => p.unexpected("a statement"),
    }
    p.skip_one();
}

fn misplaced_declaration(p: &mut Parser<'_>) {
    p.nested(|p| {
        let marker = p.start();
        declaration(p);
        p.finish(marker, Error);
    });
}

/// Reports what stands in place of an expression, and adds a stand-in to the tree.
#[cold]
pub(super) fn not_an_expression(p: &mut Parser<'_>) {
    let marker = p.start();
    match p.kind() {
        _ if p.current().starts_line => p.expected("an expression"),
        IfKw => {
            p.error("`if` is a statement and has no value", "write `condition ? a : b`, or use `match`");
            p.nested(if_statement);
        }
        FunctionKw if p.nth(1).kind == LParen => {
            p.error("`function` does not make a closure", "write `fn(x) { … }` instead");
            return closure(p, marker);
        }
        Plus if p.nth(1).kind == Plus && increment(p) => p.nested(|p| _ = expression(p)),
        _ => p.expected("an expression"),
    }
    p.finish(marker, ErrorExpr);
}

/// Consumes and reports the dot of a pattern `Shape.Circle`, if one is next.
pub(super) fn dot_in_pattern(p: &mut Parser<'_>) -> bool {
    let found = p.at_on_line(Dot) && p.next_on_line() == Name;
    if found {
        p.error(
            "a pattern has `::` between an enum and its variant",
            "write `::`, or the variant's name alone",
        );
        p.bump_as(ColonColon);
    }
    found
}
