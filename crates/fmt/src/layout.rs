//! Where lines break, and how far they are indented.
//!
//! The layout sees a file as nested *lists*. A list is all that stands between a pair of brackets, or the whole
//! file, and its *items* are the statements, members, arguments or elements in it. A list that is *expanded* has
//! its brackets on other lines than its items.
//!
//! In a few places a line break changes how the text parses. None of them is disturbed, because a break is
//! added only around the items of a list, and removed only before a `,`, a body's `{` or a word such as `else`.

use hako_syntax::SyntaxKind::{self, *};

use crate::spacing::is_spaced;
use crate::tokens::{Ancestor, Token, Tokens};
use crate::writer::Writer;

/// A list that has been opened and not yet closed. Indentation is counted in levels.
struct List {
    /// The node that the brackets belong to.
    owner: Ancestor,
    /// What the layout writes between two items on one line. It is `None` where the grammar demands commas,
    /// since the source then has them already.
    separator: Option<&'static str>,
    is_expanded: bool,
    /// The indentation of the closing bracket, if it begins a line.
    closer_indent: usize,
    /// The indentation of an item that begins a line.
    inner_indent: usize,
    /// The indentation of the line on which the current item began. The item's later lines get one more.
    item_indent: usize,
    /// Whether the current item is an attribute, after which a `,` would not parse.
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
    /// The innermost list.
    list: List,
    /// The lists around it, outermost first.
    outer: Vec<List>,
}

impl<'s> Layout<'s> {
    fn token(&mut self, index: usize) {
        let token = &self.source.tokens[index];
        let previous = index.checked_sub(1).map(|index| &self.source.tokens[index]);
        let starts_item = self.starts_item(previous, token);
        let (line, indent) = self.place(previous, token, starts_item);
        if let Some(previous) =
            previous.filter(|previous| starts_item && !previous.opens() && previous.kind != Comma)
        {
            self.separate(previous, token);
        }
        // Without its `;`, the empty block `{;}` would be an empty map.
        let is_empty_block =
            token.closes() && token.parent.kind == BlockExpr && previous.is_some_and(Token::opens);
        if is_empty_block && token.before.has_semicolon {
            self.out.text(";");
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
        // Two tokens of one item have a common ancestor below the list's node.
        let is_directly_in_list = token.common_ancestor.depth == self.list.owner.depth;
        if !is_directly_in_list || token.closes() || token.kind == Comma {
            return false;
        }
        let previous = previous.map(|previous| previous.kind);
        match self.list.separator {
            // A variant's field `name: Type` has no node of its own, so its parts stand directly in the list.
            Some(_) => token.kind != Colon && previous != Some(Colon),
            // A line break is enough to part the fields of a record.
            None if matches!(self.list.owner.kind, RecordExpr | WithExpr) => true,
            None => matches!(previous, Some(Comma | LParen | LBracket | LBrace | PercentBrace)),
        }
    }

    /// Gives the line that the token goes on, and the indentation that it gets if it begins that line.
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
        let opens_body = token.kind == LBrace
            && separator_in(token.parent.kind).is_some()
            && !matches!(token.parent.kind, BlockExpr | CheckExpr);
        let continues_statement =
            opens_body || matches!(token.kind, ElseKw | CatchKw | CleanupKw) || previous.kind == ElseKw;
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

    /// Writes the separator that the item before `next` needs, given that the source has no comma there.
    fn separate(&mut self, previous: &Token<'_>, next: &Token<'_>) {
        let Some(separator) = self.list.separator else { return };
        if !self.list.is_expanded {
            self.out.text(if self.list.in_attribute { ";" } else { separator });
        } else if next.before.has_semicolon && (could_continue(next.text) || previous.text == "weak") {
            // A field that is named `weak` would become a modifier of the next.
            self.out.text(";");
        }
    }

    /// Writes the comments and white space before a token.
    fn gap(&mut self, index: usize, line: Line, indent: usize) {
        let tokens = &self.source.tokens;
        let (token, previous) = (&tokens[index], index.checked_sub(1).map(|index| &tokens[index]));
        let comments = &self.source.comments[token.before.comments.clone()];
        let comment_indent = if token.closes() { self.list.inner_indent } else { indent };
        let mut allows_blank_line = previous.is_some_and(|previous| !previous.opens());
        let mut has_begun_line = previous.is_none();
        for (position, comment) in comments.iter().enumerate() {
            let hugs_bracket = |previous: &Token<'_>| {
                matches!(previous.kind, LParen | LBracket) && !is_line_comment(comment.text)
            };
            if comment.breaks_before > 0 {
                self.out.new_line(comment_indent, allows_blank_line && comment.breaks_before > 1);
                has_begun_line = true;
            } else if position > 0 || previous.is_some_and(|previous| !hugs_bracket(previous)) {
                self.out.text(" ");
            }
            if is_line_comment(comment.text) {
                self.out.line_comment(comment.text, comment.breaks_before == 0 && previous.is_some());
            } else {
                self.out.block_comment(comment.text);
            }
            allows_blank_line = true;
        }

        let breaks = token.before.breaks;
        let is_on_new_line = match line {
            // In `/* note */ x`, a comment that began the line keeps the token beside it.
            Line::Next => breaks > 0 || !has_begun_line || token.closes(),
            Line::Same if comments.is_empty() => false,
            Line::Same | Line::AsWritten => breaks > 0,
        };
        if is_on_new_line {
            self.out.new_line(indent, allows_blank_line && breaks > 1 && !token.closes());
        } else if comments.is_empty() {
            if previous.is_some() && is_spaced(tokens, index) {
                self.out.text(" ");
            }
        } else if !matches!(token.kind, RParen | RBracket | Comma) {
            self.out.text(" ");
        }
    }

    /// The list that the opening bracket at `index` starts.
    fn open(&self, index: usize) -> List {
        let tokens = &self.source.tokens;
        let (opener, closer) = (&tokens[index], &tokens[tokens[index].closer]);
        let owner = opener.parent;
        let separator = separator_in(owner.kind).filter(|_| opener.kind == LBrace);
        // A block is expanded by a line break anywhere in it, and another list only by one next to its brackets.
        let is_expanded = match separator {
            Some(_) => closer.lines_so_far > opener.lines_so_far,
            None => tokens[index + 1].before.is_broken || closer.before.is_broken,
        };
        // A statement's body lines up with the statement, however many lines its head takes.
        let is_body = separator.is_some()
            && !matches!(owner.kind, BlockExpr | MatchExpr | CheckExpr)
            && opener.common_ancestor.kind != ClosureExpr;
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

/// For the nodes in whose braces a line break is enough to part two items: what parts them on one line.
fn separator_in(owner: SyntaxKind) -> Option<&'static str> {
    match owner {
        Block | BlockExpr | BoxDecl | InterfaceDecl => Some(";"),
        EnumDecl | Variant | FieldList | MatchExpr | RecordDecl | Delegate | CheckExpr => Some(","),
        _ => None,
    }
}

/// Whether an item that starts like this would, without a `;`, be read as part of the one before it.
fn could_continue(first_token: &str) -> bool {
    matches!(first_token, "-" | "and" | "or" | "elif" | "elseif" | "elsif" | "finally" | "with")
}

fn is_line_comment(text: &str) -> bool {
    !text.starts_with("/*")
}
