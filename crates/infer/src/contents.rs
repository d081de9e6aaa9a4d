//! The boxes and records that a value may be or hold, at any depth. A rename asks this of what a program writes as
//! JSON, where the names of fields become keys.

use hako_abi::Kinds;
use hako_base::{ItemRef, RoutineRef};
use hako_mir::Value;
use rustc_hash::FxHashSet;

use crate::solution::Solution;
use crate::tasks::Job;
use crate::types::Object;
use crate::watched::Holder;

impl Solution {
    /// For as far as the value itself has these kinds. Empty if no run can reach the routine.
    pub fn items_within(&mut self, routine: &RoutineRef, value: Value, kinds: Kinds) -> FxHashSet<ItemRef> {
        let Some(task) = self.tasks.find(&Job::Routine(routine.clone())) else { return FxHashSet::default() };
        let mut pending = Vec::new();
        for copy in self.tasks.with_copies(task) {
            let Some(&inferred) = self.tasks[copy].values.get(value) else { continue };
            let part = self.types.filter(inferred, kinds);
            pending.extend(self.holders_in(part));
        }
        let (mut seen, mut items) = (FxHashSet::default(), FxHashSet::default());
        while let Some(holder) = pending.pop() {
            let (Holder::Object(object), true) = (holder, seen.insert(holder)) else { continue };
            items.extend(match self.types.get(object) {
                Object::Variant(variant) => Some(variant.enumeration.clone()),
                other => other.class().map(|class| self.classes.items[class].clone()),
            });
            pending.extend(self.held_by(holder));
        }
        items
    }
}
