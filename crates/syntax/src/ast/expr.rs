//! Typed views of expressions.

use std::borrow::Cow;

use hako_base::UnaryOp;

use super::{Access, Block, InfixOp, MatchArm, Type, prefix_op};
use crate::{Children, Element, Node, SyntaxKind, TextRange, Token, literal};

nodes! {
    /// `(x = value)`
    AssignExpr,
    PrefixExpr,
    BinaryExpr,
    /// `c ? a : b`
    ConditionalExpr,
    /// `value |> callee`
    PipeExpr,
    /// `result?`
    PropagateExpr,
    /// `a.b`, `a?.b` or `A::b`.
    FieldExpr,
    /// `a[i]`
    IndexExpr,
    /// A call of anything but a member: `f(x)`, `f(x)(y)`, `(a.b)(x)`.
    CallExpr,
    /// `a.m(x)`, `a?.m(x)` or `A::m(x)`.
    MethodCallExpr,
    /// `from P.m(x)`
    FromCallExpr,
    /// `externcall "symbol"(x)`
    ExternCallExpr,
    /// `new a.B(x)`
    NewExpr,
    /// `R { f: 1 }`, `Alias.R { f: 1 }` or `E::V { f: 1 }`.
    RecordExpr,
    /// `record with { f: 1 }`
    WithExpr,
    /// `check "name" { "label": condition … }`
    CheckExpr,
    CheckItem,
    ArrayExpr,
    /// `%{ k => v }` or `{ k: v }`.
    MapExpr,
    MapEntry,
    /// `fn(x) { … }`
    ClosureExpr,
    MatchExpr,
}

/// Declares [`Expr`] from the variants that wrap a node.
macro_rules! expr_enum {
    ($($variant:ident($view:ident),)*) => {
        #[derive(Debug, Clone, Copy)]
        pub enum Expr<'a> {
            Name(Token<'a>),
            /// `me` or `this`.
            Me(Token<'a>),
            Literal(Literal<'a>),
            /// A block expression, or the block of a match arm.
            Block(Block<'a>),
            $($variant($view<'a>),)*
        }

        impl<'a> Expr<'a> {
            /// The expression that `element` is, or that it holds in parentheses.
            #[inline]
            pub fn cast(element: impl Into<Element<'a>>) -> Option<Self> {
                let mut element = element.into();
                loop {
                    return Some(match element {
                        Element::Token(token) => match token.kind() {
                            SyntaxKind::NameRef => Self::Name(token),
                            SyntaxKind::MeKw | SyntaxKind::ThisKw => Self::Me(token),
                            _ => Self::Literal(Literal::cast(element)?),
                        },
                        Element::Node(node) => match node.kind() {
                            SyntaxKind::ParenExpr => {
                                element = node.children().find(|child| child.kind().is_expr())?;
                                continue;
                            }
                            SyntaxKind::BlockExpr => Self::Block(Block(node)),
                            $(SyntaxKind::$view => Self::$variant($view(node)),)*
                            _ => Self::Literal(Literal::cast(element)?),
                        },
                    });
                }
            }

            #[inline]
            pub fn element(self) -> Element<'a> {
                match self {
                    Self::Name(token) | Self::Me(token) => Element::Token(token),
                    Self::Literal(Literal(element)) => element,
                    Self::Block(Block(node)) $(| Self::$variant($view(node)))* => Element::Node(node),
                }
            }

            #[inline]
            pub fn range(self) -> TextRange {
                self.element().range()
            }
        }
    };
}

expr_enum! {
    Assign(AssignExpr),
    Prefix(PrefixExpr),
    Binary(BinaryExpr),
    Conditional(ConditionalExpr),
    Pipe(PipeExpr),
    Propagate(PropagateExpr),
    Field(FieldExpr),
    Index(IndexExpr),
    Call(CallExpr),
    MethodCall(MethodCallExpr),
    FromCall(FromCallExpr),
    ExternCall(ExternCallExpr),
    New(NewExpr),
    Record(RecordExpr),
    With(WithExpr),
    Check(CheckExpr),
    Array(ArrayExpr),
    Map(MapExpr),
    Closure(ClosureExpr),
    Match(MatchExpr),
}

/// Arguments or array elements.
#[derive(Clone)]
pub struct Exprs<'a>(pub(super) Children<'a>);

impl<'a> Iterator for Exprs<'a> {
    type Item = Expr<'a>;

    #[inline]
    fn next(&mut self) -> Option<Expr<'a>> {
        self.0.find_map(Expr::cast)
    }
}

/// A number, string, truth value or null.
#[derive(Debug, Clone, Copy)]
pub struct Literal<'a>(Element<'a>);

#[derive(Debug, Clone, PartialEq)]
pub enum LiteralValue<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Cow<'a, str>),
}

impl<'a> Literal<'a> {
    #[inline]
    pub(super) fn cast(element: Element<'a>) -> Option<Self> {
        let kind = element.kind();
        (kind.is_literal() || kind == SyntaxKind::NegativeLiteral).then_some(Self(element))
    }

    #[inline]
    pub fn range(self) -> TextRange {
        self.0.range()
    }

    /// `None` for an integer that is too large, which the parser has reported.
    #[inline]
    pub fn value(self) -> Option<LiteralValue<'a>> {
        let (token, negative) = match self.0 {
            Element::Token(token) => (token, false),
            Element::Node(node) => (node.children().next_back()?.into_token()?, true),
        };
        Some(match token.kind() {
            SyntaxKind::Int => LiteralValue::Int(literal::integer(token.text(), negative)?),
            SyntaxKind::Float => {
                let magnitude: f64 = token.text().parse().ok()?;
                LiteralValue::Float(if negative { -magnitude } else { magnitude })
            }
            SyntaxKind::Str => LiteralValue::Str(literal::string(token.text())),
            SyntaxKind::TrueKw => LiteralValue::Bool(true),
            SyntaxKind::FalseKw => LiteralValue::Bool(false),
            _ => LiteralValue::Null,
        })
    }
}

impl<'a> AssignExpr<'a> {
    /// A name or `me`, unless the parser reported an error.
    pub fn target(self) -> Option<Expr<'a>> {
        self.0.expr(0)
    }

    pub fn value(self) -> Option<Expr<'a>> {
        self.0.expr(1)
    }
}

impl<'a> PrefixExpr<'a> {
    #[inline]
    pub fn op(self) -> UnaryOp {
        let op = self.0.children().find_map(|child| prefix_op(child.kind()));
        op.expect("a prefix expression starts with its operator")
    }

    #[inline]
    pub fn operand(self) -> Option<Expr<'a>> {
        self.0.last_expr()
    }
}

impl<'a> BinaryExpr<'a> {
    #[inline]
    pub fn lhs(self) -> Option<Expr<'a>> {
        self.0.expr(0)
    }

    #[inline]
    pub fn op(self) -> InfixOp {
        self.operator().0
    }

    /// The operator and its token.
    #[inline]
    pub fn operator(self) -> (InfixOp, Token<'a>) {
        let mut tokens = self.0.children().filter_map(Element::into_token);
        let found = tokens.find_map(|token| Some((InfixOp::from_token(token.kind())?, token)));
        found.expect("a binary expression is built around its operator")
    }

    #[inline]
    pub fn rhs(self) -> Option<Expr<'a>> {
        self.0.last_expr()
    }
}

impl<'a> ConditionalExpr<'a> {
    pub fn condition(self) -> Option<Expr<'a>> {
        self.0.expr(0)
    }

    pub fn then_value(self) -> Option<Expr<'a>> {
        self.0.expr(1)
    }

    pub fn else_value(self) -> Option<Expr<'a>> {
        self.0.expr(2)
    }
}

impl<'a> PipeExpr<'a> {
    pub fn value(self) -> Option<Expr<'a>> {
        self.0.expr(0)
    }

    /// The right side as written: a call that lacks its first argument, or something to call.
    pub fn callee(self) -> Option<Expr<'a>> {
        self.0.expr(1)
    }
}

impl<'a> PropagateExpr<'a> {
    pub fn operand(self) -> Option<Expr<'a>> {
        self.0.expr(0)
    }
}

#[inline]
fn access(node: Node<'_>) -> Access {
    node.children().find_map(|child| Access::from_token(child.kind())).unwrap_or(Access::Dot)
}

impl<'a> FieldExpr<'a> {
    #[inline]
    pub fn receiver(self) -> Option<Expr<'a>> {
        self.0.expr(0)
    }

    #[inline]
    pub fn access(self) -> Access {
        access(self.0)
    }

    #[inline]
    pub fn name(self) -> Option<Token<'a>> {
        self.0.name()
    }
}

impl<'a> IndexExpr<'a> {
    pub fn receiver(self) -> Option<Expr<'a>> {
        self.0.expr(0)
    }

    pub fn index(self) -> Option<Expr<'a>> {
        self.0.expr(1)
    }
}

impl<'a> CallExpr<'a> {
    #[inline]
    pub fn callee(self) -> Option<Expr<'a>> {
        self.0.expr(0)
    }

    #[inline]
    pub fn args(self) -> Exprs<'a> {
        self.0.args()
    }
}

impl<'a> MethodCallExpr<'a> {
    #[inline]
    pub fn receiver(self) -> Option<Expr<'a>> {
        self.0.expr(0)
    }

    #[inline]
    pub fn access(self) -> Access {
        access(self.0)
    }

    #[inline]
    pub fn name(self) -> Option<Token<'a>> {
        self.0.name()
    }

    #[inline]
    pub fn args(self) -> Exprs<'a> {
        self.0.args()
    }
}

impl<'a> FromCallExpr<'a> {
    pub fn parent(self) -> Option<Token<'a>> {
        self.0.name()
    }

    pub fn name(self) -> Option<Token<'a>> {
        self.0.tokens(SyntaxKind::Name).nth(1)
    }

    pub fn args(self) -> Exprs<'a> {
        self.0.args()
    }
}

impl<'a> ExternCallExpr<'a> {
    pub fn symbol(self) -> Option<Cow<'a, str>> {
        self.0.token(SyntaxKind::Str).map(|token| literal::string(token.text()))
    }

    pub fn args(self) -> Exprs<'a> {
        self.0.args()
    }
}

impl<'a> NewExpr<'a> {
    pub fn ty(self) -> Option<Type<'a>> {
        self.0.ty()
    }

    pub fn args(self) -> Exprs<'a> {
        self.0.args()
    }
}

impl<'a> RecordExpr<'a> {
    /// The one or two names before the brace.
    pub fn path(self) -> impl Iterator<Item = Token<'a>> {
        let heading = self.0.descendants().take_while(|element| element.kind() != SyntaxKind::LBrace);
        let is_name = |token: &Token<'_>| matches!(token.kind(), SyntaxKind::NameRef | SyntaxKind::Name);
        heading.filter_map(Element::into_token).filter(is_name)
    }

    pub fn entries(self) -> impl Iterator<Item = MapEntry<'a>> + Clone {
        self.0.children().filter_map(MapEntry::cast)
    }
}

impl<'a> WithExpr<'a> {
    pub fn record(self) -> Option<Expr<'a>> {
        self.0.expr(0)
    }

    pub fn keyword(self) -> Token<'a> {
        self.0.token(SyntaxKind::WithKw).expect("the expression is built around its keyword")
    }

    pub fn entries(self) -> impl Iterator<Item = MapEntry<'a>> + Clone {
        self.0.children().filter_map(MapEntry::cast)
    }
}

impl<'a> CheckExpr<'a> {
    pub fn items(self) -> impl Iterator<Item = CheckItem<'a>> + Clone {
        self.0.children().filter_map(CheckItem::cast)
    }
}

impl<'a> CheckItem<'a> {
    pub fn condition(self) -> Option<Expr<'a>> {
        self.0.last_expr()
    }
}

impl<'a> ArrayExpr<'a> {
    pub fn elements(self) -> Exprs<'a> {
        Exprs(self.0.children())
    }
}

impl<'a> MapExpr<'a> {
    pub fn entries(self) -> impl Iterator<Item = MapEntry<'a>> + Clone {
        self.0.children().filter_map(MapEntry::cast)
    }
}

impl<'a> MapEntry<'a> {
    /// A word or a string.
    pub fn key_token(self) -> Option<Token<'a>> {
        self.0.children().next()?.into_token()
    }

    /// The text that the key stands for.
    pub fn key(self) -> Option<Cow<'a, str>> {
        let key = self.key_token()?;
        Some(if key.kind() == SyntaxKind::Str { literal::string(key.text()) } else { key.text().into() })
    }

    pub fn value(self) -> Option<Expr<'a>> {
        self.0.last_expr()
    }
}

impl<'a> ClosureExpr<'a> {
    pub fn params(self) -> impl Iterator<Item = Token<'a>> + Clone {
        self.0.params()
    }

    pub fn body(self) -> Option<Block<'a>> {
        self.0.block()
    }
}

impl<'a> MatchExpr<'a> {
    pub fn subject(self) -> Option<Expr<'a>> {
        self.0.expr(0)
    }

    pub fn arms(self) -> impl Iterator<Item = MatchArm<'a>> + Clone {
        self.0.children().filter_map(MatchArm::cast)
    }
}
