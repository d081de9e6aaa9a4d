//! Inferred types in hovers, inlay hints and signature help.

use expect_test::expect;
use serde_json::json;

use crate::editor::{Editor, list, offsets, position, undressed};

const PROGRAM: &str = "\
record Point { x: Integer, y: Integer }
enum Shape { Line(Integer, Float) }
global greeting = \"hi\"
box Account {
  balance = 0
  birth(owner, limit: Integer) { me.owner = owner }
  // Adds to the balance.
  deposit(amount, note) { me.balance += amount; return me }
}
function pad(text) { return text + \" \" }
function pad(text, width) { return text.substring(0, width) }
function find(names) { return names.isEmpty() ? null : names[0] }
local account = new Account(\"Ann\", 5), count = 1
local same = account.deposit(count, \"gift\")
local names = [pad(greeting), pad(\"b\", 2)]
local found = find(names)
local add = fn(a, b) { a + b }
for i in 0..3 { print(add(i, 1)) }
for name in names { print(name |> pad(3)) }
print([same.owner, found, new Point(1, 2), Shape::Line(1, 2.0)])
";

#[test]
fn inlay_hints() {
    let mut editor = Editor::with(&[("main.hako", PROGRAM)]);
    let mut text = editor.texts["main.hako"].clone();
    let range = json!({"start": position(&text, 0), "end": position(&text, text.len())});
    let params = json!({"textDocument": {"uri": editor.uri("main.hako")}, "range": range});
    for hint in list(&editor.client.request("textDocument/inlayHint", params).unwrap()).iter().rev() {
        let place = offsets(&text, &json!({"start": hint["position"], "end": hint["position"]}));
        text.insert_str(place.start, &format!("«{}»", hint["label"].as_str().unwrap()));
    }
    expect![[r#"
        record Point { x: Integer, y: Integer }
        enum Shape { Line(Integer, Float) }
        global greeting«: String» = "hi"
        box Account {
          balance«: Integer» = 0
          birth(owner«: String», limit: Integer) { me.owner = owner }
          // Adds to the balance.
          deposit(amount«: Integer», note«: String»)«: Account» { me.balance += amount; return me }
        }
        function pad(text«: String»)«: String» { return text + " " }
        function pad(text«: String», width«: Integer»)«: String» { return text.substring(«start:»0, width) }
        function find(names«: Array<String>»)«: String | null» { return names.isEmpty() ? null : names[0] }
        local account = new Account(«owner:»"Ann", «limit:»5), count = 1
        local same«: Account» = account.deposit(count, «note:»"gift")
        local names«: Array<String>» = [pad(greeting), pad(«text:»"b", «width:»2)]
        local found«: String | null» = find(names)
        local add = fn(a«: Integer», b«: Integer») { a + b }
        for i in 0..3 { print(add(i, «b:»1)) }
        for name«: String» in names { print(name |> pad(«width:»3)) }
        print([same.owner, found, new Point(«x:»1, «y:»2), Shape::Line(1, 2.0)])
    "#]]
    .assert_eq(&undressed(&text));
    assert_eq!(editor.ask("inlayHint", "main.hako: |enum", json!({})).unwrap(), json!([]));
}

#[test]
fn hover() {
    let mut editor = Editor::with(&[("main.hako", PROGRAM)]);
    let places = [
        "|found =",
        "|names =",
        "(|names) {",
        "same.|owner",
        "account.|deposit",
        "(|greeting",
        "return |me",
        "new |Point",
    ];
    let shown = places.map(|place| {
        let hover = editor.ask("hover", &format!("main.hako: {place}"), json!({})).unwrap();
        let text = hover["contents"]["value"].as_str().unwrap();
        format!("{}\n", text.replace("```hako\n", "").replace("\n```", "").replace("\n\n", " // "))
    });
    expect![[r#"
        local found: String | null // It may also get values of other types.
        local names: Array<String>
        names: Array<String> // A parameter. It may also get values of other types.
        Account.owner: String
        Account.deposit(amount: Integer, note: String): Account // Adds to the balance.
        global greeting: String
        me: Account
        record Point
    "#]]
    .assert_eq(&shown.concat());
}

#[test]
fn a_type_follows_an_edit_in_another_file() {
    let library = "function make() { return 1 }";
    let mut editor =
        Editor::with(&[("lib.hako", library), ("main.hako", "using \"lib.hako\"\nlocal made = make()")]);
    let hover = |editor: &mut Editor| editor.ask("hover", "main.hako: |made", json!({})).unwrap().to_string();
    assert!(hover(&mut editor).contains("local made: Integer"));
    editor.replace("lib.hako", "1", "[\"one\"]");
    assert!(hover(&mut editor).contains("local made: Array<String>"));
}

#[test]
fn signature_help() {
    let mut editor =
        Editor::with(&[("main.hako", &format!("{PROGRAM}names.forEach(fn(n) {{ n }})\nsame.deposit(1, "))]);
    let places = [
        "new Account(|",
        "deposit(count,| ",
        "[pad(|",
        "pad(\"b\", 2|)",
        "substring(0, |",
        "add(i, |",
        "add(i, 1)|)",
        "pad(3|)",
        "new Point(1, |",
        "Line(1, |",
        "same.deposit(1, |",
        "{ n| }",
        "find(names)|",
    ];
    let shown = places.map(|place| {
        let help = editor.ask("signatureHelp", &format!("main.hako: {place}"), json!({})).unwrap();
        let Some(active) = help["activeSignature"].as_u64() else { return format!("{place}  nothing\n") };
        let signature = &help["signatures"][active as usize];
        let mut label = signature["label"].as_str().unwrap().to_owned();
        let parameter = &signature["parameters"][help["activeParameter"].as_u64().unwrap() as usize]["label"];
        for (end, mark) in [(1, "»"), (0, "«")] {
            label.insert_str(parameter[end].as_u64().unwrap() as usize, mark);
        }
        format!("{place}  {label}\n")
    });
    expect![[r#"
        new Account(|  Account(«owner: String», limit: Integer)
        deposit(count,|   deposit(amount: Integer, «note: String | null»): Account
        [pad(|  pad(«text: String»): String
        pad("b", 2|)  pad(text: String, «width: Integer»): String
        substring(0, |  substring(start, «[end]»)
        add(i, |  add(a, «b»)
        add(i, 1)|)  print(«[value]»)
        pad(3|)  pad(text: String, «width: Integer»): String
        new Point(1, |  Point(x: Integer, «y: Integer»)
        Line(1, |  Line(Integer, «Float»)
        same.deposit(1, |  deposit(amount: Integer, «note: String | null»): Account
        { n| }  nothing
        find(names)|  nothing
    "#]]
    .assert_eq(&shown.concat());
}

/// Half-typed code is what the server mostly sees.
#[test]
fn no_request_fails_anywhere_in_unfinished_code() {
    let text = "record R { a: Integer }
static const T: u16[] = [1]
box B { e; delegate e exposes { m, n as k }
  f(p) requires p > 0 { guard let Some(v) = p else { return check { T[0] } }
    for x in me.e. { print(R { a: x. } with { a: é(1, } }
  match p { R { a";
    let mut editor = Editor::with(&[("main.hako", text)]);
    let (text, uri) = (editor.texts["main.hako"].clone(), editor.uri("main.hako"));
    for (offset, _) in text.char_indices() {
        let at = position(&text, offset);
        let context = json!({"includeDeclaration": true, "diagnostics": []});
        let range = json!({"start": at, "end": at});
        let params =
            json!({"textDocument": {"uri": uri}, "position": at, "range": range, "context": context});
        for method in ["hover", "definition", "references", "documentHighlight", "inlayHint", "codeAction"] {
            editor.client.request(&format!("textDocument/{method}"), params.clone()).unwrap();
        }
        for method in ["completion", "signatureHelp"] {
            let params = json!({"textDocument": {"uri": uri}, "position": at});
            editor.client.request(&format!("textDocument/{method}"), params).unwrap();
        }
    }
}
