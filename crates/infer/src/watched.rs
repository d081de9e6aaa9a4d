//! Which values a weak reference could see the end of.
//!
//! A weak reference shows when its target is freed, and a plugin is told when its box is. So machine code must let go
//! of such an object exactly where the program does, and also of every object that may hold it.
//! Those are *watched*. All others may go earlier
//! or later, or never be made at all.

use hako_abi::Kinds;
use hako_base::PropertyKind;
use hako_builtins::Owner;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::places::Place;
use crate::solution::Solution;
use crate::tasks::Job;
use crate::types::{Object, ObjectId, Type};

/// What a search through the heap passes: an object, or any future, for which there are no objects.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Holder {
    Object(ObjectId),
    Future,
}

/// Whether each holder is, or may hold, a target of `weak`. It is filled on demand, and cleared by a solve.
pub(crate) type Watched = FxHashMap<Holder, bool>;

impl Solution {
    pub(crate) fn has_weak_references(&self) -> bool {
        !self.held_in(&Place::Observed).kinds.is(Kinds::PLAIN)
    }

    pub(crate) fn is_watched(&mut self, value: Type) -> bool {
        self.holders_in(value).into_iter().any(|holder| self.leads_to_target(holder))
    }

    pub(crate) fn holders_in(&self, value: Type) -> Vec<Holder> {
        let mut holders: Vec<_> =
            self.types.objects(value, Kinds::ANY).into_iter().map(Holder::Object).collect();
        if value.kinds.may_be(Kinds::FUTURE) {
            holders.push(Holder::Future);
        }
        holders
    }

    /// A depth-first search for a target of `weak`.
    fn leads_to_target(&mut self, start: Holder) -> bool {
        if let Some(&known) = self.watched.get(&start) {
            return known;
        }
        let targets = self.types.objects(self.held_in(&Place::Observed), Kinds::ANY);
        let mut seen = FxHashSet::default();
        // The holders that lead to the current one, each with what is still to be looked at in it.
        let mut path = vec![(start, vec![start])];
        while let Some((_, remaining)) = path.last_mut() {
            let Some(holder) = remaining.pop() else {
                path.pop();
                continue;
            };
            let is_target = matches!(holder, Holder::Object(object)
                if targets.contains(&object) || targets.contains(&self.types.representative(object)));
            match self.watched.get(&holder).copied().or(is_target.then_some(true)) {
                Some(true) => {
                    self.watched.extend(path.into_iter().map(|(holder, _)| (holder, true)));
                    return true;
                }
                None if seen.insert(holder) => path.push((holder, self.held_by(holder))),
                _ => {}
            }
        }
        self.watched.extend(seen.into_iter().map(|holder| (holder, false)));
        false
    }

    pub(crate) fn held_by(&self, holder: Holder) -> Vec<Holder> {
        let Holder::Object(object) = holder else {
            return self.holders_in(self.held_in(&Place::Wrapped(Kinds::FUTURE)));
        };
        let mut held = Vec::new();
        let mut places = vec![Place::Contents(self.types.representative(object))];
        match self.types.get(object) {
            Object::Instance { class, .. } | Object::SharedInstance(class) => {
                let Some(class) = &self.classes.declarations[*class] else { return held };
                places.extend(class.decl.fields.iter().map(|field| Place::Field(object, field.name.clone())));
                // A `once` property keeps what its code gave.
                for property in
                    class.decl.properties.iter().filter(|property| property.kind != PropertyKind::Computed)
                {
                    places.extend(
                        self.tasks.find(&Job::Routine(property.function.clone().into())).map(Place::Result),
                    );
                }
            }
            &Object::Closure(routine) => {
                let captures = self.tasks[routine].code().map_or(0, |code| code.captures as u32);
                places.extend((0..captures).map(|capture| Place::Capture(routine, capture)));
            }
            Object::BoundMethod(_) => places.push(Place::BoundReceiver(object)),
            Object::Variant(variant) => {
                places.extend((0..variant.payloads).map(|index| Place::Payload(object, index)))
            }
            Object::Library(Owner::Result) => places.push(Place::Wrapped(Kinds::LIBRARY)),
            Object::Library(Owner::Plugin) => places.push(Place::Lent),
            Object::Many(kinds) => {
                held.extend(self.members.of_kind(*kinds).iter().copied().map(Holder::Object))
            }
            Object::Map(_) => places.push(Place::UnderConstantKeys(object)),
            Object::Array(_) | Object::Cell(_) | Object::Library(_) => {}
            Object::AnyVariant(_) | Object::Success(_) => unreachable!("a whole program has none"),
        }
        held.extend(places.iter().flat_map(|place| self.holders_in(self.held_in(place))));
        held
    }
}
