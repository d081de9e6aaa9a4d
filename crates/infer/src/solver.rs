//! Evaluating steps: the loop, and the reads and writes that every rule is made of.
//!
//! A step is evaluated for two purposes. While *solving*, its writes make places grow, and its reads are noted
//! so that it comes again when they do. Once nothing grows, it is evaluated once more for *reporting*: that
//! changes nothing, and gathers the details that the optimiser wants. So the solver need not store any.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use hako_base::{FunctionRef, ItemRef, RoutineRef, Text, blame};

use crate::classes::{Class, ClassId};
use crate::copies::{Combinations, are_all_there};
use crate::facts::{Effects, InstFacts};
use crate::one_file::Holder;
use crate::places::Place;
use crate::solution::{Solution, Source};
use crate::tasks::{Job, TaskId};
use crate::types::{Object, ObjectId, Origin, Type};

/// A solution, while the steps of one task are evaluated.
pub(crate) struct Solver<'a> {
    solution: &'a mut Solution,
    /// `None` while reporting.
    source: Option<&'a mut dyn Source>,
    pub(crate) task: TaskId,
    pub(crate) step: u32,
    /// What tells the current step's containers from those of the task's other steps.
    pub(crate) site: u32,
    /// The constant key that the current step passes to a method such as `get`.
    pub(crate) key: Option<Text>,
    /// Whether to work out [`InstFacts::cases`] and the like, which solving does not need.
    pub(crate) wants_details: bool,
    /// What the current step has been seen to do.
    pub(crate) facts: InstFacts,
    pub(crate) callees: Vec<TaskId>,
}

impl Deref for Solver<'_> {
    type Target = Solution;

    fn deref(&self) -> &Solution {
        self.solution
    }
}

impl DerefMut for Solver<'_> {
    fn deref_mut(&mut self) -> &mut Solution {
        self.solution
    }
}

impl<'a> Solver<'a> {
    pub(crate) fn new(solution: &'a mut Solution, source: Option<&'a mut dyn Source>, task: TaskId) -> Self {
        let (facts, callees) = Default::default();
        Solver { solution, source, task, step: 0, site: 0, key: None, wants_details: false, facts, callees }
    }

    /// Evaluates the task's pending steps until it has none. It must be the first in the queue.
    pub(crate) fn take_turn(&mut self) {
        let job = self.tasks[self.task].job.clone();
        match (&job, self.tasks[self.task].function.clone()) {
            (Job::Routine(name) | Job::Copy(name, _), Some(function)) => blame(&name.function, || {
                self.for_each_pending_step(|this, step| this.routine_step(name, &function, step));
            }),
            _ => self.for_each_pending_step(|this, step| this.shared_step(&job, step)),
        }
    }

    fn for_each_pending_step(&mut self, evaluate: impl Fn(&mut Self, usize)) {
        let task = self.task;
        while let Some(step) = self.tasks.take_step() {
            self.unfinished_step = Some((task, step));
            (self.step, self.site) = (step, step);
            evaluate(self, step as usize);

            let effects = std::mem::take(&mut self.facts.effects);
            self.tasks.add_effects(task, effects);
            self.solution.tasks[task].stored |= std::mem::take(&mut self.facts.stored);
            while let Some(callee) = self.callees.pop() {
                self.add_call((task, step), callee);
            }
            while let Some(object) = self.types.take_widened() {
                self.may_reshape(self.types.alone(object), None);
                self.add_member(object);
            }
            self.steps_evaluated += 1;
        }
        self.unfinished_step = None;
    }

    fn shared_step(&mut self, job: &Job, step: usize) {
        match job {
            // A routine comes here only once it has been removed.
            Job::Routine(_) | Job::Copy(..) | Job::MakeText => {}
            Job::Startup => self.startup_step(step),
            Job::Instance(object) => self.instance_exists(*object),
            Job::NullFields(object, arguments) => self.find_null_fields(*object, *arguments),
            Job::Initialise(class) => self.initialise_now(*class),
            Job::Finalise(object) => self.finalise_now(*object),
            Job::BoundCall(closure, arguments) => self.bound_call_now(*closure, *arguments),
            Job::OnMany(operation) => self.many_step(operation, step),
        }
    }

    /// A widened object has no contents of its own: all members of a `Many` share one place.
    fn resolved(&self, place: Place) -> Place {
        match place {
            Place::Contents(object) => Place::Contents(self.types.representative(object)),
            other => other,
        }
    }

    /// What the place holds. The current step is evaluated again if that grows.
    pub(crate) fn read(&mut self, place: Place) -> Type {
        let (place, reader) = (self.resolved(place), (self.task, self.step));
        if self.source.is_none() {
            return self.held_in(&place);
        }
        let state = self.places.entry(place).or_default();
        if state.readers.last() != Some(&reader) {
            state.readers.push(reader);
        }
        state.holds
    }

    pub(crate) fn write(&mut self, place: Place, value: Type) {
        if self.source.is_none() || value == Type::NEVER {
            return;
        }
        let place = self.resolved(place);
        let Solution { places, types, tasks, .. } = self.solution;
        let state = places.entry(place).or_default();
        let joined = types.join(state.holds, value);
        if std::mem::replace(&mut state.holds, joined) != joined {
            for reader in std::mem::take(&mut state.readers) {
                tasks.wake(reader);
            }
        }
    }

    pub(crate) fn join(&mut self, a: Type, b: Type) -> Type {
        self.types.join(a, b)
    }

    pub(crate) fn join_all(&mut self, types: impl IntoIterator<Item = Type>) -> Type {
        types.into_iter().fold(Type::NEVER, |joined, next| self.join(joined, next))
    }

    /// The task for a job that is no routine. A new one has its first step pending.
    pub(crate) fn shared_task(&mut self, job: Job) -> TaskId {
        self.tasks.find(&job).unwrap_or_else(|| {
            let task = self.tasks.add(job);
            self.tasks.wake((task, 0));
            task
        })
    }

    /// The task of a routine that the current step names, and thereby reaches.
    pub(crate) fn routine(&mut self, name: RoutineRef) -> TaskId {
        let job = Job::Routine(name);
        let known = self.tasks.find(&job);
        if let Some(task) = known.filter(|&task| self.tasks[task].function.is_some()) {
            return task;
        }
        let Job::Routine(name) = &job else { unreachable!() };
        let function = self.source().constraints(&name.function).expect(NAMED_BY_CODE);
        // Copies would not keep callers apart where every parameter is open anyway.
        let combinations = Combinations::for_routine(&function, name.routine).filter(|_| !self.is_one_file());
        let task = known.unwrap_or_else(|| {
            let task = self.tasks.add(job);
            self.tasks[task].combinations = combinations;
            task
        });
        self.set_code(task, Some(function));
        task
    }

    /// A box that the current step names.
    pub(crate) fn class_named(&mut self, item: &ItemRef) -> (ClassId, Arc<Class>) {
        let id = self.classes.ids.get(item).copied().unwrap_or_else(|| {
            let id = self.classes.items.push(item.clone());
            self.classes.declarations.push(None);
            self.classes.ids.insert(item.clone(), id);
            id
        });
        if self.classes.declarations[id].is_none() {
            let decl = self.source().box_decl(item);
            self.replace_box(item, decl);
        }
        (id, self.class(id).expect(NAMED_BY_CODE))
    }

    /// `None` if the box has left the program. The current step is evaluated again if its declaration changes.
    pub(crate) fn class(&mut self, id: ClassId) -> Option<Arc<Class>> {
        self.read(Place::Declaration(id));
        self.classes.declarations[id].clone()
    }

    pub(crate) fn source(&mut self) -> &mut (dyn Source + 'a) {
        self.source.as_deref_mut().expect("solving has read all that a step needs")
    }

    pub(crate) fn call_function(
        &mut self,
        function: &FunctionRef,
        receiver: Type,
        arguments: &[Type],
    ) -> Type {
        if self.is_elsewhere(&function.file) {
            return self.with_given(Holder::Result(function), Type::NEVER);
        }
        let routine = self.routine(function.clone().into());
        self.call(routine, receiver, arguments)
    }

    /// Passes the inputs to a task, and gives its result. A routine's missing arguments are null.
    pub(crate) fn call(&mut self, callee: TaskId, receiver: Type, arguments: &[Type]) -> Type {
        if !are_all_there(arguments) {
            return Type::NEVER;
        }
        let callee = self.copy_for(callee, arguments);
        self.write(Place::Input(callee, 0), receiver);
        let parameters = self.tasks[callee].code().map_or(arguments.len(), |code| code.parameters);
        for index in 0..parameters {
            let argument = arguments.get(index).copied().unwrap_or(Type::NULL);
            self.write(Place::Input(callee, index as u32 + 1), argument);
        }
        self.callees.push(callee);
        self.read(Place::Result(callee))
    }

    /// What has been passed to the current task, which is no routine.
    pub(crate) fn arguments(&mut self, count: usize) -> Vec<Type> {
        (1..=count as u32).map(|input| self.read(Place::Input(self.task, input))).collect()
    }

    /// The container that the current step makes, inside `depth` other new ones.
    pub(crate) fn container(&mut self, kind: fn(Origin) -> Object, depth: u32) -> (ObjectId, Type) {
        let origin = Origin { task: self.task, site: self.site, depth };
        self.types.object(kind(origin))
    }

    /// As [`Solver::container`], and it holds `contents` among other things.
    pub(crate) fn new_container(&mut self, kind: fn(Origin) -> Object, depth: u32, contents: Type) -> Type {
        let (object, container) = self.container(kind, depth);
        self.write(Place::Contents(object), contents);
        container
    }

    pub(crate) fn overwrites(&mut self, effects: Effects) {
        self.facts.effects |= effects;
    }
}

const NAMED_BY_CODE: &str = "code names only what is in the program";
