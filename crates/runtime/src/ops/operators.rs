//! Unary and binary operators.

use crate::{ErrorKind, Failure, Future, Outcome, Runtime, Str, Value, Weak};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl BinaryOp {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">="][self as usize]
    }

    #[inline(always)]
    fn compare<T: PartialOrd>(self, a: T, b: T) -> Option<Value> {
        match self {
            BinaryOp::Lt => Some((a < b).into()),
            BinaryOp::Le => Some((a <= b).into()),
            BinaryOp::Gt => Some((a > b).into()),
            BinaryOp::Ge => Some((a >= b).into()),
            _ => None,
        }
    }

    /// `None` for a zero divisor.
    #[inline(always)]
    pub fn on_integers(self, a: i64, b: i64) -> Option<Value> {
        Some(Value::int(match self {
            BinaryOp::Add => a.wrapping_add(b),
            BinaryOp::Sub => a.wrapping_sub(b),
            BinaryOp::Mul => a.wrapping_mul(b),
            BinaryOp::Div => divide(a, b)?,
            BinaryOp::Rem => remainder(a, b)?,
            BinaryOp::BitAnd => a & b,
            BinaryOp::BitOr => a | b,
            BinaryOp::BitXor => a ^ b,
            BinaryOp::Shl => a.wrapping_shl(b as u32),
            BinaryOp::Shr => a.wrapping_shr(b as u32),
            _ => return self.compare(a, b),
        }))
    }

    /// `None` for a zero divisor, and for operators that take no Floats.
    #[inline(always)]
    pub fn on_floats(self, a: f64, b: f64) -> Option<Value> {
        Some(Value::float(match self {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::Div if b != 0.0 => a / b,
            BinaryOp::Rem => a % b,
            _ => return self.compare(a, b),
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum UnaryOp {
    Neg,
    Not,
    BitNot,
    Weak,
    Await,
    /// Wraps the value of `nowait` in a future.
    Nowait,
}

impl Runtime {
    pub fn binary(&mut self, op: BinaryOp, a: &Value, b: &Value) -> Outcome {
        let result = if matches!(op, BinaryOp::Eq | BinaryOp::Ne) {
            Some(((a == b) == (op == BinaryOp::Eq)).into())
        } else if let (Some(a), Some(b)) = (a.as_int(), b.as_int()) {
            op.on_integers(a, b)
        } else if let (Some(a), Some(b)) = (a.as_number(), b.as_number()) {
            op.on_floats(a, b)
        } else if op == BinaryOp::Add && (a.is_string() || b.is_string()) {
            let mut joined = self.text(a)?;
            self.append_text(&mut joined, b)?;
            Some(joined.into())
        } else if let (Some(a), Some(b)) = (a.as_str(), b.as_str()) {
            op.compare(a, b)
        } else if let (BinaryOp::Mul, Some(text), Some(count)) = (op, a.as_str(), b.as_int()) {
            Some(text.repeat(count)?.into())
        } else {
            None
        };
        result.ok_or_else(|| self.binary_error(op, a, b))
    }

    /// Appends the texts of `tails` to `head`, as a chain of `+` does.
    #[inline]
    pub fn concat(&mut self, mut head: Str, tails: &[Value]) -> Outcome<Str> {
        if tails.iter().all(Value::is_string) {
            head.append_all(tails.iter().filter_map(Value::as_str))?;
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
        self.raise(ErrorKind::TypeError, format_args!("the bounds of `for` must be Integers, not {found}"))
    }

    #[cold]
    fn binary_error(&mut self, op: BinaryOp, a: &Value, b: &Value) -> Failure {
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) && a.as_number().and(b.as_number()).is_some() {
            return self.division_by_zero();
        }
        let (op, a, b) = (op.symbol(), self.describe_type(a), self.describe_type(b));
        self.raise(ErrorKind::TypeError, format_args!("cannot apply `{op}` to {a} and {b}"))
    }

    pub fn unary(&mut self, op: UnaryOp, value: &Value) -> Outcome {
        let (result, symbol, expected) = match op {
            UnaryOp::Not => return Ok((!value.is_truthy()).into()),
            UnaryOp::Nowait => return Ok(Future::new(value.clone()).into()),
            UnaryOp::Neg => {
                let integer = value.as_int().map(|number| number.wrapping_neg().into());
                (integer.or_else(|| Some((-value.as_float()?).into())), "-", "a number")
            }
            UnaryOp::BitNot => (value.as_int().map(|number| (!number).into()), "~", "an Integer"),
            UnaryOp::Await => (value.as_future().map(|future| future.value().clone()), "await", "a future"),
            UnaryOp::Weak => {
                value.as_instance().map_or(Ok(()), |instance| self.check_alive(instance))?;
                (Weak::new(value).map(Value::from), "weak", "an instance, Array or Map")
            }
        };
        result.ok_or_else(|| {
            let found = self.describe_type(value);
            self.raise(ErrorKind::TypeError, format_args!("`{symbol}` needs {expected}, not {found}"))
        })
    }
}
