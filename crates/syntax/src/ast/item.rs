//! Typed views of declarations and of the members of boxes.

use super::{Block, Expr, Handlers, Stmt};
use crate::{Element, Node, SyntaxKind, TextRange, Token};

nodes! {
    SourceFile,
    /// `box B from P implements I { … }`, `static box B { … }` or `flow B { … }`.
    BoxDecl,
    InterfaceDecl,
    /// A method that an interface lists.
    MethodSignature,
    EnumDecl,
    Variant,
    /// `global g = value`
    GlobalDecl,
    /// `record R { field: Type … }`
    RecordDecl,
    /// `brand B: Type`
    BrandDecl,
    /// `type A = Type`
    AliasDecl,
    /// `static const NAME: u16[] = [ … ]`
    TableDecl,
    /// `delegate field exposes { … }`
    Delegate,
    /// `method` or `method as alias`, in a [`Delegate`].
    Exposure,
    /// A function or a method, in any of their spellings.
    Function,
    /// A stored field, alone or in a [`FieldList`] or a record.
    Field,
    /// `init { a, b }`, `public { … }` or `private { … }`.
    FieldList,
    /// A computed field, written name first or block first.
    Property,
    /// `static { … }`
    StaticBlock,
    /// `a.B<T>[]`
    Type,
}

/// What stands at the top level of a file.
#[derive(Debug, Clone, Copy)]
pub enum Item<'a> {
    Box(BoxDecl<'a>),
    Interface(InterfaceDecl<'a>),
    Enum(EnumDecl<'a>),
    Function(Function<'a>),
    Global(GlobalDecl<'a>),
    Record(RecordDecl<'a>),
    Brand(BrandDecl<'a>),
    Alias(AliasDecl<'a>),
    Table(TableDecl<'a>),
    Stmt(Stmt<'a>),
}

impl<'a> Item<'a> {
    pub fn cast(element: impl Into<Element<'a>>) -> Option<Self> {
        let element = element.into();
        Some(match (element.kind(), element) {
            (SyntaxKind::BoxDecl, Element::Node(node)) => Self::Box(BoxDecl(node)),
            (SyntaxKind::InterfaceDecl, Element::Node(node)) => Self::Interface(InterfaceDecl(node)),
            (SyntaxKind::EnumDecl, Element::Node(node)) => Self::Enum(EnumDecl(node)),
            (SyntaxKind::Function, Element::Node(node)) => Self::Function(Function(node)),
            (SyntaxKind::GlobalDecl, Element::Node(node)) => Self::Global(GlobalDecl(node)),
            (SyntaxKind::RecordDecl, Element::Node(node)) => Self::Record(RecordDecl(node)),
            (SyntaxKind::BrandDecl, Element::Node(node)) => Self::Brand(BrandDecl(node)),
            (SyntaxKind::AliasDecl, Element::Node(node)) => Self::Alias(AliasDecl(node)),
            (SyntaxKind::TableDecl, Element::Node(node)) => Self::Table(TableDecl(node)),
            _ => Self::Stmt(Stmt::cast(element)?),
        })
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Member<'a> {
    Method(Function<'a>),
    Field(Field<'a>),
    FieldList(FieldList<'a>),
    Property(Property<'a>),
    StaticBlock(StaticBlock<'a>),
    Delegate(Delegate<'a>),
}

impl<'a> Member<'a> {
    pub fn cast(element: impl Into<Element<'a>>) -> Option<Self> {
        let node = element.into().into_node()?;
        Some(match node.kind() {
            SyntaxKind::Function => Self::Method(Function(node)),
            SyntaxKind::Field => Self::Field(Field(node)),
            SyntaxKind::FieldList => Self::FieldList(FieldList(node)),
            SyntaxKind::Property => Self::Property(Property(node)),
            SyntaxKind::StaticBlock => Self::StaticBlock(StaticBlock(node)),
            SyntaxKind::Delegate => Self::Delegate(Delegate(node)),
            _ => return None,
        })
    }
}

/// The words before a member's name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Modifiers {
    pub is_public: bool,
    pub is_private: bool,
    pub is_static: bool,
    pub is_override: bool,
    pub is_weak: bool,
}

impl Modifiers {
    fn of(member: Node<'_>) -> Self {
        let mut modifiers = Self::default();
        for child in member.children() {
            match child.kind() {
                SyntaxKind::PublicKw => modifiers.is_public = true,
                SyntaxKind::PrivateKw => modifiers.is_private = true,
                SyntaxKind::StaticKw => modifiers.is_static = true,
                SyntaxKind::OverrideKw => modifiers.is_override = true,
                SyntaxKind::WeakKw => modifiers.is_weak = true,
                SyntaxKind::Name => break,
                _ => {}
            }
        }
        modifiers
    }
}

impl<'a> SourceFile<'a> {
    pub fn items(self) -> impl Iterator<Item = Item<'a>> + Clone {
        self.0.children().filter_map(Item::cast)
    }
}

impl<'a> BoxDecl<'a> {
    pub fn name(self) -> Option<Token<'a>> {
        self.0.name()
    }

    /// `static box` or `flow`.
    pub fn is_static(self) -> bool {
        self.0.children().next().is_some_and(|first| first.kind() != SyntaxKind::BoxKw)
    }

    pub fn parents(self) -> impl Iterator<Item = Type<'a>> + Clone {
        self.clause(SyntaxKind::FromClause)
    }

    pub fn interfaces(self) -> impl Iterator<Item = Type<'a>> + Clone {
        self.clause(SyntaxKind::ImplementsClause)
    }

    pub fn members(self) -> impl Iterator<Item = Member<'a>> + Clone {
        self.0.children().filter_map(Member::cast)
    }

    fn clause(self, kind: SyntaxKind) -> impl Iterator<Item = Type<'a>> + Clone {
        let mut header = self.0.children().take_while(|child| child.kind() != SyntaxKind::LBrace);
        let clause = header.find(|child| child.kind() == kind).and_then(Element::into_node);
        clause.into_iter().flat_map(Node::children).filter_map(Type::cast)
    }
}

impl<'a> InterfaceDecl<'a> {
    pub fn name(self) -> Option<Token<'a>> {
        self.0.name()
    }

    pub fn methods(self) -> impl Iterator<Item = MethodSignature<'a>> + Clone {
        self.0.children().filter_map(MethodSignature::cast)
    }
}

impl<'a> MethodSignature<'a> {
    pub fn name(self) -> Option<Token<'a>> {
        self.0.name()
    }

    pub fn params(self) -> impl Iterator<Item = Token<'a>> + Clone {
        self.0.params()
    }
}

impl<'a> EnumDecl<'a> {
    pub fn name(self) -> Option<Token<'a>> {
        self.0.name()
    }

    pub fn variants(self) -> impl Iterator<Item = Variant<'a>> + Clone {
        self.0.children().filter_map(Variant::cast)
    }
}

impl<'a> Variant<'a> {
    pub fn name(self) -> Option<Token<'a>> {
        self.0.name()
    }

    /// The number of payloads, named or not.
    pub fn arity(self) -> usize {
        self.0.children().filter_map(Type::cast).count()
    }

    /// Whether the payloads have names: `V { a: T }`.
    pub fn is_record(self) -> bool {
        self.0.has(SyntaxKind::LBrace)
    }

    /// The names of a record's payloads.
    pub fn fields(self) -> impl Iterator<Item = Token<'a>> + Clone {
        self.0.tokens(SyntaxKind::Name).skip(1)
    }
}

impl<'a> GlobalDecl<'a> {
    pub fn name(self) -> Option<Token<'a>> {
        self.0.name()
    }

    pub fn value(self) -> Option<Expr<'a>> {
        self.0.last_expr()
    }
}

impl<'a> RecordDecl<'a> {
    pub fn name(self) -> Option<Token<'a>> {
        self.0.name()
    }

    pub fn fields(self) -> impl Iterator<Item = Field<'a>> + Clone {
        self.0.children().filter_map(Field::cast)
    }
}

impl<'a> BrandDecl<'a> {
    pub fn name(self) -> Option<Token<'a>> {
        self.0.name()
    }

    /// The type of the values that it marks.
    pub fn ty(self) -> Option<Type<'a>> {
        self.0.ty()
    }
}

impl<'a> AliasDecl<'a> {
    pub fn name(self) -> Option<Token<'a>> {
        self.0.name()
    }

    pub fn ty(self) -> Option<Type<'a>> {
        self.0.ty()
    }
}

impl<'a> TableDecl<'a> {
    pub fn name(self) -> Option<Token<'a>> {
        self.0.name()
    }

    /// What follows the `=`, which should be an array literal.
    pub fn value(self) -> Option<Expr<'a>> {
        self.0.last_expr()
    }
}

impl<'a> Delegate<'a> {
    pub fn field(self) -> Option<Token<'a>> {
        self.0.name()
    }

    pub fn exposures(self) -> impl Iterator<Item = Exposure<'a>> + Clone {
        self.0.children().filter_map(Exposure::cast)
    }
}

impl<'a> Exposure<'a> {
    /// The method that is called on the field.
    pub fn method(self) -> Option<Token<'a>> {
        self.0.name()
    }

    /// The method that the box gains. It has the same name unless another follows `as`.
    pub fn name(self) -> Option<Token<'a>> {
        self.0.tokens(SyntaxKind::Name).next_back()
    }
}

impl<'a> Function<'a> {
    pub fn modifiers(self) -> Modifiers {
        Modifiers::of(self.0)
    }

    /// `B` in `function B.m()`.
    pub fn owner(self) -> Option<Token<'a>> {
        if self.0.has(SyntaxKind::Dot) { self.0.name() } else { None }
    }

    pub fn name(self) -> Option<Token<'a>> {
        // In a half-typed `function B.`, the last name is the owner's. The dot after it tells that apart.
        let last =
            self.0.children().rfind(|child| matches!(child.kind(), SyntaxKind::Name | SyntaxKind::Dot))?;
        last.into_token().filter(|token| token.kind() == SyntaxKind::Name)
    }

    pub fn params(self) -> impl Iterator<Item = Token<'a>> + Clone {
        self.0.params()
    }

    pub fn body(self) -> Option<Block<'a>> {
        self.0.block()
    }

    pub fn handlers(self) -> Handlers<'a> {
        Handlers(self.0)
    }
}

impl<'a> Field<'a> {
    pub fn modifiers(self) -> Modifiers {
        Modifiers::of(self.0)
    }

    pub fn name(self) -> Option<Token<'a>> {
        self.0.name()
    }

    pub fn ty(self) -> Option<Type<'a>> {
        self.0.ty()
    }

    pub fn initializer(self) -> Option<Expr<'a>> {
        self.0.last_expr()
    }
}

impl<'a> FieldList<'a> {
    pub fn fields(self) -> impl Iterator<Item = Field<'a>> + Clone {
        self.0.children().filter_map(Field::cast)
    }
}

/// When a property's body runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum PropertyKind {
    Computed,
    Once,
    BirthOnce,
}

/// What a property computes, or what handlers guard.
#[derive(Debug, Clone, Copy)]
pub enum Body<'a> {
    Block(Block<'a>),
    Expr(Expr<'a>),
}

impl<'a> Body<'a> {
    pub(super) fn of(parent: Node<'a>) -> Option<Self> {
        parent.block().map(Self::Block).or_else(|| parent.expr(0).map(Self::Expr))
    }
}

impl<'a> Property<'a> {
    pub fn modifiers(self) -> Modifiers {
        Modifiers::of(self.0)
    }

    pub fn kind(self) -> PropertyKind {
        let kind = self.0.children().find_map(|child| match child.kind() {
            SyntaxKind::OnceKw => Some(PropertyKind::Once),
            SyntaxKind::BirthOnceKw => Some(PropertyKind::BirthOnce),
            _ => None,
        });
        kind.unwrap_or(PropertyKind::Computed)
    }

    pub fn name(self) -> Option<Token<'a>> {
        self.0.name()
    }

    pub fn body(self) -> Option<Body<'a>> {
        Body::of(self.0)
    }

    pub fn handlers(self) -> Handlers<'a> {
        Handlers(self.0)
    }
}

impl<'a> StaticBlock<'a> {
    pub fn body(self) -> Option<Block<'a>> {
        self.0.block()
    }
}

impl<'a> Type<'a> {
    /// The dotted names, without type arguments.
    pub fn path(self) -> impl DoubleEndedIterator<Item = Token<'a>> + Clone {
        self.0.tokens(SyntaxKind::Name)
    }

    /// The types between `<` and `>`.
    pub fn arguments(self) -> impl Iterator<Item = Type<'a>> + Clone {
        let list = self.0.children().find(|child| child.kind() == SyntaxKind::TypeArgs);
        list.and_then(Element::into_node).into_iter().flat_map(Node::children).filter_map(Type::cast)
    }

    /// How many `[]` follow.
    pub fn dimensions(self) -> usize {
        self.0.tokens(SyntaxKind::LBracket).count()
    }
}
