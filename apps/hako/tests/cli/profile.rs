//! `hako profile`, and the names that `gdb` and `perf` are given.
//!
//! Samples fall by chance. So each program here goes on for a set time, and a share may be off by as much as the
//! number of samples allows. A slow or busy machine makes these tests less strict, and does not fail them.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::support::{Finished, Sandbox, has_build_tool};

/// `--compile-after` is `auto` with a handover that does not depend on the compiler's speed.
const BACK_ENDS: [&str; 3] = ["--backend vm", "--backend jit", "--compile-after 50"];

/// The text and the folded stacks of one profile.
struct Profile {
    text: String,
    stacks: Vec<(Vec<String>, u64)>,
}

impl Profile {
    /// Profiles calls of the function `round` in `definitions`, which start at line 1.
    fn of_rounds(definitions: &str, back_end: &str, millis: u32) -> Profile {
        let driver = "round()\nlocal start = env.now_ms()\nloop(env.now_ms() - start < MILLIS) { round() }\n";
        let sandbox =
            Sandbox::of(&format!("{definitions}\n{}", driver.replace("MILLIS", &millis.to_string())));
        let finished = sandbox.hako(&format!("profile {back_end} main.hako --folded stacks"));
        assert_eq!(finished.status, Some(0), "{finished:#?}");
        Profile::read(finished.stderr, &sandbox.read("stacks"))
    }

    fn read(text: String, folded: &str) -> Profile {
        let stack = |line: &str| {
            let (calls, count) = line.rsplit_once(' ').unwrap();
            let name = |call: &str| call.split(" (").next().unwrap().to_owned();
            (calls.split(';').map(name).collect(), count.parse().unwrap())
        };
        Profile { text, stacks: folded.lines().map(stack).collect() }
    }

    /// The samples whose stacks have these calls one after the other, other than the compiler's.
    fn samples(&self, wanted: &[&str]) -> u64 {
        let has_calls = |calls: &[String]| calls.windows(wanted.len()).any(|window| window == wanted);
        let is_compiling = |calls: &[String]| calls.last().is_some_and(|last| last == "(compiler)");
        let stacks = self.stacks.iter().filter(|(calls, _)| has_calls(calls) && !is_compiling(calls));
        stacks.map(|(_, count)| count).sum()
    }

    /// The first percentage in the row of the text that has `fragment`.
    #[track_caller]
    fn percent(&self, fragment: &str) -> f64 {
        let row = self.text.lines().find(|row| row.contains(fragment));
        let row = row.unwrap_or_else(|| panic!("no `{fragment}` in {}", self.text));
        row.split('%').next().unwrap().trim().parse().unwrap()
    }

    /// Allows five points, or five standard deviations where there are too few samples for that.
    #[track_caller]
    fn assert_near(&self, found: f64, expected: f64, samples: u64) {
        let deviation = (expected * (1.0 - expected) / samples as f64).sqrt();
        assert!((found - expected).abs() <= f64::max(0.05, 5.0 * deviation), "{found} in {}", self.text);
    }
}

/// Both functions are small enough to be inlined, and `heavy` does three times the work of `light`.
const ONE_TO_THREE: &str = "\
function light(x) {
  for i in 0..3000 { x = (x * 31 + i) % 1000003 }
  return x
}
function heavy(x) {
  for i in 0..9000 { x = (x * 31 + i) % 1000003 }
  return x
}
global state = 1
function round() {
  for i in 0..5 { state = heavy(light(state)) }
}";

#[test]
fn functions_lines_and_loops_get_their_known_shares() {
    for back_end in BACK_ENDS {
        let profile = Profile::of_rounds(ONE_TO_THREE, back_end, 1000);
        let all = profile.samples(&["<top>", "round"]);
        let light = profile.samples(&["<top>", "round", "light"]);
        profile.assert_near(light as f64 / all as f64, 0.25, all);
        profile.assert_near(profile.samples(&["<top>", "round", "heavy"]) as f64 / all as f64, 0.75, all);

        let (light, heavy) = (profile.percent("%  main.hako:2 "), profile.percent("%  main.hako:6 "));
        profile.assert_near(light / (light + heavy), 0.25, all);
        assert!(profile.text.contains("in the loop at main.hako:6 in heavy"), "{}", profile.text);
        assert!(profile.text.contains("pattern"), "{}", profile.text);

        let (vm, native) = (profile.percent("%  VM"), profile.percent("%  machine code"));
        assert!(if back_end.ends_with("vm") { native == 0.0 } else { native > vm }, "{}", profile.text);
    }
}

/// Cranelift rewrites or copies all of this arithmetic. Each step waits for the one before, so they take equal times.
#[test]
fn inlined_arithmetic_keeps_its_function() {
    let definitions = "\
function one(x) { return (x * 31 + 7) % 1000003 }
function three(x) {
  x = (x * 31 + 7) % 1000003
  x = (x * 31 + 7) % 1000003
  return (x * 31 + 7) % 1000003
}
global state = 1
function round() {
  local x = state
  for i in 0..100000 { x = three(one(x)) }
  state = x
}";
    let profile = Profile::of_rounds(definitions, "--backend jit", 1000);
    let all = profile.samples(&["round"]);
    profile.assert_near(profile.samples(&["round", "one"]) as f64 / all as f64, 0.25, all);
    profile.assert_near(profile.samples(&["round", "three"]) as f64 / all as f64, 0.75, all);
}

#[test]
fn stacks_go_through_recursion_built_ins_and_closures() {
    let definitions = "\
function fib(n) {
  if n < 2 { return n }
  return fib(n - 1) + fib(n - 2)
}
box Item {
  toString() {
    local numbers = [16, 17, 18].map(fn(n) { return fib(n) })
    return numbers.toString()
  }
}
function round() { [new Item(), new Item()].join(\",\") }";
    for back_end in BACK_ENDS {
        let profile = Profile::of_rounds(definitions, back_end, 300);
        let inner = profile.samples(&["a closure in Item.toString", "fib"]);
        let outer = profile.samples(&["<top>", "round", ".join", "Item.toString"]);
        assert!(inner > 0 && inner == profile.samples(&["fib"]), "{back_end}: {:?}", profile.stacks);
        assert_eq!(outer, profile.samples(&["Item.toString"]), "{back_end}: {:?}", profile.stacks);
    }
}

#[test]
fn built_ins_and_the_collector_are_told_from_the_program() {
    let definitions = "\
box Knot { next }
function round() {
  for i in 0..100000 {
    local knot = new Knot()
    knot.next = knot
  }
  new TimeBox().sleep(30)
}";
    for back_end in BACK_ENDS {
        let profile = Profile::of_rounds(definitions, back_end, 400);
        assert!(profile.samples(&["round", "(collector)"]) > 0, "{}", profile.text);
        assert!(profile.percent("%  collector") > 0.0, "{}", profile.text);
        assert!(profile.percent("%  built-ins") >= profile.percent("%  .sleep"), "{}", profile.text);
    }
}

#[test]
fn a_very_deep_stack_is_cut_short() {
    let definitions = "\
function down(n) {
  if n == 0 {
    new TimeBox().sleep(20)
    return 0
  }
  return down(n - 1) + 1
}
function round() { down(20000) }";
    for back_end in BACK_ENDS {
        let profile = Profile::of_rounds(definitions, back_end, 0);
        assert!(profile.samples(&["(outer calls)", "down"]) > 0, "{:?}", profile.stacks);
    }
}

#[test]
fn the_program_keeps_its_arguments_output_and_status() {
    let sandbox = Sandbox::of("static box Main { main(args) {\n print(args)\n return 7 } }");
    let (run, profiled) =
        (sandbox.hako("run main.hako -- a --b"), sandbox.hako("profile main.hako -- a --b"));
    assert_eq!((profiled.status, &profiled.stdout), (Some(7), &run.stdout));

    sandbox.write("main.hako", "new TimeBox().sleep(30)\nprint(null.length())");
    let failed = sandbox.hako("profile main.hako");
    failed.says(1, "TypeError");
    failed.says(1, "%  .sleep");
}

#[test]
fn a_file_that_cannot_be_written_loses_neither_the_report_nor_the_source() {
    let sandbox = Sandbox::of("new TimeBox().sleep(30)");
    for path in ["missing/stacks", "main.hako"] {
        let finished = sandbox.hako(&format!("profile main.hako --folded {path}"));
        assert!(finished.status != Some(0) && finished.stderr.contains("%  .sleep"), "{finished:#?}");
    }
    assert_eq!(sandbox.read("main.hako"), "new TimeBox().sleep(30)");
}

#[test]
fn the_page_ties_bars_and_shares_to_lines_and_keeps_names_as_text() {
    let sandbox = Sandbox::new(&[
        ("main.hako", "using \"./<b>;.hako\"\nnap()"),
        ("<b>;.hako", "\nfunction nap() {\n  new TimeBox().sleep(60) // <b>\n}"),
    ]);
    let finished = sandbox.hako("profile main.hako --html page.html --folded stacks");
    assert_eq!(finished.status, Some(0), "{finished:#?}");
    assert!(sandbox.read("stacks").contains(";nap (<b>_.hako:2);.sleep "));

    let page = sandbox.read("page.html");
    let bar = page.lines().find(|line| line.contains("<title>nap (&lt;b&gt;;.hako:2): ")).unwrap();
    assert!(bar.contains(r#"data-line="1:2""#), "{bar}");
    assert!(page.contains(r#"<div data-line="1:3" data-share=""#));
    assert!(!page.contains("<b>"));
}

#[test]
fn an_interrupted_run_still_reports() {
    let sandbox =
        Sandbox::of("new TimeBox().sleep(50)\nprint(\"kept\")\nenv.console.error(\"ready\")\nloop(true) {}");
    let mut command = sandbox.command("profile main.hako --folded stacks");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stderr = BufReader::new(child.stderr.take().unwrap());
    stderr.read_line(&mut String::new()).unwrap();
    // SAFETY: the call takes no pointer, and the process is this test's child.
    unsafe { libc::kill(child.id() as i32, libc::SIGTERM) };

    let text = std::io::read_to_string(stderr).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.signal(), &output.stdout[..]), (Some(libc::SIGTERM), &b"kept\n"[..]));
    assert!(Profile::read(text, &sandbox.read("stacks")).samples(&["<top>", ".sleep"]) > 0);
}

/// `countdown` calls itself, so it is not inlined.
const NAMED: &str = "\
box Rocket {
  countdown(n) {
    if n == 0 { return 0 }
    return me.countdown(n - 1) + 1
  }
}
print(new Rocket().countdown(10))";

#[test]
fn the_jit_names_its_code_for_perf_only_when_asked() {
    let sandbox = Sandbox::of(NAMED);
    let map_of = |words: &str| {
        let mut child = sandbox.command(words).stdout(Stdio::null()).spawn().unwrap();
        assert!(child.wait().unwrap().success());
        let path = format!("/tmp/perf-{}.map", child.id());
        let map = fs::read_to_string(&path).unwrap_or_default();
        _ = fs::remove_file(path);
        map
    };
    assert!(map_of("run --symbols --backend jit main.hako").contains(" Rocket.countdown\n"));
    assert!(!map_of("run --backend jit main.hako").contains("Rocket"));
}

#[test]
fn gdb_stops_in_functions_by_their_names() {
    if !has_build_tool("gdb") {
        return;
    }
    let sandbox = Sandbox::of(NAMED);
    let gdb = |commands: &[&str], program: &[&str]| {
        let mut gdb = Command::new("gdb");
        gdb.args(["--batch", "--nx", "--readnever", "-ex", "set breakpoint pending on"]);
        gdb.args(commands.iter().flat_map(|command| ["-ex", command])).arg("--args").args(program);
        Finished::of(gdb.current_dir(sandbox.path("")).env_remove("DEBUGINFOD_URLS"), b"")
    };

    let jit = [env!("CARGO_BIN_EXE_hako"), "run", "--symbols", "--backend", "jit", "main.hako"];
    let session = gdb(&["break Rocket.countdown", "run", "backtrace 1"], &jit);
    assert!(session.stdout.contains("in Rocket.countdown ()"), "{session:#?}");

    assert_eq!(sandbox.hako("build main.hako -o app --codegen cranelift").status, Some(0));
    let session = gdb(&["info functions countdown"], &["./app"]);
    assert!(session.stdout.contains("hako.Rocket.countdown."), "{session:#?}");
}
