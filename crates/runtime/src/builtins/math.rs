//! `MathBox`, and the functions and methods that repeat parts of it.

use std::f64::consts;

use super::call::{Call, done};
use super::{Builtin, Owner, Type};
use crate::objects::{Library, State};
use crate::{Outcome, Value};
use Owner::{Constructor, Function, Math, Number};

const ABS: &str = "The number without its sign. The lowest Integer stays as it is.";
const MIN: &str = "The lesser number: an Integer if both are, and NaN if either is.";
const MAX: &str = "The greater number: an Integer if both are, and NaN if either is.";
const SIN: &str = "The sine of an angle in radians.";
const COS: &str = "The cosine of an angle in radians.";

#[rustfmt::skip]
pub(super) static TABLE: &[Builtin] = &[
    Number.define(&["abs"], &[], Type::Any, ABS, |c| done(c.this_as(magnitude))),
    Function.define(&["abs"], &["x"], Type::Any, ABS, abs),
    Function.define(&["min"], &["a", "b"], Type::Any, MIN, min),
    Function.define(&["max"], &["a", "b"], Type::Any, MAX, max),
    Function.define(&["sin"], &["x"], Type::Float, SIN, |c| done(c.float(0)?.sin())),
    Function.define(&["cos"], &["x"], Type::Float, COS, |c| done(c.float(0)?.cos())),

    Constructor.define(&["MathBox", "Math"], &[], Type::Library(Math),
        "Mathematical functions. They also work without `new`.",
        |_| done(Library::new(Math, State::None))),
    Math.define(&["abs"], &["x"], Type::Any, ABS, abs),
    Math.define(&["min"], &["a", "b"], Type::Any, MIN, min),
    Math.define(&["max"], &["a", "b"], Type::Any, MAX, max),
    Math.define(&["floor"], &["x"], Type::Int, "Rounds down to an Integer.", |c| round(c, f64::floor)),
    Math.define(&["ceil"], &["x"], Type::Int, "Rounds up to an Integer.", |c| round(c, f64::ceil)),
    Math.define(&["round"], &["x"], Type::Int,
        "Rounds to the closest Integer; a tie goes away from zero.",
        |c| round(c, f64::round)),
    Math.define(&["sqrt"], &["x"], Type::Float, "The square root.", |c| done(c.float(0)?.sqrt())),
    Math.define(&["sin"], &["x"], Type::Float, SIN, |c| done(c.float(0)?.sin())),
    Math.define(&["cos"], &["x"], Type::Float, COS, |c| done(c.float(0)?.cos())),
    Math.define(&["tan"], &["x"], Type::Float, "The tangent of an angle in radians.", |c| done(c.float(0)?.tan())),
    Math.define(&["exp"], &["x"], Type::Float, "e to the power `x`.", |c| done(c.float(0)?.exp())),
    Math.define(&["log"], &["x"], Type::Float, "The logarithm to base e.", |c| done(c.float(0)?.ln())),
    Math.define(&["log10"], &["x"], Type::Float, "The logarithm to base 10.", |c| done(c.float(0)?.log10())),
    Math.define(&["pow"], &["x", "y"], Type::Float, "`x` to the power `y`.", |c| done(c.float(0)?.powf(c.float(1)?))),
    Math.define(&["getPi"], &[], Type::Float, "The constant π.", |_| done(consts::PI)),
    Math.define(&["getE"], &[], Type::Float, "The constant e.", |_| done(consts::E)),
];

fn magnitude(number: &Value) -> Option<Value> {
    number
        .as_int()
        .map(|number| number.wrapping_abs().into())
        .or_else(|| Some(number.as_float()?.abs().into()))
}

fn abs(c: &mut Call<'_>) -> Outcome {
    c.typed(0, "a number", magnitude)
}

fn min(c: &mut Call<'_>) -> Outcome {
    choose(c, i64::min, |a, b| b < a)
}

fn max(c: &mut Call<'_>) -> Outcome {
    choose(c, i64::max, |a, b| b > a)
}

/// Of two equal Floats, such as 0 and -0, the first is chosen.
#[inline(always)]
fn choose(
    c: &mut Call<'_>,
    of_integers: fn(i64, i64) -> i64,
    prefers_second: fn(f64, f64) -> bool,
) -> Outcome {
    if let (Some(a), Some(b)) = (c.args[0].as_int(), c.args[1].as_int()) {
        return done(of_integers(a, b));
    }
    let (a, b) = (c.float(0)?, c.float(1)?);
    done(if b.is_nan() || prefers_second(a, b) { b } else { a })
}

#[inline(always)]
fn round(c: &mut Call<'_>, to_whole: fn(f64) -> f64) -> Outcome {
    match c.args[0].as_int() {
        Some(whole) => done(whole),
        None => done(to_whole(c.float(0)?) as i64),
    }
}
