//! The page of `hako explain --html`, in a real browser.

use std::io::{self, Write};
use std::process::Command;

use serde_json::{Value as Json, json};

use crate::support::Sandbox;

/// With this set, a missing browser fails the test instead of skipping it.
const REQUIRE_BROWSER: &str = "HAKO_REQUIRE_CHROMIUM";

const PROGRAM: &str = r#"using "other.hako" as Other
function count(items) {
  local tag = "</script><script>window.attacked = 1</script><img src=x onerror='window.attacked = 1'>"
  local n = 0 // <!-- &amp; </style></svg>
  local i = 0
  loop {
    if items[i] == tag { return i }
    n += 2
    i += 1
    if items.length() == i {
      break
    }
  }
  return n
}
print(count(["日本語の長い文字列です日本語の長い文字列です日本語の長い文字列です"]))
"#;

const OTHER: &str = "function first() { return 1 }\nfunction second() { return 2 }\n";

/// What `explain_page/probe.js` finds in the page of [`PROGRAM`], or `None` without a browser.
fn probe(window_width: u32, address: &str) -> Option<Json> {
    let sandbox = Sandbox::new(&[("<b>&.hako", PROGRAM), ("other.hako", OTHER)]);
    let page = sandbox.hako("explain <b>&.hako --html -").quiet_success();
    sandbox.write("probed.html", format!("{page}<script>{}</script>", include_str!("explain_page/probe.js")));
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update"]);
    chromium.args([
        "--virtual-time-budget=10000",
        &format!("--window-size={window_width},800"),
        "--dump-dom",
    ]);
    chromium.arg(format!("--user-data-dir={}", sandbox.path("profile").display()));
    // Chromium refuses to start its sandbox as root.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&sandbox.path("").metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    let url = format!("file://{}{address}", sandbox.path("probed.html").display());
    let output = match chromium.arg(url).output() {
        Err(error)
            if error.kind() == io::ErrorKind::NotFound && std::env::var_os(REQUIRE_BROWSER).is_none() =>
        {
            // `eprintln!` would be captured.
            _ = writeln!(io::stderr(), "skipping the test of the page: there is no `chromium` on the PATH");
            return None;
        }
        output => output.expect("`chromium` starts"),
    };
    let document = String::from_utf8_lossy(&output.stdout);
    let findings = document.split_once("<output>").and_then(|(_, rest)| rest.split_once("</output>"));
    let (findings, _) = findings.unwrap_or_else(|| panic!("the probe did not finish: {output:?}"));
    Some(serde_json::from_str(findings).unwrap())
}

/// One test, since starting a browser takes longer than all of these.
#[test]
fn the_page_in_a_wide_window() {
    let Some(found) = probe(1200, "") else { return };
    source_stays_text(&found);
    lines_and_instructions_light_each_other(&found["links"]);
    the_address_follows_the_pointer_and_the_keyboard(&found["steps"]);
    the_graph_can_be_read(&found["graph"]);
}

fn source_stays_text(found: &Json) {
    assert_eq!(found["source"], json!(PROGRAM.lines().collect::<Vec<_>>()));
    assert_eq!(found["heading"], "<b>&.hako");
    assert_eq!(found["isAttacked"], false);
    assert_eq!(found["scripts"], 2, "the page's own and the probe");
    assert_eq!(found["outsideResources"], 0);
    assert_eq!(found["first"]["panel"], "loops");
    assert!(found["code"].as_array().unwrap().contains(&json!("n")), "{}", found["code"]);
}

fn lines_and_instructions_light_each_other(links: &Json) {
    for (line, panel, instruction) in [
        (8, "loops", "n goes up by 2"),
        (8, "graph", "= add "),
        (8, "parse", "PlusEq"),
        (8, "hir", "set n (+ n 2)"),
        (8, "join-plan", "= add n"),
        (8, "join-frag", "= add "),
        (8, "merged-mir", "= add "),
        (8, "bytecode", "AddInt"),
        (8, "types", ":n is Integer"),
        (8, "lir", "= Add "),
        (6, "graph", ":n = phi"),
        (6, "merged-mir", ":n = phi"),
        (6, "join-plan", "carries"),
        (7, "merged-mir", "branch "),
        (7, "join-plan", "return i"),
        (11, "join-plan", "break"),
        (11, "join-frag", "k_exit"),
        (11, "graph", "jump "),
        (14, "join-frag", "k_return"),
    ] {
        let link = &links[panel][line - 1];
        assert!(link["lit"].as_str().unwrap().contains(instruction), "line {line} in {panel}: {link}");
        assert_eq!(link["back"], PROGRAM.lines().nth(line - 1).unwrap(), "line {line} in {panel}");
    }
}

fn state(address: &str, panel: &str, chosen: &str, function: &str) -> Json {
    json!({"address": address, "panel": panel, "chosen": chosen, "function": function})
}

fn the_address_follows_the_pointer_and_the_keyboard(steps: &Json) {
    assert_eq!(steps["click"], state("#parse:8", "parse", "    n += 2", "count/1"));
    assert_eq!(steps["secondClick"], json!([false, true]), "it scrolls back to the line");
    assert_eq!(steps["otherTab"], state("#graph:8", "graph", "    n += 2", "count/1"));
    assert_eq!(steps["arrow"], state("#graph:7", "graph", PROGRAM.lines().nth(6).unwrap(), "count/1"));
    assert_eq!(steps["escape"], state("#graph", "graph", "", ""));
    assert_eq!(steps["scrollOfTab"], 50);
    assert_eq!(steps["zoom"], 125);
    assert_eq!(steps["otherFile"], state("#graph:2@1", "graph", OTHER.lines().nth(1).unwrap(), "second/0"));
}

fn the_graph_can_be_read(graph: &Json) {
    assert_eq!((&graph["headers"], &graph["backEdges"]), (&json!(1), &json!(1)));
    assert!(graph["looping"].as_u64() >= Some(3) && graph["phis"].as_u64() >= Some(2), "{graph}");
    assert_eq!((&graph["overlaps"], &graph["overflows"]), (&json!(0), &json!(0)));
    assert!(graph["text"].as_str().unwrap().contains(&"日本語の長い文字列です".repeat(3)), "{graph}");
}

#[test]
fn the_page_opens_at_its_address_and_stacks_its_sides_in_a_narrow_window() {
    let Some(found) = probe(360, "#merged-mir:2@1") else { return };
    let line = OTHER.lines().nth(1).unwrap();
    assert_eq!(found["first"], state("#merged-mir:2@1", "merged-mir", line, "second/0"));
    assert_eq!(found["percentOfWidth"], json!([100, 100]));
}

#[test]
fn a_graph_too_large_to_read_is_not_drawn() {
    let sandbox = Sandbox::of(&format!("local x = 0\n{}", "if x > 1 { x = 2 }\n".repeat(100)));
    assert!(sandbox.hako("explain main.hako --html -").quiet_success().contains("too many to draw"));
}
