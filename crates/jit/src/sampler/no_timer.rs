//! Takes the place of `timer` on systems where no thread can be sampled.

use std::io;

use super::Sampler;
pub(crate) use crate::engine::call_uncompiled as call_uncompiled_with_trail;

pub(super) fn interrupt_during<R>(_: &Sampler, _: impl FnOnce() -> R) -> io::Result<R> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "that needs Linux on an x86-64 processor"))
}
