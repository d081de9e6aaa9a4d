//! Guesses at what the brackets of a broken file were meant to be. A valid file needs none of this.
//!
//! A missing `}` would otherwise be noticed only at the end of the file, and everything after it would be
//! parsed as part of the wrong block. Indentation usually shows where the block was meant to end.

use crate::{SyntaxError, SyntaxKind::*, ast::InfixOp, grammar::is_function_head, lexer::Lexeme};

/// For each token that opens a bracket, the index of the one that closes it, if any does.
pub(crate) fn pair(tokens: &[Lexeme]) -> Vec<Option<u32>> {
    let mut closers = vec![None; tokens.len()];
    let mut open: Vec<usize> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let opener = match token.kind {
            LParen | LBracket | LBrace | PercentBrace => {
                open.push(index);
                continue;
            }
            RParen => open.pop_if(|top| tokens[*top].kind == LParen),
            RBracket => open.pop_if(|top| tokens[*top].kind == LBracket),
            RBrace => {
                // A `(` or `[` that is still open inside these braces was never closed.
                while open.pop_if(|top| matches!(tokens[*top].kind, LParen | LBracket)).is_some() {}
                open.pop()
            }
            _ => continue,
        };
        if let Some(opener) = opener {
            closers[opener] = Some(index as u32);
        }
    }
    closers
}

pub(crate) fn never_closed(opener: Lexeme) -> SyntaxError {
    SyntaxError::new(opener.range(), "this `{` is never closed").with_hint("add a `}` where its contents end")
}

struct OpenBrace {
    token: Lexeme,
    /// The indentation of the statement that opened it.
    indent: usize,
    /// Whether a line inside it has been indented further than that.
    has_deeper_line: bool,
    /// Whether the `}` that pairs with it starts a line at the same indentation. Then it is taken to be
    /// closed properly, however its contents are indented.
    is_aligned: bool,
}

/// Inserts up to `missing` empty `}` tokens where the indentation shows a block to have ended, and
/// gives an error for each.
pub(crate) fn close_braces(text: &str, tokens: &mut Vec<Lexeme>, missing: usize) -> Vec<SyntaxError> {
    let mut repaired: Vec<Lexeme> = Vec::with_capacity(tokens.len() + missing);
    let mut errors = Vec::new();
    let mut open: Vec<OpenBrace> = Vec::new();
    let mut indent = 0;
    let closers = pair(tokens);
    for (index, &token) in tokens.iter().enumerate() {
        let previous = repaired.last().copied();
        let is_continuation = previous.is_some_and(|previous| continues_line(previous, token));
        if token.starts_line && token.kind != Eof && !is_continuation {
            indent = indentation(text, token);
            let starts_function = is_function_head(&tokens[index..]);
            // A block has ended at a line that is indented less than the statement that opened it. A line
            // with the same indentation ends it too, if its contents were indented or the line starts a
            // function.
            let has_ended = |brace: &mut OpenBrace| {
                let is_sibling = indent == brace.indent
                    && token.kind != RBrace
                    && (brace.has_deeper_line || starts_function);
                !brace.is_aligned && (indent < brace.indent || is_sibling)
            };
            while errors.len() < missing
                && let Some(brace) = open.pop_if(has_ended)
            {
                let end = previous.map_or(0, |previous| previous.end);
                repaired.push(Lexeme { start: end, end, kind: RBrace, starts_line: true });
                errors.push(never_closed(brace.token));
            }
            if let Some(brace) = open.last_mut() {
                brace.has_deeper_line |= indent > brace.indent;
            }
        }
        match token.kind {
            LBrace | PercentBrace => {
                let closer = closers[index].map(|closer| tokens[closer as usize]);
                let is_aligned =
                    closer.is_some_and(|closer| closer.starts_line && indentation(text, closer) == indent);
                open.push(OpenBrace { token, indent, has_deeper_line: false, is_aligned });
            }
            RBrace => _ = open.pop(),
            _ => {}
        }
        repaired.push(token);
    }
    *tokens = repaired;
    errors
}

fn indentation(text: &str, first_on_line: Lexeme) -> usize {
    text[..first_on_line.start as usize].bytes().rev().take_while(|&byte| byte != b'\n').count()
}

/// Whether a line break between two tokens lies inside an expression, where indentation is free.
pub(crate) fn continues_line(before: Lexeme, after: Lexeme) -> bool {
    let is_operator = |token: Lexeme| InfixOp::from_token(token.kind).is_some();
    after.kind != RBrace && (is_operator(before) || is_operator(after) || after.kind == Dot)
}
