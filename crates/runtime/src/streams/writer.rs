//! Buffered writing that a program cannot tell from unbuffered.
//!
//! A system call for each line is slow, but a buffer invites lost and reordered writes. So the runtime knows
//! all of a run's writers, and flushes them whenever the difference could show: before the program uses a path,
//! reads the same file, waits for input, sleeps, runs another program or has its printing appear, and when it
//! ends.
//!
//! Such a flush has no `write` to fail. Its writer keeps the failure for the next call that can raise it.

use std::cell::RefCell;
use std::fs::{File, Metadata};
use std::io::{self, IsTerminal, Write};
use std::os::unix::fs::MetadataExt;
use std::rc::Rc;
use std::sync::Arc;

use super::rescue;
use crate::{ErrorKind, Outcome, OutputBuffer, Runtime};

/// A device, and a file's number on it.
pub(super) type Identity = (u64, u64);

pub(super) fn identity(metadata: &Metadata) -> Identity {
    (metadata.dev(), metadata.ino())
}

pub(super) struct Writer {
    /// The path as the program gave it.
    name: String,
    identity: Identity,
    /// `None` once it is closed.
    file: Option<Arc<File>>,
    buffering: Buffering,
    unreported_failure: Option<io::Error>,
}

enum Buffering {
    /// The first write goes straight out. So a file that takes no bytes says so at once, and one that is
    /// written in one piece needs no buffer.
    NotYet,
    FromNextWrite,
    Into(OutputBuffer),
    /// For a terminal, and for a file with several writers, whose order must be kept.
    Never,
}

impl Writer {
    #[inline]
    pub(super) fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if let Buffering::Into(buffer) = &mut self.buffering
            && self.unreported_failure.is_none()
            && buffer.add(bytes)
        {
            return Ok(());
        }
        self.make_room_and_write(bytes)
    }

    #[inline(never)]
    fn make_room_and_write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.flush()?;
        let file = self.file.as_ref().expect("a stream lets go of the writer that it closes");
        if let Buffering::FromNextWrite = self.buffering {
            let buffer = OutputBuffer::default();
            let may_buffer = !file.is_terminal() && rescue::add_buffer(file, buffer.rescue());
            self.buffering = if may_buffer { Buffering::Into(buffer) } else { Buffering::Never };
        }
        if let Buffering::Into(buffer) = &mut self.buffering
            && buffer.add(bytes)
        {
            return Ok(());
        }
        (&**file).write_all(bytes)?;
        if let Buffering::NotYet = self.buffering {
            self.buffering = Buffering::FromNextWrite;
        }
        Ok(())
    }

    /// Also reports an earlier failure.
    pub(super) fn flush(&mut self) -> io::Result<()> {
        self.flush_quietly();
        self.unreported_failure.take().map_or(Ok(()), Err)
    }

    fn flush_quietly(&mut self) {
        if let (Buffering::Into(buffer), Some(file)) = (&mut self.buffering, &self.file)
            && !buffer.is_empty()
            && let Err(failure) = buffer.drain_into(&mut &**file)
        {
            self.unreported_failure = Some(failure);
        }
    }

    fn stop_buffering(&mut self) {
        self.flush_quietly();
        if let (Buffering::Into(_), Some(file)) = (&self.buffering, &self.file) {
            rescue::remove_buffer(file);
        }
        self.buffering = Buffering::Never;
    }

    pub(super) fn close_quietly(&mut self) {
        self.stop_buffering();
        self.file = None;
    }
}

/// The writers of a run that are open, or have a failure to report.
#[derive(Default)]
pub(crate) struct Writers(Vec<Rc<RefCell<Writer>>>);

impl Writers {
    pub(super) fn add(&mut self, name: String, file: Arc<File>, identity: Identity) -> Rc<RefCell<Writer>> {
        let mut buffering = Buffering::NotYet;
        for other in &self.0 {
            let mut other = other.borrow_mut();
            if other.identity == identity && other.file.is_some() {
                other.stop_buffering();
                buffering = Buffering::Never;
            }
        }
        let writer = Writer { name, identity, file: Some(file), buffering, unreported_failure: None };
        let writer = Rc::new(RefCell::new(writer));
        self.0.push(writer.clone());
        writer
    }

    pub(crate) fn flush_all(&mut self) {
        self.0.retain(|writer| {
            let mut writer = writer.borrow_mut();
            writer.flush_quietly();
            writer.file.is_some() || writer.unreported_failure.is_some()
        });
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn flush_those_of(&mut self, file: Identity) {
        for writer in self.0.iter().filter(|writer| writer.borrow().identity == file) {
            writer.borrow_mut().flush_quietly();
        }
    }
}

impl Runtime {
    /// Flushes every file, and raises an error if any write has failed without the program being told.
    ///
    /// Call this at the end of a run. Built-ins call it before they change a file or run a program, which
    /// might put a file that is only half written in the place of a good one.
    pub fn settle_files(&mut self) -> Outcome<()> {
        self.writers.flush_all();
        let take_failure = |writer: &Rc<RefCell<Writer>>| {
            let mut writer = writer.borrow_mut();
            let failure = writer.unreported_failure.take()?;
            Some(format!("cannot write {}: {failure}", writer.name))
        };
        let failures: Vec<_> = self.writers.0.iter().filter_map(take_failure).collect();
        if failures.is_empty() { Ok(()) } else { Err(self.raise(ErrorKind::IoError, failures.join("; "))) }
    }
}
