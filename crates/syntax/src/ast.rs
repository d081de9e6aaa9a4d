//! Typed views of the tree. Each is a `Copy` cursor; a part that an error left out is `None`.
//!
//! Attributes, `using` lines and skipped text do not show here, and parentheses are transparent.

use crate::{Element, Node, SyntaxKind, Token};

/// Declares typed views. Each wraps a node whose kind has the view's name; `A | B` also accepts the kind `B`.
macro_rules! nodes {
    ($($(#[$doc:meta])* $name:ident $(| $also:ident)?,)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy)]
        pub struct $name<'a>(pub(super) Node<'a>);

        impl<'a> $name<'a> {
            #[inline]
            pub fn cast(element: impl Into<Element<'a>>) -> Option<Self> {
                let node = element.into().into_node()?;
                matches!(node.kind(), SyntaxKind::$name $(| SyntaxKind::$also)?).then_some(Self(node))
            }

            #[inline]
            pub fn node(self) -> Node<'a> {
                self.0
            }

            #[inline]
            pub fn range(self) -> TextRange {
                self.0.range()
            }
        }
    )*};
}

mod expr;
mod item;
mod operator;
mod pattern;
mod stmt;

pub use self::{expr::*, item::*, operator::*, pattern::*, stmt::*};

/// Look-ups that the views share.
impl<'a> Node<'a> {
    #[inline]
    fn name(self) -> Option<Token<'a>> {
        self.token(SyntaxKind::Name)
    }

    /// The first child that is a type.
    fn ty(self) -> Option<Type<'a>> {
        self.children().find_map(Type::cast)
    }

    #[inline]
    fn has(self, kind: SyntaxKind) -> bool {
        self.token(kind).is_some()
    }

    /// The `n`th child expression, counted from 0. A missing expression leaves an `ErrorExpr` in the tree,
    /// which is counted and gives `None`, so those after it keep their numbers.
    #[inline]
    fn expr(self, n: usize) -> Option<Expr<'a>> {
        Expr::cast(self.children().filter(|child| child.kind().is_expr()).nth(n)?)
    }

    /// The last child expression, or `None` if an error left that one out.
    #[inline]
    fn last_expr(self) -> Option<Expr<'a>> {
        Expr::cast(self.children().rfind(|child| child.kind().is_expr())?)
    }

    /// The children that follow the first token of this kind.
    #[inline]
    fn after(self, kind: SyntaxKind) -> crate::Children<'a> {
        let mut children = self.children();
        // Searching consumes the children up to and including that token.
        children.find(|child| child.kind() == kind);
        children
    }

    #[inline]
    fn args(self) -> Exprs<'a> {
        Exprs(self.after(SyntaxKind::LParen))
    }

    /// The last child that is a block of statements. A block used as a value, say in a condition, has the
    /// kind `BlockExpr`, and is not found.
    #[inline]
    fn block(self) -> Option<Block<'a>> {
        self.children().rfind(|child| child.kind() == SyntaxKind::Block).and_then(Block::cast)
    }

    #[inline]
    fn params(self) -> impl Iterator<Item = Token<'a>> + Clone {
        let list = self.children().find(|child| child.kind() == SyntaxKind::ParamList);
        list.and_then(Element::into_node).into_iter().flat_map(|list| list.tokens(SyntaxKind::Name))
    }
}
