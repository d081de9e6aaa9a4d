//! What each kind of edit costs and gives.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use hako_driver::Interrupted;

use crate::support::Project;

const MAIN: &str = "using \"lib.hako\" as Lib\nfunction main() {\n  print(Lib.one())\n}\n";
const LIB: &str = "static box Lib {\n  one() { return 1 }\n  two() { return 2 }\n}\n";

fn project() -> Project {
    Project::new("/main.hako", &[("/main.hako", MAIN), ("/lib.hako", LIB)])
}

#[test]
fn an_edit_to_a_body_lowers_that_function_alone() {
    let executed = project().write("/lib.hako", &LIB.replace('2', "22")).compile();
    for query in ["parse", "body", "loop_scope", "join_plan", "merged_mir"] {
        assert_eq!(executed.keys(query).len(), 1, "{query}");
    }
}

#[test]
fn a_comment_lowers_nothing() {
    let executed = project().write("/lib.hako", &format!("// note\n{LIB}")).compile();
    assert_eq!((executed.keys("parse").len(), executed.keys("merged_mir").len()), (1, 0));
}

#[test]
fn renaming_a_method_warns_its_callers_and_lowers_none_of_them() {
    let mut project = project();
    let executed = project.write("/lib.hako", &LIB.replace("one", "first")).compile();
    assert_eq!(executed.keys("merged_mir").len(), 1);
    assert_eq!(project.messages(), ["main.hako:3 `Lib` has no method `one`"]);
    project.write("/lib.hako", LIB).compile();
    assert_eq!(project.session.totals().warnings, 0);
}

#[test]
fn a_changed_method_reaches_heirs_constructions_and_hints() {
    let heir = "using base\nstatic box Heir from Base { }";
    let mut project = Project::new(
        "/",
        &[
            ("/base.hako", "box Base { birth(a) { }\n inherited() { } }"),
            ("/heir.hako", heir),
            ("/main.hako", "using heir\nusing maker\nusing slip\nHeir.inherited()"),
            ("/maker.hako", "new Base(1)"),
            ("/slip.hako", "Base.bequeathed()"),
        ],
    );
    assert_eq!(project.messages(), ["slip.hako:1 `Base` has no method `bequeathed`"]);
    project.write("/base.hako", "box Base { birth() { }\n bequeathes() { } }").compile();
    assert_eq!(
        project.messages()[..2],
        [
            "main.hako:4 `Heir` has no method `inherited`",
            "maker.hako:1 no constructor of `Base` takes 1 argument"
        ]
    );
    let hint = project.session.reports().last().unwrap().diagnostic.hint.as_deref();
    assert_eq!(hint, Some("did you mean `bequeathes`?"));
}

#[test]
fn a_caller_is_lowered_again_when_a_name_changes_its_meaning() {
    let main = "using \"lib.hako\"\nfunction main() {\n  print(answer(1))\n}\n";
    let mut project =
        Project::new("/main.hako", &[("/main.hako", main), ("/lib.hako", "function answer(a) { return a }")]);
    let executed = project.write("/lib.hako", "function answer(a, b) { return a }").compile();
    assert_eq!(executed.keys("merged_mir").len(), 2);
}

#[test]
fn the_same_bytes_are_no_change() {
    let mut project = project();
    project.write("/lib.hako", LIB);
    assert!(!project.session.observer().sees_change(&BTreeSet::from(["/lib.hako".into()])));
    assert!(project.update().is_empty());
}

#[test]
fn a_file_that_left_the_program_is_no_change_until_it_returns() {
    let mut project = project();
    project.write("/main.hako", "print(0)").compile();
    assert!(project.write("/lib.hako", &LIB.replace('1', "11")).update().is_empty());
    project.write("/main.hako", MAIN).compile();
    assert_eq!(project.run().1, "11\n");
}

#[test]
fn a_module_keeps_its_memos_for_a_short_absence_and_not_for_a_long_one() {
    let lowered_after = |edits: usize| {
        let mut project = project();
        (0..edits).for_each(|edit| _ = project.write("/main.hako", &format!("print({edit})")).compile());
        project.write("/main.hako", MAIN).compile().keys("merged_mir").len()
    };
    assert_eq!((lowered_after(2), lowered_after(20)), (1, 3));
}

#[test]
fn an_interrupted_compile_loses_no_edit() {
    let mut project = project();
    project.write("/lib.hako", &LIB.replace("return 2", "return nothing")).update();
    project.session.db().interrupt().store(true, Ordering::Relaxed);
    assert_eq!(project.session.compile(), Err(Interrupted));
    assert!(project.messages().is_empty());

    project.session.db().interrupt().store(false, Ordering::Relaxed);
    project.write("/main.hako", &format!("\n{MAIN}")).compile();
    assert_eq!(project.messages(), ["lib.hako:3 `nothing` is not declared"]);
}

#[test]
fn roots_can_be_replaced() {
    let mut project = project();
    project.session.set_roots(vec!["/lib.hako".into()]);
    project.compile();
    assert_eq!((project.session.totals().files, project.session.totals().functions), (1, 2));
}
