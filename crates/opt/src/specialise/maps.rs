//! Reading and writing maps.
//!
//! Finding a key's entry is an operation of its own, and is remembered until something has the effect
//! [`Effects::ENTRIES`]. So `if m.has(k) { m[k] = m[k] + 1 }` searches once. A value is loaded from its entry as
//! from a field, and may be borrowed.

use hako_abi::{Helper, Kinds};
use hako_builtins::MapId;
use hako_infer::{Effects, InstFacts};

use super::split::{Need, Split};
use super::{Builder, Edge};
use crate::graph::{Constant, Operation, Slot, Use};

/// The kinds that a map takes as keys without converting them.
const KEY: Kinds = Kinds::INT.with(Kinds::STRING);

impl Builder<'_> {
    pub(super) fn map_method(
        &mut self,
        split: &mut Split,
        map: Need,
        id: MapId,
        args: &[Use],
        result: Kinds,
        facts: &InstFacts,
    ) {
        let key = || Need { value: args[0], kinds: KEY, valid: Kinds::PLAIN };
        let size = |this: &mut Self, map| this.helper(Helper::MapLength, &[map], Kinds::INT);
        match id {
            MapId::Size => self.case(split, &[map], |this, [map]| size(this, map)),
            MapId::IsEmpty => self.case(split, &[map], |this, [map]| {
                let (size, zero) = (size(this, map), this.int(0));
                this.equal(size, zero)
            }),
            MapId::Has => self.case(split, &[map, key()], |this, [map, key]| this.map_has(map, key)),
            MapId::Get => {
                self.case(split, &[map, key()], |this, [map, key]| this.read_key(map, key, result, facts))
            }
            MapId::GetOr => {
                self.case(split, &[map, key()], |this, [map, key]| this.map_get_or(map, key, args[1], result))
            }
            MapId::Set => {
                self.case(split, &[map, key()], |this, [map, key]| this.write_key(map, key, args[1], facts))
            }
            MapId::Delete => self.case(split, &[map, key()], |this, [map, key]| {
                this.emit(Operation::Helper(Helper::MapDelete), &[map, key], Kinds::BOOL, Effects::ENTRIES)
            }),
            _ => {}
        }
    }

    /// Effects tell places apart by the names of fields. An entry's position, in digits, serves as such a name, which
    /// no real field has. Two keys that have one position in different maps then count as one place, which is safe.
    fn entry_effect(position: u32) -> Effects {
        Effects::field(&position.to_string())
    }

    /// Reads a key that the instruction names. If inference has found its place, that is read as a slot is.
    pub(super) fn read_key(&mut self, map: Use, key: Use, kinds: Kinds, facts: &InstFacts) -> Use {
        match facts.entry {
            Some(entry) if self.known.value(&Operation::MapGet, &[map, key]).is_none() => {
                let changed_by = Self::entry_effect(entry.position) | Effects::ENTRIES;
                let load = Operation::LoadSlot { slot: Slot::OfMap(entry.position), changed_by };
                self.remembered(load, &[map], entry.kinds, changed_by)
            }
            _ => self.map_get(map, key, kinds),
        }
    }

    pub(super) fn write_key(&mut self, map: Use, key: Use, value: Use, facts: &InstFacts) -> Use {
        let Some(entry) = facts.entry else { return self.map_set(map, key, value) };
        self.store_slot(
            map,
            Slot::OfMap(entry.position),
            value,
            entry.kinds,
            Self::entry_effect(entry.position),
        )
    }

    fn map_entry(&mut self, map: Use, key: Use) -> Use {
        self.remembered(Operation::MapFind, &[map, key], Kinds::INT, Effects::ENTRIES)
    }

    pub(super) fn map_has(&mut self, map: Use, key: Use) -> Use {
        let entry = self.map_entry(map, key);
        self.emit(Operation::MapHas, &[map, entry], Kinds::BOOL, Effects::NONE)
    }

    /// An absent key gives null, so `kinds` must include that unless the key is known to be there.
    pub(super) fn map_get(&mut self, map: Use, key: Use, kinds: Kinds) -> Use {
        if let Some(value) = self.known.value(&Operation::MapGet, &[map, key]) {
            return self.known.refined(value).within(kinds);
        }
        let entry = self.map_entry(map, key);
        let value = self.emit(Operation::MapGet, &[map, entry], kinds, Effects::NONE);
        self.remember_map_value(map, key, value);
        value
    }

    /// The value is remembered under its key and not its entry, so that reading it again needs no search.
    pub(super) fn remember_map_value(&mut self, map: Use, key: Use, value: Use) {
        self.remember(Operation::MapGet, &[map, key], value, Effects::ENTRIES | Effects::ENTRY_VALUES);
    }

    pub(super) fn map_set(&mut self, map: Use, key: Use, value: Use) -> Use {
        let is_name = self.as_constant(key).is_some_and(Constant::is_name);
        if is_name && self.add_to_new_map(map, key, value) {
            // That has stored it.
        } else if is_name || self.known.value(&Operation::MapFind, &[map, key]).is_some() {
            let entry = self.map_entry(map, key);
            self.emit(Operation::MapSet, &[map, key, value, entry], Kinds::NULL, Effects::ENTRIES);
        } else {
            self.emit(Operation::Helper(Helper::MapSet), &[map, key, value], Kinds::NULL, Effects::ENTRIES);
        }
        self.remember_map_value(map, key, value);
        self.null()
    }

    fn map_get_or(&mut self, map: Use, key: Use, default: Use, result: Kinds) -> Use {
        let has_key = self.map_has(map, key);
        let ways = self.branch_on_truth(has_key);
        self.choose(ways, |this| this.map_get(map, key, result), |_| default)
    }

    /// Reads a field that the box of a live instance does not declare.
    pub(super) fn get_side_field(&mut self, instance: Use, name: Use, kinds: Kinds) -> Use {
        let (fields, ways) = self.side_storage(instance);
        self.choose(ways, |this| this.map_get(fields, name, kinds), Self::null)
    }

    pub(super) fn set_side_field(&mut self, instance: Use, name: Use, value: Use) -> Use {
        let (fields, ways) = self.side_storage(instance);
        let add_first = |this: &mut Self| {
            let helper = Operation::Helper(Helper::SetDynamicField);
            this.emit(helper, &[instance, name, value], Kinds::NULL, Effects::ENTRIES)
        };
        self.choose(ways, |this| this.map_set(fields, name, value), add_first)
    }

    /// `getField(name)`, or with a value `setField`, on a live instance. A field that it has without a slot is found
    /// in its map, since no member has that name. Any other is left to `by_runtime`.
    pub(super) fn field_by_text(
        &mut self,
        instance: Use,
        name: Use,
        value: Option<Use>,
        result: Kinds,
        by_runtime: impl FnOnce(&mut Self) -> Use,
    ) -> Use {
        let [is_text, is_no_text] = self.branch_on_kinds(name, Kinds::STRING, true);
        self.resume(is_text);
        let (name, (fields, [has_map, has_none])) = (name.within(Kinds::STRING), self.side_storage(instance));
        self.resume(has_map);
        let has_field = self.map_has(fields, name);
        let [is_there, is_absent] = self.branch_on_truth(has_field);
        self.resume(is_there);
        let found = match value {
            Some(value) => self.map_set(fields, name, value),
            None => self.map_get(fields, name, result),
        };
        let mut ends = Vec::from_iter(self.take_edge([found]));
        self.join([is_no_text, has_none, is_absent].into_iter().flatten().collect());
        let other = by_runtime(self);
        ends.extend(self.take_edge([other]));
        self.join_value(ends)
    }

    /// The map of an instance's fields without a slot, and the paths on which it has one and has none.
    fn side_storage(&mut self, instance: Use) -> (Use, [Option<Edge>; 2]) {
        let fields = self.emit(Operation::SideStorage, &[instance], Kinds::MAP | Kinds::NULL, Effects::NONE);
        (fields.within(Kinds::MAP), self.branch_on_kinds(fields, Kinds::MAP, false))
    }
}
