//! Reporting each mistake once, and getting past it.
//!
//! After an error the parser stays quiet until a statement or member starts on a new line or after `;`.

use rowan::TextRange;

use super::Parser;
use crate::{SyntaxError, SyntaxKind, SyntaxKind::*, brackets};

/// How far along a line to look for the `{` of a block.
const BRACE_SEARCH_LEN: usize = 64;

pub(super) struct Recovery<'t> {
    /// In source order. The parser reports nothing more in a statement that has one of these.
    lexer_errors: &'t [SyntaxError],
    /// The position of the token that began the current statement.
    statement_start: usize,
    is_quiet: bool,
    last_error_position: Option<usize>,
    /// How many more `}` than `{` remain to be explained.
    surplus_braces: i32,
    /// The result of [`brackets::pair`], once it is needed.
    closers: Vec<Option<u32>>,
}

impl<'t> Recovery<'t> {
    pub(super) fn new(lexer_errors: &'t [SyntaxError], brace_balance: i32) -> Self {
        Self {
            lexer_errors,
            statement_start: 0,
            is_quiet: false,
            last_error_position: None,
            surplus_braces: -brace_balance,
            closers: Vec::new(),
        }
    }
}

impl Parser<'_> {
    /// Called before each statement or member, to end the quiet after an error.
    #[inline]
    pub(crate) fn synchronize(&mut self) {
        if self.current.starts_line || self.previous().kind == Semicolon {
            self.recovery.statement_start = self.position;
            self.recovery.is_quiet = false;
        }
    }

    /// Whether the current statement has had an error.
    pub(crate) fn is_recovering(&self) -> bool {
        self.recovery.is_quiet
    }

    /// Records an error, unless it follows from an earlier one.
    #[cold]
    pub(crate) fn report(&mut self, error: SyntaxError) {
        let recovery = &mut self.recovery;
        // The statement's text starts where the token before it ends, so that stray characters count too.
        let token_before = recovery.statement_start.checked_sub(1);
        let statement_offset = token_before.map_or(0, |position| self.tokens[position].end);
        let start_of = |lexer_error: &SyntaxError| u32::from(lexer_error.range.start());
        let first_in_statement =
            recovery.lexer_errors.partition_point(|lexer_error| start_of(lexer_error) < statement_offset);
        let next_lexer_error = recovery.lexer_errors.get(first_in_statement);
        let follows_lexer_error =
            next_lexer_error.is_some_and(|lexer_error| start_of(lexer_error) < self.current.end);

        let is_explained =
            recovery.is_quiet || recovery.last_error_position == Some(self.position) || follows_lexer_error;
        if !is_explained {
            self.errors.push(error);
        }
        recovery.is_quiet = true;
        recovery.last_error_position = Some(self.position);
    }

    #[cold]
    pub(crate) fn warn(&mut self, range: TextRange, message: &str, hint: &str) {
        self.errors.push(SyntaxError::warning(range, message).with_hint(hint));
    }

    /// Reports an error at the current token.
    #[cold]
    pub(crate) fn error(&mut self, message: &str, hint: &str) {
        self.report(SyntaxError::new(self.current.range(), message).with_hint(hint));
    }

    /// Reports that the current token cannot start `what`.
    #[cold]
    pub(crate) fn unexpected(&mut self, what: &str) {
        self.report(SyntaxError::new(
            self.current.range(),
            format!("expected {what}, found {}", self.found()),
        ));
    }

    /// Reports that `what` should come next. If the line has ended, that is where it is missing.
    #[cold]
    pub(crate) fn expected(&mut self, what: &str) {
        if !self.current.starts_line {
            return self.unexpected(what);
        }
        let previous = self.previous();
        let after = match previous.kind {
            Str => "the string",
            RBrace => "`}`",
            _ => &format!("`{}`", self.text_of(previous)),
        };
        self.report(SyntaxError::new(previous.range(), format!("expected {what} after {after}")));
    }

    #[cold]
    pub(crate) fn expected_token(&mut self, kind: SyntaxKind) {
        self.expected(&format!("`{}`", kind.text().unwrap_or_default()));
    }

    fn found(&self) -> String {
        match self.kind() {
            Eof => "the end of the file".to_owned(),
            Str => "a string".to_owned(),
            kind if kind.is_keyword() => format!("the reserved word `{}`", self.text()),
            kind => format!("`{}`", kind.text().unwrap_or(self.text())),
        }
    }

    /// The position of the token ahead that closes the bracket at `opener`.
    pub(crate) fn closer_of(&mut self, opener: usize) -> Option<usize> {
        if self.recovery.closers.is_empty() {
            self.recovery.closers = brackets::pair(&self.tokens);
        }
        self.recovery.closers[opener].map(|closer| closer as usize).filter(|&closer| closer >= self.position)
    }

    /// Consumes the `closing` bracket of the one at `opener`, skipping to it if need be.
    #[inline]
    pub(crate) fn close(&mut self, opener: usize, closing: SyntaxKind) {
        if !self.eat(closing) {
            self.close_late(opener, closing);
        }
    }

    #[cold]
    fn close_late(&mut self, opener: usize, closing: SyntaxKind) {
        if closing == RBrace && self.at(Eof) {
            return self.report(brackets::never_closed(self.tokens[opener]));
        }
        self.expected_token(closing);
        if let Some(closer) = self.closer_of(opener) {
            self.skip_to(closer, Error);
            self.bump();
        }
    }

    /// Reports a missing `{`, and tells whether to parse a block's contents all the same. There are two
    /// reasons to:
    ///
    /// - A `{` stands further along the line. The tokens before it are skipped.
    /// - The line has ended and the file has a `}` too many, so the `{` was probably forgotten.
    #[cold]
    pub(crate) fn find_opening_brace(&mut self) -> bool {
        self.expected_token(LBrace);
        let line = self.rest().iter().take(BRACE_SEARCH_LEN);
        let mut line = line.take_while(|token| !token.starts_line && token.kind != RBrace);
        if let Some(distance) = line.position(|token| token.kind == LBrace) {
            self.skip_to(self.position + distance, Error);
            return true;
        }
        let was_forgotten = self.current.starts_line && self.recovery.surplus_braces > 0;
        if was_forgotten {
            self.recovery.surplus_braces -= 1;
        }
        was_forgotten
    }

    /// Skips one token, or a whole bracket if it opens one.
    pub(crate) fn skip_one(&mut self) {
        let last = self.closer_of(self.position).unwrap_or(self.position);
        self.skip_to(last + 1, Error);
    }

    /// Skips at least one token, and on to the end of the line or the statement, taking brackets whole.
    #[cold]
    pub(crate) fn skip_line(&mut self) {
        let mut end = self.position;
        loop {
            end = self.closer_of(end).unwrap_or(end) + 1;
            let next = self.tokens[end];
            if next.starts_line || matches!(next.kind, RBrace | Semicolon | Comma) {
                return self.skip_to(end, Error);
            }
        }
    }

    /// Reports that a limit was passed, and skips all that is left in the enclosing bracket, without
    /// recursion.
    #[cold]
    pub(super) fn abandon(&mut self, error: SyntaxError) {
        self.report(error);
        let mut end = self.position;
        while !matches!(self.tokens[end].kind, RParen | RBracket | RBrace | Eof) {
            end = self.closer_of(end).unwrap_or(end) + 1;
        }
        self.skip_to(end, ErrorExpr);
        self.recovery.last_error_position = Some(self.position);
    }

    fn skip_to(&mut self, end: usize, kind: SyntaxKind) {
        let marker = self.start();
        while self.position < end {
            self.bump();
        }
        self.finish(marker, kind);
    }
}
