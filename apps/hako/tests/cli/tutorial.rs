//! Follows `docs/guide/tutorial.md` from top to bottom in an empty directory, as its reader would.
//!
//! A `hako` fence whose first line is `// NAME.hako` is saved under that name. In a `console` fence, each line
//! that starts with `$` is run by the shell, and must print the lines below it, where `…` stands for any text.

use std::env;
use std::path::Path;
use std::process::Command;

use crate::markdown::fences_in;
use crate::support::{Finished, Sandbox, repository};

/// Runs a line in the shell, with `hako` on the `PATH`. Gives what a terminal would show.
fn run_in_shell(sandbox: &Sandbox, command_line: &str) -> String {
    let mut search_path = vec![Path::new(env!("CARGO_BIN_EXE_hako")).parent().unwrap().to_owned()];
    search_path.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("exec 2>&1; {command_line}")]).current_dir(sandbox.path(""));
    shell.env("PATH", env::join_paths(search_path).unwrap()).env("NO_COLOR", "1").env_remove("HAKO_LOG");
    let finished = Finished::of(&mut shell, b"");
    assert_eq!(finished.status, Some(0), "`{command_line}` failed:\n{}", finished.stdout);
    finished.stdout
}

fn line_matches(printed: &str, expected: &str) -> bool {
    match expected.split_once('…') {
        Some((start, end)) => printed.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => printed == expected,
    }
}

#[test]
fn each_command_prints_what_the_tutorial_shows() {
    let sandbox = Sandbox::new(&[]);
    for fence in fences_in(&repository("docs/guide/tutorial.md")) {
        let lines: Vec<&str> = fence.text.lines().collect();
        if fence.language == "hako"
            && let Some(file_name) = lines[0].strip_prefix("// ")
        {
            sandbox.write(file_name, &fence.text);
        }
        if fence.language == "console" {
            for step in lines.chunk_by(|_, next_line| !next_line.starts_with("$ ")) {
                let (command_line, expected) = (step[0].strip_prefix("$ ").unwrap(), &step[1..]);
                let printed = run_in_shell(&sandbox, command_line);
                let is_as_shown = printed.lines().count() == expected.len()
                    && printed.lines().zip(expected).all(|(line, expected)| line_matches(line, expected));
                assert!(is_as_shown, "tutorial.md:{}: `{command_line}` printed:\n{printed}", fence.line);
            }
        }
    }
    assert!(sandbox.path("count").is_file(), "the tutorial ends with an executable");
}
