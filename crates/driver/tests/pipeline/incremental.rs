//! Which queries an edit executes again, by salsa's own events.

use hako_driver::dump::{Format, Phase};
use hako_driver::{Executions, Severity, with_large_stack};
use salsa::plumbing::AsId;

use crate::support::Project;

const CHAIN: [&str; 8] = [
    "loop_scope",
    "captured_env",
    "carrier_info",
    "condition_env",
    "update_env",
    "join_plan",
    "join_frag",
    "merged_mir",
];

const MAIN: &str = r#"using "text.hako" as Text
function twice(n) { return n * 2 }
function zero() { return 0.0 }
function main() { print(twice(Text.atoi("21")) + helper()) }
"#;

const TEXT: &str = r#"static box Text {
  atoi(s) {
    local digits = "0123456789"
    local v = 0
    for i in 0..s.length() {
      local pos = digits.indexOf(s.charAt(i))
      if pos < 0 { break }
      v = v * 10 + pos
    }
    return v
  }
  unused() { loop { return 1 } }
}
function helper() { return 0 }
print("loaded")
"#;

/// Compiled, with the events of that taken.
fn project() -> Project {
    let project = Project::new(&[("main.hako", MAIN), ("text.hako", TEXT)]);
    let executions = recompile(&project);
    assert!(CHAIN.iter().all(|query| executions.keys(query).len() == 7), "{executions:?}");
    project
}

fn recompile(project: &Project) -> Executions {
    assert_eq!(project.compile(Severity::Lint), "");
    project.db.take_executions()
}

/// The functions for which each query of the chain executed.
fn lowered_after(file: &str, old: &str, new: &str) -> [Vec<String>; 8] {
    let mut project = project();
    project.replace(file, old, new);
    let executions = recompile(&project);
    let db = &project.db;
    let modules = hako_hir::load_order(db, project.program).iter();
    let functions = modules.flat_map(|&module| hako_hir::functions(db, module));
    let name = |id: &salsa::Id| {
        functions.clone().find(|function| function.as_id() == *id).unwrap().key(db).plain_name()
    };
    CHAIN.map(|query| executions.keys(query).iter().map(name).collect())
}

#[track_caller]
fn assert_lowers_only(function: &str, lowered: &[Vec<String>; 8]) {
    assert_eq!(lowered[7], [function], "merged_mir");
    for (query, functions) in CHAIN.iter().zip(lowered) {
        assert!(functions.is_empty() || functions == &[function], "{query} executed for {functions:?}");
    }
}

#[track_caller]
fn assert_lowers_nothing(lowered: &[Vec<String>; 8]) {
    assert!(lowered.iter().all(Vec::is_empty), "{lowered:?}");
}

#[test]
fn editing_a_function_lowers_only_that_function() {
    assert_lowers_only("Text.atoi", &lowered_after("text.hako", "v * 10", "v * 16"));
    assert_lowers_only("twice", &lowered_after("main.hako", "n * 2", "n + n"));
    assert_lowers_only("<top>", &lowered_after("text.hako", "loaded", "ready"));
}

#[test]
fn a_new_loop_runs_each_query_once() {
    let lowered = lowered_after("main.hako", "return n * 2", "local k = 2  loop(n < k) { n += 1 }  return n");
    assert!(lowered.iter().all(|functions| functions == &["twice"]), "{lowered:?}");
}

#[test]
fn comments_and_white_space_lower_nothing() {
    assert_lowers_nothing(&lowered_after("text.hako", "static box", "// Numbers.\n\nstatic box"));
    assert_lowers_nothing(&lowered_after("text.hako", "v * 10 + pos", "v*10 /* shift */ +\n pos"));
    assert_lowers_nothing(&lowered_after("text.hako", "\n", "\r\n"));
}

#[test]
fn moving_functions_lowers_nothing() {
    let (twice, zero) = ("function twice(n) { return n * 2 }\n", "function zero() { return 0.0 }\n");
    assert_lowers_nothing(&lowered_after("main.hako", &format!("{twice}{zero}"), &format!("{zero}{twice}")));

    let (head, unused) = ("static box Text {\n", "  unused() { loop { return 1 } }\n");
    let moved = TEXT.replace(unused, "").replace(head, &format!("{head}{unused}"));
    assert_lowers_nothing(&lowered_after("text.hako", TEXT, &moved));
}

#[test]
fn a_new_declaration_lowers_nothing_whose_names_mean_the_same() {
    let before_helper =
        |new: &str| lowered_after("text.hako", "function helper", &format!("{new}\nfunction helper"));
    assert_lowers_nothing(&before_helper("box Extra {}  enum Light { Red }  interface Named { name() }"));
    assert_lowers_only("extra", &before_helper("function extra() {}"));
    // `main.hako` has a `twice` of its own, which stays the one that it calls.
    assert_lowers_only("twice", &before_helper("function twice(n) {}"));
    assert_lowers_only("Text.extra", &lowered_after("text.hako", "  unused", "  extra() {}\n  unused"));
}

#[test]
fn a_new_declaration_lowers_the_function_whose_name_it_takes_over() {
    let [.., mut merged] = lowered_after("main.hako", "function main", "function helper() {}\nfunction main");
    merged.sort();
    assert_eq!(merged, ["helper", "main"]);
}

#[test]
fn the_sign_of_zero_is_an_edit() {
    let mut project = project();
    let mir = |project: &Project| project.dump(Phase::MergedMir, Some("zero"), Format::Text);
    assert!(!mir(&project).contains("-0"));
    project.replace("main.hako", "0.0", "-0.0");
    assert!(mir(&project).contains("-0"));
}

#[test]
fn a_run_is_replayed_unless_code_that_it_used_has_changed() {
    with_large_stack(|| {
        let mut project = project();
        let run = |project: &Project| {
            let (execution, stdout) = project.run();
            (execution.replayed, stdout)
        };
        assert_eq!(run(&project), (false, "loaded\n42\n".to_owned()));
        project.replace("text.hako", "return 1", "return 2");
        assert_eq!(run(&project), (true, "loaded\n42\n".to_owned()));
        project.replace("main.hako", "n * 2", "n * 3");
        assert_eq!(run(&project), (false, "loaded\n63\n".to_owned()));
    });
}

#[test]
fn a_syntax_error_in_a_body_leaves_the_outline_alone() {
    let mut project = project();
    let outline =
        |project: &Project| hako_hir::outline(&project.db, project.db.file("/text.hako".as_ref())).clone();
    let before = outline(&project);
    project.replace("text.hako", "v * 10 + pos", "v * * 10");
    assert_eq!(project.compile(Severity::Lint).matches("error").count(), 1);
    assert_eq!(outline(&project), before);
}

#[test]
fn a_diagnostic_moves_with_its_function() {
    let mut project = Project::of("function f() { return typo }");
    assert!(project.compile(Severity::Error).contains("main.hako:1:23"));
    project.replace("main.hako", "function f() {", "\n\nfunction f() {  ");
    assert!(project.compile(Severity::Error).contains("main.hako:3:25"));
}
