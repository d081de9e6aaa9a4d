//! The editor, at the other end of two streams. Each message is a `Content-Length` header and a JSON object.

use std::cell::{Cell, RefCell};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

const MOST_HEADER_BYTES: u64 = 1 << 10;
const MOST_MESSAGE_BYTES: u64 = 16 << 20;

#[derive(Deserialize)]
pub(crate) struct Request {
    seq: i64,
    pub(crate) command: String,
    #[serde(default)]
    arguments: Json,
}

/// The body of a response, or why the request failed.
pub(crate) type Answer = Result<Json, String>;

impl Request {
    pub(crate) fn arguments<T: DeserializeOwned>(&self) -> Result<T, String> {
        let arguments = if self.arguments.is_null() { &json!({}) } else { &self.arguments };
        T::deserialize(arguments)
            .map_err(|error| format!("the arguments of `{}` do not fit: {error}", self.command))
    }

    pub(crate) fn is_disconnect(&self) -> bool {
        self.command == "disconnect"
    }
}

pub(crate) struct Client {
    inbox: Receiver<io::Result<Request>>,
    output: RefCell<Box<dyn Write>>,
    sent_count: Cell<u64>,
    /// Set once the editor has asked to disconnect or has gone. It stops the program.
    pub(crate) interrupt: Arc<AtomicBool>,
    /// The request to disconnect, which is answered last, or the error that broke the connection.
    ending: RefCell<Option<io::Result<Request>>>,
    /// The numbers that the editor gives the first line and the first column.
    pub(crate) first_line: Cell<u32>,
    pub(crate) first_column: Cell<u32>,
}

impl Client {
    /// Requests are read on a thread of their own, so that one can arrive while the program runs.
    pub(crate) fn connect(input: impl Read + Send + 'static, output: Box<dyn Write>) -> io::Result<Client> {
        let (sender, inbox) = mpsc::channel();
        let interrupt = Arc::new(AtomicBool::new(false));
        let reader_interrupt = interrupt.clone();
        thread::Builder::new().spawn(move || {
            let mut input = BufReader::new(input);
            while let Some(request) = read_request(&mut input).transpose() {
                let is_last = request.as_ref().map_or(true, Request::is_disconnect);
                if sender.send(request).is_err() || is_last {
                    break;
                }
            }
            reader_interrupt.store(true, Ordering::Relaxed);
        })?;
        Ok(Client {
            inbox,
            output: RefCell::new(output),
            sent_count: Cell::new(0),
            interrupt,
            ending: RefCell::default(),
            first_line: Cell::new(1),
            first_column: Cell::new(1),
        })
    }

    /// Waits for a request. `None` means that the editor has finished.
    pub(crate) fn next_request(&self) -> Option<Request> {
        if self.ending.borrow().is_some() {
            return None;
        }
        self.unless_last(self.inbox.recv().ok()?)
    }

    /// A request that has arrived already.
    pub(crate) fn waiting_request(&self) -> Option<Request> {
        match self.inbox.try_recv() {
            Ok(received) => self.unless_last(received),
            Err(TryRecvError::Empty | TryRecvError::Disconnected) => None,
        }
    }

    fn unless_last(&self, received: io::Result<Request>) -> Option<Request> {
        match received {
            Ok(request) if !request.is_disconnect() => Some(request),
            last => {
                self.end_with(last);
                None
            }
        }
    }

    fn end_with(&self, ending: io::Result<Request>) {
        self.ending.borrow_mut().get_or_insert(ending);
        self.interrupt.store(true, Ordering::Relaxed);
    }

    /// Call this when the program has ended, since an editor may kill the process as soon as it has the answer.
    pub(crate) fn disconnect(&self) -> io::Result<()> {
        if let Some(request) = self.ending.take().transpose()? {
            self.respond(&request, Ok(json!({})));
        }
        Ok(())
    }

    pub(crate) fn respond(&self, request: &Request, answer: Answer) {
        let mut response = json!({
            "type": "response",
            "request_seq": request.seq,
            "command": request.command,
            "success": answer.is_ok(),
        });
        match answer {
            Ok(body) => response["body"] = body,
            Err(reason) => {
                // `format` is a template, so the text goes in as a variable and its braces stay braces.
                let error = json!({
                    "id": 1,
                    "format": "{reason}",
                    "variables": { "reason": reason },
                    "showUser": request.command == "launch",
                });
                response["body"] = json!({ "error": error });
                response["message"] = reason.into();
            }
        }
        self.send(response);
    }

    pub(crate) fn event(&self, name: &str, body: Json) {
        self.send(json!({ "type": "event", "event": name, "body": body }));
    }

    /// `category` is `stdout`, `stderr`, or `console` for the debugger's own words.
    pub(crate) fn show(&self, category: &str, text: &str) {
        self.event("output", json!({ "category": category, "output": text }));
    }

    fn send(&self, mut message: Json) {
        self.sent_count.update(|count| count + 1);
        message["seq"] = self.sent_count.get().into();
        let text = message.to_string();
        let framed = format!("Content-Length: {}\r\n\r\n{text}", text.len());
        let mut output = self.output.borrow_mut();
        if let Err(error) = output.write_all(framed.as_bytes()).and_then(|()| output.flush()) {
            self.end_with(Err(error));
        }
    }
}

/// One of the program's output streams, as events of a category.
pub(crate) struct ProgramOutput(pub(crate) Rc<Client>, pub(crate) &'static str);

impl Write for ProgramOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let ProgramOutput(client, category) = self;
        client.show(category, &String::from_utf8_lossy(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// `None` at the end of the input.
fn read_request(input: &mut impl BufRead) -> io::Result<Option<Request>> {
    let invalid = |problem: String| io::Error::new(io::ErrorKind::InvalidData, problem);
    let mut length = None;
    loop {
        let mut header = String::new();
        if input.by_ref().take(MOST_HEADER_BYTES).read_line(&mut header)? == 0 {
            return Ok(None);
        }
        match header.trim_end().split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("Content-Length") => {
                length = value.trim().parse::<u64>().ok();
            }
            Some(_) => {}
            None if header.trim_end().is_empty() => break,
            None => return Err(invalid(format!("{:?} is not a header", header.trim_end()))),
        }
    }
    let length = length.ok_or_else(|| invalid("a message has no valid Content-Length".to_owned()))?;
    if length > MOST_MESSAGE_BYTES {
        return Err(invalid(format!(
            "a message is larger than the limit of {} MiB",
            MOST_MESSAGE_BYTES >> 20
        )));
    }
    let mut content = vec![0; length as usize];
    input.read_exact(&mut content)?;
    serde_json::from_slice(&content)
        .map(Some)
        .map_err(|error| invalid(format!("a message is no request: {error}")))
}
