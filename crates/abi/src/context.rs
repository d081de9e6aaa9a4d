//! Where things are in the *context*: the one block of memory whose address machine code knows.
//!
//! Code reaches everything outside itself through it. The block has three words, then the address of each
//! helper, then what only the runtime reads.

use crate::Helper;

const WORD: usize = size_of::<u64>();

/// The lowest address that the stack may reach.
pub const STACK_LIMIT: usize = 0;
/// Points to the heap's free lists.
pub const FREE_LISTS: usize = WORD;
/// Points to a byte that another thread sets to stop the run.
pub const INTERRUPT: usize = 2 * WORD;
/// The address of each helper, in the order of [`Helper::ALL`].
pub const HELPERS: usize = 3 * WORD;

/// The room for what only the runtime reads.
const PRIVATE_BYTES: usize = 128;

/// No context is larger than this.
pub const SIZE: usize = HELPERS + WORD * Helper::ALL.len() + PRIVATE_BYTES;

/// Where a helper's address is.
pub const fn helper_offset(helper: Helper) -> usize {
    HELPERS + WORD * helper as usize
}

/// Where the word of a [`Binding::Slot`](crate::Binding::Slot) is, for code that keeps those after its context.
pub const fn slot_offset(index: usize) -> usize {
    SIZE + WORD * index
}
