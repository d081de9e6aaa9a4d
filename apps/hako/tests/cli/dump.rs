//! `hako dump`. What the dumps hold is tested with the driver.

use hako_driver::dump::Phase;

use crate::support::{Finished, Sandbox, repository};

const SOURCE: &str =
    "box B { m(n) { loop(n) { if n > 1 { break } } } }\nfunction f() {}\nprint(\"\\\"}\\n\")";

#[test]
fn every_phase_has_text_and_json_and_the_graphs_have_dot() {
    let sandbox = Sandbox::of(SOURCE);
    for phase in Phase::ALL {
        let dump = |format: &str| sandbox.hako(&format!("dump {} main.hako --format {format}", phase.name()));
        assert_ne!(dump("text").quiet_success(), "");
        assert!(dump("json").json().is_object());
        if phase.is_graph() {
            assert!(dump("dot").quiet_success().starts_with("digraph"));
        } else {
            dump("dot").says(2, "is not a graph");
        }
    }
}

#[test]
fn a_function_is_chosen_by_name() {
    let sandbox = Sandbox::of(SOURCE);
    for (name, shown) in [("B.m", "B.m/1"), ("B.m/1", "B.m/1"), ("f", "f/0"), ("<top>", "<top>")] {
        let dump = sandbox.hako(&format!("dump hir main.hako --format json --function {name}")).json();
        assert!(
            matches!(&dump["functions"].as_array().unwrap()[..], [only] if only["name"] == shown),
            "{dump}"
        );
    }
    sandbox.hako("dump hir main.hako --function g").says(2, "the file has B.m, f, <top>");
    sandbox.hako("dump executed-value main.hako --function f").says(2, "whole program");
}

#[test]
fn only_the_trees_are_shown_of_a_file_with_errors() {
    let sandbox = Sandbox::of("print(1 +)");
    let parsed = sandbox.hako("dump parse main.hako");
    assert!(parsed.status == Some(1) && parsed.stdout.contains("SourceFile"), "{parsed:?}");
    sandbox.hako("dump merged-mir main.hako").says(1, "expected an expression");
}

#[test]
fn the_control_form_example_reads_a_fresh_dump() {
    let sandbox = Sandbox::of(SOURCE);
    let dump = sandbox.hako("dump control-form main.hako --format json").quiet_success();
    let example = repository("apps/examples/control_form.hako");
    let summary = Finished::of(sandbox.command("run").arg(example), dump.as_bytes()).quiet_success();
    expect_test::expect![[r#"
        B.m/1: 1 loop, 1 if
          loop at bb1, repeats from bb5, 1 break, exits to bb6
          if at bb2, merges at bb4
        total: 1 loop, 1 if
    "#]]
    .assert_eq(&summary);
}
