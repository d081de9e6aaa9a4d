//! `hako debug`, driven as an editor drives it.

mod editor;

use serde_json::json;

use self::editor::Editor;
use crate::support::{Finished, Sandbox};

const SHOP: &str = r#"using "./cart.hako"
global tax = 10

function main(args) {
  local cart = new Cart(args.get(0))
  local rate = 2
  local calls = 0

  for n in 1..4 {
    cart.add(n * 100)
  }
  local doubled = cart.prices.map(fn(price) {
    calls += 1
    return price * rate
  })
  print(doubled)
  return calls
}
"#;

const CART: &str = r#"box Cart {
  owner
  prices
  birth(owner) {
    me.owner = owner
    me.prices = []
  }
  add(price) {
    local before = me.count()
    me.prices.push(price)
  }
  count() { return me.prices.length() }
  toString() { print("looked at") }
}
"#;

#[test]
fn a_whole_session() {
    let sandbox = Sandbox::new(&[("main.hako", SHOP), ("cart.hako", CART), ("other.hako", "print(1)")]);
    let mut editor = Editor::launch(&sandbox, json!({ "args": ["アン"], "stopOnEntry": true }));
    let set = editor.set_breakpoints("main.hako", json!([{ "line": 8 }, { "line": 14 }, { "line": 99 }]));
    assert_eq!(
        (&set[0]["verified"], &set[0]["line"], &set[2]["verified"]),
        (&json!(true), &json!(9), &json!(false))
    );
    assert_eq!(editor.set_breakpoints("other.hako", json!([{ "line": 1 }]))[0]["verified"], false);
    editor.set_breakpoints("cart.hako", json!([{ "line": 10, "condition": "price > 100 && before == 2" }]));
    assert_eq!(editor.go("configurationDone"), "entry at <top>:2");
    assert_eq!(editor.ask("threads", json!({}))["threads"][0]["id"], 1);

    assert_eq!(editor.go("next"), "step at main:5");
    assert_eq!(editor.go("stepIn"), "step at Cart.birth:5 < main:5");
    assert_eq!(editor.frames()[0]["source"]["name"], "cart.hako");
    assert_eq!(editor.go("stepOut"), "step at main:6");
    assert_eq!(editor.go("continue"), "breakpoint at main:9");
    editor.set_breakpoints("main.hako", json!([{ "line": 14 }]));
    assert_eq!(editor.go("next"), "step at main:10");
    assert_eq!(editor.go("next"), "step at main:9");

    assert_eq!(editor.go("continue"), "breakpoint at Cart.add:10 < main:10");
    assert_eq!(editor.scope(0, 0), r#"me = Cart {owner: "アン", prices: […]}; price = 300; before = 2"#);
    assert_eq!(
        editor.scope(1, 0),
        r#"args = ["アン"]; cart = Cart {owner: "アン", prices: […]}; rate = 2; calls = 0; n = 3"#
    );
    assert_eq!(editor.scope(1, 1), "tax = 10");
    let me = editor.ask("evaluate", json!({ "expression": "me", "frameId": 2 }));
    assert_eq!(me["type"], "Cart");
    let fields = editor.variables(json!({ "variablesReference": me["variablesReference"] }));
    assert_eq!(fields, r#"owner = "アン"; prices = [100, 200]"#);

    assert_eq!(editor.evaluate(0, "count() + price // a comment"), "302");
    assert_eq!(editor.evaluate(1, "cart.prices.map(fn(price) { price * n + tax })"), "[310, 610]");
    assert_eq!(editor.evaluate(1, "price"), "`price` is not declared");
    assert_eq!(editor.evaluate(1, "n / 0"), "DivisionByZero: division by zero");
    assert_eq!(editor.evaluate(1, "rate = 3"), "the debugger cannot assign the variable `rate`");
    assert!(editor.evaluate(1, "n +").contains("expected"));
    assert_eq!(editor.evaluate(0, "me.prices[0] = 7"), "null");

    assert_eq!(editor.go("continue"), "breakpoint at a closure in main:14 < main:12");
    assert_eq!(editor.scope(0, 0), "rate = 2; calls = 1; price = 7");
    editor.set_breakpoints("main.hako", json!([]));
    assert_eq!(editor.go("stepOut"), "step at main:16");
    assert_eq!(editor.finish(), 3);
    assert_eq!(editor.output, "stdout: [14, 400, 600]\n");
}

#[test]
fn promoted_variables_have_their_own_names() {
    let sandbox = Sandbox::of(
        r#"local digits = "0123456789"
local i = 0
loop(i < 9) {
  local pos = digits.indexOf("42x".substring(i, i + 1))
  if pos < 0 { break }
  i = i + 1
}
"#,
    );
    assert!(sandbox.hako("dump carrier-info main.hako").stdout.contains("pos_value"));
    let mut editor = Editor::launch(&sandbox, json!({}));
    editor.set_breakpoints("main.hako", json!([{ "line": 5, "column": 17 }]));
    assert_eq!(editor.go("configurationDone"), "breakpoint at <top>:5");
    assert_eq!(editor.scope(0, 0), r#"digits = "0123456789"; i = 2; pos = -1"#);
    assert_eq!(editor.finish(), 0);
}

const FAILING: &str = r#"function ratio(total, parts) {
  local label = "of " + total
  return total / parts
}
try { ratio(1, 0) } catch (DivisionByZero e) { print("caught") }
try {
  [2].map(fn(total) { ratio(total, 0) })
} catch (TypeError e) {
} cleanup { print("cleaned") }
"#;

#[test]
fn an_uncaught_error_stops_once_where_it_is_raised() {
    let sandbox = Sandbox::of(FAILING);
    let mut editor = Editor::launch(&sandbox, json!({}));
    assert_eq!(editor.go("configurationDone"), "exception at ratio:3 < a closure in <top>:7 < <top>:7");
    assert_eq!(editor.output, "stdout: caught\n");
    assert_eq!(editor.scope(0, 0), r#"total = 2; parts = 0; label = "of 2""#);
    assert_eq!(editor.evaluate(0, "label.nothing()").split(':').next(), Some("NameError"));
    assert_eq!(
        editor.ask("exceptionInfo", json!({ "threadId": 1 })),
        json!({ "exceptionId": "DivisionByZero", "description": "division by zero", "breakMode": "unhandled" })
    );
    assert_eq!(editor.finish(), 1);
    let report = sandbox.hako("run main.hako").stderr;
    assert_eq!(editor.output, format!("stdout: caught\nstdout: cleaned\nstderr: {report}"));
}

#[test]
fn the_editor_chooses_which_errors_stop() {
    let sandbox = Sandbox::of(FAILING);
    let mut editor = Editor::launch(&sandbox, json!({}));
    editor.ask("setExceptionBreakpoints", json!({ "filters": ["raised"] }));
    assert_eq!(editor.go("configurationDone"), "exception at ratio:3 < <top>:5");
    editor.ask("setExceptionBreakpoints", json!({ "filters": [] }));
    assert_eq!(editor.finish(), 1);
}

#[test]
fn an_endless_loop_can_be_paused_and_left() {
    let sandbox = Sandbox::of("local numbers = [5, 6, 7, 8]\nloop {}\n");
    let mut editor = Editor::launch(&sandbox, json!({}));
    editor.set_breakpoints("main.hako", json!([{ "line": 2, "condition": "nonsense" }]));
    assert_eq!(editor.go("configurationDone"), "breakpoint at <top>:2");
    assert_eq!(editor.output, "console: the condition `nonsense` failed: `nonsense` is not declared\n");
    editor.set_breakpoints("main.hako", json!([]));
    editor.ask("continue", json!({ "threadId": 1 }));
    assert_eq!(editor.refusal("stackTrace", json!({ "threadId": 1 })), "notStopped");
    assert_eq!(editor.go("pause"), "pause at <top>:2");

    let numbers = editor.ask("evaluate", json!({ "expression": "numbers", "frameId": 1 }));
    assert_eq!(numbers["indexedVariables"], 4);
    let page = json!({ "variablesReference": numbers["variablesReference"], "filter": "indexed", "start": 1, "count": 2 });
    assert_eq!(editor.variables(page), "[1] = 6; [2] = 7");
    assert!(editor.refusal("variables", json!({ "variablesReference": 99 })).contains("no variables"));
    assert!(editor.refusal("scopes", json!({ "frameId": 2 })).contains("no frame"));
    assert!(editor.refusal("scopes", json!({})).contains("frameId"));
    editor.ask("continue", json!({ "threadId": 1 }));
    editor.disconnect();
}

#[test]
fn the_adapter_ends_when_the_editor_goes_away() {
    let sandbox = Sandbox::of("loop {}");
    let mut editor = Editor::launch(&sandbox, json!({}));
    editor.ask("configurationDone", json!({}));
    drop(editor.adapter.stdin.take());
    assert!(editor.adapter.wait().unwrap().success());
}

#[test]
fn a_test_can_be_debugged_in_a_file_from_windows_with_lines_from_zero() {
    let sandbox =
        Sandbox::new(&[("in/main.hako", "\u{feff}function test_it() {\r\n  print(\"😀\"); print(2)\r\n}")]);
    let mut editor = Editor::start(&sandbox, json!({ "linesStartAt1": false, "columnsStartAt1": false }));
    let launch = |test: &str, cwd: &str| json!({ "program": "main.hako", "cwd": cwd, "test": test });
    assert_eq!(editor.refusal("launch", launch("test_other", "in")), "the program has no test `test_other`");
    editor.ask("launch", launch("test_it", "."));
    editor.event("initialized");
    editor.set_breakpoints("in/main.hako", json!([{ "line": 1, "column": 15 }]));
    assert_eq!(editor.go("configurationDone"), "breakpoint at test_it:1");
    assert_eq!(editor.frames()[0]["column"], 15);
    assert_eq!(editor.output, "stdout: 😀\n");
}

#[test]
fn a_program_can_run_without_debugging() {
    let sandbox = Sandbox::of("print(1 / 0)");
    let mut editor = Editor::start(&sandbox, json!({}));
    editor.ask("launch", json!({ "program": "main.hako", "noDebug": true }));
    assert_eq!(editor.event("exited")["exitCode"], 1);
    assert!(editor.output.starts_with("stderr: DivisionByZero"));
}

#[test]
fn what_cannot_start_is_explained() {
    let sandbox = Sandbox::of("print(totl)");
    let mut editor = Editor::start(&sandbox, json!({}));
    assert!(editor.refusal("launch", json!({})).contains("missing field `program`"));
    assert!(editor.refusal("launch", json!({ "program": "no.hako" })).starts_with("cannot read no.hako"));
    assert_eq!(
        editor.refusal("launch", json!({ "program": "main.hako" })),
        "cannot compile because of 1 error: main.hako:1: `totl` is not declared"
    );
    editor.disconnect();

    let send = |bytes: &[u8]| Finished::of(&mut sandbox.command("debug"), bytes);
    send(b"hello\n").says(1, "is not a header");
    send(b"Content-Length: 2\r\n\r\n{}").says(1, "is no request");
    send(b"Content-Length: 99999999999\r\n\r\n").says(1, "larger than the limit");
}
