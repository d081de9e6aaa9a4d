//! How a value of the graph is kept in variables of the low-level IR.
//!
//! In memory a value is a tag and a payload. In variables, only what its kinds leave open is kept: an Integer
//! is just its payload, `Array | null` is a pointer that may be 0, and only a value such as `Integer |
//! String` needs a variable for its tag. `hako_abi::Repr` lists the cases.

use hako_abi::{Helper, Kinds, Link, Repr, Tag, short_string};
use hako_lir::{BinaryOpcode, Exit, Inst, Operand, Relation, Test, Type, UnaryOpcode};

use super::Lowerer;
use super::emit::{always, test};
use crate::graph::{Constant, Node, Use};

/// The operands that hold one value.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub(super) kinds: Kinds,
    /// `None` if the tag follows from the kinds and the payload.
    pub(super) tag: Option<Operand>,
    /// A word, or for a value that was never anything but a Float, a float.
    pub(super) payload: Operand,
}

impl Held {
    pub(super) const NULL: Held = Held::of(Kinds::NULL, Operand::Int(0));

    /// A value whose tag follows from its kinds and its payload.
    pub(super) const fn of(kinds: Kinds, payload: Operand) -> Held {
        Held { kinds, tag: None, payload }
    }

    pub(super) fn int(value: impl Into<Operand>) -> Held {
        Held::of(Kinds::INT, value.into())
    }

    pub(super) fn is_short_string(self) -> bool {
        self.kinds == Kinds::SHORT_STRING
    }

    /// Whether it is a string literal that lives on the heap. No other value has a link as its payload.
    pub(super) fn is_long_literal(self) -> bool {
        matches!(self.payload, Operand::Link(_))
    }
}

impl Lowerer<'_> {
    /// New variables for a value of these kinds.
    pub(super) fn fresh(&mut self, kinds: Kinds) -> Held {
        let payload = match kinds.repr() {
            Repr::Nothing => Operand::Int(0),
            Repr::Exact(Tag::Float) => self.var(Type::Float).into(),
            _ => self.var(Type::Word).into(),
        };
        Held { kinds, tag: (kinds.repr() == Repr::Tagged).then(|| self.var(Type::Word).into()), payload }
    }

    /// The variables of a node, which are made when it is first met, or the operand of a constant.
    pub(super) fn home(&mut self, node: Node) -> Held {
        if let Some(held) = self.nodes[node] {
            return held;
        }
        let data = &self.graph.nodes[node];
        let held = match &data.constant {
            Some(constant) => Held::of(data.kinds, self.constant(constant)),
            None => self.fresh(data.kinds),
        };
        *self.nodes[node].insert(held)
    }

    /// The node's [home](Self::home), with the kinds that are known at this use.
    pub(super) fn held(&mut self, value: Use) -> Held {
        let home = self.home(value.node);
        // Code that no run reaches may take a Float for an object. It must still be given a word.
        let is_impossible =
            !value.kinds.may_be(Kinds::FLOAT) && self.function.type_of(home.payload) == Type::Float;
        Held {
            kinds: value.kinds,
            payload: if is_impossible { Operand::Int(0) } else { home.payload },
            ..home
        }
    }

    pub(super) fn constant(&mut self, constant: &Constant) -> Operand {
        match constant {
            Constant::Null => Operand::Int(0),
            Constant::Bool(value) => Operand::Int((*value).into()),
            Constant::Int(value) => Operand::Int(*value),
            Constant::Float(bits) => Operand::Float(*bits),
            Constant::String(text) if text.len() <= short_string::MAX_BYTES => {
                Operand::Int(short_string::from_text(text, text.chars().count()) as i64)
            }
            Constant::String(text) => self.link(Link::String(text.clone())),
            Constant::Link(link) => self.link(link.clone()),
        }
    }

    /// The value's tag, computed if it is not kept.
    pub(super) fn tag(&mut self, value: Held) -> Operand {
        match (value.kinds.repr(), value.tag) {
            (Repr::Nothing, _) => Operand::Int(Tag::Null as i64),
            (Repr::Exact(tag), _) => Operand::Int(tag as i64),
            (_, Some(tag)) => tag,
            (Repr::Nullable(tag), None) => {
                self.select(test(value.payload, Relation::Equal, 0), Tag::Null as i64, tag as i64)
            }
            (Repr::String, None) if value.is_long_literal() => Operand::Int(Tag::String as i64),
            (Repr::String, None) => {
                // A short string's word is odd, and its tag is 1 less than a long one's.
                let is_short = self.binary(BinaryOpcode::And, value.payload, 1);
                self.binary(BinaryOpcode::Subtract, Tag::String as i64, is_short)
            }
            (Repr::Tagged, None) => unreachable!("a use has no more kinds than its value"),
        }
    }

    /// The payload's bits.
    pub(super) fn word(&mut self, value: Held) -> Operand {
        self.converted(value.payload, Type::Word)
    }

    /// The same bits, as an operand of the type `to`.
    fn converted(&mut self, payload: Operand, to: Type) -> Operand {
        match (self.function.type_of(payload), to) {
            (Type::Float, Type::Word) => self.unary(UnaryOpcode::FloatToBits, payload),
            (Type::Word, Type::Float) => self.unary(UnaryOpcode::BitsToFloat, payload),
            _ => payload,
        }
    }

    /// A number as a float.
    pub(super) fn float(&mut self, number: Held) -> Operand {
        if !number.kinds.may_be(Kinds::INT) {
            return self.converted(number.payload, Type::Float);
        }
        let from_int = self.unary(UnaryOpcode::IntToFloat, number.payload);
        if number.kinds == Kinds::INT {
            return from_int;
        }
        let (is_int, float) = (self.is_kind(number, Kinds::INT), self.converted(number.payload, Type::Float));
        self.select(is_int, from_int, float)
    }

    pub(super) fn assign(&mut self, to: Held, from: Held) {
        if let Some(Operand::Var(var)) = to.tag {
            let from = self.tag(from);
            self.push(Inst::Copy { to: var, from });
        }
        self.set_word(to, from.payload);
    }

    /// Sets the payload of a value that has no tag of its own.
    pub(super) fn set_word(&mut self, to: Held, payload: Operand) {
        if let Operand::Var(var) = to.payload {
            let from = self.converted(payload, self.function.vars[var]);
            self.push(Inst::Copy { to: var, from });
        }
    }

    /// Sets a Bool to whether the test holds.
    pub(super) fn set_outcome(&mut self, to: Held, test: Test) {
        if let Operand::Var(to) = to.payload {
            self.push(Inst::Compare { to, test });
        }
    }

    /// Takes a value from memory or a call to be of the kinds that inference promised.
    pub(super) fn trusted(&mut self, tag: Operand, payload: Operand, kinds: Kinds) -> Held {
        if self.settings.checks_kinds {
            let wrong = self.new_block(true);
            let fits = self.is_kind(Held { kinds: Kinds::ANY, tag: Some(tag), payload }, kinds);
            self.require(fits, wrong);
            self.aside(wrong, |this| {
                this.call_helper(Helper::WrongKind, &[Held::int(tag), Held::int(i64::from(kinds.0))]);
                this.close(Exit::Return {
                    tag: Operand::Int(hako_abi::FAILED as i64),
                    payload: Operand::Int(0),
                });
            });
        }
        Held { kinds, tag: Some(tag), payload }
    }

    /// The cheapest test of whether the value is one of `kinds`.
    pub(super) fn is_kind(&mut self, value: Held, kinds: Kinds) -> Test {
        let (wanted, others) = (value.kinds & kinds, value.kinds - kinds);
        if wanted.is_empty() || others.is_empty() {
            return always(others.is_empty());
        }
        // Null's payload is 0. If the value cannot be a number or a Bool, no other payload is.
        if (wanted == Kinds::NULL || others == Kinds::NULL)
            && !value.kinds.may_be(Kinds::SCALAR - Kinds::NULL)
        {
            return test(
                value.payload,
                if wanted == Kinds::NULL { Relation::Equal } else { Relation::NotEqual },
                0,
            );
        }
        let tag = self.tag(value);
        let single = |kinds: Kinds| kinds.0.is_power_of_two().then(|| i64::from(kinds.0.trailing_zeros()));
        match (single(wanted), single(others)) {
            (Some(only), _) => test(tag, Relation::Equal, only),
            (_, Some(other)) => test(tag, Relation::NotEqual, other),
            _ => {
                // A set of kinds has one bit for each tag.
                let shifted = self.binary(BinaryOpcode::ShiftRightUnsigned, i64::from(wanted.0), tag);
                test(self.binary(BinaryOpcode::And, shifted, 1), Relation::NotEqual, 0)
            }
        }
    }

    /// The test of whether the value counts as true. Null, `false`, zero and the empty string do not.
    pub(super) fn truth(&mut self, value: Held) -> Test {
        let empty = Operand::Int(short_string::EMPTY as i64);
        match value.kinds {
            Kinds::FLOAT => return test(self.float(value), Relation::NotEqual, Operand::Float(0)),
            Kinds::STRING | Kinds::SHORT_STRING => return test(value.payload, Relation::NotEqual, empty),
            _ => {}
        }
        // Makes a payload that is 0 exactly when the value is false.
        let mut word = self.word(value);
        if value.kinds.may_be(Kinds::STRING) {
            let (is_string, difference) =
                (self.is_kind(value, Kinds::STRING), self.binary(BinaryOpcode::Xor, word, empty));
            word = self.select(is_string, difference, word);
        }
        if value.kinds.may_be(Kinds::FLOAT) {
            // Shifting the sign out makes -0.0 false as well.
            let (is_float, unsigned) =
                (self.is_kind(value, Kinds::FLOAT), self.binary(BinaryOpcode::ShiftLeft, word, 1));
            word = self.select(is_float, unsigned, word);
        }
        test(word, Relation::NotEqual, 0)
    }
}
