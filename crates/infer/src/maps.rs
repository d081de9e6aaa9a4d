//! What maps hold, key by key.
//!
//! `{ name: "Ada", age: 36 }` stands for a record. If all its values had one type, `person.age + 1` could be a
//! join of Strings. So what is stored under a constant key has a place of its own, as a field has:
//!
//! | Place | Holds what is stored under | Is read with |
//! |---|---|---|
//! | `Field` | one constant key | that key |
//! | `UnderConstantKeys` | any constant key | a computed key |
//! | `Contents` | a computed key, which could be any | every key |
//!
//! A map that has been widened has only `Contents`.

use hako_abi::Kinds;
use hako_base::Text;

use crate::facts::Effects;
use crate::places::Place;
use crate::solver::Solver;
use crate::types::{Object, ObjectId, Type};

impl Solver<'_> {
    fn keeps_keys_apart(&self, map: ObjectId) -> bool {
        matches!(self.types.get(map), Object::Map(_)) && self.types.representative(map) == map
    }

    /// The places that may hold a value of these maps. `key` is `None` if it is not a constant.
    pub(crate) fn places_under(&self, maps: Type, key: Option<&Text>) -> Vec<Place> {
        let mut places = Vec::new();
        for map in self.types.objects(maps, Kinds::MAP) {
            places.push(Place::Contents(map));
            if self.keeps_keys_apart(map) {
                places.push(key.map_or(Place::UnderConstantKeys(map), |key| Place::Field(map, key.clone())));
            }
        }
        places
    }

    pub(crate) fn values_under(&mut self, maps: Type, key: Option<&Text>) -> Type {
        let mut all = self.unseen();
        for place in self.places_under(maps, key) {
            let held = self.read(place);
            all = self.join(all, held);
        }
        all
    }

    /// What reading the key gives, which is null where it is absent.
    pub(crate) fn look_up(&mut self, maps: Type, key: &Text) -> Type {
        let values = self.values_under(maps, Some(key));
        if self.always_has(maps, key) { values } else { values.or_null() }
    }

    pub(crate) fn store_under(&mut self, maps: Type, key: Option<&Text>, value: Type) {
        if maps.kinds.may_be(Kinds::MAP) {
            self.overwrites(Effects::ENTRIES);
        }
        self.may_reshape(maps, key);
        self.put_under(maps, key, value);
        if let Some(key) = key.filter(|_| self.wants_details) {
            self.always_has(maps, key);
        }
    }

    /// As [`Self::store_under`], for a new map, in which nothing is overwritten.
    pub(crate) fn put_under(&mut self, maps: Type, key: Option<&Text>, value: Type) {
        for map in self.types.objects(maps, Kinds::MAP) {
            match key.filter(|_| self.keeps_keys_apart(map)) {
                Some(key) => {
                    self.write(Place::UnderConstantKeys(map), value);
                    self.write(Place::Field(map, key.clone()), value);
                }
                None => self.write(Place::Contents(map), value),
            }
        }
    }
}
