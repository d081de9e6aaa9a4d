//! How much room the process has for its stacks.
//!
//! Only the part of a stack that is touched takes memory, but all of it counts against `ulimit -v`. Under
//! such a limit stacks are smaller, so that most of the room is left for the heap.

use std::sync::LazyLock;

const MOST_PROGRAM_STACK_BYTES: usize = 192 << 20;

/// How many bytes the process may map, by `ulimit -v` and `ulimit -d`. It allocates nothing.
pub fn address_space_limit() -> usize {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit};
        let limits = [Resource::As, Resource::Data].map(|resource| getrlimit(resource).current);
        limits.into_iter().flatten().filter_map(|bytes| bytes.try_into().ok()).min().unwrap_or(usize::MAX)
    }
    #[cfg(not(unix))]
    usize::MAX
}

/// How much of its thread's stack a running program may use.
pub fn program_stack_bytes() -> usize {
    static BYTES: LazyLock<usize> =
        LazyLock::new(|| (address_space_limit() / 16).min(MOST_PROGRAM_STACK_BYTES));
    *BYTES
}
