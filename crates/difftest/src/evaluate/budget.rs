//! Bounds on a run, so that no back end is given a program that is slow or endless.

use std::cell::Cell;

use hako_runtime::{Stop, Value};

use super::{Activation, Flow};

const MOST_STEPS: usize = 100_000;

/// A value's size counts the elements and bytes that its text would show.
const LARGEST_VALUE: usize = 10_000;

#[derive(Default)]
pub(super) struct Budget(Cell<usize>);

impl Activation<'_> {
    pub(super) fn spend(&mut self, steps: usize) -> Flow<()> {
        let spent = &self.program.budget.0;
        spent.set(spent.get().saturating_add(steps));
        if spent.get() > MOST_STEPS { Err(self.runtime.stop(Stop::Interrupted).into()) } else { Ok(()) }
    }

    /// Pays for an operation that may go through all of these values.
    pub(super) fn spend_on<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) -> Flow<()> {
        let mut size = 0;
        for value in values {
            measure(value, &mut Vec::new(), &mut size);
        }
        self.spend(if size > LARGEST_VALUE { usize::MAX } else { size / 16 })
    }

    pub(super) fn spend_on_repeating(&mut self, text: &Value, count: &Value) -> Flow<()> {
        let size =
            text.as_str().zip(count.as_int()).map(|(text, count)| count.saturating_mul(text.len() as i64));
        self.spend(if size > Some(LARGEST_VALUE as i64) { usize::MAX } else { 0 })
    }
}

/// Adds the value's size to `size`. `path` has the addresses of the objects that it is inside, so that a
/// cycle ends.
fn measure(value: &Value, path: &mut Vec<u64>, size: &mut usize) {
    *size += 1 + value.as_str().map_or(0, |text| text.byte_len());
    if *size > LARGEST_VALUE || !value.is_counted() || path.contains(&value.payload()) {
        return;
    }
    path.push(value.payload());
    let mut held = Vec::new();
    if let Some(array) = value.as_array() {
        held.extend(array.iter());
    } else if let Some(map) = value.as_map() {
        held.extend(map.sorted_entries().unwrap_or_default().into_iter().map(|(_, value)| value));
    } else if let Some(variant) = value.as_enum() {
        held.extend_from_slice(variant.payload());
    } else if let Some(future) = value.as_future() {
        held.push(future.value().clone());
    }
    for inner in &held {
        measure(inner, path, size);
    }
    path.pop();
}
