//! Cancellation, bad messages and the life cycle.

use std::io::Write;

use lsp_server::{ErrorCode, Message, ResponseError};
use serde_json::{Value, json};

use crate::editor::{Editor, LIBRARY, MAIN, UTIL, dressed, position};

fn code(result: Result<Value, ResponseError>) -> i32 {
    result.unwrap_err().code
}

pub(crate) fn send_raw(editor: &mut Editor, bodies: &[String]) {
    let framed: String =
        bodies.iter().map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len())).collect();
    editor.client.input.write_all(framed.as_bytes()).unwrap();
    editor.client.input.flush().unwrap();
}

#[test]
fn a_cancelled_request_is_dropped_and_one_before_a_change_is_answered() {
    let mut editor = Editor::sample();
    // The server cannot finish reading this pipe, and so stays busy, until the test writes to it.
    let pipe = editor.path("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let request = |id: i32, name: &str| {
        let params = json!({"textDocument": {"uri": editor.uri(name)}});
        json!({"id": id, "method": "textDocument/documentSymbol", "params": params}).to_string()
    };
    let change =
        json!({"textDocument": {"uri": editor.uri("main.hako"), "version": 1}, "contentChanges": []});
    let messages = [
        request(100, "pipe"),
        request(101, UTIL),
        request(102, "main.hako"),
        request(103, UTIL),
        json!({"method": "$/cancelRequest", "params": {"id": 101}}).to_string(),
        json!({"method": "textDocument/didChange", "params": change}).to_string(),
        // Once this is written, more than any pipe holds, all before it has been received.
        json!({"method": "$/padding", "params": " ".repeat(1 << 21)}).to_string(),
    ];
    send_raw(&mut editor, &messages);
    std::fs::write(pipe, "").unwrap();
    assert_eq!(code(editor.client.response(101)), ErrorCode::RequestCanceled as i32);
    assert_eq!(editor.client.response(102).unwrap()[0]["name"], "main");
    assert_eq!(editor.client.response(103).unwrap()[0]["name"], "Util");
}

#[test]
fn bad_messages_do_not_end_the_server() {
    let mut editor = Editor::sample();
    send_raw(&mut editor, &["{not json".to_owned(), "[]".to_owned()]);
    editor.client.notify("textDocument/didChange", json!(7));
    editor.client.change(&editor.uri("never opened.hako"), 1, json!({"text": ""}));
    assert_eq!(code(editor.client.request("no/such", json!({}))), ErrorCode::MethodNotFound as i32);
    assert_eq!(
        code(editor.client.request("textDocument/hover", json!([1]))),
        ErrorCode::InvalidParams as i32
    );
    for name in ["main.hako", "missing.hako", "lib"] {
        let far =
            json!({"textDocument": {"uri": editor.uri(name)}, "position": {"line": 900, "character": 900}});
        assert_eq!(editor.client.request("textDocument/hover", far).unwrap(), Value::Null);
    }
    let complaints = editor.client.passed_over.iter();
    assert_eq!(
        complaints
            .filter(|message| matches!(message, Message::Notification(sent) if sent.method == "window/showMessage"))
            .count(),
        3
    );
    assert_eq!(editor.replace("main.hako", "7", "8"), [""; 0]);
}

#[test]
fn every_prefix_of_a_file_can_be_asked_about() {
    let mut editor = Editor::sample();
    let (uri, text) = (editor.uri("main.hako"), dressed(&format!("{MAIN}{LIBRARY}")));
    for end in (0..text.len()).filter(|&end| text.is_char_boundary(end)) {
        editor.client.change(&uri, end as i32, json!({"text": text[..end]}));
        let params = json!({"textDocument": {"uri": uri}, "position": position(&text, end), "context": {"includeDeclaration": true, "triggerKind": 1}});
        for method in ["completion", "hover", "references", "semanticTokens/full"] {
            let result = editor.client.request(&format!("textDocument/{method}"), params.clone());
            assert!(result.is_ok(), "{method} after {:?}: {result:?}", &text[..end]);
        }
    }
}

#[test]
fn asks_for_file_events_and_exits_cleanly_only_after_a_shutdown() {
    for (shuts_down, status) in [(true, 0), (false, 1)] {
        let mut editor = Editor::sample();
        if shuts_down {
            editor.client.request("shutdown", Value::Null).unwrap();
            assert_eq!(
                code(editor.client.request("workspace/symbol", json!({}))),
                ErrorCode::InvalidRequest as i32
            );
            let mut earlier = editor.client.passed_over.iter();
            assert!(
                earlier
                    .any(|message| matches!(message, Message::Request(sent) if sent.method == "client/registerCapability"))
            );
        }
        editor.client.notify("exit", Value::Null);
        assert_eq!(editor.client.server.wait().unwrap().code(), Some(status));
    }
}

#[test]
fn takes_the_options_that_editors_pass() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_hako"));
    let output = command.args(["lsp", "--stdio", "--clientProcessId=1"]).output().unwrap();
    // The input ended without a `shutdown`.
    assert_eq!((output.status.code(), &*output.stderr), (Some(1), &b""[..]));
}
