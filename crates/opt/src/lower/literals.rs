//! Allocating an array or a map together with its contents.

use hako_abi::{ElementKind, Tag, layout};
use hako_lir::{BinaryOpcode, Operand, Region, Width};

use super::Lowerer;
use super::emit::at;
use super::records::Place;
use super::values::Held;

impl Lowerer<'_> {
    pub(super) fn array_literal(
        &mut self,
        storage: ElementKind,
        capacity: usize,
        items: &[Held],
        result: Held,
    ) {
        let room_bytes = capacity * storage.size();
        self.allocate(layout::ARRAY_ROOM + room_bytes, Region::ArrayHead, result);
        self.hand_over_operands();
        let array = result.payload;

        // The header is written in halves, since the count and the element kind are read in different regions.
        let header = layout::header(Tag::Array, storage as u16) as i64;
        self.write(at(array, layout::COUNT, Width::Int32, Region::Count), 1);
        self.write(at(array, layout::KIND, Width::Int32, Region::ArrayHead), header >> (8 * layout::KIND));
        let head = |offset| at(array, offset, Width::Word, Region::ArrayHead);
        for (offset, number) in [
            (layout::ARRAY_LEN, items.len()),
            (layout::ARRAY_CAPACITY, capacity),
            (layout::ARRAY_GAP, 0),
            (layout::ARRAY_ROOM_BYTES, room_bytes),
        ] {
            self.write(head(offset), number as i64);
        }
        let data = self.binary(BinaryOpcode::Add, array, layout::ARRAY_ROOM as i64);
        self.write(head(layout::ARRAY_DATA), data);

        for (index, &item) in items.iter().enumerate() {
            let offset = layout::ARRAY_ROOM + index * storage.size();
            let region = if storage == ElementKind::Any { Region::Element } else { Region::Unboxed };
            match storage {
                ElementKind::Any => self.initialise(Place { base: array, offset, region }, item),
                ElementKind::Bool => self.write(at(array, offset, Width::Byte, region), item.payload),
                _ => self.write(at(array, offset, Width::Word, region), item.payload),
            }
        }
    }

    /// `entries` are keys and values in turn.
    pub(super) fn map_literal(&mut self, room: usize, entries: &[Held], result: Held) {
        self.allocate(layout::MAP_ROOM + room * layout::ENTRY_SIZE, Region::Map, result);
        let map = result.payload;
        self.write(at(map, 0, Width::Word, Region::Count), layout::header(Tag::Map, room as u16) as i64);
        let list = self.binary(BinaryOpcode::Add, map, layout::MAP_ROOM as i64);
        self.write(at(map, layout::MAP_ENTRIES, Width::Word, Region::Map), list);
        self.write(at(map, layout::MAP_HASHED, Width::Word, Region::Map), 0);
        self.map_append(map, 0, entries);
    }

    /// Writes names and their values into a map's own room, after the names that are `listed` there.
    pub(super) fn map_append(&mut self, map: Operand, listed: usize, entries: &[Held]) {
        self.hand_over_operands();
        let (head, all) = (|offset| at(map, offset, Width::Int32, Region::Map), listed + entries.len() / 2);
        self.write(head(layout::MAP_NAMED_BYTES), (all * layout::ENTRY_SIZE) as i64);
        self.write(head(layout::MAP_LISTED), all as i64);
        for (index, &value) in entries.iter().enumerate() {
            let offset = layout::MAP_ROOM + listed * layout::ENTRY_SIZE + index * layout::VALUE_SIZE;
            self.initialise(Place { base: map, offset, region: Region::Map }, value);
        }
    }
}
