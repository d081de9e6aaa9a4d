//! `s = s + ch` without a call, for a loop whose facts say that it appends.
//!
//! Only the usual case is here: one ASCII character, added to a string that nothing else holds and that has room.
//! The runtime does the rest, and so decides alone how strings grow and change their form.

use hako_abi::{Helper, layout, short_string};
use hako_lir::{Address, BinaryOpcode, Label, Operand, Region, Relation, Width};

use super::Lowerer;
use super::emit::{at, test};
use super::strings::{BYTES_SHIFT, FIRST_BYTE_SHIFT, MARK, ONE_ASCII_CHARACTER};
use super::values::Held;

fn part(object: Operand, offset: usize, width: Width) -> Address {
    at(object, offset, width, Region::GrowingText)
}

impl Lowerer<'_> {
    pub(super) fn append_character(&mut self, string: Held, tail: Held, result: Held) {
        self.hand_over_operands();
        let in_place = |this: &mut Self, otherwise| {
            let low_byte = this.binary(BinaryOpcode::And, tail.payload, 0xff);
            this.require(test(low_byte, Relation::Equal, ONE_ASCII_CHARACTER), otherwise);
            let byte = this.binary(BinaryOpcode::ShiftRightUnsigned, tail.payload, FIRST_BYTE_SHIFT);
            let to_long = |this: &mut Self, short| {
                let is_long = this.is_long(string);
                this.require(is_long, short);
                this.append_to_long(string.payload, byte, otherwise);
                this.set_word(result, string.payload);
            };
            this.either(false, to_long, |this| {
                let longer = this.append_to_short(string, byte, otherwise);
                this.set_word(result, longer);
            });
        };
        // This is no rare case: every string takes it a few times, and a loop may add whole words.
        self.shortcut(false, in_place, |this| this.call_helper_into(Helper::Append, &[string, tail], result));
    }

    fn append_to_short(&mut self, string: Held, byte: Operand, otherwise: Label) -> Operand {
        let bytes = self.short_length(string, BYTES_SHIFT);
        self.require(test(bytes, Relation::Below, short_string::MAX_BYTES as i64), otherwise);
        let used_bits = self.binary(BinaryOpcode::ShiftLeft, bytes, 3);
        let place = self.binary(BinaryOpcode::Subtract, FIRST_BYTE_SHIFT, used_bits);
        let placed = self.binary(BinaryOpcode::ShiftLeft, byte, place);
        let filled = self.binary(BinaryOpcode::Or, string.payload, placed);
        // This adds 1 to both lengths.
        self.binary(BinaryOpcode::Add, filled, ONE_ASCII_CHARACTER - MARK)
    }

    fn append_to_long(&mut self, string: Operand, byte: Operand, otherwise: Label) {
        let count = self.read(at(string, layout::COUNT, Width::Int32, Region::Count));
        self.require(test(count, Relation::Equal, 1), otherwise);
        let bytes = self.read(part(string, layout::STRING_BYTE_LEN, Width::Int32));
        let data = self.read(part(string, layout::STRING_DATA, Width::Word));
        let end = self.binary(BinaryOpcode::Add, data, bytes);
        let capacity = self.read(part(string, layout::STRING_CAPACITY, Width::Int32));
        self.when(test(capacity, Relation::BelowOrEqual, bytes), |this| {
            this.require(test(capacity, Relation::Equal, 0), otherwise);
            this.extend_buffer(string, end, otherwise);
        });

        self.write(part(end, 0, Width::Byte), byte);
        for offset in [layout::STRING_BYTE_LEN, layout::STRING_CHAR_LEN] {
            let length = self.read(part(string, offset, Width::Int32));
            let longer = self.binary(BinaryOpcode::Add, length, 1);
            self.write(part(string, offset, Width::Int32), longer);
        }
        self.write(part(string, layout::STRING_HASH, Width::Int32), 0);
    }

    /// Takes the byte at `end` for a view, if that is the first unused byte of its buffer.
    fn extend_buffer(&mut self, view: Operand, end: Operand, otherwise: Label) {
        let buffer = self.read(part(view, layout::VIEW_BUFFER, Width::Word));
        let [data, capacity, used] = [layout::BUFFER_DATA, layout::BUFFER_CAPACITY, layout::BUFFER_USED]
            .map(|offset| self.read(part(buffer, offset, Width::Word)));
        let first_unused = self.binary(BinaryOpcode::Add, data, used);
        self.require(test(first_unused, Relation::Equal, end), otherwise);
        self.require(test(used, Relation::Below, capacity), otherwise);
        let more = self.binary(BinaryOpcode::Add, used, 1);
        self.write(part(buffer, layout::BUFFER_USED, Width::Word), more);
    }
}
