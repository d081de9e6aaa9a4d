//! The standard streams as a program's console.

use std::fmt::Display;
use std::io::{self, BufReader, IsTerminal, Write};

use hako_runtime::Console;

use crate::signals::before_dying;

/// Output to a file or pipe is buffered, and still arrives if a signal ends the process.
pub fn standard_streams() -> io::Result<Console> {
    if io::stdout().is_terminal() {
        return Ok(unbuffered_streams());
    }
    standard_streams_then(|| {})
}

/// As [`standard_streams`]. If a signal ends the process, `last_work` is done after the output has been written.
pub fn standard_streams_then(last_work: impl FnOnce() + Send + 'static) -> io::Result<Console> {
    let console = Console { line_buffered: io::stdout().is_terminal(), ..unbuffered_streams() };
    let rescue = console.buffer.rescue();
    before_dying(move || {
        // If this write fails, there is no time left to say so.
        _ = rescue.write_last(&mut io::stdout());
        last_work();
    })?;
    Ok(console)
}

/// Each line appears as it is printed.
pub fn unbuffered_streams() -> Console {
    Console {
        stdout: Box::new(io::stdout()),
        stderr: Box::new(io::stderr()),
        stdin: Box::new(BufReader::with_capacity(64 << 10, io::stdin())),
        line_buffered: true,
        ..Console::default()
    }
}

/// A line on standard error. If that fails there is nowhere left to say so.
pub fn say(line: impl Display) {
    _ = io::stderr().write_all(format!("{line}\n").as_bytes());
}

/// The message for output that could not be written. A closed pipe, as from `| head`, is not worth one.
pub fn unwritable_output(kind: io::ErrorKind, reason: impl Display) -> Option<String> {
    (kind != io::ErrorKind::BrokenPipe).then(|| format!("cannot write the output: {reason}"))
}
