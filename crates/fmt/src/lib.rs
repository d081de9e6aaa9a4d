//! Source text in the one style.
//!
//! The formatter decides only what stands between tokens. It has no line width: the author says where a
//! list or an expression breaks, and the formatter indents it. [`tokens`] flattens the tree, [`layout`]
//! decides on breaks and indentation, [`spacing`] on what stays in a line, and [`writer`] makes the text.

mod layout;
mod spacing;
mod tokens;
mod writer;

use std::fmt;

use hako_syntax::{Element, Parse, SyntaxError, SyntaxKind, parse};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FormatError {
    /// The first error in the text.
    Syntax(SyntaxError),
    /// The result would have parsed differently or lost a comment, which is a fault of the formatter.
    ChangesMeaning,
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            FormatError::Syntax(error) => f.write_str(&error.message),
            FormatError::ChangesMeaning => {
                f.write_str("formatting would change its meaning; this is a bug in hako")
            }
        }
    }
}

impl std::error::Error for FormatError {}

/// Formats a whole file. The result is parsed again and given out only if its tree and the words of its
/// comments are the same.
pub fn format(text: &str) -> Result<String, FormatError> {
    let before = parse(text);
    if let Some(error) = before.errors().iter().find(|error| error.is_error()) {
        return Err(FormatError::Syntax(error.clone()));
    }
    let formatted = layout::lay_out(&tokens::flatten(before.root()));
    if formatted != text {
        let after = parse(&formatted);
        let is_faithful =
            structure(&before).eq(structure(&after)) && comment_words(&before).eq(comment_words(&after));
        if after.has_errors() || !is_faithful {
            return Err(FormatError::ChangesMeaning);
        }
    }
    Ok(formatted)
}

/// What formatting must not change: the depth, kind and text of all in the tree but white space, comments and
/// separators.
fn structure(parse: &Parse) -> impl Iterator<Item = (usize, SyntaxKind, &str)> {
    parse.root().preorder().filter_map(|(depth, element)| match element {
        Element::Node(node) => Some((depth, node.kind(), "")),
        Element::Token(token) => {
            let kind = token.kind();
            let counts = !kind.is_trivia() && !matches!(kind, SyntaxKind::Semicolon | SyntaxKind::Comma);
            counts.then(|| (depth, kind, token.text()))
        }
    })
}

fn comment_words(parse: &Parse) -> impl Iterator<Item = &str> {
    let tokens = parse.root().descendants().filter_map(Element::into_token);
    tokens
        .filter(|token| token.kind() == SyntaxKind::Comment)
        .flat_map(|comment| comment.text().split_whitespace())
}
