//! `--depfile`

use std::fs::{self, File};
use std::process::Command;
use std::time::{Duration, SystemTime};

use crate::support::{Finished, Sandbox, has_build_tool};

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
    sandbox.hako("compile unused.hako -o out --depfile ./out").says(2, "name the same file");
    sandbox.hako("compile unused.hako -o out --depfile unused.hako").says(1, "it is one of the inputs");
}

/// A project whose `out` is made from a file of this name, and what a build tool thinks of it.
struct Judged {
    sandbox: Sandbox,
    tool: &'static str,
}

/// Files that a name would match if it were taken as a pattern.
const DECOYS: [&str; 3] = ["a1.hako", "axb.hako", "ab.hako"];

impl Judged {
    /// `None` if the name is refused.
    fn new(tool: &'static str, name: &str) -> Option<Judged> {
        let sandbox = Sandbox::new(&DECOYS.map(|decoy| (decoy, "")));
        sandbox.write(name, "");
        sandbox.write("Makefile", "out:\n\t@echo stale\ninclude out.d\n");
        let rules =
            "rule hako\n  command = echo stale\n  depfile = out.d\n  generator = 1\nbuild out: hako\n";
        sandbox.write("build.ninja", rules);
        let format = if tool == "make" { "" } else { "--depfile-format ninja" };
        let mut compile = sandbox.command(&format!("compile -o out --depfile out.d {format} --"));
        let finished = Finished::of(compile.arg(name), b"");
        if finished.status != Some(0) {
            finished.says(1, "a rule cannot hold the name");
            return None;
        }
        Some(Judged { sandbox, tool })
    }

    fn touch(&self, name: &str) {
        let file = File::options().write(true).open(self.sandbox.path(name)).unwrap();
        file.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
    }

    fn is_stale(&self) -> bool {
        let mut dry_run = Command::new(self.tool);
        let finished = Finished::of(dry_run.arg("-n").current_dir(self.sandbox.path(".")), b"");
        assert_eq!(finished.status, Some(0), "{finished:?}\n{}", self.sandbox.read("out.d"));
        finished.stdout.contains("echo stale")
    }
}

#[test]
fn build_tools_follow_exactly_the_file_that_is_named() {
    let punctuation = (' '..='~').filter(|sign| !sign.is_ascii_alphanumeric() && *sign != '/');
    let mut names: Vec<String> = punctuation
        .flat_map(|sign| [format!("a{sign}b.hako"), format!("{sign}b"), format!("a{sign}")])
        .collect();
    let mixtures = [
        "a[1].hako",
        "a[1] %.hako",
        r"a\ b.hako",
        r"a\#b.hako",
        r"a\:b.hako",
        r"a\%b.hako",
        r"a\[1].hako",
        r"a\ [1].hako",
        "a%b%.hako",
        "$(a).hako",
        "a(b).hako",
        "~root/a.hako",
        ".PHONY",
        "箱.hako",
    ];
    names.extend(mixtures.map(String::from));

    for tool in ["make", "ninja"].into_iter().filter(|tool| has_build_tool(tool)) {
        let mut accepted = Vec::new();
        for name in &names {
            let Some(project) = Judged::new(tool, name) else { continue };
            for decoy in DECOYS {
                project.touch(decoy);
            }
            assert!(!project.is_stale(), "{tool} rebuilds though {name:?} has not changed");
            project.touch(name);
            assert!(project.is_stale(), "{tool} misses a change to {name:?}");
            fs::remove_file(project.sandbox.path(name)).unwrap();
            assert!(project.is_stale(), "{tool} misses that {name:?} has gone");
            accepted.push(name.as_str());
        }
        for name in ["a[1].hako", "a%b.hako", "a b.hako", "a#b.hako", "a$b.hako", "a:b.hako", "箱.hako"] {
            assert!(accepted.contains(&name), "{name:?} is refused for {tool}");
        }
    }
}
