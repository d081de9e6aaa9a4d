//! Comparing values by what they hold, as `assert_eq` does.
//!
//! `==` on two arrays, maps or instances only asks whether they are one object. A test wants to know whether they
//! have equal contents, and if not, where they first differ.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::Contents;
use super::inspect::is_plain_name;
use crate::{Outcome, Runtime, Value};

/// The first place where two values differ.
pub(crate) struct Difference {
    /// The way there, such as `[2].name`. Empty if it is the values themselves.
    pub(crate) path: String,
    pub(crate) left: Value,
    pub(crate) right: Value,
}

/// Two objects of one shape, whose parts are being compared.
struct Pair {
    left: Contents,
    right: Contents,
    /// How many parts have been begun.
    begun: usize,
}

/// Of a longer path, only the last steps are given.
const LONGEST_PATH: usize = 32;

impl Runtime {
    /// The pairs that are under way are kept in a list, so a linked list of any length can be compared.
    pub(crate) fn first_difference(&mut self, left: &Value, right: &Value) -> Outcome<Option<Difference>> {
        let (mut open, mut seen) = (Vec::<Pair>::new(), FxHashSet::default());
        let (mut left, mut right) = (left.clone(), right.clone());
        loop {
            if !are_alike(&left, &right)
                && is_first_meeting(&mut seen, &left, &right)?
                && !are_equal_flat_maps(&left, &right)
            {
                self.poll()?;
                let Some(pair) = self.pair_of_one_shape(&left, &right)? else {
                    return Ok(Some(Difference { path: path(&open), left, right }));
                };
                open.try_reserve(1)?;
                open.push(pair);
            }
            while open.pop_if(|pair| pair.begun == pair.left.len()).is_some() {}
            let Some(pair) = open.last_mut() else { return Ok(None) };
            (left, right) = (pair.left.value(pair.begun), pair.right.value(pair.begun));
            pair.begun += 1;
        }
    }

    /// `None` unless the values are of one type, and have the same number of parts under the same names.
    fn pair_of_one_shape(&self, left: &Value, right: &Value) -> Outcome<Option<Pair>> {
        let type_of = |value: &Value| {
            let class = value.as_instance().map(|instance| instance.class());
            let variant = value.as_enum().map(|value| value.variant());
            (value.owner(), class, variant, value.as_result().map(|result| result.is_ok()))
        };
        if type_of(left) != type_of(right) {
            return Ok(None);
        }
        let (Some(left), Some(right)) = (self.contents(left)?, self.contents(right)?) else {
            return Ok(None);
        };
        let has_same_names = || (0..left.len()).all(|index| left.name(index) == right.name(index));
        let is_one_shape = left.len() == right.len() && has_same_names();
        Ok(is_one_shape.then_some(Pair { left, right, begun: 0 }))
    }
}

/// Whether the values are equal without a look at other values that they hold.
#[inline]
fn are_alike(left: &Value, right: &Value) -> bool {
    if let (Some(left), Some(right)) = (left.as_error(), right.as_error()) {
        return left.kind() == right.kind() && left.message() == right.message();
    }
    // `==` would walk through an enum value's payloads, once more at each level.
    if left.as_enum().is_some() { left.is_identical(right) } else { left == right }
}

/// Most maps hold only plain values, and can be found equal without putting their keys in order.
fn are_equal_flat_maps(left: &Value, right: &Value) -> bool {
    left.as_map().zip(right.as_map()).is_some_and(|(left, right)| left.has_equal_entries(right))
}

/// Two objects that meet again, in a cycle or because they are shared, need no second comparison.
fn is_first_meeting(seen: &mut FxHashSet<(u64, u64)>, left: &Value, right: &Value) -> Outcome<bool> {
    seen.try_reserve(1)?;
    Ok(!(left.is_counted() && right.is_counted()) || seen.insert((left.payload(), right.payload())))
}

fn path(open: &[Pair]) -> String {
    let hidden = open.len().saturating_sub(LONGEST_PATH);
    let mut path = String::from(if hidden > 0 { "..." } else { "" });
    for pair in &open[hidden..] {
        let index = pair.begun - 1;
        _ = match pair.left.name(index) {
            Some(name) if is_plain_name(&name.text()) => write!(path, ".{name}"),
            Some(key) => write!(path, "[{key:?}]"),
            None => write!(path, "[{index}]"),
        };
    }
    path
}
