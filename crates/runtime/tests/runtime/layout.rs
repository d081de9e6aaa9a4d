//! Objects read and made as native code does it.

use std::ptr::NonNull;

use hako_abi::layout;
use hako_runtime::layout::{DESTROY, free_lists};
use hako_runtime::{ElementKind, Outcome, Str, Tag, Value};

use crate::support::{array, class, runtime};

/// # Safety
/// A `T` must be at that place.
unsafe fn load<T>(address: u64, offset: usize) -> T {
    // SAFETY: promised by the caller.
    unsafe { ((address as usize + offset) as *const T).read() }
}

#[test]
fn words_have_their_documented_form() {
    assert_eq!((size_of::<Value>(), size_of::<Outcome>(), size_of::<Outcome<()>>()), (16, 16, 1));
    assert_eq!(Str::from("a long string").char_at(0).word(), u64::from(b'a') << 56 | 0x13);
    assert_eq!(Str::from("aé").word(), 0x61c3_a900_0000_0035);
}

#[test]
fn offsets_lead_to_the_contents() {
    let (string, array) = (Value::from("héllo, world"), array(&[7, 8].map(Value::int)));
    let (s, a) = (string.payload(), array.payload());
    // SAFETY: this is the layout under test.
    unsafe {
        assert_eq!(
            [layout::COUNT, layout::STRING_BYTE_LEN, layout::STRING_CHAR_LEN].map(|at| load::<u32>(s, at)),
            [1, 13, 12]
        );
        assert_eq!(load::<u8>(load(s, layout::STRING_DATA), 0), b'h');
        assert_eq!(load::<u16>(a, layout::ARRAY_ELEMENT_KIND), ElementKind::Int as u16);
        assert_eq!([layout::ARRAY_LEN, layout::ARRAY_CAPACITY].map(|at| load::<usize>(a, at)), [2, 2]);
        assert_eq!(load::<i64>(load(a, layout::ARRAY_DATA), 8), 8);
    }
}

#[test]
fn an_instance_can_be_made_and_released_inline() {
    let mut rt = runtime();
    let (class, name) = (class(&mut rt, &["x"]), rt.intern("x"));
    drop(rt.new_instance(class));
    // SAFETY: this follows the steps in the documentation of `layout`, and the list is not empty.
    unsafe {
        let list = free_lists().cast::<u64>().add((layout::RECORD_SLOTS + 16) / layout::GRAIN);
        let address = list.replace(load(*list, layout::FREE_NEXT));
        (address as *mut [u64; 4]).write([
            layout::header(Tag::Instance, 1),
            class.0.into(),
            Tag::Int as u64,
            42,
        ]);
        let instance = Value::from_raw(Tag::Instance, address);
        assert_eq!(rt.get_field(&instance, name), Ok(Value::int(42)));
        DESTROY(NonNull::new(instance.into_raw().1 as *mut u8).unwrap());
    }
    assert_eq!(rt.count_survivors(), 0);
}
