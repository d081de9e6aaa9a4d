//! The fast cases of each operator. `split` says how the cases of one operation are put together.

use hako_abi::{Helper, Kinds, Link, Tag};
use hako_base::{BinaryOp, UnaryOp};
use hako_infer::Effects;
use hako_infer::operators::{binary_kinds, operand_kinds};

use super::split::{Need, Split};
use super::{Builder, Origin};
use crate::graph::{Constant, Node, NumberOp, Operation, Use};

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
                self.case(&mut split, &[Need::only(operand, Kinds::INT)], |_, [bound]| bound);
                return self.otherwise(split, Helper::BadRangeBound, &[operand], Kinds::NONE, Effects::NONE);
            }
            UnaryOp::Negate => {
                let need = |kinds| [Need { value: operand, kinds, valid: Kinds::NUMBER }];
                let zero = self.int(0);
                self.case(&mut split, &need(Kinds::INT), |this, [number]| {
                    this.int_binary(BinaryOp::Subtract, zero, number)
                });
                self.case(&mut split, &need(Kinds::FLOAT), |this, [number]| {
                    this.pure(Operation::Number(NumberOp::FloatNegate), &[number], Kinds::FLOAT)
                });
            }
            UnaryOp::BitNot => {
                let ones = self.int(-1);
                self.case(&mut split, &[Need::only(operand, Kinds::INT)], |this, [number]| {
                    this.int_binary(BinaryOp::BitXor, number, ones)
                });
            }
            UnaryOp::Weak => {}
            UnaryOp::Future => {
                return self.record(Tag::Future, Constant::Int(0), Constant::Int(0), &[operand]);
            }
            UnaryOp::Await => {
                self.case(&mut split, &[Need::only(operand, Kinds::FUTURE)], |this, [future]| {
                    this.load_slot(future, 0, result, Effects::NONE)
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

    /// Adds a pure operation that tests the value `tested`, and notes its `origin`. A later branch on the
    /// outcome can then test that value itself, and so learn its kinds.
    fn test(&mut self, op: Operation, args: &[Use], tested: Use, origin: fn(Use) -> Origin) -> Use {
        // An outcome that is being reused keeps the origin it has. `tested` carries the kinds known on this
        // path, and an origin has to hold on all the paths that use the outcome.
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
        // Values of different kinds are unequal, except that an Integer can equal a Float.
        let comparable = if a.kinds.may_be(Kinds::NUMBER) { a.kinds | Kinds::NUMBER } else { a.kinds };
        let are_both_null = (a.kinds | b.kinds) == Kinds::NULL;
        if are_both_null || !comparable.may_be(b.kinds) {
            return self.bool(a.kinds == b.kinds);
        }
        if let (Some(Constant::String(a)), Some(Constant::String(b))) =
            (self.as_constant(a), self.as_constant(b))
        {
            return self.bool(a == b);
        }
        for (value, other) in [(a, b), (b, a)] {
            match self.as_constant(other) {
                Some(Constant::Link(Link::PlainVariant(variant))) => {
                    return self.is_variant(value, Link::Variant(variant.clone()));
                }
                // Two Floats compare without the runtime, and a small Integer is exactly a Float.
                Some(&Constant::Int(number))
                    if !value.kinds.may_be(Kinds::INT)
                        && let Ok(small) = i32::try_from(number) =>
                {
                    let float = self.constant(Constant::Float(f64::from(small).to_bits()));
                    return self.equal(value, float);
                }
                _ => {}
            }
        }
        if b.kinds == Kinds::NULL {
            self.test(Operation::Equal, &[a, b], a, Origin::IsNull)
        } else if a.kinds == Kinds::NULL {
            self.test(Operation::Equal, &[a, b], b, Origin::IsNull)
        } else {
            self.pure(Operation::Equal, &[a, b], Kinds::BOOL)
        }
    }

    /// Whether `subject` equals any of `choices`. All are compared, so there is no branch.
    pub(super) fn one_of(&mut self, subject: Use, choices: &[Use]) -> Use {
        /// Two comparisons are cheaper than a look-up.
        const FEWEST_FOR_TABLE: usize = 3;
        let bit_of = |&choice: &Use| match self.as_constant(choice) {
            Some(Constant::String(text)) if text.len() == 1 => Some(1u128 << text.as_bytes()[0]),
            _ => None,
        };
        if subject.kinds.is(Kinds::STRING)
            && choices.len() >= FEWEST_FOR_TABLE
            && let Some(set) = choices.iter().try_fold(0, |set, choice| Some(set | bit_of(choice)?))
        {
            return self.pure(Operation::IsInSet(set), &[subject], Kinds::BOOL);
        }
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
            // What is valid on one side depends on the other: `+` joins a String with anything.
            let valid =
                |value: Use, other: Use, is_left| operand_kinds(op, other.kinds, is_left) & value.kinds;
            [
                Need { value: a, kinds: left, valid: valid(a, b, true) },
                Need { value: b, kinds: right, valid: valid(b, a, false) },
            ]
        };
        let mut split = Split::default();
        if (a.kinds | b.kinds).may_be(Kinds::FLOAT)
            && !binary_kinds(op, Kinds::FLOAT, Kinds::FLOAT).is_empty()
        {
            self.number_cases(&mut split, op, |kinds| needs(kinds, kinds));
        } else {
            self.case(&mut split, &needs(Kinds::INT, Kinds::INT), |this, [a, b]| this.int_binary(op, a, b));
        }
        if op == BinaryOp::Add {
            self.case(&mut split, &needs(Kinds::STRING, Kinds::ANY), |this, [a, b]| {
                this.concat(&[a, b], effects)
            });
            self.case(&mut split, &needs(Kinds::ANY, Kinds::STRING), |this, [a, b]| {
                this.concat(&[a, b], effects)
            });
        } else if is_ordering(op) {
            self.case(&mut split, &needs(Kinds::STRING, Kinds::STRING), |this, [a, b]| {
                this.pure(Operation::Order(op), &[a, b], Kinds::BOOL)
            });
        }
        // The cases above take all that can succeed, except `String * Integer`.
        let repeated = if op == BinaryOp::Multiply { result & Kinds::STRING } else { Kinds::NONE };
        let code = self.int(op as i64);
        self.otherwise(split, Helper::Binary, &[code, a, b], repeated, Effects::NONE)
    }

    /// The cases of an operator that may meet a Float. `both` asks for two operands of some kinds.
    ///
    /// A number that may be either sort is mostly a Float that started as `0`. So two such numbers are tried as
    /// Floats first, and the case of two Integers is cold. A loop's fast version then knows the result's kind,
    /// as it does anyway for a comparison.
    fn number_cases(&mut self, split: &mut Split, op: BinaryOp, both: impl Fn(Kinds) -> [Need; 2]) {
        let is_mostly_float = |need: &Need| {
            need.value.kinds.may_be(Kinds::FLOAT) && need.value.kinds.is(Kinds::NUMBER | Kinds::NULL)
        };
        let expects_floats = both(Kinds::FLOAT).iter().all(is_mostly_float);
        // Two elements, whose null comes from `get`, may well stay Integers, as "no way" does in a table of distances.
        let adds_elements =
            op == BinaryOp::Add && both(Kinds::FLOAT).iter().all(|need| need.value.kinds.may_be(Kinds::NULL));
        let mut floats = Split::default();
        if expects_floats {
            self.case(&mut floats, &both(Kinds::FLOAT), |this, [a, b]| this.float_binary(op, a, b));
            split.is_covered = floats.is_covered;
        }
        self.case(split, &both(Kinds::INT), |this, [a, b]| {
            if expects_floats && !is_ordering(op) && !adds_elements {
                this.make_cold();
            }
            this.int_binary(op, a, b)
        });
        floats.is_covered = split.is_covered;
        self.case(&mut floats, &both(Kinds::NUMBER), |this, [a, b]| this.float_binary(op, a, b));
        split.is_covered = floats.is_covered;

        // The Floats meet first, so that they do so in a float register.
        let other_kinds = self.take_edge([]);
        let float = self.join_value(floats.done);
        split.done.extend(self.take_edge([float]));
        self.resume(other_kinds);
    }

    pub(super) fn int_binary(&mut self, op: BinaryOp, a: Use, b: Use) -> Use {
        let result = if is_ordering(op) { Kinds::BOOL } else { Kinds::INT };
        let right = self.as_constant(b).cloned();
        if let (BinaryOp::Multiply, Some(Constant::Int(factor))) = (op, &right)
            && let Some(product) = self.shift_in_place_of_product(a, *factor)
        {
            return product;
        }
        let may_be_zero = matches!(right, None | Some(Constant::Int(0)));
        if matches!(op, BinaryOp::Divide | BinaryOp::Remainder) && may_be_zero {
            return self.emit_fallible(Operation::Int(op), &[a, b], result, Effects::NONE);
        }
        let value = self.pure(Operation::Int(op), &[a, b], result);
        let offset = match (op, self.as_constant(a), right) {
            (BinaryOp::Add, _, Some(Constant::Int(added))) => Some((a, added)),
            (BinaryOp::Add, Some(&Constant::Int(added)), _) => Some((b, added)),
            (BinaryOp::Subtract, _, Some(Constant::Int(taken))) => Some((a, taken.wrapping_neg())),
            _ => None,
        };
        if let Some((operand, added)) = offset {
            let (base, earlier) = self.as_offset(operand);
            self.origins.insert(value.node, Origin::Offset(base, earlier.wrapping_add(added)));
        }
        value
    }

    /// An Integer as a node, or none, plus a constant.
    pub(super) fn as_offset(&self, value: Use) -> (Option<Node>, i64) {
        match (self.as_constant(value), self.origins.get(&value.node)) {
            (Some(&Constant::Int(number)), _) => (None, number),
            (_, Some(&Origin::Offset(base, added))) => (base, added),
            _ => (Some(value.node), 0),
        }
    }

    fn float_binary(&mut self, op: BinaryOp, a: Use, b: Use) -> Use {
        let result = if is_ordering(op) { Kinds::BOOL } else { Kinds::FLOAT };
        // Dividing by zero is an error for Floats too.
        if op == BinaryOp::Divide {
            self.emit_fallible(Operation::Float(op), &[a, b], result, Effects::NONE)
        } else {
            self.emit(Operation::Float(op), &[a, b], result, Effects::NONE)
        }
    }

    /// The texts of the parts, one after another. `effects` are those of any `toString` that may run.
    pub(super) fn concat(&mut self, parts: &[Use], effects: Effects) -> Use {
        let mut args = parts.to_vec();
        // The operation needs a String to add to.
        if !parts[0].kinds.is(Kinds::STRING) {
            args.insert(0, self.constant(Constant::String(Default::default())));
        }
        match args[..] {
            [only] => only,
            _ if args.iter().all(|arg| arg.kinds.is(Kinds::PLAIN)) => {
                let joined = self.emit(Operation::Concat, &args, Kinds::STRING, Effects::NONE);
                let first = match self.origins.get(&args[0].node) {
                    Some(&Origin::Joined(first)) => first,
                    _ => args[0].node,
                };
                self.origins.insert(joined.node, Origin::Joined(first));
                joined
            }
            _ => self.emit_fallible(Operation::Concat, &args, Kinds::STRING, effects),
        }
    }
}
