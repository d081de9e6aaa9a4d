//! The hash table of a map that has outgrown its list. Keys that are small Integers move to a [`Dense`] part beside
//! it, if they are enough when the table is full.

use std::mem;

use hashbrown::HashTable;

use super::Entry;
use super::dense::Dense;
use super::key::{Key, hash};
use crate::heap::Weight;
use crate::{Failure, Outcome};

/// A table is made smaller once it has this many buckets and places for each entry. Listing the entries, as `keys` and
/// the cycle collector do, takes time in proportion to the buckets.
const SPARSEST: usize = 16;

pub(crate) struct Hashed {
    /// It has no key for which `dense` has a place.
    table: HashTable<Entry>,
    dense: Dense,
    /// The bucket last found, so that `has`, `get` and `set` on one key probe once.
    recent: usize,
    weight: Weight,
}

fn hash_of(entry: &Entry) -> u64 {
    hash(&entry.key)
}

impl Hashed {
    pub(super) fn with_capacity(entries: usize) -> Outcome<Hashed> {
        let mut table = HashTable::new();
        table.try_reserve(entries, hash_of).map_err(|_| Failure::OUT_OF_MEMORY)?;
        Ok(Hashed { weight: Weight::of(table.allocation_size()), table, dense: Dense::default(), recent: 0 })
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.table.len() + self.dense.len()
    }

    #[inline(always)]
    pub(super) fn entries(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.table.iter_mut().chain(self.dense.entries())
    }

    #[inline(always)]
    pub(super) fn probe(&mut self, key: Key<'_>) -> Option<&mut Entry> {
        if let Some(position) = self.dense.position(key) {
            return self.dense.get(position);
        }
        // Two copies of the search, so that the one for keys that are words compares nothing else.
        self.recent = if key.is_long_string() {
            self.table.find_bucket_index(hash(&key.value()), |entry| key.matches(&entry.key))?
        } else {
            self.table.find_bucket_index(hash(&key.value()), |entry| key.value().is_identical(&entry.key))?
        };
        // SAFETY: the bucket was just seen to be occupied.
        Some(unsafe { self.table.get_bucket_unchecked_mut(self.recent) })
    }

    /// As [`Self::probe`], for a key that may well be the last one again.
    #[inline(always)]
    pub(super) fn find(&mut self, key: Key<'_>) -> Option<&mut Entry> {
        if !self.table.get_bucket(self.recent).is_some_and(|entry| key.matches(&entry.key)) {
            return self.probe(key);
        }
        // SAFETY: the bucket was just seen to be occupied.
        Some(unsafe { self.table.get_bucket_unchecked_mut(self.recent) })
    }

    /// Gives whether it had to grow for one more entry.
    #[inline(always)]
    pub(super) fn make_room(&mut self) -> Outcome<bool> {
        let is_full = self.table.len() == self.table.capacity();
        if is_full {
            self.grow()?;
        }
        Ok(is_full)
    }

    #[inline(never)]
    fn grow(&mut self) -> Outcome<()> {
        if let Some(size) = self.dense.better_size(self.table.iter().map(|entry| &entry.key)) {
            self.dense.grow(size)?;
            let has_place = |entry: &mut Entry| Dense::position_among(size, &entry.key).is_some();
            for entry in self.table.extract_if(has_place) {
                self.dense.insert(entry.key.payload() as usize, entry);
            }
        }
        // This has gone through the whole table, so it must not be full again soon.
        let reserved = self.table.try_reserve(self.table.len() / 2 + 1, hash_of);
        self.weight.set(self.table.allocation_size() + self.dense.size() * size_of::<Entry>());
        reserved.map_err(|_| Failure::OUT_OF_MEMORY)
    }

    /// There must be room, and the key must be new.
    #[inline(always)]
    pub(super) fn insert(&mut self, entry: Entry) {
        match Dense::position_among(self.dense.size(), &entry.key) {
            Some(position) => self.dense.insert(position, entry),
            None => _ = self.table.insert_unique(hash_of(&entry), entry, hash_of),
        }
    }

    pub(super) fn remove(&mut self, key: Key<'_>) -> Option<Entry> {
        let entry = match self.dense.position(key) {
            Some(position) => self.dense.remove(position)?,
            None => {
                self.table.find_entry(hash(&key.value()), |entry| key.matches(&entry.key)).ok()?.remove().0
            }
        };
        if self.table.num_buckets() + self.dense.size() > SPARSEST * (self.len() + SPARSEST) {
            self.shrink();
        }
        Some(entry)
    }

    /// Without memory for a smaller table, it keeps the one that it has.
    #[cold]
    fn shrink(&mut self) {
        if let Ok(mut smaller) = Hashed::with_capacity(2 * self.len()) {
            self.table
                .drain()
                .chain(mem::take(&mut self.dense).into_entries())
                .for_each(|entry| smaller.insert(entry));
            *self = smaller;
        }
    }
}
