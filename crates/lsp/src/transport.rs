//! Reading and writing messages.

use std::io::{self, BufWriter};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};

use lsp_server::{Message, Notification};
use lsp_types::notification::ShowMessage;
use lsp_types::{MessageType, ShowMessageParams};

/// Sets `interrupt` after each message. `lsp_server`'s own reader would stop at the first malformed one.
pub(crate) fn listen(interrupt: Arc<AtomicBool>) -> Receiver<Message> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        loop {
            match Message::read(&mut input) {
                Ok(Some(message)) => _ = sender.send(message),
                Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                    _ = complain(format!("a message was ignored: {error:.200}"))
                }
                Ok(None) | Err(_) => return,
            }
            interrupt.store(true, Ordering::Relaxed);
        }
    });
    receiver
}

pub(crate) fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut BufWriter::new(io::stdout().lock()))
}

pub(crate) fn notify<N: lsp_types::notification::Notification>(params: N::Params) -> io::Result<()> {
    send(Notification::new(N::METHOD.to_owned(), params))
}

/// Tells the user of a failure that no response can carry.
pub(crate) fn complain(message: String) -> io::Result<()> {
    notify::<ShowMessage>(ShowMessageParams { typ: MessageType::ERROR, message })
}
