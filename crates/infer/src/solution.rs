//! The state of inference for one program, and how it follows edits.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use hako_base::{BoxDecl, FunctionRef, Id, ItemRef, RoutineId, RoutineRef, Startup};

use crate::classes::{Class, Classes};
use crate::constraints::{Constraints, RoutineConstraints};
use crate::layouts::Layouts;
use crate::many::Members;
use crate::one_file::Surroundings;
use crate::places::{Place, Places};
use crate::report::Sizes;
use crate::solver::Solver;
use crate::tasks::{Job, StepRef, TaskId, Tasks};
use crate::timing::{Schedule, Time};
use crate::types::{Type, Types};
use crate::watched::Watched;

/// Where inference gets the program. It asks only for what a run can reach.
///
/// Any method may unwind, to cancel the work. The solution can then be solved further at a later time.
pub trait Source {
    /// `None` if an edit has taken the function out of the program.
    fn constraints(&mut self, function: &FunctionRef) -> Option<Arc<Constraints>>;
    /// `None` if an edit has taken the box's file out of the program.
    fn box_decl(&mut self, item: &ItemRef) -> Option<Arc<BoxDecl>>;
    /// Called often, so that it has the chance to unwind.
    fn poll(&mut self) {}
    /// Only for [`solve_file`](crate::solve_file).
    fn surroundings(&mut self) -> Option<&mut dyn Surroundings> {
        None
    }
}

/// What is known of a program. Call [`solve`](Solution::solve) before asking for facts, and again after edits.
pub struct Solution {
    /// `None` unless it is of [one file](crate::one_file).
    pub(crate) only_file: Option<Arc<Path>>,
    pub(crate) types: Types,
    pub(crate) places: Places,
    pub(crate) classes: Classes,
    pub(crate) tasks: Tasks,
    pub(crate) members: Members,
    pub(crate) layouts: Layouts,
    pub(crate) startup: Arc<Startup>,
    pub(crate) schedule: Schedule,
    /// The tasks that have been found to run earlier than they know.
    pub(crate) earlier_times: BTreeSet<(Time, TaskId)>,
    pub(crate) watched: Watched,
    pub(crate) sizes: Sizes,
    /// The step under way. It is still here at the next solve only if it was cancelled.
    pub(crate) unfinished_step: Option<StepRef>,
    pub(crate) steps_evaluated: usize,
    outdated_functions: Vec<FunctionRef>,
    outdated_boxes: Vec<ItemRef>,
}

impl Solution {
    /// Its facts will hold for every run that does what `startup` says, whatever its arguments and input.
    pub fn new(startup: Startup) -> Solution {
        let mut tasks = Tasks::default();
        let task = tasks.add(Job::Startup);
        tasks.wake_all(task, 0..startup.steps.len() + 1);
        Solution {
            only_file: None,
            types: Types::default(),
            places: Places::default(),
            classes: Classes::default(),
            tasks,
            members: Members::default(),
            layouts: Layouts::default(),
            schedule: Schedule::of(&startup),
            startup: Arc::new(startup),
            earlier_times: BTreeSet::new(),
            watched: Watched::default(),
            sizes: Sizes::default(),
            unfinished_step: None,
            steps_evaluated: 0,
            outdated_functions: Vec::new(),
            outdated_boxes: Vec::new(),
        }
    }

    /// Names what has changed or gone, of all that the source has given. The next solve asks for it again.
    pub fn outdate(&mut self, functions: Vec<FunctionRef>, boxes: Vec<ItemRef>) {
        self.outdated_functions.extend(functions);
        self.outdated_boxes.extend(boxes);
    }

    /// Evaluates steps until the facts hold for the program as it is now.
    pub fn solve(&mut self, source: &mut dyn Source) {
        self.sizes.clear();
        self.watched.clear();
        if let Some(step) = self.unfinished_step.take() {
            self.tasks.wake(step);
        }
        // Each stays in its list until it has been read, in case reading is cancelled.
        while let Some(name) = self.outdated_functions.last().cloned() {
            self.replace_function(&name, source.constraints(&name));
            self.outdated_functions.pop();
        }
        while let Some(item) = self.outdated_boxes.last().cloned() {
            self.replace_box(&item, source.box_decl(&item));
            self.outdated_boxes.pop();
        }

        while let Some(task) = self.tasks.first_in_queue() {
            source.poll();
            Solver::new(self, Some(&mut *source), task).take_turn();
            if self.tasks.first_in_queue().is_none() {
                self.spread_times();
            }
        }
        self.tasks.spread_effects();
    }

    pub fn startup(&self) -> &Startup {
        &self.startup
    }

    /// How much work all solves so far have taken.
    pub fn steps_evaluated(&self) -> usize {
        self.steps_evaluated
    }

    /// The routines that a run can reach, in the order in which they were found.
    pub fn routines(&self) -> impl Iterator<Item = &RoutineRef> {
        let own_tasks = self.tasks.all().filter(|task| matches!(task.job, Job::Routine(_)));
        own_tasks.filter(|task| task.code().is_some()).filter_map(|task| task.name())
    }

    fn replace_function(&mut self, name: &FunctionRef, function: Option<Arc<Constraints>>) {
        let task_of = |tasks: &Tasks, routine| {
            tasks.find(&Job::Routine(RoutineRef { function: name.clone(), routine }))
        };
        let main = task_of(&self.tasks, RoutineId::main());
        let Some(old) = main.and_then(|main| self.tasks[main].function.clone()) else { return };
        for routine in old.routines.ids() {
            if let Some(task) = task_of(&self.tasks, routine) {
                let has_routine = |function: &Arc<Constraints>| routine.index() < function.routines.len();
                self.set_code(task, function.clone().filter(has_routine));
            }
        }
    }

    /// Gives a routine and its copies their first code or new code, or removes them.
    pub(crate) fn set_code(&mut self, task: TaskId, function: Option<Arc<Constraints>>) {
        for copy in self.tasks[task].copies.clone() {
            self.set_code(copy, function.clone());
        }
        let signature = |code: &RoutineConstraints| (code.parameters, code.definition_numbers.clone());
        let old_signature = self.tasks[task].code().map(signature);
        let old_captures = self.tasks[task].code().map_or(0, |code| code.captures);

        self.tasks[task].function = function;
        let sizes = self.tasks[task].code().map(|code| (code.steps.len(), code.value_count));
        let (step_count, value_count) = sizes.unwrap_or_default();
        self.tasks[task].values = vec![Type::NEVER; value_count].into();
        self.tasks.wake_all(task, 0..step_count);

        // The closure with this number may now be another one, with other captures. Only the function's own
        // steps write those, and all of them are about to be evaluated.
        for capture in 0..old_captures {
            self.places.remove(&Place::Capture(task, capture as u32));
        }
        self.wake_readers(&Place::Code(task));
        if old_signature != self.tasks[task].code().map(signature) {
            self.wake_readers(&Place::Signature(task));
        }
    }

    pub(crate) fn replace_box(&mut self, item: &ItemRef, decl: Option<Arc<BoxDecl>>) {
        let Some(&class) = self.classes.ids.get(item) else { return };
        self.classes.declarations[class] = decl.map(Class::new);
        self.wake_readers(&Place::Declaration(class));
    }

    /// Notes that a step calls a task, which passes effects up and times down.
    pub(crate) fn add_call(&mut self, (caller, step): StepRef, callee: TaskId) {
        self.tasks.add_call(caller, callee);
        self.may_run_at(callee, self.time_of(caller, step));
    }

    pub(crate) fn held_in(&self, place: &Place) -> Type {
        self.places.get(place).map_or(Type::NEVER, |state| state.holds)
    }

    pub(crate) fn wake_readers(&mut self, place: &Place) {
        let Some(state) = self.places.get_mut(place) else { return };
        for reader in std::mem::take(&mut state.readers) {
            self.tasks.wake(reader);
        }
    }
}
