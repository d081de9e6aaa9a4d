//! Generated programs that strain register allocation and the stack.

use std::path::Path;
use std::sync::Arc;

use hako_driver::{
    Captured, Console, Database, EarlyEnd, MemoryFiles, Options, Request, RunSummary, execute,
    with_large_stack,
};

/// Switches a program to exact lifetimes.
const WEAK: &str = "function unused(x) { return weak x }\n";

fn run(source: &str) -> (String, RunSummary) {
    with_large_stack(|| {
        let files = MemoryFiles::default();
        files.write("/main.hako", source);
        let db = Database::new(Arc::new(files), Options::default());
        let request = Request::main(db.program(Path::new("/main.hako")), Vec::new());
        let output = Captured::default();
        let execution =
            execute(&db, &request, Console { stdout: Box::new(output.clone()), ..Console::default() });
        (output.text(), execution.outcome)
    })
}

#[track_caller]
fn check(source: &str, expected: &str) {
    for prefix in ["", WEAK] {
        let (output, outcome) = run(&format!("{prefix}{source}"));
        assert_eq!((output.trim_end(), outcome.stop), (expected, None), "with the prefix {prefix:?}");
    }
}

fn lines(count: usize, line: impl FnMut(usize) -> String) -> String {
    (0..count).map(line).collect::<Vec<_>>().join("\n") + "\n"
}

#[test]
fn carriers_are_assigned_in_parallel() {
    const VARIABLES: usize = 7;
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..40 {
        // Each round copies variables over one another: chains, fans and cycles.
        let sources: Vec<usize> = (0..VARIABLES).map(|_| random.usize(..VARIABLES)).collect();
        let source = lines(VARIABLES, |n| format!("local v{n} = [{n}]"))
            + "for i in 0..3 {\n"
            + &lines(VARIABLES, |n| format!("local old{n} = v{n}"))
            + &lines(VARIABLES, |n| format!("v{n} = old{}", sources[n]))
            + "}\n"
            + &lines(VARIABLES, |n| format!("print(v{n})"));
        check(&source, lines(VARIABLES, |n| format!("[{}]", sources[sources[sources[n]]])).trim_end());
    }
}

#[test]
fn values_that_outlive_the_liveness_budget_keep_their_registers() {
    let source = "local sum = 0\nfor round in 0..2 {\n".to_owned()
        + &lines(600, |n| format!("local i{n} = 0 loop(i{n} < {}) {{ i{n} += 1 }}", n % 3))
        + &lines(600, |n| format!("sum += i{n}"))
        + "}\nprint(sum)";
    check(&source, "1200");
}

#[test]
fn a_frame_may_have_more_than_65536_registers() {
    let source =
        format!("local x = 1\nlocal a = [{}]\nprint(a[69999])", lines(70_000, |n| format!("x + {n},")));
    check(&source, "70000");
}

#[test]
fn appending_leaves_other_holders_alone() {
    let source = r#"
        local s = "longer than a word" + 1
        local kept = s
        s = s + "!"
        s = s + s
        { s = s + [s].nothing() } catch { print(s) }
        print(kept)"#;
    check(source, "longer than a word1!longer than a word1!\nlonger than a word1");
}

#[test]
fn shortcuts_give_way_to_a_boxs_own_methods() {
    let source = "
        box Own { length() { return 7 } substring(a, b) { return a + b } push(x) { print(x) } }
        local receivers = [new Own(), \"text\"]
        for i in 0..2 { local it = receivers[i] print(it.length()) print(it.substring(i, i + 1)) }
        receivers[0].push([1])";
    check(source, "7\n1\n4\ne\n[1]");
}

#[test]
fn calls_nest_deeply() {
    check("function f(n) { return n == 0 ? 0 : 1 + f(n - 1) }\nprint(f(100000))", "100000");
    check(
        "function f(n) { return n == 0 ? 0 : [n].map(fn(x) { f(x - 1) })[0] + 1 }\nprint(f(10000))",
        "10000",
    );
}

#[test]
fn stack_overflow_runs_no_handler() {
    let (output, outcome) = run("function f() { f() }\n{ f() } catch { print(1) } cleanup { print(2) }");
    let Some(EarlyEnd::Error(error)) = outcome.stop else { panic!("{outcome:?}") };
    assert_eq!((&*output, outcome.status, &*error.kind, &*error.message), ("", 1, "", "stack overflow"));
    assert!(error.omitted_frames > 100_000);
    assert_eq!(error.trace.last().unwrap().function.key.plain_name(), "<top>");
}
