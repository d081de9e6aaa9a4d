//! Adds the marks that a debugger or a count of lines needs. Without a [`Marking`], all of this does nothing.
//!
//! A mark reads the variables that are in scope. That keeps them alive through the later phases, and tells the
//! VM where they are. The language keeps a variable's value to the end of its block anyway, so not even a weak
//! reference can tell that the marks are there.

use hako_base::{IdVec, MarkId, MarkRole, Marking, Op, Text};
use hako_hir::body::{Catch, ExprId, LocalId, SourceMap};
use hako_joinir::{Condition, Operand};
use hako_syntax::TextSize;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Normaliser;
use crate::plan::marks::{Mark, Unmarked, statements_to_mark};

#[derive(Default)]
pub(crate) struct Marker {
    with_variables: bool,
    unmarked: FxHashMap<ExprId, Unmarked>,
    pub(super) marks: IdVec<MarkId, Mark>,
    operands: IdVec<MarkId, Vec<Operand>>,
    /// The mark of the statement that is being lowered. Whatever ends a scope or a path puts back the mark from
    /// before it, whose variables still exist.
    pub(super) current: Option<MarkId>,
    /// The kinds of error that the open guarded blocks catch.
    catches: Vec<Option<Text>>,
}

impl Marker {
    pub(crate) fn new<'m>(marking: Marking, source_map: impl FnOnce() -> &'m SourceMap) -> Marker {
        if marking == Marking::None {
            return Marker::default();
        }
        let with_variables = marking == Marking::Variables;
        Marker {
            with_variables,
            unmarked: statements_to_mark(source_map(), with_variables),
            ..Marker::default()
        }
    }
}

impl Normaliser<'_> {
    /// Adds a mark if a statement starts with this expression, and has none yet.
    #[inline]
    pub(super) fn mark(&mut self, id: ExprId) {
        if !self.marker.unmarked.is_empty() {
            self.start_statement(id);
        }
    }

    #[cold]
    fn start_statement(&mut self, id: ExprId) {
        let Some(Unmarked { offset, in_scope }) = self.marker.unmarked.remove(&id) else { return };
        let locals = self.visible(in_scope);
        self.begin_mark(offset, &locals, true);
        self.repeat_mark(MarkRole::Start, id);
    }

    fn begin_mark(&mut self, offset: TextSize, locals: &[LocalId], is_statement: bool) {
        let name = |&local: &LocalId| self.body.texts[self.body.locals[local].name.stem].clone();
        let (variables, catches) = (locals.iter().map(name).collect(), self.marker.catches.clone());
        let operands = locals.iter().map(|&local| Operand::Variable(self.variable(local))).collect();
        self.marker.marks.push(Mark { offset, routine: self.routine, is_statement, variables, catches });
        self.marker.current = Some(self.marker.operands.push(operands));
    }

    /// Those of the variables that have a value in this routine and that no other hides, earliest first.
    fn visible(&self, mut latest_first: Vec<LocalId>) -> Vec<LocalId> {
        let routine = &self.plan.routines[self.routine];
        // `me` is in scope throughout, whatever range the source map has for it.
        latest_first.extend(self.body.receiver().filter(|_| self.marker.with_variables));
        let mut names = FxHashSet::default();
        latest_first.retain(|&id| {
            let (local, variable) = (&self.body.locals[id], self.variable(id));
            let has_value = if local.routine == self.routine {
                self.declared_at[variable].is_some() || routine.receiver == Some(variable)
            } else {
                routine.captures.contains(&variable)
            };
            has_value && names.insert(local.name.stem)
        });
        latest_first.reverse();
        latest_first
    }

    /// Adds the present statement's mark in another role.
    #[inline]
    pub(super) fn repeat_mark(&mut self, role: MarkRole, at: ExprId) {
        if let Some(mark) = self.marker.current
            && (self.marker.with_variables || role == MarkRole::Start)
        {
            let operands = self.marker.operands[mark].clone();
            self.perform(Op::Mark(mark, role), &operands, at);
        }
    }

    /// For the marks around an operation, which only one that can fail needs. Every call can.
    #[inline]
    pub(super) fn mark_operation(&mut self, op: Op, role: MarkRole, at: ExprId) {
        if self.marker.with_variables && op.can_fail() {
            // The VM learns only from these that a frame's earlier calls have ended, so none may be left out.
            if self.marker.current.is_none() {
                self.begin_mark(TextSize::default(), &[], false);
            }
            self.repeat_mark(role, at);
        }
    }

    /// The value of an expression that counts as a statement, as an arm of a `match` does.
    pub(super) fn marked_value(&mut self, id: ExprId) -> Operand {
        let outer = self.marker.current;
        self.mark(id);
        let value = self.value(id);
        self.marker.current = outer;
        value
    }

    /// The test of an `if`. That of an `else if` counts as a statement.
    pub(super) fn marked_condition(&mut self, id: ExprId) -> Condition {
        let start = self.steps.len();
        self.mark(id);
        if self.steps.len() == start {
            return self.full_condition(id);
        }
        let mark = self.steps.split_off(start);
        let mut condition = self.full_condition(id);
        condition.prepend(mark);
        condition
    }

    /// Lowers the code that `catches` guard.
    pub(super) fn guarded_statement(&mut self, id: ExprId, catches: &[Catch]) {
        let (texts, outer) = (&self.body.texts, self.marker.catches.len());
        if self.marker.with_variables {
            self.marker
                .catches
                .extend(catches.iter().map(|catch| catch.kind.map(|kind| texts[kind].clone())));
        }
        self.statement(id);
        self.marker.catches.truncate(outer);
    }
}
