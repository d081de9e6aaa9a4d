//! What a process needs in order to run programs. `hako` and the executables that it builds share this.
//!
//! | Module | Job |
//! |---|---|
//! | `allocator` | the allocator, and its settings |
//! | `signals` | finishing what must not be lost when a signal ends the process |
//! | `streams` | the standard streams as a program's console |

#[cfg(not(feature = "unpooled"))]
mod allocator;
mod signals;
mod streams;

use std::{io, panic, thread};

use hako_runtime::{HeapOptions, configure_heap};

#[cfg(not(feature = "unpooled"))]
pub use crate::allocator::Allocator;
pub use crate::signals::{before_dying, wait_if_dying};
pub use crate::streams::{
    say, standard_streams, standard_streams_then, unbuffered_streams, unwritable_output,
};

/// The exit status after a bug in hako.
pub const INTERNAL_ERROR: u8 = 70;

/// Does all of the process's work on `thread`, and exits with the status that it gives. The calling thread stays
/// behind, to wait for signals.
///
/// A thread's heap costs page faults to set up and to wind down, so that one thread also does the exiting.
pub fn work_and_exit(thread: thread::Builder, work: fn() -> u8) -> ! {
    let spawned = thread.spawn(move || {
        // A panic is reported as an internal error. Rust's own message helps only whoever is debugging.
        if std::env::var_os("RUST_BACKTRACE").is_none() {
            panic::set_hook(Box::new(|_| {}));
        }
        prepare_heap();
        signals::guard_files();
        exit(panic::catch_unwind(work).unwrap_or(INTERNAL_ERROR))
    });
    let error: io::Error = match spawned {
        Ok(_) => signals::stand_by(),
        Err(error) => error,
    };
    say(format_args!("error: cannot start a thread: {error}"));
    exit(1)
}

fn prepare_heap() {
    // mimalloc gives freed memory back only when it is next used, which a program that is waiting never does.
    #[cfg(not(feature = "unpooled"))]
    hako_runtime::when_heap_has_shrunk(|| mimalloc::collect(true));

    let seed = std::env::var("HAKO_COLLECT_AT_RANDOM").ok().and_then(|seed| seed.parse().ok());
    configure_heap(HeapOptions { random_collections: seed, ..HeapOptions::default() });
}

fn exit(status: u8) -> ! {
    #[cfg(not(feature = "unpooled"))]
    allocator::keep_freed_memory();
    std::process::exit(status.into())
}
