//! The runtime's side of [`hako_abi::layout`].
//!
//! The optimiser takes its offsets from there, and never sees the runtime's types. So this module fails to
//! compile if a type and its offset part ways. It also has the heap's operations that machine code calls.

use std::mem::offset_of;
use std::ptr::NonNull;

use hako_abi::layout as abi;

use crate::Value;
use crate::heap::{self, Boxed, Header, pool};
use crate::objects::array::ArrayBody;
use crate::objects::map::{Entry, MapBody};
pub use crate::objects::side_storage_address;
use crate::objects::{record, string};

const _: () = {
    assert!(abi::VALUE_SIZE == size_of::<Value>());
    assert!(abi::COUNT == offset_of!(Header, count));
    assert!(abi::KIND == offset_of!(Header, kind));

    assert!(abi::STRING_BYTE_LEN == offset_of!(string::Head, byte_len));
    assert!(abi::STRING_CHAR_LEN == offset_of!(string::Head, char_len));
    assert!(abi::STRING_DATA == offset_of!(string::Head, data));
    assert!(abi::STRING_HASH == offset_of!(string::Head, hash));
    assert!(abi::STRING_CAPACITY == offset_of!(string::Head, capacity));
    assert!(abi::VIEW_BUFFER == offset_of!(string::View, buffer));
    assert!(abi::BUFFER_DATA == offset_of!(Boxed<string::Buffer>, body.data));
    assert!(abi::BUFFER_CAPACITY == offset_of!(Boxed<string::Buffer>, body.capacity));
    assert!(abi::BUFFER_USED == offset_of!(Boxed<string::Buffer>, body.used));

    assert!(abi::ARRAY_ELEMENT_KIND == offset_of!(Header, extra));
    assert!(abi::ARRAY_LEN == offset_of!(Boxed<ArrayBody>, body.len));
    assert!(abi::ARRAY_CAPACITY == offset_of!(Boxed<ArrayBody>, body.capacity));
    assert!(abi::ARRAY_DATA == offset_of!(Boxed<ArrayBody>, body.data));
    assert!(abi::ARRAY_GAP == offset_of!(Boxed<ArrayBody>, body.gap));
    assert!(abi::ARRAY_ROOM_BYTES == offset_of!(Boxed<ArrayBody>, body.room_bytes));
    assert!(abi::ARRAY_ROOM == size_of::<Boxed<ArrayBody>>());

    assert!(abi::MAP_ROOM_ENTRIES == offset_of!(Header, extra));
    assert!(abi::MAP_NAMED_BYTES == offset_of!(Boxed<MapBody>, body.named_bytes));
    assert!(abi::MAP_LISTED == offset_of!(Boxed<MapBody>, body.listed));
    assert!(abi::MAP_ENTRIES == offset_of!(Boxed<MapBody>, body.entries));
    assert!(abi::MAP_HASHED == offset_of!(Boxed<MapBody>, body.hashed));
    assert!(abi::MAP_ROOM == size_of::<Boxed<MapBody>>());
    assert!(abi::ENTRY_SIZE == size_of::<Entry>());

    assert!(abi::RECORD_SLOT_COUNT == offset_of!(Header, extra));
    assert!(abi::RECORD_ID == offset_of!(record::Head, id));
    assert!(abi::RECORD_DETAIL == offset_of!(record::Head, detail));
    assert!(abi::RECORD_SLOTS == size_of::<record::Head>());

    assert!(abi::FREE_NEXT == offset_of!(pool::FreeCell, next));
};

/// Frees an object whose count has just reached 0.
pub const DESTROY: unsafe extern "C" fn(NonNull<u8>) = heap::destroy;

/// Room for an object whose list is empty, or that is too large for one. The caller writes it at once.
pub fn allocate(size: usize) -> NonNull<u8> {
    pool::allocate_object(pool::Contents::Traced, size).cast()
}

/// This thread's free lists, which never move.
pub fn free_lists() -> *mut u8 {
    pool::object_free_lists()
}
