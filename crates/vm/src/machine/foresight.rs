//! Fetches the bytecode that a run is about to need into the processor's cache.
//!
//! Most routines of a large program run once in a run, and their bytecode has left the cache since the run before.
//! Waiting for it would take as long as executing it. But an edit changes little of the order in which routines
//! wake, so the last run's order tells which are next.

use std::mem;
use std::ops::Range;

use crate::bytecode::Code;

/// How many routines lie between the one that wakes and the one that is fetched.
const LEAD: usize = 4;
/// Of a longer routine, a run may well execute only a part.
const MOST_FETCHED_BYTES: usize = 2048;
const CACHE_LINE_BYTES: usize = 64;

/// The routines in the order of their waking.
#[derive(Default)]
pub(super) struct Foresight {
    last_run: Vec<Footprint>,
    this_run: Vec<Footprint>,
}

/// The addresses that waking and running a routine read. They may have been freed since.
type Footprint = [Range<usize>; 3];

impl Foresight {
    pub(super) fn begin_run(&mut self) {
        mem::swap(&mut self.last_run, &mut self.this_run);
        self.this_run.clear();
    }

    pub(super) fn note_waking(&mut self, code: &mut Code) {
        let last_turn = mem::replace(&mut code.turn, self.this_run.len());
        self.this_run.push(code.footprint());
        for addresses in self.last_run.get(last_turn + LEAD).into_iter().flatten() {
            let end = addresses.end.min(addresses.start + MOST_FETCHED_BYTES);
            (addresses.start / CACHE_LINE_BYTES..end.div_ceil(CACHE_LINE_BYTES))
                .for_each(|line| prefetch(line * CACHE_LINE_BYTES));
        }
    }
}

#[cfg(target_arch = "x86_64")]
fn prefetch(address: usize) {
    use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};

    // SAFETY: every x86-64 has the instruction, which is only a hint, and cannot fault on any address.
    unsafe { _mm_prefetch::<_MM_HINT_T1>(std::ptr::without_provenance(address)) }
}

/// Stable Rust has no such hint for other processors.
#[cfg(not(target_arch = "x86_64"))]
fn prefetch(_: usize) {}
