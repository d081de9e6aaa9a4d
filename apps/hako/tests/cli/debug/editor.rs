//! An editor's end of the Debug Adapter Protocol.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::support::Sandbox;

/// Only so that a fault fails the test, and does not hang it.
const PATIENCE: Duration = Duration::from_secs(120);

pub(super) struct Editor<'s> {
    sandbox: &'s Sandbox,
    pub(super) adapter: Child,
    inbox: Receiver<Json>,
    sent_count: u64,
    received_count: u64,
    /// Those that came while a response was awaited, apart from output.
    events: VecDeque<Json>,
    /// All the output so far, each piece after its category.
    pub(super) output: String,
}

impl<'s> Editor<'s> {
    pub(super) fn start(sandbox: &'s Sandbox, initialize: Json) -> Editor<'s> {
        let mut adapter =
            sandbox.command("debug").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stream = BufReader::new(adapter.stdout.take().unwrap());
        let (sender, inbox) = mpsc::channel();
        thread::spawn(move || {
            let mut header = String::new();
            while stream.read_line(&mut header).unwrap() > 0 {
                let length: usize =
                    header.strip_prefix("Content-Length: ").unwrap().trim_end().parse().unwrap();
                let mut content = vec![0; 2 + length];
                stream.read_exact(&mut content).unwrap();
                _ = sender.send(serde_json::from_slice(content.strip_prefix(b"\r\n").unwrap()).unwrap());
                header.clear();
            }
        });
        let (events, output) = Default::default();
        let mut editor = Editor { sandbox, adapter, inbox, sent_count: 0, received_count: 0, events, output };
        assert_eq!(editor.ask("initialize", initialize)["supportsConfigurationDoneRequest"], true);
        editor
    }

    /// Launches `main.hako`, which then waits for `configurationDone`.
    pub(super) fn launch(sandbox: &'s Sandbox, mut arguments: Json) -> Editor<'s> {
        let mut editor = Editor::start(sandbox, json!({ "adapterID": "hako" }));
        arguments["program"] = json!(sandbox.path("main.hako"));
        editor.ask("launch", arguments);
        editor.event("initialized");
        editor
    }

    fn receive(&mut self) -> Json {
        loop {
            let message = self.inbox.recv_timeout(PATIENCE).unwrap();
            self.received_count += 1;
            assert_eq!(message["seq"], self.received_count);
            if message["event"] != "output" {
                return message;
            }
            self.output +=
                &format!("{}: {}", text(&message["body"]["category"]), text(&message["body"]["output"]));
        }
    }

    fn exchange(&mut self, command: &str, arguments: Json) -> Json {
        self.sent_count += 1;
        let request =
            json!({ "seq": self.sent_count, "type": "request", "command": command, "arguments": arguments });
        let request = request.to_string();
        write!(self.adapter.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{request}", request.len())
            .unwrap();
        loop {
            let message = self.receive();
            if message["type"] == "response" {
                assert_eq!(
                    (&message["request_seq"], text(&message["command"])),
                    (&json!(self.sent_count), command)
                );
                return message;
            }
            self.events.push_back(message);
        }
    }

    #[track_caller]
    pub(super) fn ask(&mut self, command: &str, arguments: Json) -> Json {
        let mut response = self.exchange(command, arguments);
        assert_eq!(response["success"], true, "{response}");
        response["body"].take()
    }

    #[track_caller]
    pub(super) fn refusal(&mut self, command: &str, arguments: Json) -> String {
        let response = self.exchange(command, arguments);
        assert_eq!(response["success"], false, "{response}");
        text(&response["message"]).to_owned()
    }

    /// The body of the next event, which must be this one.
    #[track_caller]
    pub(super) fn event(&mut self, name: &str) -> Json {
        let mut event = self.events.pop_front().unwrap_or_else(|| self.receive());
        assert_eq!(event["event"], name, "{event}\n{}", self.output);
        event["body"].take()
    }

    pub(super) fn set_breakpoints(&mut self, file: &str, breakpoints: Json) -> Json {
        let source = json!({ "path": self.sandbox.path(file) });
        self.ask("setBreakpoints", json!({ "source": source, "breakpoints": breakpoints }))["breakpoints"]
            .take()
    }

    /// Sends a request that makes the program stop. Gives the reason, and the calls from the innermost out.
    #[track_caller]
    pub(super) fn go(&mut self, command: &str) -> String {
        self.ask(command, json!({ "threadId": 1 }));
        let reason = self.event("stopped")["reason"].take();
        let describe = |frame: &Json| format!("{}:{}", text(&frame["name"]), frame["line"]);
        let calls: Vec<_> = self.frames().iter().map(describe).collect();
        format!("{} at {}", text(&reason), calls.join(" < "))
    }

    /// Lets the program run to its end, and gives its status.
    #[track_caller]
    pub(super) fn finish(&mut self) -> Json {
        self.ask("continue", json!({ "threadId": 1 }));
        let status = self.event("exited")["exitCode"].take();
        self.event("terminated");
        self.disconnect();
        status
    }

    pub(super) fn disconnect(&mut self) {
        self.ask("disconnect", Json::Null);
        assert!(self.adapter.wait().unwrap().success());
    }

    pub(super) fn frames(&mut self) -> Vec<Json> {
        self.ask("stackTrace", json!({ "threadId": 1 }))["stackFrames"].as_array().unwrap().clone()
    }

    /// The variables of a frame's scope. Both count from the innermost.
    pub(super) fn scope(&mut self, frame: usize, scope: usize) -> String {
        let frame = self.frames()[frame]["id"].take();
        let reference =
            self.ask("scopes", json!({ "frameId": frame }))["scopes"][scope]["variablesReference"].take();
        self.variables(json!({ "variablesReference": reference }))
    }

    pub(super) fn variables(&mut self, arguments: Json) -> String {
        let describe =
            |variable: &Json| format!("{} = {}", text(&variable["name"]), text(&variable["value"]));
        let body = self.ask("variables", arguments);
        body["variables"].as_array().unwrap().iter().map(describe).collect::<Vec<_>>().join("; ")
    }

    /// The result, or the reason why there is none.
    pub(super) fn evaluate(&mut self, frame: usize, expression: &str) -> String {
        let frame = self.frames()[frame]["id"].take();
        let response = self.exchange("evaluate", json!({ "expression": expression, "frameId": frame }));
        text(response.get("message").unwrap_or(&response["body"]["result"])).to_owned()
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        _ = self.adapter.kill();
        _ = self.adapter.wait();
    }
}

#[track_caller]
fn text(json: &Json) -> &str {
    json.as_str().unwrap()
}
