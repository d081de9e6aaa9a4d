//! `hako build`, and the executables that it makes.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use crate::support::{Finished, Sandbox, has_llvm, repository};

const HELLO: &str = "print(\"hello\")";

pub(crate) fn generators() -> impl Iterator<Item = &'static str> {
    ["cranelift"].into_iter().chain(has_llvm().then_some("llvm"))
}

/// An executable alone in a directory.
struct Built(Sandbox);

impl Built {
    /// One from each code generator.
    fn each(sandbox: &Sandbox, entry: impl AsRef<Path>) -> Vec<Built> {
        let build = |codegen| {
            let (elsewhere, mut build) = (Sandbox::new(&[]), sandbox.command("build --codegen"));
            build.args([codegen, "-o"]).arg(elsewhere.path("app")).arg(entry.as_ref());
            assert_eq!(Finished::of(&mut build, b"").quiet_success(), "");
            Built(elsewhere)
        };
        generators().map(build).collect()
    }

    /// The source is gone by the time they run.
    fn of(text: &str) -> Vec<Built> {
        Built::each(&Sandbox::of(text), "main.hako")
    }

    fn command(&self) -> Command {
        let mut command = Command::new(self.0.path("app"));
        command.env_clear().current_dir(self.0.path("."));
        command
    }

    fn run(&self, args: &[&str]) -> Finished {
        Finished::of(self.command().args(args), b"")
    }
}

/// Runs hako with only these tools on its `PATH`.
fn with_tools(sandbox: &Sandbox, tools: &[&str], words: &str) -> Finished {
    let directory = tempfile::tempdir().unwrap();
    for tool in tools {
        let path = std::env::var_os("PATH").unwrap();
        let found =
            std::env::split_paths(&path).map(|place| place.join(tool)).find(|place| place.exists()).unwrap();
        std::os::unix::fs::symlink(found, directory.path().join(tool)).unwrap();
    }
    Finished::of(sandbox.command(words).env("PATH", directory.path()), b"")
}

#[test]
fn an_executable_needs_neither_its_source_nor_hako() {
    let sandbox = Sandbox::new(&[
        ("main.hako", "using \"lib.hako\"\nprint(new Greeter().greet(\"world\"))"),
        ("lib.hako", "box Greeter { greet(name) { return \"hello, wide \" + name } }"),
    ]);
    let hako = Sandbox::new(&[]);
    let copied = Command::new("cp").arg(env!("CARGO_BIN_EXE_hako")).arg(hako.path("hako")).status();
    assert!(copied.unwrap().success());
    let mut build = Command::new(hako.path("hako"));
    build.current_dir(sandbox.path(".")).args(["build", "main.hako", "-o"]);
    let built = Built(Sandbox::new(&[]));
    Finished::of(build.arg(built.0.path("app")), b"").quiet_success();
    drop((sandbox, hako));
    assert_eq!(built.run(&[]).quiet_success(), "hello, wide world\n");
}

#[test]
fn an_executable_is_an_ordinary_one() {
    let text = "function main(args) { print(args) return 1 / 0 }";
    for (codegen, linkage) in generators().flat_map(|codegen| [(codegen, ""), (codegen, "--static")]) {
        let built = Built(Sandbox::of(text));
        built.0.hako(&format!("build main.hako -o app --codegen {codegen} {linkage}")).quiet_success();
        let headers = Finished::of(Command::new("readelf").arg("-lW").arg(built.0.path("app")), b"").stdout;
        assert!(headers.contains("Elf file type is DYN"), "{headers}");
        assert_eq!(headers.contains("INTERP"), linkage.is_empty(), "{headers}");

        Finished::of(Command::new("strip").arg(built.0.path("app")), b"").quiet_success();
        let mut runs = vec![built.run(&["fmt", "."])];
        if let Some((_, rest)) = headers.split_once("interpreter: ") {
            let mut loader = Command::new(rest.split(']').next().unwrap());
            runs.push(Finished::of(loader.arg(built.0.path("app")).args(["fmt", "."]), b""));
        }
        for run in runs {
            assert_eq!((run.status, &*run.stdout), (Some(1), "[fmt, .]\n"));
            assert!(run.stderr.contains("at main (main.hako:1:"), "{run:?}");
        }
    }
}

#[test]
fn an_executable_has_only_the_parts_that_it_uses_and_can_be_unwound() {
    let contents = |text: &str| {
        let sandbox = Sandbox::of(text);
        sandbox.hako("build main.hako -o app --codegen cranelift").quiet_success();
        Finished::of(Command::new("readelf").args(["-sSW"]).arg(sandbox.path("app")), b"").stdout
    };
    let (hello, with_regex) = (contents(HELLO), contents("print(new RegexBox(\"a\").isMatch(\"a\"))"));
    assert!(!hello.contains("hako_part_regex") && with_regex.contains("hako_part_regex"));
    assert!(!with_regex.contains("hako_part_toml"));
    // Only the tables for unwinding refer to this section.
    assert!(hello.contains(".gcc_except_table"));
}

#[test]
fn the_same_sources_give_the_same_bytes_wherever_they_lie() {
    let files = [
        ("hako.toml", ""),
        (
            "src/main.hako",
            "using \"../lib/shapes.hako\"\nglobal all = [new Square(), new Circle()]\nprint(all[1].area())",
        ),
        (
            "lib/shapes.hako",
            "box Square { area() { return 1 } }\nbox Circle { area() { return [].first() } }",
        ),
    ];
    for codegen in generators() {
        let [first, second] =
            [(".", "src/main.hako"), ("lib", "../src/main.hako")].map(|(directory, entry)| {
                let built = Built(Sandbox::new(&files));
                let mut build = built.0.command(&format!("build --no-cache --codegen {codegen} {entry} -o"));
                assert_eq!(
                    Finished::of(build.arg(built.0.path("app")).current_dir(built.0.path(directory)), b"")
                        .status,
                    Some(0)
                );
                built.run(&[]).says(1, "at Circle.area (lib/shapes.hako:2:");
                fs::read(built.0.path("app")).unwrap()
            });
        assert!(first == second, "{codegen}");
    }
}

#[test]
fn closed_standard_streams_are_not_taken_by_files() {
    let built =
        Built::of("local file = new FileBox(\"data\", \"w\")\nprint(\"noise\")\nfile.write(\"data\")")
            .remove(0);
    Finished::of(Command::new("sh").args(["-c", "./app <&- >&- 2>&-"]).current_dir(built.0.path(".")), b"")
        .quiet_success();
    assert_eq!(built.0.read("data"), "data");
}

#[test]
fn every_argument_is_the_programs_and_the_result_is_the_status() {
    for built in Built::of("function main(args) { print(args) return 256 + args.length() }") {
        assert_eq!(built.run(&[]).quiet_success(), "[]\n");
        let finished = built.run(&["--help", "--", "run", "é"]);
        assert_eq!((finished.status, &*finished.stdout), (Some(4), "[--help, --, run, é]\n"));
        let latin1 = std::ffi::OsStr::from_bytes(b"caf\xe9");
        Finished::of(built.command().arg(latin1), b"").says(2, "is not UTF-8");
    }
}

#[test]
fn code_for_this_processor_works_and_is_cached_apart() {
    let text = "function main(args) { print(0.1 * (args.length() + 10) - 1.0) }";
    for codegen in generators() {
        let (sandbox, built) = (Sandbox::of(text), Built(Sandbox::new(&[])));
        for (cpu, work) in [("generic", "generated 1"), ("native", "generated 1"), ("native", "generated 0")]
        {
            let mut build =
                sandbox.command(&format!("build main.hako --stats --codegen {codegen} --cpu {cpu} -o"));
            build.arg(built.0.path("app")).env("HAKO_CACHE_DIR", sandbox.path("cache"));
            let finished = Finished::of(&mut build, b"");
            assert!(finished.stderr.contains(work), "{finished:?}");
            // A fused multiplication and subtraction would leave a remainder.
            assert_eq!(built.run(&[]).quiet_success(), "0\n");
        }
    }
}

#[test]
fn a_routine_that_runs_once_gets_less_code() {
    let size_for = |calls: &str| {
        let tests = (0..12).map(|at| format!("if text.charAt({at}) == ',' {{ found.push({at}) }}\n"));
        let sandbox = Sandbox::of(&format!(
            "function commas(text) {{\nlocal found = []\n{}return found\n}}\nfunction main(args) {{ {calls} }}",
            String::from_iter(tests)
        ));
        for built in Built::each(&sandbox, "main.hako") {
            assert_eq!(built.run(&["é,and more,"]).quiet_success(), "[1, 10]\n");
        }
        sandbox.hako("build main.hako --codegen cranelift --emit obj -o main.o").quiet_success();
        fs::metadata(sandbox.path("main.o")).unwrap().len()
    };
    // The first has the larger `main`, and calls `commas` from outside its loop.
    let once = size_for("for i in 0..1 { if args.isEmpty() { print(i) } } print(commas(args[0]))");
    assert!(once < size_for("for i in 0..1 { print(commas(args[0])) }"));
}

#[test]
fn errors_read_as_in_a_run_without_the_excerpt() {
    let sandbox = Sandbox::new(&[]);
    let directory = repository("test_data/run_errors");
    for name in
        ["through_calls/main.hako", "through_calls/ratio.hako", "through_cleanup.hako", "long_trace.hako"]
    {
        sandbox.write(name, fs::read(directory.join(name)).unwrap());
    }
    for entry in ["through_calls/main.hako", "through_cleanup.hako", "long_trace.hako"] {
        // An executable names its sources from the project's directory.
        let (project, name) = entry.split_once('/').unwrap_or((".", entry));
        let run = Finished::of(
            sandbox.command(&format!("run --backend vm {name}")).current_dir(sandbox.path(project)),
            b"",
        );
        let is_call = |line: &&str| line.starts_with("  at ") || line.starts_with("  ... ");
        let expected: Vec<_> = run.stderr.lines().take(1).chain(run.stderr.lines().filter(is_call)).collect();
        assert!(expected.len() > 2, "{run:?}");
        for built in Built::each(&sandbox, entry) {
            let finished = built.run(&[]);
            assert_eq!((finished.status, &finished.stdout), (Some(1), &run.stdout));
            assert_eq!(finished.stderr.lines().collect::<Vec<_>>(), expected);
        }
    }
}

#[test]
fn text_in_strings_and_file_names_stays_text() {
    let sandbox = Sandbox::new(&[]);
    let name = "\"a\" }\ndefine @b $(c) ;é.hako";
    sandbox
        .write(name, r#"function 挨拶() { print("\" }\n@x = global i8 0 ; %s \\00 é") } 挨拶() panic("no")"#);
    for built in Built::each(&sandbox, name) {
        let finished = built.run(&[]);
        assert_eq!(finished.stdout, "\" }\n@x = global i8 0 ; %s \\00 é\n");
        assert!(finished.stderr.contains(&format!("  at <top> ({name}:1:")), "{finished:?}");
    }
}

#[test]
fn a_source_path_need_not_be_utf8() {
    let (sandbox, name) = (Sandbox::new(&[]), std::ffi::OsStr::from_bytes(b"caf\xe9/main.hako"));
    sandbox.write(name, HELLO);
    for built in Built::each(&sandbox, name) {
        assert_eq!(built.run(&[]).quiet_success(), "hello\n");
    }
}

#[test]
fn a_function_too_large_for_llvm_still_works() {
    let steps = "if total % 3 == 0 { parts.push(total) } total = total + args.length() + 1\n".repeat(1500);
    let text = format!("function main(args) {{ local total = 0, parts = []\n{steps}print(parts.length()) }}");
    let sandbox = Sandbox::of(&text);
    for built in Built::each(&sandbox, "main.hako") {
        assert_eq!(built.run(&[]).quiet_success(), "500\n");
    }
}

/// LLVM 14 crashes on this loop if it is given opaque pointers.
#[test]
fn a_loop_that_updates_an_array_in_place_builds() {
    let text = "local counts = []\nfor i in 0..128 { counts.push(i) }\n\
                for i in 0..1280 { counts.set(i % 128, counts.get(i % 128) + 1) }\nprint(counts.get(5))";
    for built in Built::of(text) {
        assert_eq!(built.run(&[]).quiet_success(), "15\n");
    }
}

#[test]
fn an_object_file_defines_the_two_symbols() {
    let sandbox = Sandbox::of(HELLO);
    for codegen in generators() {
        sandbox.hako(&format!("build main.hako --emit obj -o main.o --codegen {codegen}")).quiet_success();
        let mut nm = Command::new("nm");
        nm.args(["--extern-only", "--defined-only", "--format=just-symbols"]).arg(sandbox.path("main.o"));
        assert_eq!(Finished::of(&mut nm, b"").quiet_success(), "hako_context\nhako_entries\n");
    }
}

#[test]
fn llvm_ir_needs_no_tools() {
    let sandbox = Sandbox::of(HELLO);
    let ir = with_tools(&sandbox, &[], "build main.hako --emit llvm-ir -o -").quiet_success();
    assert!(ir.contains("\n@hako_entries = constant [1 x ptr]"), "{ir}");
    with_tools(&sandbox, &[], "build main.hako --emit llvm-ir -o main.ll").quiet_success();
    assert_eq!(sandbox.read("main.ll"), ir);
}

#[test]
fn without_llvm_it_takes_cranelift_unless_told_otherwise() {
    let sandbox = Sandbox::of(HELLO);
    with_tools(&sandbox, &["cc", "ld"], "build main.hako -o app --codegen llvm")
        .says(1, "`apt install llvm`");
    assert!(!sandbox.path("app").exists());
    with_tools(&sandbox, &["cc", "ld"], "build main.hako -o app").quiet_success();
    assert_eq!(Built(sandbox).run(&[]).quiet_success(), "hello\n");
}

#[test]
fn a_failed_build_leaves_the_output_as_it_was() {
    let sandbox = Sandbox::new(&[("main.hako", HELLO), ("typo.hako", "print(typo)"), ("app", "old")]);
    with_tools(&sandbox, &[], "build main.hako -o app").says(1, "cannot find the linker `cc`");
    with_tools(&sandbox, &["cc"], "build main.hako -o app").says(1, "cannot run `ld`");
    sandbox.hako("build typo.hako -o app").says(1, "`typo` is not declared");
    assert_eq!(sandbox.read("app"), "old");
    assert_eq!(fs::read_dir(sandbox.path(".")).unwrap().count(), 3);
}

#[test]
fn impossible_outputs_are_refused() {
    let sandbox = Sandbox::new(&[("main.hako", "using \"src/lib.hako\""), ("src/lib.hako", HELLO)]);
    sandbox.hako("build main.hako -o src/../src/lib.hako").says(1, "it is one of the inputs");
    assert_eq!(sandbox.read("src/lib.hako"), HELLO);
    sandbox.hako("build main.hako -o absent/app").says(1, "cannot write absent/app");
    sandbox.hako("build main.hako -o src").says(1, "cannot write src");
    sandbox.hako("build main.hako -o -").says(2, "only `--emit llvm-ir`");
    sandbox.hako("build main.hako -o a --emit llvm-ir --codegen cranelift").says(2, "no LLVM IR");
}
