//! What a run takes over from the one before it, and what it must not.

use hako_driver::{Backend, Executions, Tiering};

use crate::random_runs::BACK_ENDS;
use crate::support::Project;

/// `count` files whose functions each have a hot loop and are too awkward to inline, and a main file that calls all.
fn busy_project(count: usize, backend: Backend) -> Project {
    let usings: String = (0..count).map(|index| format!("using \"m{index}.hako\" as M{index}\n")).collect();
    let calls: String = (0..count).map(|index| format!("print(M{index}.work(20))\n")).collect();
    let mut texts = vec![("/main.hako".to_owned(), format!("{usings}function main() {{\n{calls}}}"))];
    texts.extend((0..count).map(|index| (format!("/m{index}.hako"), busy_file(index, "sum = sum + i"))));
    Project::with_backend("/main.hako", &texts, backend)
}

fn busy_file(index: usize, statement: &str) -> String {
    let body =
        format!("local sum = 0\ntry {{ for i in 0..n {{ {statement} }} }} catch (e) {{ }}\nreturn sum");
    format!("static box M{index} {{\nwork(n) {{ {body} }}\nhalf(n) {{ return n / 2 }} }}")
}

/// Edits the first file, and gives what the run then executed.
fn run_after_edit(project: &mut Project, statement: &str, first_line: &str) -> Executions {
    project.write("/m0.hako", &busy_file(0, statement)).compile();
    let (execution, stdout) = project.run();
    assert_eq!((execution.replayed, stdout.lines().next()), (false, Some(first_line)));
    project.session.db().take_executions()
}

#[test]
fn an_edit_generates_code_for_what_it_changed_however_large_the_program() {
    for backend in [Backend::Jit, Backend::Auto(Tiering::ThreadedAfter(0))] {
        let edits = [("sum = sum + i * 2", "380"), ("sum = sum + i\nsum = sum + 1", "210")];
        let counts = [3, 30].map(|files| {
            let mut project = busy_project(files, backend);
            project.run();
            assert!(project.session.db().take_executions().keys("machine_code").len() >= files);
            let edits = edits.into_iter().chain([("sum = sum + me.half(i)", "90")]);
            let count =
                |(statement, sum)| run_after_edit(&mut project, statement, sum).keys("machine_code").len();
            edits.map(count).collect::<Vec<_>>()
        });
        assert_eq!(counts[0], counts[1], "{backend:?}");
        assert!(counts[0].iter().all(|count| (1..=2).contains(count)), "{backend:?}: {counts:?}");
    }
}

#[test]
fn each_run_starts_from_fresh_state() {
    let text = |step: usize| {
        format!(
            "global total = 0
             static box Log {{ lines = []\nadd(text) {{ me.lines.push(text)\nreturn me.lines.length() }} }}
             function note() {{ total = total + 1\nlocal text = \"a long constant\"\ntext = text + total\nreturn text }}
             function main() {{ for i in 0..9 {{ Log.add(note()) }}\nprint(Log.add(0) + {step})\nprint(note())\nLog.fini() }}"
        )
    };
    for backend in BACK_ENDS {
        let mut project = Project::with_backend("/main.hako", &[("/main.hako", text(0))], backend);
        for step in 0..3 {
            project.write("/main.hako", &text(step)).compile();
            assert_eq!(project.run().1, format!("{}\na long constant10\n", 10 + step), "{backend:?}");
        }
    }
}

#[test]
fn a_run_depends_on_the_kept_code_that_it_calls_and_on_no_other() {
    let text = |called: &str, one: usize, two: usize| {
        format!(
            "function one() {{ return {one} }}\nfunction two() {{ return {two} }}
             function pick(n) {{ if n == 1 {{ return one() }}\nreturn two() }}\nprint(pick({called}))"
        )
    };
    let mut project = Project::new("/main.hako", &[("/main.hako", text("1", 10, 20))]);
    let mut run = |text: String| {
        project.write("/main.hako", &text).compile();
        let (execution, stdout) = project.run();
        (execution.replayed, stdout.trim().to_owned())
    };
    assert_eq!(run(text("1", 10, 20)), (false, "10".into()));
    assert_eq!(run(text("2", 10, 20)), (false, "20".into()));
    assert_eq!(run(text("2", 11, 20)), (true, "20".into()), "only an earlier run called `one`");
    assert_eq!(run(text("1", 11, 20)), (false, "11".into()));
    assert_eq!(run(text("2", 11, 20)), (false, "20".into()));
    assert_eq!(run(text("2", 11, 21)), (false, "21".into()), "`two` was kept, and was called");
}

/// The renamed methods pile up, so the program is loaded afresh several times on the way.
#[test]
fn replay_outlasts_loading_afresh() {
    let text = |version: usize| {
        let methods: String = (0..20).map(|index| format!("m{index}_{version}() {{ }}\n")).collect();
        format!(
            "static box Busy {{ {methods} get() {{ return 1 }} }}
             function steady() {{ return {} }}
             function test_busy() {{ Busy.get() }}\nfunction test_steady() {{ print(steady()) }}",
            version / 30
        )
    };
    let mut project = Project::new("/main.hako", &[("/main.hako", text(0))]);
    for version in 0..100 {
        project.write("/main.hako", &text(version)).compile();
        let db = project.session.db();
        let tests = hako_driver::find_tests(db, project.session.programs(), "");
        let [busy, steady] = [0, 1].map(|index| tests[index].run(db));
        let expected = (false, version % 30 != 0, format!("{}\n", version / 30));
        assert_eq!((busy.replayed, steady.replayed, steady.output), expected, "version {version}");
    }
}
