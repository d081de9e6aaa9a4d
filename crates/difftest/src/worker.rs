//! Checks inputs in this process, which a fault may crash.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{process, thread};

use hako_difftest::{Fault, Reach};
use hako_driver::with_large_stack;

use crate::Args;

pub(crate) const PASSED: &str = "passed";
pub(crate) const PASSED_IN_PART: &str = "passed in part";

/// An input that takes longer than this is taken to hang, even on a busy machine or under Valgrind.
const PATIENCE: Duration = Duration::from_secs(120);

/// Prints a line for each input, and stops at the first fault. Gives whether there was none.
pub(crate) fn check_each(args: &Args, mut inputs: impl Iterator<Item = String> + Send) -> bool {
    let (progress, watchdog) = mpsc::channel();
    let watchdog = thread::spawn(move || {
        loop {
            match watchdog.recv_timeout(PATIENCE) {
                Ok(()) => {}
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    println!("it hangs");
                    process::exit(1);
                }
            }
        }
    });
    let is_clean = with_large_stack(move || {
        inputs.all(|input| {
            let verdict = args.check(&input);
            match &verdict {
                Ok(Reach::All) => println!("{PASSED}"),
                Ok(Reach::Part) => println!("{PASSED_IN_PART}"),
                Err(Fault { summary, detail }) => println!("{summary}\n{detail}"),
            }
            progress.send(()).is_ok() && verdict.is_ok()
        })
    });
    watchdog.join().is_ok() && is_clean
}
