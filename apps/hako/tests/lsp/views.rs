//! Hover, symbols, semantic tokens and formatting.

use expect_test::expect;
use serde_json::{Value, json};

use crate::editor::{Editor, UTIL, list, offsets};

fn about(editor: &mut Editor, method: &str, name: &str) -> Value {
    let options = json!({"tabSize": 8, "insertSpaces": false});
    let params = json!({"textDocument": {"uri": editor.uri(name)}, "options": options});
    editor.client.request(&format!("textDocument/{method}"), params).unwrap()
}

fn hovers(editor: &mut Editor, places: &[&str]) -> String {
    let hovers = places.iter().map(|place| {
        let hover = editor.ask("hover", place, json!({})).unwrap();
        let marked = editor.marked(&editor.uri("main.hako"), &hover["range"]);
        format!("{marked}\n{}\n", hover["contents"]["value"].as_str().unwrap())
    });
    hovers.collect()
}

#[test]
fn hover_on_names() {
    let places = ["main.hako: .|clamp", "main.hako: |Util.", "main.hako: |print", "main.hako: (|total"];
    expect![[r#"
        main.hako:3 [clamp]
        ```hako
        Util.clamp(n, limit)
        ```

        Keeps `n` below the limit.
        It never fails.
        main.hako:3 [Util]
        ```hako
        static box Util
        ```

        Small helpers.
        main.hako:6 [print]
        ```hako
        print([value])
        ```

        Writes the value's text as a line on standard output.
        main.hako:4 [total]
        ```hako
        local total
        ```
    "#]]
    .assert_eq(&hovers(&mut Editor::sample(), &places));
}

#[test]
fn hover_on_loops() {
    let text = "function atoi(s) {
        local digits = \"01`\", i = 0, v = 0
        loop(i < s.length()) {
          local pos = digits.indexOf(s.substring(i, i + 1))
          if pos < 0 { break }
          v = v * 10 + pos
          i = i + 1
        }
        return v
      }
      for k in 0..3 { print(k) }";
    let places = ["main.hako: |loop", "main.hako: f|or k", "main.hako: .|indexOf"];
    expect![[r#"
        main.hako:3 [loop]
        ```hako
        loop
        ```

        - Pattern: Break
        - Carries from round to round: `i`, `v`
        - Captures as constants: `digits` = ``"01`"``
        - Promotes: `pos`
        main.hako:11 [for]
        ```hako
        for
        ```

        - Pattern: SimpleWhile
        - Carries from round to round: `k`
        - Captures as constants: nothing
        - Promotes: nothing
        main.hako:4 [indexOf]
        ```hako
        StringBox.indexOf(part, [from])
        ```

        Where `part` first occurs, searching forwards from `from`, or -1.
    "#]]
    .assert_eq(&hovers(&mut Editor::with(&[("main.hako", text)]), &places));
}

#[test]
fn symbols() {
    let mut editor = Editor::sample();
    let mut shown = String::new();
    for outer in list(&about(&mut editor, "documentSymbol", UTIL)) {
        let members = outer["children"].as_array().into_iter().flatten().map(|symbol| ("  ", symbol));
        for (indent, symbol) in [("", outer)].into_iter().chain(members) {
            let name = editor.marked(&editor.uri(UTIL), &symbol["selectionRange"]).replace(UTIL, "");
            shown += &format!("{indent}{name} {} {}\n", symbol["kind"], symbol["detail"]);
        }
    }
    expect![[r#"
        :2 [Util] 5 "static box Util"
          :5 [clamp] 6 "clamp(n, limit)"
        :7 [Shape] 5 "box Shape"
          :8 [size] 8 "size: Integer"
          :9 [area] 6 "area()"
          :10 [twice] 6 "twice()"
        :12 [Square] 5 "box Square from Shape"
          :13 [birth] 6 "birth(side)"
          :14 [area] 6 "area()"
        :16 [Token] 10 "enum Token"
          :16 [End] 22 "End"
          :16 [Word] 22 "Word { text: String }"
        :17 [helper] 12 "function helper(x)"
    "#]]
    .assert_eq(&shown);

    let found = editor.client.request("workspace/symbol", json!({"query": "sqr"})).unwrap();
    let found: Vec<_> = list(&found).iter().map(|symbol| editor.location(&symbol["location"])).collect();
    assert_eq!(found, ["lib/the util.hako:12 [Square]"]);
}

#[test]
fn semantic_tokens() {
    let mut editor = Editor::with(&[("main.hako", "box B { m(p) { print(\"😀\n\" + p.f + 1) } }")]);
    let tokens = about(&mut editor, "semanticTokens/full", "main.hako");
    let numbers: Vec<_> = list(&tokens["data"]).iter().map(|number| number.as_u64().unwrap()).collect();
    let (text, mut shown) = (&editor.texts["main.hako"], String::new());
    let (mut line, mut start) = (0, 0);
    for token in numbers.chunks(5) {
        (line, start) = (line + token[0], token[1] + if token[0] == 0 { start } else { 0 });
        let [from, to] = [start, start + token[2]].map(|at| json!({"line": line, "character": at}));
        let covered = &text[offsets(text, &json!({"start": from, "end": to}))];
        shown += &format!("{covered} type {} modifiers {}\n", token[3], token[4]);
    }
    expect![[r#"
        /*😀é*/ type 11 modifiers 0
        box type 10 modifiers 0
        B type 1 modifiers 1
        m type 6 modifiers 1
        p type 8 modifiers 1
        print type 5 modifiers 2
        "😀 type 12 modifiers 0
        /*😀é*/" type 12 modifiers 0
        p type 8 modifiers 0
        f type 7 modifiers 0
        1 type 13 modifiers 0
    "#]]
    .assert_eq(&shown);
}

#[test]
fn formatting() {
    let mut editor = Editor::with(&[("main.hako", "print( \"😀\"+1 )")]);
    let edits = about(&mut editor, "formatting", "main.hako");
    let mut text = editor.texts["main.hako"].clone();
    text.replace_range(offsets(&text, &edits[0]["range"]), edits[0]["newText"].as_str().unwrap());
    assert_eq!(text, "/*😀é*/ print(\"😀\" + 1)\r\n");

    editor.replace("main.hako", ")", "");
    assert_eq!(about(&mut editor, "formatting", "main.hako"), Value::Null);
}

#[test]
fn folding() {
    let text = "// One.
// Two.
using a
using b
function f(x) {
  if x {
    print([
      1
    ])
  } else {
    print(2)
  }
}
function g() {}";
    let folds = about(&mut Editor::with(&[("main.hako", text)]), "foldingRange", "main.hako");
    let shown =
        list(&folds).iter().map(|fold| format!("{}-{} {}", fold["startLine"], fold["endLine"], fold["kind"]));
    expect![[r#"0-1 "comment", 2-3 "imports", 4-11 null, 5-8 null, 6-7 null, 9-10 null"#]]
        .assert_eq(&Vec::from_iter(shown).join(", "));
}
