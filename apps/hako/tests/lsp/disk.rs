//! Changes on the disk of which the editor says nothing.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::editor::{Editor, LIBRARY, MAIN, UTIL, dressed, list};
use crate::rename::renamed;

/// Gives an editor whose server has read everything.
fn settled(files: &[(&str, &str)]) -> Editor {
    let mut editor = Editor::with(files);
    symbols(&mut editor, "");
    editor
}

fn save(editor: &mut Editor, name: &str, text: &str) {
    fs::create_dir_all(editor.path(name).parent().unwrap()).unwrap();
    fs::write(editor.path(name), dressed(text)).unwrap();
    editor.texts.insert(name.to_owned(), dressed(text));
}

/// The URIs of the files that declare something of this name.
fn symbols(editor: &mut Editor, name: &str) -> Vec<String> {
    let found = editor.client.request("workspace/symbol", json!({"query": name})).unwrap();
    list(&found).iter().map(|symbol| symbol["location"]["uri"].as_str().unwrap().to_owned()).collect()
}

fn definition_of_helper(editor: &mut Editor) -> Value {
    editor.ask("definition", "main.hako: |helper", json!({})).unwrap()
}

#[test]
fn answers_rest_on_what_a_closed_file_holds_now() {
    let mut editor = settled(&[("main.hako", MAIN), (UTIL, LIBRARY)]);
    let pulled = format!("global total = 0\n{LIBRARY}");
    save(&mut editor, UTIL, &pulled);
    let found = definition_of_helper(&mut editor);
    assert_eq!(editor.location(&found[0]), "lib/the util.hako:18 [helper]");

    let pulled = format!("global more = 0\n{pulled}");
    save(&mut editor, UTIL, &pulled);
    let expected = [MAIN, &pulled].map(|text| dressed(&text.replace("helper(", "aide(")));
    assert_eq!(renamed(&mut editor, "main.hako: |helper", "aide"), Ok(expected));
}

#[test]
fn files_and_folders_come_move_and_go() {
    let mut editor = settled(&[("main.hako", "print(1)")]);
    save(&mut editor, "a/b/new.hako", "function fresh() {}");
    assert_eq!(symbols(&mut editor, "fresh"), [editor.uri("a/b/new.hako")]);

    fs::rename(editor.path("a"), editor.path("c")).unwrap();
    assert_eq!(symbols(&mut editor, "fresh"), [editor.uri("c/b/new.hako")]);
    save(&mut editor, "c/b/new.hako", "function moved() {}");
    assert_eq!(symbols(&mut editor, "moved"), [editor.uri("c/b/new.hako")]);

    // The same paths, in new directories.
    fs::remove_dir_all(editor.path("c")).unwrap();
    save(&mut editor, "c/b/new.hako", "function again() {}");
    assert_eq!(symbols(&mut editor, "again"), [editor.uri("c/b/new.hako")]);
    fs::remove_file(editor.path("c/b/new.hako")).unwrap();
    assert_eq!(symbols(&mut editor, "again"), [""; 0]);
}

#[test]
fn imports_are_followed_out_of_the_folder_and_through_links() {
    let outside = tempfile::tempdir().unwrap();
    let [first, second, current] = ["first", "second", "current"].map(|name| outside.path().join(name));
    for (directory, blank_lines) in [(&first, 1), (&second, 2)] {
        fs::create_dir(directory).unwrap();
        fs::write(directory.join("x.hako"), "\n".repeat(blank_lines) + "function helper() {}").unwrap();
    }
    let mut editor = settled(&[("main.hako", "using \"lib/x.hako\"\nhelper()")]);
    let line = |editor: &mut Editor| definition_of_helper(editor)[0]["range"]["start"]["line"].as_u64();

    symlink(&current, editor.path("lib")).unwrap();
    assert_eq!(line(&mut editor), None);
    symlink(&first, &current).unwrap();
    assert_eq!(line(&mut editor), Some(1));
    fs::remove_file(&current).unwrap();
    symlink(&second, &current).unwrap();
    assert_eq!(line(&mut editor), Some(2));

    let hard_link = outside.path().join("hard link");
    fs::remove_file(second.join("x.hako")).unwrap();
    fs::write(&hard_link, "function helper() {}").unwrap();
    fs::hard_link(&hard_link, second.join("x.hako")).unwrap();
    assert_eq!(line(&mut editor), Some(0));
    fs::write(&hard_link, "\n\n\nfunction helper() {}").unwrap();
    assert_eq!(line(&mut editor), Some(3));
}

#[test]
fn diagnostics_follow_the_disk_with_or_without_an_edit() {
    let mut editor = settled(&[("main.hako", MAIN), (UTIL, LIBRARY)]);
    save(&mut editor, UTIL, &LIBRARY.replace("clamp", "zzz"));
    assert_eq!(editor.replace("main.hako", "7", "8"), ["main.hako:3 [clamp] `Util` has no method `clamp`"]);
    save(&mut editor, UTIL, LIBRARY);
    editor.diagnostics("main.hako", |params| params["diagnostics"] == json!([]));
}

#[test]
fn a_change_among_more_than_the_kernel_can_queue_is_not_lost() {
    use std::io::Write;
    let mut editor = settled(&[("main.hako", "print(1)")]);
    // Two files in turn, since the kernel merges an event with an equal one before it.
    let mut logs = ["a.log", "b.log"].map(|name| fs::File::create(editor.path(name)).unwrap());
    for round in 0..20_000 {
        logs[round % 2].write_all(b".").unwrap();
    }
    save(&mut editor, "new.hako", "function fresh() {}");
    assert_eq!(symbols(&mut editor, "fresh"), [editor.uri("new.hako")]);
}
