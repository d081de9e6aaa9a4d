//! Values that are thrown away, and variables that get none.

use hako_base::{FunctionKind, Literal, Op, RoutineId, UnaryOp};
use hako_builtins::{self as builtins, Builtin, Flow};
use hako_hir::body::{Body, Expr, ExprId, LocalId, id_at, index_of};
use hako_hir::{Diagnostic, Target, WarningKind, resolution};
use hako_mir::{Inst, Value};

use super::{Checker, expr_id, warning};

/// For each expression, whether its value is thrown away.
pub(super) fn discarded(body: &Body) -> Vec<bool> {
    let mut is_discarded = vec![false; body.exprs.len()];
    // Going backwards, a parent comes before its children.
    for (id, expr) in body.exprs.iter().rev() {
        let is_itself = is_discarded[index_of(id) as usize];
        let mut discard = |child: ExprId| is_discarded[index_of(child) as usize] = true;
        match expr {
            &Expr::Block { statements, tail } => {
                body.list(statements).iter().copied().chain(tail.filter(|_| is_itself)).for_each(discard)
            }
            Expr::Guarded(guarded) => discard(guarded.body),
            Expr::Match(node) if is_itself => node.arms.iter().map(|arm| arm.value).for_each(discard),
            &Expr::Conditional { then, otherwise, .. } if is_itself => {
                [then, otherwise].into_iter().for_each(discard)
            }
            _ => {}
        }
    }
    is_discarded
}

/// Whether calling it is of no use unless its result is.
fn only_gives_value(builtin: &Builtin) -> bool {
    builtin.effects.is_empty()
        && !builtin.owner.is_hidden()
        && builtin.flow.iter().all(|flow| matches!(flow, Flow::Shows(_)))
        && !matches!(builtin.result, builtins::Type::Null | builtins::Type::Never)
}

impl Checker<'_> {
    pub(super) fn is_discarded(&self, expr: ExprId) -> bool {
        self.discarded[index_of(expr) as usize]
    }

    pub(super) fn discarded_result(&self, inst: &Inst<Value>) -> Option<Diagnostic> {
        let is_written_call = matches!(
            self.expr_of(inst),
            Expr::Call { .. } | Expr::MethodCall { .. } | Expr::CallValue { .. }
        );
        if !inst.op.is_call()
            || !is_written_call
            || !self.is_discarded(expr_id(inst))
            || !self.is_result(inst.result?)
        {
            return None;
        }
        // Taking a Result out of a container, or out of another Result, loses no failure that was not there before.
        if let Op::CallMethod(name) = inst.op
            && self.type_of(inst.result?).is_open
            && builtins::methods_named(&self.tables[name]).next().is_some()
            && self.type_of(self.operands(inst)[0]).boxes().next().is_none()
        {
            return None;
        }
        let is_last =
            matches!(inst.op, Op::CallBuiltin(_)) && self.last_statements().contains(&expr_id(inst));
        let found = warning(WarningKind::UnusedResult, self.range_of(inst), "this Result is not used")
            .label("if it is an `Err`, nobody will know")
            .hint("pass a failure on with `?`, stop at one with `unwrap()`, or ignore it with `local _ = …`");
        (!is_last).then(|| Diagnostic { fix: self.unwrapping(inst), ..found })
    }

    /// The statements after which the function ends without a `return`.
    fn last_statements(&self) -> Vec<ExprId> {
        let is_callable = matches!(self.name.key.kind, FunctionKind::Function | FunctionKind::Method);
        let mut pending = Vec::from_iter(is_callable.then_some(self.body.routines[RoutineId::main()].body));
        let mut last = Vec::new();
        while let Some(id) = pending.pop() {
            match self.body.exprs[id] {
                Expr::Block { statements, tail } => {
                    pending.extend(tail.or(self.body.list(statements).last().copied()))
                }
                Expr::If { arms, otherwise } => {
                    pending.extend(self.body.list(arms).iter().copied().skip(1).step_by(2).chain(otherwise))
                }
                // A lone expression with handlers is there to see whether it fails.
                Expr::Guarded(ref guarded) if guarded.catches.is_empty() => pending.push(guarded.body),
                _ => last.push(id),
            }
        }
        last
    }

    /// Unlike a closure, a `function` does not give the value of its last expression.
    pub(super) fn missing_returns(&self) -> impl Iterator<Item = Diagnostic> {
        self.last_statements().into_iter().filter(|&last| self.is_only_value(last)).map(|last| {
            let message = format!("this value is not used, so `{}` gives null", self.name.key.plain_name());
            warning(WarningKind::MissingReturn, self.range_of_expr(last), message)
                .hint("write `return` before it")
        })
    }

    /// Whether the expression's outermost step does nothing but give a value.
    fn is_only_value(&self, id: ExprId) -> bool {
        match self.body.exprs[id] {
            Expr::Literal(literal) => literal != Literal::Null,
            Expr::Local(_) | Expr::Path(_) | Expr::Field { .. } | Expr::Binary(..) => true,
            Expr::Array(_) | Expr::Map(_) | Expr::Closure(_) => true,
            Expr::Unary(op, _) => op != UnaryOp::Await,
            Expr::Logical(_, _, right) => self.is_only_value(right),
            Expr::Conditional { then, otherwise, .. } => {
                self.is_only_value(then) && self.is_only_value(otherwise)
            }
            Expr::Match(ref node) => {
                !node.arms.is_empty() && node.arms.iter().all(|arm| self.is_only_value(arm.value))
            }
            Expr::Block { tail: Some(tail), .. } => self.is_only_value(tail),
            Expr::Call { reference, .. } => match resolution(self.db, self.function).targets[reference] {
                Target::Call { op: Op::CallBuiltin(name), .. } => {
                    builtins::function(&self.tables[name]).is_some_and(only_gives_value)
                }
                Target::Call { op: Op::Variant(_), .. } | Target::Record(_) => true,
                _ => false,
            },
            Expr::MethodCall { name, .. } => {
                let name = &self.body.texts[name];
                let mut built_in = builtins::methods_named(name).peekable();
                built_in.peek().is_some()
                    && built_in.all(only_gives_value)
                    && self.view.word(name).methods.is_empty()
                    && !self.view.word(name).may_be_stored()
                    && !self.view.own.declarations.may_use_unknown_boxes()
            }
            _ => false,
        }
    }

    /// `local a, b = f()` gives the value to `b` alone.
    pub(super) fn missing_values(&self) -> impl Iterator<Item = Diagnostic> {
        let locals = &self.body.locals;
        let is_null = |local: LocalId| {
            locals[local]
                .initialiser
                .is_some_and(|value| self.body.exprs[value] == Expr::Literal(Literal::Null))
        };
        let stay_null =
            locals.iter().filter(move |&(id, local)| local.is_followed && !local.is_assigned && is_null(id));
        stay_null.filter_map(move |(id, local)| {
            // A closure in an initialiser has variables of its own, which come in between.
            let mut later = (index_of(id) + 1..locals.len() as u32).map(id_at);
            let next = later.find(|&next: &LocalId| locals[next].routine == local.routine)?;
            let map = self.function.source_map(self.db);
            let has_no_initialiser = map.exprs[local.initialiser?] == map.locals[id];
            if !has_no_initialiser || is_null(next) {
                return None;
            }
            let (name, next_name) = (self.body.local_name(id), self.body.local_name(next));
            let found =
                warning(WarningKind::MissingValue, map.locals[id], format!("`{name}` never gets a value"))
                    .related(map.locals[next], format!("the value goes to `{next_name}` alone"))
                    .hint("each variable needs an `=` of its own");
            Some(found.shifted(self.offset()))
        })
    }
}
