//! The thread that infers, optimises and compiles while the program runs.
//!
//! Nothing ever waits for it to end. A run that is over withdraws the jobs that have not begun, and the result
//! of the one that has is thrown away.

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use hako_cranelift::Compiler;

pub(crate) type Job<T> = Box<dyn FnOnce(&mut Compiler) -> T + Send>;

/// Does its jobs in the order in which they were given. The thread ends some time after this is dropped.
pub(crate) struct Worker<T>(Arc<Shared<T>>);

struct Shared<T> {
    queue: Mutex<Queue<T>>,
    has_changed: Condvar,
}

struct Queue<T> {
    /// Each with where its result or its panic goes.
    jobs: VecDeque<(Job<T>, Sender<thread::Result<T>>)>,
    is_closed: bool,
}

impl<T: Send + 'static> Worker<T> {
    /// Fails if the system refuses the thread.
    pub(crate) fn start(stack_bytes: usize, verifies: bool) -> io::Result<Worker<T>> {
        let queue = Mutex::new(Queue { jobs: VecDeque::new(), is_closed: false });
        let shared = Arc::new(Shared { queue, has_changed: Condvar::new() });
        let worker = Worker(shared.clone());
        let thread = thread::Builder::new().name("compiler".to_owned()).stack_size(stack_bytes);
        thread.spawn(move || shared.serve(verifies))?;
        Ok(worker)
    }

    pub(crate) fn submit(&self, job: Job<T>, reply: Sender<thread::Result<T>>) {
        self.0.queue().jobs.push_back((job, reply));
        self.0.has_changed.notify_one();
    }

    /// Drops the jobs that have not begun, and with them their hold on the program.
    pub(crate) fn withdraw_jobs(&self) {
        self.0.queue().jobs.clear();
    }
}

impl<T> Drop for Worker<T> {
    fn drop(&mut self) {
        self.0.queue().is_closed = true;
        self.0.has_changed.notify_one();
    }
}

impl<T> Shared<T> {
    fn queue(&self) -> MutexGuard<'_, Queue<T>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn serve(&self, verifies: bool) {
        let mut compiler = Compiler::new(verifies);
        loop {
            let is_idle = |queue: &mut Queue<T>| queue.jobs.is_empty() && !queue.is_closed;
            let queue = self.has_changed.wait_while(self.queue(), is_idle);
            let Some((job, reply)) = queue.unwrap_or_else(PoisonError::into_inner).jobs.pop_front() else {
                return;
            };
            let result = catch_unwind(AssertUnwindSafe(|| job(&mut compiler)));
            if result.is_err() {
                // The panic may have left Cranelift in the middle of a function.
                compiler = Compiler::new(verifies);
            }
            // The run may be over.
            _ = reply.send(result);
        }
    }
}
