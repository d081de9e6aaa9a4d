//! What all commands share.

use crate::support::{Finished, Sandbox};

const SOURCE: &str = "function called() {}\nfunction never() {}\ncalled()";

#[test]
fn a_wrong_command_line_has_status_2() {
    let sandbox = Sandbox::of("");
    sandbox.hako("").says(2, "Usage");
    sandbox.hako("chek main.hako").says(2, "'check'");
    sandbox.hako("check").says(2, "<PATH>");
    sandbox.hako("run --backend abacus main.hako").says(2, "invalid value");
    sandbox.hako("dump nonsense main.hako").says(2, "merged-mir");
}

#[test]
fn help_and_version_go_to_standard_output() {
    let sandbox = Sandbox::new(&[]);
    assert!(sandbox.hako("--help").quiet_success().contains("Commands:"));
    assert_eq!(sandbox.hako("--version").quiet_success(), format!("hako {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn bash_completes_a_command_with_the_script() {
    let script = Sandbox::new(&[]).hako("completions bash").quiet_success();
    let typed = "COMP_WORDS=(hako wa); COMP_CWORD=1; _hako hako wa hako; echo ${COMPREPLY[*]}";
    let bash = Finished::of(&mut std::process::Command::new("bash"), format!("{script}\n{typed}").as_bytes());
    assert_eq!(bash.quiet_success(), "watch\n");
}

#[test]
fn stats_count_and_time_the_executions() {
    let stats = Sandbox::of(SOURCE).hako("compile --stats main.hako").stderr;
    for (query, count) in [("parse", "1"), ("loop_scope", "3"), ("merged_mir", "3")] {
        let mut rows = stats.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
        let row = rows.find(|row| row[0] == query).unwrap();
        assert!(row[1] == count && row[2].parse::<f64>().is_ok(), "{stats}");
    }
}

#[test]
fn the_log_has_one_line_for_each_execution_and_names_its_key() {
    let sandbox = Sandbox::of(SOURCE);
    let log = |filter| Finished::of(sandbox.command("compile main.hako").env("HAKO_LOG", filter), b"").stderr;
    let all = log("debug");
    for span in ["parse{of=main.hako}: hako", "loop_scope{of=never/0 in main.hako}: hako"] {
        assert_eq!(all.matches(span).count(), 1, "{all}");
    }
    assert!(!log("hako_plan=debug").contains("parse"));
    assert!(log("hako=loud").contains("HAKO_LOG is ignored"));
}

#[test]
fn colour_is_off_in_a_pipe_and_under_no_color() {
    let sandbox = Sandbox::of("typo");
    let is_coloured = |variables: &[&str]| {
        let mut command = sandbox.command("check main.hako");
        Finished::of(command.envs(variables.iter().map(|name| (name, "1"))), b"").stderr.contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}
