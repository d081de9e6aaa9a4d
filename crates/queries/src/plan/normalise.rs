//! The normaliser: turns a body and the facts about its loops into one `CorePlan`.
//!
//! It walks the body once, and appends steps to `Normaliser::steps`. To make a nested sequence, it notes the
//! length of that list, lowers the contents, and takes what was added. This file has the state of the walk,
//! and the modules below add the rest of `Normaliser`.
//!
//! Some words recur in all of them:
//!
//! - A *construct* is an `if`, a loop, a region or an `&&` chain. The plan lists what each one assigns.
//! - A value is *held* while the language says that it must stay alive; `lifetimes` explains that.
//! - A *mark* is an earlier length of `Normaliser::held`, except in `marks`, which adds steps of that name.
//! - A parameter called `at` is the expression that the new steps are attributed to, in traces and dumps.

mod conditions;
mod exits;
mod expressions;
mod lifetimes;
mod map_probes;
mod marks;
mod matches;
mod names;
mod records;
mod statements;

use std::cell::OnceCell;

use hako_base::{Id, IdVec, Literal, MarkId, MarkRole, Op, RoutineId, Span, Tables};
use hako_hir::body::{Body, Expr, ExprId, LocalId, site_of};
use hako_hir::{Resolution, Target};
use hako_joinir::{CorePlan, Effect, ExitKind, Operand, PlanValue, RoutinePlan, Seq, Step, VarId};
use rustc_hash::FxHashSet;

use self::exits::Frame;
use self::lifetimes::Statement;
pub(crate) use self::marks::Marker;
use crate::plan::{Carriers, ConditionEnv, DomainPlan, Mark, PerLoop, UpdateEnv};

pub(crate) fn normalise(
    body: &Body,
    resolution: &Resolution,
    carriers: &Carriers,
    (conditions, updates): (&ConditionEnv, &UpdateEnv),
    domain: &PerLoop<DomainPlan>,
    may_use_weak: &dyn Fn() -> bool,
    marker: Marker,
) -> (CorePlan, IdVec<MarkId, Mark>) {
    let variables: IdVec<_, _> = carriers.variable_names(body).map(Some).collect();
    let mut normaliser = Normaliser {
        body,
        resolution,
        conditions,
        updates,
        domain,
        may_use_weak,
        declared_at: IdVec::filled(None, variables.len()),
        plan: CorePlan {
            tables: Tables { texts: body.texts.clone(), symbols: resolution.symbols.clone() },
            variables,
            operands: Vec::with_capacity(body.exprs.len()),
            ..CorePlan::default()
        },
        routine: RoutineId::main(),
        steps: Vec::with_capacity(body.exprs.len()),
        depth: 0,
        assigned: Vec::with_capacity(16),
        held: Vec::with_capacity(16),
        statement: Statement::default(),
        passing_choices: OnceCell::new(),
        frames: Vec::new(),
        kont_count: 0,
        marker,
    };
    // Making a closure needs its captures, so all are known before any routine is lowered.
    normaliser.plan.routines = body.routines.ids().map(|id| normaliser.signature(id)).collect();
    for id in body.routines.ids() {
        normaliser.routine(id);
    }
    (normaliser.plan, normaliser.marker.marks)
}

struct Normaliser<'a> {
    body: &'a Body,
    resolution: &'a Resolution,
    conditions: &'a ConditionEnv,
    updates: &'a UpdateEnv,
    domain: &'a PerLoop<DomainPlan>,
    /// Whether the program makes weak references. Calling this makes the plan depend on every file of the
    /// program, so it is called only where the answer saves much.
    may_use_weak: &'a dyn Fn() -> bool,
    plan: CorePlan,
    routine: RoutineId,
    /// The steps of all open sequences, innermost last.
    steps: Vec<Step>,
    /// How many constructs are open.
    depth: u32,
    /// The `depth` at each variable's declaration, once the walk has passed it.
    declared_at: IdVec<VarId, Option<u32>>,
    /// What the open constructs have assigned, innermost last.
    assigned: Vec<VarId>,
    /// The variables in scope and the temporaries of unfinished statements that may hold objects.
    held: Vec<Operand>,
    statement: Statement,
    /// Each `??` and `?:` that may pass on the value of a variable.
    passing_choices: OnceCell<FxHashSet<ExprId>>,
    /// The loops and cleanup blocks around the present point, innermost last.
    frames: Vec<Frame>,
    kont_count: usize,
    marker: Marker,
}

impl Normaliser<'_> {
    /// A routine's receiver, parameters and captures, with an empty body.
    fn signature(&self, id: RoutineId) -> RoutinePlan {
        let routine = &self.body.routines[id];
        let mut captures = Vec::new();
        if id != RoutineId::main() {
            let used = self.body.exprs_in(&routine.extent).filter_map(|(_, expr)| match *expr {
                Expr::Local(local) | Expr::Assign { local, .. } => Some(local),
                Expr::Call { reference, .. } => match self.resolution.targets[reference] {
                    Target::OwnMethod | Target::Parent(_) => self.body.receiver(),
                    _ => None,
                },
                _ => None,
            });
            captures.extend(
                used.filter(|&local| routine.extent.is_outer(local)).map(|local| self.variable(local)),
            );
            captures.sort_unstable();
            captures.dedup();
        }
        RoutinePlan {
            receiver: routine.receiver.map(|local| self.variable(local)),
            params: routine.params.iter().map(|&local| self.variable(local)).collect(),
            captures,
            body: Seq::default(),
        }
    }

    fn routine(&mut self, id: RoutineId) {
        let routine = &self.body.routines[id];
        self.routine = id;
        self.marker.current = None;
        for &param in &routine.params {
            let variable = self.variable(param);
            if self.body.locals[param].is_cell() {
                self.declare_local(param, Operand::Variable(variable), routine.body);
            }
            self.declared_at[variable] = Some(0);
            self.hold_local(param);
        }
        self.statement(routine.body);
        self.release_to(0, routine.body);
        if !matches!(self.steps.last(), Some(Step::Exit(..))) {
            let null = self.constant(Literal::Null, routine.body);
            self.exit(ExitKind::Return(null), routine.body);
        }
        self.assigned.clear();
        self.plan.routines[id].body = self.sequence_since(0);
    }

    #[inline]
    fn variable(&self, local: LocalId) -> VarId {
        self.updates.resolve(local)
    }

    /// Takes the steps added since there were `start`. A sequence is never empty.
    fn sequence_since(&mut self, start: usize) -> Seq {
        if self.steps.len() == start {
            self.steps.push(Step::Effect(Effect::Nothing));
        }
        self.steps.drain(start..).collect()
    }

    /// Runs `lower` as one construct, and gives the outer variables that it assigns.
    fn construct<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, Vec<VarId>) {
        let (start, statement) = (self.assigned.len(), self.marker.current);
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        self.marker.current = statement;
        let mut assigns = self.assigned.split_off(start);
        assigns.retain(|&variable| self.declared_at[variable] <= Some(self.depth));
        assigns.sort_unstable();
        assigns.dedup();
        self.assigned.extend_from_slice(&assigns);
        (lowered, assigns)
    }

    fn new_value(&mut self) -> PlanValue {
        self.plan.value_count += 1;
        PlanValue::new(self.plan.value_count as usize - 1)
    }

    fn operand_list(&mut self, operands: &[Operand]) -> Span<Operand> {
        Span::append(&mut self.plan.operands, operands.iter().copied())
    }

    /// An operation without a result.
    fn perform(&mut self, op: Op, operands: &[Operand], at: ExprId) {
        let operands = self.operand_list(operands);
        self.mark_operation(op, MarkRole::BeforeOperation, at);
        self.steps.push(Step::Effect(Effect::Compute { op, result: None, operands, site: site_of(at) }));
        self.mark_operation(op, MarkRole::AfterOperation, at);
    }

    /// An operation whose result, if it may be an object, is held until the statement ends.
    #[inline]
    fn compute(&mut self, op: Op, operands: &[Operand], at: ExprId) -> Operand {
        let (result, operands) = (self.new_value(), self.operand_list(operands));
        self.mark_operation(op, MarkRole::BeforeOperation, at);
        self.steps.push(Step::Effect(Effect::Compute {
            op,
            result: Some(result),
            operands,
            site: site_of(at),
        }));
        self.mark_operation(op, MarkRole::AfterOperation, at);
        if op.may_give_object() {
            self.held.push(Operand::Value(result));
        }
        Operand::Value(result)
    }

    fn constant(&mut self, literal: Literal, at: ExprId) -> Operand {
        self.compute(Op::Const(literal), &[], at)
    }

    /// Gives a variable its first value. Some variables are declared before their `local` statement is
    /// reached, such as promoted ones and those after a `fini`. For those, this is an assignment.
    fn declare(&mut self, variable: VarId, value: Operand) {
        if self.declared_at[variable].is_some() {
            return self.assign(variable, value);
        }
        self.declared_at[variable] = Some(self.depth);
        self.steps.push(Step::Effect(Effect::Declare { variable, value }));
    }

    fn declare_local(&mut self, local: LocalId, mut value: Operand, at: ExprId) {
        if self.body.locals[local].is_cell() {
            value = self.compute(Op::NewCell, &[value], at);
            self.forget(value);
        }
        self.declare(self.variable(local), value);
    }

    fn assign(&mut self, variable: VarId, value: Operand) {
        self.assigned.push(variable);
        self.steps.push(Step::Effect(Effect::Assign { variable, value }));
    }
}
