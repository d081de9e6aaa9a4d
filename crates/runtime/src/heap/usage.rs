//! How much memory the thread's heap uses, and what follows from that: when cycles are collected, when
//! memory goes back to the system, and when the heap is full.
//!
//! The count is kept off the fast paths. Cells count as used from when their page hands them out, and until
//! the page is empty or the collector comes by.

use std::cell::{Cell, RefCell};
use std::sync::OnceLock;

/// The most that a heap may hold. An object's count has 32 bits, and each reference to it takes 16 bytes,
/// so no count can wrap in less than 64 GiB. The difference is left for references on stacks.
pub const MAX_HEAP_BYTES: usize = (56_u64 << 30) as usize;

/// The heap may always grow by this much between collections. Garbage of this size is still in the cache.
const LEAST_HEADROOM: usize = 256 << 10;
/// Memory that has been freed is kept for later up to this amount, since getting it again costs page faults.
const KEPT_BYTES: usize = 64 << 20;

/// Settings of one thread's heap.
#[derive(Clone, Copy, Debug)]
pub struct HeapOptions {
    /// Beyond this many bytes a program is out of memory. More than [`MAX_HEAP_BYTES`] counts as that.
    pub limit: usize,
    /// With a seed, cycles are also collected at random allocations, every few dozen. This is for tests:
    /// a small program would otherwise never meet the collector.
    pub random_collections: Option<u64>,
    /// Also for tests: cycles are then collected only on request, or to stay within the limit.
    pub keeps_cycles: bool,
}

impl Default for HeapOptions {
    fn default() -> HeapOptions {
        HeapOptions { limit: MAX_HEAP_BYTES, random_collections: None, keeps_cycles: false }
    }
}

struct Usage {
    bytes: Cell<usize>,
    limit: Cell<usize>,
    keeps_cycles: Cell<bool>,
    /// The most that was in use since memory last went back to the system.
    peak: Cell<usize>,
    after_last_collection: Cell<usize>,
    next_collection: Cell<usize>,
    random: RefCell<Option<fastrand::Rng>>,
}

thread_local! {
    static USAGE: Usage = const {
        Usage {
            bytes: Cell::new(0),
            limit: Cell::new(MAX_HEAP_BYTES),
            peak: Cell::new(0),
            after_last_collection: Cell::new(0),
            keeps_cycles: Cell::new(false),
            next_collection: Cell::new(LEAST_HEADROOM),
            random: RefCell::new(None),
        }
    };
}

static RETURN_MEMORY: OnceLock<fn()> = OnceLock::new();

/// Applies to this thread until it is called again.
pub fn configure_heap(options: HeapOptions) {
    USAGE.with(|usage| {
        usage.limit.set(options.limit.min(MAX_HEAP_BYTES));
        usage.keeps_cycles.set(options.keeps_cycles);
        usage.random.replace(options.random_collections.map(fastrand::Rng::with_seed));
    });
}

/// Changes only [`HeapOptions::limit`], and gives what that was.
#[inline]
pub fn set_heap_limit(limit: usize) -> usize {
    USAGE.with(|usage| usage.limit.replace(limit.min(MAX_HEAP_BYTES)))
}

/// Names a function that makes the global allocator give its free memory back to the system. It is called
/// whenever a heap has shrunk by much. Only the first call has an effect.
pub fn when_heap_has_shrunk(return_memory: fn()) {
    _ = RETURN_MEMORY.set(return_memory);
}

/// The bytes that this thread's heap counts as used.
#[inline]
pub fn heap_bytes() -> usize {
    USAGE.with(|usage| usage.bytes.get())
}

pub(super) fn has_room_for(bytes: usize) -> bool {
    USAGE.with(|usage| usage.bytes.get().saturating_add(bytes) <= usage.limit.get())
}

#[inline]
pub(super) fn add(bytes: usize) {
    USAGE.with(|usage| {
        usage.bytes.update(|used| used + bytes);
        usage.peak.update(|peak| peak.max(usage.bytes.get()));
    });
}

#[inline]
pub(super) fn subtract(bytes: usize) {
    USAGE.with(|usage| {
        let used = usage.bytes.get() - bytes;
        usage.bytes.set(used);
        // Waiting for half keeps the calls few while a large structure is being freed.
        if usage.peak.get() - used > KEPT_BYTES.max(used) {
            usage.has_shrunk();
        }
    });
}

impl Usage {
    #[cold]
    fn has_shrunk(&self) {
        let used = self.bytes.get();
        self.peak.set(used);
        // The room that a large heap was given would now let far more garbage pile up than there is data.
        self.next_collection.update(|next| next.min(used + KEPT_BYTES.max(used)));
        if let Some(return_memory) = RETURN_MEMORY.get() {
            return_memory();
        }
    }
}

pub(super) fn is_collection_due() -> bool {
    USAGE.with(|usage| {
        (usage.bytes.get() > usage.next_collection.get() && !usage.keeps_cycles.get())
            || usage.random.borrow_mut().as_mut().is_some_and(|random| random.u8(..4) == 0)
    })
}

/// When collecting at random: after how many more cells of a class there should be another chance.
pub(super) fn random_list_length() -> Option<usize> {
    USAGE.with(|usage| usage.random.borrow_mut().as_mut().map(|random| random.usize(1..16)))
}

/// Decides the *headroom*: how far the heap may grow before the next collection.
///
/// `freed` is what this collection gained. `effort` is the time that it spent on what survived, as a number
/// of bytes read. The headroom is at least the effort, so each byte that the collector reads is paid for by a
/// byte that the program allocates, and the total work stays linear.
pub(super) fn schedule_collection(freed: usize, effort: usize) {
    USAGE.with(|usage| {
        let live = usage.bytes.get();
        let growth = (live + freed).saturating_sub(usage.after_last_collection.replace(live));
        let program_makes_cycles = freed > growth / 8;
        // Most programs make none, and should hardly pay for the search. They may grow fourfold, unless
        // searching is so cheap, as in a heap of strings, that it can as well be done sooner.
        let headroom = if program_makes_cycles { effort } else { (3 * live).clamp(effort, 32 * effort) };
        usage.next_collection.set(live + headroom.max(LEAST_HEADROOM));
    });
}

/// Starts afresh, so that when a run collects does not depend on the runs before it.
pub(super) fn reset_schedule() {
    USAGE.with(|usage| {
        usage.after_last_collection.set(usage.bytes.get());
        usage.next_collection.set(usage.bytes.get() + LEAST_HEADROOM);
    });
}

/// Memory that an object holds outside the pool, such as a hash table. It counts as used while this lives,
/// since a cycle that is small itself may keep much of it from being freed.
/// Whoever adds to one must soon give the collector a chance, as with [`super::after_gaining_weight`].
#[derive(Default)]
pub(crate) struct Weight(Cell<usize>);

impl Weight {
    pub(crate) fn of(bytes: usize) -> Weight {
        let weight = Weight(Cell::new(0));
        weight.set(bytes);
        weight
    }

    pub(crate) fn set(&self, bytes: usize) {
        let before = self.0.replace(bytes);
        if bytes > before { add(bytes - before) } else { subtract(before - bytes) }
    }
}

impl Drop for Weight {
    fn drop(&mut self) {
        self.set(0);
    }
}
