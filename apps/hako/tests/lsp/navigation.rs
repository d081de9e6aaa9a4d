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
    editor.replace("main.hako", "text.length()", "text.area()");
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
