//! Equality, and the order that `sort` uses.

use std::cmp::Ordering;
use std::iter::zip;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use crate::{EnumValue, Tag, Value};

impl PartialEq for Value {
    #[inline(always)]
    fn eq(&self, other: &Value) -> bool {
        match (self.tag(), other.tag()) {
            (Tag::Float, _) | (_, Tag::Float) | (Tag::String, Tag::String) | (Tag::Enum, Tag::Enum) => {
                equal_by_content(self, other)
            }
            (Tag::Library, Tag::Library) => self.is_identical(other) || stand_for_one_thing(self, other),
            _ => self.is_identical(other),
        }
    }
}

#[inline(never)]
fn equal_by_content(a: &Value, b: &Value) -> bool {
    if let (Some(a), Some(b)) = (a.as_str(), b.as_str()) {
        a == b
    } else if let (Some(a), Some(b)) = (a.as_enum(), b.as_enum()) {
        equal_enums(a, b)
    } else {
        compare_exactly(a, b) == Some(Ordering::Equal)
    }
}

/// Whether they are one moment, or one instance of a plugin's box.
#[cold]
fn stand_for_one_thing(a: &Value, b: &Value) -> bool {
    a.as_date().is_some_and(|date| b.as_date() == Some(date))
        || a.as_plugin().zip(b.as_plugin()).is_some_and(|(a, b)| Rc::ptr_eq(a, b))
}

#[inline(always)]
fn equal_enums(a: &EnumValue, b: &EnumValue) -> bool {
    if a.variant() != b.variant() {
        return false;
    }
    if a.payload().iter().any(|payload| payload.tag() == Tag::Enum) {
        return equal_nested_enums(a, b);
    }
    a.payload() == b.payload()
}

/// It uses no recursion, since a list of enum values can be of any length.
#[inline(never)]
fn equal_nested_enums(a: &EnumValue, b: &EnumValue) -> bool {
    /// After this many pairs, those seen are remembered: shared payloads would take exponential time.
    const UNTRACKED_PAIRS: usize = 64;

    let mut pending: SmallVec<[_; 8]> = smallvec![(a, b)];
    let (mut seen, mut pairs) = (FxHashSet::default(), 0);
    while let Some((a, b)) = pending.pop() {
        if a.variant() != b.variant() {
            return false;
        }
        for (a, b) in zip(a.payload(), b.payload()) {
            if let (Some(left), Some(right)) = (a.as_enum(), b.as_enum()) {
                pairs += 1;
                if pairs <= UNTRACKED_PAIRS || seen.insert((a.payload(), b.payload())) {
                    pending.push((left, right));
                }
            } else if a != b {
                return false;
            }
        }
    }
    true
}

/// Compares two numbers by mathematical value. Converting a large Integer to a Float rounds it, so that alone
/// would make it equal to its neighbours.
#[inline]
fn compare_exactly(a: &Value, b: &Value) -> Option<Ordering> {
    let rounded = a.as_number()?.partial_cmp(&b.as_number()?)?;
    if rounded.is_ne() || (a.tag(), b.tag()) == (Tag::Float, Tag::Float) {
        return Some(rounded);
    }
    // A Float that equals a rounded Integer is whole, and fits 128 bits.
    let exact = |value: &Value| value.as_int().map(i128::from).or_else(|| Some(value.as_float()? as i128));
    Some(exact(a).cmp(&exact(b)))
}

impl Value {
    /// A total order on numbers, with NaN last.
    #[inline]
    pub(crate) fn sort_order(&self, other: &Value) -> Ordering {
        let is_nan = |value: &Value| value.as_float().is_some_and(f64::is_nan);
        compare_exactly(self, other).unwrap_or_else(|| is_nan(self).cmp(&is_nan(other)))
    }
}
