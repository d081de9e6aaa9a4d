//! Operations on a value that has been widened.
//!
//! In a compiler with a thousand kinds of node, each of ten thousand calls may have a thousand receivers.
//! Following each pair would take quadratic time. So all calls of one method on a widened value share one
//! task, which passes their arguments to every member's method and gathers the results. The same goes for
//! fields, closures and payloads.
//!
//! A task looks only at the members that declare its name, and treats all others at once. So a thousand boxes
//! that each have names of their own are no worse.

use hako_abi::Kinds;
use hako_base::Text;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::operations::Operation;
use crate::places::Place;
use crate::solver::Solver;
use crate::tasks::Job;
use crate::types::{Object, ObjectId, Type};

/// With more members than this, machine code is not told of each, and leaves the choice to the runtime.
const MOST_LISTED: usize = 512;

/// The objects that have been widened. The lists only grow, so a position in one stays valid.
#[derive(Default)]
pub(crate) struct Members {
    by_kind: FxHashMap<Kinds, Vec<ObjectId>>,
    /// The instances whose box declares a name, or once did.
    by_name: FxHashMap<Text, Vec<ObjectId>>,
    listed_by_name: FxHashSet<(ObjectId, Text)>,
}

impl Members {
    fn all(&self, operation: &Operation) -> &[ObjectId] {
        self.of_kind(operation.subject())
    }

    pub(crate) fn of_kind(&self, kinds: Kinds) -> &[ObjectId] {
        self.by_kind.get(&kinds).map_or(&[], Vec::as_slice)
    }

    /// Those that the operation has to look at one by one.
    fn concerned(&self, operation: &Operation) -> &[ObjectId] {
        match operation.looked_up_name() {
            Some(name) => self.by_name.get(name).map_or(&[], Vec::as_slice),
            None => self.all(operation),
        }
    }

    /// The members that machine code should have cases for, and whether those are all.
    pub(crate) fn worth_listing(&self, operation: &Operation) -> (Vec<ObjectId>, bool) {
        let (all, concerned) = (self.all(operation), self.concerned(operation));
        match (all.len() <= MOST_LISTED, concerned.len() <= MOST_LISTED) {
            (true, _) => (all.to_vec(), true),
            (false, true) => (concerned.to_vec(), false),
            (false, false) => (Vec::new(), false),
        }
    }
}

impl Solver<'_> {
    /// Follows up on an object that a join has widened.
    pub(crate) fn add_member(&mut self, object: ObjectId) {
        // From now on its contents are those of the `Many`, where `write` and `read` redirect them.
        let own_contents = Place::Contents(object);
        if let Some(held) = self.places.get(&own_contents).map(|state| state.holds) {
            self.write(own_contents.clone(), held);
            self.wake_readers(&own_contents);
        }

        self.write(Place::Contents(object), self.held_in(&Place::UnderConstantKeys(object)));

        let kinds = self.types.alone(object).kinds;
        self.members.by_kind.entry(kinds).or_default().push(object);
        self.wake_readers(&Place::Members(kinds));
        self.list_by_names_if_member(object);
    }

    /// Call this when the instance becomes a member, and whenever its box changes.
    pub(crate) fn list_by_names_if_member(&mut self, object: ObjectId) {
        let Some(class) = self.types.get(object).class() else { return };
        let is_member = self.types.representative(object) != object;
        let Some(class) = self.classes.declarations[class].clone().filter(|_| is_member) else { return };
        for name in class.names() {
            if self.members.listed_by_name.insert((object, name.clone())) {
                self.members.by_name.entry(name.clone()).or_default().push(object);
                self.wake_readers(&Place::MembersDeclaring(name.clone()));
            }
        }
    }

    pub(crate) fn apply_to_many(&mut self, operation: &Operation, arguments: &[Type]) -> Type {
        let task = self.shared_task(Job::OnMany(operation.clone()));
        let stored = self.tasks[task].stored;
        self.facts.stored |= stored;
        self.call(task, Type::NEVER, arguments)
    }

    pub(crate) fn many_step(&mut self, operation: &Operation, step: usize) {
        let subject = match step.checked_sub(1) {
            Some(position) => Some(self.members.concerned(operation)[position]),
            None => self.keep_track_of_members(operation),
        };
        if let Some(subject) = subject {
            let arguments = self.arguments(operation.arguments());
            let result = self.apply_to(operation, subject, &arguments);
            self.write(Place::Result(self.task), result);
        }
    }

    /// Step 0 of the task: wakes a step for each new member that the operation concerns. If other members
    /// lack the operation's name, it returns `Many` itself, to which the operation is applied once for them all.
    fn keep_track_of_members(&mut self, operation: &Operation) -> Option<ObjectId> {
        let (task, concerned) = (self.task, self.members.concerned(operation).len());
        let seen = std::mem::replace(&mut self.tasks[task].members_seen, concerned);
        self.tasks.wake_all(task, seen + 1..concerned + 1);

        if let Some(name) = operation.looked_up_name() {
            self.read(Place::MembersDeclaring(name.clone()));
            if concerned < self.members.all(operation).len() {
                // A further member without the name would add nothing, so there is no need to hear of it.
                return Some(self.types.object(Object::Many(Kinds::INSTANCE)).0);
            }
        }
        self.read(Place::Members(operation.subject()));
        None
    }
}
