//! Builds a `JoinModule` one continuation at a time, keeping it in SSA form.
//!
//! A jump forwards is made before its target exists, and before anyone knows which parameters the target
//! needs. So it goes to a *label*, and the builder saves a row of values for it: those of the variables that
//! may differ between the callers, and then the results that the jump passes.
//!
//! When all the jumps have been made, [`Builder::enter`] compares the rows column by column. A column in
//! which they differ becomes a parameter, and each jump gets its value from there as an argument.

use hako_base::{Id, IdVec, Op, Site, Span, define_id};
use hako_mir::{Inst, Terminator};
use smallvec::SmallVec;

use crate::{
    Call, ContId, ContKind, Continuation, CorePlan, EdgeId, JoinModule, JoinValue, RoutinePlan, VarId,
};

define_id!(
    /// A continuation that can be called but has not been entered yet.
    LabelId, "label"
);

struct Label<'p> {
    kind: ContKind,
    /// The variables on which its callers may disagree.
    variables: Variables<'p>,
    result_count: usize,
    /// Each call, and where in `Builder::saved` its row begins.
    calls: SmallVec<[(EdgeId, u32); 2]>,
}

#[derive(Clone, Copy)]
enum Variables<'p> {
    /// A list that the plan has.
    Listed(&'p [VarId]),
    /// A list that had to be made, in `Builder::stored_variables`.
    Stored(Span<VarId>),
}

pub(super) type Results = SmallVec<[JoinValue; 2]>;

pub(super) struct Builder<'p> {
    plan: &'p CorePlan,
    module: JoinModule,
    /// The continuation being filled; `None` where control cannot reach.
    current: Option<ContId>,
    /// The site of its terminator, were it to end now: that of its latest instruction, unless another was set.
    site: Site,
    /// The value that each variable holds at the present point.
    variables: IdVec<VarId, Option<JoinValue>>,
    labels: IdVec<LabelId, Label<'p>>,
    stored_variables: Vec<VarId>,
    /// The rows of all calls of labels, one after another.
    saved: Vec<JoinValue>,
}

impl<'p> Builder<'p> {
    pub(super) fn new(plan: &'p CorePlan) -> Builder<'p> {
        let size = plan.value_count as usize + 8;
        let module = JoinModule {
            continuations: IdVec::with_capacity(size),
            calls: IdVec::with_capacity(size),
            insts: Vec::with_capacity(2 * size),
            values: Vec::with_capacity(4 * size),
            value_names: Vec::with_capacity(2 * size),
            ..JoinModule::default()
        };
        Builder {
            plan,
            module,
            current: None,
            site: Site::hidden(),
            variables: IdVec::filled(None, plan.variables.len()),
            labels: IdVec::with_capacity(size),
            stored_variables: Vec::new(),
            saved: Vec::with_capacity(4 * size),
        }
    }

    pub(super) fn start(&mut self, routine: &RoutinePlan) {
        self.module.receiver = routine.receiver.map(|variable| self.redefine(variable));
        self.module.params = routine.params.iter().map(|&variable| self.redefine(variable)).collect();
        self.module.captures = routine.captures.iter().map(|&variable| self.redefine(variable)).collect();
        self.open(ContKind::Entry, Span::EMPTY);
    }

    /// The module, without spare capacity: the database keeps it for a long time.
    pub(super) fn finish(&mut self) -> JoinModule {
        let built = &mut self.module;
        JoinModule {
            receiver: built.receiver,
            params: std::mem::take(&mut built.params),
            captures: std::mem::take(&mut built.captures),
            continuations: built.continuations.take_exact(),
            calls: built.calls.take_exact(),
            insts: built.insts.drain(..).collect(),
            values: built.values.drain(..).collect(),
            value_count: std::mem::take(&mut built.value_count),
            value_names: built.value_names.drain(..).collect(),
        }
    }

    pub(super) fn current(&self) -> Option<ContId> {
        self.current
    }

    #[inline]
    pub(super) fn variable(&self, variable: VarId) -> JoinValue {
        self.variables[variable].expect("V1: a variable is declared before its use")
    }

    #[inline]
    pub(super) fn assign(&mut self, variable: VarId, value: JoinValue) {
        self.restore(variable, value);
        if let Some(name) = self.plan.variables[variable] {
            self.module.value_names.push((value, name));
        }
    }

    /// As `assign`, for a value that the variable has had before. Dumps know that value's name already.
    #[inline]
    pub(super) fn restore(&mut self, variable: VarId, value: JoinValue) {
        self.variables[variable] = Some(value);
    }

    /// Gives the variable a fresh value. The caller has to make that a parameter, an input or a binding.
    pub(super) fn redefine(&mut self, variable: VarId) -> JoinValue {
        let value = self.new_value();
        self.assign(variable, value);
        value
    }

    #[inline]
    fn new_value(&mut self) -> JoinValue {
        self.module.value_count += 1;
        JoinValue::new(self.module.value_count as usize - 1)
    }

    #[inline]
    pub(super) fn inst(&mut self, op: Op, operands: &[JoinValue], site: Site) -> Option<JoinValue> {
        let result = op.has_result().then(|| self.new_value());
        let operands = Span::append(&mut self.module.values, operands.iter().copied());
        self.module.insts.push(Inst { op, result, operands, site });
        self.site = site;
        result
    }

    /// Says which piece of the source the next jump, branch or return stands for.
    pub(super) fn set_site(&mut self, site: Site) {
        self.site = site;
    }

    /// A new label. `variables` must include every variable that may differ between its callers.
    pub(super) fn label(&mut self, kind: ContKind, variables: &'p [VarId]) -> LabelId {
        self.new_label(kind, Variables::Listed(variables))
    }

    /// As `label`, for variables that are not in a slice of the plan.
    pub(super) fn label_over(&mut self, kind: ContKind, variables: impl Iterator<Item = VarId>) -> LabelId {
        let stored = Span::append(&mut self.stored_variables, variables);
        self.new_label(kind, Variables::Stored(stored))
    }

    fn new_label(&mut self, kind: ContKind, variables: Variables<'p>) -> LabelId {
        self.labels.push(Label { kind, variables, result_count: 0, calls: SmallVec::new() })
    }

    /// Does nothing where control cannot reach.
    pub(super) fn jump(&mut self, label: LabelId, results: &[JoinValue]) {
        if self.current.is_some() {
            let edge = self.call(label, results);
            self.close(Terminator::Jump(edge));
        }
    }

    pub(super) fn branch(&mut self, condition: JoinValue, then: LabelId, otherwise: LabelId) {
        let (then, otherwise) = (self.call(then, &[]), self.call(otherwise, &[]));
        self.close(Terminator::Branch { condition, then, otherwise });
    }

    /// Ends the continuation, going to `error` if the instruction just added fails, and otherwise to `ok`.
    pub(super) fn guard(&mut self, ok: LabelId, error: LabelId) {
        let (ok, error) = (self.call(ok, &[]), self.call(error, &[]));
        self.close(Terminator::Try { ok, error });
    }

    pub(super) fn return_value(&mut self, value: JoinValue) {
        self.close(Terminator::Return(value));
    }

    /// Jumps to a new `loop_step`, and goes on in it. The jump back from the end of the loop has not been
    /// seen yet, so there are no rows to compare, and each of the variables becomes a parameter.
    pub(super) fn enter_loop(&mut self, variables: impl Iterator<Item = VarId> + Clone) -> ContId {
        let header = self.module.continuations.next_id();
        self.jump_to_loop(header, variables.clone());
        let params: SmallVec<[_; 8]> = variables.map(|variable| self.redefine(variable)).collect();
        let params = Span::append(&mut self.module.values, params);
        self.open(ContKind::LoopStep, params)
    }

    pub(super) fn jump_to_loop(&mut self, header: ContId, variables: impl Iterator<Item = VarId>) {
        let Some(caller) = self.current else { return };
        let args: SmallVec<[_; 8]> = variables.map(|variable| self.variable(variable)).collect();
        let args = Span::append(&mut self.module.values, args);
        let edge = self.module.calls.push(Call { caller, callee: header, args });
        self.close(Terminator::Jump(edge));
    }

    /// Starts the label's continuation. All its calls must have been made. Gives the continuation and the
    /// results that were passed to it, or `None` if nothing called it.
    pub(super) fn enter(&mut self, label: LabelId) -> Option<(ContId, Results)> {
        let Label { kind, variables, result_count, ref mut calls } = self.labels[label];
        let calls = std::mem::take(calls);
        let &(_, first_row) = calls.first()?;
        let variable_count = self.list(variables).len();

        let params_start = self.module.values.len();
        let mut param_columns = SmallVec::<[usize; 8]>::new();
        let mut results = Results::new();
        for column in 0..variable_count + result_count {
            // The columns after the variables are results.
            let variable = self.list(variables).get(column).copied();
            let mut value = self.saved[first_row as usize + column];
            let callers_disagree =
                calls[1..].iter().any(|&(_, row)| self.saved[row as usize + column] != value);
            // A loop's exit bindings need a parameter of `k_exit` for each variable, whether it differs or
            // not.
            if callers_disagree || kind == ContKind::Exit {
                value = match variable {
                    Some(variable) => self.redefine(variable),
                    None => self.new_value(),
                };
                self.module.values.push(value);
                param_columns.push(column);
            }
            match variable {
                Some(variable) => self.restore(variable, value),
                None => results.push(value),
            }
        }

        let callee = self.open(kind, Span::new(params_start..self.module.values.len()));
        for (edge, row) in calls {
            let args = param_columns.iter().map(|column| self.saved[row as usize + column]);
            let call = &mut self.module.calls[edge];
            call.callee = callee;
            call.args = Span::append(&mut self.module.values, args);
        }
        Some((callee, results))
    }

    fn list(&self, variables: Variables<'p>) -> &[VarId] {
        match variables {
            Variables::Listed(list) => list,
            Variables::Stored(span) => span.of(&self.stored_variables),
        }
    }

    /// Makes a call of a label, and saves its row. Its callee and arguments are placeholders until `enter`.
    fn call(&mut self, label: LabelId, results: &[JoinValue]) -> EdgeId {
        let caller = self.current.expect("only reachable code makes calls");
        let edge = self.module.calls.push(Call { caller, callee: caller, args: Span::EMPTY });
        let row = self.saved.len() as u32;
        let variables = self.labels[label].variables;
        for index in 0..self.list(variables).len() {
            self.saved.push(self.variable(self.list(variables)[index]));
        }
        self.saved.extend_from_slice(results);
        let label = &mut self.labels[label];
        label.result_count = results.len();
        label.calls.push((edge, row));
        edge
    }

    fn open(&mut self, kind: ContKind, params: Span<JoinValue>) -> ContId {
        let start = self.module.insts.len();
        let placeholder = Terminator::Jump(EdgeId::new(0));
        self.site = Site::hidden();
        let insts = Span::new(start..start);
        let continuation = Continuation { kind, params, insts, terminator: placeholder, site: self.site };
        let id = self.module.continuations.push(continuation);
        self.current = Some(id);
        id
    }

    fn close(&mut self, terminator: Terminator<JoinValue, EdgeId>) {
        let current = self.current.take().expect("only an open continuation is closed");
        let continuation = &mut self.module.continuations[current];
        continuation.insts = Span::new(continuation.insts.range().start..self.module.insts.len());
        continuation.terminator = terminator;
        continuation.site = self.site;
    }
}
