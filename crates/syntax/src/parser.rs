//! The parser's machinery: moving over tokens, making nodes and keeping to the limits.
//! The rules are in [`crate::grammar`].

mod recovery;

use rowan::TextRange;

use self::recovery::Recovery;
use crate::{
    MAX_EXPR_DEPTH, MAX_NESTING, MAX_SOURCE_LEN, Parse, SyntaxError, SyntaxKind, Using, brackets,
    builder::TreeBuilder,
    grammar,
    lexer::{self, Lexeme},
};

/// Parses a file. A text longer than [`MAX_SOURCE_LEN`] gives an error and an empty tree.
pub fn parse(text: &str) -> Parse {
    if text.len() > MAX_SOURCE_LEN {
        let message = format!("the file is larger than {} MiB", MAX_SOURCE_LEN >> 20);
        return Parse { errors: vec![SyntaxError::new(TextRange::default(), message)], ..parse("") };
    }
    if let Some(error) = lone_carriage_returns(text) {
        return Parse { errors: vec![error], ..parse_with(text, false).0 };
    }
    let (first, has_dangling_dot) = parse_with(text, false);
    if has_dangling_dot && first.has_errors() {
        // While someone is typing, a line may end in `x.`: a *dangling dot*. If the next line starts with
        // `if`, that reads as `x.if`, which is legal, and the errors appear further on. So in a file that is
        // broken anyway, parse again and report the dot itself.
        let (second, _) = parse_with(text, true);
        if second.has_errors() {
            return second;
        }
    }
    first
}

/// An error if the file's lines end in CR alone. It would count as one line, and its first `//` would
/// silently hide all the rest.
pub(crate) fn lone_carriage_returns(text: &str) -> Option<SyntaxError> {
    if text.contains('\n') {
        return None;
    }
    let at = text.trim_end().find('\r')?;
    let error = SyntaxError::new(TextRange::empty((at as u32).into()), "this file's lines end in CR alone");
    Some(error.with_hint("save it again with LF or CRLF line endings"))
}

/// Also tells whether there is a dangling dot: one that ends a line, before what looks like a statement or
/// method.
fn parse_with(text: &str, refuse_dangling_dots: bool) -> (Parse, bool) {
    let mut lexed = lexer::lex(text);
    let mut errors = lexed.warnings;
    if lexed.brace_balance > 0 {
        let unclosed = brackets::close_braces(text, &mut lexed.tokens, lexed.brace_balance as usize);
        // A string or comment without an end may have swallowed the braces, and is reported itself.
        if !lexed.has_unterminated {
            errors.extend(unclosed);
        }
    }
    let mut p = Parser {
        text,
        current: lexed.tokens[0],
        tokens: lexed.tokens,
        position: 0,
        builder: TreeBuilder::new(text, &lexed.trivia),
        heights: Vec::new(),
        nesting: 0,
        open_conditionals: 0,
        is_before_body: false,
        recovery: Recovery::new(&lexed.errors, lexed.brace_balance),
        errors,
        usings: Vec::new(),
        has_weak: false,
        has_dangling_dot: false,
        refuse_dangling_dots,
    };
    grammar::source_file(&mut p);

    let Parser { builder, mut errors, usings, has_weak, has_dangling_dot, .. } = p;
    errors.extend_from_slice(&lexed.errors);
    errors.sort_by_key(|error| error.range.start());
    (
        Parse { green: builder.finish(), errors, usings, has_weak, has_unterminated: lexed.has_unterminated },
        has_dangling_dot,
    )
}

pub(crate) struct Parser<'t> {
    text: &'t str,
    tokens: Vec<Lexeme>,
    position: usize,
    current: Lexeme,
    builder: TreeBuilder<'t>,
    /// A stack with the height of each finished expression that is not yet part of a larger one.
    ///
    /// Later phases recurse over expressions, so their height is limited. Counting the parser's own recursion
    /// is not enough, because a loop builds `a + b + c + …`, and each link makes the tree one level higher.
    heights: Vec<u32>,
    /// How many brackets, blocks and prefix operators are open.
    nesting: u32,
    /// How many `c ? a : b` are open.
    open_conditionals: u32,
    /// Whether a `{` that follows the present expression would open a body, as it does after `if x`.
    is_before_body: bool,
    recovery: Recovery<'t>,
    errors: Vec<SyntaxError>,
    pub(crate) usings: Vec<Using>,
    pub(crate) has_weak: bool,
    pub(crate) has_dangling_dot: bool,
    pub(crate) refuse_dangling_dots: bool,
}

/// Where a node starts, as the heights of the builder's stack and of `Parser::heights`. It may be dropped
/// unused, or finished a second time to wrap the node in another.
#[derive(Clone, Copy)]
pub(crate) struct Marker {
    children: u32,
    heights: u32,
}

impl<'t> Parser<'t> {
    #[inline]
    pub(crate) fn current(&self) -> Lexeme {
        self.current
    }

    #[inline]
    pub(crate) fn kind(&self) -> SyntaxKind {
        self.current.kind
    }

    #[inline]
    pub(crate) fn position(&self) -> usize {
        self.position
    }

    /// The token `n` ahead, for `n` up to three.
    #[inline]
    pub(crate) fn nth(&self, n: usize) -> Lexeme {
        self.tokens[self.position + n]
    }

    /// The current token and all after it.
    pub(crate) fn rest(&self) -> &[Lexeme] {
        &self.tokens[self.position..]
    }

    pub(crate) fn previous(&self) -> Lexeme {
        self.tokens[self.position.saturating_sub(1)]
    }

    /// The range from the token at `position` to the last one consumed.
    pub(crate) fn range_from(&self, position: usize) -> TextRange {
        self.tokens[position].range().cover(self.previous().range())
    }

    #[inline]
    pub(crate) fn text_of(&self, token: Lexeme) -> &'t str {
        &self.text[token.range()]
    }

    /// The text of the current token.
    #[inline]
    pub(crate) fn text(&self) -> &'t str {
        self.text_of(self.current)
    }

    #[inline]
    pub(crate) fn at(&self, kind: SyntaxKind) -> bool {
        self.current.kind == kind
    }

    #[inline]
    pub(crate) fn at_on_line(&self, kind: SyntaxKind) -> bool {
        self.at(kind) && !self.current.starts_line
    }

    /// The kind of the next token, or `Eof` if the line ends first.
    #[inline]
    pub(crate) fn next_on_line(&self) -> SyntaxKind {
        let next = self.nth(1);
        if next.starts_line { SyntaxKind::Eof } else { next.kind }
    }

    /// Which of `keywords` the current word spells.
    #[inline]
    pub(crate) fn spelled(&self, keywords: &[SyntaxKind]) -> Option<SyntaxKind> {
        let text = Some(self.text());
        keywords.iter().copied().find(|keyword| keyword.text() == text)
    }

    /// Consumes one of `keywords` if a token of the kind `next` follows on its line. These are *contextual*
    /// keywords such as `box`, which are ordinary names anywhere else.
    #[inline]
    pub(crate) fn eat_contextual(&mut self, keywords: &[SyntaxKind], next: SyntaxKind) -> bool {
        self.next_on_line() == next && self.eat_spelled(keywords)
    }

    #[inline]
    pub(crate) fn eat_spelled(&mut self, keywords: &[SyntaxKind]) -> bool {
        let Some(keyword) = self.spelled(keywords) else { return false };
        self.bump_as(keyword);
        true
    }

    /// Consumes the current token, whatever it is.
    #[inline]
    pub(crate) fn bump(&mut self) {
        self.bump_as(self.current.kind);
    }

    /// Consumes the current token, which is not the end, and gives it `kind` in the tree.
    pub(crate) fn bump_as(&mut self, kind: SyntaxKind) {
        debug_assert!(!self.at(SyntaxKind::Eof));
        // An empty token is a `}` that recovery made up.
        if self.current.start < self.current.end {
            self.builder.token(kind, self.current.start, self.current.end);
        }
        self.position += 1;
        self.current = self.tokens[self.position];
    }

    /// Consumes the first half of a `>>`, which in `A<B<C>>` closes two lists of type arguments.
    pub(crate) fn split_shift(&mut self) {
        let start = self.current.start;
        self.builder.token(SyntaxKind::Gt, start, start + 1);
        self.current = Lexeme { start: start + 1, kind: SyntaxKind::Gt, ..self.current };
    }

    /// Consumes the current token if it has this kind, and tells whether it did.
    #[inline]
    pub(crate) fn eat(&mut self, kind: SyntaxKind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    /// As [`Self::eat`], and reports an error if the token is not there.
    #[inline]
    pub(crate) fn expect(&mut self, kind: SyntaxKind) -> bool {
        let found = self.eat(kind);
        if !found {
            self.expected_token(kind);
        }
        found
    }

    #[inline]
    pub(crate) fn start(&self) -> Marker {
        Marker { children: self.builder.checkpoint(), heights: self.heights.len() as u32 }
    }

    pub(crate) fn finish(&mut self, marker: Marker, kind: SyntaxKind) {
        self.builder.node(marker.children, kind);
    }

    /// Finishes an expression node, unless it would be higher than the limit. Then no node is made, and its
    /// parts stay side by side until [`Self::contain_overflow`] wraps them all in one error node.
    #[inline]
    pub(crate) fn finish_expr(&mut self, marker: Marker, kind: SyntaxKind) {
        let below = self.heights.drain(marker.heights as usize..).max().unwrap_or(0);
        self.heights.push(below + 1);
        if below < MAX_EXPR_DEPTH {
            self.finish(marker, kind);
        } else if below == MAX_EXPR_DEPTH {
            self.report(expression_too_deep(self.previous().range()));
        }
    }

    /// Makes an error node of the whole expression since `marker` if it was too deep.
    #[inline]
    pub(crate) fn contain_overflow(&mut self, marker: Marker) {
        if self.heights.get(marker.heights as usize).is_some_and(|&height| height > MAX_EXPR_DEPTH) {
            self.finish(marker, SyntaxKind::ErrorExpr);
        }
    }

    /// Runs `rule` one level of nesting down. At the limit, skips the rest of the enclosing bracket.
    #[inline]
    pub(crate) fn nested(&mut self, rule: impl FnOnce(&mut Self)) {
        if self.nesting == MAX_NESTING {
            return self.abandon(nested_too_deeply(self.current.range()));
        }
        self.nesting += 1;
        rule(self);
        self.nesting -= 1;
    }

    /// Like [`Self::nested`], for what stands in brackets. No `{` there can open the body of an outer `if`.
    #[inline]
    pub(crate) fn bracketed(&mut self, rule: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_before_body, false);
        self.nested(rule);
        self.is_before_body = outer;
    }

    /// Runs `rule` for something that a body in braces follows, such as the condition of an `if`.
    #[inline]
    pub(crate) fn before_body(&mut self, rule: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_before_body, true);
        rule(self);
        self.is_before_body = outer;
    }

    pub(crate) fn is_before_body(&self) -> bool {
        self.is_before_body
    }

    /// Like [`Self::nested`], for the branches of `c ? a : b`, which chain without any bracket.
    pub(crate) fn in_conditional(&mut self, rule: impl FnOnce(&mut Self)) {
        if self.open_conditionals == MAX_EXPR_DEPTH {
            self.abandon(expression_too_deep(self.current.range()));
            // Count what was skipped as too high, so that the conditionals around it do not report it again.
            self.heights.push(MAX_EXPR_DEPTH + 1);
            return;
        }
        self.open_conditionals += 1;
        rule(self);
        self.open_conditionals -= 1;
    }
}

#[cold]
fn nested_too_deeply(range: TextRange) -> SyntaxError {
    SyntaxError::new(range, format!("nesting is deeper than the limit of {MAX_NESTING} levels"))
        .with_hint("move the inner part into a function or a variable")
}

#[cold]
fn expression_too_deep(range: TextRange) -> SyntaxError {
    SyntaxError::new(range, format!("the expression is deeper than the limit of {MAX_EXPR_DEPTH} operations"))
        .with_hint("split it into several statements")
}
