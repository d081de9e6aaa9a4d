//! Definitions and references.

use serde_json::json;

use crate::editor::{Editor, list};

fn places(editor: &mut Editor, method: &str, place: &str, with_declaration: bool) -> String {
    let found =
        editor.ask(method, place, json!({"context": {"includeDeclaration": with_declaration}})).unwrap();
    let mut places: Vec<_> =
        list(&found).iter().map(|location| editor.location(location).replace("lib/the ", "")).collect();
    places.sort();
    places.join(", ").replace(".hako", "")
}

#[test]
fn definitions() {
    let mut editor = Editor::sample();
    for (place, expected) in [
        ("main.hako: Square(|total)", "main:3 [total]"),
        ("main.hako: End => total|", "main:3 [total]"),
        ("main.hako: te|xt.length", "main:5 [text]"),
        ("main.hako: Util.cl|amp", "util:5 [clamp]"),
        ("main.hako: |Util.clamp", "util:2 [Util]"),
        ("main.hako: \"lib/|the", "util:1 []"),
        ("main.hako: new |Square", "util:12 [Square]"),
        ("main.hako: square.|area", "util:14 [area]"),
        ("main.hako: |helper", "util:17 [helper]"),
        ("main.hako: Token::|End", "util:16 [End]"),
        ("main.hako: |Word {", "util:16 [Word]"),
        ("main.hako: |print", ""),
        ("lib/the util.hako: return |area()", "util:9 [area]"),
        ("lib/the util.hako: from Shape.|area", "util:9 [area]"),
        ("lib/the util.hako: * me.|side", "util:13 [side]"),
        ("lib/the util.hako: from |Shape {", "util:7 [Shape]"),
    ] {
        assert_eq!(places(&mut editor, "definition", place, false), expected, "{place}");
    }
}

#[test]
fn a_member_of_an_unknown_value_leads_to_every_candidate() {
    let mut editor = Editor::sample();
    editor.replace("main.hako", "function main() {", "function f(text) { text.area() } function main() {");
    let found = places(&mut editor, "definition", "main.hako: text.|area", false);
    assert_eq!(found, "util:14 [area], util:9 [area]");
}

#[test]
fn references() {
    let mut editor = Editor::sample();
    for (place, with_declaration, expected) in [
        ("main.hako: local |total", true, "main:3 [total], main:4 [total], main:5 [total]"),
        ("main.hako: local |total", false, "main:4 [total], main:5 [total]"),
        ("lib/the util.hako: |clamp", true, "main:3 [clamp], util:5 [clamp]"),
        ("lib/the util.hako: box |Util", false, "main:1 [Util], main:3 [Util]"),
        ("main.hako: square.|area", false, "main:6 [area], util:10 [area], util:14 [area]"),
    ] {
        assert_eq!(places(&mut editor, "references", place, with_declaration), expected, "{place}");
    }
}

const PETS: &str = "box Cat { name = 1; speak() {} }
box Dog { name = 2; speak() {} }
box Robot { speak() {} }
function adopt() { return new Cat() }
function either(c) { return c ? new Cat() : new Dog() }
adopt().speak()
either(1).speak()
new Robot().speak()
local cat = adopt()
cat.name += new Dog().name";

#[test]
fn members_are_told_apart_by_the_inferred_types() {
    let mut editor = Editor::with(&[("main.hako", PETS)]);
    for (method, place, expected) in [
        ("definition", "main.hako: adopt().|speak", "main:1 [speak]"),
        ("definition", "main.hako: either(1).|speak", "main:1 [speak], main:2 [speak]"),
        ("references", "main.hako: Robot { |speak", "main:8 [speak]"),
        ("references", "main.hako: 2; |speak", "main:6 [speak], main:7 [speak]"),
    ] {
        assert_eq!(places(&mut editor, method, place, false), expected, "{place}");
    }
}

#[test]
fn highlights_tell_writes_from_reads() {
    let mut editor = Editor::with(&[("main.hako", PETS)]);
    for (place, expected) in [
        ("main.hako: cat.|name", ["main.hako:1 [name] 3", "main.hako:10 [name] 3"]),
        ("main.hako: local |cat", ["main.hako:9 [cat] 3", "main.hako:10 [cat] 2"]),
    ] {
        let found = editor.ask("documentHighlight", place, json!({})).unwrap();
        let uri = editor.uri("main.hako");
        let shown =
            list(&found).iter().map(|one| format!("{} {}", editor.marked(&uri, &one["range"]), one["kind"]));
        assert_eq!(Vec::from_iter(shown), expected);
    }
}
