//! Operators, literals, records and closures.

use hako_base::BinaryOp;
use hako_builtins::SyntaxId;
use hako_runtime::{Array, Closure, FunctionId, Key, Map, Str, Value, VarCell};
use hako_syntax::ast::{self, Access, Expr, LiteralValue};
use hako_syntax::{Element, SyntaxKind};

use super::declarations::Code;
use super::{Activation, Flow, Jump, part, string};

impl<'a> Activation<'a> {
    pub(super) fn expr(&mut self, expr: Expr<'a>) -> Flow {
        self.spend(1)?;
        let value = self.compute(expr)?;
        if value.as_weak().is_some() {
            self.program.has_made_weak.set(true);
        }
        // Before that there is nothing to tell with, and collecting would only take time.
        if self.program.frees_cycles_at_once && self.program.has_made_weak.get() && value.is_counted() {
            hako_runtime::collect_cycles();
        }
        // These only hand on a value that something else holds. Any other makes a temporary, which lives to
        // the end of the statement.
        let passes_on = matches!(
            expr,
            Expr::Name(_) | Expr::Me(_) | Expr::Assign(_) | Expr::Binary(_) | Expr::Conditional(_)
        );
        if value.is_counted() && !passes_on {
            self.temporaries.push(value.clone());
        }
        Ok(value)
    }

    fn compute(&mut self, expr: Expr<'a>) -> Flow {
        Ok(match expr {
            Expr::Name(name) => self.named(name.text())?,
            Expr::Me(_) => self.me.clone(),
            Expr::Literal(literal) => literal_value(literal),
            Expr::Block(block) => self.block(block)?,
            Expr::Assign(node) => self.assign(part(node.target()), None, part(node.value()))?,
            Expr::Prefix(node) => {
                let operand = self.expr(part(node.operand()))?;
                self.runtime.unary(node.op(), &operand)?
            }
            Expr::Binary(node) => {
                let (lhs, right) = (part(node.lhs()), part(node.rhs()));
                let left = self.operand(node.op(), lhs, right)?;
                match node.op() {
                    ast::InfixOp::Coalesce if left.is_null() => self.expr(right)?,
                    ast::InfixOp::Coalesce => left,
                    ast::InfixOp::And => (is_true(left) && is_true(self.expr(right)?)).into(),
                    ast::InfixOp::Or => (is_true(left) || is_true(self.expr(right)?)).into(),
                    ast::InfixOp::Binary(op) => {
                        let right = self.operand(node.op(), right, lhs)?;
                        self.binary(op, &left, &right)?
                    }
                }
            }
            Expr::Conditional(node) => {
                let holds = is_true(self.expr(part(node.condition()))?);
                self.expr(part(if holds { node.then_value() } else { node.else_value() }))?
            }
            Expr::Propagate(node) => {
                let result = self.expr(part(node.operand()))?;
                if !is_true(self.send(&result, "isOk", &[])?) {
                    return Err(Jump::Return(result));
                }
                self.send(&result, "getValue", &[])?
            }
            Expr::Field(node) => {
                let (receiver, name) = (part(node.receiver()), part(node.name()).text());
                if let Some(variant) = self.variant_at(receiver, name) {
                    return Ok(self.runtime.new_enum(variant.id, std::iter::empty()).into());
                }
                let (owner, name) = (self.expr(receiver)?, self.runtime.intern(name));
                let is_skipped = owner.is_null() && node.access() == Access::Optional;
                if is_skipped { owner } else { self.runtime.get_field(&owner, name)? }
            }
            Expr::Index(node) => {
                let (owner, index) = (self.expr(part(node.receiver()))?, self.expr(part(node.index()))?);
                self.send_to(part(node.receiver()), &owner, "get", &[index])?
            }
            Expr::Pipe(node) => self.call(part(node.callee()), node.value())?,
            Expr::Call(_) | Expr::MethodCall(_) | Expr::FromCall(_) | Expr::ExternCall(_) | Expr::New(_) => {
                self.call(expr, None)?
            }
            Expr::Record(node) => {
                let mut path = node.path().map(|name| name.text());
                let variant = part(self.declarations.variant(part(path.next()), path.next().unwrap_or("")));
                let mut payload = vec![Value::NULL; variant.fields.len()];
                for entry in node.entries() {
                    let place = part(variant.fields.iter().position(|field| *field == part(entry.key())));
                    payload[place] = self.expr(part(entry.value()))?;
                }
                self.runtime.new_enum(variant.id, payload.into_iter()).into()
            }
            Expr::With(node) => self.copy(node)?,
            Expr::Check(node) => {
                let mut all_hold = true;
                for item in node.items() {
                    all_hold &= is_true(self.expr(part(item.condition()))?);
                }
                i64::from(all_hold).into()
            }
            Expr::Array(node) => Array::from_values(self.each(node.elements())?)?.into(),
            Expr::Map(node) => {
                let (values, map) =
                    (self.each(node.entries().filter_map(|entry| entry.value()))?, Map::new());
                for (entry, value) in node.entries().zip(values) {
                    map.set(Key::string(&Str::new(&part(entry.key()))?), value)?;
                }
                map.into()
            }
            Expr::Closure(node) => self.closure(node),
            Expr::Match(node) => self.choose(node)?,
        })
    }

    fn copy(&mut self, node: ast::WithExpr<'a>) -> Flow {
        let original = self.expr(part(node.record()))?;
        let values = self.each(node.entries().filter_map(|entry| entry.value()))?;
        let Some((names, fields)) = self.runtime.record_fields(&original) else {
            return self.fail(SyntaxId::CannotCopy, std::slice::from_ref(&original));
        };
        let (names, mut fields) = (names.to_vec(), fields.to_vec());
        for (entry, value) in node.entries().zip(values) {
            let name = self.runtime.intern(&part(entry.key()));
            let Some(place) = names.iter().position(|&field| field == name) else {
                return self.fail(SyntaxId::CannotCopy, std::slice::from_ref(&original));
            };
            fields[place] = value;
        }
        Ok(self.runtime.new_enum(part(original.as_enum()).variant(), fields.into_iter()).into())
    }

    /// Where `x.get`, `x.set` or `x.keys` is compared with null, a map without that key counts as having it.
    fn operand(&mut self, op: ast::InfixOp, operand: Expr<'a>, other: Expr<'a>) -> Flow {
        let is_null_test = matches!(op, ast::InfixOp::Binary(BinaryOp::Equal | BinaryOp::NotEqual))
            && matches!(other, Expr::Literal(literal) if literal_value(literal).is_null());
        let node = match operand {
            Expr::Field(node) if is_null_test => node,
            _ => return self.expr(operand),
        };
        let (receiver, name) = (part(node.receiver()), part(node.name()).text());
        if !matches!(name, "get" | "set" | "keys") || self.variant_at(receiver, name).is_some() {
            return self.expr(operand);
        }
        let (owner, name) = (self.expr(receiver)?, self.runtime.intern(name));
        if owner.is_null() && node.access() == Access::Optional {
            return Ok(owner);
        }
        if self.runtime.lacks_key(&owner, name) {
            return Ok(true.into());
        }
        let value = self.runtime.get_field(&owner, name)?;
        self.temporaries.push(value.clone());
        Ok(value)
    }

    pub(super) fn each(&mut self, exprs: impl Iterator<Item = Expr<'a>>) -> Flow<Vec<Value>> {
        exprs.map(|expr| self.expr(expr)).collect()
    }

    fn named(&mut self, name: &str) -> Flow {
        if let (Some(&elements), None) = (self.declarations.tables.get(name), self.variable(name)) {
            return Ok(self.runtime.call_function(elements, &Value::NULL, &[])?);
        }
        let value = self.declared_value(name).or_else(|| self.runtime.shared_box(name));
        value.map_or_else(|| self.name_error(name), Ok)
    }

    pub(super) fn declared_value(&self, name: &str) -> Option<Value> {
        (self.variable(name).map(|cell| cell.get()))
            .or_else(|| self.declarations.globals.get(name).map(VarCell::get))
            .or_else(|| Some(self.declarations.functions.get(name)?.value.clone()))
            .or_else(|| Some(self.declarations.box_named(name)?.shared.clone()))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Flow {
        self.spend_on([left, right])?;
        if op == BinaryOp::Multiply {
            self.spend_on_repeating(left, right)?;
        }
        Ok(self.runtime.binary(op, left, right)?)
    }

    /// A closure captures each visible variable whose name occurs in it, even where it hides that name.
    fn closure(&mut self, node: ast::ClosureExpr<'a>) -> Value {
        let mut captures = Vec::new();
        let mut pending = vec![Element::Node(node.node())];
        while let Some(element) = pending.pop() {
            pending.extend(element.into_node().into_iter().flat_map(|node| node.children()));
            let name = element
                .into_token()
                .filter(|token| token.kind() == SyntaxKind::NameRef)
                .map(|token| token.text());
            if let Some((name, cell)) = name.and_then(|name| Some((name, self.variable(name)?))) {
                captures.push((name.to_owned(), cell));
            } else if name.is_some_and(|name| self.is_own_method(name))
                || matches!(element.kind(), SyntaxKind::MeKw | SyntaxKind::ThisKw | SyntaxKind::FromCallExpr)
            {
                captures.push(("me".to_owned(), VarCell::new(self.me.clone())));
            }
        }
        let (names, cells): (Vec<_>, Vec<_>) = captures.into_iter().unzip();
        let mut code = self.program.code.borrow_mut();
        let index = code.iter().position(|known| known.offset == node.range().start()).unwrap_or_else(|| {
            code.push(Code::new(node.node(), self.owner, names));
            code.len() - 1
        });
        let parameters = node.params().count() as u32;
        Closure::new(FunctionId(index as u32), parameters, cells.into_iter().map(Value::from)).into()
    }
}

/// Takes the value, so that it is gone before whatever the test decides on.
pub(super) fn is_true(value: Value) -> bool {
    value.is_truthy()
}

pub(super) fn literal_value(literal: ast::Literal<'_>) -> Value {
    match part(literal.value()) {
        LiteralValue::Null => Value::NULL,
        LiteralValue::Bool(value) => value.into(),
        LiteralValue::Int(value) => value.into(),
        LiteralValue::Float(value) => value.into(),
        LiteralValue::Str(text) => string(&text),
    }
}
