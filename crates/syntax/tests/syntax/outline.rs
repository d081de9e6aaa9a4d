//! Prints a file through the typed views, fully bracketed, with `�` for a missing part.

use hako_syntax::{Token, ast::*};

/// One line to a top-level item or member.
pub(crate) fn outline(file: SourceFile<'_>) -> String {
    file.items().map(|item| item.show() + "\n").collect()
}

trait Show {
    fn show(self) -> String;
}

/// `format!` with every argument shown.
macro_rules! show {
    ($format:literal $(, $part:expr)*) => { format!($format $(, $part.show())*) };
}

fn list(parts: impl Iterator<Item = impl Show>) -> String {
    parts.map(Show::show).collect::<Vec<_>>().join(", ")
}

/// A part that valid code may leave out.
fn optional(prefix: &str, part: Option<impl Show>) -> String {
    part.map_or_else(String::new, |part| format!("{prefix}{}", part.show()))
}

fn debug(value: impl std::fmt::Debug) -> String {
    format!("{value:?}")
}

impl Show for String {
    fn show(self) -> String {
        self
    }
}

impl<T: Show> Show for Option<T> {
    fn show(self) -> String {
        self.map_or_else(|| "�".to_owned(), T::show)
    }
}

/// Implements [`Show`] for several views.
macro_rules! views {
    ($($view:ty: $it:ident => $text:expr;)*) => {$(
        impl Show for $view {
            fn show(self) -> String {
                let $it = self;
                $text
            }
        }
    )*};
}

views! {
    Token<'_>: it => it.text().to_owned();
    Type<'_>: it => it.path().map(Token::text).collect::<Vec<_>>().join(".");
    Exprs<'_>: it => list(it);
    Literal<'_>: it => it.value().map(|value| match value {
        LiteralValue::Null => "null".to_owned(),
        LiteralValue::Bool(value) => debug(value),
        LiteralValue::Int(value) => debug(value),
        LiteralValue::Float(value) => debug(value),
        LiteralValue::Str(value) => debug(value),
    }).show();
    Access: it => match it {
        Access::Dot => ".",
        Access::Optional => "?.",
        Access::Path => "::",
    }.to_owned();
    Modifiers: it => [
        (it.is_public, "public "),
        (it.is_private, "private "),
        (it.is_static, "static "),
        (it.is_override, "override "),
        (it.is_weak, "weak "),
    ].into_iter().filter_map(|(is_set, word)| is_set.then_some(word)).collect();
    Block<'_>: it => format!("{{{}}}", it.stmts().map(Show::show).collect::<Vec<_>>().join("; "));
    Body<'_>: it => match it {
        Body::Block(block) => block.show(),
        Body::Expr(expr) => expr.show(),
    };
    Catch<'_>: it => show!(" catch{}{} {}", optional(" kind=", it.kind()), optional(" ", it.name()), it.body());
    Handlers<'_>: it => {
        let text = it.catches().map(Show::show).collect::<String>() + &optional(" cleanup ", it.cleanup());
        assert!(text.is_empty() || !it.is_empty());
        text
    };
    Function<'_>: it => show!(
        "{}function {}{}({}) {}{}",
        it.modifiers(), optional("", it.owner().map(|owner| show!("{}.", owner))), it.name(),
        list(it.params()), it.body(), it.handlers()
    );
    Field<'_>: it => show!("{}field {}{}", it.modifiers(), it.name(), optional(" = ", it.initializer()));
    Variant<'_>: it => show!(
        "{}/{}{}", it.name(), debug(it.arity()), optional(" fields ", it.is_record().then(|| list(it.fields())))
    );
    MethodSignature<'_>: it => show!("{}({})", it.name(), list(it.params()));
    MapEntry<'_>: it => show!("{}: {}", it.key().map(debug), it.value());
    MatchArm<'_>: it => show!("{}{} => {}", it.pattern(), optional(" if ", it.guard()), it.value());
    RecordBinding<'_>: it => show!("{}: {}", it.field(), it.binding());
    Pattern<'_>: it => match it {
        Pattern::Wildcard(_) => "any".to_owned(),
        Pattern::Literal(it) => show!("one of [{}]", list(it.literals())),
        Pattern::Named(it) => {
            let path = optional("", it.enum_name().map(|name| show!("{}::", name))) + &it.name().show();
            if it.is_record() {
                show!("{}{{{}}}", path, list(it.record_bindings()))
            } else {
                show!("{}({})", path, list(it.bindings()))
            }
        }
    };
}

impl Show for Item<'_> {
    fn show(self) -> String {
        match self {
            Item::Box(it) => show!(
                "{}box {} from [{}] implements [{}]{}",
                String::from(if it.is_static() { "static " } else { "" }),
                it.name(),
                list(it.parents()),
                list(it.interfaces()),
                it.members().map(|member| show!("\n  {}", member)).collect::<String>()
            ),
            Item::Interface(it) => show!("interface {} [{}]", it.name(), list(it.methods())),
            Item::Enum(it) => show!("enum {} [{}]", it.name(), list(it.variants())),
            Item::Function(it) => it.show(),
            Item::Global(it) => show!("global {} = {}", it.name(), it.value()),
            Item::Stmt(it) => it.show(),
        }
    }
}

impl Show for Member<'_> {
    fn show(self) -> String {
        match self {
            Member::Method(it) => it.show(),
            Member::Field(it) => it.show(),
            Member::FieldList(it) => show!("[{}]", list(it.fields())),
            Member::Property(it) => {
                show!(
                    "{}{} {} => {}{}",
                    it.modifiers(),
                    debug(it.kind()),
                    it.name(),
                    it.body(),
                    it.handlers()
                )
            }
            Member::StaticBlock(it) => show!("static {}", it.body()),
        }
    }
}

impl Show for Stmt<'_> {
    fn show(self) -> String {
        match self {
            Stmt::Local(it) => {
                show!(
                    "local {}",
                    list(it.bindings().map(|(name, value)| name.show() + &optional(" = ", value)))
                )
            }
            Stmt::Nowait(it) => show!("nowait {} = {}", it.name(), it.value()),
            Stmt::If(it) => {
                let arms = list(it.arms().map(|(condition, block)| show!("{} {}", condition, block)));
                show!("if [{}]{}", arms, optional(" else ", it.else_block()))
            }
            Stmt::Loop(it) => show!("loop{} {}", optional(" while ", it.condition()), it.body()),
            Stmt::For(it) => show!("for {} in {}..{} {}", it.name(), it.start(), it.end(), it.body()),
            Stmt::Break(it) | Stmt::Continue(it) => it.show(),
            Stmt::Return(it) => show!("return{}", optional(" ", it.value())),
            Stmt::Fini(it) => show!("fini {}", it.body()),
            Stmt::Assign(it) => {
                show!("{} {}= {}", it.target(), optional("", it.op().map(operator)), it.value())
            }
            Stmt::Guarded(it) => show!("try {}{}", it.body(), it.handlers()),
            Stmt::Block(it) => it.show(),
            Stmt::Expr(it) => it.show(),
        }
    }
}

impl Show for Expr<'_> {
    fn show(self) -> String {
        match self {
            Expr::Name(it) => it.show(),
            Expr::Me(_) => "me".to_owned(),
            Expr::Literal(it) => it.show(),
            Expr::Block(it) => show!("value{}", it),
            Expr::Assign(it) => show!("({} = {})", it.target(), it.value()),
            Expr::Prefix(it) => show!("({} {})", operator(it.op()), it.operand()),
            Expr::Binary(it) => show!("({} {} {})", it.lhs(), operator(it.op()), it.rhs()),
            Expr::Conditional(it) => {
                show!("({} ? {} : {})", it.condition(), it.then_value(), it.else_value())
            }
            Expr::Pipe(it) => show!("({} |> {})", it.value(), it.callee()),
            Expr::Propagate(it) => show!("({}?)", it.operand()),
            Expr::Field(it) => show!("{}{}{}", it.receiver(), it.access(), it.name()),
            Expr::Index(it) => show!("{}[{}]", it.receiver(), it.index()),
            Expr::Call(it) => show!("call({})({})", it.callee(), it.args()),
            Expr::MethodCall(it) => show!("{}{}{}({})", it.receiver(), it.access(), it.name(), it.args()),
            Expr::FromCall(it) => show!("from {}.{}({})", it.parent(), it.name(), it.args()),
            Expr::ExternCall(it) => show!("externcall {}({})", it.symbol().map(debug), it.args()),
            Expr::New(it) => show!("new {}({})", it.ty(), it.args()),
            Expr::Record(it) => show!("{}::{}{{{}}}", it.enum_name(), it.variant(), list(it.entries())),
            Expr::Array(it) => show!("[{}]", it.elements()),
            Expr::Map(it) => show!("map{{{}}}", list(it.entries())),
            Expr::Closure(it) => show!("fn({}) {}", list(it.params()), it.body()),
            Expr::Match(it) => show!("match {} [{}]", it.subject(), list(it.arms())),
        }
    }
}

/// An operator by a name short enough that a long expression fits a line.
fn operator(op: impl std::fmt::Debug) -> String {
    let name = format!("{op:?}");
    let short = match name.trim_start_matches("Binary(").trim_end_matches(')') {
        "Negate" => "Neg",
        "Subtract" => "Sub",
        "Multiply" => "Mul",
        "Divide" => "Div",
        "Remainder" => "Rem",
        "ShiftLeft" => "Shl",
        "ShiftRight" => "Shr",
        "Equal" => "Eq",
        "NotEqual" => "Ne",
        "Less" => "Lt",
        "LessOrEqual" => "Le",
        "Greater" => "Gt",
        "GreaterOrEqual" => "Ge",
        other => other,
    };
    short.to_owned()
}
