//! Threads for the compiler. Its passes recurse as deep as the source nests, so they need large stacks.

use std::sync::LazyLock;

/// Only the part that is touched takes memory.
pub(crate) const STACK_BYTES: usize = 256 << 20;

/// More threads than this gain little, and each reserves a stack.
const MOST_THREADS: usize = 12;

/// Runs `work` on a thread that can compile and run any program within the stated limits. Everything in
/// this crate that compiles, runs or drops a database expects such a thread.
pub fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread
            .expect("there is room for the compiler's stack")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Runs `work` so that its parallel iterators use threads with large stacks.
pub fn in_parallel<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    POOL.install(work)
}

/// Started on first use, so that a small program never waits for it.
pub(crate) static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    builder.build().expect("there is room for the compiler's threads")
});
