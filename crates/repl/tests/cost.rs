//! An input costs the same however many came before it. Cost is counted as the work that salsa reports.

use hako_hir::{Db as _, File};
use hako_project::MemoryFiles;
use hako_queries::{Options, with_large_stack};
use hako_repl::{Evaluation, Repl, with_repl};
use hako_runtime::Console;
use salsa::plumbing::FromId;

const ROUNDS: usize = 300;

#[derive(Debug, PartialEq, Eq)]
struct Work {
    executions: usize,
    validations: usize,
    bytes_parsed: usize,
}

/// Evaluates an input that must succeed, and gives the work done for it.
fn work_of(repl: &mut Repl<'_>, text: &str) -> Work {
    let evaluation = repl.evaluate(text, |_, reports| assert!(reports.is_empty(), "{reports:?}"));
    assert!(matches!(evaluation, Evaluation::Finished(_)), "{text} failed");
    let (db, _) = repl.program();
    let executions = db.take_executions();
    let parsed = executions.keys("parse").iter().map(|&id| File::from_id(id));
    Work {
        executions: executions.counts().map(|(_, count)| count).sum(),
        validations: db.take_validations(),
        bytes_parsed: parsed.map(|file| file.contents(&*db).shown().len()).sum(),
    }
}

/// Types `inputs` again and again, with `#` replaced by the round's number. An early round and the last must
/// take the same work. Gives how many files the database has in the end.
fn files_after_steady_rounds(inputs: &'static [&'static str]) -> usize {
    with_large_stack(|| {
        let disk = MemoryFiles::default();
        disk.write("/lib.hako", "function twice(x) { return 2 * x }");
        let options = Options { record_executions: true, ..Options::default() };
        with_repl(disk, options, Console::default(), |repl| {
            let mut rounds = Vec::new();
            for round in 1000..1000 + ROUNDS {
                let texts = inputs.iter().map(|input| input.replace('#', &round.to_string()));
                rounds.push(texts.map(|text| work_of(repl, &text)).collect::<Vec<_>>());
            }
            assert!(rounds[10].iter().all(|work| work.executions > 0 && work.bytes_parsed > 0));
            assert_eq!(rounds[10], rounds[ROUNDS - 1]);
            repl.program().0.sources().known_files().len()
        })
    })
}

#[test]
fn redefining_a_function() {
    files_after_steady_rounds(&["function f(x) { return x + # }", "f(1)"]);
}

#[test]
fn declaring_new_functions_and_boxes() {
    files_after_steady_rounds(&[
        "function f#() { return # }",
        "box Base { get() { return # } }",
        "box B# from Base { x = f#() }",
        "enum E# { V#(n) }",
        "local kept# = new B#()",
        "match E#::V#(kept#.get()) { V#(n) => n }",
    ]);
}

#[test]
fn inputs_that_leave_no_code_behind_share_one_file() {
    let files = files_after_steady_rounds(&["local a# = #", "b# = a# + 1", "global c# = 2", "[a#, b#, c#]"]);
    assert_eq!(files, 2, "the entry file and one input");
}

#[test]
fn importing_a_file_again() {
    assert_eq!(files_after_steady_rounds(&["using \"lib.hako\" as L#", "L#.twice(#)"]), 3);
}
