//! What a `FileBox` has open: a file or pipe, one of the standard streams, or nothing.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::mem;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use hako_base::FileUse;

use super::sources::{FromStart, PendingOutput, Ramping, Refilling};
use super::writer::{Identity, Writer, identity};
use super::{Charset, Input};
use crate::{Array, Console, Failure, Outcome, Runtime, Stop, Str};

const READ_BUFFER_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Stream {
    /// The path as the program gave it, which stays when the file is closed.
    name: Str,
    charset: Charset,
    /// Whether the next text that is written is the first, which a byte order mark may have to precede.
    is_blank: bool,
    target: Target,
}

#[derive(Default)]
enum Target {
    #[default]
    Closed,
    File(Box<OpenFile>),
    Standard(Standard),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Standard {
    Input,
    Output,
    Error,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Access {
    Read,
    Overwrite,
    Append,
    Update,
}

struct OpenFile {
    file: Arc<File>,
    /// `None` for a pipe or a device, whose reader may have to wait.
    identity: Option<Identity>,
    size_when_opened: u64,
    appends: bool,
    /// `None` if the file is not open for reading.
    reader: Option<BufReader<Ramping>>,
    input: Input,
    writer: Option<Rc<RefCell<Writer>>>,
    /// The path of a file that is open for update, until the first write tells the host that it changes.
    unchanged_path: Option<PathBuf>,
}

impl Drop for OpenFile {
    fn drop(&mut self) {
        if let Some(writer) = &self.writer {
            writer.borrow_mut().close_quietly();
        }
    }
}

impl OpenFile {
    /// Gives up what has been read ahead, so that the file's own position is the program's.
    fn unread(&mut self) -> io::Result<()> {
        self.input.check_in_step()?;
        match &mut self.reader {
            #[expect(clippy::seek_from_current, reason = "`stream_position` would keep the buffer")]
            Some(reader) if self.identity.is_some() && !reader.buffer().is_empty() => {
                reader.seek(SeekFrom::Current(0)).map(drop)
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn writer_for_change(&mut self, runtime: &Runtime) -> io::Result<&RefCell<Writer>> {
        if self.reader.is_some() && self.writer.is_some() {
            if let Some(path) = self.unchanged_path.take() {
                (runtime.host.on_file_use)(&path, FileUse::Write);
            }
            self.unread()?;
        }
        self.writer.as_deref().ok_or_else(|| not_open_for("writing"))
    }

    fn flush(&self) -> io::Result<()> {
        self.writer.as_ref().map_or(Ok(()), |writer| writer.borrow_mut().flush())
    }
}

fn not_open_for(purpose: &str) -> io::Error {
    io::Error::other(format!("it is not open for {purpose}"))
}

impl Stream {
    /// Nothing is open, but `name` is remembered.
    pub(crate) fn closed(name: Str) -> Stream {
        Stream { name, ..Stream::default() }
    }

    /// `path` is where `file` was opened, as the host has been told.
    pub(crate) fn of_file(
        runtime: &mut Runtime,
        name: Str,
        (file, path): (File, PathBuf),
        access: Access,
        charset: Charset,
    ) -> io::Result<Stream> {
        let (metadata, file) = (file.metadata()?, Arc::new(file));
        let reads = matches!(access, Access::Read | Access::Update) && !metadata.is_dir();
        let writes = access != Access::Read;
        // A small file needs no large buffer, unless it grows. The system's own files claim to be empty.
        let buffer_bytes = match metadata.len() {
            size @ 1.. if metadata.is_file() => (size as usize).clamp(4 << 10, READ_BUFFER_BYTES),
            _ => READ_BUFFER_BYTES,
        };
        let open = OpenFile {
            identity: metadata.is_file().then(|| identity(&metadata)),
            size_when_opened: metadata.len(),
            appends: access == Access::Append,
            reader: reads.then(|| BufReader::with_capacity(buffer_bytes, Ramping::new(file.clone()))),
            input: Input::new(charset),
            writer: writes.then(|| runtime.writers.add(name.to_string(), file.clone(), identity(&metadata))),
            unchanged_path: (access == Access::Update).then_some(path),
            file,
        };
        Ok(Stream { name, charset, is_blank: metadata.len() == 0, target: Target::File(Box::new(open)) })
    }

    pub(crate) fn standard(which: Standard, charset: Charset) -> Stream {
        let name = match which {
            Standard::Input => "standard input",
            Standard::Output => "standard output",
            Standard::Error => "standard error",
        };
        Stream { name: name.into(), charset, is_blank: true, target: Target::Standard(which) }
    }

    pub(crate) fn name(&self) -> &Str {
        &self.name
    }

    pub(crate) fn is_readable(&self) -> bool {
        match &self.target {
            Target::File(open) => open.reader.is_some(),
            Target::Standard(which) => *which == Standard::Input,
            Target::Closed => false,
        }
    }

    pub(crate) fn is_directory(&self) -> bool {
        matches!(&self.target, Target::File(open) if open.reader.is_none() && open.writer.is_none())
    }

    pub(crate) fn charset(&self) -> Charset {
        self.charset
    }

    pub(crate) fn appends_to_regular_file(&self) -> bool {
        matches!(&self.target, Target::File(open) if open.appends && open.identity.is_some())
    }

    /// Whether the file's last line lacks its ending. A file that is open for appending cannot be read, so the
    /// caller opens it again as `readable`.
    pub(crate) fn ends_within_line(&self, readable: &File) -> io::Result<bool> {
        let metadata = readable.metadata()?;
        let is_same_file =
            matches!(&self.target, Target::File(open) if open.identity == Some(identity(&metadata)));
        let (line_feed, carriage_return) = (self.charset.encode("\n")?, self.charset.encode("\r")?);
        match metadata.len().checked_sub(line_feed.len() as u64) {
            Some(offset) if is_same_file => {
                let mut last = vec![0; line_feed.len()];
                readable.read_exact_at(&mut last, offset)?;
                Ok(last[..] != line_feed[..] && last[..] != carriage_return[..])
            }
            _ => Ok(false),
        }
    }

    /// Raises the error for a failure to read, write or seek.
    #[cold]
    pub(crate) fn cannot(&self, runtime: &mut Runtime, verb: &str, cause: io::Error) -> Failure {
        let name = self.name.text();
        runtime.cannot(format_args!("{verb} {}", if name.is_empty() { "a FileBox" } else { &name }), cause)
    }

    /// Has `take` read from the current position.
    #[inline]
    pub(crate) fn read<T>(
        &mut self,
        runtime: &mut Runtime,
        take: impl FnOnce(&mut Input, &mut dyn BufRead) -> io::Result<T>,
    ) -> Outcome<T> {
        let result = match &mut self.target {
            Target::Standard(Standard::Input) => return runtime.read_standard_input(take),
            Target::File(open) => match (&mut open.reader, open.identity) {
                (Some(source), Some(file)) => {
                    let prepare = || {
                        runtime.writers.flush_those_of(file);
                        Ok(())
                    };
                    let buffered = &mut source.buffer().len();
                    take(&mut open.input, &mut Refilling { source, buffered, prepare })
                }
                (Some(source), None) => {
                    let Console { buffer, stdout, .. } = &mut runtime.host.console;
                    let buffered = &mut source.buffer().len();
                    let pending = PendingOutput { writers: &mut runtime.writers, buffer, stdout };
                    let result = pending
                        .flush_before_waiting(source, buffered, |source| take(&mut open.input, source));
                    result.map_err(|error| runtime.stop(Stop::Output(error)))?
                }
                (None, _) => Err(not_open_for("reading")),
            },
            _ => Err(not_open_for("reading")),
        };
        result.map_err(|cause| self.cannot(runtime, "read", cause))
    }

    pub(crate) fn whole_text(&mut self, runtime: &mut Runtime) -> Outcome<Str> {
        self.read_whole(runtime, |input, source, expected_bytes| input.rest(source, expected_bytes))
    }

    pub(crate) fn whole_bytes(&mut self, runtime: &mut Runtime) -> Outcome<Array> {
        self.read_whole(runtime, |input, source, expected_bytes| {
            input.bytes(source, usize::MAX, expected_bytes)
        })
    }

    /// Has `take` read a file from its start, and leaves the position where it was. A pipe has no position, and
    /// gives what is left in it. `take` is also told how many bytes to expect.
    fn read_whole<T>(
        &mut self,
        runtime: &mut Runtime,
        take: impl FnOnce(&mut Input, &mut dyn BufRead, u64) -> io::Result<T>,
    ) -> Outcome<T> {
        let (open, identity) = match &self.target {
            Target::File(open)
                if open.reader.is_some()
                    && let Some(identity) = open.identity =>
            {
                (open, identity)
            }
            _ => return self.read(runtime, |input, source| take(input, source, 0)),
        };
        runtime.writers.flush_those_of(identity);
        let capacity = open.reader.as_ref().map_or(READ_BUFFER_BYTES, BufReader::capacity);
        let mut source = BufReader::with_capacity(capacity, FromStart { file: &open.file, offset: 0 });
        take(&mut Input::new(self.charset), &mut source, open.size_when_opened)
            .map_err(|cause| self.cannot(runtime, "read", cause))
    }

    /// Gives the number of bytes that the text took.
    #[inline]
    pub(crate) fn write_text(&mut self, runtime: &mut Runtime, text: &str) -> Outcome<usize> {
        let bytes = self.charset.encode(text).map_err(|cause| self.cannot(runtime, "write", cause))?;
        if self.is_blank && !self.charset.mark().is_empty() {
            self.write(runtime, self.charset.mark())?;
        }
        self.write(runtime, &bytes).map(|()| bytes.len())
    }

    #[inline]
    pub(crate) fn write(&mut self, runtime: &mut Runtime, bytes: &[u8]) -> Outcome<()> {
        self.is_blank = false;
        let written = match &mut self.target {
            Target::File(open) => open.writer_for_change(runtime).and_then(|to| to.borrow_mut().write(bytes)),
            Target::Standard(Standard::Output) => return runtime.print(bytes),
            Target::Standard(Standard::Error) => return runtime.print_error(bytes),
            _ => Err(not_open_for("writing")),
        };
        written.map_err(|cause| self.cannot(runtime, "write", cause))
    }

    pub(crate) fn flush(&mut self, runtime: &mut Runtime) -> Outcome<()> {
        match &self.target {
            Target::File(open) => open.flush().map_err(|cause| self.cannot(runtime, "write", cause)),
            Target::Standard(Standard::Output) => runtime.flush(),
            _ => Ok(()),
        }
    }

    /// The stream is closed even if the flush fails.
    pub(crate) fn close(&mut self, runtime: &mut Runtime) -> Outcome<()> {
        let flushed = self.flush(runtime);
        drop(mem::take(&mut self.target));
        flushed
    }

    /// Flushes, and then does something that only a file can do.
    fn with_file<T>(
        &mut self,
        runtime: &mut Runtime,
        verb: &str,
        act: impl FnOnce(&mut OpenFile, &Runtime) -> io::Result<T>,
    ) -> Outcome<T> {
        self.flush(runtime)?;
        let result = match &mut self.target {
            Target::File(open) => {
                if let Some(file) = open.identity {
                    runtime.writers.flush_those_of(file);
                }
                act(open, runtime)
            }
            Target::Standard(_) => Err(io::Error::other("it is a stream, and no file")),
            Target::Closed => Err(io::Error::other("it is not open")),
        };
        result.map_err(|cause| self.cannot(runtime, verb, cause))
    }

    pub(crate) fn seek(&mut self, runtime: &mut Runtime, to: SeekFrom) -> Outcome<u64> {
        self.with_file(runtime, "seek in", |open, _| {
            if let SeekFrom::Current(_) = to {
                open.input.check_in_step()?;
            }
            let offset = match &mut open.reader {
                Some(reader) => reader.seek(to)?,
                None => open.file.seek(to)?,
            };
            open.input.restart_at(offset);
            Ok(offset)
        })
    }

    pub(crate) fn position(&mut self, runtime: &mut Runtime) -> Outcome<u64> {
        self.with_file(runtime, "tell the position in", |open, _| {
            open.input.check_in_step()?;
            match &mut open.reader {
                Some(reader) => reader.stream_position(),
                None => open.file.stream_position(),
            }
        })
    }

    pub(crate) fn size(&mut self, runtime: &mut Runtime) -> Outcome<u64> {
        self.with_file(runtime, "measure", |open, _| match open.identity {
            Some(_) => Ok(open.file.metadata()?.len()),
            None => Err(io::Error::other("it is no regular file")),
        })
    }

    pub(crate) fn truncate(&mut self, runtime: &mut Runtime, size: u64) -> Outcome<()> {
        self.with_file(runtime, "truncate", |open, runtime| {
            open.writer_for_change(runtime)?;
            open.file.set_len(size)
        })
    }

    pub(crate) fn sync(&mut self, runtime: &mut Runtime) -> Outcome<()> {
        self.with_file(runtime, "sync", |open, _| open.file.sync_all())
    }
}
