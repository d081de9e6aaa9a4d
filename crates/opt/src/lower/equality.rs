//! `a == b`. Most values are equal exactly if their bits are. The exceptions are these:
//!
//! | Values | Why |
//! |---|---|
//! | a Float and any number | `1 == 1.0` although the bits differ, and NaN differs from itself although they do not |
//! | two long strings | they compare by their contents |
//! | enum values with payloads | the same; a variant without payloads is one object |
//! | two library boxes | they may be dates, which compare by their moments |

use hako_abi::{Helper, Kinds, Repr, layout};
use hako_lir::{BinaryOpcode, Label, Region, Relation, Width};

use super::Lowerer;
use super::emit::{at, test};
use super::values::Held;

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
                let by_length = |this: &mut Self, alike| this.compare_long_strings(a, b, result, alike);
                this.shortcut(false, by_length, |this| {
                    this.call_helper_into(Helper::EqualStrings, &[a, b], result)
                });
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

    /// Decides for two long strings that are one object, as equal literals are, or that differ in length. Any
    /// others go to `alike`.
    fn compare_long_strings(&mut self, a: Held, b: Held, result: Held, alike: Label) {
        self.when(test(a.payload, Relation::NotEqual, b.payload), |this| {
            let [x, y] = [a, b].map(|string| {
                this.read(at(string.payload, layout::STRING_BYTE_LEN, Width::Int32, Region::Text))
            });
            this.require(test(x, Relation::NotEqual, y), alike);
        });
        self.set_outcome(result, test(a.payload, Relation::Equal, b.payload));
    }
}
