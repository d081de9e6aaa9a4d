//! Finding tokens by position.

use hako_syntax::{Element, Node, TextSize, Token};

/// The token that holds the byte before `offset`.
pub(crate) fn token_before(root: Node<'_>, offset: TextSize) -> Option<Token<'_>> {
    token_with_parent(root, offset).map(|(token, _)| token)
}

fn token_with_parent(root: Node<'_>, offset: TextSize) -> Option<(Token<'_>, Node<'_>)> {
    let mut parent = root;
    loop {
        match parent
            .children()
            .find(|child| child.range().start() < offset && offset <= child.range().end())?
        {
            Element::Node(node) => parent = node,
            Element::Token(token) => return Some((token, parent)),
        }
    }
}

/// The code that stands directly before `token` in the same node.
pub(crate) fn sibling_before<'a>(root: Node<'a>, token: Token<'_>) -> Option<Element<'a>> {
    let (_, parent) = token_with_parent(root, token.range().end())?;
    parent.children().rfind(|child| child.range().end() <= token.range().start() && !child.kind().is_trivia())
}

/// The last token before `offset` that is no white space or comment.
pub(crate) fn code_before(root: Node<'_>, offset: TextSize) -> Option<Token<'_>> {
    let previous = |token: &Token<'_>| token_before(root, token.range().start());
    std::iter::successors(token_before(root, offset), previous).find(|token| !token.kind().is_trivia())
}
