//! What a program sees of the world.

use std::io::{self, BufRead, Write};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::builtins::World;
use crate::decode::decode;
use crate::{ErrorKind, Outcome, Runtime, Stop, Str};

/// A line shorter than this is joined to its ending, so that it takes one write and is never cut in two.
const LONG_LINE: usize = 4 << 10;

/// The surroundings of one run. The default has no input, and discards output.
pub struct Host {
    /// Each line is written as it is printed. The runtime holds nothing back, so a file or pipe needs a buffer here.
    pub stdout: Box<dyn Write>,
    pub stderr: Box<dyn Write>,
    pub stdin: Box<dyn BufRead>,
    /// Whether to flush after each line, as a terminal needs.
    pub line_buffered: bool,
    /// Another thread sets this to stop the program.
    pub interrupt: Arc<AtomicBool>,
    /// How much native stack the run may use, from where the [`Runtime`] is made. The thread
    /// needs about 256 KiB more, for what runs between two checks.
    pub stack_bytes: usize,
}

impl Default for Host {
    fn default() -> Host {
        Host {
            stdout: Box::new(io::sink()),
            stderr: Box::new(io::sink()),
            stdin: Box::new(io::empty()),
            line_buffered: false,
            interrupt: Arc::default(),
            stack_bytes: 1 << 20,
        }
    }
}

impl Runtime {
    /// Writes `text` and a newline to standard output.
    pub fn print_line(&mut self, text: &str) -> Outcome<()> {
        let stdout = &mut self.host.stdout;
        let written = if text.len() < LONG_LINE {
            self.line.clear();
            self.line.extend_from_slice(text.as_bytes());
            self.line.push(b'\n');
            stdout.write_all(&self.line)
        } else {
            stdout.write_all(text.as_bytes()).and_then(|()| stdout.write_all(b"\n"))
        };
        written.map_err(|error| self.stop(Stop::Output(error)))?;
        self.has_unflushed_output = true;
        if self.host.line_buffered { self.flush() } else { Ok(()) }
    }

    /// Call this at the end of a run, after `take_stop` if it failed, to learn whether the output
    /// arrived. Dropping the runtime flushes too, but cannot report.
    pub fn flush(&mut self) -> Outcome<()> {
        self.has_unflushed_output = false;
        self.host.stdout.flush().map_err(|error| self.stop(Stop::Output(error)))
    }

    pub(crate) fn print_error_line(&mut self, prefix: &str, text: &Str) -> Outcome<()> {
        self.flush()?;
        let mut line = Str::new(prefix)?;
        line.append_all([text, &Str::from_char('\n')].into_iter())?;
        // A broken standard error leaves nowhere to complain, and is no reason to stop.
        _ = self.host.stderr.write_all(line.text().as_bytes()).and_then(|()| self.host.stderr.flush());
        Ok(())
    }

    /// The next line of standard input, without its ending.
    pub(crate) fn read_line(&mut self, _: World) -> Outcome<Option<Str>> {
        // A question must be seen before its answer is awaited.
        if self.has_unflushed_output {
            self.flush()?;
        }
        let mut bytes = Vec::new();
        if let Err(error) = self.host.stdin.read_until(b'\n', &mut bytes) {
            return Err(self.raise(ErrorKind::IoError, format_args!("cannot read standard input: {error}")));
        }
        self.lines_read += 1;
        let line = decode(&bytes, self.lines_read).map_err(|problem| {
            self.raise(ErrorKind::IoError, format_args!("cannot read standard input: {problem}"))
        })?;
        let content = line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line);
        (!line.is_empty()).then(|| Str::new(content)).transpose()
    }
}
