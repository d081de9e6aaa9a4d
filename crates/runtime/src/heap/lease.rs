//! Ties the thread's heap to the runtimes that use it.

use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::pool;
use crate::objects;

thread_local! {
    static LEASES: Cell<usize> = const { Cell::new(0) };
}

/// When a thread's last lease ends, every mutable container on its heap is emptied.
///
/// Each cycle passes through such a container, so the counts then free all that is not held from
/// outside. A value that outlives the lease stays safe to use and to drop.
pub(crate) struct Lease(PhantomData<*const ()>);

impl Lease {
    /// `alarm` is raised if memory runs out.
    pub(crate) fn new(alarm: Arc<AtomicBool>) -> Lease {
        LEASES.set(LEASES.get() + 1);
        pool::prepare(alarm);
        Lease(PhantomData)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        LEASES.set(LEASES.get() - 1);
        if LEASES.get() == 0 {
            pool::for_each_object(objects::empty);
            pool::shut_down();
        }
    }
}
