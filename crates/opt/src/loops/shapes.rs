//! What is known of a value that differs from round to round, and what that simplifies.
//!
//! `s.substring(i, i + 1)` packs a byte into a short string, and `==` or `indexOf` takes it apart again. In the
//! general version the slow case of `substring` joins in between. In a fast version it does not, so the string
//! need never be made.

use hako_abi::short_string;
use hako_lir::{BinaryOpcode, Inst, Operand, Relation, Test, Type, UnaryOpcode, Var};

use super::version::Walk;

const BYTE_SHIFT: i64 = short_string::FIRST_BYTE_SHIFT as i64;
const ONE_CHARACTER: i64 = short_string::ONE_ASCII_CHARACTER as i64;
const BELOW_FIRST_BYTE: i64 = (1 << BYTE_SHIFT) - 1;
/// A byte that no ASCII text has.
const NOT_ASCII: i64 = 0xff;

/// `by` and `data` are invariant, and sums wrap.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// `carrier + by`, with the carrier as it was when the round started.
    Offset { carrier: Var, by: Operand },
    /// `(carrier + by) * 8`
    Scaled { carrier: Var, by: Operand },
    /// `data + (carrier + by) * 8`: the address of an unboxed number.
    Element { carrier: Var, by: Operand, data: Operand },
    /// A number below 256.
    Byte,
    /// This byte, where a short string has its first.
    Shifted(Operand),
    /// The string of this one ASCII byte.
    Character(Operand),
    /// The bits of this value, as the other type.
    Bits(Operand),
    /// 1 if the test holds, and otherwise 0.
    Outcome(Test),
    /// 0 exactly if the two are equal.
    Difference(Operand, Operand),
    /// The test's left operand, which is not negative, if the test holds. Otherwise -1.
    Position(Test),
}

impl Walk<'_> {
    pub(super) fn shape(&self, operand: Operand) -> Option<Shape> {
        self.shapes.get(&operand.as_var()?).copied()
    }

    pub(super) fn note_shape(&mut self, var: Var, inst: &Inst) {
        let shape = match *inst {
            Inst::Load { from, .. } if from.width == hako_lir::Width::Byte => Some(Shape::Byte),
            Inst::Compare { test, .. } => Some(Shape::Outcome(test)),
            Inst::Select {
                test: test @ Test { relation: Relation::Below, b: Operand::Int(0..), .. },
                then,
                otherwise: Operand::Int(-1),
                ..
            } if then == test.a => Some(Shape::Position(test)),
            Inst::Unary { op: UnaryOpcode::FloatToBits | UnaryOpcode::BitsToFloat, a, .. } => {
                Some(Shape::Bits(a))
            }
            Inst::Binary { op: BinaryOpcode::Add, a, b, .. } if self.is_invariant(a) => {
                self.shape_of_binary(BinaryOpcode::Add, b, a)
            }
            Inst::Binary { op, a, b, .. } if self.is_invariant(b) => self.shape_of_binary(op, a, b),
            _ => None,
        };
        let shape = shape.or(match *inst {
            Inst::Binary { op: BinaryOpcode::Xor, a, b, .. } => Some(Shape::Difference(a, b)),
            _ => None,
        });
        self.shapes.extend(shape.map(|shape| (var, shape)));
    }

    fn shape_of_binary(&mut self, op: BinaryOpcode, varying: Operand, invariant: Operand) -> Option<Shape> {
        use BinaryOpcode::{Add, Or, ShiftLeft, ShiftRightUnsigned, Subtract, Xor};
        Some(match (op, self.shape(varying), invariant) {
            (Add, Some(Shape::Offset { carrier, by: Operand::Int(0) }), by) => Shape::Offset { carrier, by },
            (Add | Subtract, Some(Shape::Offset { carrier, by }), _) => {
                Shape::Offset { carrier, by: self.hoist_binary(op, by, invariant) }
            }
            (ShiftLeft, Some(Shape::Offset { carrier, by }), Operand::Int(3)) => {
                Shape::Scaled { carrier, by }
            }
            (Add, Some(Shape::Scaled { carrier, by }), data) => Shape::Element { carrier, by, data },
            (ShiftRightUnsigned, _, Operand::Int(BYTE_SHIFT)) => Shape::Byte,
            (ShiftLeft, Some(Shape::Byte), Operand::Int(BYTE_SHIFT)) => Shape::Shifted(varying),
            (Or, Some(Shape::Shifted(byte)), Operand::Int(ONE_CHARACTER)) => Shape::Character(byte),
            (Xor, Some(Shape::Outcome(test)), Operand::Int(1))
                if self.function.type_of(test.a) == Type::Word =>
            {
                Shape::Outcome(test.negated())
            }
            _ => return None,
        })
    }

    /// The instruction's result, if the shape of its operand gives that.
    pub(super) fn simplified(&self, inst: &Inst) -> Option<Operand> {
        match *inst {
            Inst::Unary { op: UnaryOpcode::FloatToBits | UnaryOpcode::BitsToFloat, a, .. } => {
                match self.shape(a)? {
                    Shape::Bits(value) => Some(value),
                    _ => None,
                }
            }
            Inst::Binary { op, a, b: Operand::Int(constant), .. } => match (op, self.shape(a)?, constant) {
                (BinaryOpcode::And, Shape::Character(_), 0..=BELOW_FIRST_BYTE) => {
                    Some((ONE_CHARACTER & constant).into())
                }
                (BinaryOpcode::ShiftRightUnsigned, Shape::Character(byte), BYTE_SHIFT) => Some(byte),
                _ => None,
            },
            _ => None,
        }
    }

    /// A test with the same outcome, on bytes in place of characters and on the operands of an outcome.
    pub(super) fn simplified_test(&mut self, test: Test) -> Test {
        let Test { relation, a, b } = test;
        if let (Relation::NotEqual, Some(Shape::Outcome(inner)), Operand::Int(0)) =
            (relation, self.shape(a), b)
        {
            return inner;
        }
        match (self.shape(a), relation, self.shape(b)) {
            (Some(Shape::Position(is_found)), Relation::Less, _) if b == 0.into() => {
                return is_found.negated();
            }
            (_, Relation::LessOrEqual, Some(Shape::Position(is_found))) if a == 0.into() => return is_found,
            _ => {}
        }
        let is_equality = matches!(relation, Relation::Equal | Relation::NotEqual);
        if let (true, Some(Shape::Difference(a, b)), Operand::Int(0)) = (is_equality, self.shape(a), b) {
            return self.simplified_test(Test { relation, a, b });
        }
        let is_signed = matches!(relation, Relation::Less | Relation::LessOrEqual);
        let is_character = |operand| matches!(self.shape(operand), Some(Shape::Character(_)));
        if is_signed || !is_character(a) && !is_character(b) {
            return test;
        }
        match (self.byte_of(a, is_equality), self.byte_of(b, is_equality)) {
            (Some(a), Some(b)) => Test { relation, a, b },
            _ => test,
        }
    }

    /// The byte of a string of one character. For a test of equality, any other invariant will do too, and
    /// gives a byte that equals no character's.
    fn byte_of(&mut self, string: Operand, is_for_equality: bool) -> Option<Operand> {
        match (self.shape(string), string) {
            (Some(Shape::Character(byte)), _) => Some(byte),
            (_, Operand::Int(word)) if word & BELOW_FIRST_BYTE == ONE_CHARACTER => {
                Some(((word as u64 >> BYTE_SHIFT) as i64).into())
            }
            _ if is_for_equality && self.is_invariant(string) => {
                let rest = self.hoist_binary(BinaryOpcode::And, string, BELOW_FIRST_BYTE);
                let byte = self.hoist_binary(BinaryOpcode::ShiftRightUnsigned, string, BYTE_SHIFT);
                let is_character = Test { relation: Relation::Equal, a: rest, b: ONE_CHARACTER.into() };
                Some(self.hoist_select(is_character, byte, NOT_ASCII.into()))
            }
            _ => None,
        }
    }
}
