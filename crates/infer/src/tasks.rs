//! Tasks: the routines, and the pieces of work that many steps share. Each is a numbered list of steps.

use std::collections::{BTreeSet, VecDeque};
use std::ops::{Index, IndexMut, Range};
use std::sync::Arc;

use hako_abi::Kinds;
use hako_base::{IdVec, RoutineRef, define_id};
use hako_mir::Value;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::classes::ClassId;
use crate::constraints::{Constraints, RoutineConstraints};
use crate::copies::Combinations;
use crate::facts::Effects;
use crate::operations::Operation;
use crate::timing::Time;
use crate::types::{ObjectId, Type};

define_id!(TaskId, "task");

/// A task, and the number of one of its steps.
pub(crate) type StepRef = (TaskId, u32);

/// What a task is about. Except where it says otherwise, a job has one step.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Job {
    /// Its steps are those of its constraints.
    Routine(RoutineRef),
    /// A further [copy](crate::copies) of a routine, by its number.
    Copy(RoutineRef, usize),
    /// What a run begins with: a step for each of the start-up steps, and one for the entry point.
    Startup,
    /// Does nothing itself, and counts as calling every method that gives an instance's text.
    MakeText,
    /// What follows from there being such an instance at all.
    Instance(ObjectId),
    /// Finds the instance's fields that `new` with this many arguments leaves null.
    NullFields(ObjectId, usize),
    /// Runs a box's initialisers on the instances of all its `new`s, which are its input 0.
    Initialise(ClassId),
    Finalise(ObjectId),
    /// A call of a bound method with this many arguments.
    BoundCall(ObjectId, usize),
    /// An operation on a widened value. Step 0 keeps track of the members, and each has a step after it.
    OnMany(Operation),
}

pub(crate) struct Task {
    pub(crate) job: Job,
    /// A routine's function, unless an edit has removed the routine.
    pub(crate) function: Option<Arc<Constraints>>,
    /// The type of each value of a routine.
    pub(crate) values: IdVec<Value, Type>,
    /// For [`Job::OnMany`]: how many members have a step.
    pub(crate) members_seen: usize,
    /// What the fields that its steps access may hold.
    pub(crate) stored: Kinds,
    /// What it may overwrite, itself or through calls.
    pub(crate) effects: Effects,
    pub(crate) earliest: Time,
    /// For a routine: the kinds that it has been called with, and its copies for all but the first.
    pub(crate) combinations: Option<Combinations>,
    pub(crate) copies: Vec<TaskId>,
    pub(crate) callees: Vec<TaskId>,
    callers: Vec<TaskId>,
    pending: StepSet,
    is_queued: bool,
}

impl Task {
    pub(crate) fn name(&self) -> Option<&RoutineRef> {
        if let Job::Routine(name) | Job::Copy(name, _) = &self.job { Some(name) } else { None }
    }

    pub(crate) fn callers(&self) -> &[TaskId] {
        &self.callers
    }

    /// `None` unless it is a routine that exists.
    pub(crate) fn code(&self) -> Option<&RoutineConstraints> {
        Some(&self.function.as_ref()?.routines[self.name()?.routine])
    }
}

#[derive(Default)]
pub(crate) struct Tasks {
    tasks: IdVec<TaskId, Task>,
    ids: FxHashMap<Job, TaskId>,
    /// The tasks that have pending steps.
    queue: VecDeque<TaskId>,
    calls: FxHashSet<(TaskId, TaskId)>,
    /// The tasks whose callers have not been told of their latest effects. A callee is mostly reached after its
    /// callers, so taking the last first repeats little.
    with_new_effects: BTreeSet<TaskId>,
}

impl Tasks {
    pub(crate) fn find(&self, job: &Job) -> Option<TaskId> {
        self.ids.get(job).copied()
    }

    /// Adds a task, none of whose steps is pending yet.
    pub(crate) fn add(&mut self, job: Job) -> TaskId {
        self.ids.insert(job.clone(), self.tasks.next_id());
        self.tasks.push(Task {
            job,
            function: None,
            values: IdVec::default(),
            members_seen: 0,
            stored: Kinds::NONE,
            effects: Effects::NONE,
            earliest: Time::NEVER,
            combinations: None,
            copies: Vec::new(),
            callees: Vec::new(),
            callers: Vec::new(),
            pending: StepSet::default(),
            is_queued: false,
        })
    }

    /// A routine's own task, and then those of its copies.
    pub(crate) fn with_copies(&self, routine: TaskId) -> Vec<TaskId> {
        [&[routine], &self.tasks[routine].copies[..]].concat()
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Task> {
        self.tasks.values()
    }

    /// Has the step evaluated again. It need not exist any more.
    pub(crate) fn wake(&mut self, (id, step): StepRef) {
        let task = &mut self.tasks[id];
        task.pending.insert(step);
        if !std::mem::replace(&mut task.is_queued, true) {
            self.queue.push_back(id);
        }
    }

    pub(crate) fn wake_all(&mut self, id: TaskId, steps: Range<usize>) {
        for step in steps {
            self.wake((id, step as u32));
        }
    }

    /// The task whose turn it is. Taking turns lets many changes gather before a step sees them.
    pub(crate) fn first_in_queue(&self) -> Option<TaskId> {
        self.queue.front().copied()
    }

    /// The first pending step of the task whose turn it is. If it has none, its turn ends.
    pub(crate) fn take_step(&mut self) -> Option<u32> {
        let task = &mut self.tasks[*self.queue.front()?];
        let step = task.pending.take_first();
        if step.is_none() {
            task.is_queued = false;
            self.queue.pop_front();
        }
        step
    }

    pub(crate) fn add_call(&mut self, caller: TaskId, callee: TaskId) {
        if self.calls.insert((caller, callee)) {
            self.tasks[callee].callers.push(caller);
            self.tasks[caller].callees.push(callee);
            self.add_effects(caller, self.tasks[callee].effects);
        }
    }

    pub(crate) fn add_effects(&mut self, id: TaskId, effects: Effects) {
        let all = self.tasks[id].effects | effects;
        if std::mem::replace(&mut self.tasks[id].effects, all) != all {
            self.with_new_effects.insert(id);
        }
    }

    /// Gives each task the effects of all that it calls. No type depends on them, so this can come last.
    pub(crate) fn spread_effects(&mut self) {
        while let Some(callee) = self.with_new_effects.pop_last() {
            for index in 0..self.tasks[callee].callers.len() {
                self.add_effects(self.tasks[callee].callers[index], self.tasks[callee].effects);
            }
        }
    }
}

impl Index<TaskId> for Tasks {
    type Output = Task;

    fn index(&self, id: TaskId) -> &Task {
        &self.tasks[id]
    }
}

impl IndexMut<TaskId> for Tasks {
    fn index_mut(&mut self, id: TaskId) -> &mut Task {
        &mut self.tasks[id]
    }
}

/// A set of step numbers. The lowest is taken first, so a loop settles before the code after it is looked at.
#[derive(Default)]
struct StepSet {
    words: Vec<u64>,
    len: usize,
    /// All words before this one are zero.
    first_word: usize,
}

impl StepSet {
    fn insert(&mut self, step: u32) {
        let (index, bit) = ((step / u64::BITS) as usize, 1 << (step % u64::BITS));
        if index >= self.words.len() {
            self.words.resize(index + 1, 0);
        }
        self.first_word = if self.len == 0 { index } else { self.first_word.min(index) };
        self.len += usize::from(self.words[index] & bit == 0);
        self.words[index] |= bit;
    }

    fn take_first(&mut self) -> Option<u32> {
        self.len = self.len.checked_sub(1)?;
        while self.words[self.first_word] == 0 {
            self.first_word += 1;
        }
        let word = &mut self.words[self.first_word];
        let bit = word.trailing_zeros();
        *word &= !(1 << bit);
        Some(self.first_word as u32 * u64::BITS + bit)
    }
}
