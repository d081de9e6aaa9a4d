//! The built-ins on numbers that have operations of their own.

use std::f64::consts;

use hako_abi::{Helper, Kinds};
use hako_builtins::MathId;

use super::Builder;
use super::split::{Need, Split};
use crate::graph::{Constant, NumberOp, Operation, Use};

/// Those that take one number, and treat Integers and Floats differently.
#[derive(Clone, Copy)]
pub(super) enum OnNumber {
    Abs,
    ToFloat,
    ToInteger,
    /// Makes a Float whole by this operation.
    Rounding(NumberOp),
}

impl Builder<'_> {
    /// The fast cases of `abs`, `min` and the like. If the function is called as a method of the `Math` box,
    /// `before` has the test of that receiver, and otherwise it is empty.
    pub(super) fn math(&mut self, split: &mut Split, before: &[Need], id: MathId, args: &[Use]) {
        let number = |&value: &Use, kinds| Need { value, kinds, valid: Kinds::NUMBER };
        let of_one = |this: &mut Self, split: &mut Split, operation| {
            for kinds in [Kinds::INT, Kinds::FLOAT] {
                this.number_method(split, before, number(&args[0], kinds), operation);
            }
        };
        let all_of =
            |kinds| Vec::from_iter(before.iter().copied().chain(args.iter().map(|arg| number(arg, kinds))));
        let of_floats = |this: &mut Self, split: &mut Split, op| {
            this.case_of_list(split, &all_of(Kinds::NUMBER), |this, operands| {
                this.pure(Operation::Number(op), &operands[before.len()..], Kinds::FLOAT)
            });
        };
        let choice = |this: &mut Self, split: &mut Split, of_integers, otherwise| {
            this.case_of_list(split, &all_of(Kinds::INT), |this, operands| {
                this.pure(Operation::Number(of_integers), &operands[before.len()..], Kinds::INT)
            });
            of_floats(this, split, otherwise);
        };
        let constant = |this: &mut Self, split: &mut Split, number: f64| {
            this.case_of_list(split, before, |this, _| this.constant(Constant::Float(number.to_bits())));
        };
        match id {
            MathId::Pi => constant(self, split, consts::PI),
            MathId::E => constant(self, split, consts::E),
            MathId::Infinity => constant(self, split, f64::INFINITY),
            MathId::Abs | MathId::BareAbs => of_one(self, split, OnNumber::Abs),
            MathId::Floor => of_one(self, split, OnNumber::Rounding(NumberOp::Floor)),
            MathId::Trunc => of_one(self, split, OnNumber::ToInteger),
            MathId::Ceil => of_one(self, split, OnNumber::Rounding(NumberOp::Ceil)),
            MathId::Round => of_one(self, split, OnNumber::Rounding(NumberOp::Round)),
            MathId::Min | MathId::BareMin => choice(self, split, NumberOp::Min, NumberOp::FloatMin),
            MathId::Max | MathId::BareMax => choice(self, split, NumberOp::Max, NumberOp::FloatMax),
            MathId::Sqrt => of_floats(self, split, NumberOp::Sqrt),
            MathId::Sin | MathId::BareSin => of_floats(self, split, NumberOp::ByHelper(Helper::Sine)),
            MathId::Cos | MathId::BareCos => of_floats(self, split, NumberOp::ByHelper(Helper::Cosine)),
            MathId::Exp => of_floats(self, split, NumberOp::ByHelper(Helper::Exponential)),
            MathId::Log => of_floats(self, split, NumberOp::ByHelper(Helper::Logarithm)),
            MathId::Pow => of_floats(self, split, NumberOp::ByHelper(Helper::Power)),
            _ => {}
        }
    }

    /// Adds the case of `operation` for one kind of number: `number` asks for an Integer or for a Float.
    pub(super) fn number_method(
        &mut self,
        split: &mut Split,
        before: &[Need],
        number: Need,
        operation: OnNumber,
    ) {
        // An Integer is its own floor, and needs no operation.
        let (op, result) = match (operation, number.kinds == Kinds::INT) {
            (OnNumber::Abs, true) => (Some(NumberOp::IntAbs), Kinds::INT),
            (OnNumber::Abs, false) => (Some(NumberOp::FloatAbs), Kinds::FLOAT),
            (OnNumber::ToFloat, _) => (Some(NumberOp::ToFloat), Kinds::FLOAT),
            (OnNumber::ToInteger | OnNumber::Rounding(_), true) => (None, Kinds::INT),
            (OnNumber::ToInteger, false) => (Some(NumberOp::Truncate), Kinds::INT),
            (OnNumber::Rounding(op), false) => (Some(op), Kinds::INT),
        };
        self.case_of_list(split, &[before, &[number]].concat(), |this, operands| {
            let operand = operands[before.len()];
            match op {
                Some(op) => this.pure(Operation::Number(op), &[operand], result),
                None => operand,
            }
        });
    }
}
