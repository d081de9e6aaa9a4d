//! The entries of a large map whose keys are small Integers, each at the position that its key names.
//!
//! Programs number their nodes, or remember a result for each `n`. A hash table would scatter neighbouring keys over
//! its memory, and move them all as it grows.

use std::mem;

use super::Entry;
use super::key::Key;
use crate::{Outcome, Value};

/// It has a place for each key below its size, which is 0 or a power of two. An empty place has null as its key.
#[derive(Default)]
pub(super) struct Dense {
    places: Vec<Entry>,
    len: usize,
}

fn empty_place() -> Entry {
    Entry { key: Value::NULL, value: Value::NULL }
}

impl Dense {
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn size(&self) -> usize {
        self.places.len()
    }

    /// The position of the key's place, if it has one here.
    #[inline(always)]
    pub(super) fn position(&self, key: Key<'_>) -> Option<usize> {
        Dense::position_among(self.size(), &key.value())
    }

    /// The same for a part with `size` places.
    #[inline(always)]
    pub(super) fn position_among(size: usize, key: &Value) -> Option<usize> {
        key.as_int().map(|number| number as usize).filter(|&position| position < size)
    }

    #[inline(always)]
    pub(super) fn get(&mut self, position: usize) -> Option<&mut Entry> {
        Some(&mut self.places[position]).filter(|entry| !entry.key.is_null())
    }

    /// The place must be empty.
    #[inline(always)]
    pub(super) fn insert(&mut self, position: usize, entry: Entry) {
        self.places[position] = entry;
        self.len += 1;
    }

    pub(super) fn remove(&mut self, position: usize) -> Option<Entry> {
        let entry = mem::replace(self.get(position)?, empty_place());
        self.len -= 1;
        Some(entry)
    }

    #[inline(always)]
    pub(super) fn entries(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.places.iter_mut().filter(|entry| !entry.key.is_null())
    }

    pub(super) fn into_entries(self) -> impl Iterator<Item = Entry> {
        self.places.into_iter().filter(|entry| !entry.key.is_null())
    }

    /// The largest power of two of which more than half would be filled, if these other keys moved here. `None` if
    /// that is no larger than it is. None of the keys may have a place here already.
    pub(super) fn better_size<'a>(&self, others: impl Iterator<Item = &'a Value>) -> Option<usize> {
        let mut by_bits = [0; u64::BITS as usize + 1];
        for number in others.filter_map(Value::as_int) {
            by_bits[(u64::BITS - number.leading_zeros()) as usize] += 1;
        }
        let (mut filled, mut best) = (self.len, None);
        for (bits, count) in by_bits.into_iter().enumerate().take(u32::BITS as usize) {
            filled += count;
            if count > 0 && filled > (1 << bits) / 2 {
                best = Some(1 << bits);
            }
        }
        best
    }

    pub(super) fn grow(&mut self, size: usize) -> Outcome<()> {
        self.places.try_reserve_exact(size - self.size())?;
        self.places.resize_with(size, empty_place);
        Ok(())
    }
}
