//! Running out of stack, memory, readers or disk, and structures deeper than any stack.

use std::fs::File;
use std::io::Read;
use std::process::Stdio;

use super::Everywhere;
use crate::support::{Finished, Sandbox};

#[test]
fn running_out_of_stack_or_memory_keeps_the_output_and_runs_no_handler() {
    let program = Everywhere::of(
        r#"
        box Mirror { toString() { return "<" + me } }
        function endless(n) { return endless(n + 1) + 1 }
        function callback(n) { return [n].map(callback) }
        function count(n) { if n == 0 { return 0 } return count(n - 1) + 1 }
        function main(args) {
          print(count(10000))
          {
            if args[0] == "endless" { endless(0) }
            if args[0] == "callback" { callback(0) }
            if args[0] == "text" { print(new Mirror()) }
            print("0123456789".repeat(args[0].toInteger()).length())
          } catch (e) { print(e) }
        }"#,
    );
    for way in ["endless", "callback", "text"] {
        for Finished { status, stdout, stderr } in program.runs(way) {
            assert_eq!((status, &*stdout), (Some(1), "10000\n"), "{stderr}");
            assert!(stderr.starts_with("error: stack overflow\n"), "{stderr}");
            assert!(stderr.contains(" more calls\n") && stderr.lines().count() < 40, "{stderr}");
            assert!(stderr.lines().last().unwrap().starts_with("  at main (main.hako:"), "{stderr}");
        }
    }
    // More than the cap, more than any machine has, and more than a word can count.
    for count in ["1000000000", "100000000000000", "9223372036854775807"] {
        for Finished { status, stdout, stderr } in program.runs(count) {
            assert_eq!((status, &*stdout), (Some(1), "10000\n"), "{stderr}");
            assert!(stderr.starts_with("error: out of memory\n"), "{stderr}");
        }
    }
}

#[test]
fn output_that_cannot_be_written_ends_the_program() {
    let program = Everywhere::of("function main(args) { print(1) loop(args.length() > 0) { print(2) } }");
    for mut command in program.commands("endless") {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(1), Vec::new()));
    }
    let sandbox = Sandbox::new(&[]);
    for mut command in
        program.commands("").chain(program.commands("endless")).chain([sandbox.command("--help")])
    {
        command.stdout(File::create("/dev/full").unwrap());
        Finished::of(&mut command, b"").says(1, "cannot write the output: No space left");
    }
}

#[test]
fn a_program_can_tell_that_its_files_have_failed() {
    let text = r#"
        local file = new FileBox()
        print([file.open("absent"), file.open(".", "w"), file.open("/dev/full", "w")])
        file.write("lost") catch (e) { print(e.kind) }"#;
    Everywhere::of(text).prints("[0, 0, 1]\nIOError\n");
}

#[test]
fn deep_structures_are_compared_finalised_printed_encoded_and_freed() {
    let program = Everywhere::of(
        r#"
        box Node { next
          birth(next) { me.next = next } }
        enum List { End, Link(List) }
        function main(args) {
          local array = [], map = %{}, node = null, list = List::End, twin = List::End, closure = null
          for i in 0..args[0].toInteger() {
            array = [array]
            map = %{"k" => map}
            node = new Node(node)
            list = List::Link(list)
            twin = List::Link(twin)
            local inner = closure
            closure = fn() { return inner }
          }
          node.fini()
          JSON.parse("[".repeat(65537)) catch (e) { print([e.kind, list == twin]) }
          print([array.toString().length(), list.toString().length() > 20000])
          print([JSON.stringify(array).length(), JSON.stringify(map).length()])
        }"#,
    );
    for finished in program.runs("10000") {
        assert_eq!(finished.quiet_success(), "[ValueError, true]\n[20002, true]\n[20002, 60002]\n");
    }
    // Whether there is stack enough to print these depends on how hako was compiled.
    for Finished { status, stdout, stderr } in program.runs("200000") {
        assert!(stdout.starts_with("[ValueError, true]\n"), "{stderr}");
        let overflowed = status == Some(1) && stderr.starts_with("error: stack overflow\n");
        assert!(overflowed || (status == Some(0) && stdout.ends_with("[400002, 1200002]\n")), "{stderr}");
    }
}

#[cfg(debug_assertions)]
#[test]
fn an_internal_error_names_the_function_and_asks_for_a_report() {
    let sandbox = Sandbox::of("function cursed(x) { return x }\nfunction test_it() { cursed(1) }\ncursed(1)");
    for words in [
        "run --backend vm",
        "run --backend jit",
        "run",
        "compile",
        "build -o app",
        "dump merged-mir",
        "explain",
        "test",
    ] {
        let mut command = sandbox.command(&format!("{words} main.hako"));
        let Finished { status, stdout, stderr } =
            Finished::of(command.env("HAKO_FAULT", "cursed/1").env_remove("RUST_BACKTRACE"), b"");
        let said = stdout + &stderr;
        assert_eq!(status, Some(70), "{words}: {said}");
        assert!(said.contains("internal error while compiling cursed/1 in main.hako"), "{words}: {said}");
        assert!(said.contains("Please report it") && !said.contains("panicked"), "{words}: {said}");
    }
}
