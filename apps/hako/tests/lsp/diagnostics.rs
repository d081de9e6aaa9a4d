//! Diagnostics as buffers and files change.

use serde_json::json;

use crate::editor::{Editor, LIBRARY, UTIL, dressed};

#[test]
fn follow_each_edit() {
    let mut editor = Editor::sample();
    assert_eq!(
        editor.replace("main.hako", "Square(total)", "Square(\"😀\" + totl)"),
        ["main.hako:4 [totl] `totl` is not declared\nhelp: did you mean `total`?"]
    );
    assert_eq!(editor.replace("main.hako", "\"😀\" + totl", "\r\n1"), [""; 0]);
}

#[test]
fn a_buffer_wins_over_the_disk_until_it_is_closed() {
    let mut editor = Editor::sample();
    editor.open(UTIL, &LIBRARY.replace("clamp", "zzz"));
    let found = editor.diagnostics("main.hako", |params| params["diagnostics"] != json!([]));
    assert_eq!(found, ["main.hako:3 [clamp] `Util` has no method `clamp`"]);

    let (uri, main) = (editor.uri(UTIL), editor.uri("main.hako"));
    std::fs::write(editor.path(UTIL), dressed(&LIBRARY.replace("helper", "aide"))).unwrap();
    editor.client.notify("workspace/didChangeWatchedFiles", json!({"changes": [{"uri": uri, "type": 2}]}));
    assert_eq!(editor.replace("main.hako", "7", "8"), found);

    editor.client.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    assert_eq!(editor.client.diagnostics(&main, |_| true)[0]["message"], "there is no function `helper`");
}

#[test]
fn a_closed_file_has_them_until_it_is_deleted() {
    let mut editor = Editor::with(&[("main.hako", "print(1)")]);
    let changes = json!({"changes": [{"uri": editor.uri("new.hako"), "type": 1}]});
    std::fs::write(editor.path("new.hako"), "\u{feff}nope()").unwrap();
    editor.client.notify("workspace/didChangeWatchedFiles", changes.clone());
    let found = editor.client.diagnostics(&editor.uri("new.hako"), |_| true);
    assert_eq!(found[0]["range"]["end"], json!({"line": 0, "character": 4}));

    std::fs::remove_file(editor.path("new.hako")).unwrap();
    editor.client.notify("workspace/didChangeWatchedFiles", changes);
    assert_eq!(editor.diagnostics("new.hako", |_| true), [""; 0]);
}

#[test]
fn a_buffer_that_was_never_saved_can_be_imported() {
    let mut editor = Editor::with(&[("lib/main.hako", "using \"../new.hako\"\nfresh()")]);
    assert!(
        editor.diagnostics("lib/main.hako", |params| params["version"] == 0)[0]
            .contains("cannot find the file")
    );
    editor.open("new.hako", "function fresh() {}");
    assert_eq!(editor.diagnostics("lib/main.hako", |_| true), [""; 0]);
}

#[test]
fn a_document_outside_every_folder_has_them() {
    let mut editor = Editor::sample();
    editor.client.open("untitled:Untitled-1", "nope()");
    assert_eq!(editor.client.diagnostics("untitled:Untitled-1", |_| true)[0]["severity"], 1);
}
