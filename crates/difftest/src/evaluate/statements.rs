//! Bodies, blocks, statements and handlers.

use hako_base::{BinaryOp, UnaryOp};
use hako_builtins::SyntaxId;
use hako_runtime::{Stop, Value, VarCell};
use hako_syntax::Node;
use hako_syntax::ast::{self, Block, Body, Expr, Handlers, Item, Stmt};

use super::{Activation, Flow, Jump, part};

impl<'a> Activation<'a> {
    /// Runs the syntax of a `Code`.
    pub(super) fn run(&mut self, node: Node<'a>, args: &[Value]) -> Flow {
        let mut args = args.iter().cloned();
        if let Some(function) = ast::Function::cast(node) {
            for name in function.params() {
                self.declare(name.text(), args.next().into());
            }
            self.guarded(Body::Block(part(function.body())), function.handlers()).map(|_| Value::NULL)
        } else if let Some(closure) = ast::ClosureExpr::cast(node) {
            for name in closure.params() {
                self.declare(name.text(), args.next().into());
            }
            self.block(part(closure.body()))
        } else if let Some(property) = ast::Property::cast(node) {
            self.guarded(part(property.body()), property.handlers())
        } else if let Some(table) = ast::TableDecl::cast(node) {
            self.expr(part(table.value()))
        } else if let Some(field) = ast::Field::cast(node) {
            self.starts(part(field.initializer()));
            let value = self.expr(part(field.initializer()))?;
            let name = self.runtime.intern(part(field.name()).text());
            Ok(self.runtime.set_field(&self.me, name, value)?.into())
        } else {
            self.block(part(ast::StaticBlock::cast(node).and_then(ast::StaticBlock::body)))
        }
    }

    /// Gives the value of the last statement.
    pub(super) fn block(&mut self, block: Block<'a>) -> Flow {
        self.scoped(|this| this.sequence(&mut block.stmts().map(Item::Stmt)))
    }

    pub(super) fn sequence(&mut self, items: &mut dyn Iterator<Item = Item<'a>>) -> Flow {
        let mut items = items.peekable();
        while let Some(item) = items.next() {
            self.starts_item(item);
            match item {
                Item::Stmt(Stmt::Fini(fini)) => {
                    let visible = self.variables.len();
                    let rest = self.sequence(&mut items);
                    // Later variables are still alive, but the block cannot name them.
                    for (name, _) in &mut self.variables[visible..] {
                        *name = "";
                    }
                    return self.then_always(rest, part(fini.body()));
                }
                Item::Stmt(Stmt::Expr(last)) if items.peek().is_none() => {
                    return self.full(|this| this.expr(last));
                }
                Item::Stmt(statement) => self.full(|this| this.statement(statement))?,
                Item::Global(global) => {
                    let value = self.full(|this| this.expr(part(global.value())))?;
                    self.declarations.globals[part(global.name()).text()].set(value);
                }
                _ => {}
            }
        }
        Ok(Value::NULL)
    }

    fn statement(&mut self, statement: Stmt<'a>) -> Flow<()> {
        self.spend(1)?;
        match statement {
            Stmt::Local(local) => {
                for (name, value) in local.bindings() {
                    let value = self.optional(value)?;
                    self.declare(name.text(), value);
                }
            }
            Stmt::Nowait(nowait) => {
                let (name, value) = (part(nowait.name()).text(), self.optional(nowait.value())?);
                let future = self.runtime.unary(UnaryOp::Future, &value)?;
                match self.variables[self.block_start..].iter().find(|(known, _)| *known == name) {
                    Some((_, cell)) => cell.set(future),
                    None => self.declare(name, future),
                }
            }
            Stmt::If(chain) => {
                for (index, (condition, block)) in chain.arms().enumerate() {
                    if index > 0 {
                        self.starts(part(condition));
                    }
                    if self.holds(part(condition))? {
                        return self.block(part(block)).map(drop);
                    }
                }
                if let Some(block) = chain.else_block() {
                    self.block(block)?;
                }
            }
            Stmt::Loop(node) => loop {
                if let Some(condition) = node.condition()
                    && !self.holds(condition)?
                {
                    break;
                }
                if !self.round(node.body())? {
                    break;
                }
            },
            Stmt::Guard(node) => self.guard(node)?,
            Stmt::For(node) if !node.is_range() => self.for_each(node)?,
            Stmt::For(node) => {
                let bounds = [self.optional(node.start())?, self.optional(node.end())?];
                let mut integer =
                    |bound: &Value| bound.as_int().ok_or_else(|| self.runtime.bad_range_bound(bound));
                for count in integer(&bounds[0])?..integer(&bounds[1])? {
                    let goes_on = self.scoped(|this| {
                        this.declare(part(node.name()).text(), count.into());
                        this.round(node.body())
                    })?;
                    if !goes_on {
                        break;
                    }
                }
            }
            Stmt::Break(_) => return Err(Jump::Break),
            Stmt::Continue(_) => return Err(Jump::Continue),
            Stmt::Return(node) => return Err(Jump::Return(self.optional(node.value())?)),
            Stmt::Assign(node) => _ = self.assign(part(node.target()), node.op(), part(node.value()))?,
            Stmt::Guarded(node) => _ = self.guarded(part(node.body()), node.handlers())?,
            Stmt::Block(block) => _ = self.block(block)?,
            Stmt::Expr(expr) => _ = self.expr(expr)?,
            Stmt::Fini(_) => unreachable!("`sequence` takes these"),
        }
        Ok(())
    }

    fn for_each(&mut self, node: ast::ForStmt<'a>) -> Flow<()> {
        let items = self.full(|this| {
            let collection = this.expr(part(node.start()))?;
            if collection.as_map().is_some() { this.send(&collection, "keys", &[]) } else { Ok(collection) }
        })?;
        for position in 0.. {
            let item = if let Some(array) = items.as_array() {
                (position < array.len()).then(|| array.get(position as i64))
            } else if let Some(text) = items.as_str() {
                text.text().chars().nth(position).map(|character| super::string(&character.to_string()))
            } else if let Some(read) = ["readLine", "readRecord"]
                .into_iter()
                .find(|name| hako_builtins::has_method(items.owner(), name))
            {
                Some(self.send(&items, read, &[])?).filter(|line| !line.is_null())
            } else {
                return self.fail(SyntaxId::Items, std::slice::from_ref(&items));
            };
            let Some(item) = item else { break };
            let goes_on = self.scoped(|this| {
                this.declare(part(node.name()).text(), item);
                this.round(node.body())
            })?;
            if !goes_on {
                break;
            }
        }
        Ok(())
    }

    fn optional(&mut self, expr: Option<Expr<'a>>) -> Flow {
        expr.map_or(Ok(Value::NULL), |expr| self.expr(expr))
    }

    pub(super) fn holds(&mut self, condition: Expr<'a>) -> Flow<bool> {
        self.full(|this| Ok(this.expr(condition)?.is_truthy()))
    }

    /// Gives whether the loop goes on.
    fn round(&mut self, body: Option<Block<'a>>) -> Flow<bool> {
        self.spend(1)?;
        match self.block(part(body)) {
            Ok(_) | Err(Jump::Continue) => Ok(true),
            Err(Jump::Break) => Ok(false),
            Err(other) => Err(other),
        }
    }

    pub(super) fn assign(&mut self, place: Expr<'a>, op: Option<BinaryOp>, value: Expr<'a>) -> Flow {
        let new_value = |this: &mut Self, read: &dyn Fn(&mut Self) -> Flow| match op {
            None => this.expr(value),
            Some(op) => {
                let (old, operand) = (read(this)?, this.expr(value)?);
                this.binary(op, &old, &operand)
            }
        };
        match place {
            Expr::Field(field) => {
                let owner = self.expr(part(field.receiver()))?;
                let name = self.runtime.intern(part(field.name()).text());
                let value = new_value(self, &|this| Ok(this.runtime.get_field(&owner, name)?))?;
                Ok(self.runtime.set_field(&owner, name, value)?.into())
            }
            Expr::Index(element) => {
                let (owner, index) = (self.optional(element.receiver())?, self.optional(element.index())?);
                let value = new_value(self, &|this| this.send(&owner, "get", std::slice::from_ref(&index)))?;
                self.send(&owner, "set", &[index, value])
            }
            _ => {
                let name = part(place.element().into_token()).text();
                let known = self.variable(name).or_else(|| self.declarations.globals.get(name).cloned());
                let cell = known.clone().unwrap_or_else(|| VarCell::new(Value::NULL));
                cell.set(new_value(self, &|_| Ok(cell.get()))?);
                // At the top level, assigning a new name declares it.
                if known.is_none() {
                    self.variables.push((name, cell.clone()));
                }
                Ok(cell.get())
            }
        }
    }

    fn guarded(&mut self, body: Body<'a>, handlers: Handlers<'a>) -> Flow {
        let mut result = match body {
            Body::Block(block) => self.block(block),
            Body::Expr(expr) => {
                self.starts(expr);
                self.full(|this| this.expr(expr))
            }
        };
        if let Some(error) = self.runtime.catch() {
            let takes = |kind: &str| kind == "Error" || kind == error.kind().name();
            result = match handlers.catches().find(|catch| catch.kind().is_none_or(|kind| takes(kind.text())))
            {
                None => Err(self.runtime.stop(Stop::Error(error)).into()),
                Some(catch) => self.scoped(|this| {
                    this.declare(catch.name().map_or("", |name| name.text()), error.into());
                    this.block(part(catch.body()))
                }),
            };
        }
        match handlers.cleanup() {
            Some(cleanup) => self.then_always(result, cleanup),
            None => result,
        }
    }

    /// Runs a `cleanup` or `fini` block, and then goes on with `result`, which is how the code before it
    /// ended. An exit or an interrupt skips the block.
    fn then_always(&mut self, result: Flow, block: Block<'a>) -> Flow {
        let error = self.runtime.catch();
        if matches!(result, Err(Jump::Fail)) && error.is_none() {
            return result;
        }
        self.block(block)?;
        match error {
            Some(error) => Err(self.runtime.stop(Stop::Error(error)).into()),
            None => result,
        }
    }
}
