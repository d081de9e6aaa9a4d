//! Writes the code that a declaration stands for: the methods of a `delegate` line, and the functions of a
//! `static const` table.

use hako_base::{BinaryOp, FunctionKey, Literal, NameForm, RoutineId, UnaryOp, VariableName};
use hako_builtins::SyntaxId;
use hako_syntax::{TextRange, ast};

use super::lower::Lowerer;
use super::{Expr, ExprId, LocalId, LocalKind, LogicalOp, Place, Store, Usage};

impl Lowerer<'_> {
    /// `name(a, b) { return me.field.method(a, b) }`
    pub(super) fn forwarding_method(&mut self, key: &FunctionKey, delegate: ast::Delegate<'_>) -> RoutineId {
        let is_this_one =
            |exposure: &ast::Exposure<'_>| exposure.name().is_some_and(|name| name.text() == key.name);
        let method = delegate.exposures().find(is_this_one).and_then(ast::Exposure::method);
        let (field, method) = delegate.field().zip(method).expect("the definition was made from both");
        self.routine(true, [], |this| {
            let me = this.me(field.range());
            let name = this.text(field.text());
            let receiver = this.alloc(Expr::Field { object: me, name, is_optional: false }, field.range());
            let mut args = Vec::new();
            for position in 1..=key.arity {
                let parameter = this.generated_parameter(&format!("argument{position}"), method.range());
                args.push(this.read(parameter, method.range()));
            }
            let call = this.generated_method_call(receiver, method.text(), &args, method.range());
            this.alloc(Expr::Return(Some(call)), method.range())
        })
    }

    /// A table is two functions. The one without parameters gives its elements in a new array, which is what
    /// the table's name means as a value. The other gives one element, and is what `NAME[index]` calls.
    pub(super) fn table(&mut self, key: &FunctionKey, table: ast::TableDecl<'_>) {
        let range = table.name().map_or(table.range(), |name| name.range());
        self.routine(false, [], |this| {
            let result =
                if key.arity == 0 { this.table_elements(table) } else { this.table_lookup(&key.name, range) };
            this.alloc(Expr::Return(Some(result)), range)
        });
    }

    fn table_elements(&mut self, table: ast::TableDecl<'_>) -> ExprId {
        let array = match table.value() {
            Some(ast::Expr::Array(array)) => array,
            Some(other) => {
                return self.error(
                    other.range(),
                    "a table must list its elements",
                    "write them as `[1, 2, 3]`",
                );
            }
            None => return self.missing(),
        };
        let elements: Vec<_> = array.elements().map(|element| self.table_element(element)).collect();
        let elements = self.list_of(&elements);
        self.alloc(Expr::Array(elements), array.range())
    }

    fn table_element(&mut self, element: ast::Expr<'_>) -> ExprId {
        match constant(element) {
            Ok(value) if u16::try_from(value).is_ok() => self.integer(value, element.range()),
            Ok(value) => {
                let message = format!("{value} does not fit a table of `u16`");
                self.error(element.range(), &message, "its elements run from 0 to 65535")
            }
            Err((range, message)) => self.error(
                range,
                message,
                "a table's element is made of Integer literals and arithmetic on them",
            ),
        }
    }

    /// Inside this function, the table's name means a global that keeps the array. The first look-up fills it,
    /// so a table can be read at any time during start-up.
    ///
    /// ```text
    ///  (NAME ?? (NAME = NAME())).get(index) ?? raise an IndexError
    /// ```
    fn table_lookup(&mut self, name: &str, range: TextRange) -> ExprId {
        let index = self.generated_parameter("index", range);
        let kept = self.generated_reference(name, Usage::Value, range);
        let kept = self.alloc(Expr::Path(kept), range);

        let reference = self.generated_reference(name, Usage::Call(0), range);
        let args = self.list_of(&[]);
        let value = self.alloc(Expr::Call { reference, args }, range);
        let place = Place::Path(self.generated_reference(name, Usage::Assign, range));
        let made = self.alloc(Expr::Store(Box::new(Store { place, op: None, value })), range);
        let array = self.alloc(Expr::Logical(LogicalOp::Coalesce, kept, made), range);

        let position = self.read(index, range);
        let element = self.generated_method_call(array, "get", &[position], range);
        let name = Literal::String(self.text(name));
        let details = [self.alloc(Expr::Literal(name), range), self.read(index, range)];
        let failure = self.syntax_call(SyntaxId::OutsideTable.name(), &details, range);
        self.alloc(Expr::Logical(LogicalOp::Coalesce, element, failure), range)
    }

    fn generated_parameter(&mut self, name: &str, range: TextRange) -> LocalId {
        let name = VariableName { stem: self.text(name), form: NameForm::Generated };
        let parameter = self.new_local(name, range, LocalKind::Param);
        self.body.routines[self.context.routine].params.push(parameter);
        parameter
    }

    pub(super) fn generated_method_call(
        &mut self,
        receiver: ExprId,
        method: &str,
        args: &[ExprId],
        range: TextRange,
    ) -> ExprId {
        let (name, args) = (self.text(method), self.list_of(args));
        self.alloc(Expr::MethodCall { receiver, name, args, is_optional: false }, range)
    }

    /// A call of one of the built-ins that only syntax reaches.
    pub(super) fn syntax_call(&mut self, builtin: &str, args: &[ExprId], range: TextRange) -> ExprId {
        let reference = self.generated_reference(builtin, Usage::Syntax(args.len() as u32), range);
        let args = self.list_of(args);
        self.alloc(Expr::Call { reference, args }, range)
    }

    pub(super) fn integer(&mut self, value: i64, range: TextRange) -> ExprId {
        self.alloc(Expr::Literal(Literal::Int(value)), range)
    }
}

/// The value of a constant Integer expression, or where and why it has none.
fn constant(expr: ast::Expr<'_>) -> Result<i64, (TextRange, &'static str)> {
    let not_constant = (expr.range(), "this is not a constant Integer");
    let operand = |part: Option<ast::Expr<'_>>| constant(part.ok_or(not_constant)?);
    let value = match expr {
        ast::Expr::Literal(literal) if let Some(ast::LiteralValue::Int(value)) = literal.value() => {
            Some(value)
        }
        ast::Expr::Prefix(prefix) if prefix.op() == UnaryOp::Negate => {
            operand(prefix.operand())?.checked_neg()
        }
        ast::Expr::Binary(binary) if let ast::InfixOp::Binary(op) = binary.op() => {
            let (left, right) = (operand(binary.lhs())?, operand(binary.rhs())?);
            match op {
                BinaryOp::Divide | BinaryOp::Remainder if right == 0 => {
                    return Err((expr.range(), "this divides by zero"));
                }
                BinaryOp::Add => left.checked_add(right),
                BinaryOp::Subtract => left.checked_sub(right),
                BinaryOp::Multiply => left.checked_mul(right),
                BinaryOp::Divide => left.checked_div(right),
                BinaryOp::Remainder => left.checked_rem(right),
                BinaryOp::BitAnd => Some(left & right),
                BinaryOp::BitOr => Some(left | right),
                BinaryOp::BitXor => Some(left ^ right),
                BinaryOp::ShiftLeft => Some(left.wrapping_shl(right as u32)),
                BinaryOp::ShiftRight => Some(left.wrapping_shr(right as u32)),
                _ => return Err(not_constant),
            }
        }
        _ => return Err(not_constant),
    };
    value.ok_or((expr.range(), "this overflows an Integer"))
}
