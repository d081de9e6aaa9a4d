//! Sources of bytes, and what has to be written before they are read.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use super::{Charset, Input, Writers};
use crate::{Console, Outcome, OutputBuffer, Runtime, Stop};

/// Reads little after a seek, and twice as much each time after that. A program that jumps about in a file
/// would otherwise pay for a full buffer at each jump.
pub(super) struct Ramping {
    file: Arc<File>,
    most_bytes: usize,
}

impl Ramping {
    const FIRST_BYTES: usize = 1 << 10;

    pub(super) fn new(file: Arc<File>) -> Ramping {
        Ramping { file, most_bytes: usize::MAX }
    }
}

impl Read for Ramping {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let length = target.len().min(self.most_bytes);
        self.most_bytes = self.most_bytes.saturating_mul(2);
        self.file.read(&mut target[..length])
    }
}

impl Seek for Ramping {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.most_bytes = Ramping::FIRST_BYTES;
        self.file.seek(to)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.file.stream_position()
    }
}

/// Reads a file without moving its position.
pub(super) struct FromStart<'a> {
    pub(super) file: &'a File,
    pub(super) offset: u64,
}

impl Read for FromStart<'_> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        self.file.read_at(target, self.offset).inspect(|&count| self.offset += count as u64)
    }
}

/// A source that calls `prepare` each time that its buffer is used up, before it asks the system for more.
pub(super) struct Refilling<'a, F> {
    pub(super) source: &'a mut dyn BufRead,
    /// How many bytes the source's buffer is known to hold.
    pub(super) buffered: &'a mut usize,
    pub(super) prepare: F,
}

impl<F: FnMut() -> io::Result<()>> Refilling<'_, F> {
    #[cold]
    fn refill(&mut self) -> io::Result<()> {
        (self.prepare)()?;
        loop {
            match self.source.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                filled => return filled.map(|bytes| *self.buffered = bytes.len()),
            }
        }
    }
}

impl<F: FnMut() -> io::Result<()>> BufRead for Refilling<'_, F> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if *self.buffered == 0 {
            self.refill()?;
            // At the end of a terminal's input, asking again would wait for more.
            if *self.buffered == 0 {
                return Ok(&[]);
            }
        }
        self.source.fill_buf()
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        *self.buffered -= count;
        self.source.consume(count);
    }
}

impl<F: FnMut() -> io::Result<()>> Read for Refilling<'_, F> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        if *self.buffered == 0 {
            (self.prepare)()?;
        }
        self.source.read(target).inspect(|&count| *self.buffered = self.buffered.saturating_sub(count))
    }
}

/// All that a run has written or printed, and that may still be in a buffer.
pub(super) struct PendingOutput<'a> {
    pub(super) writers: &'a mut Writers,
    pub(super) buffer: &'a mut OutputBuffer,
    pub(super) stdout: &'a mut dyn Write,
}

impl PendingOutput<'_> {
    /// Has `take` read from a pipe or a terminal. A question must be seen before its answer is awaited, so the
    /// output is flushed whenever the read could wait. That is once for each buffer of input, and not for each line.
    ///
    /// The outer error is a failure of standard output.
    #[inline]
    pub(super) fn flush_before_waiting<T>(
        self,
        source: &mut dyn BufRead,
        buffered: &mut usize,
        take: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> io::Result<io::Result<T>> {
        let mut output_failure = None;
        let prepare = || {
            self.writers.flush_all();
            if !self.buffer.is_empty() {
                output_failure = self.buffer.drain_into(self.stdout).err();
            }
            if output_failure.is_some() { Err(io::ErrorKind::Other.into()) } else { Ok(()) }
        };
        let taken = take(&mut Refilling { source, buffered, prepare });
        output_failure.map_or(Ok(taken), Err)
    }
}

/// How far a run has read its standard input. Every way to read that shares this.
#[derive(Default)]
pub(crate) struct StandardInput {
    input: Input,
    /// How many bytes the console's buffer is known to hold.
    buffered: usize,
}

impl StandardInput {
    /// Gives false if text has already been decoded in another way.
    pub(crate) fn set_charset(&mut self, charset: Charset) -> bool {
        self.input.set_charset(charset)
    }
}

impl Runtime {
    #[inline]
    pub(crate) fn read_standard_input<T>(
        &mut self,
        take: impl FnOnce(&mut Input, &mut dyn BufRead) -> io::Result<T>,
    ) -> Outcome<T> {
        // Other readers of the world need a path or a permit. This one is also reached through a stream.
        self.used_world = true;
        let Console { stdin, buffer, stdout, .. } = &mut self.host.console;
        let StandardInput { input, buffered } = &mut self.standard_input;
        let pending = PendingOutput { writers: &mut self.writers, buffer, stdout };
        match pending.flush_before_waiting(stdin, buffered, |source| take(input, source)) {
            Ok(taken) => taken.map_err(|cause| self.cannot("read standard input", cause)),
            Err(error) => Err(self.stop(Stop::Output(error))),
        }
    }
}
