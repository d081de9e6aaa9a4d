//! Instances of the program's boxes.
//!
//! An instance is a record with a slot for each field that its box declares or assigns. A program may also
//! give it any other field. Few do, so an instance has no room for those *dynamic* fields. They are in a map,
//! in the thread's *side storage*, and the instance's head has the map's index.

use std::cell::{Cell, RefCell};
use std::iter;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

use super::Map;
use super::record::{self, Head, Record};
use crate::heap::{Flag, Header, Kind};
use crate::{ClassId, Key, Outcome, Str, Value};

/// The bit that finalising sets in an instance's class id.
const DEAD: u32 = 1 << 31;

/// An instance whose `detail` is `n` has its dynamic fields in `maps[n - 1]`. With 0 it has none.
struct SideStorage {
    /// Each is a map, or null. The instances own them, and may outlive the thread's storage.
    maps: Vec<ManuallyDrop<Value>>,
    /// The values of `detail` that are free to be used again.
    vacant: Vec<u32>,
}

thread_local! {
    static SIDE: RefCell<SideStorage> = const { RefCell::new(SideStorage { maps: Vec::new(), vacant: Vec::new() }) };
    static FIRST_MAP: Cell<*const Value> = const { Cell::new(ptr::null()) };
}

/// Where this thread keeps the address of its side storage's first map, for machine code.
pub fn side_storage_address() -> *const u8 {
    FIRST_MAP.with(ptr::from_ref).cast()
}

#[derive(Clone)]
#[repr(transparent)]
pub struct Instance(Record);

impl Instance {
    /// An instance whose slots are null. `slots` must be `Runtime::slot_count(class)`.
    #[inline(always)]
    pub fn new(class: ClassId, slots: usize) -> Instance {
        Instance(Record::new(Kind::Instance, class.0, 0, slots, iter::empty()))
    }

    #[inline(always)]
    pub fn class(&self) -> ClassId {
        ClassId(self.cache_key() & !DEAD)
    }

    /// What an engine compares to learn that an instance is of a class it has seen, and still alive. It is
    /// the class's number until the instance is finalised, and then no class's.
    #[inline(always)]
    pub fn cache_key(&self) -> u32 {
        self.0.head().id.get()
    }

    #[inline(always)]
    pub fn is_dead(&self) -> bool {
        self.cache_key() & DEAD != 0
    }

    #[inline(always)]
    pub fn get(&self, slot: u32) -> Value {
        assert!((slot as usize) < self.0.len());
        // SAFETY: the slot exists, and no reference to it is lent.
        unsafe { (*self.slots().add(slot as usize)).clone() }
    }

    #[inline(always)]
    pub fn set(&self, slot: u32, value: Value) {
        assert!((slot as usize) < self.0.len());
        // SAFETY: as in `get`.
        drop(unsafe { self.slots().add(slot as usize).replace(value) });
    }

    /// The first slot, for an engine that has checked `cache_key` and needs no bounds check.
    #[inline(always)]
    pub fn slots(&self) -> *mut Value {
        self.0.slots()
    }

    /// Gives false if finalising began earlier.
    #[inline]
    pub fn begin_finalising(&self) -> bool {
        let header = self.0.0.header();
        let is_first = !header.has(Flag::Finalising);
        header.set(Flag::Finalising, true);
        is_first
    }

    #[inline]
    pub fn mark_dead(&self) {
        self.0.head().id.set(self.cache_key() | DEAD);
    }

    pub fn clear(&self) {
        for slot in 0..self.0.len() {
            self.set(slot as u32, Value::NULL);
        }
        release_side_storage(self.0.head());
    }

    /// A field for which the box has no slot.
    #[inline(always)]
    pub fn dynamic_field(&self, name: &Str) -> Option<Value> {
        self.dynamic_fields()?.get(Key::string(name))
    }

    #[inline(always)]
    pub fn set_dynamic_field(&self, name: &Str, value: Value) -> Outcome<()> {
        self.dynamic_fields().unwrap_or_else(|| self.add_dynamic_fields()).set(Key::string(name), value)
    }

    /// All such fields, ordered by their names.
    pub(crate) fn dynamic_entries(&self) -> Outcome<Vec<(Str, Value)>> {
        self.dynamic_fields().map_or(Ok(Vec::new()), |fields| fields.sorted_entries())
    }

    /// Assigns such a field if the instance has it already, and otherwise gives back `value`.
    #[inline(always)]
    pub(crate) fn replace_dynamic_field(&self, name: &Str, value: Value) -> Result<Value, Value> {
        match self.dynamic_fields() {
            Some(fields) => fields.replace(Key::string(name), value),
            None => Err(value),
        }
    }

    /// The handle is not counted. It is good until the instance is cleared.
    #[inline(always)]
    fn dynamic_fields(&self) -> Option<ManuallyDrop<Map>> {
        let index = self.0.head().detail.get().checked_sub(1)?;
        // The access is inlined only if it does no more than this.
        let side = SIDE.with(ptr::from_ref);
        // SAFETY: the storage lives as long as the thread, and the copy is never dropped.
        unsafe { (*side).borrow().maps[index as usize].as_map().map(|map| ManuallyDrop::new(ptr::read(map))) }
    }

    #[cold]
    fn add_dynamic_fields(&self) -> ManuallyDrop<Map> {
        // Made first, because allocating may collect cycles, which reads the storage.
        let fields = Map::with_room(2);
        SIDE.with_borrow_mut(|side| {
            let index = side.vacant.pop().unwrap_or_else(|| {
                side.maps.push(ManuallyDrop::new(Value::NULL));
                // Instances may be freed just because memory has run out, so that must not have to allocate.
                side.vacant.reserve(side.maps.len());
                side.maps.len() as u32
            });
            side.maps[index as usize - 1] = ManuallyDrop::new(fields.into());
            FIRST_MAP.set(side.maps.as_ptr().cast());
            self.0.head().detail.set(index);
        });
        self.dynamic_fields().expect("they have just been added")
    }
}

#[inline(always)]
fn release_side_storage(head: &Head) {
    #[cold]
    fn release(index: u32) {
        let fields = SIDE.with_borrow_mut(|side| {
            side.vacant.push(index);
            side.maps[index as usize - 1].take()
        });
        drop(fields);
    }

    if head.detail.get() != 0 {
        release(head.detail.take());
    }
}

/// # Safety
/// `header` must start an instance to which no reference is left.
#[inline(always)]
pub(super) unsafe fn destroy(header: NonNull<Header>) {
    // SAFETY: an instance is a record.
    unsafe {
        release_side_storage(header.cast().as_ref());
        record::destroy(header, 0);
    }
}

/// # Safety
/// `header` must start an instance.
#[inline(always)]
pub(super) unsafe fn has_side_storage(header: NonNull<Header>) -> bool {
    // SAFETY: an instance is a record.
    unsafe { header.cast::<Head>().as_ref().detail.get() != 0 }
}

/// The place of the map that holds the fields without a slot. It moves when another instance gets such a map.
///
/// # Safety
/// `header` must start an instance that has side storage.
#[inline(never)]
pub(super) unsafe fn side_storage(header: NonNull<Header>) -> NonNull<Value> {
    // SAFETY: an instance is a record.
    let index = unsafe { header.cast::<Head>().as_ref().detail.get() };
    SIDE.with_borrow_mut(|side| NonNull::from(&mut *side.maps[index as usize - 1]))
}
