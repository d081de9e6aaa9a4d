//! Ties the thread's heap to the runtimes that use it.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::{cycles, pool, reserve, usage};

thread_local! {
    static LEASES: Cell<usize> = const { Cell::new(0) };
}

/// A runtime's claim on the heap, for as long as it runs. When a thread's last lease ends, its heap frees all
/// that is not held from outside, and gives the memory back. A value that outlives the lease stays as it is.
pub(crate) struct Lease {
    alarm: Arc<AtomicBool>,
    _stays_on_its_thread: PhantomData<*const ()>,
}

impl Lease {
    /// `alarm` is raised if memory runs out.
    pub(crate) fn new(alarm: Arc<AtomicBool>) -> Lease {
        LEASES.set(LEASES.get() + 1);
        reserve::set_aside(alarm.clone());
        Lease { alarm, _stays_on_its_thread: PhantomData }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        reserve::remove_alarm(&self.alarm);
        LEASES.set(LEASES.get() - 1);
        if LEASES.get() == 0 {
            reserve::release();
            cycles::collect_cycles();
            pool::shrink();
            usage::reset_schedule();
        }
    }
}
