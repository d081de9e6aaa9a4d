//! The main loop: the order of work, cancellation, and the life cycle.

use std::collections::VecDeque;
use std::io;
use std::sync::atomic::Ordering;

use hako_project::{Disk, Interrupted};
use hako_queries::InternalError;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{Cancel, DidChangeTextDocument, Exit, Initialized, Notification as _};
use lsp_types::request::{Initialize, RegisterCapability, Request as _, Shutdown};
use lsp_types::{InitializeParams, RegistrationParams};
use serde_json::{Value, json};

use crate::diagnostics::Published;
use crate::documents::Documents;
use crate::requests::{self, Failure};
use crate::transport::{self, complain, send};
use crate::{capabilities, notifications};

/// Serves until the editor says `exit` or closes the input, and gives the exit status. It needs a thread with
/// a large stack.
pub fn serve(disk: Disk) -> io::Result<u8> {
    let mut server = Server {
        documents: Documents::new(disk),
        published: Published::default(),
        queue: VecDeque::new(),
        phase: Phase::Starting,
        has_news: false,
        watchers: None,
    };
    let result = server.run();
    let status = if server.phase == Phase::ShutDown { 0 } else { 1 };
    // The process is about to end, and freeing a large database takes long.
    std::mem::forget(server);
    result.map(|()| status)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

struct Server {
    documents: Documents,
    published: Published,
    /// Received and not yet handled.
    queue: VecDeque<Message>,
    phase: Phase,
    /// Whether the diagnostics may be out of date.
    has_news: bool,
    /// To be registered once the editor has finished the handshake.
    watchers: Option<RegistrationParams>,
}

impl Server {
    fn run(&mut self) -> io::Result<()> {
        let interrupt = self.documents.workspace.db().interrupt().clone();
        let incoming = transport::listen(interrupt.clone());
        loop {
            interrupt.store(false, Ordering::Relaxed);
            self.queue.extend(incoming.try_iter());
            match self.queue.pop_front() {
                Some(Message::Notification(it)) if it.method == Exit::METHOD => return Ok(()),
                Some(Message::Notification(it)) => self.notification(it)?,
                Some(Message::Request(it)) => self.request(it)?,
                Some(Message::Response(_)) => {}
                None if self.has_news && self.phase == Phase::Running => self.diagnose()?,
                None => match incoming.recv() {
                    Ok(message) => self.queue.push_back(message),
                    Err(_) => return Ok(()),
                },
            }
        }
    }

    fn diagnose(&mut self) -> io::Result<()> {
        let compiled = InternalError::catch(|| self.documents.workspace.compile());
        self.has_news = matches!(compiled, Ok(Err(Interrupted)));
        match compiled {
            Ok(Ok(())) => self.published.update(&mut self.documents),
            Ok(Err(Interrupted)) => Ok(()),
            Err(error) => complain(error.to_string()),
        }
    }

    fn notification(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        if self.phase != Phase::Running {
            return Ok(());
        }
        if let Some(watchers) = self.watchers.take_if(|_| method == Initialized::METHOD) {
            return send(Request::new(0.into(), RegisterCapability::METHOD.to_owned(), watchers));
        }
        match InternalError::catch(|| notifications::handle(&mut self.documents, &method, params)) {
            Ok(Ok(is_news)) => {
                self.has_news |= is_news;
                Ok(())
            }
            Ok(Err(error)) => complain(format!("`{method}` was ignored: {error}")),
            Err(error) => complain(error.to_string()),
        }
    }

    fn request(&mut self, request: Request) -> io::Result<()> {
        let refusal = |code, message: &str| Err(Failure::Error(code, message.to_owned()));
        let result = match (self.phase, request.method.as_str()) {
            (Phase::Starting, Initialize::METHOD) => serde_json::from_value(request.params.clone())
                .map(|it| self.initialize(it))
                .map_err(Failure::from),
            (Phase::Starting, _) => {
                refusal(ErrorCode::ServerNotInitialized, "`initialize` has to come first")
            }
            (Phase::ShutDown, _) => refusal(ErrorCode::InvalidRequest, "the server has been shut down"),
            (_, Initialize::METHOD) => {
                refusal(ErrorCode::InvalidRequest, "the server is already initialised")
            }
            (_, Shutdown::METHOD) => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            _ if self.is_cancelled(&request.id) => {
                refusal(ErrorCode::RequestCanceled, "the request was cancelled")
            }
            _ if self.is_stale(&request) => refusal(ErrorCode::ContentModified, "the document has changed"),
            (_, method) => {
                InternalError::catch(|| requests::handle(&mut self.documents, method, request.params.clone()))
                    .unwrap_or_else(|error| refusal(ErrorCode::InternalError, &error.to_string()))
            }
        };
        match result {
            Ok(value) => send(Response { id: request.id, response_result: Ok(value) })?,
            Err(Failure::Error(code, message)) => send(Response::new_err(request.id, code as i32, message))?,
            Err(Failure::Interrupted) => self.queue.push_front(request.into()),
        }
        Ok(())
    }

    fn initialize(&mut self, params: InitializeParams) -> Value {
        #[expect(deprecated, reason = "some editors send only the root")]
        let folders: Vec<_> = match params.workspace_folders {
            Some(folders) => folders.into_iter().map(|folder| folder.uri).collect(),
            None => params.root_uri.into_iter().collect(),
        };
        self.documents.change_folders(&folders, &[]);
        self.watchers = capabilities::file_watchers(&params.capabilities);
        (self.phase, self.has_news) = (Phase::Running, true);
        json!(capabilities::offer())
    }

    fn is_cancelled(&self, id: &RequestId) -> bool {
        let id = json!(id);
        self.waiting(Cancel::METHOD).any(|params| params["id"] == id)
    }

    /// Whether the editor has already changed the document that the request is about.
    fn is_stale(&self, request: &Request) -> bool {
        let uri = &request.params["textDocument"]["uri"];
        uri.is_string()
            && self.waiting(DidChangeTextDocument::METHOD).any(|it| it["textDocument"]["uri"] == *uri)
    }

    /// The parameters of the queue's notifications of one kind.
    fn waiting(&self, method: &str) -> impl Iterator<Item = &Value> {
        self.queue.iter().filter_map(move |message| match message {
            Message::Notification(it) if it.method == method => Some(&it.params),
            _ => None,
        })
    }
}
