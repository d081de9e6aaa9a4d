//! Which code can run before a global or a shared instance's field has been given its first value.
//!
//! Those start as null. If that were part of their type, one `global LIMIT = 0.5` would make every sum and
//! field that it reaches "a Float or null". So each task knows the earliest [`Time`] at which it can run, and
//! only a step that can run before the definition sees null.

use hako_abi::Kinds;
use hako_base::{
    FunctionKey, FunctionKind, FunctionRef, InitStep, ItemRef, RoutineId, Startup, StartupStep, Text,
};
use rustc_hash::FxHashMap;

use crate::facts::Fixed;
use crate::operations::Instance;
use crate::places::Place;
use crate::solution::Solution;
use crate::solver::Solver;
use crate::tasks::{Job, TaskId};
use crate::types::{Object, Type};

/// A moment of a run. It is coarse, so that few edits change it. Moments are ordered by `step` first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Time {
    /// The start-up step that is under way, which is not a step of a routine. The entry point comes after the
    /// last.
    step: u32,
    /// How many globals the top-level code of that step has defined.
    definitions: u32,
}

impl Time {
    pub(crate) const NEVER: Time = Time { step: u32::MAX, definitions: 0 };

    fn start_of(step: u32) -> Time {
        Time { step, definitions: 0 }
    }
}

/// The position of each start-up step.
#[derive(Default)]
pub(crate) struct Schedule {
    top_levels: FxHashMap<FunctionRef, u32>,
    shared_instances: FxHashMap<ItemRef, u32>,
}

impl Schedule {
    pub(crate) fn of(startup: &Startup) -> Schedule {
        let mut schedule = Schedule::default();
        for (step, position) in startup.steps.iter().zip(0..) {
            match step {
                StartupStep::TopLevel(function) => schedule.top_levels.insert(function.clone(), position),
                StartupStep::InitialiseShared(item) => {
                    schedule.shared_instances.insert(item.clone(), position)
                }
            };
        }
        schedule
    }
}

impl Solution {
    /// The earliest time at which a step can run.
    pub(crate) fn time_of(&self, task: TaskId, step: u32) -> Time {
        let task = &self.tasks[task];
        match (&task.job, task.code()) {
            (Job::Startup, _) => Time::start_of(step),
            // Text is also made outside any step, as for an Err that ends the run. So this counts as
            // running at any time, and a `toString` always sees globals as possibly null.
            (Job::MakeText, _) => Time::default(),
            (Job::Routine(name), Some(code))
                if !code.definitions.is_empty()
                    && let Some(&position) = self.schedule.top_levels.get(&name.function) =>
            {
                let definitions = code.definitions.partition_point(|&defining_step| defining_step < step);
                Time { step: position, definitions: definitions as u32 }
            }
            _ => task.earliest,
        }
    }

    /// Notes that the task, and so all that it calls, can run at this time.
    pub(crate) fn may_run_at(&mut self, task: TaskId, time: Time) {
        if time < self.tasks[task].earliest {
            self.earlier_times.insert((time, task));
        }
    }

    /// Passes the noted times down the calls. Taking the earliest first, it changes each task at most once.
    pub(crate) fn spread_times(&mut self) {
        while let Some((time, task)) = self.earlier_times.pop_first() {
            self.spread_time(task, time);
        }
    }

    fn spread_time(&mut self, task: TaskId, time: Time) {
        let mut pending = vec![task];
        while let Some(task) = pending.pop() {
            if time < self.tasks[task].earliest {
                self.tasks[task].earliest = time;
                self.wake_readers(&Place::Earliest(task));
                // Code that defines globals tells each callee the time of its call itself.
                if self.tasks[task].code().is_none_or(|code| code.definitions.is_empty()) {
                    pending.extend(&self.tasks[task].callees);
                }
            }
        }
    }
}

/// The functions that start-up calls to give this field of a shared instance its value.
fn initialisers<'a>(instance: &'a Instance, name: &'a Text) -> impl Iterator<Item = &'a FunctionRef> {
    instance.class.decl.shared_init.iter().filter_map(move |step| match step {
        InitStep::Call(function)
            if function.key.kind == FunctionKind::FieldInitialiser && function.key.name == *name =>
        {
            Some(function)
        }
        _ => None,
    })
}

fn top_level_of(global: &ItemRef) -> FunctionRef {
    FunctionRef { file: global.file.clone(), key: FunctionKey::top_level() }
}

impl Solver<'_> {
    fn may_run_before(&mut self, time: Time) -> bool {
        self.read(Place::Earliest(self.task));
        self.time_of(self.task, self.step) < time
    }

    /// Whether the current step can run while the global is still null.
    pub(crate) fn may_precede_definition(&mut self, global: &ItemRef) -> bool {
        let top_level = top_level_of(global);
        let Some(&step) = self.schedule.top_levels.get(&top_level) else { return true };
        let routine = self.routine(top_level.into());
        self.read(Place::Signature(routine));
        let position =
            self.tasks[routine].code().and_then(|code| code.definition_numbers.get(global).copied());
        position.is_none_or(|position| self.may_run_before(Time { step, definitions: position + 1 }))
    }

    /// Notes that the current step stores to the global, unless it is the definition.
    pub(crate) fn note_assignment(&mut self, global: &ItemRef) {
        let task = &self.tasks[self.task];
        let is_in_own_file = task.name().is_some_and(|name| name.function.file == global.file);
        let definition = task
            .code()
            .and_then(|code| Some(code.definitions[*code.definition_numbers.get(global)? as usize]));
        if !is_in_own_file || definition != Some(self.step) {
            self.write(Place::Reassigned(global.clone()), Type::BOOL);
        }
    }

    /// For a load that cannot precede the global's definition.
    pub(crate) fn record_fixed_value(&mut self, global: &ItemRef) {
        if self.wants_details && self.held_in(&Place::Reassigned(global.clone())) == Type::NEVER {
            let top_level = self.routine(top_level_of(global).into());
            let literal = self.tasks[top_level].code().and_then(|code| code.defining_literals.get(global));
            self.facts.fixed = Some(literal.map_or(Fixed::Computed, |&index| Fixed::Literal(index)));
        }
    }

    /// Notes that the current step stores to the field, if that is a shared instance's and this is no initialiser.
    pub(crate) fn note_field_assignment(&mut self, instance: &Instance, name: &Text) {
        let is_initialiser = self.tasks[self.task].name().is_some_and(|writer| {
            writer.routine == RoutineId::main() && initialisers(instance, name).eq([&writer.function])
        });
        if !is_initialiser && matches!(self.types.get(instance.object), Object::SharedInstance(_)) {
            self.write(Place::FieldReassigned(instance.object, name.clone()), Type::BOOL);
        }
    }

    pub(crate) fn record_only_writer(&mut self, owner: Type, name: &Text) {
        if self.wants_details
            && let [object] = self.types.objects(owner, Kinds::INSTANCE)[..]
            && let Some(instance) = self.instance_of(object)
            && self.is_initialised_at_startup(&instance, name)
            && !self.may_precede_initialisers(&instance)
            && self.held_in(&Place::FieldReassigned(object, name.clone())) == Type::NEVER
        {
            self.facts.only_writer = initialisers(&instance, name).next().cloned();
        }
    }

    /// Whether start-up gives this field of a shared instance a value.
    pub(crate) fn is_initialised_at_startup(&self, instance: &Instance, name: &Text) -> bool {
        self.initialising_step(instance).is_some() && initialisers(instance, name).next().is_some()
    }

    /// Whether this is a shared instance that the current step can see before start-up has initialised it.
    pub(crate) fn may_precede_initialisers(&mut self, instance: &Instance) -> bool {
        self.initialising_step(instance).is_some_and(|step| self.may_run_before(Time::start_of(step + 1)))
    }

    fn initialising_step(&self, instance: &Instance) -> Option<u32> {
        let Object::SharedInstance(class) = *self.types.get(instance.object) else { return None };
        self.schedule.shared_instances.get(&self.classes.items[class]).copied()
    }
}
