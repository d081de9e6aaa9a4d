//! Maps that keep the keys of their literal.
//!
//! A literal such as `{ x: 1, y: 2 }` mostly stands for a record. Its *layout* is the list of its keys. Unless a step
//! may add a key to such a map or remove one, and so *reshape* it, each key stays in its place. Reading it then
//! never gives null for an absent key, and needs no search.

use hako_abi::{Kinds, layout};
use hako_base::Text;
use rustc_hash::FxHashMap;

use crate::facts::FixedEntry;
use crate::places::Place;
use crate::solver::Solver;
use crate::types::{Object, ObjectId, Type};

/// The depth in the origin of a literal's map. No built-in makes a map so deep, so none shares the object.
const OF_LITERAL: u32 = u32::MAX;

pub(crate) type Layouts = FxHashMap<ObjectId, Vec<Text>>;

impl Solver<'_> {
    /// The map that the current step makes. A key that is no constant is `None`.
    pub(crate) fn literal_map<'k>(&mut self, keys: impl Iterator<Item = Option<&'k Text>>) -> Type {
        let (object, map) = self.container(Object::Map, OF_LITERAL);
        let keys = keys.map(Option::<&Text>::cloned).collect::<Option<Vec<Text>>>().unwrap_or_default();
        let has_own_place =
            |(index, key): (usize, &Text)| layout::is_name(key) && !keys[..index].contains(key);
        let is_regular = keys.len() <= layout::MAX_ROOM_ENTRIES && keys.iter().enumerate().all(has_own_place);
        // After an edit, the object may stand for another literal.
        let is_same = *self.layouts.entry(object).or_insert_with(|| keys.clone()) == keys;
        if !is_regular || !is_same {
            self.write(Place::Reshaped(object), Type::BOOL);
        }
        map
    }

    /// Notes that the current step stores under this key, or without one, that it may add or remove any.
    pub(crate) fn may_reshape(&mut self, maps: Type, key: Option<&Text>) {
        for map in self.types.objects(maps, Kinds::MAP) {
            if self.layouts.get(&map).is_some_and(|keys| key.is_none_or(|key| !keys.contains(key))) {
                self.write(Place::Reshaped(map), Type::BOOL);
            }
        }
    }

    fn position_of(&mut self, map: ObjectId, key: &Text) -> Option<u32> {
        let position = self.layouts.get(&map)?.iter().position(|known| known == key)?;
        (self.read(Place::Reshaped(map)) == Type::NEVER).then_some(position as u32)
    }

    /// Whether each of the maps has the key for all of its life. If they all have it in one place, that is recorded.
    pub(crate) fn always_has(&mut self, maps: Type, key: &Text) -> bool {
        // Code in other files may remove it.
        if self.is_one_file() {
            return false;
        }
        let objects = self.types.objects(maps, Kinds::MAP);
        let positions: Option<Vec<u32>> = objects.into_iter().map(|map| self.position_of(map, key)).collect();
        let Some(positions) = positions else { return false };
        if self.wants_details
            && let [position, others @ ..] = &positions[..]
            && others.iter().all(|other| other == position)
        {
            let kinds = self.values_under(maps, Some(key)).kinds;
            self.facts.entry = Some(FixedEntry { position: *position, kinds });
        }
        true
    }
}
