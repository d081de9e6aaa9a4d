//! Unary and binary operators.

use hako_base::{BinaryOp, UnaryOp};
use smallvec::SmallVec;

use crate::{ErrorKind, Failure, Future, Outcome, Runtime, Str, Value, Weak};

/// What a binary operator gives for two numbers, which needs no runtime.
pub trait Arithmetic {
    /// `None` for a zero divisor.
    fn on_integers(self, a: i64, b: i64) -> Option<Value>;
    /// `None` for a zero divisor, and for operators that take no Floats.
    fn on_floats(self, a: f64, b: f64) -> Option<Value>;
}

#[inline(always)]
fn compare<T: PartialOrd>(op: BinaryOp, a: T, b: T) -> Option<Value> {
    match op {
        BinaryOp::Less => Some((a < b).into()),
        BinaryOp::LessOrEqual => Some((a <= b).into()),
        BinaryOp::Greater => Some((a > b).into()),
        BinaryOp::GreaterOrEqual => Some((a >= b).into()),
        _ => None,
    }
}

impl Arithmetic for BinaryOp {
    #[inline(always)]
    fn on_integers(self, a: i64, b: i64) -> Option<Value> {
        Some(Value::int(match self {
            BinaryOp::Add => a.wrapping_add(b),
            BinaryOp::Subtract => a.wrapping_sub(b),
            BinaryOp::Multiply => a.wrapping_mul(b),
            BinaryOp::Divide => divide(a, b)?,
            BinaryOp::Remainder => remainder(a, b)?,
            BinaryOp::BitAnd => a & b,
            BinaryOp::BitOr => a | b,
            BinaryOp::BitXor => a ^ b,
            BinaryOp::ShiftLeft => a.wrapping_shl(b as u32),
            BinaryOp::ShiftRight => a.wrapping_shr(b as u32),
            _ => return compare(self, a, b),
        }))
    }

    #[inline(always)]
    fn on_floats(self, a: f64, b: f64) -> Option<Value> {
        Some(Value::float(match self {
            BinaryOp::Add => a + b,
            BinaryOp::Subtract => a - b,
            BinaryOp::Multiply => a * b,
            BinaryOp::Divide if b != 0.0 => a / b,
            BinaryOp::Remainder => a % b,
            _ => return compare(self, a, b),
        }))
    }
}

/// Integer `/`, or `None` for a zero divisor.
#[inline(always)]
fn divide(a: i64, b: i64) -> Option<i64> {
    (b != 0).then(|| a.wrapping_div(b))
}

/// Integer `%`, or `None` for a zero divisor.
#[inline(always)]
fn remainder(a: i64, b: i64) -> Option<i64> {
    (b != 0).then(|| a.wrapping_rem(b))
}

impl Runtime {
    pub fn binary(&mut self, op: BinaryOp, a: &Value, b: &Value) -> Outcome {
        let result = if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) {
            Some(((a == b) == (op == BinaryOp::Equal)).into())
        } else if let (Some(a), Some(b)) = (a.as_int(), b.as_int()) {
            op.on_integers(a, b)
        } else if let (Some(a), Some(b)) = (a.as_number(), b.as_number()) {
            op.on_floats(a, b)
        } else if op == BinaryOp::Add && (a.is_string() || b.is_string()) {
            let mut joined = self.text(a)?;
            self.append_text(&mut joined, b)?;
            Some(joined.into())
        } else if let (Some(a), Some(b)) = (a.as_str(), b.as_str()) {
            compare(op, a, b)
        } else if let (BinaryOp::Multiply, Some(text), Some(count)) = (op, a.as_str(), b.as_int()) {
            Some(text.repeat(count)?.into())
        } else {
            None
        };
        result.ok_or_else(|| self.binary_error(op, a, b))
    }

    /// Appends the texts of `tails` to `head`, as a chain of `+` does.
    #[inline]
    pub fn concat(&mut self, mut head: Str, tails: &[Value]) -> Outcome<Str> {
        /// Up to this many parts are made into texts first, so that room for all of them is found once.
        const MOST_SPELLED: usize = 16;
        if tails.iter().all(Value::is_string) {
            head.append_all(tails.iter().filter_map(Value::as_str))?;
        } else if tails.len() <= MOST_SPELLED
            && tails.iter().all(|tail| tail.is_string() || tail.as_int().is_some())
        {
            let mut texts = SmallVec::<[Str; MOST_SPELLED]>::new();
            for tail in tails {
                texts.push(
                    tail.as_str()
                        .map_or_else(|| Str::from_int(tail.payload() as i64), |text| Ok(text.clone()))?,
                );
            }
            head.append_all(texts.iter())?;
        } else {
            tails.iter().try_for_each(|tail| self.append_text(&mut head, tail))?;
        }
        Ok(head)
    }

    #[cold]
    fn division_by_zero(&mut self) -> Failure {
        self.raise(ErrorKind::DivisionByZero, "division by zero")
    }

    /// Raises the error for a bound of a `for` loop that is not an Integer.
    #[cold]
    pub fn bad_range_bound(&mut self, bound: &Value) -> Failure {
        let found = self.describe_type(bound);
        self.raise(ErrorKind::TypeError, format_args!("the bounds of a range must be Integers, not {found}"))
    }

    #[cold]
    fn binary_error(&mut self, op: BinaryOp, a: &Value, b: &Value) -> Failure {
        if matches!(op, BinaryOp::Divide | BinaryOp::Remainder) && a.as_number().and(b.as_number()).is_some()
        {
            return self.division_by_zero();
        }
        let (op, a, b) = (op.symbol(), self.describe_type(a), self.describe_type(b));
        self.raise(ErrorKind::TypeError, format_args!("cannot apply `{op}` to {a} and {b}"))
    }

    pub fn unary(&mut self, op: UnaryOp, value: &Value) -> Outcome {
        let (result, symbol, expected) = match op {
            UnaryOp::Not => return Ok((!value.is_truthy()).into()),
            UnaryOp::Truth => return Ok(value.is_truthy().into()),
            UnaryOp::RangeBound => {
                return value.as_int().map(Value::int).ok_or_else(|| self.bad_range_bound(value));
            }
            UnaryOp::Future => return Ok(Future::new(value.clone()).into()),
            UnaryOp::Negate => {
                let integer = value.as_int().map(|number| number.wrapping_neg().into());
                (integer.or_else(|| Some((-value.as_float()?).into())), "-", "a number")
            }
            UnaryOp::BitNot => (value.as_int().map(|number| (!number).into()), "~", "an Integer"),
            UnaryOp::Await => (value.as_future().map(|future| future.value().clone()), "await", "a future"),
            UnaryOp::Weak => {
                if let Some(instance) = value.as_instance() {
                    self.check_alive(instance)?;
                }
                (Weak::new(value).map(Value::from), "weak", "an instance, Array or Map")
            }
        };
        result.ok_or_else(|| {
            let found = self.describe_type(value);
            self.raise(ErrorKind::TypeError, format_args!("`{symbol}` needs {expected}, not {found}"))
        })
    }
}
