//! The rules for blocks, statements and handlers.

use super::{
    brace_contents,
    directives::directive,
    expressions::{Shape, expression, starts_expression},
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
    while p.at(CatchKw) {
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
    expression(p);
    if p.at(Eq) {
        p.error("a condition cannot assign", "to compare, write `==`; to assign here, write `(x = value)`");
        p.bump();
        expression(p);
        p.finish(marker, ErrorExpr);
    }
}

fn for_statement(p: &mut Parser<'_>, marker: Marker) {
    p.bump();
    if p.at(LParen) {
        p.error("`for` takes no parentheses", "write `for i in 0..n { … }`");
        p.skip_one();
    } else {
        name(p);
        p.expect(InKw);
        let start = p.position();
        expression(p);
        if p.at(LBrace) {
            let error = SyntaxError::new(p.range_from(start), "`for` counts over a range, not a collection");
            p.report(error.with_hint("write `for i in 0..items.length()` and read `items[i]`"));
        } else if p.expect(DotDot) {
            expression(p);
        }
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
