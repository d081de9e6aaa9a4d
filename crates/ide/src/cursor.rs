//! Finding tokens and nodes by position.

use hako_syntax::{Element, Node, TextSize, Token};

/// The token that holds the byte before `offset`.
pub(crate) fn token_before(root: Node<'_>, offset: TextSize) -> Option<Token<'_>> {
    descend(root, offset).last()?.into_token()
}

/// The nodes that hold the byte before `offset`, the innermost first and `root` last.
pub(crate) fn nodes_before(root: Node<'_>, offset: TextSize) -> Vec<Node<'_>> {
    let mut nodes: Vec<_> = descend(root, offset).filter_map(Element::into_node).collect();
    nodes.reverse();
    nodes
}

/// The way from `root` down to the token that holds the byte before `offset`.
fn descend(root: Node<'_>, offset: TextSize) -> impl Iterator<Item = Element<'_>> {
    std::iter::successors(Some(Element::Node(root)), move |parent| {
        let mut children = parent.into_node()?.children();
        children.find(|child| child.range().start() < offset && offset <= child.range().end())
    })
}

/// The code that stands directly before `token` in the same node.
pub(crate) fn sibling_before<'a>(root: Node<'a>, token: Token<'_>) -> Option<Element<'a>> {
    let parent = nodes_before(root, token.range().end())[0];
    parent.children().rfind(|child| child.range().end() <= token.range().start() && !child.kind().is_trivia())
}

/// The code that follows the token that ends at `offset`, in the same node.
pub(crate) fn siblings_after(root: Node<'_>, offset: TextSize) -> impl Iterator<Item = Element<'_>> {
    let parent = nodes_before(root, offset)[0];
    parent.children().filter(move |child| offset <= child.range().start() && !child.kind().is_trivia())
}

/// The last token before `offset` that is no white space or comment.
pub(crate) fn code_before(root: Node<'_>, offset: TextSize) -> Option<Token<'_>> {
    let previous = |token: &Token<'_>| token_before(root, token.range().start());
    std::iter::successors(token_before(root, offset), previous).find(|token| !token.kind().is_trivia())
}
