//! Whether two tokens on one line have a space between them.

use hako_syntax::SyntaxKind::*;

use crate::tokens::Token;

/// For the token at `index` and the one before it.
pub(crate) fn is_spaced(tokens: &[Token<'_>], index: usize) -> bool {
    let (left, right) = (&tokens[index - 1], &tokens[index]);
    match (left.kind, right.kind) {
        (_, RBrace) => !left.opens(),
        // `--` reads as a decrement.
        (Minus, Minus) => true,
        // `loop(i < n) {`, but `loop (a + b) < n {`, where the brackets hold only a part of the test.
        (LoopKw, LParen) => tokens[right.closer + 1].kind != LBrace,
        _ => !clings_to_next(left) && !clings_to_previous(right),
    }
}

fn clings_to_next(token: &Token<'_>) -> bool {
    match token.kind {
        LParen | LBracket | Dot | QuestionDot | ColonColon | DotDot | At | Bang | Tilde => true,
        Minus => token.parent.kind != BinaryExpr,
        Lt => token.parent.kind == TypeArgs,
        _ => false,
    }
}

fn clings_to_previous(token: &Token<'_>) -> bool {
    let parent = token.parent.kind;
    match token.kind {
        RParen | RBracket | Comma | Dot | QuestionDot | ColonColon | DotDot => true,
        LParen => !matches!(parent, ParenExpr | AssignExpr | Catch),
        LBracket => parent != ArrayExpr,
        Colon | Question => parent != ConditionalExpr,
        Lt | Gt => parent == TypeArgs,
        Minus => parent == Using,
        _ => false,
    }
}
