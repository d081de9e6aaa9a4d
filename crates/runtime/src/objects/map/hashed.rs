//! The hash table of a map that has outgrown its list.

use hashbrown::HashTable;

use super::Entry;
use super::key::{Key, hash};
use crate::heap::Weight;
use crate::{Failure, Outcome};

/// A table is made smaller once it has this many buckets for each entry. Listing the entries, as `keys` and
/// the cycle collector do, takes time in proportion to the buckets.
const SPARSEST: usize = 16;

pub(crate) struct Hashed {
    table: HashTable<Entry>,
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
        Ok(Hashed { weight: Weight::of(table.allocation_size()), table, recent: 0 })
    }

    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        self.table.len()
    }

    #[inline(always)]
    pub(super) fn entries(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.table.iter_mut()
    }

    #[inline(always)]
    pub(super) fn probe(&mut self, key: Key<'_>) -> Option<&mut Entry> {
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

    /// Gives whether the table had to grow for one more entry.
    #[inline(always)]
    pub(super) fn make_room(&mut self) -> Outcome<bool> {
        let is_full = self.table.len() == self.table.capacity();
        if is_full {
            self.table.try_reserve(1, hash_of).map_err(|_| Failure::OUT_OF_MEMORY)?;
            self.weight.set(self.table.allocation_size());
        }
        Ok(is_full)
    }

    /// There must be room, and the key must be new.
    #[inline(always)]
    pub(super) fn insert(&mut self, entry: Entry) {
        self.table.insert_unique(hash_of(&entry), entry, hash_of);
    }

    pub(super) fn remove(&mut self, key: Key<'_>) -> Option<Entry> {
        let found = self.table.find_entry(hash(&key.value()), |entry| key.matches(&entry.key));
        let (entry, _) = found.ok()?.remove();
        if self.table.num_buckets() > SPARSEST * (self.len() + SPARSEST) {
            self.shrink();
        }
        Some(entry)
    }

    /// Without memory for a smaller table, it keeps the one that it has.
    #[cold]
    fn shrink(&mut self) {
        if let Ok(mut smaller) = Hashed::with_capacity(2 * self.len()) {
            self.table.drain().for_each(|entry| smaller.insert(entry));
            *self = smaller;
        }
    }
}
