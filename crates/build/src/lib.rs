//! Building a program ahead of time, and running one that was built.
//!
//! | Module | Job |
//! |---|---|
//! | `builder` | the steps of a build, on all cores |
//! | `synopses` | what the optimiser makes of each routine, taken from the cache where its inputs are the same |
//! | `cache` | the files that are kept from one build to the next |

mod builder;
mod cache;
mod synopses;

use std::io;

use hako_base::RunError;
pub use hako_executable::{Attachment, BuildError, Executable, Generator};
use hako_loader::RunSummary;
use hako_queries::program_stack_bytes;
use hako_report::render_headline;
use hako_runtime::{Console, Host};

pub use crate::builder::{Builder, Work};
pub use crate::cache::{Cache, CacheUsage};

/// Fails only if the program cannot be loaded.
pub fn run(attachment: &Attachment, args: &[String], console: Console) -> io::Result<RunSummary> {
    let host = Host { console, stack_bytes: program_stack_bytes(), ..Host::default() };
    let outcome = attachment.run(args, host);
    debug_assert_eq!(hako_runtime::live_objects(), 0, "the program's code has leaked objects");
    outcome
}

/// `Kind: message` and the calls that led there. An executable has no source to quote.
pub fn render_run_error(attachment: &Attachment, error: &RunError) -> String {
    let place = attachment.places();
    render_headline(error) + &error.trace_text(|frame| place(frame.site))
}
