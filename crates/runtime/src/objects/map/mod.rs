//! Maps.
//!
//! Most maps are small, and many stand for records. So a map starts as a *list* of entries in its own room,
//! which is part of the object. The list moves to a block when that is full, and beyond [`MAX_LISTED`] entries
//! a hash table replaces it.
//!
//! Machine code makes lists itself. To read `point.x`, it looks at the entry where the same instruction found
//! that key last time, and comes to [`Map::find_name`] only if another key is there. Such a *hint* is always
//! checked, so nothing here has to keep it true. Where inference has found that a literal's map never gains or
//! loses a key, the code reads the own room without any check.

mod dense;
mod hashed;
mod key;

use std::cell::Cell;
use std::mem::{self, ManuallyDrop};
use std::ptr::{self, NonNull};

use hako_abi::layout::{EMPTY_MAP_ROOM, MAX_LISTED, MAX_ROOM_ENTRIES};

use self::hashed::Hashed;
pub use self::key::Key;
use crate::heap::{self, Body, Boxed, Header, Kind, Ref, pool};
use crate::{Outcome, Str, Value};

#[repr(C)]
pub(crate) struct Entry {
    key: Value,
    value: Value,
}

/// The size of a list that has left its map's own room.
const LIST_BLOCK: usize = MAX_LISTED * size_of::<Entry>();

/// [`hako_abi::layout`] describes the fields. The header has the size of the room that follows them.
#[repr(C)]
pub(crate) struct MapBody {
    pub(crate) named_bytes: Cell<u32>,
    pub(crate) listed: Cell<u32>,
    pub(crate) entries: Cell<NonNull<Entry>>,
    /// It lies in a block of its own.
    pub(crate) hashed: Cell<Option<NonNull<Hashed>>>,
}

// SAFETY: `destroy` below treats this kind as this type.
unsafe impl Body for MapBody {
    const KIND: Kind = Kind::Map;
}

#[derive(Clone)]
#[repr(transparent)]
pub struct Map(Ref<MapBody>);

impl Map {
    #[inline(always)]
    pub fn new() -> Map {
        Map::with_room(EMPTY_MAP_ROOM)
    }

    /// An empty map that is about to get this many entries.
    #[inline(always)]
    pub fn with_room(entries: usize) -> Map {
        let entries = if (1..=MAX_ROOM_ENTRIES).contains(&entries) { entries } else { EMPTY_MAP_ROOM };
        Map(Ref::with_room(entries as u16, entries * size_of::<Entry>(), |room| MapBody {
            named_bytes: Cell::new(0),
            listed: Cell::new(0),
            entries: Cell::new(room.cast()),
            hashed: Cell::new(None),
        }))
    }

    #[inline(always)]
    fn room_entries(&self) -> usize {
        self.0.header().extra.get().into()
    }

    #[inline(always)]
    fn has_list_in_block(&self) -> bool {
        self.0.entries.get() != self.0.room().cast()
    }

    #[inline(always)]
    fn list(&self) -> NonNull<[Entry]> {
        NonNull::slice_from_raw_parts(self.0.entries.get(), self.0.listed.get() as usize)
    }

    /// With its own room.
    #[inline(always)]
    fn object_size(&self) -> usize {
        size_of::<Boxed<MapBody>>() + self.room_entries() * size_of::<Entry>()
    }

    /// Lends the list, or else the hash table, to a function that must not use the map. Nor may it allocate
    /// from the pool, since the cycle collector would then read the entries.
    #[inline(always)]
    fn with_entries<R>(
        &self,
        in_list: impl FnOnce(&mut [Entry]) -> R,
        in_table: impl FnOnce(&mut Hashed) -> R,
    ) -> R {
        // SAFETY: both are initialised, and their users do not nest.
        unsafe {
            match self.0.hashed.get() {
                None => in_list(self.list().as_mut()),
                Some(mut hashed) => in_table(hashed.as_mut()),
            }
        }
    }

    /// `visit` is bound as the functions of [`Self::with_entries`] are.
    #[inline(always)]
    fn for_each_entry(&self, visit: impl FnMut(&mut Entry)) {
        // SAFETY: as in `with_entries`.
        unsafe {
            match self.0.hashed.get() {
                None => self.list().as_mut().iter_mut().for_each(visit),
                Some(mut hashed) => hashed.as_mut().entries().for_each(visit),
            }
        }
    }

    /// The place of the value under a key. It is good until the map next gains or loses a key.
    #[inline(always)]
    fn find(&self, key: Key<'_>) -> Option<NonNull<Value>> {
        self.with_entries(
            #[inline(always)]
            |list| Some(NonNull::from(&mut key.find_in(list)?.value)),
            #[inline(always)]
            |hashed| Some(NonNull::from(&mut hashed.find(key)?.value)),
        )
    }

    /// The address of a key's entry, for machine code. It is good until the map next gains or loses a key.
    #[inline(always)]
    pub fn find_entry(&self, key: Key<'_>) -> Option<NonNull<u8>> {
        self.with_entries(
            #[inline(always)]
            |list| Some(NonNull::from(key.find_in(list)?).cast()),
            #[inline(always)]
            |hashed| Some(NonNull::from(hashed.probe(key)?).cast()),
        )
    }

    /// As [`Self::find_entry`]. If the name is in the list, `hint` gets the offset of its entry.
    #[inline(always)]
    pub fn find_name(&self, name: &Str, hint: &Cell<usize>) -> Option<NonNull<u8>> {
        let key = Key::string(name);
        self.with_entries(
            |list| {
                let index = list.iter().position(|entry| key.matches(&entry.key))?;
                hint.set(index * size_of::<Entry>());
                // Machine code compares addresses, so the entry takes this copy of the text.
                if key.is_long_string() {
                    list[index].key = name.clone().into();
                }
                Some(NonNull::from(&mut list[index]).cast())
            },
            |hashed| Some(NonNull::from(hashed.probe(key)?).cast()),
        )
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.with_entries(|list| list.len(), |hashed| hashed.len())
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn has(&self, key: Key<'_>) -> bool {
        self.with_entries(
            #[inline(always)]
            |list| key.find_in(list).is_some(),
            #[inline(always)]
            |hashed| hashed.probe(key).is_some(),
        )
    }

    #[inline(always)]
    pub fn get(&self, key: Key<'_>) -> Option<Value> {
        // SAFETY: the place has just been found.
        self.find(key).map(|place| unsafe { place.as_ref() }.clone())
    }

    #[inline(always)]
    pub fn set(&self, key: Key<'_>, value: Value) -> Outcome<()> {
        match self.replace(key, value) {
            Ok(_old_value) => Ok(()),
            Err(value) => self.add(key, value),
        }
    }

    /// Gives the value that the key had. If the map lacks the key, it gives back `value` instead.
    #[inline(always)]
    pub(super) fn replace(&self, key: Key<'_>, value: Value) -> Result<Value, Value> {
        match self.find(key) {
            // SAFETY: the place has just been found.
            Some(place) => Ok(unsafe { place.replace(value) }),
            None => Err(value),
        }
    }

    /// For a key that the map lacks.
    #[inline(always)]
    pub fn add(&self, key: Key<'_>, value: Value) -> Outcome<()> {
        let key = Value::clone(&key.value());
        let capacity = if self.has_list_in_block() { MAX_LISTED } else { self.room_entries() };
        if self.0.hashed.get().is_some() || self.list().len() == capacity {
            return self.grow_and_insert(key, value);
        }
        // SAFETY: the list is not full.
        unsafe { self.push(key, value) };
        Ok(())
    }

    /// # Safety
    /// The list must have room for another entry.
    #[inline(always)]
    unsafe fn push(&self, key: Value, value: Value) {
        let (listed, entry_size) = (self.0.listed.get(), size_of::<Entry>() as u32);
        if key.is_string() && self.0.named_bytes.get() == listed * entry_size {
            self.0.named_bytes.set((listed + 1) * entry_size);
        }
        // SAFETY: promised by the caller.
        unsafe { self.0.entries.get().add(listed as usize).write(Entry { key, value }) };
        self.0.listed.set(listed + 1);
    }

    /// For a map whose list is full or has been replaced.
    #[inline(never)]
    fn grow_and_insert(&self, key: Value, value: Value) -> Outcome<()> {
        let (mut hashed, is_new) = match self.0.hashed.get() {
            Some(hashed) => (hashed, false),
            None if self.list().len() >= MAX_LISTED => (self.move_list_to_table()?, true),
            None => {
                let block = pool::allocate_block(LIST_BLOCK)?.cast::<Entry>();
                // SAFETY: the block has room for the list, which was in the map's own room, and for more.
                unsafe {
                    block.copy_from_nonoverlapping(self.0.entries.replace(block), self.list().len());
                    self.push(key, value);
                }
                return Ok(());
            }
        };
        // SAFETY: nothing else uses the table until the entry is in.
        let hashed = unsafe { hashed.as_mut() };
        let has_grown = hashed.make_room()?;
        hashed.insert(Entry { key, value });
        if is_new || has_grown { heap::after_gaining_weight() } else { Ok(()) }
    }

    #[inline(never)]
    fn move_list_to_table(&self) -> Outcome<NonNull<Hashed>> {
        let mut hashed = Hashed::with_capacity(self.list().len() + 1)?;
        let block = pool::allocate_block(size_of::<Hashed>())?.cast::<Hashed>();
        let list = self.list();
        // SAFETY: the entries move, and the list forgets them. The block is new, and of the table's size.
        unsafe {
            (0..list.len()).for_each(|index| hashed.insert(list.cast::<Entry>().add(index).read()));
            block.write(hashed);
        }
        self.forget_list();
        self.0.hashed.set(Some(block));
        Ok(block)
    }

    /// Empties the list without releasing its entries.
    #[inline(always)]
    fn forget_list(&self) {
        if self.has_list_in_block() {
            // SAFETY: `grow_and_insert` allocated the block, and the map lets go of it.
            unsafe { pool::free_block(self.0.entries.replace(self.0.room().cast()).cast(), LIST_BLOCK) };
        }
        self.0.listed.set(0);
        self.0.named_bytes.set(0);
    }

    pub fn remove(&self, key: Key<'_>) -> Option<Value> {
        let from_list = |list: &mut [Entry]| {
            let (index, last) = (list.iter().position(|entry| key.matches(&entry.key))?, list.len() - 1);
            list.swap(index, last);
            let named = list[..last].iter().take_while(|entry| entry.key.is_string()).count();
            self.0.named_bytes.set((named * size_of::<Entry>()) as u32);
            self.0.listed.set(last as u32);
            Some(Entry { key: list[last].key.take(), value: list[last].value.take() })
        };
        self.with_entries(from_list, |hashed| hashed.remove(key)).map(|entry| entry.value)
    }

    pub fn clear(&self) {
        let list = self.list();
        self.0.listed.set(0);
        // SAFETY: the map has let go of the entries and the table, and releasing them cannot change it.
        unsafe {
            list.drop_in_place();
            self.forget_list();
            if let Some(hashed) = self.0.hashed.take() {
                hashed.drop_in_place();
                pool::free_block(hashed.cast(), size_of::<Hashed>());
            }
        }
    }

    /// The keys, each an Integer or a String, with their values, in no fixed order.
    pub(crate) fn unsorted_entries(&self) -> Outcome<Vec<(Value, Value)>> {
        let mut entries = Vec::new();
        entries.try_reserve_exact(self.len())?;
        self.for_each_entry(|entry| entries.push((entry.key.clone(), entry.value.clone())));
        Ok(entries)
    }

    /// Whether the other map has the same keys, and `==` values under them.
    pub(crate) fn has_equal_entries(&self, other: &Map) -> bool {
        // The entries of one map must not be lent twice.
        if ptr::eq(self.0.header(), other.0.header()) {
            return true;
        }
        let mut are_equal = self.len() == other.len();
        self.for_each_entry(|Entry { key, value }| {
            are_equal =
                are_equal && Key::of(key).and_then(|key| other.get(key)).is_some_and(|held| held == *value);
        });
        are_equal
    }

    /// A new map of the same keys and values.
    pub(crate) fn copy(&self) -> Outcome<Map> {
        let copy = Map::with_room(self.len());
        for (key, value) in self.unsorted_entries()? {
            copy.add(Key::of(&key).expect("a key is an Integer or a String"), value)?;
        }
        Ok(copy)
    }

    /// The keys, as text, with their values, in code point order.
    pub fn sorted_entries(&self) -> Outcome<Vec<(Str, Value)>> {
        let (mut entries, mut numbered) = (Vec::new(), Vec::new());
        entries.try_reserve_exact(self.len())?;
        let mut has_room = Ok(());
        self.for_each_entry(|entry| match entry.key.as_str() {
            Some(key) => entries.push((key.clone(), entry.value.clone())),
            None => match numbered.try_reserve(1) {
                Ok(()) => numbered.push((entry.key.payload() as i64, entry.value.clone())),
                Err(refusal) => has_room = Err(refusal),
            },
        });
        has_room?;
        // Spelling an Integer may allocate, so it waits until no entry is lent.
        for (number, value) in numbered {
            pool::check_memory()?;
            entries.push((Str::from_int(number)?, value));
        }
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(entries)
    }
}

impl Default for Map {
    fn default() -> Map {
        Map::new()
    }
}

/// # Safety
/// `header` must start a map.
#[inline(always)]
unsafe fn uncounted(header: NonNull<Header>) -> ManuallyDrop<Map> {
    // SAFETY: a handle is a transparent pointer, and this one is never dropped.
    ManuallyDrop::new(unsafe { mem::transmute::<NonNull<Header>, Map>(header) })
}

/// # Safety
/// `header` must start a map, whose entries nothing else uses meanwhile.
#[inline(always)]
pub(super) unsafe fn for_each_value(header: NonNull<Header>, mut visit: impl FnMut(NonNull<Value>)) {
    // SAFETY: promised by the caller.
    unsafe { uncounted(header) }.for_each_entry(|entry| visit(NonNull::from(&mut entry.value)));
}

/// Whether [`destroy`] passes its depth on to all that the map holds.
///
/// # Safety
/// `header` must start a map.
#[inline(always)]
pub(super) unsafe fn is_listed(header: NonNull<Header>) -> bool {
    // SAFETY: promised by the caller.
    unsafe { uncounted(header) }.0.hashed.get().is_none()
}

/// See [`super::destroy_if_alone`].
///
/// # Safety
/// As for [`destroy`].
#[inline(always)]
pub(super) unsafe fn destroy_if_alone(header: NonNull<Header>) -> bool {
    let release = |entry: &mut Entry| {
        heap::release_unless_last(&mut entry.key) && heap::release_unless_last(&mut entry.value)
    };
    // SAFETY: nothing else can use the map, and the size is the one allocated.
    unsafe {
        let map = uncounted(header);
        let is_alone = map.0.hashed.get().is_none()
            && !map.has_list_in_block()
            && map.list().as_mut().iter_mut().all(release);
        if is_alone {
            pool::free_object(header, map.object_size());
        }
        is_alone
    }
}

/// # Safety
/// `header` must start a map to which no reference is left.
#[inline(never)]
pub(super) unsafe fn destroy(header: NonNull<Header>, depth: u32) {
    // SAFETY: nothing else can use the map. An entry is two values, and the size is the one allocated.
    unsafe {
        let map = uncounted(header);
        if map.0.hashed.get().is_some() {
            map.clear();
        } else {
            let list = map.list();
            heap::release_all(NonNull::slice_from_raw_parts(list.cast(), 2 * list.len()), depth);
            map.forget_list();
        }
        pool::free_object(header, map.object_size());
    }
}
