//! What a process holds of the system's memory and files, on each back end.

use std::process::Command;

use crate::support::{Finished, Sandbox};

/// A function that reads one of the process's own figures, in megabytes.
const MEGABYTES: &str = r#"
function megabytes(figure) {
  local line = new RegexBox(figure + r":\s*\d+").find(env.file.read("/proc/self/status"))
  return new RegexBox(r"\d+").find(line).toInteger() / 1024
}
"#;

/// The lines that the program prints under each back end and as an executable, with at most 100 open files.
fn outputs(program: &str) -> Vec<Vec<i64>> {
    let sandbox = Sandbox::of(&format!("{MEGABYTES}{program}"));
    sandbox.hako("build main.hako --codegen cranelift -o main").quiet_success();
    let run = |command: &str| {
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("ulimit -n 100; exec {command}")).arg(env!("CARGO_BIN_EXE_hako"));
        let output = Finished::of(shell.current_dir(sandbox.path("")), b"").quiet_success();
        output.lines().map(|line| line.parse().unwrap()).collect()
    };
    [r#""$0" run --backend vm main.hako"#, r#""$0" run --backend jit main.hako"#, "./main"].map(run).into()
}

#[test]
fn a_loop_that_makes_cycles_stays_the_same_size() {
    let program = r#"
        box Parser {
          birth() {
            me.text = "x".repeat(20000)
            me.handlers = { measure: fn() { me.text.length() } }
          }
        }
        function rounds(count) {
          for i in 0..count { new Parser().handlers.measure() }
          print(megabytes("VmHWM"))
        }
        rounds(1000)
        rounds(10000)"#;
    for peaks in outputs(program) {
        assert!(peaks[1] < peaks[0] + 16, "{peaks:?}");
    }
}

#[test]
fn files_that_only_cycles_hold_are_closed() {
    // With much that is alive, the heap's growth alone would not start a collection in time.
    let program = r#"
        local alive = []
        for i in 0..100000 { alive.push([i]) }
        local opened = 0
        for i in 0..1000 {
          local holder = { file: new FileBox() }
          holder.self = holder
          opened += holder.file.open("main.hako")
          if env.file.read("main.hako") == null { opened = 0 }
        }
        print(opened + alive[0][0])"#;
    assert_eq!(outputs(program), [[1000]; 3]);
}

#[test]
fn freed_memory_goes_back_to_the_system_at_once() {
    let program = r#"
        function fill(rows, count, length) {
          for i in 0..count { rows.push("x".repeat(length)) }
        }
        print(megabytes("VmRSS"))
        local rows = []
        fill(rows, 600000, 200)
        fill(rows, 15000, 10000)
        print(megabytes("VmRSS"))
        rows.clear()
        print(megabytes("VmRSS"))"#;
    for sizes in outputs(program) {
        let [before, full, after] = sizes[..] else { panic!("{sizes:?}") };
        assert!(full > before + 280 && after < before + 100, "{sizes:?}");
    }
}

#[test]
fn bytes_take_a_byte_each_and_lines_take_none() {
    let program = r#"
        local file = new FileBox("large", "rw")
        for i in 0..40 { file.write(("x".repeat(9999) + "\n").repeat(100)) }
        print(megabytes("VmHWM"))
        file.seek(0)
        while file.readLine() != null { }
        print(megabytes("VmHWM"))
        local bytes = file.readBytes()
        print(megabytes("VmHWM") + bytes.length() - 40000000)"#;
    for peaks in outputs(program) {
        assert!(peaks[1] < peaks[0] + 10 && (peaks[0] + 20..peaks[0] + 60).contains(&peaks[2]), "{peaks:?}");
    }
}
