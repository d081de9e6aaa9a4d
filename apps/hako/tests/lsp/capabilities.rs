//! The server sends only what the editor has said that it understands.

use serde_json::{Value, json};

use crate::client::{Client, uri};
use crate::editor::list;

const PROGRAM: &str = "enum E { A }
// Does nothing.
function f(a, a) { local unused = E::A }
f()";

/// A server with `PROGRAM` open.
struct Session {
    client: Client,
    uri: String,
    offer: Value,
    _folder: tempfile::TempDir,
}

impl Session {
    fn new(capabilities: Value) -> Session {
        let folder = tempfile::tempdir().unwrap();
        let (mut client, offer) = Client::with_capabilities(folder.path(), capabilities);
        let uri = uri(&folder.path().join("main.hako"));
        client.open(&uri, PROGRAM);
        Session { client, uri, offer, _folder: folder }
    }

    fn ask(&mut self, method: &str, line: u32, character: u32) -> Value {
        let position = json!({"line": line, "character": character});
        let params = json!({"textDocument": {"uri": self.uri}, "position": position, "newName": "g"});
        self.client.request(&format!("textDocument/{method}"), params).unwrap()
    }

    /// How many diagnostics have related information, and how many have tags.
    fn diagnostic_extras(&mut self) -> [usize; 2] {
        let found = self.client.diagnostics(&self.uri, |_| true);
        ["relatedInformation", "tags"]
            .map(|extra| list(&found).iter().filter_map(|one| one.get(extra)).count())
    }
}

#[test]
fn an_editor_that_claims_nothing_gets_the_plainest_forms() {
    let mut session = Session::new(json!({}));
    assert_eq!(session.offer["renameProvider"], true);
    assert_eq!(session.offer.get("codeActionProvider"), None);
    assert_eq!(session.diagnostic_extras(), [0, 0]);
    assert_eq!(session.ask("signatureHelp", 3, 2)["signatures"][0]["parameters"][0]["label"], "a");
    let hover = json!({"kind": "plaintext", "value": "function f(a, a)\n\nDoes nothing."});
    assert_eq!(session.ask("hover", 3, 0)["contents"], hover);
    assert_eq!(session.ask("completion", 3, 1)["items"][0]["documentation"], "Does nothing.");
    assert_eq!(session.ask("completion", 2, 37)["items"][0]["kind"], 12);

    let variant = &session.ask("documentSymbol", 0, 0)[1];
    assert_eq!((&variant["containerName"], &variant["kind"]), (&json!("E"), &json!(14)));
    assert_eq!(variant["location"]["uri"], session.uri);
}

#[test]
fn an_editor_gets_what_it_claims() {
    let mut session = Session::new(json!({
        "workspace": {"workspaceEdit": {"documentChanges": true}},
        "textDocument": {
            "hover": {"contentFormat": ["plaintext", "markdown"]},
            "rename": {"prepareSupport": true},
            "publishDiagnostics": {"relatedInformation": true, "tagSupport": {"valueSet": [1, 2]}},
        },
    }));
    assert_eq!(session.offer["renameProvider"]["prepareProvider"], true);
    assert_eq!(session.diagnostic_extras(), [1, 1]);
    assert_eq!(session.ask("hover", 3, 0)["contents"]["kind"], "plaintext");
    let change = &session.ask("rename", 3, 0)["documentChanges"][0];
    assert_eq!(change["textDocument"], json!({"uri": session.uri, "version": 0}));
    assert_eq!(list(&change["edits"]).len(), 2);
}

#[test]
fn an_editor_with_a_limit_gets_the_largest_folds() {
    let mut session = Session::new(json!({"textDocument": {"foldingRange": {"rangeLimit": 1}}}));
    session.client.change(&session.uri, 1, json!({"text": "f(\n1\n)\nfunction f(a) {\n1\n2\n}"}));
    assert_eq!(session.ask("foldingRange", 0, 0), json!([{"startLine": 3, "endLine": 5}]));
}

#[test]
fn only_an_editor_that_can_is_asked_to_refresh_the_hints_of_other_documents() {
    for can_refresh in [true, false] {
        let mut session = Session::new(json!({"workspace": {"inlayHint": {"refreshSupport": can_refresh}}}));
        session.diagnostic_extras();
        let other = session.uri.replace("main.hako", "other.hako");
        session.client.open(&other, "print(1)");
        session.client.diagnostics(&other, |_| true);
        session.ask("hover", 0, 0);
        let was_asked = format!("{:?}", session.client.passed_over).contains("workspace/inlayHint/refresh");
        assert_eq!(was_asked, can_refresh);
    }
}
