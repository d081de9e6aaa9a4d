//! The start of every executable that `hako build` makes: `main`, with the runtime behind it and no compiler.
//!
//! The build script of `hako-executable` compiles this crate into one object file, which `hako` carries and links
//! with each program's code.
//!
//! | Module | Job |
//! |---|---|
//! | `allocator` | a quicker start for the global allocator |
//! | `attachment` | finding what the build has linked in, and the parts that it may link |
//! | `code` | binding the code's links, and calling it |
//! | `run` | one run of the program |

#![cfg(target_os = "linux")]

#[cfg(not(feature = "unpooled"))]
mod allocator;
mod attachment;
mod code;
mod run;

use std::ffi::{OsString, c_char, c_int};
use std::{panic, thread};

use hako_base::{internal_error_text, panic_message, program_stack_bytes};
use hako_loader::EarlyEnd;
use hako_process::{INTERNAL_ERROR, say, standard_streams, unwritable_output, wait_if_dying, work_and_exit};

/// For what runs beyond the program's own share of the stack, such as making a huge routine's bytecode.
const SPARE_STACK_BYTES: usize = 8 << 20;

const FAILURE: u8 = 1;
const USAGE: u8 = 2;

// SAFETY: nothing else in an executable has this name, and the C library calls it with this signature.
#[unsafe(no_mangle)]
extern "C" fn main(_: c_int, _: *const *const c_char) -> c_int {
    prepare_as_rust_would();
    work_and_exit(thread::Builder::new().stack_size(program_stack_bytes() + SPARE_STACK_BYTES), || {
        let result = panic::catch_unwind(run_program);
        wait_if_dying();
        let (status, message) = match result {
            Ok(Ok(status)) => return status,
            Ok(Err((status, message))) => (status, format!("error: {message}")),
            Err(panic) => (
                INTERNAL_ERROR,
                internal_error_text(None, panic_message(&*panic).unwrap_or("unknown failure")),
            ),
        };
        say(message);
        status
    })
}

/// Does what Rust's own `main` does before it calls a program's.
fn prepare_as_rust_would() {
    // SAFETY: no other thread is running, and the one pointer is to a constant text.
    unsafe {
        // Otherwise a file that the program opens could become its standard output.
        for descriptor in 0..3 {
            if libc::fcntl(descriptor, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
            }
        }
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
    }
}

/// Gives the exit status, and with it a message if the failure is not the program's own. Every argument is the
/// program's.
fn run_program() -> Result<u8, (u8, String)> {
    let args: Result<Vec<_>, _> = std::env::args_os().skip(1).map(OsString::into_string).collect();
    let args = args.map_err(|word| (USAGE, format!("the argument {word:?} is not UTF-8")))?;
    let console = standard_streams().map_err(|error| (FAILURE, error.to_string()))?;
    let summary =
        run::run(&args, console).map_err(|error| (FAILURE, format!("cannot load the program: {error}")))?;
    debug_assert_eq!(hako_runtime::live_objects(), 0, "the program's code has leaked objects");
    match &summary.stop {
        // An executable has no source to quote.
        Some(EarlyEnd::Error(error)) => {
            let places = attachment::places();
            say((error.headline() + &error.trace_text(|frame| places.get(frame.site))).trim_end());
        }
        Some(EarlyEnd::OutputFailed { kind, message }) => {
            return unwritable_output(*kind, message).map_or(Ok(FAILURE), |message| Err((FAILURE, message)));
        }
        Some(EarlyEnd::Exit | EarlyEnd::Interrupted) | None => {}
    }
    Ok(summary.status)
}
