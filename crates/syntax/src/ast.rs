//! Typed views of the tree. Each is a `Copy` cursor; a part that an error left out is `None`.
//!
//! Attributes, `using` lines and skipped text do not show here, and parentheses are transparent.

use crate::{Element, Node, SyntaxKind, Token};

/// Declares views that wrap a node of the same name, or of the listed kinds.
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

    #[inline]
    fn has(self, kind: SyntaxKind) -> bool {
        self.token(kind).is_some()
    }

    /// The expression in the `n`th place, counting places that an error left empty.
    #[inline]
    fn expr(self, n: usize) -> Option<Expr<'a>> {
        Expr::cast(self.children().filter(|child| child.kind().is_expr()).nth(n)?)
    }

    /// The expression in the last place.
    #[inline]
    fn last_expr(self) -> Option<Expr<'a>> {
        Expr::cast(self.children().rfind(|child| child.kind().is_expr())?)
    }

    /// The children that follow the first token of this kind.
    #[inline]
    fn after(self, kind: SyntaxKind) -> crate::Children<'a> {
        let mut children = self.children();
        children.find(|child| child.kind() == kind);
        children
    }

    #[inline]
    fn args(self) -> Exprs<'a> {
        Exprs(self.after(SyntaxKind::LParen))
    }

    /// The block that is a child, which a block expression in a condition is not mistaken for.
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
