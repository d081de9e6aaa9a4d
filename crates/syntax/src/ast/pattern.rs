//! Typed views of match arms and their patterns.

use super::{Expr, Literal};
use crate::{Element, Node, SyntaxKind, TextRange, Token};

nodes! {
    /// `pattern if guard => value`
    MatchArm,
    /// `_`
    WildcardPattern,
    /// A name that stands for a payload, and declares a variable.
    BindingPattern,
    /// `1 | -2 | "three"`
    LiteralPattern,
    /// `V`, `E::V(a, W(1))` or `V { f, g: y }`.
    NamedPattern,
    /// `f` or `g: pattern` in a record pattern.
    RecordBinding,
}

#[derive(Debug, Clone, Copy)]
pub enum Pattern<'a> {
    Wildcard(WildcardPattern<'a>),
    Binding(BindingPattern<'a>),
    Literal(LiteralPattern<'a>),
    Named(NamedPattern<'a>),
}

impl<'a> Pattern<'a> {
    pub fn cast(element: impl Into<Element<'a>>) -> Option<Self> {
        let node = element.into().into_node()?;
        Some(match node.kind() {
            SyntaxKind::WildcardPattern => Self::Wildcard(WildcardPattern(node)),
            SyntaxKind::BindingPattern => Self::Binding(BindingPattern(node)),
            SyntaxKind::LiteralPattern => Self::Literal(LiteralPattern(node)),
            SyntaxKind::NamedPattern => Self::Named(NamedPattern(node)),
            _ => return None,
        })
    }

    pub fn range(self) -> TextRange {
        match self {
            Self::Wildcard(pattern) => pattern.range(),
            Self::Binding(pattern) => pattern.range(),
            Self::Literal(pattern) => pattern.range(),
            Self::Named(pattern) => pattern.range(),
        }
    }
}

impl<'a> MatchArm<'a> {
    pub fn pattern(self) -> Option<Pattern<'a>> {
        self.0.children().find_map(Pattern::cast)
    }

    pub fn guard(self) -> Option<Expr<'a>> {
        if self.0.has(SyntaxKind::IfKw) { self.0.expr(0) } else { None }
    }

    /// A block arm gives [`Expr::Block`].
    pub fn value(self) -> Option<Expr<'a>> {
        self.0.last_expr()
    }
}

impl<'a> BindingPattern<'a> {
    pub fn name(self) -> Token<'a> {
        self.0.name().expect("the pattern is a name")
    }
}

impl<'a> LiteralPattern<'a> {
    /// The alternatives, each with its sign.
    pub fn literals(self) -> impl Iterator<Item = Literal<'a>> + Clone {
        self.0.children().filter_map(Literal::cast)
    }
}

impl<'a> NamedPattern<'a> {
    /// `E` in `E::V`.
    pub fn enum_name(self) -> Option<Token<'a>> {
        if self.0.has(SyntaxKind::ColonColon) { self.0.name() } else { None }
    }

    /// The variant or type.
    pub fn name(self) -> Option<Token<'a>> {
        if !self.0.has(SyntaxKind::ColonColon) {
            return self.0.name();
        }
        let next = self.0.after(SyntaxKind::ColonColon).find(|child| !child.kind().is_trivia())?;
        next.into_token().filter(|token| token.kind() == SyntaxKind::Name)
    }

    /// The patterns in parentheses.
    pub fn payloads(self) -> impl Iterator<Item = Pattern<'a>> + Clone {
        self.0.children().filter_map(Pattern::cast)
    }

    /// Whether the payloads are in braces.
    pub fn is_record(self) -> bool {
        self.0.has(SyntaxKind::LBrace)
    }

    pub fn record_bindings(self) -> impl Iterator<Item = RecordBinding<'a>> + Clone {
        self.0.children().filter_map(RecordBinding::cast)
    }
}

impl<'a> RecordBinding<'a> {
    pub fn field(self) -> Option<Token<'a>> {
        self.0.children().next().and_then(|first| match first {
            Element::Token(field) => Some(field),
            Element::Node(shorthand) => shorthand.name(),
        })
    }

    /// Whether the field's name also declares the variable, as no `:` follows it.
    pub fn is_shorthand(self) -> bool {
        !self.0.has(SyntaxKind::Colon)
    }

    pub fn pattern(self) -> Option<Pattern<'a>> {
        self.0.children().find_map(Pattern::cast)
    }
}
