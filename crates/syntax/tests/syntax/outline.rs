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
    ($($view:ty: $name:ident => $text:expr;)*) => {$(
        impl Show for $view {
            fn show(self) -> String {
                let $name = self;
                $text
            }
        }
    )*};
}

views! {
    Token<'_>: token => token.text().to_owned();
    Type<'_>: ty => ty.path().map(Token::text).collect::<Vec<_>>().join(".");
    Exprs<'_>: exprs => list(exprs);
    Literal<'_>: literal => literal.value().map(|value| match value {
        LiteralValue::Null => "null".to_owned(),
        LiteralValue::Bool(value) => debug(value),
        LiteralValue::Int(value) => debug(value),
        LiteralValue::Float(value) => debug(value),
        LiteralValue::Str(value) => debug(value),
    }).show();
    Access: access => match access {
        Access::Dot => ".",
        Access::Optional => "?.",
        Access::Path => "::",
    }.to_owned();
    Modifiers: modifiers => [
        (modifiers.is_public, "public "),
        (modifiers.is_private, "private "),
        (modifiers.is_static, "static "),
        (modifiers.is_override, "override "),
        (modifiers.is_weak, "weak "),
    ].into_iter().filter_map(|(is_set, word)| is_set.then_some(word)).collect();
    Block<'_>: block => format!("{{{}}}", block.stmts().map(Show::show).collect::<Vec<_>>().join("; "));
    Body<'_>: body => match body {
        Body::Block(block) => block.show(),
        Body::Expr(expr) => expr.show(),
    };
    Catch<'_>: catch => show!(
        " catch{}{} {}", optional(" kind=", catch.kind()), optional(" ", catch.name()), catch.body()
    );
    Handlers<'_>: handlers => {
        let catches: String = handlers.catches().map(Show::show).collect();
        let text = catches + &optional(" cleanup ", handlers.cleanup());
        assert!(text.is_empty() || !handlers.is_empty());
        text
    };
    Function<'_>: function => show!(
        "{}function {}{}({}) {}{}",
        function.modifiers(), optional("", function.owner().map(|owner| show!("{}.", owner))), function.name(),
        list(function.params()), function.body(), function.handlers()
    );
    Field<'_>: field => show!(
        "{}field {}{}", field.modifiers(), field.name(), optional(" = ", field.initializer())
    );
    Variant<'_>: variant => show!(
        "{}/{}{}", variant.name(), debug(variant.arity()),
        optional(" fields ", variant.is_record().then(|| list(variant.fields())))
    );
    MethodSignature<'_>: signature => show!("{}({})", signature.name(), list(signature.params()));
    MapEntry<'_>: entry => show!("{}: {}", entry.key().map(debug), entry.value());
    MatchArm<'_>: arm => show!("{}{} => {}", arm.pattern(), optional(" if ", arm.guard()), arm.value());
    RecordBinding<'_>: binding => show!("{}: {}", binding.field(), binding.pattern());
    Exposure<'_>: exposure => show!("{} as {}", exposure.method(), exposure.name());
    Pattern<'_>: pattern => match pattern {
        Pattern::Wildcard(_) => "any".to_owned(),
        Pattern::Binding(binding) => binding.name().show(),
        Pattern::Literal(literal) => show!("one of [{}]", list(literal.literals())),
        Pattern::Named(pattern) => {
            let path = optional("", pattern.enum_name().map(|name| show!("{}::", name))) + &pattern.name().show();
            if pattern.is_record() {
                show!("{}{{{}}}", path, list(pattern.record_bindings()))
            } else {
                show!("{}({})", path, list(pattern.payloads()))
            }
        }
    };
}

impl Show for Item<'_> {
    fn show(self) -> String {
        match self {
            Item::Box(decl) => show!(
                "{}box {} from [{}] implements [{}]{}",
                String::from(if decl.is_static() { "static " } else { "" }),
                decl.name(),
                list(decl.parents()),
                list(decl.interfaces()),
                decl.members().map(|member| show!("\n  {}", member)).collect::<String>()
            ),
            Item::Interface(decl) => show!("interface {} [{}]", decl.name(), list(decl.methods())),
            Item::Enum(decl) => show!("enum {} [{}]", decl.name(), list(decl.variants())),
            Item::Function(function) => function.show(),
            Item::Global(global) => show!("global {} = {}", global.name(), global.value()),
            Item::Record(decl) => {
                let fields = decl.fields().map(|field| show!("{}: {}", field.name(), field.ty()));
                show!("record {} [{}]", decl.name(), list(fields))
            }
            Item::Brand(decl) => show!("brand {}: {}", decl.name(), decl.ty()),
            Item::Alias(decl) => show!("type {} = {}", decl.name(), decl.ty()),
            Item::Table(decl) => show!("table {} = {}", decl.name(), decl.value()),
            Item::Stmt(stmt) => stmt.show(),
        }
    }
}

impl Show for Member<'_> {
    fn show(self) -> String {
        match self {
            Member::Method(method) => method.show(),
            Member::Field(field) => field.show(),
            Member::FieldList(fields) => show!("[{}]", list(fields.fields())),
            Member::Property(property) => {
                show!(
                    "{}{} {} => {}{}",
                    property.modifiers(),
                    debug(property.kind()),
                    property.name(),
                    property.body(),
                    property.handlers()
                )
            }
            Member::Delegate(delegate) => {
                show!("delegate {} [{}]", delegate.field(), list(delegate.exposures()))
            }
            Member::StaticBlock(block) => show!("static {}", block.body()),
        }
    }
}

impl Show for Stmt<'_> {
    fn show(self) -> String {
        match self {
            Stmt::Local(stmt) => {
                show!(
                    "local {}",
                    list(stmt.bindings().map(|(name, value)| name.show() + &optional(" = ", value)))
                )
            }
            Stmt::Nowait(stmt) => show!("nowait {} = {}", stmt.name(), stmt.value()),
            Stmt::If(chain) => {
                let arms = list(chain.arms().map(|(condition, block)| show!("{} {}", condition, block)));
                show!("if [{}]{}", arms, optional(" else ", chain.else_block()))
            }
            Stmt::Loop(stmt) => show!("loop{} {}", optional(" while ", stmt.condition()), stmt.body()),
            Stmt::Guard(stmt) => {
                show!(
                    "guard{} {} else {}",
                    optional(" let ", stmt.pattern()),
                    stmt.value(),
                    stmt.else_block()
                )
            }
            Stmt::For(stmt) if !stmt.is_range() => {
                show!("for {} in {} {}", stmt.name(), stmt.start(), stmt.body())
            }
            Stmt::For(stmt) => {
                show!("for {} in {}..{} {}", stmt.name(), stmt.start(), stmt.end(), stmt.body())
            }
            Stmt::Break(keyword) | Stmt::Continue(keyword) => keyword.show(),
            Stmt::Return(stmt) => show!("return{}", optional(" ", stmt.value())),
            Stmt::Fini(stmt) => show!("fini {}", stmt.body()),
            Stmt::Assign(assign) => {
                show!("{} {}= {}", assign.target(), optional("", assign.op().map(operator)), assign.value())
            }
            Stmt::Guarded(guarded) => show!("try {}{}", guarded.body(), guarded.handlers()),
            Stmt::Block(block) => block.show(),
            Stmt::Expr(expr) => expr.show(),
        }
    }
}

impl Show for Expr<'_> {
    fn show(self) -> String {
        match self {
            Expr::Name(name) => name.show(),
            Expr::Me(_) => "me".to_owned(),
            Expr::Literal(literal) => literal.show(),
            Expr::Block(block) => show!("value{}", block),
            Expr::Assign(assign) => show!("({} = {})", assign.target(), assign.value()),
            Expr::Prefix(prefix) => show!("({} {})", operator(prefix.op()), prefix.operand()),
            Expr::Binary(binary) => show!("({} {} {})", binary.lhs(), operator(binary.op()), binary.rhs()),
            Expr::Conditional(conditional) => {
                show!(
                    "({} ? {} : {})",
                    conditional.condition(),
                    conditional.then_value(),
                    conditional.else_value()
                )
            }
            Expr::Pipe(pipe) => show!("({} |> {})", pipe.value(), pipe.callee()),
            Expr::Propagate(expr) => show!("({}?)", expr.operand()),
            Expr::Field(field) => show!("{}{}{}", field.receiver(), field.access(), field.name()),
            Expr::Index(index) => show!("{}[{}]", index.receiver(), index.index()),
            Expr::Call(call) => show!("call({})({})", call.callee(), call.args()),
            Expr::MethodCall(call) => {
                show!("{}{}{}({})", call.receiver(), call.access(), call.name(), call.args())
            }
            Expr::FromCall(call) => show!("from {}.{}({})", call.parent(), call.name(), call.args()),
            Expr::ExternCall(call) => show!("externcall {}({})", call.symbol().map(debug), call.args()),
            Expr::New(expr) => show!("new {}({})", expr.ty(), expr.args()),
            Expr::Record(record) => {
                let path: Vec<_> = record.path().map(Token::text).collect();
                show!("{}{{{}}}", path.join("::"), list(record.entries()))
            }
            Expr::With(with) => show!("({} with {{{}}})", with.record(), list(with.entries())),
            Expr::Check(check) => show!("check[{}]", list(check.items().map(CheckItem::condition))),
            Expr::Array(array) => show!("[{}]", array.elements()),
            Expr::Map(map) => show!("map{{{}}}", list(map.entries())),
            Expr::Closure(closure) => show!("fn({}) {}", list(closure.params()), closure.body()),
            Expr::Match(expr) => show!("match {} [{}]", expr.subject(), list(expr.arms())),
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
