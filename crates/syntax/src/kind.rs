//! The kinds of tokens and nodes.

macro_rules! syntax_kinds {
    ($($(#[$doc:meta])* $kind:ident $(= $text:literal)?,)*) => {
        /// What a token or node is. The order matters: the predicates below test ranges.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum SyntaxKind {
            $($(#[$doc])* $kind,)*
        }

        impl SyntaxKind {
            const ALL: &[SyntaxKind] = &[$(SyntaxKind::$kind,)*];

            /// The spelling of a keyword or symbol.
            pub const fn text(self) -> Option<&'static str> {
                match self {
                    $($(SyntaxKind::$kind => Some($text),)?)*
                    _ => None,
                }
            }
        }
    };
}

syntax_kinds! {
    Whitespace,
    Comment,
    /// Characters that belong to no token.
    Stray,

    /// A word that declares something or selects a member, even a reserved one as in `x.match`.
    Name,
    AndKw = "and", AwaitKw = "await", BreakKw = "break", CatchKw = "catch", CleanupKw = "cleanup",
    ContinueKw = "continue", ElseKw = "else", EnumKw = "enum", FiniKw = "fini", FnKw = "fn", ForKw = "for",
    FunctionKw = "function", IfKw = "if", InKw = "in", LocalKw = "local", LoopKw = "loop",
    MatchKw = "match", NewKw = "new", NotKw = "not", NowaitKw = "nowait", OrKw = "or", ReturnKw = "return",
    StaticKw = "static", ThrowKw = "throw", TryKw = "try", UsingKw = "using", WeakKw = "weak",
    WhileKw = "while",
    MeKw = "me", ThisKw = "this", TrueKw = "true", FalseKw = "false", NullKw = "null", VoidKw = "void",

    Int,
    Float,
    /// A quoted or raw string.
    Str,
    /// A name used as an expression.
    NameRef,

    // The lexer reads these as names; the parser marks them where they are special.
    AsKw = "as", BirthOnceKw = "birth_once", BoxKw = "box", BrandKw = "brand", ByKw = "by", CheckKw = "check",
    ConstKw = "const", DelegateKw = "delegate", EnsuresKw = "ensures", ExposesKw = "exposes",
    ExterncallKw = "externcall", FlowKw = "flow", FromKw = "from", GetKw = "get", GlobalKw = "global",
    GuardKw = "guard", ImplementsKw = "implements", InitKw = "init", InterfaceKw = "interface",
    InvariantKw = "invariant", LetKw = "let", MethodKw = "method", OnceKw = "once", OutboxKw = "outbox",
    OverrideKw = "override", PrivateKw = "private", PublicKw = "public", RecordKw = "record",
    RequiresKw = "requires", TransitionKw = "transition", TypeKw = "type", UsesKw = "uses", WithKw = "with",

    LParen = "(", RParen = ")", LBracket = "[", RBracket = "]", LBrace = "{", RBrace = "}",
    PercentBrace = "%{", Comma = ",", Semicolon = ";", Colon = ":", ColonColon = "::", Dot = ".",
    DotDot = "..", Question = "?", QuestionDot = "?.", At = "@", FatArrow = "=>", PipeGt = "|>",
    Bang = "!", Tilde = "~",
    QuestionQuestion = "??", PipePipe = "||", AmpAmp = "&&", Pipe = "|", Caret = "^", Amp = "&",
    EqEq = "==", BangEq = "!=", Lt = "<", LtEq = "<=", Gt = ">", GtEq = ">=", Plus = "+", Minus = "-",
    Shl = "<<", Shr = ">>", Star = "*", Slash = "/", Percent = "%",
    Eq = "=", PlusEq = "+=", MinusEq = "-=", StarEq = "*=", SlashEq = "/=", PercentEq = "%=",
    /// Ends the lexer's output; never in a tree.
    Eof,

    SourceFile,
    /// Text that the parser skipped or that may not stand where it does.
    Error,
    Attribute, Using,
    BoxDecl, FromClause, ImplementsClause, InterfaceDecl, MethodSignature, EnumDecl, Variant, GlobalDecl,
    RecordDecl, BrandDecl, AliasDecl, TableDecl,
    Function, ParamList, Type, TypeArgs,
    Field, FieldList, Property, StaticBlock, Delegate, Exposure,
    /// A `requires`, `ensures`, `uses`, `invariant` or `transition` clause. Nothing checks or runs these.
    Contract,
    Block, Catch, Cleanup,
    LocalStmt, NowaitStmt, IfStmt, LoopStmt, ForStmt, ReturnStmt, FiniStmt, AssignStmt, GuardedStmt,
    GuardStmt,
    MapEntry, CheckItem, MatchArm, WildcardPattern, BindingPattern, LiteralPattern, NamedPattern, RecordBinding,

    /// Stands in for an expression that is missing or unusable, so that its siblings keep their places.
    ErrorExpr,
    /// `-1` in a pattern, or the smallest integer anywhere.
    NegativeLiteral,
    ParenExpr, AssignExpr, PrefixExpr, BinaryExpr, ConditionalExpr, PipeExpr, PropagateExpr,
    FieldExpr, IndexExpr, CallExpr, MethodCallExpr, FromCallExpr, ExternCallExpr, NewExpr, RecordExpr,
    ArrayExpr, MapExpr, BlockExpr, ClosureExpr, MatchExpr, CheckExpr, WithExpr,
}

impl SyntaxKind {
    /// White space, a comment or stray characters.
    #[inline]
    pub fn is_trivia(self) -> bool {
        self <= Self::Stray
    }

    /// A reserved word, or a contextual one where it is special.
    pub fn is_keyword(self) -> bool {
        (Self::AndKw..=Self::VoidKw).contains(&self) || (Self::AsKw..=Self::WithKw).contains(&self)
    }

    pub fn keywords() -> impl Iterator<Item = SyntaxKind> {
        Self::ALL.iter().copied().filter(|kind| kind.is_keyword())
    }

    /// A name or reserved word, as the lexer gives them.
    #[inline]
    pub(crate) fn is_word(self) -> bool {
        (Self::Name..=Self::VoidKw).contains(&self)
    }

    #[inline]
    pub(crate) fn is_literal(self) -> bool {
        (Self::TrueKw..=Self::Str).contains(&self)
    }

    #[inline]
    pub(crate) fn is_assignment(self) -> bool {
        (Self::Eq..=Self::PercentEq).contains(&self)
    }

    /// A token or node that fills the place of an expression.
    #[inline]
    pub fn is_expr(self) -> bool {
        (Self::MeKw..=Self::NameRef).contains(&self) || self >= Self::ErrorExpr
    }
}

impl From<SyntaxKind> for rowan::SyntaxKind {
    #[inline]
    fn from(kind: SyntaxKind) -> Self {
        Self(kind as u16)
    }
}

impl From<rowan::SyntaxKind> for SyntaxKind {
    #[inline]
    fn from(raw: rowan::SyntaxKind) -> Self {
        Self::ALL[usize::from(raw.0)]
    }
}
