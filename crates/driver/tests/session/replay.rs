//! When a run is replayed, and when it is not.

use hako_driver::{EarlyEnd, find_tests, render_run_error};

use crate::support::Project;

const UNUSED: &str = "function unused() { return 0 }\n";

/// Runs `text`, and runs it again after an edit to a function that it does not call.
fn is_replayed(text: &str) -> bool {
    let mut project =
        Project::new("/main.hako", &[("/main.hako", format!("{UNUSED}function main() {{ {text} }}"))]);
    let (first, _) = project.run();
    assert_eq!((first.replayed, first.outcome.stop), (false, None), "{text}");
    project
        .write("/main.hako", &format!("{}function main() {{ {text} }}", UNUSED.replace('0', "1")))
        .compile();
    let (second, third) = (project.run().0.replayed, project.run().0.replayed);
    assert_eq!(second, third, "{text}");
    second
}

#[test]
fn printing_is_replayed() {
    assert!(is_replayed("print(1)"));
    assert!(is_replayed("console.write(1)  env.stdout().writeLine(CSV.parse('a'))"));
}

#[test]
fn a_run_that_touched_the_world_is_not() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("note");
    let write = format!("local f = new FileBox()\nf.open({path:?}, \"w\")\nf.write(\"x\")\nf.close()");
    let read = format!("local f = new FileBox()\nf.open({path:?}, \"r\")\nprint(f.read())");
    for text in
        [&write, &read, "print(env.get(\"HOME\"))", "print(env.now_ms())", "print(env.console.readLine())"]
    {
        assert!(!is_replayed(text), "{text}");
    }
}

#[test]
fn nor_is_one_that_looked_at_a_directory_a_stream_or_another_program() {
    for text in [
        "env.dir.list('.')",
        "env.dir.current()",
        "env.dir.temporary()",
        "env.file.exists('absent')",
        "env.stdin().read(1)",
        "new CsvReaderBox(env.stdin()).readRow()",
        "env.run(['true'])",
    ] {
        assert!(!is_replayed(text), "{text}");
    }
}

#[test]
fn random_numbers_are_replayed_only_with_a_seed() {
    assert!(is_replayed("print(new RandomBox(7).random())"));
    assert!(!is_replayed("print(new RandomBox().random())"));
}

#[test]
fn a_run_that_printed_too_much_is_not() {
    assert!(!is_replayed("local s = \"x\"\nloop(s.length() < 2000000) { s = s + s }\nprint(s)"));
}

#[test]
fn an_edit_to_a_called_function_runs_again() {
    let text = "function value() { return 1 }\nfunction main() { print(value()) }";
    let mut project = Project::new("/main.hako", &[("/main.hako", text)]);
    project.run();
    project.write("/main.hako", &text.replace('1', "2")).compile();
    let (execution, stdout) = project.run();
    assert_eq!((execution.replayed, stdout.as_str()), (false, "2\n"));
}

#[test]
fn a_replayed_error_has_the_lines_of_today() {
    let text = "function main() {\n  print(\"before\")\n  assert_eq(1, 2)\n}\n";
    let mut project = Project::new("/main.hako", &[("/main.hako", text)]);
    project.run();
    project.write("/main.hako", &format!("{UNUSED}{}", text.replace("  assert", "\n\n  assert"))).compile();
    let (execution, stdout) = project.run();
    assert_eq!((execution.replayed, stdout.as_str()), (true, "before\n"));
    let Some(EarlyEnd::Error(error)) = execution.outcome.stop else { panic!("the run fails") };
    let shown = render_run_error(project.session.db(), project.session.programs()[0], &error, false);
    assert!(shown.contains("at main (main.hako:6:3)"), "{shown}");
}

#[test]
fn only_the_tests_that_called_what_changed_run_again() {
    let text = "static box M {
      one() { return 1 }
      two() { return 2 }
      test_one() { return me.one() > 0 }
      test_two() { return me.two() > 0 }
    }";
    let replayed = |project: &Project| -> Vec<bool> {
        let db = project.session.db();
        find_tests(db, project.session.programs(), "").iter().map(|test| test.run(db).replayed).collect()
    };
    let mut project = Project::new("/", &[("/m.hako", text)]);
    assert_eq!(replayed(&project), [false, false]);
    project.write("/m.hako", &text.replace('2', "3")).compile();
    assert_eq!(replayed(&project), [true, false]);
}
