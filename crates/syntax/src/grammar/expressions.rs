//! The rules for expressions with operators, from the loosest to the tightest: pipes, conditionals, and
//! binary, prefix and postfix operators.

use super::{
    at_field_name,
    atoms::{at_smallest_integer, atom},
    comma_list, is_function_head, mistakes, records, word,
};
use crate::{
    SyntaxKind,
    SyntaxKind::*,
    ast::{InfixOp, prefix_op},
    parser::{Marker, Parser},
};

/// Whether an expression can be assigned to. The parser learns that it is a target only at the `=` after it,
/// so each rule gives this back. Parentheses do not change it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Name,
    /// A field or an index.
    Place,
    /// `a?.b`, which cannot be assigned, and gets a message of its own.
    OptionalField,
    Value,
}

#[inline]
pub(super) fn starts_expression(kind: SyntaxKind) -> bool {
    matches!(kind, Name | MeKw | ThisKw | NewKw | FnKw | MatchKw | LParen | LBracket | LBrace | PercentBrace)
        || kind.is_literal()
        || prefix_op(kind).is_some()
}

/// Adds exactly one expression to the tree. If there is none in the source, that is an empty `ErrorExpr`.
pub(super) fn expression(p: &mut Parser<'_>) -> Shape {
    let marker = p.start();
    let mut shape = binary(p, 1);
    if p.at(Question) {
        p.in_conditional(|p| {
            p.bump();
            expression(p);
            if p.expect(Colon) {
                expression(p);
            }
        });
        p.finish_expr(marker, ConditionalExpr);
        shape = Shape::Value;
    }
    while p.eat(PipeGt) {
        postfix(p);
        p.finish_expr(marker, PipeExpr);
        shape = Shape::Value;
    }
    p.contain_overflow(marker);
    shape
}

/// Operators of the precedence `lowest` or tighter.
fn binary(p: &mut Parser<'_>, lowest: u8) -> Shape {
    let marker = p.start();
    let mut shape = prefix(p);
    while let Some(precedence) = InfixOp::from_token(p.kind()).map(InfixOp::precedence)
        && precedence >= lowest
        // The next field of a box or record may be called `and` or `or`.
        && !at_field_name(p)
    {
        shape = Shape::Value;
        if p.nth(1).kind == p.kind() && mistakes::increment(p) {
            p.finish_expr(marker, ErrorExpr);
            break;
        }
        p.bump();
        binary(p, precedence + 1);
        p.finish_expr(marker, BinaryExpr);
    }
    shape
}

#[inline]
fn prefix(p: &mut Parser<'_>) -> Shape {
    if prefix_op(p.kind()).is_none() || at_smallest_integer(p) {
        return postfix(p);
    }
    p.has_weak |= p.at(WeakKw);
    p.nested(prefix_operation);
    Shape::Value
}

fn prefix_operation(p: &mut Parser<'_>) {
    let marker = p.start();
    p.bump();
    prefix(p);
    p.finish_expr(marker, PrefixExpr);
}

fn postfix(p: &mut Parser<'_>) -> Shape {
    let (marker, start, starts_with_name) = (p.start(), p.position(), p.at(Name));
    let mut shape = atom(p);
    // Whether all so far is `name` or `name.name`.
    let is_path = |p: &Parser<'_>, shape| {
        starts_with_name && matches!((shape, p.position() - start), (Shape::Name, 1) | (Shape::Place, 3))
    };
    loop {
        shape = match p.kind() {
            Dot | QuestionDot => {
                let is_optional = p.at(QuestionDot);
                p.bump();
                member_name(p);
                match field_or_call(p, marker) {
                    Shape::Place if is_optional => Shape::OptionalField,
                    shape => shape,
                }
            }
            LParen if !p.current().starts_line => {
                arguments(p);
                p.finish_expr(marker, CallExpr);
                Shape::Value
            }
            LBracket if !p.current().starts_line => {
                p.bracketed(|p| {
                    let opener = p.position();
                    p.bump();
                    expression(p);
                    p.close(opener, RBracket);
                });
                p.finish_expr(marker, IndexExpr);
                Shape::Place
            }
            Question if matches!(p.next_on_line(), Eof | RParen | RBracket | RBrace | Comma | Semicolon) => {
                p.bump();
                p.finish_expr(marker, PropagateExpr);
                Shape::Value
            }
            LBrace if records::at_literal(p, is_path(p, shape)) => {
                records::fields(p);
                p.finish_expr(marker, RecordExpr);
                Shape::Value
            }
            Name if records::at_with(p) => {
                records::with(p);
                p.finish_expr(marker, WithExpr);
                Shape::Value
            }
            _ => return shape,
        };
    }
}

/// The name after a dot. If it starts a line and looks like the start of something else, the dot may be
/// half-typed; [`crate::parse`] says what happens then.
#[inline]
pub(super) fn member_name(p: &mut Parser<'_>) {
    if p.current().starts_line && (p.kind().is_keyword() || is_function_head(p.rest())) {
        p.has_dangling_dot = true;
        if p.refuse_dangling_dots {
            return p.expected("a name");
        }
    }
    word(p);
}

/// Finishes `a.b` or `a.b(x)` after the member's name.
#[inline]
pub(super) fn field_or_call(p: &mut Parser<'_>, marker: Marker) -> Shape {
    if p.at_on_line(LParen) {
        arguments(p);
        p.finish_expr(marker, MethodCallExpr);
        Shape::Value
    } else {
        p.finish_expr(marker, FieldExpr);
        Shape::Place
    }
}

pub(super) fn arguments(p: &mut Parser<'_>) {
    if !p.at(LParen) {
        return p.expected_token(LParen);
    }
    comma_list(p, RParen, starts_expression, |p| {
        expression(p);
        while p.at(Str) && p.previous().kind == Str {
            p.warn(
                p.current().range(),
                "missing comma between two strings",
                "they are passed as two arguments",
            );
            expression(p);
        }
    });
}
