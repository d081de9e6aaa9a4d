//! `--depfile`

use crate::support::Sandbox;

fn project(library: &str) -> Sandbox {
    Sandbox::new(&[("main.hako", &format!("using \"{library}\"")), (library, ""), ("unused.hako", "")])
}

#[test]
fn the_rule_lists_what_was_read() {
    for command in ["compile", "build --emit llvm-ir"] {
        let sandbox = project("my lib/#1 $.hako");
        sandbox.hako(&format!("{command} main.hako -o out --depfile out.d")).quiet_success();
        let library = r"my\ lib/\#1\ $$.hako";
        assert_eq!(
            sandbox.read("out.d"),
            format!("out: \\\n  main.hako \\\n  {library}\n\nmain.hako:\n{library}:\n")
        );
    }
}

#[test]
fn a_manifest_is_an_input() {
    let sandbox = Sandbox::new(&[
        ("main.hako", "using app.util"),
        ("hako.toml", "[modules]\n\"app.util\" = \"util.hako\""),
        ("util.hako", ""),
    ]);
    sandbox.hako("compile main.hako -o out --depfile out.d").quiet_success();
    assert!(sandbox.read("out.d").starts_with("out: \\\n  hako.toml \\\n  main.hako \\\n  util.hako\n"));
}

#[test]
fn a_rule_that_would_mislead_is_refused() {
    let sandbox = project("a;b.hako");
    sandbox
        .hako("compile main.hako -o out --depfile out.d")
        .says(1, "a rule cannot hold the name \"a;b.hako\"");
    sandbox.hako("compile unused.hako --depfile out.d").says(2, "--output");
    sandbox.hako("compile unused.hako -o out --depfile out").says(2, "name the same file");
    sandbox.hako("compile unused.hako -o out --depfile unused.hako").says(1, "it is one of the inputs");
}
