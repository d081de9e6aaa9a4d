//! The tree as a flat list of tokens, each with the *gap* before it: the white space, comments and `;` that
//! stood there.
//!
//! A source file can nest deeply enough to overflow the stack of a recursive formatter. Working from a list,
//! no later step has to recurse.

use std::ops::Range;

use hako_syntax::Node;
use hako_syntax::SyntaxKind::{self, *};

/// A token that is printed. A `;` counts as part of a gap instead, and the layout puts one wherever it is needed.
pub(crate) struct Token<'a> {
    pub(crate) kind: SyntaxKind,
    pub(crate) text: &'a str,
    pub(crate) parent: Ancestor,
    /// The smallest node that holds this token and the one before.
    pub(crate) common_ancestor: Ancestor,
    pub(crate) before: Gap,
    /// For an opening bracket, the index of the closing one.
    pub(crate) closer: usize,
    /// A count that grows at each line break outside a string. Two tokens with the same count are on one line.
    pub(crate) lines_so_far: usize,
}

/// A node above a token. The file has depth 0.
#[derive(Clone, Copy)]
pub(crate) struct Ancestor {
    pub(crate) kind: SyntaxKind,
    pub(crate) depth: usize,
}

/// What the author wrote between two tokens.
#[derive(Default)]
pub(crate) struct Gap {
    /// Indices into [`Tokens::comments`].
    pub(crate) comments: Range<usize>,
    /// The line breaks after the last comment.
    pub(crate) breaks: usize,
    /// Whether there is a line break anywhere outside the comments.
    pub(crate) is_broken: bool,
    pub(crate) has_semicolon: bool,
}

pub(crate) struct CommentInGap<'a> {
    pub(crate) text: &'a str,
    pub(crate) breaks_before: usize,
}

pub(crate) struct Tokens<'a> {
    /// The last is `Eof`.
    pub(crate) tokens: Vec<Token<'a>>,
    pub(crate) comments: Vec<CommentInGap<'a>>,
    /// LF or CRLF, whichever ends the first line.
    pub(crate) line_ending: &'static str,
}

impl Token<'_> {
    pub(crate) fn opens(&self) -> bool {
        matches!(self.kind, LParen | LBracket | LBrace | PercentBrace)
    }

    pub(crate) fn closes(&self) -> bool {
        matches!(self.kind, RParen | RBracket | RBrace | Eof)
    }
}

pub(crate) fn flatten(root: Node<'_>) -> Tokens<'_> {
    let file = Ancestor { kind: SourceFile, depth: 0 };
    let (mut tokens, mut comments) = (Vec::<Token<'_>>::new(), Vec::new());
    // The nodes around the current element, and the indices of the brackets that are still open.
    let (mut path, mut openers) = (vec![file], Vec::new());
    // The parent of the first node that has been entered since the last token.
    let mut common_ancestor = None;
    let (mut gap, mut line_ending, mut lines_so_far) = (Gap::default(), None, 0);
    for (depth, element) in root.preorder() {
        path.truncate(depth + 1);
        let parent = path[depth];
        let (kind, text) = (element.kind(), element.into_token().map(|token| token.text()));
        match (kind, text) {
            (_, None) => {
                common_ancestor.get_or_insert(parent);
                path.push(Ancestor { kind, depth: depth + 1 });
            }
            (Whitespace, Some(text)) => {
                if let Some((first_line, _)) = text.split_once('\n') {
                    line_ending.get_or_insert(if first_line.ends_with('\r') { "\r\n" } else { "\n" });
                    // A line that holds only a `;` is not a blank line.
                    gap.breaks = gap.breaks.max(text.bytes().filter(|&byte| byte == b'\n').count());
                    gap.is_broken = true;
                    lines_so_far += 1;
                }
            }
            (Comment, Some(text)) => {
                if text.ends_with('\r') {
                    line_ending.get_or_insert("\r\n");
                }
                lines_so_far += usize::from(text.contains('\n'));
                comments.push(CommentInGap { text, breaks_before: std::mem::take(&mut gap.breaks) });
                gap.comments.end = comments.len();
            }
            (Semicolon, _) => gap.has_semicolon = true,
            (_, Some(text)) => {
                let next_gap = Gap { comments: comments.len()..comments.len(), ..Gap::default() };
                let before = std::mem::replace(&mut gap, next_gap);
                let common_ancestor = common_ancestor.take().unwrap_or(parent);
                let token = Token { kind, text, parent, common_ancestor, before, closer: 0, lines_so_far };
                if token.opens() {
                    openers.push(tokens.len());
                } else if token.closes()
                    && let Some(opener) = openers.pop()
                {
                    tokens[opener].closer = tokens.len();
                }
                tokens.push(token);
            }
        }
    }
    tokens.push(Token {
        kind: Eof,
        text: "",
        parent: file,
        common_ancestor: file,
        before: gap,
        closer: 0,
        lines_so_far,
    });
    Tokens { tokens, comments, line_ending: line_ending.unwrap_or("\n") }
}
