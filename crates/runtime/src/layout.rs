//! The memory layout that native code reads and writes. Offsets and sizes are in bytes.
//!
//! A value is a [`Tag`] word followed by a payload word. A string is one word: an odd one holds
//! the bytes from the top down and `bytes << 4 | chars << 1 | 1` in its low byte, and an even one
//! is an address.
//!
//! To release an object, decrement its count and call [`DESTROY`] at 0. To allocate one of at most
//! [`MAX_SMALL`] bytes, pop the list at `free_lists() + 8 * ceil(size / GRAIN)` and write every
//! field, starting with [`header`]; if the list is null, call [`allocate`].

use std::mem::offset_of;
use std::ptr::NonNull;

use crate::Tag;
use crate::heap::{self, Boxed, Header, pool};
use crate::objects::array::ArrayBody;
use crate::objects::{record, string};

/// The `u32` reference count of any object.
pub const COUNT: usize = offset_of!(Header, count);

/// The most bytes of a string that is its own word.
pub const MAX_SHORT_STRING: usize = string::MAX_SHORT;
/// `u32`s. They are equal exactly when the text is ASCII.
pub const STRING_BYTE_LEN: usize = offset_of!(string::Head, byte_len);
pub const STRING_CHAR_LEN: usize = offset_of!(string::Head, char_len);
/// A pointer to at least eight bytes.
pub const STRING_DATA: usize = offset_of!(string::Head, data);

/// A `u16` [`crate::ElementKind`].
pub const ARRAY_ELEMENT_KIND: usize = offset_of!(Header, extra);
/// Words, counting elements.
pub const ARRAY_LEN: usize = offset_of!(Boxed<ArrayBody>, body.len);
pub const ARRAY_CAPACITY: usize = offset_of!(Boxed<ArrayBody>, body.capacity);
pub const ARRAY_DATA: usize = offset_of!(Boxed<ArrayBody>, body.data);

/// A `u32`: an instance's class, a closure's function or an enum value's variant.
pub const RECORD_ID: usize = offset_of!(record::Head, id);
/// A `u32`: 0 in a new instance, a closure's parameter count, or the symbol of a variant's name.
pub const RECORD_DETAIL: usize = offset_of!(record::Head, detail);
/// The first field, capture or payload, or the value of a cell or future.
pub const RECORD_SLOTS: usize = size_of::<record::Head>();

/// The hidden slots that a `once` or `birth_once` property adds after an instance's fields.
pub const SLOTS_PER_ONCE: usize = 2;
/// The Integer in the first of them once the second holds the property's value.
pub const ONCE_COMPUTED: i64 = crate::ops::COMPUTED;

/// The slots of a Result, which is a record with the tag of a library box.
pub const RESULT_IS_OK: u32 = 0;
pub const RESULT_PAYLOAD: u32 = 1;

pub const GRAIN: usize = pool::GRAIN;
pub const MAX_SMALL: usize = pool::MAX_SMALL;
/// The link of a free cell, whose first word is 0.
pub const FREE_NEXT: usize = offset_of!(pool::FreeCell, next);

/// Frees an object whose count has just reached 0.
pub const DESTROY: unsafe extern "C" fn(NonNull<u8>) = heap::destroy;

/// The first word of a new record, on a little-endian machine.
pub const fn header(tag: Tag, slots: u16) -> u64 {
    1 | (tag as u64) << (8 * offset_of!(Header, kind)) | (slots as u64) << (8 * offset_of!(Header, extra))
}

/// Room for an object whose list is empty, or that is too large for one. The caller writes it at once.
pub fn allocate(size: usize) -> NonNull<u8> {
    pool::allocate_object(pool::Contents::Traced, size).cast()
}

/// This thread's free lists, which never move.
pub fn free_lists() -> *mut u8 {
    pool::object_free_lists()
}
