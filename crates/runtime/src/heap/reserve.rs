//! Running out of memory where there is no way to fail.
//!
//! Making an object gives no error, because testing for one would cost every allocation. So the heap sets
//! some memory aside. When a request is refused, it gives that up to serve the request, and raises the
//! interrupt flag. The program then stops at its next poll.

use std::alloc::{Layout, handle_alloc_error};
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{cycles, usage};
use crate::{Failure, Outcome};

pub(super) const BYTES: usize = 8 << 20;

#[derive(Default)]
struct Reserve {
    /// Never touched, so it costs address space only.
    memory: Vec<u8>,
    /// The interrupt flag of each run on this thread.
    alarms: Vec<Arc<AtomicBool>>,
}

thread_local! {
    static RESERVE: RefCell<Reserve> = RefCell::default();
    static IS_EXHAUSTED: Cell<bool> = const { Cell::new(false) };
}

/// For the start of a run: sets the reserve aside, and adds a flag to raise when it is given up.
pub(super) fn set_aside(alarm: Arc<AtomicBool>) {
    RESERVE.with_borrow_mut(|reserve| reserve.alarms.push(alarm));
    if !try_to_fill() {
        give_up();
    }
}

/// Gives whether the heap now has its reserve.
fn try_to_fill() -> bool {
    let is_granted = RESERVE.with_borrow_mut(|reserve| reserve.memory.try_reserve_exact(BYTES).is_ok());
    IS_EXHAUSTED.set(!is_granted);
    is_granted
}

/// For a host that goes on with a runtime after it has stopped, as a prompt does. If memory had run out, the
/// heap takes its reserve again. Until then it counts as full.
pub fn recover_heap() {
    if IS_EXHAUSTED.get() {
        cycles::collect_cycles();
        try_to_fill();
    }
}

/// For the end of a run.
pub(super) fn remove_alarm(alarm: &Arc<AtomicBool>) {
    RESERVE.with_borrow_mut(|reserve| {
        if let Some(position) = reserve.alarms.iter().position(|known| Arc::ptr_eq(known, alarm)) {
            reserve.alarms.swap_remove(position);
        }
    });
}

/// For the end of the thread's last run.
pub(super) fn release() {
    IS_EXHAUSTED.set(false);
    RESERVE.take();
}

fn give_up() {
    IS_EXHAUSTED.set(true);
    RESERVE.with_borrow_mut(|reserve| {
        reserve.memory = Vec::new();
        for alarm in &reserve.alarms {
            alarm.store(true, Ordering::Relaxed);
        }
    });
}

/// Repeats a request for memory until it is granted: after collecting cycles, and then from the reserve.
pub(super) fn insist<T>(request: impl Fn() -> Option<T>) -> T {
    let within_limit = || if usage::has_room_for(0) { request() } else { None };
    if let Some(granted) = within_limit() {
        return granted;
    }
    // Once the reserve is gone the program is about to stop, and collecting for each request would only delay
    // that.
    if !IS_EXHAUSTED.get() {
        cycles::collect_cycles();
        if let Some(granted) = within_limit() {
            return granted;
        }
    }
    give_up();
    request().unwrap_or_else(|| handle_alloc_error(Layout::new::<[u8; BYTES]>()))
}

/// Fails once the heap lives on its reserve. For loops that allocate without polling.
#[inline(always)]
pub(crate) fn check_memory() -> Outcome<()> {
    if IS_EXHAUSTED.get() { Err(Failure::OUT_OF_MEMORY) } else { Ok(()) }
}
