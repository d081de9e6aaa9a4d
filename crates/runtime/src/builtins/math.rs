//! `MathBox`, and the functions and methods that repeat parts of it.

use std::f64::consts;

use hako_builtins::{MathId, Owner};

use super::Code::{self, Plain};
use super::call::{Call, done};
use crate::objects::{Library, State};
use crate::{Outcome, Value};

pub(super) const fn code(id: MathId) -> Code {
    match id {
        MathId::NumberAbs => Plain(|call| done(call.this_as(magnitude))),
        MathId::IsNan => Plain(|call| done(call.this_as(Value::as_number).is_nan())),
        MathId::IsFinite => Plain(|call| done(call.this_as(Value::as_number).is_finite())),
        MathId::BareAbs => Plain(abs),
        MathId::BareMin => Plain(min),
        MathId::BareMax => Plain(max),
        MathId::BareSin => Plain(|call| done(call.float(0)?.sin())),
        MathId::BareCos => Plain(|call| done(call.float(0)?.cos())),
        MathId::New => Plain(|_| done(Library::new(Owner::Math, State::None))),
        MathId::Abs => Plain(abs),
        MathId::Min => Plain(min),
        MathId::Max => Plain(max),
        MathId::Floor => Plain(|call| round(call, f64::floor)),
        MathId::Ceil => Plain(|call| round(call, f64::ceil)),
        MathId::Round => Plain(|call| round(call, f64::round)),
        MathId::Trunc => Plain(|call| round(call, f64::trunc)),
        MathId::Sign => Plain(|call| done(call.float(0)?.partial_cmp(&0.0).map_or(0, |order| order as i64))),
        MathId::Sqrt => Plain(|call| done(call.float(0)?.sqrt())),
        MathId::Cbrt => Plain(|call| done(call.float(0)?.cbrt())),
        MathId::Hypot => Plain(|call| done(call.float(0)?.hypot(call.float(1)?))),
        MathId::Sin => Plain(|call| done(call.float(0)?.sin())),
        MathId::Cos => Plain(|call| done(call.float(0)?.cos())),
        MathId::Tan => Plain(|call| done(call.float(0)?.tan())),
        MathId::Asin => Plain(|call| done(call.float(0)?.asin())),
        MathId::Acos => Plain(|call| done(call.float(0)?.acos())),
        MathId::Atan => Plain(|call| done(call.float(0)?.atan())),
        MathId::Atan2 => Plain(|call| done(call.float(0)?.atan2(call.float(1)?))),
        MathId::Sinh => Plain(|call| done(call.float(0)?.sinh())),
        MathId::Cosh => Plain(|call| done(call.float(0)?.cosh())),
        MathId::Tanh => Plain(|call| done(call.float(0)?.tanh())),
        MathId::Asinh => Plain(|call| done(call.float(0)?.asinh())),
        MathId::Acosh => Plain(|call| done(call.float(0)?.acosh())),
        MathId::Atanh => Plain(|call| done(call.float(0)?.atanh())),
        MathId::Exp => Plain(|call| done(call.float(0)?.exp())),
        MathId::Expm1 => Plain(|call| done(call.float(0)?.exp_m1())),
        MathId::Log => Plain(|call| done(call.float(0)?.ln())),
        MathId::Log1p => Plain(|call| done(call.float(0)?.ln_1p())),
        MathId::Log2 => Plain(|call| done(call.float(0)?.log2())),
        MathId::Log10 => Plain(|call| done(call.float(0)?.log10())),
        MathId::Pow => Plain(|call| done(power(call.float(0)?, call.float(1)?))),
        MathId::Pi => Plain(|_| done(consts::PI)),
        MathId::E => Plain(|_| done(consts::E)),
        MathId::Infinity => Plain(|_| done(f64::INFINITY)),
        MathId::Nan => Plain(|_| done(f64::NAN)),
    }
}

fn magnitude(number: &Value) -> Option<Value> {
    match number.as_int() {
        Some(integer) => Some(integer.wrapping_abs().into()),
        None => Some(number.as_float()?.abs().into()),
    }
}

fn abs(call: &mut Call<'_>) -> Outcome {
    call.typed(0, "a number", magnitude)
}

fn min(call: &mut Call<'_>) -> Outcome {
    choose(call, i64::min, |a, b| b < a)
}

fn max(call: &mut Call<'_>) -> Outcome {
    choose(call, i64::max, |a, b| b > a)
}

/// Of two equal Floats, such as 0 and -0, the first is chosen.
#[inline(always)]
fn choose(
    call: &mut Call<'_>,
    of_integers: fn(i64, i64) -> i64,
    prefers_second: fn(f64, f64) -> bool,
) -> Outcome {
    if let (Some(a), Some(b)) = (call.args[0].as_int(), call.args[1].as_int()) {
        return done(of_integers(a, b));
    }
    let (a, b) = (call.float(0)?, call.float(1)?);
    done(if b.is_nan() || prefers_second(a, b) { b } else { a })
}

#[inline(always)]
fn round(call: &mut Call<'_>, to_whole: fn(f64) -> f64) -> Outcome {
    match call.args[0].as_int() {
        Some(whole) => done(whole),
        None => done(to_whole(call.float(0)?) as i64),
    }
}

/// A square is one correctly rounded product, which is also what machine code makes of it.
#[inline]
pub fn power(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 { base * base } else { base.powf(exponent) }
}
