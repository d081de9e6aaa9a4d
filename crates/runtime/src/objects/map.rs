//! Maps: a short list of entries while they are small, and a hash table after that.
//!
//! To programs every key is a String, so `m.get(7)` and `m.get("7")` are the same entry. Making text of each
//! Integer key would be slow, so it is done the other way round: a String that spells an Integer is kept as
//! that Integer.

use std::cell::{Cell, UnsafeCell};
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::ptr::NonNull;

use hashbrown::HashTable;
use smallvec::SmallVec;

use crate::heap::{self, Body, Boxed, Header, Kind, Ref, Weight, pool};
use crate::{Failure, Outcome, Str, Tag, Value};

/// A borrowed key in canonical form: an Integer, or a String that does not spell one.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    tag: Tag,
    payload: u64,
    _string: PhantomData<&'a Str>,
}

impl<'a> Key<'a> {
    #[inline(always)]
    fn new(tag: Tag, payload: u64) -> Key<'a> {
        Key { tag, payload, _string: PhantomData }
    }

    #[inline(always)]
    pub fn int(number: i64) -> Key<'a> {
        Key::new(Tag::Int, number as u64)
    }

    #[inline(always)]
    pub fn string(string: &'a Str) -> Key<'a> {
        // Only a digit or `-` can start an Integer. The range also has `.` and `/`, but takes one test.
        if matches!(string.first_byte(), b'-'..=b'9')
            && let Some(number) = spelled_integer(string)
        {
            return Key::int(number);
        }
        Key::new(if string.is_short() { Tag::ShortString } else { Tag::String }, string.word())
    }

    /// The key for an Integer or a String. Other scalars have to be turned into text first.
    #[inline(always)]
    pub fn of(value: &'a Value) -> Option<Key<'a>> {
        match value.as_str() {
            Some(string) => Some(Key::string(string)),
            None => value.as_int().map(Key::int),
        }
    }

    #[inline(always)]
    fn value(self) -> ManuallyDrop<Value> {
        // SAFETY: the parts are those of a value that is borrowed for `'a`, and it is not dropped.
        ManuallyDrop::new(unsafe { Value::from_raw(self.tag, self.payload) })
    }

    #[inline(always)]
    fn matches(self, stored: &Value) -> bool {
        self.tag == stored.tag()
            && (self.payload == stored.payload()
                || self.tag == Tag::String && self.value().as_str() == stored.as_str())
    }
}

/// The Integer whose text is exactly `string`.
#[inline(never)]
fn spelled_integer(string: &Str) -> Option<i64> {
    let text = string.text();
    // `"007"` and `"-0"` parse, but are not the text of their Integer.
    let is_canonical = &*text == "0" || !text.trim_start_matches('-').starts_with('0');
    if is_canonical && text.len() <= 20 { text.parse().ok() } else { None }
}

#[inline(always)]
fn hash(key: &Value) -> u64 {
    let word = match key.as_str() {
        Some(string) if key.is_counted() => string.hash_word(),
        _ => key.payload(),
    };
    // Short strings differ in their high bits and integers in their low ones, so fold both ways.
    let product = u128::from(word ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

struct Entry {
    key: Value,
    value: Value,
}

/// Up to this many entries, as in a map that stands for a record, looking at each beats hashing.
const MOST_LISTED: usize = 8;

enum Table {
    /// The first few lie in the map itself.
    Listed(SmallVec<[Entry; 4]>),
    Hashed(HashTable<Entry>, Weight),
}

impl Table {
    const EMPTY: Table = Table::Listed(SmallVec::new_const());

    #[inline(always)]
    fn for_each_entry(&mut self, visit: impl FnMut(&mut Entry)) {
        match self {
            Table::Listed(list) => list.iter_mut().for_each(visit),
            Table::Hashed(hashed, _) => hashed.iter_mut().for_each(visit),
        }
    }
}

pub(super) struct MapBody {
    table: UnsafeCell<Table>,
    /// The bucket last found, so that `has`, `get` and `set` on one key probe once.
    recent: Cell<usize>,
}

// SAFETY: `objects::destroy` pairs this kind with this type.
unsafe impl Body for MapBody {
    const KIND: Kind = Kind::Map;
}

#[derive(Clone)]
#[repr(transparent)]
pub struct Map(Ref<MapBody>);

impl Map {
    #[inline(always)]
    pub fn new() -> Map {
        Map(Ref::new_with(
            || const { MapBody { table: UnsafeCell::new(Table::EMPTY), recent: Cell::new(0) } },
        ))
    }

    /// Lends the table to `access`, which must not use the map. Nor may it allocate an object, since the cycle
    /// collector would then read the table.
    #[inline(always)]
    fn with_table<R>(&self, access: impl FnOnce(&mut Table) -> R) -> R {
        // SAFETY: this is the only way to the table, and its users do not nest.
        access(unsafe { &mut *self.0.table.get() })
    }

    /// Searches the hash table, and remembers the bucket if the key is found.
    #[inline(always)]
    fn probe(&self, table: &HashTable<Entry>, key: Key<'_>) -> Option<usize> {
        // Two copies of the search, so that the one for keys that are words compares nothing else.
        let bucket = if key.tag == Tag::String {
            table.find_bucket_index(hash(&key.value()), |entry| key.matches(&entry.key))?
        } else {
            table.find_bucket_index(hash(&key.value()), |entry| key.value().is_identical(&entry.key))?
        };
        self.0.recent.set(bucket);
        Some(bucket)
    }

    #[inline(always)]
    fn find<'t>(&self, table: &'t mut Table, key: Key<'_>) -> Option<&'t mut Entry> {
        let table = match table {
            Table::Listed(list) => return list.iter_mut().find(|entry| key.matches(&entry.key)),
            Table::Hashed(hashed, _) => hashed,
        };
        let recent = self.0.recent.get();
        let is_recent = table.get_bucket(recent).is_some_and(|entry| key.matches(&entry.key));
        let bucket = if is_recent { recent } else { self.probe(table, key)? };
        // SAFETY: the bucket was just seen to be occupied.
        Some(unsafe { table.get_bucket_unchecked_mut(bucket) })
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.with_table(|table| match table {
            Table::Listed(list) => list.len(),
            Table::Hashed(hashed, _) => hashed.len(),
        })
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn has(&self, key: Key<'_>) -> bool {
        self.with_table(|table| match table {
            Table::Listed(_) => self.find(table, key).is_some(),
            Table::Hashed(hashed, _) => self.probe(hashed, key).is_some(),
        })
    }

    #[inline(always)]
    pub fn get(&self, key: Key<'_>) -> Option<Value> {
        self.with_table(
            #[inline(always)]
            |table| Some(self.find(table, key)?.value.clone()),
        )
    }

    #[inline(always)]
    pub fn set(&self, key: Key<'_>, value: Value) -> Outcome<()> {
        let replaced = self.with_table(
            #[inline(always)]
            |table| match self.find(table, key) {
                Some(entry) => Ok(mem::replace(&mut entry.value, value)),
                None => insert_in_list(table, key, value).map(|()| Value::NULL),
            },
        );
        match replaced {
            Ok(_old_value) => Ok(()),
            Err(Entry { key, value }) => self.grow_and_insert(key, value),
        }
    }

    #[inline(never)]
    fn grow_and_insert(&self, key: Value, value: Value) -> Outcome<()> {
        let has_grown = self.with_table(|table| grow_and_insert(table, Entry { key, value }))?;
        if has_grown { heap::after_gaining_weight() } else { Ok(()) }
    }

    pub fn remove(&self, key: Key<'_>) -> Option<Value> {
        let removed = self.with_table(|table| match table {
            Table::Listed(list) => {
                list.iter().position(|entry| key.matches(&entry.key)).map(|index| list.swap_remove(index))
            }
            Table::Hashed(hashed, _) => {
                let found = hashed.find_entry(hash(&key.value()), |entry| key.matches(&entry.key));
                Some(found.ok()?.remove().0)
            }
        });
        removed.map(|entry| entry.value)
    }

    pub fn clear(&self) {
        drop(self.with_table(|table| mem::replace(table, Table::EMPTY)));
    }

    /// The keys, as text, with their values, in code point order.
    pub fn sorted_entries(&self) -> Outcome<Vec<(Str, Value)>> {
        let (mut entries, mut numbered) = (Vec::new(), Vec::new());
        entries.try_reserve_exact(self.len())?;
        let mut has_room = Ok(());
        self.with_table(|table| {
            table.for_each_entry(|entry| match entry.key.as_str() {
                Some(key) => entries.push((key.clone(), entry.value.clone())),
                None => match numbered.try_reserve(1) {
                    Ok(()) => numbered.push((entry.key.payload() as i64, entry.value.clone())),
                    Err(refusal) => has_room = Err(refusal),
                },
            });
        });
        has_room?;
        // Spelling an Integer may allocate, so it waits until the table has been given back.
        for (number, value) in numbered {
            pool::check_memory()?;
            entries.push((Str::from_int(number)?, value));
        }
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(entries)
    }
}

/// Adds an entry to a list that has room for it, or gives the entry back.
#[inline(always)]
fn insert_in_list(table: &mut Table, key: Key<'_>, value: Value) -> Result<(), Entry> {
    let key = Value::clone(&key.value());
    match table {
        Table::Listed(list) if list.len() < list.capacity() => {
            // `push` would take the entry through the stack, and stall on reading it back in wider loads.
            // SAFETY: there is room for one more entry, which is written before it is counted.
            unsafe {
                list.as_mut_ptr().add(list.len()).write(Entry { key, value });
                list.set_len(list.len() + 1);
            }
            Ok(())
        }
        _ => Err(Entry { key, value }),
    }
}

/// Adds an entry for which the list has no room, or adds one to a hash table. Gives whether a larger hash
/// table was allocated.
#[inline(always)]
fn grow_and_insert(table: &mut Table, entry: Entry) -> Outcome<bool> {
    let rehash = |entry: &Entry| hash(&entry.key);
    match table {
        Table::Listed(list) if list.len() < MOST_LISTED => {
            list.try_grow(MOST_LISTED).map_err(|_| Failure::OUT_OF_MEMORY)?;
            list.push(entry);
            Ok(false)
        }
        Table::Listed(list) => {
            let mut hashed = HashTable::new();
            hashed.try_reserve(list.len() + 1, rehash).map_err(|_| Failure::OUT_OF_MEMORY)?;
            for entry in list.drain(..).chain([entry]) {
                hashed.insert_unique(rehash(&entry), entry, rehash);
            }
            let weight = Weight::of(hashed.allocation_size());
            *table = Table::Hashed(hashed, weight);
            Ok(true)
        }
        Table::Hashed(hashed, weight) => {
            let is_full = hashed.len() == hashed.capacity();
            hashed.try_reserve(1, rehash).map_err(|_| Failure::OUT_OF_MEMORY)?;
            hashed.insert_unique(rehash(&entry), entry, rehash);
            if is_full {
                weight.set(hashed.allocation_size());
            }
            Ok(is_full)
        }
    }
}

/// # Safety
/// `header` must start a map, whose table nothing else uses meanwhile.
#[inline(always)]
pub(super) unsafe fn for_each_value(header: NonNull<Header>, mut visit: impl FnMut(NonNull<Value>)) {
    // SAFETY: promised by the caller.
    let table = unsafe { &mut *header.cast::<Boxed<MapBody>>().as_ref().body.table.get() };
    table.for_each_entry(|entry| visit(NonNull::from(&mut entry.value)));
}

impl Default for Map {
    fn default() -> Map {
        Map::new()
    }
}
