//! Lowers blocks and statements. On the way it tracks whether the code can be reached, for the warning about
//! code that cannot, and to know which loops are endless.

use hako_base::{BinaryOp, Literal, UnaryOp};
use hako_syntax::{SyntaxKind, TextRange, TextSize, Token, ast};

use super::lower::{Context, Lowerer};
use super::{Catch, Expr, ExprId, Guarded, LocalId, LocalKind, Place, Store, Usage};
use crate::{Diagnostic, Severity, WarningKind};

/// What becomes of a block's last statement, if that is an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tail {
    Discard,
    Yield,
    Return,
}

/// A keyword at the start of a statement or expression.
pub(super) fn keyword(range: TextRange, word: &str) -> TextRange {
    TextRange::at(range.start(), TextSize::of(word).min(range.len()))
}

impl Lowerer<'_> {
    pub(super) fn top_level(&mut self, file: ast::SourceFile<'_>) -> ExprId {
        self.statements(file.range(), |this, warned| {
            let mut items = file.items().peekable();
            while let Some(item) = items.next() {
                match item {
                    ast::Item::Stmt(stmt) if this.surroundings.is_prompt => {
                        this.prompt_statement(stmt, items.peek().is_none())
                    }
                    ast::Item::Global(decl) => {
                        let Some(name) = decl.name() else { continue };
                        let place = Place::Path(this.reference([name], Usage::Assign));
                        let statement = this.store(place, None, decl.value(), name.range());
                        this.pending.push(statement);
                        this.note_statement(this.pending.len() - 1, || decl.range());
                    }
                    ast::Item::Stmt(stmt) => {
                        this.warn_if_unreachable(stmt, warned);
                        match this.implicit_declaration(stmt) {
                            Some((name, value)) => {
                                this.local(name, value);
                                this.note_statement(this.pending.len() - 1, || stmt.range());
                            }
                            None => this.statement(stmt),
                        }
                    }
                    _ => {}
                }
            }
            this.scope_ends_at(|| file.range().end());
            None
        })
    }

    /// A statement typed at the prompt. Its variables have to outlive this input, so they become globals. If
    /// the last statement is an expression, it is the input's result.
    fn prompt_statement(&mut self, stmt: ast::Stmt<'_>, is_last: bool) {
        let keep = |this: &mut Self, name: Token<'_>, value| {
            let place = Place::Path(this.reference([name], Usage::Assign));
            let store = this.alloc(Expr::Store(Box::new(Store { place, op: None, value })), name.range());
            this.pending.push(store);
        };
        match stmt {
            ast::Stmt::Local(stmt) => {
                for (name, value) in stmt.bindings() {
                    let value = self.initial_value(name, value);
                    keep(self, name, value);
                }
            }
            ast::Stmt::Nowait(stmt) if let Some(name) = stmt.name() => {
                let value = self.expr(stmt.value());
                let future = self.alloc(Expr::Unary(UnaryOp::Future, value), stmt.range());
                keep(self, name, future);
            }
            ast::Stmt::Expr(expr) if is_last => {
                let result = self.tail_expr(expr, Tail::Return);
                self.pending.push(result);
            }
            stmt => self.statement(stmt),
        }
    }

    /// At a file's top level, `x = 1` declares `x` if nothing has that name yet. Gives the name and the value
    /// if the statement is such a declaration.
    fn implicit_declaration<'t>(
        &mut self,
        stmt: ast::Stmt<'t>,
    ) -> Option<(Token<'t>, Option<ast::Expr<'t>>)> {
        let ast::Stmt::Assign(assign) = stmt else { return None };
        let (Some(ast::Expr::Name(name)), None) = (assign.target(), assign.op()) else { return None };
        let text = self.text(name.text());
        let exists = self.scopes.find(text).is_some() || (self.surroundings.is_declared)(&self.texts[text]);
        if exists { None } else { Some((name, assign.value())) }
    }

    /// Makes a block with a scope of its own. `lower` pushes its statements to `pending`, and gives its tail.
    /// It also gets a flag for [`Self::warn_if_unreachable`], so that a block has at most one such warning.
    pub(super) fn statements(
        &mut self,
        range: TextRange,
        lower: impl FnOnce(&mut Self, &mut bool) -> Option<ExprId>,
    ) -> ExprId {
        let scope = self.scopes.open();
        let start = self.pending.len();
        self.context.block_depth += 1;
        let mut warned = !self.context.is_reachable;
        let tail = lower(self, &mut warned);
        self.context.block_depth -= 1;
        self.close_scope(scope);
        let statements = self.list_since(start);
        self.alloc(Expr::Block { statements, tail }, range)
    }

    pub(super) fn block(&mut self, block: Option<ast::Block<'_>>, tail: Tail) -> ExprId {
        let Some(block) = block else { return self.missing() };
        self.statements(block.range(), |this, warned| {
            let mut value = None;
            let mut stmts = block.stmts().peekable();
            while let Some(stmt) = stmts.next() {
                this.warn_if_unreachable(stmt, warned);
                match stmt {
                    ast::Stmt::Expr(expr) if tail != Tail::Discard && stmts.peek().is_none() => {
                        let last = this.tail_expr(expr, tail);
                        if tail == Tail::Yield {
                            value = Some(last);
                        } else {
                            this.pending.push(last);
                        }
                    }
                    stmt => this.statement(stmt),
                }
            }
            this.scope_ends_at(|| {
                let closing_brace = block.node().token(SyntaxKind::RBrace);
                closing_brace.map_or(block.range().end(), |brace| brace.range().start())
            });
            value
        })
    }

    fn tail_expr(&mut self, expr: ast::Expr<'_>, tail: Tail) -> ExprId {
        let value = self.expr(Some(expr));
        let lowered =
            if tail == Tail::Return { self.alloc(Expr::Return(Some(value)), expr.range()) } else { value };
        self.note_expression(lowered, Some(expr))
    }

    #[inline]
    fn warn_if_unreachable(&mut self, stmt: ast::Stmt<'_>, warned: &mut bool) {
        if !self.context.is_reachable && !*warned {
            *warned = true;
            self.report(Severity::Lint, |_, _| {
                Diagnostic::warning(
                    WarningKind::UnreachableCode,
                    Severity::Lint,
                    stmt.range(),
                    "this code can never run",
                )
                .label("nothing before it goes on to here")
            });
        }
    }

    /// Lowers a statement, and pushes it to `pending`.
    #[inline]
    fn statement(&mut self, stmt: ast::Stmt<'_>) {
        let first = self.pending.len();
        self.push_statement(stmt);
        let is_block = matches!(stmt, ast::Stmt::Block(_) | ast::Stmt::Expr(ast::Expr::Block(_)));
        if !is_block && !matches!(stmt, ast::Stmt::Guarded(_) | ast::Stmt::Fini(_)) {
            self.note_statement(first, || stmt.range());
        }
    }

    fn push_statement(&mut self, stmt: ast::Stmt<'_>) {
        let range = stmt.range();
        let lowered = match stmt {
            ast::Stmt::Local(stmt) => {
                let mut bindings = stmt.bindings().peekable();
                while let Some((name, value)) = bindings.next() {
                    let local = self.local(name, value);
                    self.body.locals[local].is_followed = bindings.peek().is_some();
                }
                return;
            }
            ast::Stmt::Expr(expr) => self.expr(Some(expr)),
            ast::Stmt::Block(block) => self.block(Some(block), Tail::Discard),
            ast::Stmt::Assign(stmt) => self.assignment(stmt.target(), stmt.op(), stmt.value()),
            ast::Stmt::Nowait(stmt) => self.nowait(stmt),
            ast::Stmt::If(stmt) => self.if_stmt(stmt),
            ast::Stmt::Loop(stmt) => self.loop_stmt(stmt),
            ast::Stmt::For(stmt) if stmt.is_range() => self.for_stmt(stmt),
            ast::Stmt::For(stmt) => self.for_each_stmt(stmt),
            ast::Stmt::Guard(stmt) => self.guard_stmt(stmt),
            ast::Stmt::Break(token) => self.loop_exit(token, true),
            ast::Stmt::Continue(token) => self.loop_exit(token, false),
            ast::Stmt::Guarded(stmt) => self.guarded(stmt.body(), stmt.handlers(), Tail::Discard, range),
            ast::Stmt::Fini(stmt) => {
                let block = self.cleanup_block(stmt.body());
                self.alloc(Expr::Fini(block), keyword(range, "fini"))
            }
            ast::Stmt::Return(stmt) => {
                let value = stmt.value().map(|value| self.expr(Some(value)));
                let exit = self.leave_routine(Expr::Return(value), keyword(range, "return"));
                self.context.is_reachable = false;
                exit
            }
        };
        self.pending.push(lowered);
    }

    fn initial_value(&mut self, name: Token<'_>, value: Option<ast::Expr<'_>>) -> ExprId {
        match value {
            Some(_) => self.expr(value),
            None => self.alloc(Expr::Literal(Literal::Null), name.range()),
        }
    }

    fn local(&mut self, name: Token<'_>, value: Option<ast::Expr<'_>>) -> LocalId {
        let end_of_initialiser = value.map(|value| value.range().end());
        let value = self.initial_value(name, value);
        let local = self.declare(name, LocalKind::Declared);
        if let Some(end) = end_of_initialiser {
            // The variable is not visible in its own initialiser, and an editor's cursor that touches the end
            // of that still counts as inside.
            self.scope_starts_at(local, end + TextSize::new(1));
        }
        let declaration = self.initialise(local, value, name.range());
        self.pending.push(declaration);
        local
    }

    fn nowait(&mut self, stmt: ast::NowaitStmt<'_>) -> ExprId {
        let value = self.expr(stmt.value());
        let Some(name) = stmt.name() else { return value };
        let future = self.alloc(Expr::Unary(UnaryOp::Future, value), stmt.range());
        let text = self.text(name.text());
        if let Some(local) = self.scopes.find_in_this_block(text) {
            return self.assign(local, future, name.range());
        }
        let local = self.declare(name, LocalKind::Bound);
        self.initialise(local, future, name.range())
    }

    pub(super) fn assignment(
        &mut self,
        target: Option<ast::Expr<'_>>,
        op: Option<BinaryOp>,
        value: Option<ast::Expr<'_>>,
    ) -> ExprId {
        let range = target.map(ast::Expr::range).unwrap_or_default();
        let place = match target {
            Some(ast::Expr::Name(name)) => {
                let text = self.text(name.text());
                match self.scopes.find(text) {
                    Some(local) => return self.assign_local(local, op, value, range),
                    None => Some(Place::Path(self.reference([name], Usage::Assign))),
                }
            }
            Some(ast::Expr::Field(field)) => {
                let object = self.expr(field.receiver());
                field.name().map(|name| match self.continue_path(object, name, Usage::Assign) {
                    Some(reference) => Place::Path(reference),
                    None => Place::Field { object, name: self.text(name.text()) },
                })
            }
            Some(ast::Expr::Index(target)) => {
                let (object, index) = (self.expr(target.receiver()), self.expr(target.index()));
                Some(Place::Index { object, index, get: self.text("get"), set: self.text("set") })
            }
            Some(ast::Expr::Me(_)) => {
                self.error(range, "cannot assign to `me`", "assign to one of its fields: `me.name = …`");
                None
            }
            _ => None,
        };
        match place {
            Some(place) => self.store(place, op, value, range),
            None => self.expr(value),
        }
    }

    fn assign_local(
        &mut self,
        local: LocalId,
        op: Option<BinaryOp>,
        value: Option<ast::Expr<'_>>,
        range: TextRange,
    ) -> ExprId {
        let old = op.map(|op| (op, self.read(local, range)));
        let mut value = self.expr(value);
        if let Some((op, old)) = old {
            value = self.alloc(Expr::Binary(op, old, value), range);
        }
        self.assign(local, value, range)
    }

    fn store(
        &mut self,
        place: Place,
        op: Option<BinaryOp>,
        value: Option<ast::Expr<'_>>,
        range: TextRange,
    ) -> ExprId {
        let value = self.expr(value);
        self.alloc(Expr::Store(Box::new(Store { place, op, value })), range)
    }

    /// Lowers code that may be skipped. Gives it, and whether its end can be reached.
    pub(super) fn optionally<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let was_reachable = self.context.is_reachable;
        let lowered = lower(self);
        let reaches_end = self.context.is_reachable;
        self.context.is_reachable = was_reachable;
        (lowered, reaches_end)
    }

    fn if_stmt(&mut self, stmt: ast::IfStmt<'_>) -> ExprId {
        let start = self.pending.len();
        let mut goes_on = false;
        for (written, block) in stmt.arms() {
            let test = self.expr(written);
            if self.pending.len() > start {
                self.note_expression(test, written);
            }
            let (block, reaches_end) = self.optionally(|this| this.block(block, Tail::Discard));
            self.pending.extend([test, block]);
            goes_on |= reaches_end;
        }
        let otherwise = stmt.else_block().map(|block| self.block(Some(block), Tail::Discard));
        self.context.is_reachable |= goes_on;
        let arms = self.list_since(start);
        self.alloc(Expr::If { arms, otherwise }, keyword(stmt.range(), "if"))
    }

    /// A `return` or `?`.
    pub(super) fn leave_routine(&mut self, exit: Expr, range: TextRange) -> ExprId {
        if self.context.in_cleanup {
            return self.error(
                range,
                "cannot return from a `cleanup` or `fini` block",
                "such a block always runs to its end",
            );
        }
        self.alloc(exit, range)
    }

    fn cleanup_block(&mut self, block: Option<ast::Block<'_>>) -> ExprId {
        let inner = Context { innermost_loop: None, in_cleanup: true, is_reachable: true, ..self.context };
        let outer = std::mem::replace(&mut self.context, inner);
        let block = self.block(block, Tail::Discard);
        self.context = outer;
        block
    }

    pub(super) fn guarded(
        &mut self,
        body: Option<ast::Body<'_>>,
        handlers: ast::Handlers<'_>,
        tail: Tail,
        range: TextRange,
    ) -> ExprId {
        let (body, mut goes_on) = self.optionally(|this| match body {
            Some(ast::Body::Block(block)) => this.block(Some(block), tail),
            Some(ast::Body::Expr(expr)) => this.tail_expr(expr, tail),
            None => this.missing(),
        });
        if handlers.is_empty() {
            self.context.is_reachable = goes_on;
            return body;
        }
        let mut catches = Vec::new();
        for catch in handlers.catches() {
            let scope = self.scopes.open();
            let kind = catch.kind().filter(|kind| kind.text() != "Error").map(|kind| self.text(kind.text()));
            let binding = catch.name().map(|name| self.declare(name, LocalKind::Bound));
            let (body, reaches_end) = self.optionally(|this| this.block(catch.body(), tail));
            self.close_scope(scope);
            catches.push(Catch { kind, binding, body });
            goes_on |= reaches_end;
        }
        let cleanup = handlers.cleanup().map(|block| self.cleanup_block(Some(block)));
        self.context.is_reachable = goes_on;
        let kind_field = self.text("kind");
        self.alloc(Expr::Guarded(Box::new(Guarded { body, catches, cleanup, kind_field })), range)
    }
}
