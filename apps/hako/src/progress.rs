//! A line on the terminal that shows a long step is still under way.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const INTERVAL: Duration = Duration::from_millis(500);
const ERASE_LINE: &str = "\r\x1b[K";

/// Shows nothing if `work` is quick or standard error is no terminal, and leaves nothing behind.
pub(crate) fn during<T>(step: &str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let began = Instant::now();
    std::thread::scope(|scope| {
        // Dropping the sender, as a panic does too, wakes the thread.
        let (_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut ending = "";
            while done.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                _ = write!(io::stderr(), "{ERASE_LINE}{step}: {:.1} s", began.elapsed().as_secs_f64());
                ending = ERASE_LINE;
            }
            _ = io::stderr().write_all(ending.as_bytes());
        });
        work()
    })
}
