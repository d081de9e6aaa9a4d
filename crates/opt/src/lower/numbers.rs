//! Arithmetic and ordering.

use hako_abi::{Helper, Kinds};
use hako_base::BinaryOp as Op;
use hako_lir::{BinaryOpcode, Operand, Relation, Test, UnaryOpcode};

use super::Lowerer;
use super::emit::test;
use super::values::Held;
use crate::graph::NumberOp;

/// The test for `a op b`, if `op` is `<`, `<=`, `>` or `>=`. The last parameter is the pair of relations to
/// use: [`SIGNED`], or their unsigned counterparts.
pub(super) fn ordering(op: Op, a: Operand, b: Operand, [less, less_or_equal]: [Relation; 2]) -> Option<Test> {
    Some(match op {
        Op::Less => test(a, less, b),
        Op::LessOrEqual => test(a, less_or_equal, b),
        Op::Greater => test(b, less, a),
        Op::GreaterOrEqual => test(b, less_or_equal, a),
        _ => return None,
    })
}

pub(super) const SIGNED: [Relation; 2] = [Relation::Less, Relation::LessOrEqual];

fn is_two(number: Held) -> bool {
    [(Kinds::INT, Operand::Int(2)), (Kinds::FLOAT, Operand::Float(2f64.to_bits()))]
        .contains(&(number.kinds, number.payload))
}

impl Lowerer<'_> {
    pub(super) fn int_binary(&mut self, op: Op, left: Held, right: Held, result: Held) {
        let (a, mut b) = (left.payload, right.payload);
        if let Some(test) = ordering(op, a, b, SIGNED) {
            return self.set_outcome(result, test);
        }
        let low_level = match op {
            Op::Divide | Op::Remainder => return self.divide(op, left, right, result),
            Op::Add => BinaryOpcode::Add,
            Op::Subtract => BinaryOpcode::Subtract,
            Op::Multiply => BinaryOpcode::Multiply,
            Op::BitAnd => BinaryOpcode::And,
            Op::BitOr => BinaryOpcode::Or,
            Op::BitXor => BinaryOpcode::Xor,
            Op::ShiftLeft | Op::ShiftRight => {
                b = self.binary(BinaryOpcode::And, b, 63);
                if op == Op::ShiftLeft { BinaryOpcode::ShiftLeft } else { BinaryOpcode::ShiftRightSigned }
            }
            _ => unreachable!("equality is an operation of its own"),
        };
        let value = self.binary(low_level, a, b);
        self.set_word(result, value);
    }

    /// A divisor of 0 or -1 would trap, so those are left to the runtime.
    fn divide(&mut self, op: Op, a: Held, b: Held, result: Held) {
        let inline = |this: &mut Self, special| {
            // Adding 1 makes those two 1 and 0, so one unsigned test finds both.
            let shifted = this.binary(BinaryOpcode::Add, b.payload, 1);
            this.require(test(1, Relation::Below, shifted), special);
            let value = this.binary(
                if op == Op::Divide { BinaryOpcode::Divide } else { BinaryOpcode::Remainder },
                a.payload,
                b.payload,
            );
            this.set_word(result, value);
        };
        self.either(true, inline, |this| {
            this.call_helper_into(Helper::Binary, &[Held::int(op as i64), a, b], result)
        });
    }

    pub(super) fn float_binary(&mut self, op: Op, left: Held, right: Held, result: Held) {
        let (a, b) = (self.float(left), self.float(right));
        if let Some(test) = ordering(op, a, b, SIGNED) {
            return self.set_outcome(result, test);
        }
        let value = match op {
            Op::Add => self.binary(BinaryOpcode::FloatAdd, a, b),
            Op::Subtract => self.binary(BinaryOpcode::FloatSubtract, a, b),
            // An addition is done sooner.
            Op::Multiply if is_two(left) => self.binary(BinaryOpcode::FloatAdd, b, b),
            Op::Multiply if is_two(right) => self.binary(BinaryOpcode::FloatAdd, a, a),
            Op::Multiply => self.binary(BinaryOpcode::FloatMultiply, a, b),
            Op::Divide => {
                self.require_or_fail(
                    test(b, Relation::NotEqual, Operand::Float(0)),
                    Helper::Binary,
                    &[Held::int(op as i64), left, right],
                );
                self.binary(BinaryOpcode::FloatDivide, a, b)
            }
            Op::Remainder => {
                let operands = [Held::of(Kinds::FLOAT, a), Held::of(Kinds::FLOAT, b)];
                let (_, remainder) = self.call_helper(Helper::FloatRemainder, &operands);
                remainder
            }
            _ => unreachable!("Floats have no {op:?}"),
        };
        self.set_word(result, value);
    }

    pub(super) fn number(&mut self, op: NumberOp, args: &[Held], result: Held) {
        let (first, last) = (args[0].payload, args[args.len() - 1].payload);
        let of_float = |this: &mut Self, op| {
            let float = this.float(args[0]);
            this.unary(op, float)
        };
        let value = match op {
            NumberOp::FloatNegate => of_float(self, UnaryOpcode::FloatNegate),
            NumberOp::FloatAbs => of_float(self, UnaryOpcode::FloatAbs),
            NumberOp::Sqrt => of_float(self, UnaryOpcode::FloatSqrt),
            NumberOp::Truncate => of_float(self, UnaryOpcode::FloatToInt),
            NumberOp::ToFloat => self.float(args[0]),
            NumberOp::Min => self.select(test(first, Relation::Less, last), first, last),
            NumberOp::Max => self.select(test(first, Relation::Less, last), last, first),
            NumberOp::IntAbs => {
                let negated = self.binary(BinaryOpcode::Subtract, 0, first);
                self.select(test(first, Relation::Less, 0), negated, first)
            }
            NumberOp::Floor => {
                // Truncating rounds a negative number up, and 1 is then subtracted, unless that would wrap.
                let (float, truncated) = (self.float(args[0]), of_float(self, UnaryOpcode::FloatToInt));
                let back = self.unary(UnaryOpcode::IntToFloat, truncated);
                let went_up = self.compare(test(float, Relation::Less, back));
                let lower = self.binary(BinaryOpcode::Subtract, truncated, went_up);
                self.select(test(truncated, Relation::Equal, i64::MIN), truncated, lower)
            }
            NumberOp::Ceil | NumberOp::Round => {
                let (float, truncated) = (self.float(args[0]), of_float(self, UnaryOpcode::FloatToInt));
                let back = self.unary(UnaryOpcode::IntToFloat, truncated);
                let fraction = self.binary(BinaryOpcode::FloatSubtract, float, back);
                let constant = |number: f64| Operand::Float(number.to_bits());
                let step = if op == NumberOp::Ceil {
                    self.compare(test(constant(0.0), Relation::Less, fraction))
                } else {
                    let up = self.compare(test(constant(0.5), Relation::LessOrEqual, fraction));
                    let down = self.compare(test(fraction, Relation::LessOrEqual, constant(-0.5)));
                    self.binary(BinaryOpcode::Subtract, up, down)
                };
                // Adding 2^63 + 1 makes the two Integers that a Float saturates to 0 and 1.
                let shifted = self.binary(BinaryOpcode::Add, truncated, i64::MIN + 1);
                let whole = self.binary(BinaryOpcode::Add, truncated, step);
                self.select(test(shifted, Relation::BelowOrEqual, 1), truncated, whole)
            }
            NumberOp::FloatMin | NumberOp::FloatMax => {
                let (a, b) = (self.float(args[0]), self.float(args[1]));
                let (lower, higher) = if op == NumberOp::FloatMin { (b, a) } else { (a, b) };
                let chosen = self.select(test(lower, Relation::Less, higher), b, a);
                let is_nan = test(b, Relation::NotEqual, b);
                self.select(is_nan, b, chosen)
            }
            NumberOp::ByHelper(Helper::Power) if is_two(args[1]) => {
                let base = self.float(args[0]);
                self.binary(BinaryOpcode::FloatMultiply, base, base)
            }
            NumberOp::ByHelper(helper) => {
                let floats: Vec<_> =
                    args.iter().map(|&arg| Held::of(Kinds::FLOAT, self.float(arg))).collect();
                self.call_helper(helper, &floats).1
            }
        };
        self.set_word(result, value);
    }
}
