//! Types: the kinds that a value may have, and the abstract objects that it may be.

use std::rc::Rc;

use hako_abi::Kinds;
use hako_base::{Id, IdVec, Text, Variant, define_id};
use hako_builtins::Owner;
use rustc_hash::FxHashMap;

use super::{ClassIndex, RoutineIndex};

define_id!(ObjectId, "object");

/// A type with more containers than this stops telling them apart, which keeps sets small in any program.
const MOST_CONTAINERS: usize = 12;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Type {
    pub(super) kinds: Kinds,
    /// An index into `Types::sets`.
    objects: u32,
}

impl Type {
    pub(super) const NEVER: Type = Type::plain(Kinds::NONE);
    pub(super) const NULL: Type = Type::plain(Kinds::NULL);
    pub(super) const BOOL: Type = Type::plain(Kinds::BOOL);
    pub(super) const STRING: Type = Type::plain(Kinds::STRING);

    /// For kinds that have no abstract objects.
    pub(super) const fn plain(kinds: Kinds) -> Type {
        Type { kinds, objects: 0 }
    }

    pub(super) fn or_null(self) -> Type {
        Type { kinds: self.kinds | Kinds::NULL, ..self }
    }
}

/// Stands for any number of objects at run time.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Object {
    /// The shared instance stands apart, since it can be seen before it is initialised.
    Instance {
        class: ClassIndex,
        is_shared: bool,
    },
    Array(Origin),
    Map(Origin),
    Cell(Origin),
    Closure(RoutineIndex),
    /// `o.name` read as a value.
    BoundMethod(Text),
    Variant(Variant),
    Library(Owner),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    /// The instruction that makes it.
    At(RoutineIndex, u32),
    /// As `At`, for one that a built-in makes inside this many other new containers.
    Nested(RoutineIndex, u32, u32),
    /// All that have been merged.
    Many,
}

impl Object {
    fn kinds(&self) -> Kinds {
        match self {
            Object::Instance { .. } => Kinds::INSTANCE,
            Object::Array(_) => Kinds::ARRAY,
            Object::Map(_) => Kinds::MAP,
            Object::Cell(_) => Kinds::CELL,
            Object::Closure(_) | Object::BoundMethod(_) => Kinds::CLOSURE,
            Object::Variant(_) => Kinds::ENUM,
            Object::Library(_) => Kinds::LIBRARY,
        }
    }
}

struct ObjectState {
    object: Object,
    /// The type that is only this object.
    alone: Type,
    representative: ObjectId,
}

pub(super) struct Types {
    objects: IdVec<ObjectId, ObjectState>,
    object_ids: FxHashMap<Object, ObjectId>,
    /// Sorted. The first is empty.
    sets: Vec<Rc<[ObjectId]>>,
    set_ids: FxHashMap<Rc<[ObjectId]>, u32>,
    unions: FxHashMap<(u32, u32), u32>,
    newly_merged: Vec<ObjectId>,
}

impl Types {
    pub(super) fn new() -> Types {
        let mut types = Types {
            objects: IdVec::default(),
            object_ids: FxHashMap::default(),
            sets: Vec::new(),
            set_ids: FxHashMap::default(),
            unions: FxHashMap::default(),
            newly_merged: Vec::new(),
        };
        types.set(&[]);
        types
    }

    fn set(&mut self, members: &[ObjectId]) -> u32 {
        self.set_ids.get(members).copied().unwrap_or_else(|| {
            self.sets.push(members.into());
            let id = self.sets.len() - 1;
            self.set_ids.insert(self.sets[id].clone(), id as u32);
            id as u32
        })
    }

    pub(super) fn is_known(&self, object: &Object) -> bool {
        self.object_ids.contains_key(object)
    }

    pub(super) fn object(&mut self, object: Object) -> (ObjectId, Type) {
        let id = self.object_ids.get(&object).copied().unwrap_or_else(|| {
            let id = self.objects.next_id();
            let alone = Type { kinds: object.kinds(), objects: self.set(&[id]) };
            self.object_ids.insert(object.clone(), id);
            self.objects.push(ObjectState { object, alone, representative: id })
        });
        (id, self.objects[id].alone)
    }

    pub(super) fn get(&self, id: ObjectId) -> &Object {
        &self.objects[id].object
    }

    pub(super) fn alone(&self, id: ObjectId) -> Type {
        self.objects[id].alone
    }

    /// The type's objects of these kinds.
    pub(super) fn objects(&self, of: Type, kinds: Kinds) -> Vec<ObjectId> {
        if !of.kinds.may_be(kinds) {
            return Vec::new();
        }
        self.sets[of.objects as usize]
            .iter()
            .copied()
            .filter(|&id| self.objects[id].alone.kinds.is(kinds))
            .collect()
    }

    pub(super) fn contains(&self, of: Type, object: ObjectId) -> bool {
        self.sets[of.objects as usize].binary_search(&object).is_ok()
    }

    /// The part of the type that has these kinds.
    pub(super) fn filter(&mut self, of: Type, kinds: Kinds) -> Type {
        if of.kinds.is(kinds) {
            of
        } else {
            Type { kinds: of.kinds & kinds, objects: self.set(&self.objects(of, kinds)) }
        }
    }

    /// The container whose contents stand for this one's.
    pub(super) fn representative(&self, id: ObjectId) -> ObjectId {
        self.objects[id].representative
    }

    pub(super) fn take_merged(&mut self) -> Option<ObjectId> {
        self.newly_merged.pop()
    }

    pub(super) fn join(&mut self, a: Type, b: Type) -> Type {
        let objects = match (a.objects.min(b.objects), a.objects.max(b.objects)) {
            (low, high) if low == 0 || low == high => high,
            pair => self.unions.get(&pair).copied().unwrap_or_else(|| self.union(pair)),
        };
        Type { kinds: a.kinds | b.kinds, objects }
    }

    fn union(&mut self, pair: (u32, u32)) -> u32 {
        let mut members: Vec<_> =
            [pair.0, pair.1].iter().flat_map(|&set| self.sets[set as usize].iter().copied()).collect();
        members.sort_unstable_by_key(|id| id.index());
        members.dedup();
        for many in [Object::Array(Origin::Many), Object::Map(Origin::Many)] {
            let (many, Type { kinds, .. }) = self.object(many);
            let is_container =
                |objects: &IdVec<ObjectId, ObjectState>, id: ObjectId| objects[id].alone.kinds == kinds;
            // Once a set has the merged container it takes in every other, so that joining only ever rises.
            if members.contains(&many)
                || members.iter().filter(|&&id| is_container(&self.objects, id)).count() > MOST_CONTAINERS
            {
                for id in
                    members.extract_if(.., |&mut id| is_container(&self.objects, id)).collect::<Vec<_>>()
                {
                    if std::mem::replace(&mut self.objects[id].representative, many) != many {
                        self.newly_merged.push(id);
                    }
                }
                members.insert(members.partition_point(|&id| id < many), many);
            }
        }
        let union = self.set(&members);
        self.unions.insert(pair, union);
        union
    }
}
