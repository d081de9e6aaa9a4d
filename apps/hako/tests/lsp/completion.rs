//! Completion, mostly in code that does not parse.

use serde_json::json;

use crate::editor::{Editor, LIBRARY, UTIL, list};

const USING: &str = "using \"lib/the util.hako\" as Util\n";

#[test]
fn offers_what_fits_and_nothing_else() {
    for (code, offered, withheld) in [
        (
            "function f(param) {\n local one = 1\n { local inner = 2 }\n return |\n local later = 3\n}",
            "one param f Util helper print loop",
            "inner later clamp",
        ),
        ("local top = 1\nfunction f(param) {\n for index in 0..3 {\n  if |", "index param", "top"),
        ("local top = 1\nfunction f(param) {}\nprint(|", "top", "param"),
        ("function f(param) {\n local part = par|\n}", "param", "part print"),
        ("function f() {\n Util.|\n return 1\n}", "clamp helper toString", "area print"),
        ("function f() {\n Util.cl|\n}", "clamp", "helper"),
        ("function f() {\n local s = new Square(1)\n s.|\n}", "area twice size side", "clamp push"),
        ("box B from Shape {\n m() { print(me.| }\n}", "m area size", "side"),
        ("box B from Shape {\n m() { tw| }\n}", "twice", "area"),
        ("function f() {\n local s = \"😀\"\n if s.trim().| {", "substring", "push area"),
        ("function f(x) {\n x.|\n}", "substring push keys area", "print"),
        ("function f(s: Square) {\n s.|\n}", "area side", "push clamp"),
        ("interface I { speak() }\nfunction f(s: I) {\n print(s.|)\n}", "speak", "push area"),
        ("function f(s) {\n print(s.|)\n}\nf(new Shape())", "area", "side push"),
        ("function make() { return new Square(1) }\nprint(make().|)", "side", "push"),
        ("box B {\n items = [new Shape()]\n m() { print(me.items.|) }\n}", "push", "area substring"),
        ("box B {\n items = [new Shape()]\n m() { print(me.items[0].|) }\n}", "area", "push"),
        ("global g = new Square(1)\nfunction f() { print(g.size.|) }", "abs", "area push"),
        ("for s in [new Shape()] {\n print(s.|)\n}", "area", "push"),
        ("record P { x: Integer }\nlocal p = P { x: 1 }\nprint(p.|)", "x", "area push"),
        ("brand Id: Integer\nprint(Id.|)", "unwrap", "area"),
        ("print(Option::|)", "Some None", "area"),
        ("print(Token::|)", "End Word", "area"),
        ("print(match 1 { Token::| })", "End Word", "area"),
        ("box B from Shape {\n m() { from Shape.| }\n}", "area", "push"),
        ("print((new Square(1)).|)", "area", "push"),
        ("print(match 1 { Word { text } => 1, End => te| })", "", "text"),
        ("function f(param) {}|", "f", "param"),
        ("env.|", "console get", "print"),
        ("local a = new |", "Square ArrayBox", "helper print"),
        ("using \"|", "other.hako", "main.hako"),
        ("using |", "other app.log", "print"),
        ("// pri|", "", "print"),
        ("print(\"pri|\")", "", "print"),
    ] {
        let main = format!("{USING}{}", code.replace('|', ""));
        let mut editor = Editor::with(&[("main.hako", &main), (UTIL, LIBRARY), ("other.hako", "")]);
        std::fs::write(editor.path("hako.toml"), "[modules]\n\"app.log\" = \"other.hako\"").unwrap();
        let changes = json!({"changes": [{"uri": editor.uri("hako.toml"), "type": 1}]});
        editor.client.notify("workspace/didChangeWatchedFiles", changes);

        let line = code.lines().find(|line| line.contains('|')).unwrap();
        let place = format!("main.hako: {line}\r");
        let found = editor.ask("completion", &place, json!({})).unwrap();
        let labels: Vec<_> =
            list(&found["items"]).iter().map(|item| item["label"].as_str().unwrap()).collect();
        let missing: Vec<_> = offered.split_whitespace().filter(|name| !labels.contains(name)).collect();
        let extra: Vec<_> = withheld.split_whitespace().filter(|name| labels.contains(name)).collect();
        assert!(missing.is_empty() && extra.is_empty(), "{code}\nmissing {missing:?}, extra {extra:?}");
    }
}

#[test]
fn an_item_has_its_signature_and_comment() {
    let found = Editor::sample().ask("completion", "main.hako: Util.cl|amp", json!({})).unwrap();
    assert_eq!(found["items"][0]["detail"], "Util.clamp(n, limit)");
    assert_eq!(found["items"][0]["documentation"]["value"], "Keeps `n` below the limit.\nIt never fails.");
}
