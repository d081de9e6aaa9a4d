//! The page of `hako explain --html`, in a real browser.

use std::io::{self, Write};
use std::process::Command;

use serde_json::{Value as Json, json};

use crate::support::Sandbox;

/// With this set, a missing browser fails the test instead of skipping it.
const REQUIRE_BROWSER: &str = "HAKO_REQUIRE_CHROMIUM";

const PROGRAM: &str = r#"function count(items) {
  local tag = "</script><script>window.attacked = 1</script><img src=x onerror='window.attacked = 1'>"
  local n = 0 // <!-- &amp; </style></svg>
  for i in 0..items.length() {
    if items[i] == tag { continue }
    n += 2
  }
  return n
}
print(count(["a"]))
"#;

/// What `explain_page/probe.js` finds in the page, or `None` without a browser.
fn probe(sandbox: &Sandbox, page: &str) -> Option<Json> {
    sandbox.write("probed.html", format!("{page}<script>{}</script>", include_str!("explain_page/probe.js")));
    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]);
    chromium.args(["--disable-background-networking", "--disable-component-update"]);
    chromium.args(["--virtual-time-budget=10000", "--window-size=1200,800", "--dump-dom"]);
    chromium.arg(format!("--user-data-dir={}", sandbox.path("profile").display()));
    // Chromium refuses to start its sandbox as root.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&sandbox.path("").metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    let output = match chromium.arg(sandbox.path("probed.html")).output() {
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

#[test]
fn the_page_links_lines_to_instructions_and_keeps_source_as_text() {
    let sandbox = Sandbox::new(&[("<b>&.hako", PROGRAM)]);
    sandbox.hako("explain <b>&.hako --html page.html").quiet_success();
    let Some(found) = probe(&sandbox, &sandbox.read("page.html")) else { return };

    assert_eq!(found["source"], json!(PROGRAM.lines().collect::<Vec<_>>()));
    assert_eq!(found["heading"], "<b>&.hako");
    assert_eq!(found["isAttacked"], false);
    assert_eq!(found["scripts"], 2, "the page's own and the probe");
    assert_eq!(found["outsideResources"], 0);

    assert_eq!(found["firstPanels"], json!(["loops"]));
    for (panel, instruction) in [
        ("graph", "= add "),
        ("parse", "PlusEq"),
        ("hir", "set n (+ n 2)"),
        ("join-plan", "= add n"),
        ("join-frag", "= add "),
        ("merged-mir", "= add "),
        ("bytecode", "AddInt"),
    ] {
        let shown = &found["panels"][panel];
        assert_eq!(shown["visible"], json!([panel]));
        assert!(shown["litByLine6"].as_str().unwrap().contains(instruction), "{panel}: {shown}");
        assert_eq!(shown["litSource"], json!(["    n += 2"]), "{panel}");
    }
    assert_eq!(found["litAfterClick"], json!(["    n += 2"]));

    let graph = &found["graph"];
    assert_eq!((&graph["headers"], &graph["backEdges"]), (&json!(1), &json!(1)));
    assert!(graph["looping"].as_u64() >= Some(3) && graph["phis"].as_u64() >= Some(2), "{graph}");
    assert_eq!((&graph["overlaps"], &graph["overflows"]), (&json!(0), &json!(0)));
}

#[test]
fn a_graph_too_large_to_read_is_not_drawn() {
    let sandbox = Sandbox::of(&format!("local x = 0\n{}", "if x > 1 { x = 2 }\n".repeat(100)));
    assert!(sandbox.hako("explain main.hako --html -").quiet_success().contains("too many to draw"));
}
