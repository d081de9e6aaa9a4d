//! The calling convention of compiled routines.
//!
//! A routine is a C function of integer words. Each input takes as many as its [`Repr`](crate::Repr) says, a Float
//! going as its bits, and the caller keeps its inputs alive. If they are more than [`REGISTER_WORDS`], the
//! last register points to the rest. The result is an owned value as a [`Pair`].

pub const REGISTER_WORDS: usize = 6;

/// Returned in place of a tag when the call has failed. The runtime holds the reason: an error, an exit or an
/// interrupt.
pub const FAILED: u64 = 16;

/// A value's tag and payload, which a C function returns in two registers.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Pair {
    pub tag: u64,
    pub payload: u64,
}

/// Any routine can be called as this, since one that takes fewer words ignores the other registers.
pub type Entry = unsafe extern "C" fn(u64, u64, u64, u64, u64, u64) -> Pair;
