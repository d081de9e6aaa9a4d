//! Types: the kinds that a value may have, and the abstract objects that it may be.

use std::sync::Arc;

use hako_abi::Kinds;
use hako_base::{IdVec, ItemRef, Text, Variant, define_id};
use hako_builtins::Owner;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::classes::ClassId;
use crate::tasks::TaskId;

define_id!(ObjectId, "object");

/// How many objects of a kind one type tells apart. With more, they are *widened*: the type has
/// [`Object::Many`] in their place. So a type can grow only a bounded number of times.
const MOST_OBJECTS: [(Kinds, usize); 5] =
    [(Kinds::ARRAY, 12), (Kinds::MAP, 12), (Kinds::INSTANCE, 32), (Kinds::CLOSURE, 32), (Kinds::ENUM, 32)];

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Type {
    pub(crate) kinds: Kinds,
    /// Whether it may also be anything else. Only when [one file](crate::one_file) is solved can that be so.
    pub(crate) is_open: bool,
    /// An index into `Types::sets`.
    pub(crate) objects: u32,
}

impl Type {
    /// The type of an expression that gives no value, or has not been seen to give one yet.
    pub(crate) const NEVER: Type = Type::plain(Kinds::NONE);
    pub(crate) const NULL: Type = Type::plain(Kinds::NULL);
    pub(crate) const BOOL: Type = Type::plain(Kinds::BOOL);
    pub(crate) const STRING: Type = Type::plain(Kinds::STRING);
    /// A value of which nothing is known.
    pub(crate) const OPEN: Type = Type::NEVER.opened();

    /// For kinds that have no abstract objects.
    pub(crate) const fn plain(kinds: Kinds) -> Type {
        Type { kinds, is_open: false, objects: 0 }
    }

    pub(crate) const fn opened(self) -> Type {
        Type { is_open: true, ..self }
    }

    pub(crate) fn known_part(self) -> Type {
        Type { is_open: false, ..self }
    }

    pub(crate) fn open_part(self) -> Type {
        Type { is_open: self.is_open, ..Type::NEVER }
    }

    /// Its kinds, or all if it is open.
    pub(crate) fn possible_kinds(self) -> Kinds {
        if self.is_open { Kinds::ANY } else { self.kinds }
    }

    pub(crate) fn or_null(self) -> Type {
        Type { kinds: self.kinds | Kinds::NULL, ..self }
    }
}

/// An abstract object, which stands for any number of objects at run time.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Object {
    /// Those that `new` makes with one [combination](crate::copies) of argument kinds.
    Instance {
        class: ClassId,
        combination: u8,
    },
    SharedInstance(ClassId),
    Array(Origin),
    Map(Origin),
    Cell(Origin),
    Closure(TaskId),
    /// `o.name` read as a value.
    BoundMethod(Text),
    Variant(Variant),
    Library(Owner),
    /// In [one file](crate::one_file): a value of this enum that comes from outside.
    AnyVariant(ItemRef),
    /// In one file: the `Ok` Results that a routine makes, or gets from outside.
    Success(TaskId),
    /// Any object of this kind that has been widened, anywhere in the program. Those are its *members*.
    Many(Kinds),
}

/// The step that makes a container.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    pub(crate) task: TaskId,
    pub(crate) site: u32,
    /// Inside how many other new containers a built-in makes it.
    pub(crate) depth: u32,
}

impl Object {
    /// The box of an instance.
    pub(crate) fn class(&self) -> Option<ClassId> {
        match *self {
            Object::Instance { class, .. } | Object::SharedInstance(class) => Some(class),
            _ => None,
        }
    }

    fn kinds(&self) -> Kinds {
        match self {
            Object::Instance { .. } | Object::SharedInstance(_) => Kinds::INSTANCE,
            Object::Array(_) => Kinds::ARRAY,
            Object::Map(_) => Kinds::MAP,
            Object::Cell(_) => Kinds::CELL,
            Object::Closure(_) | Object::BoundMethod(_) => Kinds::CLOSURE,
            Object::Variant(_) | Object::AnyVariant(_) => Kinds::ENUM,
            Object::Library(_) | Object::Success(_) => Kinds::LIBRARY,
            Object::Many(kinds) => *kinds,
        }
    }
}

struct ObjectState {
    object: Object,
    /// The type that is only this object.
    alone: Type,
    /// Itself, or the `Many` that it is a member of.
    representative: ObjectId,
}

pub(crate) type Objects = SmallVec<[ObjectId; 4]>;

/// All objects and all sets of them, each stored once.
pub(crate) struct Types {
    objects: IdVec<ObjectId, ObjectState>,
    object_ids: FxHashMap<Object, ObjectId>,
    /// Each is sorted. The first is empty.
    sets: Vec<Arc<[ObjectId]>>,
    set_ids: FxHashMap<Arc<[ObjectId]>, u32>,
    unions: FxHashMap<(u32, u32), u32>,
    /// The objects that have become members of a `Many`, and that the solver has not yet been told of.
    newly_widened: Vec<ObjectId>,
}

impl Default for Types {
    fn default() -> Types {
        let (objects, object_ids, sets, set_ids, unions, newly_widened) = Default::default();
        let mut types = Types { objects, object_ids, sets, set_ids, unions, newly_widened };
        types.set(&[]);
        types
    }
}

impl Types {
    fn set(&mut self, members: &[ObjectId]) -> u32 {
        if let Some(&known) = self.set_ids.get(members) {
            return known;
        }
        let (id, set) = (self.sets.len() as u32, Arc::<[ObjectId]>::from(members));
        self.sets.push(set.clone());
        self.set_ids.insert(set, id);
        id
    }

    /// The object's id, and the type that is only that object.
    pub(crate) fn object(&mut self, object: Object) -> (ObjectId, Type) {
        if let Some(&known) = self.object_ids.get(&object) {
            return (known, self.alone(known));
        }
        let id = self.objects.next_id();
        let alone = Type { objects: self.set(&[id]), ..Type::plain(object.kinds()) };
        self.object_ids.insert(object.clone(), id);
        self.objects.push(ObjectState { object, alone, representative: id });
        (id, alone)
    }

    pub(crate) fn get(&self, id: ObjectId) -> &Object {
        &self.objects[id].object
    }

    pub(crate) fn alone(&self, id: ObjectId) -> Type {
        self.objects[id].alone
    }

    /// The type's objects of these kinds.
    pub(crate) fn objects(&self, of: Type, kinds: Kinds) -> Objects {
        if !of.kinds.may_be(kinds) {
            return Objects::new();
        }
        self.sets[of.objects as usize].iter().copied().filter(|&id| self.alone(id).kinds.is(kinds)).collect()
    }

    /// The type's one object of these kinds, if it has exactly one.
    pub(crate) fn only_object(&self, of: Type, kinds: Kinds) -> Option<&Object> {
        match self.objects(of, kinds)[..] {
            [only] => Some(self.get(only)),
            _ => None,
        }
    }

    /// The part of the type that has these kinds.
    pub(crate) fn filter(&mut self, of: Type, kinds: Kinds) -> Type {
        if of.kinds.is(kinds) {
            return of;
        }
        Type { kinds: of.kinds & kinds, objects: self.set(&self.objects(of, kinds)), ..of }
    }

    /// The object whose contents stand for this one's: itself, or the `Many` that it is a member of.
    pub(crate) fn representative(&self, id: ObjectId) -> ObjectId {
        self.objects[id].representative
    }

    pub(crate) fn take_widened(&mut self) -> Option<ObjectId> {
        self.newly_widened.pop()
    }

    pub(crate) fn join(&mut self, a: Type, b: Type) -> Type {
        let objects = match (a.objects.min(b.objects), a.objects.max(b.objects)) {
            (low, high) if low == 0 || low == high => high,
            pair => self.unions.get(&pair).copied().unwrap_or_else(|| self.union(pair)),
        };
        Type { kinds: a.kinds | b.kinds, is_open: a.is_open | b.is_open, objects }
    }

    fn union(&mut self, (first, second): (u32, u32)) -> u32 {
        let mut objects = [&self.sets[first as usize][..], &self.sets[second as usize]].concat();
        objects.sort();
        objects.dedup();
        for (kinds, most) in MOST_OBJECTS {
            self.widen(&mut objects, kinds, most);
        }
        let union = self.set(&objects);
        self.unions.insert((first, second), union);
        union
    }

    /// Puts `Many` in place of the objects of one kind, if they are too many. A set that has it already takes
    /// in every other, so that joining only ever rises.
    fn widen(&mut self, objects: &mut Vec<ObjectId>, kinds: Kinds, most: usize) {
        let of_kind: Objects = objects.iter().copied().filter(|&id| self.alone(id).kinds == kinds).collect();
        let has_many = of_kind.iter().any(|&id| matches!(self.get(id), Object::Many(_)));
        if !has_many && of_kind.len() <= most {
            return;
        }
        let (many, _) = self.object(Object::Many(kinds));
        for id in of_kind {
            if std::mem::replace(&mut self.objects[id].representative, many) != many {
                self.newly_widened.push(id);
            }
        }
        objects.retain(|&id| self.alone(id).kinds != kinds);
        objects.insert(objects.partition_point(|&id| id < many), many);
    }
}
