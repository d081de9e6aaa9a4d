//! The rules for blocks, statements and handlers.

use super::{
    at_field_name,
    atoms::at_keyed_brace,
    brace_contents,
    directives::directive,
    expressions::{Shape, expression, starts_expression},
    guards::guard_statement,
    mistakes, name, typed_name,
};
use crate::{
    SyntaxError, SyntaxKind,
    SyntaxKind::*,
    parser::{Marker, Parser},
};

pub(super) fn block(p: &mut Parser<'_>) {
    if p.at(LBrace) || p.find_opening_brace() {
        let marker = p.start();
        statements(p);
        p.finish(marker, Block);
    }
}

pub(super) fn block_expression(p: &mut Parser<'_>) {
    let marker = p.start();
    statements(p);
    p.finish_expr(marker, BlockExpr);
}

fn statements(p: &mut Parser<'_>) {
    brace_contents(p, |p| {
        if !directive(p) {
            statement(p);
        }
    });
}

pub(super) fn body(p: &mut Parser<'_>) {
    block(p);
    handlers(p);
}

/// Consumes any `catch` and `cleanup` clauses, and tells whether there were some.
#[inline]
pub(super) fn handlers(p: &mut Parser<'_>) -> bool {
    let start = p.position();
    while p.at(CatchKw) && !at_field_name(p) {
        catch(p);
    }
    let at_cleanup = p.at(CleanupKw) && p.nth(1).kind == LBrace;
    if at_cleanup || (p.previous().kind == RBrace && mistakes::finally(p)) {
        keyword_and_block(p, Cleanup);
    }
    p.position() != start
}

fn catch(p: &mut Parser<'_>) {
    let marker = p.start();
    p.bump();
    let opener = p.position();
    if p.eat(LParen) {
        // `()`, `(name)` or `(Kind name)`.
        p.eat(Name);
        p.eat(Name);
        p.close(opener, RParen);
    }
    block(p);
    p.finish(marker, Catch);
}

fn keyword_and_block(p: &mut Parser<'_>, kind: SyntaxKind) {
    let marker = p.start();
    p.bump();
    block(p);
    p.finish(marker, kind);
}

/// Consumes at least one token.
pub(super) fn statement(p: &mut Parser<'_>) {
    let marker = p.start();
    match p.kind() {
        LBrace if at_keyed_brace(p) => {
            p.error("a map cannot start a statement", "write `return` before it, or put it in parentheses");
            expression_statement(p, marker);
        }
        LBrace | TryKw => {
            let has_try = p.eat(TryKw);
            block(p);
            if handlers(p) || has_try {
                p.finish(marker, GuardedStmt);
            }
        }
        LocalKw => {
            p.bump();
            bindings(p, marker);
        }
        At => binding_with_value(p, marker, typed_name, LocalStmt),
        NowaitKw => binding_with_value(p, marker, |p| _ = name(p), NowaitStmt),
        IfKw => if_statement(p),
        LoopKw if at_loop_variable(p) => for_statement(p, marker),
        LoopKw | WhileKw => {
            let is_endless = p.at(LoopKw) && p.nth(1).kind == LBrace;
            p.bump();
            if !is_endless {
                condition(p);
            }
            block(p);
            p.finish(marker, LoopStmt);
        }
        ForKw => for_statement(p, marker),
        BreakKw | ContinueKw => p.bump(),
        ReturnKw => {
            p.bump();
            if !p.current().starts_line && starts_expression(p.kind()) {
                expression(p);
            }
            p.finish(marker, ReturnStmt);
        }
        FiniKw => keyword_and_block(p, FiniStmt),
        Name if p.eat_contextual(&[OutboxKw], Name) => bindings(p, marker),
        Name if guard_statement(p) => {}
        Name if mistakes::foreign_statement(p) => {}
        FnKw if p.nth(1).kind == Name => mistakes::not_a_statement(p),
        kind if starts_expression(kind) => expression_statement(p, marker),
        _ => mistakes::not_a_statement(p),
    }
}

/// What follows `local`.
pub(super) fn bindings(p: &mut Parser<'_>, marker: Marker) {
    loop {
        typed_name(p);
        if p.eat(Eq) {
            expression(p);
        }
        if !p.eat(Comma) {
            return p.finish(marker, LocalStmt);
        }
    }
}

fn binding_with_value(p: &mut Parser<'_>, marker: Marker, binding: fn(&mut Parser<'_>), kind: SyntaxKind) {
    p.bump();
    binding(p);
    if p.expect(Eq) {
        expression(p);
    }
    p.finish(marker, kind);
}

/// A whole `if … else if … else` chain, as one flat node, so that a long chain does not count as deep
/// nesting.
pub(super) fn if_statement(p: &mut Parser<'_>) {
    let marker = p.start();
    loop {
        p.bump();
        condition(p);
        block(p);
        if p.eat(ElseKw) {
            if !p.at(IfKw) {
                block(p);
                break;
            }
        } else if !mistakes::elif(p) {
            break;
        }
    }
    p.finish(marker, IfStmt);
}

pub(super) fn condition(p: &mut Parser<'_>) {
    let marker = p.start();
    p.before_body(|p| _ = expression(p));
    if p.at(Eq) {
        p.error("a condition cannot assign", "to compare, write `==`; to assign here, write `(x = value)`");
        p.bump();
        p.before_body(|p| _ = expression(p));
        p.finish(marker, ErrorExpr);
    }
}

/// Whether `name in` follows the `loop` here, or one of the mistakes `(name in` and `name, `.
fn at_loop_variable(p: &Parser<'_>) -> bool {
    matches!((p.nth(1).kind, p.nth(2).kind, p.nth(3).kind), (Name, InKw | Comma, _) | (LParen, Name, InKw))
}

/// `for` or `loop`, over a range or a collection.
fn for_statement(p: &mut Parser<'_>, marker: Marker) {
    let keyword = p.text();
    p.bump();
    if p.at(LParen) {
        p.error(
            &format!("`{keyword} … in` takes no parentheses"),
            &format!("write `{keyword} i in 0..n {{ … }}`"),
        );
        p.skip_one();
    } else {
        name(p);
        if p.at(Comma) {
            p.error(
                "a loop has only one variable",
                "loop over a map's keys or a range, and read `items[key]`",
            );
            p.bump();
            name(p);
        }
        p.expect(InKw);
        p.before_body(|p| {
            expression(p);
            if p.eat(DotDot) {
                expression(p);
            }
        });
    }
    block(p);
    p.finish(marker, ForStmt);
}

fn expression_statement(p: &mut Parser<'_>, marker: Marker) {
    let start = p.position();
    let shape = expression(p);
    if !p.kind().is_assignment() {
        if handlers(p) {
            p.finish(marker, GuardedStmt);
        }
        return;
    }
    let problem = match shape {
        Shape::Name | Shape::Place => None,
        Shape::OptionalField => {
            Some(("cannot assign through `?.`", "test for null first, then assign with `.`"))
        }
        Shape::Value => Some(("cannot assign to this", "only a variable, a field or `a[i]` can be assigned")),
    };
    if let Some((message, hint)) = problem {
        p.report(SyntaxError::new(p.range_from(start), message).with_hint(hint));
    }
    p.bump();
    expression(p);
    p.finish(marker, AssignStmt);
}
