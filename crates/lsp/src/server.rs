//! The main loop: the order of work, cancellation, and the life cycle.

use std::collections::VecDeque;
use std::io;
use std::sync::atomic::Ordering;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use gen_lsp_types::{LspNotificationMethod as NotificationMethod, LspRequestMethod as RequestMethod, Uri};
use hako_project::{Disk, Interrupted};
use hako_queries::InternalError;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use serde_json::{Value, json};

use crate::capabilities::Client;
use crate::diagnostics::Published;
use crate::documents::Documents;
use crate::notifications;
use crate::requests::{Failure, Requests};
use crate::transport::{self, complain, send};

/// How often a server that has nothing to do looks for changes on the disk, which may change diagnostics.
const IDLE_CHECK: Duration = Duration::from_millis(500);

/// Serves until the editor says `exit` or closes the input, and gives the exit status. It needs a thread with
/// a large stack.
pub fn serve(disk: Disk) -> io::Result<u8> {
    let mut server = Server {
        documents: Documents::new(disk),
        published: Published::default(),
        queue: VecDeque::new(),
        phase: Phase::Starting,
        client: Client::default(),
        diagnosed_revision: None,
        last_request: 0,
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
    client: Client,
    /// The workspace's revision when diagnostics were last sent.
    diagnosed_revision: Option<u64>,
    /// The id of the last request to the editor.
    last_request: i32,
}

impl Server {
    fn run(&mut self) -> io::Result<()> {
        let interrupt = self.documents.workspace.db().interrupt().clone();
        let incoming = transport::listen(interrupt.clone());
        loop {
            interrupt.store(false, Ordering::Relaxed);
            self.queue.extend(incoming.try_iter());
            match self.queue.pop_front() {
                Some(Message::Notification(Notification { method, params })) => {
                    match method.as_str().into() {
                        NotificationMethod::Exit => return Ok(()),
                        method => self.notification(method, params)?,
                    }
                }
                Some(Message::Request(request)) => self.request(request)?,
                Some(Message::Response(_)) => {}
                None if self.needs_diagnostics() => self.diagnose()?,
                None => match incoming.recv_timeout(IDLE_CHECK) {
                    Ok(message) => self.queue.push_back(message),
                    Err(RecvTimeoutError::Timeout) => self.documents.workspace.follow_disk(),
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                },
            }
        }
    }

    fn needs_diagnostics(&self) -> bool {
        self.phase == Phase::Running && self.diagnosed_revision != Some(self.documents.workspace.revision())
    }

    fn diagnose(&mut self) -> io::Result<()> {
        let workspace = &mut self.documents.workspace;
        workspace.follow_disk();
        let compiled = InternalError::catch(|| workspace.compile());
        if let Ok(Err(Interrupted)) = compiled {
            return Ok(());
        }
        self.diagnosed_revision = Some(workspace.revision());
        if let Err(error) = compiled {
            return complain(error.to_string());
        }
        self.published.update(&self.documents, &self.client)?;
        // An editor asks again for the hints of a document that it has changed, but those of others may change too.
        let has_unchanged_document = self.documents.all_open().any(|(_, document)| document.is_diagnosed);
        if self.client.refreshes_hints && has_unchanged_document {
            self.ask(RequestMethod::WorkspaceInlayHintRefresh, ())?;
        }
        self.documents.mark_diagnosed();

        // A second document of one file, with a text of its own, needs a compile of its own.
        let waiting = self.documents.all_open().find(|(_, document)| !document.is_diagnosed);
        if let Some(uri) = waiting.map(|(_, document)| document.uri.clone()) {
            self.documents.activate(&uri);
        }
        Ok(())
    }

    /// Sends the editor a request, whose answer is not needed.
    fn ask(&mut self, method: RequestMethod<'_>, params: impl serde::Serialize) -> io::Result<()> {
        self.last_request += 1;
        send(Request::new(self.last_request.into(), method.as_str().to_owned(), params))
    }

    fn notification(&mut self, method: NotificationMethod<'_>, params: Value) -> io::Result<()> {
        if self.phase != Phase::Running {
            return Ok(());
        }
        if method == NotificationMethod::Initialized
            && let Some(watchers) = self.client.file_watchers()
        {
            return self.ask(RequestMethod::ClientRegisterCapability, watchers);
        }
        match InternalError::catch(|| notifications::handle(&mut self.documents, method, params)) {
            Ok(Ok(())) => Ok(()),
            Ok(Err(error)) => complain(format!("`{}` was ignored: {error}", method.as_str())),
            Err(error) => complain(error.to_string()),
        }
    }

    /// A request is answered from the text as it was when the editor sent it, even if a change is already
    /// waiting. The protocol leaves it to the editor to cancel a request whose answer it has no use for.
    fn request(&mut self, request: Request) -> io::Result<()> {
        let refusal = |code, message: &str| Err(Failure::Error(code, message.to_owned()));
        let result = match (self.phase, request.method.as_str().into()) {
            (Phase::Starting, RequestMethod::Initialize) => Ok(self.initialize(&request.params)),
            (Phase::Starting, _) => {
                refusal(ErrorCode::ServerNotInitialized, "`initialize` has to come first")
            }
            (Phase::ShutDown, _) => refusal(ErrorCode::InvalidRequest, "the server has been shut down"),
            (_, RequestMethod::Initialize) => {
                refusal(ErrorCode::InvalidRequest, "the server is already initialised")
            }
            (_, RequestMethod::Shutdown) => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            _ if self.is_cancelled(&request.id) => {
                refusal(ErrorCode::RequestCanceled, "the request was cancelled")
            }
            _ => InternalError::catch(|| self.answer(&request))
                .unwrap_or_else(|error| refusal(ErrorCode::InternalError, &error.to_string())),
        };
        match result {
            Ok(value) => send(Response { id: request.id, response_result: Ok(value) })?,
            Err(Failure::Error(code, message)) => send(Response::new_err(request.id, code as i32, message))?,
            Err(Failure::Interrupted) => self.queue.push_front(request.into()),
        }
        Ok(())
    }

    fn answer(&mut self, request: &Request) -> Result<Value, Failure> {
        self.documents.workspace.follow_disk();
        let mut requests = Requests { documents: &mut self.documents, client: &self.client };
        requests.handle(&request.method, request.params.clone())
    }

    fn initialize(&mut self, params: &Value) -> Value {
        // Some editors send only the root.
        let folders: Vec<&Value> = match params["workspaceFolders"].as_array() {
            Some(folders) if !folders.is_empty() => folders.iter().map(|folder| &folder["uri"]).collect(),
            _ => vec![&params["rootUri"]],
        };
        let folders: Vec<Uri> = folders.into_iter().filter_map(Value::as_str).map(Uri::from).collect();
        self.documents.change_folders(&folders, &[]);
        self.client = Client::new(&params["capabilities"]);
        self.phase = Phase::Running;
        json!(self.client.offer())
    }

    /// Whether a cancellation of the request is waiting in the queue.
    fn is_cancelled(&self, id: &RequestId) -> bool {
        let id = json!(id);
        self.queue.iter().any(|message| {
            matches!(message, Message::Notification(Notification { method, params })
                if method == NotificationMethod::CancelRequest.as_str() && params["id"] == id)
        })
    }
}
