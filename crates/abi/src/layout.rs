//! The memory layout that machine code reads and writes. Offsets and sizes are in bytes.
//!
//! A value is a [`Tag`] word followed by a payload word. A string is one word, which
//! [`short_string`](crate::short_string) describes.
//!
//! To release an object, decrement its count and call [`Helper::Destroy`](crate::Helper::Destroy) at 0. To
//! allocate one of at most [`MAX_SMALL`] bytes, pop the free list at index `ceil(size / GRAIN)` and write
//! every field, starting with [`header`]. If the list is null, call
//! [`Helper::Allocate`](crate::Helper::Allocate).
//!
//! The runtime's `layout` module checks each offset against its own types when it is compiled.

use crate::Tag;

pub const VALUE_SIZE: usize = 16;

/// The `u32` reference count of any object.
pub const COUNT: usize = 0;
/// A byte that says what any object is. That of a record is its [`Tag`].
pub const KIND: usize = 4;

/// This and the next are `u32`s. They are equal exactly when the text is ASCII.
pub const STRING_BYTE_LEN: usize = 8;
pub const STRING_CHAR_LEN: usize = 12;
/// A pointer to at least eight bytes.
pub const STRING_DATA: usize = 16;
/// A `u32`, which is 0 until the hash is needed.
pub const STRING_HASH: usize = 24;
/// A `u32`: the room for bytes in the string itself. It is 0 in a *view*, whose bytes are in a shared buffer.
pub const STRING_CAPACITY: usize = 28;
pub const VIEW_BUFFER: usize = 32;
/// This and the next two are words. A buffer's bytes from `used` on belong to no view.
pub const BUFFER_DATA: usize = 8;
pub const BUFFER_CAPACITY: usize = 16;
pub const BUFFER_USED: usize = 24;

/// A `u16` [`crate::ElementKind`].
pub const ARRAY_ELEMENT_KIND: usize = 6;
/// This and the capacity are words, and count elements.
pub const ARRAY_LEN: usize = 8;
pub const ARRAY_CAPACITY: usize = 16;
pub const ARRAY_DATA: usize = 24;
/// A word that is 0 in a new array.
pub const ARRAY_GAP: usize = 32;
/// A word: the size of the array's *own room*, which is part of the object. The data starts out there.
pub const ARRAY_ROOM_BYTES: usize = 40;
pub const ARRAY_ROOM: usize = 48;
/// No array has more room of its own than this.
pub const MAX_ARRAY_ROOM: usize = 256;

/// A `u16`: how many entries fit the map's own room. It is at least 1.
pub const MAP_ROOM_ENTRIES: usize = 6;
/// A `u32`: the size of the list's first entries, as far as all their keys are Strings.
pub const MAP_NAMED_BYTES: usize = 8;
/// A `u32`: how many entries the list has. A map with a hash table has none there.
pub const MAP_LISTED: usize = 12;
/// Points to the list, which starts out in the map's own room.
pub const MAP_ENTRIES: usize = 16;
/// Points to the hash table, or is 0.
pub const MAP_HASHED: usize = 24;
pub const MAP_ROOM: usize = 32;
/// An entry is a key followed by a value.
pub const ENTRY_SIZE: usize = 2 * VALUE_SIZE;
/// Up to this many entries, looking at each beats hashing.
pub const MAX_LISTED: usize = 8;
/// A literal with up to this many entries has them all in the map's own room, in the order in which they are written.
pub const MAX_ROOM_ENTRIES: usize = (MAX_SMALL - MAP_ROOM) / ENTRY_SIZE;
/// How many entries a map that starts empty has room for.
pub const EMPTY_MAP_ROOM: usize = 4;

/// A map keeps a key that spells an Integer as that Integer. Only a digit or `-` can start one. The range
/// also has `.` and `/`, but takes one test.
#[inline(always)]
pub const fn may_spell_integer(first_byte: u8) -> bool {
    matches!(first_byte, b'-'..=b'9')
}

/// Whether a map keeps this key as it is. Such a key is called a *name*.
pub fn is_name(key: &str) -> bool {
    !key.bytes().next().is_some_and(may_spell_integer)
}

/// A `u16`: how many slots a record has. Instances, closures, cells, futures and enum values are records.
pub const RECORD_SLOT_COUNT: usize = 6;
/// A `u32`: an instance's class, a closure's function or an enum value's variant.
pub const RECORD_ID: usize = 8;
/// A `u32`: 0 in a new instance, a closure's parameter count, or the symbol of a variant's name.
pub const RECORD_DETAIL: usize = 12;
/// The first field, capture or payload, or the value of a cell or future.
pub const RECORD_SLOTS: usize = 16;
/// The most slots of one record.
pub const MAX_SLOTS: usize = u16::MAX as usize;

/// The hidden slots that a `once` or `birth_once` property adds after an instance's fields.
pub const SLOTS_PER_ONCE: usize = 2;
/// The Integer in the first of them once the second holds the property's value.
pub const ONCE_COMPUTED: i64 = 1;

/// The slots of a Result, which is a record with the tag of a library box.
pub const RESULT_IS_OK: u32 = 0;
pub const RESULT_PAYLOAD: u32 = 1;

/// A power of 2. Classes whose numbers differ by a multiple of it share a word of a
/// [`Link::TypeAnswers`](crate::Link::TypeAnswers).
pub const TYPE_ANSWERS: usize = 128;

/// The sizes of small objects are rounded up to a multiple of this, and each size has a free list.
pub const GRAIN: usize = 16;
pub const MAX_SMALL: usize = 512;
/// Where a free cell points to the next in its list. Its first word is 0.
pub const FREE_NEXT: usize = 8;

/// The first word of a new object, on a little-endian machine. Its count is 1. `extra` is a record's slot
/// count, an array's element kind, or the room of a map.
pub const fn header(tag: Tag, extra: u16) -> u64 {
    1 | (tag as u64) << (8 * KIND) | (extra as u64) << (8 * RECORD_SLOT_COUNT)
}
