//! Sorting arrays: by their elements, by keys, or by the program's own comparison.
//!
//! The program's code may fail, contradict itself or change the array while it is being sorted. So a sort works
//! on a copy, and the array is rearranged only once the order is known.

use std::cmp::Ordering;
use std::iter::zip;

use super::call::{Call, done};
use crate::{Array, ErrorKind, Outcome, Value};

/// `merge_sort` sorts this many elements by insertion, which compares them about as often and moves them less.
const LONGEST_INSERTION: usize = 16;

pub(super) fn sort(call: &mut Call<'_>) -> Outcome {
    if call.args.is_empty() && call.this_array().sort() { done(()) } else { in_place(call, sorted) }
}

/// Gives the receiver the order of the copy that `sorted_copy` makes.
pub(super) fn in_place(call: &mut Call<'_>, sorted_copy: fn(&mut Call<'_>) -> Outcome<Array>) -> Outcome {
    let array = call.this_array();
    let before = array.slice(0..usize::MAX)?;
    let sorted = sorted_copy(call)?;
    // Writing the old elements back would undo what the program has stored meanwhile.
    if array.len() != before.len() || zip(array.iter(), before.iter()).any(|(a, b)| !a.is_identical(&b)) {
        return Err(call.fail(ErrorKind::StateError, "finds that the array was changed during the sort"));
    }
    for (index, element) in zip(0.., sorted.iter()) {
        array.set(index, element)?;
    }
    done(())
}

pub(super) fn sorted(call: &mut Call<'_>) -> Outcome<Array> {
    if !call.args.is_empty() {
        return sorted_by_comparison(call);
    }
    let copy = call.this_array().slice(0..usize::MAX)?;
    if copy.sort() {
        return Ok(copy);
    }
    if !matches!(Class::of(&copy.get(0)), Some(Class::Date | Class::List)) {
        let problem = "needs elements that are all numbers, all Strings, all dates or all arrays";
        return Err(call.fail(ErrorKind::TypeError, problem));
    }
    in_order_of_keys(call, &copy, &copy)
}

pub(super) fn sorted_by(call: &mut Call<'_>) -> Outcome<Array> {
    let key_of = call.closure(0)?;
    let (elements, keys) = (call.this_array().slice(0..usize::MAX)?, Array::new());
    for element in elements.iter() {
        keys.push(call.runtime.call_value(key_of, &[element])?)?;
    }
    in_order_of_keys(call, &elements, &keys)
}

/// Like `collect`, but it fails cleanly if the items do not fit in memory.
fn gather<T>(count: usize, items: impl Iterator<Item = T>) -> Outcome<Vec<T>> {
    let mut gathered = Vec::new();
    gathered.try_reserve_exact(count)?;
    gathered.extend(items);
    Ok(gathered)
}

/// The elements, ordered by the keys at the same positions.
fn in_order_of_keys(call: &mut Call<'_>, elements: &Array, keys: &Array) -> Outcome<Array> {
    // Each key is paired with its position, which decides between equal keys.
    if keys.iter().all(|key| key.as_int().is_some()) {
        let mut order = gather(keys.len(), zip(keys.iter().filter_map(|key| key.as_int()), 0..))?;
        order.sort_unstable();
        return Array::from_values(order.into_iter().map(|(_, position)| elements.get(position)));
    }
    let mut order = gather(keys.len(), zip(keys.iter(), 0..))?;
    // A single key is never compared with another, and must be refused all the same.
    let mut misfit = None;
    if let [(only, _)] = &order[..] {
        compare_keys(only, only, &mut misfit);
    }
    order.sort_by(|(a, _), (b, _)| compare_keys(a, b, &mut misfit));
    if let Some(misfit) = misfit {
        let [a, b] = misfit.map(|key| call.runtime.describe_type(&key));
        let types = if a == b { a.to_string() } else { format!("{a} and {b}") };
        return Err(call.fail(ErrorKind::TypeError, format_args!("cannot put {types} in order")));
    }
    Array::from_values(order.into_iter().map(|(_, position)| elements.get(position)))
}

/// Keys can be compared if they are of one class.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Number,
    Text,
    Bool,
    Date,
    /// An array of keys of the other classes.
    List,
}

impl Class {
    #[inline]
    fn of(key: &Value) -> Option<Class> {
        match key {
            _ if key.as_number().is_some() => Some(Class::Number),
            _ if key.is_string() => Some(Class::Text),
            _ if key.as_bool().is_some() => Some(Class::Bool),
            _ if key.as_array().is_some() => Some(Class::List),
            _ => key.as_date().map(|_| Class::Date),
        }
    }
}

/// Arrays are compared element by element. Two keys that cannot be compared are left in `misfit`. They get an
/// order all the same, because the standard library's sort may panic unless the order is total.
#[inline]
fn compare_keys(a: &Value, b: &Value, misfit: &mut Option<[Value; 2]>) -> Ordering {
    let (Some(a), Some(b)) = (a.as_array(), b.as_array()) else { return compare_parts(a, b, misfit) };
    let positions = 0..a.len().min(b.len()) as i64;
    let mut orders = positions.map(|index| compare_parts(&a.get(index), &b.get(index), misfit));
    orders.find(|order| order.is_ne()).unwrap_or(a.len().cmp(&b.len()))
}

#[inline]
fn compare_parts(a: &Value, b: &Value, misfit: &mut Option<[Value; 2]>) -> Ordering {
    if let (Some(a), Some(b)) = (a.as_int(), b.as_int()) {
        return a.cmp(&b);
    }
    match (Class::of(a), Class::of(b)) {
        (Some(Class::Number), Some(Class::Number)) => a.sort_order(b),
        (Some(Class::Text), Some(Class::Text)) => a.as_str().cmp(&b.as_str()),
        (Some(Class::Bool), Some(Class::Bool)) => a.as_bool().cmp(&b.as_bool()),
        (Some(Class::Date), Some(Class::Date)) => a.as_date().cmp(&b.as_date()),
        (first, second) => {
            misfit.get_or_insert_with(|| [a.clone(), b.clone()]);
            first.cmp(&second)
        }
    }
}

fn sorted_by_comparison(call: &mut Call<'_>) -> Outcome<Array> {
    let (compare, array) = (call.closure(0)?, call.this_array());
    let (mut elements, mut spare) = (gather(array.len(), array.iter())?, Vec::new());
    spare.try_reserve_exact(elements.len() / 2)?;
    merge_sort(&mut elements, &mut spare, &mut |earlier, later| {
        let answer = call.runtime.call_value(compare, &[earlier.clone(), later.clone()])?;
        answer.as_number().map(|order| order > 0.0).ok_or_else(|| {
            let found = call.runtime.describe_type(&answer);
            let problem = format_args!("needs a number from `compare`, such as `a - b`, not {found}");
            call.fail(ErrorKind::TypeError, problem)
        })
    })?;
    Array::from_values(elements)
}

/// A stable sort that stops at the first failure, and keeps every element whatever `must_swap` answers. The
/// standard library's can do neither. `spare` is empty, and has room for half of the elements.
fn merge_sort(
    elements: &mut [Value],
    spare: &mut Vec<Value>,
    must_swap: &mut impl FnMut(&Value, &Value) -> Outcome<bool>,
) -> Outcome<()> {
    if elements.len() <= LONGEST_INSERTION {
        return insertion_sort(elements, must_swap);
    }
    let middle = elements.len() / 2;
    merge_sort(&mut elements[..middle], spare, must_swap)?;
    merge_sort(&mut elements[middle..], spare, must_swap)?;
    if !must_swap(&elements[middle - 1], &elements[middle])? {
        return Ok(());
    }
    // The first half moves out, and the merged elements fill the gap that it leaves.
    spare.extend(elements[..middle].iter_mut().map(Value::take));
    let (mut gap, mut next_later) = (0, middle);
    for earlier in spare.drain(..) {
        while next_later < elements.len() && must_swap(&earlier, &elements[next_later])? {
            elements.swap(gap, next_later);
            (gap, next_later) = (gap + 1, next_later + 1);
        }
        elements[gap] = earlier;
        gap += 1;
    }
    Ok(())
}

fn insertion_sort(
    elements: &mut [Value],
    must_swap: &mut impl FnMut(&Value, &Value) -> Outcome<bool>,
) -> Outcome<()> {
    // Elements that are in order already cost one comparison each.
    let mut in_order = 1;
    while in_order < elements.len() && !must_swap(&elements[in_order - 1], &elements[in_order])? {
        in_order += 1;
    }
    for next in in_order..elements.len() {
        // The loop above has found that the first of these goes before its neighbour.
        let (mut low, mut high) = (0, if next == in_order { next - 1 } else { next });
        while low < high {
            let middle = low.midpoint(high);
            if must_swap(&elements[middle], &elements[next])? { high = middle } else { low = middle + 1 }
        }
        elements[low..=next].rotate_right(1);
    }
    Ok(())
}
