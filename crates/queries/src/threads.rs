//! Threads for the compiler. Its passes recurse as deep as the source nests, so they need large stacks.
//! Under `ulimit -v` there are fewer of them.

use std::sync::LazyLock;
use std::{panic, thread};

use hako_base::{address_space_limit, program_stack_bytes};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Database;

/// The part of each stack that is kept for the compiler, which may have to lower a function that a program
/// first calls from deep in a recursion.
pub const COMPILER_STACK_BYTES: usize = 64 << 20;

/// More threads than this gain little, and each reserves a stack.
const MOST_WORKERS: usize = 12;

fn stack_bytes() -> usize {
    COMPILER_STACK_BYTES + program_stack_bytes()
}

/// Runs `work` on a thread that can compile and run any program within the stated limits. Everything
/// that compiles, runs or drops a database expects such a thread.
///
/// # Panics
/// If the system refuses the thread.
pub fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| {
        let thread = large_stack_thread().spawn_scoped(scope, work);
        let result = thread.expect("there is room for the compiler's stack").join();
        result.unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

/// The thread of [`with_large_stack`], for a caller that does not wait for it.
pub fn large_stack_thread() -> thread::Builder {
    thread::Builder::new().stack_size(stack_bytes())
}

/// Maps on threads with large stacks. The calling thread must have one too.
pub fn map_in_parallel<T: Sync, U: Send>(items: &[T], map: impl Fn(&T) -> U + Sync) -> Vec<U> {
    match workers() {
        Some(pool) => pool.install(|| items.par_iter().map(&map).collect()),
        None => items.iter().map(map).collect(),
    }
}

/// Maps on the pool, or on this thread if there is only one item.
pub fn parallel_map<T: Sync, U: Send>(
    db: &Database,
    items: &[T],
    map: impl Fn(&Database, &T) -> U + Sync + Send,
) -> Vec<U> {
    let map = |db: &Database, item| {
        db.unwind_if_interrupted();
        map(db, item)
    };
    let pool = if items.len() > 1 { workers() } else { None };
    let Some(pool) = pool else { return items.iter().map(|item| map(db, item)).collect() };
    let db = db.clone();
    pool.install(move || items.par_iter().with_max_len(4).map_with(db, |db, item| map(db, item)).collect())
}

/// `None` if there are neither the cores nor the room for two workers; the caller then does the work itself.
/// They start on first use, so that a small program never waits for them.
pub fn workers() -> Option<&'static ThreadPool> {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let affordable = address_space_limit() / 4 / stack_bytes();
        let count = cores.min(affordable).min(MOST_WORKERS);
        if count < 2 {
            return None;
        }
        ThreadPoolBuilder::new().num_threads(count).stack_size(stack_bytes()).build().ok()
    });
    POOL.as_ref()
}
