//! Renames, and the reasons for refusing them.

use serde_json::json;

use crate::editor::{Editor, LIBRARY, MAIN, UTIL, dressed};

/// Gives the texts of `main.hako` and the library afterwards.
pub(crate) fn renamed(editor: &mut Editor, place: &str, new: &str) -> Result<[String; 2], String> {
    let result = editor.ask("rename", place, json!({"newName": new})).map_err(|error| error.message)?;
    let texts = editor.edited(&result);
    Ok(["main.hako", UTIL].map(|name| texts[name].clone()))
}

#[test]
fn changes_every_use_in_every_file() {
    let mut editor = Editor::sample();
    for (place, old) in [
        ("main.hako: |total =", "total"),
        ("main.hako: |Util.clamp", "Util"),
        ("main.hako: Util.|clamp", "clamp"),
        ("main.hako: square.|area", "area"),
        ("main.hako: Token::|End", "End"),
        ("lib/the util.hako: box |Shape", "Shape"),
        ("lib/the util.hako: |size:", "size"),
    ] {
        let expected = [MAIN, LIBRARY].map(|text| dressed(&text.replace(old, "新𠮷")));
        assert_eq!(renamed(&mut editor, place, "新𠮷"), Ok(expected), "{place}");
    }
    let range = editor.ask("prepareRename", "main.hako: Util.cl|amp", json!({})).unwrap();
    assert_eq!(editor.marked(&editor.uri("main.hako"), &range), "main.hako:3 [clamp]");
}

#[test]
fn a_record_pattern_keeps_its_field() {
    let [main, _] = renamed(&mut Editor::sample(), "main.hako: |text.length", "word").unwrap();
    assert!(main.contains("Word { text: word } => word.length()"), "{main}");
}

#[test]
fn an_alias_with_a_name_of_its_own_is_renamed_alone() {
    let main = MAIN.replace("Util", "Tools");
    let mut editor = Editor::with(&[("main.hako", &main), (UTIL, LIBRARY)]);
    let expected = [dressed(&MAIN.replace("Util", "Kit")), dressed(LIBRARY)];
    assert_eq!(renamed(&mut editor, "main.hako: |Tools.clamp", "Kit"), Ok(expected));
}

#[test]
fn refusals_give_the_reason() {
    let (area, size) = ("main.hako: square.|area", "lib/the util.hako: |size:");
    for (added, place, new, reason) in [
        ("function f(x) { x.is(\"Square\") }", "main.hako: new |Square", "A", "looks up `Square`"),
        (
            "box B { get(i) {} } function f(x) { x[0] }",
            "main.hako: |get(",
            "a",
            "may call this `get` without naming it",
        ),
        ("function f( { area }", area, "a", "the syntax error at main.hako:8"),
        ("box B { a() { helper(1) } }", "main.hako: + |helper", "a", "clash with the `a` at main.hako:8"),
        ("box B { a() { helper(1) } }", "main.hako: |a() { h", "helper", "clash with the `helper` at"),
        ("function f(x) { x.getField(\"size\") }", size, "a", "looks up `size`"),
        (
            "function f(x, n) { x.getField(n) } f(1, \"size\")",
            size,
            "a",
            "may get the \"size\" at main.hako:8",
        ),
        (
            "function f(x) { x.type_name() == \"Square\" }",
            "main.hako: new |Square",
            "A",
            "may get the \"Square\"",
        ),
        ("function f(x) { x.label = 1 } f(new Square(1))", size, "label", "looks up `label`"),
        ("global g = 1\nn = 2", "main.hako: |n = 2", "g", "clash with the `g` at main.hako:8"),
        ("n = 2", "main.hako: |helper", "n", "clash with the `n` at main.hako:8"),
        ("function f() { missing() }", "main.hako: |total =", "square", "clash with the `square`"),
        (
            "function f() { missing() }",
            "main.hako: |helper",
            "missing",
            "clash with the `missing` at main.hako:8",
        ),
        (
            "enum E { Done } function f(e) { match e { Done => 1 } }",
            "main.hako: ::|End",
            "Done",
            "main.hako:5",
        ),
        ("function f(a, b) {}", "main.hako: |a, b", "b", "it would cause this at main.hako:8"),
        ("box B {} box B { m() { helper(1) } }", "main.hako: + |helper", "a", "the second `B`"),
        ("", area, "twice", "already has a member `twice`"),
        ("", area, "toString", "the language itself looks for `toString`"),
        ("", "lib/the util.hako: |birth", "a", "the language itself looks for `birth`"),
        ("", "main.hako: |print", "a", "`print` is built in"),
        ("", "main.hako: |total =", "loop", "`loop` cannot be a name"),
        ("", "main.hako: |total =", "a, b", "`a, b` cannot be a name"),
        ("", "main.hako: |total =", "t", "clash with the `t` at main.hako:5"),
        ("", "main.hako: |total =", "helper", "clash with the `helper` at main.hako:6"),
        ("", "main.hako: |helper", "square", "clash with the `square` at main.hako:4"),
        ("", "main.hako: |helper", "Shape", "`Shape` already means something"),
    ] {
        let mut editor = Editor::with(&[("main.hako", &format!("{MAIN}{added}")), (UTIL, LIBRARY)]);
        let refusal = renamed(&mut editor, place, new).expect_err(reason);
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn refuses_to_break_another_program_that_shares_a_file() {
    let program = "using \"lib/the util.hako\"\nfunction hook() {}\nrun()";
    let mut editor =
        Editor::with(&[("main.hako", program), ("other.hako", program), (UTIL, "function run() { hook() }")]);
    let refusal = renamed(&mut editor, "main.hako: |hook", "callback").unwrap_err();
    assert!(refusal.contains("in some program, the name at lib/the util.hako:1"), "{refusal}");
}

#[test]
fn refuses_while_a_file_of_the_program_cannot_be_read() {
    let mut editor = Editor::sample();
    std::fs::write(editor.path("old.hako"), b"// caf\xe9\nhelper(1)").unwrap();
    editor.replace("main.hako", "using", "using \"old.hako\"\r\nusing");
    let refusal = renamed(&mut editor, "main.hako: |helper", "aide").unwrap_err();
    assert!(refusal.contains("old.hako cannot be read"), "{refusal}");
}

#[test]
fn follows_a_name_into_wrong_calls_types_and_assignments() {
    let added = "function f(s: Square) { helper(1, 2, 3); local q = new Square(1); q.side += 1 }";
    let main = format!("{MAIN}{added}");
    let mut editor = Editor::with(&[("main.hako", &main), (UTIL, LIBRARY)]);
    for (place, old) in [("main.hako: + |helper", "helper("), ("main.hako: s: |Square", "Square")] {
        let new = if old.ends_with('(') { "x(" } else { "x" };
        let expected = [&*main, LIBRARY].map(|text| dressed(&text.replace(old, new)));
        assert_eq!(renamed(&mut editor, place, "x"), Ok(expected), "{place}");
    }
    let expected = [&*main, LIBRARY].map(|text| dressed(&text.replace(".side", ".x")));
    assert_eq!(renamed(&mut editor, "main.hako: q.|side", "x"), Ok(expected));
}
