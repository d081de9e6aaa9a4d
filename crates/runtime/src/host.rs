//! What a program sees of the world.

use std::io::{self, BufRead, Write};
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use hako_base::FileUse;

use crate::builtins::{BuiltinCode, WHOLE_LIBRARY};
use crate::{Outcome, OutputBuffer, Permissions, Runtime, Stop, Str, Value};

/// The surroundings of one run.
pub struct Host {
    pub console: Console,
    /// How much native stack the run may use, from where the [`Runtime`] is made. The thread
    /// needs about 256 KiB more, for what runs between two checks.
    pub stack_bytes: usize,
    /// Is told of each file before the program uses it.
    pub on_file_use: FileListener,
    pub permissions: Permissions,
    pub functions: Option<HostFunctions>,
    pub builtins: &'static BuiltinCode,
}

pub type FileListener = Box<dyn Fn(&Path, FileUse)>;

/// Calls the embedding program's function of that number. Its result must be new, and hold only plain values,
/// arrays and maps.
pub type HostFunctions = Rc<dyn Fn(&mut Runtime, usize, &[Value]) -> Outcome>;

impl Host {
    /// One that allows everything.
    pub fn with_builtins(builtins: &'static BuiltinCode) -> Host {
        Host {
            console: Console::default(),
            stack_bytes: 1 << 20,
            on_file_use: Box::new(|_, _| {}),
            permissions: Permissions::ALL,
            functions: None,
            builtins,
        }
    }
}

impl Default for Host {
    fn default() -> Host {
        Host::with_builtins(&WHOLE_LIBRARY)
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
        if self.host.console.buffer.add_line(text) {
            return self.end_print();
        }
        self.flush()?;
        if !self.host.console.buffer.add_line(text) {
            // A line longer than the buffer goes straight out, and only its ending waits.
            self.write_past_buffer(text.as_bytes())?;
            self.host.console.buffer.add_line("");
        }
        self.end_print()
    }

    /// Writes the bytes to standard output.
    pub(crate) fn print(&mut self, bytes: &[u8]) -> Outcome<()> {
        if !self.host.console.buffer.add(bytes) {
            self.flush()?;
            if !self.host.console.buffer.add(bytes) {
                self.write_past_buffer(bytes)?;
            }
        }
        self.end_print()
    }

    fn write_past_buffer(&mut self, bytes: &[u8]) -> Outcome<()> {
        let stdout = &mut self.host.console.stdout;
        let written = stdout.write_all(bytes).and_then(|()| stdout.flush());
        written.map_err(|error| self.stop(Stop::Output(error)))
    }

    #[inline]
    fn end_print(&mut self) -> Outcome<()> {
        if self.host.console.line_buffered { self.flush() } else { Ok(()) }
    }

    /// Call this at the end of a run, after `take_stop` if it failed, to learn whether the output
    /// arrived. Dropping the runtime flushes too, but cannot report.
    pub fn flush(&mut self) -> Outcome<()> {
        // Whoever reads "done" may look at the files next.
        self.writers.flush_all();
        let Console { buffer, stdout, .. } = &mut self.host.console;
        buffer.drain_into(stdout).map_err(|error| self.stop(Stop::Output(error)))
    }

    /// As [`Runtime::flush`], and quick if nothing is waiting. It raises an error if a write to a file has been lost.
    #[inline]
    pub fn flush_pending(&mut self) -> Outcome<()> {
        if !self.writers.is_empty() {
            self.settle_files()?;
        }
        if self.host.console.buffer.is_empty() { Ok(()) } else { self.flush() }
    }

    pub(crate) fn print_error_line(&mut self, prefix: &str, text: &Str) -> Outcome<()> {
        let mut line = Str::new(prefix)?;
        line.append_all([text, &Str::from_char('\n')].into_iter())?;
        self.print_error(line.text().as_bytes())
    }

    /// Writes the bytes to standard error, after all that has been printed.
    pub(crate) fn print_error(&mut self, bytes: &[u8]) -> Outcome<()> {
        self.flush()?;
        let stderr = &mut self.host.console.stderr;
        // A broken standard error leaves nowhere to complain, and is no reason to stop.
        _ = stderr.write_all(bytes).and_then(|()| stderr.flush());
        Ok(())
    }
}
