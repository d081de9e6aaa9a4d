//! `a == b`. Most values are equal exactly if their bits are. The exceptions are these:
//!
//! | Values | Why |
//! |---|---|
//! | a Float and any number | `1 == 1.0` although the bits differ, and NaN differs from itself although they do not |
//! | two long strings | they compare by their contents |
//! | enum values with payloads | the same; a variant without payloads is one object |
//! | two library boxes | they may be dates, which compare by their moments |

use hako_abi::{Helper, Kinds, Link, Repr, layout};
use hako_lir::{BinaryOpcode, Label, Operand, Region, Relation, Width};

use super::Lowerer;
use super::emit::{always, at, test};
use super::records::slot;
use super::values::Held;
use crate::graph::Slot;

const WORD: usize = size_of::<i64>();
const LONG_STRING: Kinds = Kinds(Kinds::STRING.0 & !Kinds::SHORT_STRING.0);

/// Whether `a` may be a Float while `b` is a number.
fn may_be_float_and_number(a: Held, b: Held) -> bool {
    a.kinds.may_be(Kinds::FLOAT) && b.kinds.may_be(Kinds::NUMBER)
}

impl Lowerer<'_> {
    pub(super) fn equal(&mut self, a: Held, b: Held, result: Held) {
        if let Some((value, _)) = [(a, b), (b, a)].into_iter().find(|(_, other)| other.kinds == Kinds::NULL) {
            let is_null = self.is_kind(value, Kinds::NULL);
            return self.set_outcome(result, is_null);
        }
        let by_bits = |this: &mut Self, otherwise| {
            this.require_that_bits_decide(a, b, otherwise);
            let (x, y) = (this.word(a), this.word(b));
            let mut is_same = test(x, Relation::Equal, y);
            if (a.kinds | b.kinds).repr() == Repr::Tagged {
                let (tag_a, tag_b) = (this.tag(a), this.tag(b));
                let (tags, payloads) =
                    (this.binary(BinaryOpcode::Xor, tag_a, tag_b), this.binary(BinaryOpcode::Xor, x, y));
                is_same = test(this.binary(BinaryOpcode::Or, tags, payloads), Relation::Equal, 0);
            }
            this.set_outcome(result, is_same);
        };
        let as_floats = |this: &mut Self, otherwise| {
            let [x, y] = [a, b].map(|value| {
                let is_float = this.is_kind(value, Kinds::FLOAT);
                this.require(is_float, otherwise);
                this.float(Held { kinds: Kinds::FLOAT, ..value })
            });
            this.set_outcome(result, test(x, Relation::Equal, y));
        };
        let both = a.kinds & b.kinds;
        if (a.kinds | b.kinds) == Kinds::FLOAT {
            let same = test(self.float(a), Relation::Equal, self.float(b));
            return self.set_outcome(result, same);
        }
        let by_runtime = |this: &mut Self| this.call_helper_into(Helper::Equal, &[a, b], result);
        let may_meet_float = may_be_float_and_number(a, b) || may_be_float_and_number(b, a);
        self.either(false, by_bits, |this| {
            if both.may_be(Kinds::FLOAT) {
                this.either(false, as_floats, by_runtime);
            } else if both.may_be(LONG_STRING)
                && !both.may_be(Kinds::ENUM | Kinds::LIBRARY)
                && !may_meet_float
            {
                let by_ends = |this: &mut Self, alike| this.compare_long_strings(a, b, result, alike);
                this.shortcut(false, by_ends, |this| {
                    this.call_helper_into(Helper::EqualStrings, &[a, b], result)
                });
            } else if both.may_be(Kinds::ENUM) {
                let by_first = |this: &mut Self, alike| {
                    this.require_different_first_payloads(a, b, alike);
                    this.set_outcome(result, always(false));
                };
                this.shortcut(false, by_first, by_runtime);
            } else {
                by_runtime(this);
            }
        });
    }

    fn require_that_bits_decide(&mut self, a: Held, b: Held, otherwise: Label) {
        for (value, other) in [(a, b), (b, a)] {
            if may_be_float_and_number(value, other) {
                let is_no_float = self.is_kind(value, Kinds::ANY - Kinds::FLOAT);
                self.require(is_no_float, otherwise);
            }
        }
        let both = a.kinds & b.kinds;
        if both.may_be(LONG_STRING) {
            self.require_no_two_long_strings(a, b, otherwise);
        }
        let with_contents = both & (Kinds::ENUM | Kinds::LIBRARY);
        if !with_contents.is_empty() {
            let has_contents = self.is_kind(a, with_contents);
            self.when(has_contents, |this| {
                if with_contents.may_be(Kinds::LIBRARY) {
                    let is_enum = this.is_kind(a, Kinds::ENUM);
                    this.require(is_enum, otherwise);
                }
                let payloads =
                    this.read(at(a.payload, layout::RECORD_SLOT_COUNT, Width::Half, Region::Count));
                this.require(test(payloads, Relation::Equal, 0), otherwise);
            });
        }
    }

    /// Goes on only for two enum values that start with different Integers, as most points in a search do.
    fn require_different_first_payloads(&mut self, a: Held, b: Held, otherwise: Label) {
        let [first_a, first_b] = [a, b].map(|value| {
            let is_enum = self.is_kind(value, Kinds::ENUM);
            self.require(is_enum, otherwise);
            // A variant without payloads has no first slot to read. `Region::Any` is what keeps a loop from loading
            // that slot early, before this test; a load from `Region::Count` would not.
            let payloads = self.read(at(value.payload, layout::RECORD_SLOT_COUNT, Width::Half, Region::Any));
            self.require(test(payloads, Relation::NotEqual, 0), otherwise);
            let first = self.peek(slot(value.payload, Slot::OfRecord(0)), Kinds::ANY);
            let is_integer = self.is_kind(first, Kinds::INT);
            self.require(is_integer, otherwise);
            first.payload
        });
        self.require(test(first_a, Relation::NotEqual, first_b), otherwise);
    }

    /// Decides for two long strings, unless they are two objects with the same length and ends, and bytes between
    /// those. They go to `alike`.
    fn compare_long_strings(&mut self, a: Held, b: Held, result: Held, alike: Label) {
        let (a, b) = if self.literal_bytes(a).is_some() { (b, a) } else { (a, b) };
        let are_equal = |this: &mut Self, different| {
            // A literal of two words costs less to compare than to recognise.
            let has_few_bytes = this.literal_bytes(b).is_some_and(|bytes| bytes.len() <= 2 * WORD);
            let are_two =
                if has_few_bytes { always(true) } else { test(a.payload, Relation::NotEqual, b.payload) };
            this.when(are_two, |this| {
                let (length_a, length_b) = (this.byte_length(a), this.byte_length(b));
                this.require(test(length_a, Relation::Equal, length_b), different);
                let ([first_a, last_a], [first_b, last_b]) = (this.ends(a, length_a), this.ends(b, length_b));
                let firsts = this.binary(BinaryOpcode::Xor, first_a, first_b);
                let lasts = this.binary(BinaryOpcode::Xor, last_a, last_b);
                let differences = this.binary(BinaryOpcode::Or, firsts, lasts);
                this.require(test(differences, Relation::Equal, 0), different);
                this.require(test(length_b, Relation::LessOrEqual, 2 * WORD as i64), alike);
            });
            this.set_outcome(result, always(true));
        };
        self.either(false, are_equal, |this| this.set_outcome(result, always(false)));
    }

    fn literal_bytes(&self, string: Held) -> Option<&[u8]> {
        let Operand::Link(link) = string.payload else { return None };
        match &self.function.links[link] {
            Link::String(text) => Some(text.as_bytes()),
            _ => None,
        }
    }

    fn byte_length(&mut self, long: Held) -> Operand {
        match self.literal_bytes(long) {
            Some(bytes) => Operand::Int(bytes.len() as i64),
            None => self.head_length(long, layout::STRING_BYTE_LEN),
        }
    }

    /// The first and the last word of a long string's bytes. It has at least one, so they may overlap.
    fn ends(&mut self, long: Held, length: Operand) -> [Operand; 2] {
        if let Some(bytes) = self.literal_bytes(long) {
            let ends = [bytes.first_chunk(), bytes.last_chunk()];
            return ends.map(|end| Operand::Int(i64::from_ne_bytes(*end.expect("the string is long"))));
        }
        let first = self.read(at(long.payload, layout::STRING_DATA, Width::Word, Region::Text));
        let end = self.binary(BinaryOpcode::Add, first, length);
        let last = self.binary(BinaryOpcode::Subtract, end, WORD as i64);
        [first, last].map(|address| self.read(at(address, 0, Width::Word, Region::Text)))
    }
}
