//! Cursors for reading a green tree. A green node knows its length but not its position, so a cursor pairs it
//! with an offset. Unlike rowan's own cursors, these are `Copy`, know no parent and never allocate.

use std::fmt::{self, Write};

use rowan::{GreenNode, GreenNodeData, GreenTokenData, NodeOrToken, TextRange, TextSize};

use crate::SyntaxKind;

/// A green node and where it starts.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    green: &'a GreenNodeData,
    offset: TextSize,
}

impl<'a> Node<'a> {
    /// A cursor whose ranges count from `offset`.
    #[inline]
    pub fn new(green: &'a GreenNodeData, offset: TextSize) -> Self {
        Self { green, offset }
    }

    #[inline]
    pub fn kind(self) -> SyntaxKind {
        self.green.kind().into()
    }

    #[inline]
    pub fn range(self) -> TextRange {
        TextRange::at(self.offset, self.green.text_len())
    }

    /// The source text, gathered from the tokens.
    pub fn text(self) -> String {
        self.green.to_string()
    }

    /// A new reference to the subtree; nothing is copied.
    #[inline]
    pub fn to_green(self) -> GreenNode {
        self.green.to_owned()
    }

    /// Every child, trivia included.
    #[inline]
    pub fn children(self) -> Children<'a> {
        Children { raw: self.green.children(), front: self.offset, back: self.offset + self.green.text_len() }
    }

    /// The children that are tokens of this kind.
    #[inline]
    pub fn tokens(self, kind: SyntaxKind) -> impl DoubleEndedIterator<Item = Token<'a>> + Clone {
        self.children().filter_map(Element::into_token).filter(move |token| token.kind() == kind)
    }

    /// The first child that is a token of this kind.
    #[inline]
    pub fn token(self, kind: SyntaxKind) -> Option<Token<'a>> {
        self.tokens(kind).next()
    }

    /// Everything below the node, in source order.
    pub fn descendants(self) -> impl Iterator<Item = Element<'a>> {
        self.preorder().map(|(_, element)| element)
    }

    /// The descendants, each with the depth of its parent below this node. It does not recurse.
    pub fn preorder(self) -> impl Iterator<Item = (usize, Element<'a>)> {
        // For each node on the way down to the present one, the children that are still to come.
        let mut path = vec![self.children()];
        std::iter::from_fn(move || {
            loop {
                let Some(child) = path.last_mut()?.next() else {
                    path.pop();
                    continue;
                };
                let depth = path.len() - 1;
                if let Element::Node(node) = child {
                    path.push(node.children());
                }
                return Some((depth, child));
            }
        })
    }

    /// The subtree as an indented outline, one node or token to a line, without white space.
    pub fn debug_tree(self) -> String {
        let mut out = format!("{self:?}\n");
        for (depth, element) in
            self.preorder().filter(|(_, element)| element.kind() != SyntaxKind::Whitespace)
        {
            // Indentation stops growing so that the output stays linear in the input.
            let indent = 2 * (depth + 1).min(100);
            _ = writeln!(out, "{:indent$}{element:?}", "");
        }
        out
    }
}

/// A green token and where it starts.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    green: &'a GreenTokenData,
    offset: TextSize,
}

impl<'a> Token<'a> {
    #[inline]
    pub fn kind(self) -> SyntaxKind {
        self.green.kind().into()
    }

    #[inline]
    pub fn range(self) -> TextRange {
        TextRange::at(self.offset, self.green.text_len())
    }

    #[inline]
    pub fn text(self) -> &'a str {
        self.green.text()
    }
}

/// A child of a node.
#[derive(Clone, Copy)]
pub enum Element<'a> {
    Node(Node<'a>),
    Token(Token<'a>),
}

impl<'a> Element<'a> {
    #[inline]
    fn new(green: NodeOrToken<&'a GreenNodeData, &'a GreenTokenData>, offset: TextSize) -> Self {
        match green {
            NodeOrToken::Node(green) => Self::Node(Node { green, offset }),
            NodeOrToken::Token(green) => Self::Token(Token { green, offset }),
        }
    }

    #[inline]
    pub fn kind(self) -> SyntaxKind {
        match self {
            Self::Node(node) => node.kind(),
            Self::Token(token) => token.kind(),
        }
    }

    #[inline]
    pub fn range(self) -> TextRange {
        match self {
            Self::Node(node) => node.range(),
            Self::Token(token) => token.range(),
        }
    }

    #[inline]
    pub fn into_node(self) -> Option<Node<'a>> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }

    #[inline]
    pub fn into_token(self) -> Option<Token<'a>> {
        if let Self::Token(token) = self { Some(token) } else { None }
    }
}

impl<'a> From<Node<'a>> for Element<'a> {
    #[inline]
    fn from(node: Node<'a>) -> Self {
        Self::Node(node)
    }
}

/// The children of a node, from either end.
#[derive(Clone)]
pub struct Children<'a> {
    raw: rowan::Children<'a>,
    front: TextSize,
    back: TextSize,
}

impl<'a> Iterator for Children<'a> {
    type Item = Element<'a>;

    #[inline]
    fn next(&mut self) -> Option<Element<'a>> {
        let green = self.raw.next()?;
        let offset = self.front;
        self.front += green.text_len();
        Some(Element::new(green, offset))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.raw.size_hint()
    }
}

impl DoubleEndedIterator for Children<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        let green = self.raw.next_back()?;
        self.back -= green.text_len();
        Some(Element::new(green, self.back))
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}@{:?}", self.kind(), self.range())
    }
}

impl fmt::Debug for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}@{:?} {:?}", self.kind(), self.range(), self.text())
    }
}

impl fmt::Debug for Element<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Node(node) => node.fmt(f),
            Self::Token(token) => token.fmt(f),
        }
    }
}
