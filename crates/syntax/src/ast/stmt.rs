//! Typed views of blocks, statements and handlers.

use std::iter;

use hako_base::BinaryOp;

use super::operator::assignment_op;
use super::{Body, Expr, Pattern};
use crate::{Element, Node, SyntaxKind, TextRange, Token};

nodes! {
    /// Statements in braces, as a body, a statement or an expression.
    Block | BlockExpr,
    /// `catch (Kind name) { … }`
    Catch,
    /// `local a = 1, b`, `outbox a` or `@a = 1`.
    LocalStmt,
    /// `nowait f = value`
    NowaitStmt,
    /// A whole `if … else if … else` chain.
    IfStmt,
    /// `loop { … }`, `loop c { … }` or `while c { … }`.
    LoopStmt,
    /// `for i in start..end { … }` or `for x in collection { … }`, either also with `loop`.
    ForStmt,
    /// `guard condition else { … }` or `guard let pattern = value else { … }`.
    GuardStmt,
    ReturnStmt,
    /// `fini { … }`
    FiniStmt,
    /// `place = value` or `place += value`.
    AssignStmt,
    /// A block or an expression with handlers. Only `try { … }` can be without any.
    GuardedStmt,
}

#[derive(Debug, Clone, Copy)]
pub enum Stmt<'a> {
    Local(LocalStmt<'a>),
    Nowait(NowaitStmt<'a>),
    If(IfStmt<'a>),
    Loop(LoopStmt<'a>),
    For(ForStmt<'a>),
    Guard(GuardStmt<'a>),
    Break(Token<'a>),
    Continue(Token<'a>),
    Return(ReturnStmt<'a>),
    Fini(FiniStmt<'a>),
    Assign(AssignStmt<'a>),
    Guarded(GuardedStmt<'a>),
    Block(Block<'a>),
    Expr(Expr<'a>),
}

impl<'a> Stmt<'a> {
    #[inline]
    pub fn cast(element: impl Into<Element<'a>>) -> Option<Self> {
        let element = element.into();
        Some(match element {
            Element::Token(token) => match token.kind() {
                SyntaxKind::Whitespace => return None,
                SyntaxKind::BreakKw => Self::Break(token),
                SyntaxKind::ContinueKw => Self::Continue(token),
                _ => Self::Expr(Expr::cast(element)?),
            },
            Element::Node(node) => match node.kind() {
                SyntaxKind::LocalStmt => Self::Local(LocalStmt(node)),
                SyntaxKind::NowaitStmt => Self::Nowait(NowaitStmt(node)),
                SyntaxKind::IfStmt => Self::If(IfStmt(node)),
                SyntaxKind::LoopStmt => Self::Loop(LoopStmt(node)),
                SyntaxKind::ForStmt => Self::For(ForStmt(node)),
                SyntaxKind::GuardStmt => Self::Guard(GuardStmt(node)),
                SyntaxKind::ReturnStmt => Self::Return(ReturnStmt(node)),
                SyntaxKind::FiniStmt => Self::Fini(FiniStmt(node)),
                SyntaxKind::AssignStmt => Self::Assign(AssignStmt(node)),
                SyntaxKind::GuardedStmt => Self::Guarded(GuardedStmt(node)),
                SyntaxKind::Block => Self::Block(Block(node)),
                _ => Self::Expr(Expr::cast(element)?),
            },
        })
    }

    #[inline]
    pub fn element(self) -> Element<'a> {
        match self {
            Self::Local(LocalStmt(node))
            | Self::Nowait(NowaitStmt(node))
            | Self::If(IfStmt(node))
            | Self::Loop(LoopStmt(node))
            | Self::For(ForStmt(node))
            | Self::Guard(GuardStmt(node))
            | Self::Return(ReturnStmt(node))
            | Self::Fini(FiniStmt(node))
            | Self::Assign(AssignStmt(node))
            | Self::Guarded(GuardedStmt(node))
            | Self::Block(Block(node)) => Element::Node(node),
            Self::Break(token) | Self::Continue(token) => Element::Token(token),
            Self::Expr(expr) => expr.element(),
        }
    }

    #[inline]
    pub fn range(self) -> TextRange {
        self.element().range()
    }
}

impl<'a> Block<'a> {
    #[inline]
    pub fn stmts(self) -> impl DoubleEndedIterator<Item = Stmt<'a>> + Clone {
        self.0.children().filter_map(Stmt::cast)
    }
}

/// The `catch` and `cleanup` clauses of a function, property or guarded statement.
#[derive(Debug, Clone, Copy)]
pub struct Handlers<'a>(pub(super) Node<'a>);

impl<'a> Handlers<'a> {
    #[inline]
    pub fn is_empty(self) -> bool {
        let last = self.0.children().next_back();
        !last.is_some_and(|last| matches!(last.kind(), SyntaxKind::Catch | SyntaxKind::Cleanup))
    }

    pub fn catches(self) -> impl Iterator<Item = Catch<'a>> + Clone {
        self.0.children().filter_map(Catch::cast)
    }

    pub fn cleanup(self) -> Option<Block<'a>> {
        let last = self.0.children().next_back()?.into_node()?;
        if last.kind() == SyntaxKind::Cleanup { last.block() } else { None }
    }
}

impl<'a> Catch<'a> {
    /// The kind of error that it takes.
    pub fn kind(self) -> Option<Token<'a>> {
        self.0.tokens(SyntaxKind::Name).nth_back(1)
    }

    /// The variable for the error.
    pub fn name(self) -> Option<Token<'a>> {
        self.0.tokens(SyntaxKind::Name).next_back()
    }

    pub fn body(self) -> Option<Block<'a>> {
        self.0.block()
    }
}

impl<'a> LocalStmt<'a> {
    /// Each name with its initialiser.
    #[inline]
    pub fn bindings(self) -> impl Iterator<Item = (Token<'a>, Option<Expr<'a>>)> + Clone {
        let mut children = self.0.children();
        iter::from_fn(move || {
            let name = children.find(|child| child.kind() == SyntaxKind::Name)?.into_token()?;
            // A comma that comes first means that this name has no initialiser.
            let value = children.find(|child| child.kind().is_expr() || child.kind() == SyntaxKind::Comma);
            Some((name, value.and_then(Expr::cast)))
        })
    }
}

impl<'a> NowaitStmt<'a> {
    pub fn name(self) -> Option<Token<'a>> {
        self.0.name()
    }

    pub fn value(self) -> Option<Expr<'a>> {
        self.0.last_expr()
    }
}

impl<'a> IfStmt<'a> {
    /// The condition and block of the `if` and of each `else if`.
    #[inline]
    pub fn arms(self) -> impl Iterator<Item = (Option<Expr<'a>>, Option<Block<'a>>)> + Clone {
        let mut children = self.0.children();
        iter::from_fn(move || {
            let condition = children.find(|child| child.kind().is_expr())?;
            // An `else` that comes first means that an error left this arm's block out.
            let block = children.find(|child| matches!(child.kind(), SyntaxKind::Block | SyntaxKind::ElseKw));
            Some((Expr::cast(condition), block.and_then(Block::cast)))
        })
    }

    #[inline]
    pub fn else_block(self) -> Option<Block<'a>> {
        let mut backwards = self.0.children().rev().filter(|child| !child.kind().is_trivia());
        let last = backwards.next()?;
        let before_last = backwards.next()?;
        if before_last.kind() == SyntaxKind::ElseKw { Block::cast(last) } else { None }
    }
}

impl<'a> LoopStmt<'a> {
    /// `None` for `loop { … }`.
    #[inline]
    pub fn condition(self) -> Option<Expr<'a>> {
        self.0.expr(0)
    }

    #[inline]
    pub fn body(self) -> Option<Block<'a>> {
        self.0.block()
    }
}

impl<'a> ForStmt<'a> {
    pub fn name(self) -> Option<Token<'a>> {
        self.0.name()
    }

    /// Whether it counts over a range, and not through a collection.
    pub fn is_range(self) -> bool {
        self.0.has(SyntaxKind::DotDot)
    }

    /// The start of the range, or the collection.
    pub fn start(self) -> Option<Expr<'a>> {
        self.0.expr(0)
    }

    pub fn end(self) -> Option<Expr<'a>> {
        self.0.expr(1)
    }

    pub fn body(self) -> Option<Block<'a>> {
        self.0.block()
    }
}

impl<'a> GuardStmt<'a> {
    /// `None` without `let`.
    pub fn pattern(self) -> Option<Pattern<'a>> {
        self.0.children().find_map(Pattern::cast)
    }

    /// The condition, or what the pattern is tried on.
    pub fn value(self) -> Option<Expr<'a>> {
        self.0.last_expr()
    }

    pub fn else_block(self) -> Option<Block<'a>> {
        self.0.block()
    }
}

impl<'a> ReturnStmt<'a> {
    #[inline]
    pub fn value(self) -> Option<Expr<'a>> {
        self.0.last_expr()
    }
}

impl<'a> FiniStmt<'a> {
    pub fn body(self) -> Option<Block<'a>> {
        self.0.block()
    }
}

impl<'a> AssignStmt<'a> {
    /// A name, `me`, a field or an index, unless the parser reported an error.
    #[inline]
    pub fn target(self) -> Option<Expr<'a>> {
        self.0.expr(0)
    }

    /// The operator of a compound assignment; `None` for `=`.
    #[inline]
    pub fn op(self) -> Option<BinaryOp> {
        assignment_op(self.0.children().map(Element::kind).find(|kind| kind.is_assignment())?)
    }

    #[inline]
    pub fn value(self) -> Option<Expr<'a>> {
        self.0.last_expr()
    }
}

impl<'a> GuardedStmt<'a> {
    pub fn body(self) -> Option<Body<'a>> {
        Body::of(self.0)
    }

    pub fn handlers(self) -> Handlers<'a> {
        Handlers(self.0)
    }
}
