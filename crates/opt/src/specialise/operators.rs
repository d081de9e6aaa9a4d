//! The operators, by the kinds of their operands.

use hako_abi::{Helper, Kinds, Tag};
use hako_base::{BinaryOp, UnaryOp};
use hako_infer::Effects;
use hako_infer::operators::{binary_kinds, operand_kinds};

use super::split::{Need, Split};
use super::{Builder, Origin};
use crate::graph::{Constant, NumberOp, Operation, Use};

fn is_ordering(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Less | BinaryOp::LessOrEqual | BinaryOp::Greater | BinaryOp::GreaterOrEqual)
}

impl Builder<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Use, result: Kinds) -> Use {
        let mut split = Split::default();
        match op {
            UnaryOp::Truth => return self.truth(operand),
            UnaryOp::Not => return self.not(operand),
            UnaryOp::RangeBound => {
                self.case(&mut split, &[Need::only(operand, Kinds::INT)], |_, it| it[0]);
                return self.otherwise(split, Helper::BadRangeBound, &[operand], Kinds::NONE, Effects::NONE);
            }
            UnaryOp::Negate => {
                let need = |kinds| [Need { value: operand, kinds, valid: Kinds::NUMBER }];
                let zero = self.int(0);
                self.case(&mut split, &need(Kinds::INT), |this, it| {
                    this.int_binary(BinaryOp::Subtract, zero, it[0])
                });
                self.case(&mut split, &need(Kinds::FLOAT), |this, it| {
                    this.pure(Operation::Number(NumberOp::FloatNegate), it, Kinds::FLOAT)
                });
            }
            UnaryOp::BitNot => {
                let ones = self.int(-1);
                self.case(&mut split, &[Need::only(operand, Kinds::INT)], |this, it| {
                    this.int_binary(BinaryOp::BitXor, it[0], ones)
                });
            }
            UnaryOp::Weak => {}
            UnaryOp::Future => {
                return self.record(Tag::Future, Constant::Int(0), Constant::Int(0), &[operand]);
            }
            UnaryOp::Await => {
                self.case(&mut split, &[Need::only(operand, Kinds::FUTURE)], |this, it| {
                    this.load_slot(it[0], 0, result, Effects::NONE)
                });
            }
        }
        let code = self.int(op as i64);
        self.otherwise(split, Helper::Unary, &[code, operand], result, Effects::NONE)
    }

    fn truth(&mut self, value: Use) -> Use {
        if value.kinds == Kinds::BOOL { value } else { self.pure(Operation::Truth, &[value], Kinds::BOOL) }
    }

    fn not(&mut self, value: Use) -> Use {
        if let Some(&Constant::Bool(known)) = self.as_constant(value) {
            return self.bool(!known);
        }
        let (truth, yes) = (self.truth(value), self.bool(true));
        self.test(Operation::Int(BinaryOp::BitXor), &[truth, yes], value, Origin::Not)
    }

    /// A pure operation that tests one value. A branch on its outcome can then test that value itself.
    fn test(&mut self, op: Operation, args: &[Use], tested: Use, origin: fn(Use) -> Origin) -> Use {
        // An earlier outcome also serves other paths, where what is known on this one does not hold.
        if let Some(earlier) = self.known.value(&op, args) {
            return earlier;
        }
        let outcome = self.pure(op, args, Kinds::BOOL);
        if self.may_use_again(tested) {
            self.origins.insert(outcome.node, origin(tested));
        }
        outcome
    }

    pub(super) fn equal(&mut self, a: Use, b: Use) -> Use {
        let widened = |kinds: Kinds| if kinds.may_be(Kinds::NUMBER) { kinds | Kinds::NUMBER } else { kinds };
        if !widened(a.kinds).may_be(b.kinds) || (a.kinds | b.kinds) == Kinds::NULL {
            return self.bool(a.kinds == b.kinds);
        }
        if let (Some(Constant::String(a)), Some(Constant::String(b))) =
            (self.as_constant(a), self.as_constant(b))
        {
            return self.bool(a == b);
        }
        match [(a, b), (b, a)].into_iter().find(|(_, other)| other.kinds == Kinds::NULL) {
            Some((tested, _)) => self.test(Operation::Equal, &[a, b], tested, Origin::IsNull),
            None => self.pure(Operation::Equal, &[a, b], Kinds::BOOL),
        }
    }

    pub(super) fn one_of(&mut self, subject: Use, choices: &[Use]) -> Use {
        let outcomes: Vec<_> = choices.iter().map(|&choice| self.equal(subject, choice)).collect();
        let any = outcomes
            .into_iter()
            .reduce(|a, b| self.pure(Operation::Int(BinaryOp::BitOr), &[a, b], Kinds::BOOL));
        any.unwrap_or_else(|| self.bool(false))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: Use, b: Use, effects: Effects) -> Use {
        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
            let outcome = self.equal(a, b);
            return if op == BinaryOp::Equal { outcome } else { self.not(outcome) };
        }
        let result = binary_kinds(op, a.kinds, b.kinds);
        let needs = |left, right| {
            // `+` joins a String with anything, so a String on either side makes the other valid.
            let valid =
                |value: Use, other: Use, is_left| operand_kinds(op, other.kinds, is_left) & value.kinds;
            [
                Need { value: a, kinds: left, valid: valid(a, b, true) },
                Need { value: b, kinds: right, valid: valid(b, a, false) },
            ]
        };
        let mut split = Split::default();
        self.case(&mut split, &needs(Kinds::INT, Kinds::INT), |this, it| this.int_binary(op, it[0], it[1]));
        if (a.kinds | b.kinds).may_be(Kinds::FLOAT)
            && !binary_kinds(op, Kinds::FLOAT, Kinds::FLOAT).is_empty()
        {
            self.case(&mut split, &needs(Kinds::NUMBER, Kinds::NUMBER), |this, it| {
                this.float_binary(op, it[0], it[1])
            });
        }
        if op == BinaryOp::Add {
            self.case(&mut split, &needs(Kinds::STRING, Kinds::ANY), |this, it| this.concat(it, effects));
            self.case(&mut split, &needs(Kinds::ANY, Kinds::STRING), |this, it| this.concat(it, effects));
        } else if is_ordering(op) {
            self.case(&mut split, &needs(Kinds::STRING, Kinds::STRING), |this, it| {
                this.pure(Operation::Order(op), it, Kinds::BOOL)
            });
        }
        // Only a repeated String is left to succeed in the general case.
        let repeated = if op == BinaryOp::Multiply { result & Kinds::STRING } else { Kinds::NONE };
        let code = self.int(op as i64);
        self.otherwise(split, Helper::Binary, &[code, a, b], repeated, Effects::NONE)
    }

    pub(super) fn int_binary(&mut self, op: BinaryOp, a: Use, b: Use) -> Use {
        let result = if is_ordering(op) { Kinds::BOOL } else { Kinds::INT };
        let right = self.as_constant(b).cloned();
        if matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
            && right.as_ref().is_none_or(|it| *it == Constant::Int(0))
        {
            return self.emit_fallible(Operation::Int(op), &[a, b], result, Effects::NONE);
        }
        let value = self.pure(Operation::Int(op), &[a, b], result);
        if op == BinaryOp::Add && right == Some(Constant::Int(1)) {
            self.origins.insert(value.node, Origin::Successor(a.node));
        }
        value
    }

    fn float_binary(&mut self, op: BinaryOp, a: Use, b: Use) -> Use {
        match op {
            BinaryOp::Divide => {
                self.emit_fallible(Operation::Float(op), &[a, b], Kinds::FLOAT, Effects::NONE)
            }
            _ => self.emit(
                Operation::Float(op),
                &[a, b],
                if is_ordering(op) { Kinds::BOOL } else { Kinds::FLOAT },
                Effects::NONE,
            ),
        }
    }

    /// The texts of the parts, one after another. `effects` are those of any `toString` that may run.
    pub(super) fn concat(&mut self, parts: &[Use], effects: Effects) -> Use {
        let start =
            (!parts[0].kinds.is(Kinds::STRING)).then(|| self.constant(Constant::String(Default::default())));
        let args: Vec<_> = start.into_iter().chain(parts.iter().copied()).collect();
        match args[..] {
            [only] => only,
            _ if args.iter().all(|arg| arg.kinds.is(Kinds::PLAIN)) => {
                self.emit(Operation::Concat, &args, Kinds::STRING, Effects::NONE)
            }
            _ => self.emit_fallible(Operation::Concat, &args, Kinds::STRING, effects),
        }
    }
}
