//! Lowers expressions, which are evaluated from left to right. A *choice* is one that branches: `?:`, `??`,
//! `?.`, `&&`, `||` or `match`.

use hako_base::{BinaryOp, Literal, Op, Span, UnaryOp};
use hako_hir::Target;
use hako_hir::body::{Expr, ExprId, LocalId, LogicalOp, Place, Store};
use hako_joinir::{Arm, Branch, Condition, Effect, IfPlan, Operand, Step};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::Normaliser;
use super::conditions::Position;
use super::exits::Leave;

pub(super) type Operands = SmallVec<[Operand; 4]>;

/// How the result of a choice is kept alive until the statement ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    /// It is a Bool, which needs no keeping.
    Bool,
    /// The result is held as one temporary, whichever branch it came from.
    Temporary,
    /// A branch may give the value of a variable that is assigned later in the statement. Holding the result
    /// would keep that value alive for too long. So each branch holds only the temporaries that it made.
    PassedOn,
}

impl Normaliser<'_> {
    #[inline]
    pub(super) fn value(&mut self, id: ExprId) -> Operand {
        match self.body.exprs[id] {
            Expr::Local(local) => self.read(local, id),
            Expr::Literal(literal) => self.constant(literal, id),
            _ => self.compound(id),
        }
    }

    fn compound(&mut self, id: ExprId) -> Operand {
        match self.body.exprs[id] {
            Expr::Local(_) | Expr::Literal(_) => self.value(id),
            Expr::Missing => self.constant(Literal::Null, id),
            Expr::Path(reference) => self.path(reference, id),
            Expr::Call { reference, args } => self.named_call(reference, args, id),
            Expr::Binary(op, left, right) => {
                let operands = [self.operand_of(op, left, right), self.operand_of(op, right, left)];
                self.compute(Op::Binary(op), &operands, id)
            }
            Expr::Unary(op, operand) => {
                let operand = self.value(operand);
                self.compute(Op::Unary(op), &[operand], id)
            }
            Expr::CallValue { callee, args } => {
                let callee = self.value(callee);
                self.call(Op::CallValue, Some(callee), args, id)
            }
            Expr::MethodCall { receiver, name, args, .. }
                if let Some(table) = self.indexed_table(receiver, name, args) =>
            {
                self.call(Op::CallFunction(table), None, args, id)
            }
            Expr::MethodCall { receiver, name, args, is_optional } => {
                self.member(receiver, is_optional, id, |this, receiver| {
                    this.call(Op::CallMethod(name), Some(receiver), args, id)
                })
            }
            Expr::Field { object, name, is_optional } => {
                self.member(object, is_optional, id, |this, object| {
                    this.compute(Op::GetField(name), &[object], id)
                })
            }
            Expr::Array(items) => self.call(Op::Array, None, items, id),
            Expr::Map(entries) => self.call(Op::Map, None, entries, id),
            Expr::Closure(routine) => {
                let captures: Operands = self.plan.routines[routine]
                    .captures
                    .iter()
                    .map(|&captured| Operand::Variable(captured))
                    .collect();
                self.compute(Op::Closure(routine), &captures, id)
            }
            Expr::Logical(LogicalOp::Coalesce, left, right) => {
                let left = self.value(left);
                self.choose(
                    id,
                    self.choice_of(id),
                    |this| this.equals(left, Literal::Null, id),
                    |this| this.value(right),
                    |_| left,
                )
            }
            Expr::Logical(op, left, right) => self.short_circuit(op, left, right, id),
            Expr::Conditional { test, then, otherwise } => self.choose(
                id,
                self.choice_of(id),
                |this| this.inner_condition(test),
                |this| this.value(then),
                |this| this.value(otherwise),
            ),
            Expr::Propagate { operand, is_ok, get_value } => {
                let result = self.value(operand);
                self.push_if(|this| {
                    let condition =
                        this.test(false, |this| this.compute(Op::CallMethod(is_ok), &[result], id));
                    let then = this.statement_branch(|this| this.leave(Leave::Return(result), id));
                    (vec![Arm { condition, then }], None)
                });
                self.compute(Op::CallMethod(get_value), &[result], id)
            }
            Expr::Match(ref node) => self.match_value(node, id),
            Expr::Block { statements, tail } => match self.block(self.body.list(statements), tail, id) {
                Some(value) => self.hold(value),
                None => self.constant(Literal::Null, id),
            },
            Expr::Assign { local, value } => {
                let value = self.value(value);
                self.assign_local(local, value, id);
                value
            }
            Expr::Store(ref store) => self.store(store, id),
            ref statement => unreachable!("{statement:?} is not an expression"),
        }
    }

    #[inline]
    fn read(&mut self, id: LocalId, at: ExprId) -> Operand {
        let (local, variable) = (&self.body.locals[id], Operand::Variable(self.variable(id)));
        if local.is_cell() {
            self.load(Op::LoadCell, &[variable], at)
        } else if local.is_assigned_in_expression {
            self.snapshot(variable)
        } else {
            variable
        }
    }

    /// Reads a cell, global or payload. The result is not held: it belongs to where it was read from, and
    /// must be free to die when that is assigned.
    pub(super) fn load(&mut self, op: Op, operands: &[Operand], at: ExprId) -> Operand {
        let value = self.compute(op, operands, at);
        self.forget(value);
        value
    }

    /// The operand's present value, which a later assignment does not change.
    fn snapshot(&mut self, operand: Operand) -> Operand {
        let Operand::Variable(variable) = operand else { return operand };
        let result = self.new_value();
        self.steps.push(Step::Effect(Effect::Read { result, variable }));
        Operand::Value(result)
    }

    /// Makes the operand a temporary of the statement.
    pub(super) fn hold(&mut self, operand: Operand) -> Operand {
        let value = self.snapshot(operand);
        self.held.push(value);
        value
    }

    pub(super) fn operands(&mut self, first: Option<Operand>, rest: Span<ExprId>) -> Operands {
        first.into_iter().chain(self.body.list(rest).iter().map(|&expr| self.value(expr))).collect()
    }

    pub(super) fn call(&mut self, op: Op, first: Option<Operand>, rest: Span<ExprId>, at: ExprId) -> Operand {
        let operands = self.operands(first, rest);
        self.compute(op, &operands, at)
    }

    pub(super) fn member(
        &mut self,
        object: ExprId,
        is_optional: bool,
        at: ExprId,
        access: impl FnOnce(&mut Self, Operand) -> Operand,
    ) -> Operand {
        let object = self.value(object);
        if !is_optional {
            return access(self, object);
        }
        self.choose(
            at,
            Choice::Temporary,
            |this| this.equals(object, Literal::Null, at),
            |_| object,
            |this| access(this, object),
        )
    }

    /// A condition inside an expression: its temporaries last to the end of the statement.
    fn inner_condition(&mut self, id: ExprId) -> Condition {
        self.condition(id, true, Position { is_first: true, is_last: true, releases_to: None })
    }

    fn short_circuit(&mut self, op: LogicalOp, left: ExprId, right: ExprId, at: ExprId) -> Operand {
        let right = |this: &mut Self| {
            let value = this.value(right);
            if this.gives_bool(right) { value } else { this.compute(Op::Unary(UnaryOp::Truth), &[value], at) }
        };
        let decided = |this: &mut Self| this.constant(Literal::Bool(op == LogicalOp::Or), at);
        match op {
            LogicalOp::And => {
                self.choose(at, Choice::Bool, |this| this.inner_condition(left), right, decided)
            }
            _ => self.choose(at, Choice::Bool, |this| this.inner_condition(left), decided, right),
        }
    }

    fn gives_bool(&self, id: ExprId) -> bool {
        use BinaryOp::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        matches!(
            self.body.exprs[id],
            Expr::Binary(Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual, ..)
                | Expr::Logical(LogicalOp::And | LogicalOp::Or, ..)
                | Expr::Unary(UnaryOp::Not, _)
        )
    }

    fn choice_of(&self, id: ExprId) -> Choice {
        let passing = || self.passing_choices.get_or_init(|| self.find_passing_choices());
        if self.statement.last != Some(id) && passing().contains(&id) {
            Choice::PassedOn
        } else {
            Choice::Temporary
        }
    }

    /// Each `??` and `?:` whose result may be a variable's value, directly or through another of them.
    /// Children come before their parent, so one pass in order is enough.
    fn find_passing_choices(&self) -> FxHashSet<ExprId> {
        let mut choices = FxHashSet::default();
        for (id, expr) in self.body.exprs.iter() {
            let alternatives = match *expr {
                Expr::Logical(LogicalOp::Coalesce, left, right) => [left, right],
                Expr::Conditional { then, otherwise, .. } => [then, otherwise],
                _ => continue,
            };
            if alternatives.into_iter().any(|part| choices.contains(&part) || self.passes_on_variable(part)) {
                choices.insert(id);
            }
        }
        choices
    }

    /// Whether the value is that of a variable which the rest of the statement could reassign.
    fn passes_on_variable(&self, id: ExprId) -> bool {
        match self.body.exprs[id] {
            Expr::Local(local) => {
                self.body.locals[local].is_cell() || self.body.locals[local].is_assigned_in_expression
            }
            Expr::Path(reference) => {
                matches!(self.resolution.targets[reference], Target::Value { op: Op::LoadGlobal(_), .. })
            }
            Expr::Assign { .. } | Expr::Store(_) => true,
            _ => false,
        }
    }

    pub(super) fn choose(
        &mut self,
        at: ExprId,
        choice: Choice,
        condition: impl FnOnce(&mut Self) -> Condition,
        then: impl FnOnce(&mut Self) -> Operand,
        otherwise: impl FnOnce(&mut Self) -> Operand,
    ) -> Operand {
        let value = self.if_value(|this| {
            let arm = Arm { condition: condition(this), then: this.branch_of(choice, at, then) };
            (vec![arm], this.branch_of(choice, at, otherwise))
        });
        if choice == Choice::Temporary { self.hold(value) } else { value }
    }

    pub(super) fn if_value(&mut self, lower: impl FnOnce(&mut Self) -> (Vec<Arm>, Branch)) -> Operand {
        let outer_holders = std::mem::take(&mut self.statement.branch_holders);
        let ((arms, otherwise), assigns) = self.construct(lower);
        self.statement.branch_holders = outer_holders;
        let result = self.new_value();
        self.steps.push(Step::If(Box::new(IfPlan {
            arms,
            otherwise: Some(otherwise),
            assigns,
            result: Some(result),
        })));
        Operand::Value(result)
    }

    /// One branch of the expression `of`.
    pub(super) fn value_branch(&mut self, of: ExprId, lower: impl FnOnce(&mut Self) -> Operand) -> Branch {
        self.branch_of(Choice::Temporary, of, lower)
    }

    fn branch_of(&mut self, choice: Choice, of: ExprId, lower: impl FnOnce(&mut Self) -> Operand) -> Branch {
        let (start, mark) = (self.steps.len(), self.held.len());
        let value = lower(self);
        if self.held.len() > mark && choice != Choice::PassedOn {
            self.forget(value);
        }
        if self.statement.last == Some(of) {
            self.release_to(mark, of);
        } else {
            self.hold_past_choice(mark);
        }
        Branch { steps: self.sequence_since(start), yields: Some(value) }
    }

    fn store(&mut self, store: &Store, at: ExprId) -> Operand {
        let (load, save, mut operands): (_, _, Operands) = match store.place {
            Place::Path(reference) => match self.place(reference, at) {
                Some(place) => place,
                None => return self.value(store.value),
            },
            Place::Field { object, name } => {
                (Op::GetField(name), Op::SetField(name), smallvec![self.value(object)])
            }
            Place::Index { object, index, get, set } => {
                (Op::CallMethod(get), Op::CallMethod(set), smallvec![self.value(object), self.value(index)])
            }
        };
        let old = store.op.map(|op| (op, self.compute(load, &operands, at)));
        let mut value = self.value(store.value);
        if let Some((op, old)) = old {
            value = self.compute(Op::Binary(op), &[old, value], at);
        }
        operands.push(value);
        if save.has_result() {
            let ignored = self.compute(save, &operands, at);
            self.forget(ignored);
            // `a[i] = v` calls `set`, and `v` has to be held until that returns. If `v` were given here, it
            // would be taken for the statement's last value, which is not held.
            return self.constant(Literal::Null, at);
        }
        self.perform(save, &operands, at);
        value
    }
}
