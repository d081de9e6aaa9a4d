//! Upstream's command line.

use std::process::Command;

use crate::support::{Finished, Sandbox};

const SOURCE: &str = "function main(args) {\n  print(args)\n  return 3\n}";

#[test]
fn flags_before_the_file_run_it() {
    let sandbox = Sandbox::of(SOURCE);
    for flags in
        ["--backend vm", "--backend=mir --dev", "--dev --no-optimize --backend llvm --debug-fuel unlimited"]
    {
        let ran = sandbox.hako(&format!("{flags} main.hako -- one --json-file"));
        assert_eq!(
            (ran.status, &*ran.stdout, &*ran.stderr),
            (Some(3), "[one, --json-file]\n", ""),
            "{flags}"
        );
    }
}

#[test]
fn dumping_and_verifying_do_not_run_the_program() {
    let sandbox = Sandbox::of(SOURCE);
    let dumped = sandbox.hako("--backend mir --dump-mir main.hako").quiet_success();
    assert_eq!(dumped, sandbox.hako("dump merged-mir main.hako").quiet_success());
    assert!(sandbox.hako("--verify main.hako").quiet_success().starts_with("compiled 1 function"));
    Sandbox::of("print(nothing)").hako("--verify main.hako").says(1, "`nothing` is not declared");
}

#[test]
fn emit_exe_builds() {
    let sandbox = Sandbox::of(SOURCE);
    assert_eq!(sandbox.hako("--backend mir --emit-exe app main.hako").status, Some(0));
    let ran = Finished::of(Command::new(sandbox.path("app")).arg("one"), b"");
    assert_eq!((ran.status, &*ran.stdout), (Some(3), "[one]\n"));
}

#[test]
fn our_own_flags_may_still_come_before_a_command() {
    assert_eq!(Sandbox::of(SOURCE).hako("--verify run main.hako").stdout, "[]\n");
}

#[test]
fn what_is_not_supported_is_a_usage_error() {
    let sandbox = Sandbox::of(SOURCE);
    sandbox.hako("--backend vm --emit-mir-json out.json main.hako").says(2, "upstream's own compiler");
    sandbox.hako("--mir-json-file=in.json").says(2, "upstream's own compiler");
    sandbox.hako("--backend wasm main.hako").says(2, "invalid value");
    sandbox.hako("--backend vm").says(2, "<FILE>");
}
