//! Allocating an array or a map together with its contents.

use hako_abi::{ElementKind, Tag, layout};
use hako_lir::{BinaryOpcode, Region, Width};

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
    pub(super) fn map_literal(&mut self, entries: &[Held], result: Held) {
        let listed = entries.len() / 2;
        let room = if listed == 0 { layout::EMPTY_MAP_ROOM } else { listed };
        self.allocate(layout::MAP_ROOM + room * layout::ENTRY_SIZE, Region::Map, result);
        self.hand_over_operands();
        let map = result.payload;

        self.write(at(map, 0, Width::Word, Region::Count), layout::header(Tag::Map, room as u16) as i64);
        let head = |offset, width| at(map, offset, width, Region::Map);
        self.write(head(layout::MAP_NAMED_BYTES, Width::Int32), (listed * layout::ENTRY_SIZE) as i64);
        self.write(head(layout::MAP_LISTED, Width::Int32), listed as i64);
        let list = self.binary(BinaryOpcode::Add, map, layout::MAP_ROOM as i64);
        self.write(head(layout::MAP_ENTRIES, Width::Word), list);
        self.write(head(layout::MAP_HASHED, Width::Word), 0);

        for (index, &value) in entries.iter().enumerate() {
            let offset = layout::MAP_ROOM + index * layout::VALUE_SIZE;
            self.initialise(Place { base: map, offset, region: Region::Map }, value);
        }
    }
}
