//! Reading and writing messages.

use std::io::{self, BufRead, BufWriter, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, LazyLock};

use gen_lsp_types::{MessageType, ShowMessageNotification, ShowMessageParams};
use lsp_server::{Message, Notification};
use regex::bytes::{Captures, Regex};

use crate::edits::PLACEHOLDER;

/// Reads standard input on a thread of its own, and sets `interrupt` after each message.
///
/// `lsp_server` has a reader too, but it refuses a message that holds half of a surrogate pair. Were that a
/// change, the server's text would differ from the editor's from then on.
pub(crate) fn listen(interrupt: Arc<AtomicBool>) -> Receiver<Message> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(body) = read_body(&mut input) {
            match serde_json::from_str(&String::from_utf8_lossy(&without_lone_surrogates(&body))) {
                Ok(message) => _ = sender.send(message),
                Err(error) => _ = complain(format!("a message was ignored: {error}")),
            }
            interrupt.store(true, Ordering::Relaxed);
        }
    });
    receiver
}

/// Reads the headers, up to an empty line, and then as many bytes as they announce. `None` ends the input.
fn read_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = 0;
    loop {
        let header = input.split(b'\n').next()?.ok()?;
        let header = String::from_utf8_lossy(&header).to_ascii_lowercase();
        if let Some(value) = header.strip_prefix("content-length:") {
            length = value.trim().parse().unwrap_or(0);
        } else if header.trim().is_empty() {
            break;
        }
    }
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    Some(body)
}

fn without_lone_surrogates(json: &[u8]) -> std::borrow::Cow<'_, [u8]> {
    static SURROGATE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x-u)
            ( \\\\                                            # kept: a backslash, which starts no escape
            | \\u [dD][89abAB]..  \\u [dD][c-fC-F]..          # kept: a whole pair
            )
            | \\u [dD][89a-fA-F]..                            # half a pair, as an escape
            | \xED [\xA0-\xBF] [\x80-\xBF]                    # half a pair, encoded as if it were a character
        ";
        Regex::new(pattern).expect("the pattern is valid")
    });
    SURROGATE.replace_all(json, |found: &Captures<'_>| {
        found.get(1).map_or(PLACEHOLDER.as_bytes(), |kept| kept.as_bytes()).to_vec()
    })
}

pub(crate) fn send(message: impl Into<Message>) -> io::Result<()> {
    message.into().write(&mut BufWriter::new(io::stdout().lock()))
}

pub(crate) fn notify<N: gen_lsp_types::Notification>(params: N::Params) -> io::Result<()> {
    send(Notification::new(N::METHOD.as_str().to_owned(), params))
}

/// Tells the user of a failure that no response can carry.
pub(crate) fn complain(message: String) -> io::Result<()> {
    notify::<ShowMessageNotification>(ShowMessageParams { kind: MessageType::Error, message })
}
