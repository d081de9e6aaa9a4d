//! What the heap of a running program needs from the process around it.

use hako_runtime::{HeapOptions, configure_heap};

/// Call this on the thread that will run programs.
pub(crate) fn configure() {
    // mimalloc gives freed memory back only when it is next used, which a program that is waiting never does.
    #[cfg(not(feature = "valgrind"))]
    hako_runtime::when_heap_has_shrunk(|| mimalloc::collect(true));

    let seed = std::env::var("HAKO_COLLECT_AT_RANDOM").ok().and_then(|seed| seed.parse().ok());
    configure_heap(HeapOptions { random_collections: seed, ..HeapOptions::default() });
}
