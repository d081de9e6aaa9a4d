//! What happens to runs and tests from save to save.

use std::os::unix::process::ExitStatusExt;

use serde_json::json;

use crate::support::Scratch;

/// Waits until a program that begins with [`ANNOUNCE`] is running. Opening a pipe waits for its other end.
fn await_start(scratch: &Scratch) {
    assert_eq!(std::fs::read(scratch.path("started")).unwrap(), b"yes");
}

const ANNOUNCE: &str = "local f = new FileBox()\nf.open(\"started\", \"w\")\nf.write(\"yes\")\nf.close()\n";

fn announcing(text: &str) -> Scratch {
    let scratch = Scratch::with(&[("main.hako", text)]);
    assert!(std::process::Command::new("mkfifo").arg(scratch.path("started")).status().unwrap().success());
    scratch
}

#[test]
fn a_save_stops_a_run_that_would_never_end() {
    for forever in [
        "loop(true) { }",
        "loop(true) { print(\"again\") }",
        "env.console.readLine()",
        "TimeBox.sleep(100000000)",
    ] {
        let scratch = announcing(&format!("{ANNOUNCE}{forever}"));
        let watch = scratch.watch(&["main.hako", "--run"]);
        await_start(&scratch);
        scratch.save("main.hako", "print(1)");
        assert_eq!(watch.next()["run"], json!({"interrupted": true}), "{forever}");
        assert_eq!(watch.next()["run"]["stdout"], "1\n");
    }
}

#[test]
fn a_save_stops_an_endless_test() {
    let scratch = announcing(&format!("function test_it() {{\n{ANNOUNCE}loop(true) {{ }}\n}}"));
    let watch = scratch.watch(&["--test"]);
    await_start(&scratch);
    scratch.save("main.hako", "function test_it() { }");
    assert_eq!(watch.next()["interrupted"], true);
    assert_eq!(watch.next()["tests"], json!([{"name": "test_it", "passed": true, "replayed": false}]));
}

#[test]
fn a_save_during_a_compile_is_not_lost() {
    let functions: String =
        (0..3000).map(|number| format!("function f{number}(n) {{ return n + {number} }}\n")).collect();
    let scratch = Scratch::with(&[("main.hako", "print(0)")]);
    let watch = scratch.watch(&["main.hako", "--run"]);
    watch.next();
    for value in 1..=20 {
        scratch.save(
            "main.hako",
            &format!("{}print({value})", functions.replace("n +", &format!("n * {value} +"))),
        );
    }
    watch.until_output("20\n");
}

#[test]
fn a_save_of_the_same_bytes_lets_the_run_go_on() {
    let text = format!(
        "{ANNOUNCE}local lines = 0\nloop(env.console.readLine() != \"end\") {{ lines = lines + 1 }}\nprint(lines)"
    );
    let scratch = announcing(&text);
    let mut watch = scratch.watch(&["main.hako", "--run"]);
    await_start(&scratch);
    for _ in 0..300 {
        scratch.save("main.hako", &text);
        watch.type_line("more");
    }
    watch.type_line("end");
    assert_eq!(watch.next()["run"]["stdout"], "300\n");
}

#[test]
fn input_goes_to_the_run_that_is_there_to_read_it() {
    let scratch = Scratch::with(&[("main.hako", "print(\"first\")\nprint(env.console.readLine())")]);
    let mut watch = scratch.watch_as("human", &["main.hako", "--run"]);
    watch.until_line("first");
    scratch.save("main.hako", "print(\"second\")\nprint(\"got \" + env.console.readLine())");
    watch.until_line("[stopped by a save]");
    watch.until_line("second");
    watch.type_line("this");
    assert_eq!([watch.line(), watch.line()], ["got this", "[exit 0]"]);
}

#[test]
fn no_end_of_a_program_ends_the_watcher() {
    let scratch = Scratch::with(&[("main.hako", "print(0)")]);
    let watch = scratch.watch(&["main.hako", "--run"]);
    watch.next();
    for (text, status) in [("exit(3)", 3), ("panic(\"no\")", 1), ("function main() { return 1 + main() }", 1)]
    {
        scratch.save("main.hako", text);
        let line = watch.next();
        assert_eq!((&line["run"]["exit"], line["run"]["error"].is_string()), (&json!(status), status == 1));
    }
    scratch.save("main.hako", "print(1)");
    watch.until_output("1\n");
}

#[cfg(debug_assertions)]
#[test]
fn an_internal_error_does_not_end_the_watcher() {
    let scratch = Scratch::with(&[("main.hako", "print(0)")]);
    let mut command = scratch.hako(&["watch", "--format", "json", "main.hako", "--run"]);
    let watch = crate::support::Watch::of(command.env("HAKO_FAULT", "cursed/0").env_remove("RUST_BACKTRACE"));
    watch.until_output("0\n");
    for round in 1..3 {
        scratch.save("main.hako", "function cursed() { return 1 }\nprint(cursed())");
        let line = watch.next();
        assert!(line["internal_error"].as_str().unwrap().contains("cursed/0 in main.hako"));
        assert!(line.get("run").is_none());
        scratch.save("main.hako", &format!("print({round})"));
        watch.until_output(&format!("{round}\n"));
    }
}

#[test]
fn captured_output_is_bounded() {
    let text = "local s = \"x\"\nloop(s.length() < 20000000) { s = s + s }\nprint(s)";
    let run = &Scratch::with(&[("main.hako", text)]).watch(&["main.hako", "--run"]).next()["run"];
    assert_eq!((run["stdout"].as_str().unwrap().len(), &run["truncated"]), (16 << 20, &json!(true)));
}

#[test]
fn ctrl_c_ends_the_watcher_during_a_run() {
    // Tests that run as a background job ignore the signal, and so would their children. A handler is not
    // inherited.
    ctrlc::set_handler(|| std::process::exit(130)).unwrap();
    let scratch = announcing(&format!("{ANNOUNCE}loop(true) {{ }}"));
    let mut watch = scratch.watch(&["main.hako", "--run"]);
    await_start(&scratch);
    watch.signal("INT");
    assert_eq!(watch.child.wait().unwrap().signal(), Some(2));
}

#[test]
fn only_the_tests_that_an_edit_reaches_run_again() {
    let text = "static box Math {
      add(a, b) { return a + b }
      test_add() { assert_eq(me.add(1, 2), 3) }
      test_other() { return true }
    }";
    let scratch = Scratch::with(&[("math.hako", text)]);
    let watch = scratch.watch(&["--test"]);
    assert_eq!(watch.next()["tests"][0], json!({"name": "Math.test_add", "passed": true, "replayed": false}));
    scratch.save("math.hako", &text.replace("a + b", "a - b"));
    let tests = &watch.next()["tests"];
    assert_eq!((&tests[0]["passed"], &tests[0]["replayed"]), (&json!(false), &json!(false)));
    assert!(tests[0]["error"].as_str().unwrap().contains("-1 != 3"));
    assert_eq!(tests[1], json!({"name": "Math.test_other", "passed": true, "replayed": true}));
}

#[test]
fn a_person_sees_what_changed_and_what_it_cost() {
    let text = "function unused() { return 0 }\nfunction main(args) { print(args.get(0)) }";
    let scratch = Scratch::with(&[("main.hako", text), ("other.hako", "function lonely() { }")]);
    let watch = scratch.watch_as("human", &["--run", "--", "hello"]);
    assert!(watch.line().starts_with("[compiled 3 of 3 functions in "));
    assert_eq!([watch.line(), watch.line()], ["hello", "[exit 0]"]);

    scratch.save("main.hako", &text.replacen('0', "1", 1));
    assert_eq!([watch.line(), watch.line()], ["", "[changed main.hako]"]);
    assert!(watch.line().starts_with("[compiled 1 of 3 functions in "));
    assert_eq!([watch.line(), watch.line()], ["hello", "[exit 0, replayed]"]);

    scratch.save("main.hako", &text.replacen('0', "nothing", 1));
    watch.until_line("error: `nothing` is not declared");
    assert!(watch.until_line("[compiled").ends_with(": 1 error, 0 warnings]"));
}
