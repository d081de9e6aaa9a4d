//! What a program sees of the world.

use std::io::{self, BufRead, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use hako_base::FileUse;

use crate::builtins::World;
use crate::decode::decode;
use crate::{ErrorKind, Outcome, OutputBuffer, Runtime, Stop, Str};

/// The surroundings of one run.
pub struct Host {
    pub console: Console,
    /// How much native stack the run may use, from where the [`Runtime`] is made. The thread
    /// needs about 256 KiB more, for what runs between two checks.
    pub stack_bytes: usize,
    /// Is told of each file before the program uses it.
    pub on_file_use: FileListener,
}

pub type FileListener = Box<dyn Fn(&Path, FileUse)>;

impl Default for Host {
    fn default() -> Host {
        Host { console: Console::default(), stack_bytes: 1 << 20, on_file_use: Box::new(|_, _| {}) }
    }
}

/// Where a run's input comes from and its output goes.
pub struct Console {
    pub stdout: Box<dyn Write>,
    pub stderr: Box<dyn Write>,
    pub stdin: Box<dyn BufRead>,
    /// Where lines wait on their way to `stdout`.
    pub buffer: OutputBuffer,
    /// Whether to flush after each line, as a terminal needs.
    pub line_buffered: bool,
    /// Another thread sets this to stop the program.
    pub interrupt: Arc<AtomicBool>,
}

impl Default for Console {
    /// No input, and output is discarded.
    fn default() -> Console {
        Console {
            stdout: Box::new(io::sink()),
            stderr: Box::new(io::sink()),
            stdin: Box::new(io::empty()),
            buffer: OutputBuffer::default(),
            line_buffered: false,
            interrupt: Arc::default(),
        }
    }
}

impl Runtime {
    /// Writes `text` and a newline to standard output.
    pub fn print_line(&mut self, text: &str) -> Outcome<()> {
        if !self.host.console.buffer.add_line(text) {
            self.flush()?;
            if !self.host.console.buffer.add_line(text) {
                // A line longer than the buffer goes straight out, and only its ending waits.
                self.host
                    .console
                    .stdout
                    .write_all(text.as_bytes())
                    .map_err(|error| self.stop(Stop::Output(error)))?;
                self.host.console.buffer.add_line("");
            }
        }
        if self.host.console.line_buffered { self.flush() } else { Ok(()) }
    }

    /// Call this at the end of a run, after `take_stop` if it failed, to learn whether the output
    /// arrived. Dropping the runtime flushes too, but cannot report.
    pub fn flush(&mut self) -> Outcome<()> {
        self.host
            .console
            .buffer
            .drain_into(&mut self.host.console.stdout)
            .map_err(|error| self.stop(Stop::Output(error)))
    }

    pub(crate) fn print_error_line(&mut self, prefix: &str, text: &Str) -> Outcome<()> {
        self.flush()?;
        let mut line = Str::new(prefix)?;
        line.append_all([text, &Str::from_char('\n')].into_iter())?;
        // A broken standard error leaves nowhere to complain, and is no reason to stop.
        _ = self
            .host
            .console
            .stderr
            .write_all(line.text().as_bytes())
            .and_then(|()| self.host.console.stderr.flush());
        Ok(())
    }

    /// The next line of standard input, without its ending.
    pub(crate) fn read_line(&mut self, _: World) -> Outcome<Option<Str>> {
        // A question must be seen before its answer is awaited.
        if !self.host.console.buffer.is_empty() {
            self.flush()?;
        }
        let mut bytes = Vec::new();
        if let Err(error) = self.host.console.stdin.read_until(b'\n', &mut bytes) {
            return Err(self.raise(ErrorKind::IoError, format_args!("cannot read standard input: {error}")));
        }
        self.lines_read += 1;
        let line = decode(&bytes, self.lines_read).map_err(|problem| {
            self.raise(ErrorKind::IoError, format_args!("cannot read standard input: {problem}"))
        })?;
        let content = line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line);
        let is_at_end = line.is_empty();
        if is_at_end { Ok(None) } else { Str::new(content).map(Some) }
    }
}
