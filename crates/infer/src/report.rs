//! From a finished solution to the facts of one routine. Nothing is worked out for routines that nobody asks
//! about, so after an edit this costs nothing for the rest of the program.

use hako_abi::Kinds;
use hako_base::{IdVec, RoutineId, RoutineRef};
use hako_mir::Value;
use rustc_hash::FxHashMap;

use crate::facts::{Inlining, InstFacts, RecordShape, RoutineFacts, Summary};
use crate::places::Place;
use crate::solution::Solution;
use crate::solver::Solver;
use crate::tasks::{Job, TaskId};
use crate::types::Object;

/// What a call that is not inlined adds to a routine's size.
const CALL_SIZE: usize = 4;

/// How many levels of routines a size takes in: the routine, its callees, and theirs.
const SIZE_LEVELS: usize = 3;

/// The sizes that have been worked out since the last solve, by routine and levels.
pub(crate) type Sizes = FxHashMap<(TaskId, usize), usize>;

fn inlining(size: Option<usize>) -> Inlining {
    match size {
        Some(0..=10) => Inlining::Tiny,
        Some(11..=32) => Inlining::Small,
        Some(33..=64) => Inlining::Medium,
        _ => Inlining::Never,
    }
}

impl Solution {
    /// `None` if no run can reach the routine.
    pub fn summary(&mut self, routine: &RoutineRef) -> Option<Summary> {
        let task = self.tasks.find(&Job::Routine(routine.clone()))?;
        let code = self.tasks[task].code()?;
        let inputs = vec![Kinds::NONE; code.parameters + 1];
        let mut summary = Summary { inputs, ..Summary::default() };
        for copy in self.tasks.with_copies(task) {
            for (kinds, input) in summary.inputs.iter_mut().zip(0..) {
                *kinds |= self.held_in(&Place::Input(copy, input)).kinds;
            }
            summary.result |= self.held_in(&Place::Result(copy)).kinds;
            summary.effects |= self.tasks[copy].effects;
        }
        if !code.reads_receiver {
            summary.inputs[0] = Kinds::NULL;
        }
        summary.inlining = inlining(self.size(task, SIZE_LEVELS));
        Some(summary)
    }

    /// `None` if no run can reach the routine.
    pub fn facts(&mut self, routine: &RoutineRef) -> Option<RoutineFacts> {
        let task = self.tasks.find(&Job::Routine(routine.clone()))?;
        let value_count = self.tasks[task].code()?.mir_value_count;
        let (mut values, mut watched) =
            (IdVec::filled(Kinds::NONE, value_count), IdVec::filled(false, value_count));
        let mut insts: Vec<InstFacts> = Vec::new();
        let has_weak_references = self.has_weak_references();
        for copy in self.tasks.with_copies(task) {
            for value in values.ids() {
                let inferred = self.tasks[copy].values[value];
                values[value] |= inferred.kinds;
                watched[value] |= has_weak_references && self.is_watched(inferred);
            }
            let mut index = 0;
            self.report_instructions(copy, true, |solver| {
                let mut facts = std::mem::take(&mut solver.facts);
                for &callee in &solver.callees {
                    facts.effects |= solver.tasks[callee].effects;
                }
                match insts.get_mut(index) {
                    Some(of_earlier_copies) => of_earlier_copies.include(facts),
                    None => insts.push(facts),
                }
                index += 1;
            });
        }
        if !watched.values().any(|&is_watched| is_watched) {
            watched = IdVec::default();
        }
        let enum_values = values.ids().filter(|&value| values[value] == Kinds::ENUM);
        let records = enum_values.filter_map(|value| Some((value, self.only_record(task, value)?))).collect();
        Some(RoutineFacts { values, insts, watched, records, runs_once: self.runs_once(task) })
    }

    /// The record that an enum value is in every copy of the routine, if there is just one.
    fn only_record(&self, task: TaskId, value: Value) -> Option<RecordShape> {
        let copies = self.tasks.with_copies(task).into_iter();
        let mut objects =
            copies.flat_map(|copy| self.types.objects(self.tasks[copy].values[value], Kinds::ENUM));
        let object = objects.next()?;
        let Object::Variant(record) = self.types.get(object) else { return None };
        if !record.is_record() || objects.any(|other| other != object) {
            return None;
        }
        let fields = (0..record.payloads).map(|index| self.held_in(&Place::Payload(object, index)).kinds);
        Some(RecordShape { record: record.clone(), fields: fields.collect() })
    }

    /// Evaluates each instruction of a routine for reporting, and shows `visit` what it has been seen to do.
    pub(crate) fn report_instructions(
        &mut self,
        task: TaskId,
        wants_details: bool,
        mut visit: impl FnMut(&mut Solver<'_>),
    ) {
        let (Some(name), Some(function)) =
            (self.tasks[task].name().cloned(), self.tasks[task].function.clone())
        else {
            return;
        };
        let code = &function.routines[name.routine];
        let mut solver = Solver::new(self, None, task);
        solver.wants_details = wants_details;
        for (step, number) in code.steps.iter().zip(0..).filter(|(step, _)| step.rule.is_instruction()) {
            solver.step = number;
            solver.evaluate(&name, &function.tables, code, step);
            visit(&mut solver);
            solver.callees.clear();
        }
        assert!(
            self.tasks.first_in_queue().is_none() && self.types.take_widened().is_none(),
            "solving had ended"
        );
    }

    /// Roughly how many instructions a routine has once its small callees are inlined into it. `None` if it is
    /// not to be inlined, whatever it calls.
    fn size(&mut self, task: TaskId, levels: usize) -> Option<usize> {
        let own = self.tasks[task]
            .code()?
            .size
            .filter(|&own| levels > 0 && inlining(Some(own)) < Inlining::Never)?;
        if let Some(&known) = self.sizes.get(&(task, levels)) {
            return Some(known);
        }
        let (mut callees, mut callbacks) = (Vec::new(), 0);
        let function = self.tasks[task].name().map(|name| name.function.clone());
        self.report_instructions(task, false, |solver| {
            // Where the routine is inlined, the closure that it is given there is the only one that it calls.
            let is_callback = |callee: TaskId| {
                let is_foreign = |name: &RoutineRef| Some(&name.function) != function.as_ref();
                solver.tasks[callee]
                    .name()
                    .is_some_and(|name| name.routine != RoutineId::main() && is_foreign(name))
            };
            callbacks += usize::from(solver.callees.iter().any(|&callee| is_callback(callee)));
            for &callee in solver.callees.iter().filter(|&&callee| !is_callback(callee)) {
                match solver.tasks[callee].job {
                    // The optimiser calls each initialiser from the `new` itself.
                    Job::Initialise(_) => callees.extend(&solver.tasks[callee].callees),
                    _ => callees.push(callee),
                }
            }
        });
        let mut size = own + callbacks * CALL_SIZE;
        for callee in callees {
            // Making text takes a call of the runtime, which `own` has counted.
            if self.tasks[callee].job != Job::MakeText {
                let inlined = if self.tasks[callee].name() == self.tasks[task].name() {
                    None
                } else {
                    self.size(callee, levels - 1)
                };
                size += inlined.filter(|&size| inlining(Some(size)) <= Inlining::Small).unwrap_or(CALL_SIZE);
            }
        }
        self.sizes.insert((task, levels), size);
        Some(size)
    }
}
