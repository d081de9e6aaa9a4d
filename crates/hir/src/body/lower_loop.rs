//! Lowers loops, `break` and `continue`. A `for` becomes a plain loop with a step.

use hako_base::{BinaryOp, Literal, NameForm, UnaryOp, VariableName};
use hako_builtins::SyntaxId;
use hako_syntax::{TextRange, Token, ast};

use super::lower::Lowerer;
use super::lower_stmt::Tail;
use super::{Expr, ExprId, Extent, LocalId, LocalKind, Loop, id_at};

/// What a `for` loop counts through.
#[derive(Clone, Copy)]
enum Rounds {
    /// The Integers below this variable.
    Range { end: LocalId },
    /// The positions of what this variable holds.
    Items(LocalId),
}

impl Lowerer<'_> {
    /// `test` gives the loop's test, and `rest` its body and step.
    fn loop_with(
        &mut self,
        range: TextRange,
        test: impl FnOnce(&mut Self) -> Option<ExprId>,
        rest: impl FnOnce(&mut Self) -> (ExprId, Option<ExprId>),
    ) -> ExprId {
        let start = self.extent_start();
        let routine = self.context.routine;
        let id = self.body.loops.push(Loop {
            routine,
            test: None,
            body: id_at(0),
            step: None,
            is_endless: true,
            extent: Extent::default(),
        });
        // The loop becomes the innermost only after its test: a `break` there belongs to the loop around it.
        let test = test(self);
        let outer = self.context.innermost_loop.replace(id);
        let ((body, step), _) = self.optionally(rest);
        self.context.innermost_loop = outer;

        let is_endless = test.is_none() && self.body.loops[id].is_endless;
        if is_endless {
            self.context.is_reachable = false;
        }
        self.body.loops[id] =
            Loop { routine, test, body, step, is_endless, extent: self.extent_since(start) };
        self.alloc(Expr::Loop(id), range)
    }

    pub(super) fn loop_stmt(&mut self, stmt: ast::LoopStmt<'_>) -> ExprId {
        let is_true = |test: &ast::Expr<'_>| match test {
            ast::Expr::Literal(literal) => literal.value() == Some(ast::LiteralValue::Bool(true)),
            _ => false,
        };
        let test = stmt.condition().filter(|test| !is_true(test));
        self.loop_with(
            stmt.range(),
            |this| test.map(|_| this.expr(test)),
            |this| (this.block(stmt.body(), Tail::Discard), None),
        )
    }

    /// Lowers `for i in start..end { body }` as if it were the code below. The count is a variable of its
    /// own, so the body can assign `i` without disturbing it.
    ///
    /// ```text
    ///  {
    ///    local i.count = start, i.end = end
    ///    loop(i.count < i.end) { local i = i.count; body } with the step i.count = i.count + 1
    ///  }
    /// ```
    pub(super) fn for_stmt(&mut self, stmt: ast::ForStmt<'_>) -> ExprId {
        let Some(name) = stmt.name() else { return self.missing() };
        let (stem, range) = (self.text(name.text()), name.range());
        self.statements(stmt.range(), |this, _| {
            let bounds =
                [(NameForm::Count, stmt.start()), (NameForm::End, stmt.end())].map(|(form, bound)| {
                    let value = this.expr(bound);
                    let local = this.new_local(VariableName { stem, form }, range, LocalKind::Bound);
                    let declaration = this.initialise(local, value, range);
                    this.pending.push(declaration);
                    (local, value, bound.map_or(range, ast::Expr::range))
                });
            // Both bounds are evaluated first, and then each is checked to be an Integer.
            for (local, value, range) in bounds {
                if !matches!(this.body.exprs[value], Expr::Literal(Literal::Int(_))) {
                    let bound = this.read(local, range);
                    let checked = this.alloc(Expr::Unary(UnaryOp::RangeBound, bound), range);
                    let check = this.assign(local, checked, range);
                    this.pending.push(check);
                }
                this.body.locals[local].may_hold_object = false;
            }
            let [count, end] = bounds.map(|(local, ..)| local);
            let counted = this.counted_loop(stmt, name, count, Rounds::Range { end });
            this.pending.push(counted);
            None
        })
    }

    /// Lowers `for x in collection { body }` as the index loop that one would write by hand, so that it gets the
    /// same facts and the same machine code. `items` is a built-in that gives an array or a String itself, and
    /// for any other collection something that answers `length` and `get`.
    ///
    /// ```text
    ///  {
    ///    local x.items = items(collection), x.position = 0
    ///    loop(x.position < x.items.length()) { local x = x.items.get(x.position); body } with the same step
    ///  }
    /// ```
    pub(super) fn for_each_stmt(&mut self, stmt: ast::ForStmt<'_>) -> ExprId {
        let Some(name) = stmt.name() else { return self.missing() };
        let (stem, range) = (self.text(name.text()), name.range());
        self.statements(stmt.range(), |this, _| {
            let declare = |this: &mut Self, name, value| {
                let local = this.new_local(name, range, LocalKind::Bound);
                let declaration = this.initialise(local, value, range);
                this.pending.push(declaration);
                local
            };
            let collection = this.expr(stmt.start());
            let items = this.syntax_call(SyntaxId::Items.name(), &[collection], collection_range(stmt));
            let items = declare(this, VariableName { stem, form: NameForm::Items }, items);
            let zero = this.integer(0, range);
            // Unlike the count of a range, this is not the variable's value, so it needs a name of its own.
            let stem = this.text(&format!("{}.position", name.text()));
            let count = declare(this, VariableName { stem, form: NameForm::Generated }, zero);
            let counted = this.counted_loop(stmt, name, count, Rounds::Items(items));
            this.pending.push(counted);
            None
        })
    }

    fn counted_loop(
        &mut self,
        stmt: ast::ForStmt<'_>,
        name: Token<'_>,
        count: LocalId,
        rounds: Rounds,
    ) -> ExprId {
        let range = name.range();
        let test = |this: &mut Self| {
            let count = this.read(count, range);
            let end = match rounds {
                Rounds::Range { end } => this.read(end, range),
                Rounds::Items(items) => {
                    let items = this.read(items, range);
                    this.generated_method_call(items, "length", &[], collection_range(stmt))
                }
            };
            Some(this.alloc(Expr::Binary(BinaryOp::Less, count, end), range))
        };
        self.loop_with(stmt.range(), test, |this| {
            let body = this.statements(stmt.range(), |this, _| {
                let mut value = this.read(count, range);
                if let Rounds::Items(items) = rounds {
                    let items = this.read(items, range);
                    value = this.generated_method_call(items, "get", &[value], collection_range(stmt));
                }
                let variable = this.declare(name, LocalKind::Bound);
                let declaration = this.initialise(variable, value, range);
                this.body.locals[variable].may_hold_object = matches!(rounds, Rounds::Items(_));
                this.pending.push(declaration);
                let block = this.block(stmt.body(), Tail::Discard);
                this.pending.push(block);
                None
            });
            let (old, one) = (this.read(count, range), this.alloc(Expr::Literal(Literal::Int(1)), range));
            let next = this.alloc(Expr::Binary(BinaryOp::Add, old, one), range);
            (body, Some(this.assign(count, next, range)))
        })
    }

    pub(super) fn loop_exit(&mut self, keyword: Token<'_>, is_break: bool) -> ExprId {
        let (word, range) = (keyword.text(), keyword.range());
        let Some(id) = self.context.innermost_loop else {
            return if self.context.in_cleanup {
                self.error(
                    range,
                    &format!("`{word}` cannot leave a `cleanup` or `fini` block"),
                    "such a block always runs to its end",
                )
            } else {
                self.error(
                    range,
                    &format!("`{word}` is not inside a loop"),
                    "to leave a function or closure, use `return`",
                )
            };
        };
        let was_reachable = std::mem::replace(&mut self.context.is_reachable, false);
        if is_break && was_reachable {
            self.body.loops[id].is_endless = false;
        }
        self.alloc(if is_break { Expr::Break(id) } else { Expr::Continue(id) }, range)
    }
}

fn collection_range(stmt: ast::ForStmt<'_>) -> TextRange {
    stmt.start().map_or(stmt.range(), ast::Expr::range)
}
