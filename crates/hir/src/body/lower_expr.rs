//! Lowers expressions.

use hako_base::{BinaryOp, Literal, Span, TextId, UnaryOp};
use hako_syntax::{TextRange, Token, ast};
use rustc_hash::FxHashSet;

use super::lower::Lowerer;
use super::lower_stmt::{Tail, keyword};
use super::{Expr, ExprId, LogicalOp, ReferenceId, Usage};
use crate::limits::MAX_CAPTURES;

/// The arguments of a call, in the order in which they are evaluated.
#[derive(Clone)]
struct Args<'t> {
    /// Those that do not stand in the call's parentheses, such as the left side of a `|>`.
    piped: Vec<Option<ast::Expr<'t>>>,
    written: Option<ast::Exprs<'t>>,
}

impl<'t> From<ast::Exprs<'t>> for Args<'t> {
    fn from(written: ast::Exprs<'t>) -> Self {
        Args { piped: Vec::new(), written: Some(written) }
    }
}

impl Lowerer<'_> {
    #[inline]
    pub(super) fn expr(&mut self, expr: Option<ast::Expr<'_>>) -> ExprId {
        match expr {
            Some(ast::Expr::Name(name)) => self.name(name),
            Some(ast::Expr::Literal(literal)) => {
                let value = self.literal(literal).map_or(Expr::Missing, Expr::Literal);
                self.alloc(value, literal.range())
            }
            Some(ast::Expr::Binary(binary)) => self.binary(binary),
            Some(expr) => self.compound(expr),
            None => self.missing(),
        }
    }

    fn compound(&mut self, expr: ast::Expr<'_>) -> ExprId {
        let range = expr.range();
        let lowered = match expr {
            ast::Expr::Name(_) | ast::Expr::Literal(_) | ast::Expr::Binary(_) => {
                return self.expr(Some(expr));
            }
            ast::Expr::Me(_) => return self.me(range),
            ast::Expr::Field(field) => return self.field(field),
            ast::Expr::Prefix(prefix) => return self.prefix(prefix),
            ast::Expr::Match(node) => return self.within_expression(|this| this.match_expr(node)),
            ast::Expr::Block(block) => {
                return self.within_expression(|this| this.block(Some(block), Tail::Yield));
            }
            ast::Expr::Assign(assign) => {
                return self.within_expression(|this| this.assignment(assign.target(), None, assign.value()));
            }
            ast::Expr::Call(_) | ast::Expr::MethodCall(_) | ast::Expr::FromCall(_) => {
                return self.apply(Some(expr), Vec::new());
            }
            ast::Expr::Pipe(pipe) => return self.apply(pipe.callee(), vec![pipe.value()]),
            ast::Expr::Propagate(propagate) => {
                let operand = self.expr(propagate.operand());
                let (is_ok, get_value) = (self.text("isOk"), self.text("getValue"));
                return self.leave_routine(Expr::Propagate { operand, is_ok, get_value }, range);
            }
            ast::Expr::Conditional(conditional) => {
                let test = self.expr(conditional.condition());
                let (then, _) = self.optionally(|this| this.expr(conditional.then_value()));
                let (otherwise, _) = self.optionally(|this| this.expr(conditional.else_value()));
                Expr::Conditional { test, then, otherwise }
            }
            ast::Expr::Index(index) => {
                let receiver = self.expr(index.receiver());
                let args = self.args(Args { piped: vec![index.index()], written: None });
                Expr::MethodCall { receiver, name: self.text("get"), args, is_optional: false }
            }
            ast::Expr::New(new) => {
                let args = self.args(new.args().into());
                let Some(ty) = new.ty().filter(|ty| ty.path().next().is_some()) else {
                    return self.missing();
                };
                let reference = self.reference(ty.path(), Usage::New(args.len() as u32));
                return self.alloc(Expr::Call { reference, args }, ty.range());
            }
            ast::Expr::ExternCall(call) => {
                let args: Vec<_> = call.args().map(|arg| self.expr(Some(arg))).collect();
                let builtin = hako_builtins::extern_name(&call.symbol().unwrap_or_default());
                return self.syntax_call(&builtin, &args, range);
            }
            ast::Expr::Record(record) => {
                let (args, fields) = self.fields(None, record.entries());
                Expr::Call { reference: self.reference(record.path(), Usage::Record(fields)), args }
            }
            ast::Expr::With(with) => {
                let (args, fields) = self.fields(Some(with.record()), with.entries());
                let range = with.keyword().range();
                let reference = self.generated_reference("with", Usage::With(fields), range);
                return self.alloc(Expr::Call { reference, args }, range);
            }
            ast::Expr::Check(check) => return self.all_hold(&Vec::from_iter(check.items()), range),
            ast::Expr::Array(array) => Expr::Array(self.args(array.elements().into())),
            ast::Expr::Map(map) => self.map(map),
            ast::Expr::Closure(closure) => self.closure(closure),
        };
        self.alloc(lowered, range)
    }

    fn closure(&mut self, closure: ast::ClosureExpr<'_>) -> Expr {
        let routine = self.routine(false, closure.params(), |this| this.block(closure.body(), Tail::Return));
        let extent = &self.body.routines[routine].extent;
        // Counting takes a scan, which is needed only if that many variables exist before the closure.
        if extent.locals.start as usize > MAX_CAPTURES {
            let used = self.body.exprs_in(extent).filter_map(|(_, expr)| match *expr {
                Expr::Local(local) | Expr::Assign { local, .. } => Some(local),
                _ => None,
            });
            let captured: FxHashSet<_> = used.filter(|&local| extent.is_outer(local)).collect();
            if captured.len() > MAX_CAPTURES {
                self.error(
                    keyword(closure.range(), "fn"),
                    &format!("this closure captures more than {MAX_CAPTURES} variables"),
                    "keep them in an array or a map",
                );
            }
        }
        Expr::Closure(routine)
    }

    /// Lowers an expression that can assign variables or hold statements: a block, a `match` or `(x = …)`.
    pub(super) fn within_expression(&mut self, lower: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        let outer = std::mem::replace(&mut self.context.in_expression, true);
        let (lowered, _) = self.optionally(lower);
        self.context.in_expression = outer;
        lowered
    }

    pub(super) fn literal(&mut self, literal: ast::Literal<'_>) -> Option<Literal> {
        Some(match literal.value()? {
            ast::LiteralValue::Null => Literal::Null,
            ast::LiteralValue::Bool(value) => Literal::Bool(value),
            ast::LiteralValue::Int(value) => Literal::Int(value),
            ast::LiteralValue::Float(value) => Literal::Float(value.to_bits()),
            ast::LiteralValue::Str(text) => Literal::String(self.text(&text)),
        })
    }

    fn name(&mut self, name: Token<'_>) -> ExprId {
        let text = self.text(name.text());
        if let Some(local) = self.scopes.find(text) {
            return self.read(local, name.range());
        }
        let reference = self.reference([name], Usage::Value);
        self.alloc(Expr::Path(reference), name.range())
    }

    pub(super) fn me(&mut self, range: TextRange) -> ExprId {
        match self.body.receiver() {
            Some(me) => self.read(me, range),
            None => self.error(
                range,
                "`me` is used outside a box",
                "only a box's methods, properties and initialisers have a `me`",
            ),
        }
    }

    fn prefix(&mut self, prefix: ast::PrefixExpr<'_>) -> ExprId {
        let operand = self.expr(prefix.operand());
        let op = prefix.op();
        // `-1` is a literal to every later phase.
        match (op, &mut self.body.exprs[operand]) {
            (UnaryOp::Negate, Expr::Literal(Literal::Int(value))) => *value = value.wrapping_neg(),
            (UnaryOp::Negate, Expr::Literal(Literal::Float(bits))) => {
                *bits = (-f64::from_bits(*bits)).to_bits()
            }
            _ => return self.alloc(Expr::Unary(op, operand), prefix.range()),
        }
        operand
    }

    fn binary(&mut self, binary: ast::BinaryExpr<'_>) -> ExprId {
        let (op, token) = binary.operator();
        let left = self.expr(binary.lhs());
        let right = self.expr(binary.rhs());
        let lowered = match op {
            ast::InfixOp::And => Expr::Logical(LogicalOp::And, left, right),
            ast::InfixOp::Or => Expr::Logical(LogicalOp::Or, left, right),
            ast::InfixOp::Coalesce => Expr::Logical(LogicalOp::Coalesce, left, right),
            ast::InfixOp::Binary(op) => Expr::Binary(op, left, right),
        };
        self.alloc(lowered, token.range())
    }

    /// If `object` is a path, adds `.name` to it and gives its reference. The old expression is left unused.
    ///
    /// In `a.b.c`, `a` may be an alias and `b` a box, or `a` a global and `b` its field. Only resolution can
    /// tell, so all the names go into one reference.
    pub(super) fn continue_path(
        &mut self,
        object: ExprId,
        name: Token<'_>,
        usage: Usage,
    ) -> Option<ReferenceId> {
        let Expr::Path(reference) = self.body.exprs[object] else { return None };
        self.body.exprs[object] = Expr::Missing;
        self.extend_reference(reference, name);
        self.body.references[reference].usage = usage;
        Some(reference)
    }

    fn field(&mut self, field: ast::FieldExpr<'_>) -> ExprId {
        let object = self.expr(field.receiver());
        let Some(name) = field.name() else { return self.unfinished_member(object, field.range()) };
        let is_optional = field.access() == ast::Access::Optional;
        let path = if is_optional { None } else { self.continue_path(object, name, Usage::Value) };
        let lowered = match path {
            Some(reference) => Expr::Path(reference),
            None => Expr::Field { object, name: self.text(name.text()), is_optional },
        };
        self.alloc(lowered, name.range())
    }

    /// For a dot with no name after it, which the parser has reported. The path before it is emptied, so that
    /// `env.` does not get a second error for using `env` as a value. Any other object stays in use, since
    /// an editor asks for its type.
    fn unfinished_member(&mut self, object: ExprId, range: TextRange) -> ExprId {
        if let Expr::Path(reference) = self.body.exprs[object] {
            self.body.references[reference].path.clear();
        }
        let name = self.text("");
        self.alloc(Expr::Field { object, name, is_optional: false }, range)
    }

    fn args(&mut self, args: Args<'_>) -> Span<ExprId> {
        let start = self.pending.len();
        for arg in args.piped.into_iter().chain(args.written.into_iter().flatten().map(Some)) {
            let arg = self.expr(arg);
            self.pending.push(arg);
        }
        self.list_since(start)
    }

    /// A call as written, or the right side of a `|>` with `piped` put before its arguments.
    fn apply<'t>(&mut self, call: Option<ast::Expr<'t>>, mut piped: Vec<Option<ast::Expr<'t>>>) -> ExprId {
        let with = |piped, written| Args { piped, written };
        match call {
            Some(ast::Expr::Call(call)) => self.call(call.callee(), with(piped, Some(call.args()))),
            Some(ast::Expr::MethodCall(call)) => {
                self.method_call(call.receiver(), call.access(), call.name(), with(piped, Some(call.args())))
            }
            Some(ast::Expr::Field(field)) => {
                self.method_call(field.receiver(), field.access(), field.name(), with(piped, None))
            }
            Some(ast::Expr::FromCall(call)) => {
                let args = self.args(with(piped, Some(call.args())));
                let Some((parent, name)) = call.parent().zip(call.name()) else { return self.missing() };
                let reference = self.reference([parent, name], Usage::Parent);
                self.alloc(Expr::Call { reference, args }, name.range())
            }
            Some(ast::Expr::Pipe(pipe)) => {
                piped.push(pipe.value());
                self.apply(pipe.callee(), piped)
            }
            callee => self.call(callee, with(piped, None)),
        }
    }

    fn call(&mut self, callee: Option<ast::Expr<'_>>, args: Args<'_>) -> ExprId {
        let range = callee.map(ast::Expr::range).unwrap_or_default();
        if let Some(ast::Expr::Name(name)) = callee
            && let text = self.text(name.text())
            && self.scopes.find(text).is_none()
        {
            let args = self.args(args);
            let reference = self.reference([name], Usage::Call(args.len() as u32));
            return self.alloc(Expr::Call { reference, args }, range);
        }
        let callee = self.expr(callee);
        let args = self.args(args);
        self.alloc(Expr::CallValue { callee, args }, range)
    }

    fn method_call(
        &mut self,
        receiver: Option<ast::Expr<'_>>,
        access: ast::Access,
        name: Option<Token<'_>>,
        args: Args<'_>,
    ) -> ExprId {
        let receiver = self.expr(receiver);
        let args = self.args(args);
        let Some(name) = name else { return self.unfinished_member(receiver, TextRange::default()) };
        let is_optional = access == ast::Access::Optional;
        let path = if is_optional {
            None
        } else {
            self.continue_path(receiver, name, Usage::Call(args.len() as u32))
        };
        let lowered = match path {
            Some(reference) => Expr::Call { reference, args },
            None => Expr::MethodCall { receiver, name: self.text(name.text()), args, is_optional },
        };
        self.alloc(lowered, name.range())
    }

    fn map(&mut self, map: ast::MapExpr<'_>) -> Expr {
        let start = self.pending.len();
        for entry in map.entries() {
            let key = Literal::String(self.text(&entry.key().unwrap_or_default()));
            let key = self.alloc(Expr::Literal(key), entry.range());
            let value = self.expr(entry.value());
            self.pending.extend([key, value]);
        }
        Expr::Map(self.list_since(start))
    }

    /// The values and names in `{ name: value … }`. `first` is an argument that comes before them.
    fn fields<'t>(
        &mut self,
        first: Option<Option<ast::Expr<'t>>>,
        entries: impl Iterator<Item = ast::MapEntry<'t>> + Clone,
    ) -> (Span<ExprId>, Box<[TextId]>) {
        let piped = first.into_iter().chain(entries.clone().map(ast::MapEntry::value)).collect();
        let args = self.args(Args { piped, written: None });
        (args, entries.map(|entry| self.text(&entry.key().unwrap_or_default())).collect())
    }

    /// A `check` is `(a ? 1 : 0) & (b ? 1 : 0) & …`. The items are halved, so that many make no deep tree.
    fn all_hold(&mut self, items: &[ast::CheckItem<'_>], range: TextRange) -> ExprId {
        let lowered = match items {
            [] => return self.integer(1, range),
            [only] => {
                let test = self.expr(only.condition());
                Expr::Conditional { test, then: self.integer(1, range), otherwise: self.integer(0, range) }
            }
            _ => {
                let (earlier, later) = items.split_at(items.len() / 2);
                Expr::Binary(BinaryOp::BitAnd, self.all_hold(earlier, range), self.all_hold(later, range))
            }
        };
        self.alloc(lowered, range)
    }
}
