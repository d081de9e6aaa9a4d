//! A running server, and the messages to and from it. The benchmark uses this too.

use std::io::{BufReader, BufWriter};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, Response, ResponseError};
use serde_json::{Value, json};

/// Only a test that is failing waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Client {
    pub(crate) server: Child,
    pub(crate) input: BufWriter<ChildStdin>,
    incoming: Receiver<Message>,
    /// What arrived while something else was awaited.
    pub(crate) passed_over: Vec<Message>,
    last_id: i32,
}

pub(crate) fn uri(path: &Path) -> String {
    format!("file://{}", path.display()).replace(' ', "%20")
}

impl Client {
    /// As an editor that can show everything.
    pub(crate) fn start(folder: &Path) -> Client {
        let all_kinds = json!({"valueSet": (1..=25).collect::<Vec<_>>()});
        let capabilities = json!({
            "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}},
            "textDocument": {
                "hover": {"contentFormat": ["markdown"]},
                "completion": {"completionItem": {"documentationFormat": ["markdown"]}, "completionItemKind": all_kinds},
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": true, "symbolKind": all_kinds},
                "publishDiagnostics": {"relatedInformation": true, "tagSupport": {"valueSet": [1]}},
                "signatureHelp": {"signatureInformation": {"parameterInformation": {"labelOffsetSupport": true}}},
                "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
                "rename": {"prepareSupport": true},
            },
        });
        Client::with_capabilities(folder, capabilities).0
    }

    /// Also gives the server's capabilities.
    pub(crate) fn with_capabilities(folder: &Path, capabilities: Value) -> (Client, Value) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hako"));
        command.arg("lsp").current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, incoming) = mpsc::channel();
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                _ = sender.send(message);
            }
        });
        let input = BufWriter::new(server.stdin.take().unwrap());
        let mut client = Client { server, input, incoming, passed_over: Vec::new(), last_id: 0 };
        let mut offer = client
            .request("initialize", json!({"rootUri": uri(folder), "capabilities": capabilities}))
            .unwrap();
        client.notify("initialized", json!({}));
        (client, offer["capabilities"].take())
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification { method: method.to_owned(), params }).write(&mut self.input).unwrap();
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Result<Value, ResponseError> {
        self.last_id += 1;
        let request = Request { id: self.last_id.into(), method: method.to_owned(), params };
        Message::from(request).write(&mut self.input).unwrap();
        self.response(self.last_id)
    }

    pub(crate) fn response(&mut self, id: i32) -> Result<Value, ResponseError> {
        match self.wait(|message| matches!(message, Message::Response(response) if response.id == id.into()))
        {
            Message::Response(Response { response_result, .. }) => response_result,
            _ => unreachable!(),
        }
    }

    /// The next diagnostics that arrive for a document and are `wanted`.
    pub(crate) fn diagnostics(&mut self, uri: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        match self.wait(
            |message| matches!(message, Message::Notification(sent) if sent.params["uri"] == uri && wanted(&sent.params)),
        ) {
            Message::Notification(mut notification) => notification.params["diagnostics"].take(),
            _ => unreachable!(),
        }
    }

    fn wait(&mut self, is_wanted: impl Fn(&Message) -> bool) -> Message {
        loop {
            match self.incoming.recv_timeout(PATIENCE) {
                Ok(message) if is_wanted(&message) => return message,
                Ok(message) => self.passed_over.push(message),
                Err(error) => panic!("{error}, after {:#?}", self.passed_over),
            }
        }
    }

    pub(crate) fn open(&mut self, uri: &str, text: &str) {
        let document = json!({"uri": uri, "languageId": "hako", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub(crate) fn change(&mut self, uri: &str, version: i32, change: Value) {
        let params = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]});
        self.notify("textDocument/didChange", params);
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
