//! Strings. A short one is its own word, and a character of an ASCII one is a shift or a load.

use hako_mir::BinaryOp as Op;
use hako_native::{Helper, Kinds, Link};
use hako_runtime::{Str, Tag, layout};

use super::Lowerer;
use super::emit::{always, at, test};
use super::numbers::{SIGNED, ordering};
use super::values::Held;
use crate::graph::{Constant, Use};
use crate::lir::{BinaryOp, Label, Operand, Region, Relation, Test, Width};

/// How far up a short string's first byte is.
const FIRST_BYTE_SHIFT: i64 = 56;
/// And its lengths, of three bits each.
const CHARS_SHIFT: i64 = 1;
const BYTES_SHIFT: i64 = 4;

/// The low byte of a string of one ASCII character.
fn one_character() -> i64 {
    Str::from_char('\0').word() as i64
}

impl Lowerer<'_> {
    fn is_long(&mut self, string: Held) -> Test {
        if string.is_short_string() {
            return always(false);
        }
        test(self.binary(BinaryOp::And, string.payload, 1), Relation::Equal, 0)
    }

    fn head_length(&mut self, string: Held, offset: usize) -> Operand {
        self.read(at(string.payload, offset, Width::Int32, Region::Text))
    }

    fn short_length(&mut self, string: Held, shift: i64) -> Operand {
        let shifted = self.binary(BinaryOp::ShiftRightUnsigned, string.payload, shift);
        self.binary(BinaryOp::And, shifted, 7)
    }

    /// Two long strings can be equal though their addresses differ.
    pub(super) fn require_no_two_long_strings(&mut self, a: Held, b: Held, otherwise: Label) {
        let differs = if (a.kinds | b.kinds) == Kinds::STRING {
            let either = self.binary(BinaryOp::Or, a.payload, b.payload);
            self.binary(BinaryOp::And, either, 1)
        } else {
            let [a, b] = [a, b].map(|value| {
                let tag = self.tag(value);
                self.binary(BinaryOp::Xor, tag, Tag::String as i64)
            });
            self.binary(BinaryOp::Or, a, b)
        };
        self.require(test(differs, Relation::NotEqual, 0), otherwise);
    }

    pub(super) fn order_strings(&mut self, op: Op, a: Held, b: Held, result: Held) {
        let decide = |this: &mut Self, a, b, relations| {
            this.set_outcome(result, ordering(op, a, b, relations).expect("it is an ordering"))
        };
        let as_words = |this: &mut Self, otherwise| {
            for string in [a, b].into_iter().filter(|string| !string.is_short_string()) {
                let is_short = this.binary(BinaryOp::And, string.payload, 1);
                this.require(test(is_short, Relation::NotEqual, 0), otherwise);
            }
            decide(this, a.payload, b.payload, [Relation::Below, Relation::BelowOrEqual]);
        };
        self.either(a.is_short_string() || b.is_short_string(), as_words, |this| {
            let (_, sign) = this.call_helper(Helper::CompareStrings, &[a, b]);
            decide(this, sign, Operand::Int(0), SIGNED);
        });
    }

    pub(super) fn string_length(&mut self, string: Held, result: Held) {
        let of_long = |this: &mut Self, short| {
            let is_long = this.is_long(string);
            this.require(is_long, short);
            let length = this.head_length(string, layout::STRING_CHAR_LEN);
            this.set_word(result, length);
        };
        self.either(false, of_long, |this| {
            let length = this.short_length(string, CHARS_SHIFT);
            this.set_word(result, length);
        });
    }

    /// The character at an index, as a String or as its code.
    pub(super) fn character(&mut self, string: Held, index: Held, as_code: bool, result: Held) {
        let of_ascii = |this: &mut Self, otherwise| {
            let require_inside = |this: &mut Self, bytes, chars| {
                this.require(test(bytes, Relation::Equal, chars), otherwise);
                this.require(test(index.payload, Relation::Below, bytes), otherwise);
            };
            let finish = |this: &mut Self, mut value| {
                if !as_code {
                    let shifted = this.binary(BinaryOp::ShiftLeft, value, FIRST_BYTE_SHIFT);
                    value = this.binary(BinaryOp::Or, shifted, one_character());
                }
                this.set_word(result, value);
            };
            let of_long = |this: &mut Self, short| {
                let is_long = this.is_long(string);
                this.require(is_long, short);
                let [bytes, chars] =
                    [layout::STRING_BYTE_LEN, layout::STRING_CHAR_LEN].map(|it| this.head_length(string, it));
                require_inside(this, bytes, chars);
                let data = this.read(at(string.payload, layout::STRING_DATA, Width::Word, Region::Text));
                let address = this.binary(BinaryOp::Add, data, index.payload);
                let byte = this.read(at(address, 0, Width::Byte, Region::Text));
                finish(this, byte);
            };
            this.either(false, of_long, |this| {
                let [bytes, chars] = [BYTES_SHIFT, CHARS_SHIFT].map(|it| this.short_length(string, it));
                require_inside(this, bytes, chars);
                let bits = this.binary(BinaryOp::ShiftLeft, index.payload, 3);
                let rest = this.binary(BinaryOp::ShiftLeft, string.payload, bits);
                let byte = this.binary(BinaryOp::ShiftRightUnsigned, rest, FIRST_BYTE_SHIFT);
                finish(this, byte);
            });
        };
        let helper = if as_code { Helper::CharCodeAt } else { Helper::CharAt };
        self.either(true, of_ascii, |this| this.call_helper_into(helper, &[string, index], result));
    }

    pub(super) fn table_index_of(&mut self, haystack: Use, part: Held, result: Held) {
        let Some(Constant::String(text)) = &self.graph.nodes[haystack.node].constant else {
            unreachable!("the haystack is a constant")
        };
        // Each character's first position plus 1, so that 0 can mean absent.
        let mut table = [0u8; 128];
        text.bytes()
            .enumerate()
            .rev()
            .for_each(|(position, byte)| table[usize::from(byte)] = position as u8 + 1);
        let look_up = |this: &mut Self, otherwise| {
            let low_byte = this.binary(BinaryOp::And, part.payload, 0xff);
            this.require(test(low_byte, Relation::Equal, one_character()), otherwise);
            let (table, byte) = (
                this.link(Link::Bytes(table.into())),
                this.binary(BinaryOp::ShiftRightUnsigned, part.payload, FIRST_BYTE_SHIFT),
            );
            let address = this.binary(BinaryOp::Add, table, byte);
            let entry = this.read(at(address, 0, Width::Byte, Region::Text));
            let position = this.binary(BinaryOp::Subtract, entry, 1);
            this.set_word(result, position);
        };
        let haystack = self.held(haystack);
        self.either(true, look_up, |this| {
            this.call_helper_into(Helper::IndexOf, &[haystack, part, Held::int(0)], result)
        });
    }

    pub(super) fn concat(&mut self, parts: &[Held], result: Held) {
        self.hand_over_operands();
        self.call_helper_into(if parts.len() == 2 { Helper::Append } else { Helper::Concat }, parts, result);
    }
}
