//! Finding tokens by position.

use hako_syntax::{Element, Node, TextSize, Token};

/// The token that holds the byte before `offset`.
pub(crate) fn token_before(root: Node<'_>, offset: TextSize) -> Option<Token<'_>> {
    let mut node = root;
    loop {
        match node.children().find(|it| it.range().start() < offset && offset <= it.range().end())? {
            Element::Node(child) => node = child,
            Element::Token(token) => return Some(token),
        }
    }
}

/// The last token before `offset` that is no white space or comment.
pub(crate) fn code_before(root: Node<'_>, offset: TextSize) -> Option<Token<'_>> {
    let previous = |token: &Token<'_>| token_before(root, token.range().start());
    std::iter::successors(token_before(root, offset), previous).find(|token| !token.kind().is_trivia())
}
