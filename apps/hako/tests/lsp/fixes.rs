//! Quick fixes. Each is applied, and must leave the file without the diagnostic.

use serde_json::json;

use crate::client::{Client, uri};
use crate::editor::{list, offsets, position};

/// Applies the first fix at the `|`, and gives its title and the text afterwards.
fn fixed(marked: &str) -> (String, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("lib")).unwrap();
    std::fs::write(folder.path().join("lib/shapes.hako"), "box Circle {}\nfunction draw() {}").unwrap();
    std::fs::write(folder.path().join("empty.hako"), "").unwrap();
    std::fs::write(folder.path().join("hako.toml"), "[modules]\n\"app.empty\" = \"empty.hako\"").unwrap();
    let (mut client, uri) = (Client::start(folder.path()), uri(&folder.path().join("main.hako")));
    let mut text = marked.replace('|', "");
    client.open(&uri, &text);

    let at = position(&text, marked.find('|').unwrap());
    let params = json!({"textDocument": {"uri": uri}, "range": {"start": at, "end": at}, "context": {"diagnostics": []}});
    let actions = client.request("textDocument/codeAction", params).unwrap();
    let action = list(&actions).first().expect(marked);
    let edit = &action["edit"]["changes"][&uri][0];
    text.replace_range(offsets(&text, &edit["range"]), edit["newText"].as_str().unwrap());

    client.change(&uri, 1, json!({"text": text}));
    let left = client.diagnostics(&uri, |params| params["version"] == 1);
    let is_cured = list(&left).iter().all(|other| other["message"] != action["diagnostics"][0]["message"]);
    assert!(is_cured && list(&left).iter().all(|other| other["severity"] != 1), "{text}\n{left}");
    (action["title"].as_str().unwrap().to_owned(), text)
}

#[test]
fn each_suggestion_can_be_applied() {
    for (program, meant) in [
        ("local total = 1\nprint(|totla)", "total"),
        ("box B { bump() { me.|bmup() } }", "bump"),
        ("box B { count = 0; m() { me.|cuont = 1 } }", "count"),
        ("box B { count = 0; m() { return |count } }", "me.count"),
        ("box B { m() { return |self } }", "me"),
        ("print(\"a\".|toUppercase())", "toUpperCase"),
        ("print(Math.|sqr(2))", "sqrt"),
        ("env.console.|lgo(1)", "log"),
        ("enum E { Circle }\nprint(E::|Circel)", "Circle"),
        ("box Parent {}\nbox B from |Parnet {}", "Parent"),
        ("box P { speak() {} }\nbox B from P { override |speka() {} }", "speak"),
        ("function f(n: |Integre) { return n }", "Integer"),
        ("record R { width: Integer }\nprint(|R { widht: 1 })", "width"),
        ("print(|externcall \"hako_mem_aloc\"(1))", "\"hako_mem_alloc\""),
        ("using |app.emtpy", "app.empty"),
    ] {
        assert_eq!(fixed(program).0, format!("Change to `{meant}`"));
    }
}

#[test]
fn missing_arms_follow_the_layout_of_the_others() {
    let enumeration = "enum E { A, B(Integer), C { w: Integer } }\r\n";
    for (before, after) in [
        (
            "print(|match E::A {\r\n\tA => 1, // One.\r\n})",
            "print(match E::A {\r\n\tA => 1, // One.\r\n\tB(_) => TODO,\r\n\tC { w } => TODO,\r\n})",
        ),
        (
            "print(|match E::A { A => 1, B(_) => 2 })",
            "print(match E::A { A => 1, B(_) => 2, C { w } => TODO })",
        ),
        ("print(|match 1 {\r\n  0 => 1\r\n})", "print(match 1 {\r\n  0 => 1\r\n  _ => TODO\r\n})"),
        (
            "print(|match Result.Ok(1) { Ok(_) => 1 })",
            "print(match Result.Ok(1) { Ok(_) => 1, Err(_) => TODO })",
        ),
    ] {
        let expected = format!("{enumeration}{}", after.replace("TODO", "panic(\"not handled\")"));
        assert_eq!(fixed(&format!("{enumeration}{before}")).1, expected);
    }
}

#[test]
fn a_missing_using_goes_below_the_others_or_the_heading() {
    for (before, after) in [
        ("|draw()", "USING\ndraw()"),
        ("\u{feff}|draw()", "\u{feff}USING\ndraw()"),
        ("// Draws.\n\n// A circle.\nnew |Circle()", "// Draws.\n\nUSING\n// A circle.\nnew Circle()"),
        (
            "using app.empty // Nothing.\nbox B from |Circle {}",
            "using app.empty // Nothing.\nUSING\nbox B from Circle {}",
        ),
    ] {
        let line = "using \"lib/shapes.hako\"";
        assert_eq!(fixed(before), (format!("Add `{line}`"), after.replace("USING", line)));
    }
}

#[test]
fn a_warning_can_be_allowed() {
    let (title, text) = fixed("function f() {\n  local |spare = 1\n}");
    assert_eq!(title, "Allow `unused-variable` on this line");
    assert_eq!(text, "function f() {\n  // hako: allow(unused-variable)\n  local spare = 1\n}");
    let (_, text) = fixed("function f() {\n  // hako: allow(unknown-method)\n  local |spare = 1\n}");
    assert!(text.contains("allow(unused-variable, unknown-method)"), "{text}");
}
