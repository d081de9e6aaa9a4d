//! A plugin in Rust. Build it with: rustc --edition 2024 --crate-type cdylib shout.rs

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicU32, Ordering};

const BIRTH: u32 = 0;
const SHOUT: u32 = 1;
const FINI: u32 = u32::MAX;
const TEXT: u8 = 6;

#[repr(C)]
pub struct TypeBox {
    abi_tag: u32,
    version: u16,
    struct_size: u16,
    name: &'static u8,
    resolve: unsafe extern "C" fn(*const c_char) -> u32,
    invoke_id: unsafe extern "C" fn(u32, u32, *const u8, usize, *mut u8, *mut usize) -> i32,
    capabilities: u64,
}

// SAFETY: nothing else in the library has this name.
#[unsafe(export_name = "nyash_typebox_ShoutBox")]
pub static SHOUT_BOX: TypeBox = TypeBox {
    abi_tag: 0x5459_4258,
    version: 1,
    struct_size: size_of::<TypeBox>() as u16,
    name: &b"ShoutBox\0"[0],
    resolve,
    invoke_id,
    capabilities: 0,
};

/// Gives the reply, or the status of a failure.
fn answer(method: u32, args: &[u8]) -> Result<Vec<u8>, i32> {
    static NEXT_ID: AtomicU32 = AtomicU32::new(1);
    match (method, args) {
        (BIRTH, _) => Ok(NEXT_ID.fetch_add(1, Ordering::Relaxed).to_le_bytes().to_vec()),
        (FINI, _) => Ok(Vec::new()),
        (SHOUT, [1, 0, 1, 0, TEXT, 0, _, _, text @ ..]) => {
            let loud = String::from_utf8_lossy(text).to_uppercase();
            Ok([&[1, 0, 1, 0, TEXT, 0], &(loud.len() as u16).to_le_bytes()[..], loud.as_bytes()].concat())
        }
        (SHOUT, _) => Err(-4),
        _ => Err(-3),
    }
}

unsafe extern "C" fn resolve(method: *const c_char) -> u32 {
    // SAFETY: the host passes a name that ends in a zero.
    if unsafe { CStr::from_ptr(method) } == c"shout" { SHOUT } else { 0 }
}

unsafe extern "C" fn invoke_id(
    _: u32,
    method: u32,
    args: *const u8,
    len: usize,
    out: *mut u8,
    out_len: *mut usize,
) -> i32 {
    // SAFETY: the host passes `len` bytes of arguments, and room for `*out_len` bytes of a reply.
    unsafe {
        let reply = match answer(method, std::slice::from_raw_parts(args, len)) {
            Ok(reply) => reply,
            Err(status) => return status,
        };
        if out_len.replace(reply.len()) < reply.len() {
            return -1;
        }
        out.copy_from_nonoverlapping(reply.as_ptr(), reply.len());
    }
    0
}
