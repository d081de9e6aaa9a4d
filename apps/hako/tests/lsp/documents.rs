//! The server's text of each open document stays the editor's.

use serde_json::{Value, json};

use crate::editor::{Editor, list};
use crate::protocol::send_raw;

fn format(editor: &mut Editor, uri: &str) -> Result<Value, String> {
    let params = json!({"textDocument": {"uri": uri}, "options": {"tabSize": 2, "insertSpaces": true}});
    editor.client.request("textDocument/formatting", params).map_err(|error| error.message)
}

fn formatted(editor: &mut Editor, uri: &str) -> Value {
    format(editor, uri).unwrap()[0]["newText"].take()
}

fn change_at(columns: [i32; 2], text: &str) -> Value {
    let [start, end] = columns.map(|column| json!({"line": 0, "character": column}));
    json!({"range": {"start": start, "end": end}, "text": text})
}

#[test]
fn one_file_under_two_uris_is_two_documents() {
    let mut editor = Editor::with(&[("main.hako", "print(0)"), ("real.hako", "print(0)")]);
    std::os::unix::fs::symlink(editor.path("real.hako"), editor.path("link.hako")).unwrap();
    let (real, link) = (editor.uri("real.hako"), editor.uri("link.hako"));
    editor.client.open(&real, "print( 1)");
    assert_eq!(format(&mut editor, &link), Ok(Value::Null));
    editor.client.open(&link, "nope( 2)");

    editor.client.change(&real, 1, change_at([7, 8], "11"));
    editor.client.change(&link, 1, change_at([6, 7], "22"));
    assert_eq!(list(&editor.client.diagnostics(&link, |params| params["version"] == 1)).len(), 1);
    assert_eq!(formatted(&mut editor, &real), "print(11)\n");
    assert_eq!(formatted(&mut editor, &link), "nope(22)\n");

    editor.client.notify("textDocument/didClose", json!({"textDocument": {"uri": link}}));
    editor.client.change(&real, 2, change_at([7, 9], "'unsaved'"));
    assert_eq!(editor.client.diagnostics(&real, |params| params["version"] == 2), json!([]));
    assert_eq!(formatted(&mut editor, &real), "print('unsaved')\n");
}

#[test]
fn half_a_surrogate_pair_keeps_its_place_and_survives_formatting() {
    let mut editor = Editor::sample();
    let uri = editor.uri("half.hako");
    editor.client.open(&uri, "print( '😀' )");
    // The emoji loses its second half. Then come a lone half, a whole pair, and text that looks like a half.
    editor.client.change(&uri, 1, change_at([9, 10], ""));
    let change =
        json!({"textDocument": {"uri": uri, "version": 2}, "contentChanges": [change_at([9, 9], "@")]});
    let message = json!({"method": "textDocument/didChange", "params": change}).to_string();
    send_raw(&mut editor, &[message.replace('@', r"\ud83d\ud83d\ude00\\ud83d")]);

    let edits = [change_at([0, 8], "print('"), change_at([10, 21], "😀\\ud83d')\n")];
    let expected = edits.map(|edit| json!({"range": edit["range"], "newText": edit["text"]}));
    assert_eq!(format(&mut editor, &uri), Ok(json!(expected)));
}

#[test]
fn nothing_is_edited_after_a_change_that_could_not_be_read() {
    let mut editor = Editor::sample();
    let uri = editor.uri("main.hako");
    editor.client.change(&uri, 1, change_at([-1, 0], "x"));
    assert!(format(&mut editor, &uri).unwrap_err().contains("could not be read"));
    editor.client.change(&uri, 2, json!({"text": "print( 1)"}));
    assert_eq!(formatted(&mut editor, &uri), "print(1)\n");
}

#[test]
fn a_uri_may_be_escaped_or_not() {
    let mut editor = Editor::with(&[("main.hako", ""), ("[id]/lib.hako", "function helper() {}")]);
    let raw = editor.uri("[id]/é|.hako");
    editor.client.open(&raw, "using \"lib.hako\"\nhelper( )");
    assert_eq!(editor.client.diagnostics(&raw, |_| true), json!([]));
    assert_eq!(formatted(&mut editor, &raw.replace('[', "%5B")), "using \"lib.hako\"\nhelper()\n");
}
