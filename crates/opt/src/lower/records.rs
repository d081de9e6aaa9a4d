//! Loading and storing whole values, in slots, globals and elements, and allocating records.

use hako_abi::{Helper, Kinds, Link, Repr, Tag, context, layout};
use hako_base::ItemRef;
use hako_lir::{Address, BinaryOpcode, Operand, Region, Relation, Type, Width};

use super::Lowerer;
use super::emit::{at, test};
use super::values::Held;
use crate::graph::{Constant, Slot, Use};

/// Where a value is in memory: its tag, followed by its payload.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) base: Operand,
    pub(super) offset: usize,
    pub(super) region: Region,
}

impl Place {
    fn tag(self) -> Address {
        at(self.base, self.offset, Width::Word, self.region)
    }

    fn payload(self) -> Address {
        at(self.base, self.offset + size_of::<Tag>(), Width::Word, self.region)
    }
}

pub(super) fn slot(base: Operand, slot: Slot) -> Place {
    match slot {
        Slot::OfRecord(index) => {
            let offset = layout::RECORD_SLOTS + index as usize * layout::VALUE_SIZE;
            Place { base, offset, region: Region::Slot(index) }
        }
        Slot::OfMap(position) => {
            let entry = layout::MAP_ROOM + position as usize * layout::ENTRY_SIZE;
            Place { base, offset: entry + layout::VALUE_SIZE, region: Region::FixedEntry }
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn global(&mut self, global: &ItemRef) -> Place {
        Place { base: self.link(Link::Global(global.clone())), offset: 0, region: Region::Global }
    }

    /// Loads the value at a place, without taking a reference to it. If its tag is not needed, `tidy` drops
    /// that load.
    pub(super) fn peek(&mut self, place: Place, kinds: Kinds) -> Held {
        let tag = self.read(place.tag());
        let payload =
            self.read_as(if kinds == Kinds::FLOAT { Type::Float } else { Type::Word }, place.payload());
        self.trusted(tag, payload, kinds)
    }

    /// Loads the current instruction's result.
    pub(super) fn load(&mut self, place: Place, result: Held) {
        self.load_narrower(place, result.kinds, result);
    }

    /// Like [`Self::load`], where the place is known to hold only `kinds`, which may be fewer than the
    /// result's.
    pub(super) fn load_narrower(&mut self, place: Place, kinds: Kinds, result: Held) {
        let value = self.peek(place, kinds);
        self.share(value, result);
    }

    /// Makes a value that something else holds the current instruction's result.
    pub(super) fn share(&mut self, value: Held, result: Held) {
        if self.is_result_owned() {
            self.retain(value);
        }
        self.assign(result, value);
    }

    /// Writes a value to a place that holds none yet.
    pub(super) fn initialise(&mut self, place: Place, value: Held) {
        let tag = self.tag(value);
        self.write(place.tag(), tag);
        self.write(place.payload(), value.payload);
    }

    /// Stores the operand that the current instruction consumes.
    pub(super) fn replace(&mut self, place: Place, value: Held, old: Kinds) {
        self.hand_over_operands();
        self.overwrite(place, value, old);
    }

    /// Writes a value in place of one with the kinds `old`, and releases that one.
    pub(super) fn overwrite(&mut self, place: Place, value: Held, old: Kinds) {
        let previous = self.peek(place, old);
        if old == value.kinds && matches!(old.repr(), Repr::Exact(_)) {
            self.write(place.payload(), value.payload);
        } else {
            self.initialise(place, value);
        }
        self.release(previous);
    }

    pub(super) fn record(
        &mut self,
        tag: Tag,
        id: &Constant,
        detail: &Constant,
        slots: &[Held],
        result: Held,
    ) {
        self.allocate(layout::RECORD_SLOTS + slots.len() * layout::VALUE_SIZE, Region::RecordId, result);
        self.hand_over_operands();
        let record = result.payload;
        self.write(at(record, 0, Width::Word, Region::Count), layout::header(tag, slots.len() as u16) as i64);
        for (offset, number) in [(layout::RECORD_ID, id), (layout::RECORD_DETAIL, detail)] {
            let number = self.constant(number);
            self.write(at(record, offset, Width::Int32, Region::RecordId), number);
        }
        for (&value, index) in slots.iter().zip(0..) {
            self.initialise(slot(record, Slot::OfRecord(index)), value);
        }
    }

    /// `instance.is(name)`. The runtime is asked once for each class, and the code notes its answer in a table.
    pub(super) fn has_type(&mut self, instance: Held, name: Use, result: Held) {
        let Some(Constant::String(text)) = &self.graph.nodes[name.node].constant else {
            unreachable!("the name is a constant")
        };
        let (table, class) = (self.link(Link::TypeAnswers(text.clone())), self.record_id(instance));
        let index = self.binary(BinaryOpcode::And, class, layout::TYPE_ANSWERS as i64 - 1);
        let offset = self.binary(BinaryOpcode::ShiftLeft, index, 3);
        let note = at(self.binary(BinaryOpcode::Add, table, offset), 0, Width::Word, Region::Hint);
        // A note is the class, then a bit that is always set, and then the answer.
        let shifted = self.binary(BinaryOpcode::ShiftLeft, class, 2);
        let says_no = self.binary(BinaryOpcode::Or, shifted, 2);
        let from_note = |this: &mut Self, unknown| {
            let noted = this.read(note);
            let answer = this.binary(BinaryOpcode::Xor, noted, says_no);
            this.require(test(answer, Relation::BelowOrEqual, 1), unknown);
            this.set_word(result, answer);
        };
        self.either(true, from_note, |this| {
            let name = this.held(name);
            this.call_helper_into(Helper::IsType, &[instance, name], result);
            let noted = this.binary(BinaryOpcode::Or, says_no, result.payload);
            this.write(note, noted);
        });
    }

    /// `second_word` is the region in which the caller is about to write the word after the header.
    pub(super) fn allocate(&mut self, size: usize, second_word: Region, result: Held) {
        let from_runtime = |this: &mut Self| {
            let (tag, address) = this.call_helper(Helper::Allocate, &[Held::int(size as i64)]);
            this.leave_if_failed(tag);
            this.set_word(result, address);
        };
        if size > layout::MAX_SMALL {
            return from_runtime(self);
        }
        let from_free_list = |this: &mut Self, empty| {
            let lists = this.read(at(Operand::Context, context::FREE_LISTS, Width::Word, Region::Constant));
            let list =
                at(lists, size.div_ceil(layout::GRAIN) * size_of::<usize>(), Width::Word, Region::FreeList);
            let cell = this.read(list);
            this.require(test(cell, Relation::NotEqual, 0), empty);
            // The pointer to the next free cell lies in that word. The load takes its region, so that no
            // emitter moves it after the store.
            let next = this.read(at(cell, layout::FREE_NEXT, Width::Word, second_word));
            this.write(list, next);
            this.set_word(result, cell);
        };
        self.shortcut(true, from_free_list, from_runtime);
    }
}
