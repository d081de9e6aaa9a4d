//! A failure is never taken for a success, and chance is not the same in every run.

use crate::support::{Finished, Sandbox};

#[test]
fn a_test_that_returns_an_err_fails() {
    let sandbox = Sandbox::of(
        r#"function test_saves() { Result.Err("disk full")? }
        function test_loads() { return Result.Ok(1) }"#,
    );
    let Finished { status, stdout, .. } = sandbox.hako("test");
    assert_eq!(status, Some(1));
    for part in ["FAIL test_saves", "Err: disk full\n", "1 passed, 1 failed"] {
        assert!(stdout.contains(part), "{stdout}");
    }
}

#[test]
fn a_test_that_start_up_keeps_from_running_fails() {
    for ending in ["return 0", "exit(0)"] {
        let sandbox = Sandbox::of(&format!("function test_never() {{ assert(false) }}\n{ending}"));
        let Finished { status, stdout, .. } = sandbox.hako("test");
        assert!(status == Some(1) && stdout.contains("the test was never called"), "{stdout}");
    }
}

#[test]
fn the_prompt_shows_an_err_and_fails_on_one_that_is_returned() {
    let type_in = |text: &str| Finished::of(&mut Sandbox::new(&[]).command("repl"), text.as_bytes());
    assert_eq!(type_in("fn() { Result.Err(1)? }.call()\n").quiet_success(), "Err(1)\n");
    assert_eq!(type_in("Result.Ok(1)?\n").quiet_success(), "1\n");
    type_in("local x = Result.Err(\"disk full\")?\n").says(1, "Err: disk full");
}

#[test]
fn generators_without_a_seed_differ() {
    let sandbox = Sandbox::of("for i in 0..2 { print(new RandomBox().randString(20)) }");
    let printed = [(); 2].map(|()| sandbox.hako("run main.hako").quiet_success()).concat();
    assert_eq!(printed.lines().collect::<std::collections::HashSet<_>>().len(), 4, "{printed}");
}
