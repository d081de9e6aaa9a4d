//! Standard input for runs that a save may stop.
//!
//! A read from the terminal cannot be interrupted, so one thread does the reading for all runs.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, Once, PoisonError};

enum Message {
    /// Empty at the end of the input.
    Line(io::Result<Vec<u8>>),
    Wake,
}

pub(super) struct SharedStdin(Arc<Lines>);

struct Lines {
    sender: SyncSender<Message>,
    receiver: Mutex<Receiver<Message>>,
    /// The thread starts with the first read, so a program that wants no input leaves the terminal alone.
    reading: Once,
}

impl SharedStdin {
    pub(super) fn new() -> SharedStdin {
        let (sender, receiver) = mpsc::sync_channel(1);
        SharedStdin(Arc::new(Lines { sender, receiver: Mutex::new(receiver), reading: Once::new() }))
    }

    pub(super) fn reader(&self, interrupt: Arc<AtomicBool>) -> impl BufRead + use<> {
        BufReader::new(Reader { lines: self.0.clone(), interrupt, line: Cursor::default() })
    }

    /// Makes a waiting reader look at its interrupt flag. If the channel is full, none is waiting.
    pub(super) fn wake(&self) {
        _ = self.0.sender.try_send(Message::Wake);
    }
}

impl Lines {
    fn next(&self) -> Message {
        self.reading.call_once(|| {
            let sender = self.sender.clone();
            std::thread::spawn(move || while sender.send(Message::Line(read_line())).is_ok() {});
        });
        self.receiver.lock().unwrap_or_else(PoisonError::into_inner).recv().expect("`self` holds a sender")
    }
}

fn read_line() -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    io::stdin().lock().read_until(b'\n', &mut line)?;
    Ok(line)
}

struct Reader {
    lines: Arc<Lines>,
    interrupt: Arc<AtomicBool>,
    line: Cursor<Vec<u8>>,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.line.fill_buf()?.is_empty() {
            if self.interrupt.load(Ordering::Relaxed) {
                return Err(io::Error::other("a save stopped the run"));
            }
            match self.lines.next() {
                Message::Line(Ok(line)) if line.is_empty() => return Ok(0),
                Message::Line(line) => self.line = Cursor::new(line?),
                Message::Wake => {}
            }
        }
        self.line.read(buffer)
    }
}
