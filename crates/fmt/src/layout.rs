//! Where lines break, and how far they are indented.
//!
//! The grammar looks at line breaks in a few places. None is disturbed, because a break is added only
//! around the items of a list, and removed only before a `,`, a body's `{` or a word such as `else`.

use hako_syntax::SyntaxKind::{self, *};

use crate::spacing::is_spaced;
use crate::tokens::{Ancestor, Token, Tokens};
use crate::writer::Writer;

/// An open bracket, or the file.
struct List {
    owner: Ancestor,
    /// What the items take between them in one line. `None` where the grammar demands commas.
    separator: Option<&'static str>,
    /// Whether the brackets have line breaks on their inner sides.
    is_expanded: bool,
    closer_indent: usize,
    inner_indent: usize,
    /// Of the line on which the current item began.
    item_indent: usize,
    in_attribute: bool,
}

/// Where a token goes, unless a comment before it ends the line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Line {
    Same,
    Next,
    AsWritten,
}

pub(crate) fn lay_out(source: &Tokens<'_>) -> String {
    let file = List {
        owner: Ancestor { kind: SourceFile, depth: 0 },
        separator: Some(";"),
        is_expanded: true,
        closer_indent: 0,
        inner_indent: 0,
        item_indent: 0,
        in_attribute: false,
    };
    let mut layout = Layout { source, out: Writer::new(source.line_ending), list: file, outer: Vec::new() };
    (0..source.tokens.len()).for_each(|index| layout.token(index));
    layout.out.finish()
}

struct Layout<'s> {
    source: &'s Tokens<'s>,
    out: Writer,
    list: List,
    outer: Vec<List>,
}

impl<'s> Layout<'s> {
    fn token(&mut self, index: usize) {
        let token = &self.source.tokens[index];
        let previous = index.checked_sub(1).map(|index| &self.source.tokens[index]);
        let starts_item = self.starts_item(previous, token);
        let (line, indent) = self.place(previous, token, starts_item);
        if starts_item && previous.is_some_and(|it| !it.opens() && it.kind != Comma) {
            self.separate(token);
        }
        self.gap(index, line, indent);
        self.out.text(token.text);

        if starts_item {
            self.list.item_indent = self.out.indent();
            self.list.in_attribute = token.parent.kind == Attribute;
        }
        if token.opens() {
            let inner = self.open(index);
            self.outer.push(std::mem::replace(&mut self.list, inner));
        } else if token.closes()
            && let Some(outer) = self.outer.pop()
        {
            self.list = outer;
        }
    }

    fn starts_item(&self, previous: Option<&Token<'_>>, token: &Token<'_>) -> bool {
        if token.joint.depth != self.list.owner.depth || token.closes() || token.kind == Comma {
            return false;
        }
        let previous = previous.map(|it| it.kind);
        match self.list.separator {
            // The fields of a variant have no nodes of their own.
            Some(_) => token.kind != Colon && previous != Some(Colon),
            None => matches!(previous, Some(Comma | LParen | LBracket | LBrace | PercentBrace)),
        }
    }

    /// Also gives the indentation that the token has if it begins a line.
    fn place(&self, previous: Option<&Token<'_>>, token: &Token<'_>, starts_item: bool) -> (Line, usize) {
        let list = &self.list;
        let Some(previous) = previous else { return (Line::Next, 0) };
        if token.closes() {
            let is_empty = previous.opens() && token.before.comments.is_empty();
            return (if list.is_expanded && !is_empty { Line::Next } else { Line::Same }, list.closer_indent);
        }
        if starts_item {
            // `local x = open() fini { … }` reads as one statement.
            let may_follow = previous.kind == Comma || token.kind == FiniKw && !previous.opens();
            let own_line = list.is_expanded && !may_follow;
            return (if own_line { Line::Next } else { Line::AsWritten }, list.inner_indent);
        }
        let continues_statement = matches!(token.kind, ElseKw | CatchKw | CleanupKw)
            || previous.kind == ElseKw
            || token.kind == LBrace
                && separator_in(token.parent.kind).is_some()
                && token.parent.kind != BlockExpr;
        if token.kind == Comma {
            (Line::Same, list.item_indent + 1)
        } else if !continues_statement {
            (Line::AsWritten, list.item_indent + 1)
        } else if previous.kind == Question {
            // Without its line break, this `?` would start a conditional.
            (Line::AsWritten, list.item_indent)
        } else {
            (Line::Same, list.item_indent)
        }
    }

    /// Ends the item before `next`, where no comma does.
    fn separate(&mut self, next: &Token<'_>) {
        let Some(separator) = self.list.separator else { return };
        if !self.list.is_expanded {
            self.out.text(if self.list.in_attribute { ";" } else { separator });
        } else if next.before.has_semicolon && could_continue(next.text) {
            self.out.text(";");
        }
    }

    /// Writes the comments and white space before a token.
    fn gap(&mut self, index: usize, line: Line, indent: usize) {
        let tokens = &self.source.tokens;
        let (token, previous) = (&tokens[index], index.checked_sub(1).map(|index| &tokens[index]));
        let comments = &self.source.comments[token.before.comments.clone()];
        let comment_indent = if token.closes() { self.list.inner_indent } else { indent };
        let mut may_be_blank = previous.is_some_and(|it| !it.opens());
        let mut has_broken = previous.is_none();
        for (position, comment) in comments.iter().enumerate() {
            if comment.breaks_before > 0 {
                self.out.new_line(comment_indent, may_be_blank && comment.breaks_before > 1);
                has_broken = true;
            } else if position > 0
                || previous
                    .is_some_and(|it| !matches!(it.kind, LParen | LBracket) || is_line_comment(comment.text))
            {
                self.out.text(" ");
            }
            if is_line_comment(comment.text) {
                self.out.line_comment(comment.text, comment.breaks_before == 0 && previous.is_some());
            } else {
                self.out.block_comment(comment.text);
            }
            may_be_blank = true;
        }

        let breaks = token.before.breaks;
        let is_on_new_line = match line {
            Line::Next => breaks > 0 || !has_broken || token.closes(),
            Line::Same if comments.is_empty() => false,
            Line::Same | Line::AsWritten => breaks > 0,
        };
        if is_on_new_line {
            self.out.new_line(indent, may_be_blank && breaks > 1 && !token.closes());
        } else if comments.is_empty() {
            if previous.is_some() && is_spaced(tokens, index) {
                self.out.text(" ");
            }
        } else if !matches!(token.kind, RParen | RBracket | Comma) {
            self.out.text(" ");
        }
    }

    fn open(&self, index: usize) -> List {
        let tokens = &self.source.tokens;
        let (opener, closer) = (&tokens[index], &tokens[tokens[index].closer]);
        let owner = opener.parent;
        let separator = separator_in(owner.kind).filter(|_| opener.kind == LBrace);
        let is_expanded = match separator {
            Some(_) => closer.lines_so_far > opener.lines_so_far,
            None => tokens[index + 1].before.is_broken || closer.before.is_broken,
        };
        // A statement's body lines up with the statement, however many lines its head takes.
        let is_body = separator.is_some()
            && !matches!(owner.kind, BlockExpr | MatchExpr)
            && opener.joint.kind != ClosureExpr;
        let indent = if is_body { self.list.item_indent } else { self.out.indent() };
        List {
            owner,
            separator,
            is_expanded,
            closer_indent: indent,
            inner_indent: indent + 1,
            item_indent: indent,
            in_attribute: false,
        }
    }
}

/// For the nodes whose braces hold items that need no separator.
fn separator_in(owner: SyntaxKind) -> Option<&'static str> {
    match owner {
        Block | BlockExpr | BoxDecl | InterfaceDecl => Some(";"),
        EnumDecl | Variant | FieldList | MatchExpr => Some(","),
        _ => None,
    }
}

/// Whether an item that starts like this would, without a `;`, be read as part of the one before it.
fn could_continue(first_token: &str) -> bool {
    matches!(first_token, "-" | "and" | "or" | "elif" | "elseif" | "elsif" | "finally")
}

fn is_line_comment(text: &str) -> bool {
    !text.starts_with("/*")
}
