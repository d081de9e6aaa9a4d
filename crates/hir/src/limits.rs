//! The sizes that a program must keep to, because one object of the runtime has only so many slots.

use hako_abi::layout::MAX_SLOTS;

/// Fields and properties of one box, inherited ones included. Each can take three slots.
pub(crate) const MAX_MEMBERS: usize = 20_000;
const _: () = assert!(3 * MAX_MEMBERS <= MAX_SLOTS);

/// Payloads of one variant.
pub(crate) const MAX_PAYLOADS: usize = MAX_SLOTS;

/// Variables that one closure captures. The last slot is for `me`.
pub(crate) const MAX_CAPTURES: usize = MAX_SLOTS - 1;

/// The most arguments that a method made by `delegate` passes on. It has a version for each count.
pub(crate) const MAX_FORWARDED: u32 = 16;
