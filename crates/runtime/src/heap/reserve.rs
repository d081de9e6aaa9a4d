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
    alarm: Option<Arc<AtomicBool>>,
}

thread_local! {
    static RESERVE: RefCell<Reserve> = RefCell::default();
    static IS_EXHAUSTED: Cell<bool> = const { Cell::new(false) };
}

/// Sets the reserve aside, and names the flag to raise when it is given up.
pub(super) fn set_aside(alarm: Arc<AtomicBool>) {
    IS_EXHAUSTED.set(false);
    let is_refused = RESERVE.with_borrow_mut(|reserve| {
        reserve.alarm = Some(alarm);
        reserve.memory.try_reserve_exact(BYTES).is_err()
    });
    if is_refused {
        give_up();
    }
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
        if let Some(alarm) = &reserve.alarm {
            alarm.store(true, Ordering::Relaxed);
        }
    });
}

/// Repeats a request for memory until it is granted: after collecting cycles, and then from the reserve.
pub(super) fn insist<T>(request: impl Fn() -> Option<T>) -> T {
    let within_limit = || usage::has_room_for(0).then(&request).flatten();
    let after_collecting = || {
        check_memory().ok()?;
        cycles::collect_cycles();
        within_limit()
    };
    let from_reserve = || {
        give_up();
        request()
    };
    let granted = within_limit().or_else(after_collecting).or_else(from_reserve);
    granted.unwrap_or_else(|| handle_alloc_error(Layout::new::<[u8; BYTES]>()))
}

/// Fails once the heap lives on its reserve. For loops that allocate without polling.
#[inline(always)]
pub(crate) fn check_memory() -> Outcome<()> {
    if IS_EXHAUSTED.get() { Err(Failure::OUT_OF_MEMORY) } else { Ok(()) }
}
