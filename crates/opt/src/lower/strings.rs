//! Lengths, characters, comparisons and searches of strings.
//!
//! A string is one word. A *short* one holds its bytes in that word (see `hako_abi::short_string`), and a
//! *long* one is an address. Most operations have a version for each. Indexes count characters, so only ASCII
//! text, in which each character is one byte, is indexed here. The runtime does the rest.

use hako_abi::{Helper, Kinds, Link, Tag, layout, short_string};
use hako_base::BinaryOp as Op;
use hako_lir::{BinaryOpcode, Label, Operand, Region, Relation, Test, Width};

use super::Lowerer;
use super::emit::{always, at, test};
use super::numbers::{SIGNED, ordering};
use super::values::Held;
use crate::graph::{Constant, Use};

// The parts of a short string, as the signed words that the low-level IR takes.
pub(super) const MARK: i64 = short_string::MARK as i64;
pub(super) const FIRST_BYTE_SHIFT: i64 = short_string::FIRST_BYTE_SHIFT as i64;
const CHARS_SHIFT: i64 = short_string::CHARS_SHIFT as i64;
pub(super) const BYTES_SHIFT: i64 = short_string::BYTES_SHIFT as i64;
const LENGTH_MASK: i64 = short_string::LENGTH_MASK as i64;
pub(super) const ONE_ASCII_CHARACTER: i64 = short_string::ONE_ASCII_CHARACTER as i64;

impl Lowerer<'_> {
    pub(super) fn is_long(&mut self, string: Held) -> Test {
        if string.is_short_string() {
            return always(false);
        }
        if string.is_long_literal() {
            return always(true);
        }
        test(self.binary(BinaryOpcode::And, string.payload, MARK), Relation::Equal, 0)
    }

    /// Loads the number of bytes or of characters of a long string.
    pub(super) fn head_length(&mut self, string: Held, offset: usize) -> Operand {
        self.read(at(string.payload, offset, Width::Int32, Region::Text))
    }

    /// Extracts the number of bytes or of characters from a short string.
    pub(super) fn short_length(&mut self, string: Held, shift: i64) -> Operand {
        let shifted = self.binary(BinaryOpcode::ShiftRightUnsigned, string.payload, shift);
        self.binary(BinaryOpcode::And, shifted, LENGTH_MASK)
    }

    /// Goes to `otherwise` if both values are long strings, which can be equal though their addresses differ.
    pub(super) fn require_no_two_long_strings(&mut self, a: Held, b: Held, otherwise: Label) {
        if (a.kinds | b.kinds) != Kinds::STRING {
            // One test of both tags would not do. If one of them turned out to be a constant, nothing would show
            // that the code at `otherwise` is dead, and a loop might load from that value ahead of time.
            let [tag_a, tag_b] = [a, b].map(|value| self.tag(value));
            return self.when(test(tag_a, Relation::Equal, Tag::String as i64), |this| {
                this.require(test(tag_b, Relation::NotEqual, Tag::String as i64), otherwise);
            });
        }
        let either = match (a.is_long_literal(), b.is_long_literal()) {
            (true, _) => b.payload,
            (_, true) => a.payload,
            _ => self.binary(BinaryOpcode::Or, a.payload, b.payload),
        };
        let is_either_short = self.binary(BinaryOpcode::And, either, MARK);
        self.require(test(is_either_short, Relation::NotEqual, 0), otherwise);
    }

    pub(super) fn order_strings(&mut self, op: Op, a: Held, b: Held, result: Held) {
        let decide = |this: &mut Self, a, b, relations| {
            this.set_outcome(result, ordering(op, a, b, relations).expect("it is an ordering"))
        };
        // Two short strings are ordered as their words are.
        let as_words = |this: &mut Self, otherwise| {
            for string in [a, b].into_iter().filter(|string| !string.is_short_string()) {
                let is_short = this.binary(BinaryOpcode::And, string.payload, MARK);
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
                // The text is ASCII exactly if it has as many bytes as characters.
                this.require(test(bytes, Relation::Equal, chars), otherwise);
                this.require(test(index.payload, Relation::Below, bytes), otherwise);
            };
            let finish = |this: &mut Self, mut value| {
                if !as_code {
                    let shifted = this.binary(BinaryOpcode::ShiftLeft, value, FIRST_BYTE_SHIFT);
                    value = this.binary(BinaryOpcode::Or, shifted, ONE_ASCII_CHARACTER);
                }
                this.set_word(result, value);
            };
            let of_long = |this: &mut Self, short| {
                let is_long = this.is_long(string);
                this.require(is_long, short);
                let [bytes, chars] = [layout::STRING_BYTE_LEN, layout::STRING_CHAR_LEN]
                    .map(|offset| this.head_length(string, offset));
                require_inside(this, bytes, chars);
                let data = this.read(at(string.payload, layout::STRING_DATA, Width::Word, Region::Text));
                let address = this.binary(BinaryOpcode::Add, data, index.payload);
                let byte = this.read(at(address, 0, Width::Byte, Region::Text));
                finish(this, byte);
            };
            this.either(false, of_long, |this| {
                let [bytes, chars] = [BYTES_SHIFT, CHARS_SHIFT].map(|shift| this.short_length(string, shift));
                require_inside(this, bytes, chars);
                let bits = this.binary(BinaryOpcode::ShiftLeft, index.payload, 3);
                let rest = this.binary(BinaryOpcode::ShiftLeft, string.payload, bits);
                let byte = this.binary(BinaryOpcode::ShiftRightUnsigned, rest, FIRST_BYTE_SHIFT);
                finish(this, byte);
            });
        };
        let helper = if as_code { Helper::CharCodeAt } else { Helper::CharAt };
        self.shortcut(true, of_ascii, |this| this.call_helper_into(helper, &[string, index], result));
    }

    /// `haystack.indexOf(part)` for a constant haystack. If `part` is one ASCII character, a table has the
    /// answer.
    pub(super) fn table_index_of(&mut self, haystack: Use, part: Held, result: Held) {
        self.index_in_constant(haystack, part, result, |this, text, byte| {
            // Each character's first position plus 1, so that 0 can mean absent.
            let mut table = [0u8; 128];
            for (position, &byte) in text.iter().enumerate().rev() {
                table[usize::from(byte)] = position as u8 + 1;
            }
            let table = this.link(Link::Bytes(table.into()));
            let address = this.binary(BinaryOpcode::Add, table, byte);
            let entry = this.read(at(address, 0, Width::Byte, Region::Text));
            this.binary(BinaryOpcode::Subtract, entry, 1)
        });
    }

    /// The same by a subtraction. In a loop's fast version, the test here and that of the sign become one, and the
    /// selection goes. Where the sign is not tested, the table is cheaper.
    pub(super) fn run_index_of(&mut self, haystack: Use, part: Held, result: Held) {
        self.index_in_constant(haystack, part, result, |this, text, byte| {
            let distance = this.binary(BinaryOpcode::Subtract, byte, i64::from(text[0]));
            this.select(test(distance, Relation::Below, text.len() as i64), distance, -1)
        });
    }

    /// `position` is given the haystack's text, and the byte of a `part` that is one ASCII character.
    fn index_in_constant(
        &mut self,
        haystack: Use,
        part: Held,
        result: Held,
        position: impl FnOnce(&mut Self, &[u8], Operand) -> Operand,
    ) {
        let Some(Constant::String(text)) = &self.graph.nodes[haystack.node].constant else {
            unreachable!("the haystack is a constant")
        };
        let of_character = |this: &mut Self, otherwise| {
            let low_byte = this.binary(BinaryOpcode::And, part.payload, 0xff);
            this.require(test(low_byte, Relation::Equal, ONE_ASCII_CHARACTER), otherwise);
            let byte = this.binary(BinaryOpcode::ShiftRightUnsigned, part.payload, FIRST_BYTE_SHIFT);
            let position = position(this, text.as_bytes(), byte);
            this.set_word(result, position);
        };
        let haystack = self.held(haystack);
        self.shortcut(true, of_character, |this| {
            this.call_helper_into(Helper::IndexOf, &[haystack, part, Held::int(0)], result)
        });
    }

    /// Whether the string is one of a set of ASCII characters. Any word has a top byte to look up, and its low
    /// byte then tells whether it was one character, so this needs no branch.
    pub(super) fn is_in_set(&mut self, string: Held, set: u128, result: Held) {
        let table = (0..=u8::MAX).map(|byte| u8::from(byte.is_ascii() && set >> byte & 1 == 1));
        let table = self.link(Link::Bytes(table.collect()));
        let byte = self.binary(BinaryOpcode::ShiftRightUnsigned, string.payload, FIRST_BYTE_SHIFT);
        let address = self.binary(BinaryOpcode::Add, table, byte);
        let entry = self.read(at(address, 0, Width::Byte, Region::Text));
        let low_byte = self.binary(BinaryOpcode::And, string.payload, 0xff);
        let outcome = self.select(test(low_byte, Relation::Equal, ONE_ASCII_CHARACTER), entry, 0);
        self.set_word(result, outcome);
    }

    pub(super) fn concat(&mut self, parts: &[Held], result: Held) {
        self.hand_over_operands();
        self.call_helper_into(if parts.len() == 2 { Helper::Append } else { Helper::Concat }, parts, result);
    }
}
