//! Reading and writing the values of maps.
//!
//! A map that stands for a record is a short list of entries, and maps from one literal have each key at the same
//! position. So an access with a constant key has a *hint*: a word that holds the offset at which the key was
//! last found. The code checks that one entry. All searching, and setting the hint, is left to the runtime.

use hako_abi::{Helper, Kinds, Link, Tag, layout};
use hako_lir::{BinaryOpcode, Region, Relation, Test, Width};

use super::Lowerer;
use super::emit::{at, test};
use super::records::Place;
use super::values::Held;
use crate::graph::{Constant, Use};

pub(super) fn value_in(entry: Held) -> Place {
    Place { base: entry.payload, offset: layout::VALUE_SIZE, region: Region::Map }
}

impl Lowerer<'_> {
    pub(super) fn map_find(&mut self, map: Held, key: Use, result: Held) {
        let is_name = self.graph.nodes[key.node].constant.as_ref().is_some_and(Constant::is_name);
        let key = self.held(key);
        if !is_name || self.is_rare() {
            let (_, entry) = self.call_helper(Helper::MapFind, &[map, key]);
            return self.set_word(result, entry);
        }
        // Any number will do that no other hint of the routine has.
        let number = self.function.links.len();
        let hint = self.link(Link::Hint(self.graph.sources[0].clone(), number as u32));
        let by_hint = |this: &mut Self, otherwise| {
            let offset = this.read(at(hint, 0, Width::Word, Region::Hint));
            let named_bytes = this.read(at(map.payload, layout::MAP_NAMED_BYTES, Width::Int32, Region::Map));
            this.require(test(offset, Relation::Below, named_bytes), otherwise);
            let list = this.read(at(map.payload, layout::MAP_ENTRIES, Width::Word, Region::Map));
            let entry = this.binary(BinaryOpcode::Add, list, offset);
            let found = this.read(at(entry, size_of::<Tag>(), Width::Word, Region::Map));
            this.require(test(found, Relation::Equal, key.payload), otherwise);
            this.set_word(result, entry);
        };
        self.either(true, by_hint, |this| {
            let (_, entry) = this.call_helper(Helper::MapFindName, &[map, key, Held::int(hint)]);
            this.set_word(result, entry);
        });
    }

    /// Only the entry that stands for an absent key has null as its key.
    pub(super) fn has_key(&mut self, entry: Held) -> Test {
        let key_tag = self.read(at(entry.payload, 0, Width::Word, Region::Map));
        test(key_tag, Relation::NotEqual, Tag::Null as i64)
    }

    pub(super) fn map_set(&mut self, map: Held, key: Held, value: Held, entry: Held) {
        self.hand_over_operands();
        if self.is_rare() {
            return self.call_helper_into(Helper::MapSet, &[map, key, value], Held::NULL);
        }
        let in_place = |this: &mut Self, absent| {
            let has_key = this.has_key(entry);
            this.require(has_key, absent);
            this.overwrite(value_in(entry), value, Kinds::ANY);
        };
        self.either(false, in_place, |this| {
            this.call_helper_into(Helper::MapAdd, &[map, key, value], Held::NULL)
        });
    }

    pub(super) fn side_storage(&mut self, instance: Held, result: Held) {
        let from_table = |this: &mut Self, none| {
            let position =
                this.read(at(instance.payload, layout::RECORD_DETAIL, Width::Int32, Region::RecordId));
            this.require(test(position, Relation::NotEqual, 0), none);
            let table = this.link(Link::SideStorage);
            let first = this.read(at(table, 0, Width::Word, Region::Map));
            let index = this.binary(BinaryOpcode::Subtract, position, 1);
            let offset = this.binary(BinaryOpcode::ShiftLeft, index, i64::from(layout::VALUE_SIZE.ilog2()));
            let base = this.binary(BinaryOpcode::Add, first, offset);
            this.load_narrower(Place { base, offset: 0, region: Region::Map }, Kinds::MAP, result);
        };
        self.either(false, from_table, |this| this.assign(result, Held::NULL));
    }
}
