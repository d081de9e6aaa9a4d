//! The warnings that come from inference: what is reported, and what is not.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use hako_driver::{Database, Disk, Goal, Options, Report, Severity, compile, with_large_stack};
use hako_hir::WarningKind;

use crate::support::{Project, check_goldens, test_data};

pub(crate) fn reports(project: &Project) -> Vec<Report> {
    compile(&project.db, &[project.program], Goal { least: Severity::Mistake, lower: false }).reports
}

/// Each line that is to get warnings ends in a comment with their kinds. The other lines are near misses.
#[test]
fn mistakes_are_reported_and_near_misses_are_not() {
    check_goldens("checking", |input| {
        let project = Project::load(input);
        let text = project.program.file(&project.db).contents(&project.db).shown();
        let mut marked = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            let names = line.rsplit_once("// ").into_iter().flat_map(|(_, comment)| comment.split(", "));
            let kinds = names.filter(|&name| WarningKind::ALL.iter().any(|kind| kind.name() == name));
            marked.extend(kinds.map(|kind| (number, kind)));
        }
        let kind_of = |report: &Report| report.diagnostic.kind.map_or("error", WarningKind::name);
        let reported: Vec<_> =
            reports(&project).iter().map(|report| (report.position.line, kind_of(report))).collect();
        let rendered = project.compile(Severity::Mistake);
        assert_eq!(reported, marked, "{}\n{rendered}", input.display());
        vec![("txt".to_owned(), rendered)]
    });
}

#[test]
fn a_fix_takes_its_warning_away() {
    let mistakes = [
        ("print(\"a\".toUppercase())", "print(\"a\".toUpperCase())"),
        ("box A { count = 0\n f() { me.cuont = 1 } }", "box A { count = 0\n f() { me.count = 1 } }"),
        ("box A { count = 0\n f() { return count } }", "box A { count = 0\n f() { return me.count } }"),
        ("static box A { size = 0 }\nprint(A.sise + 1)", "static box A { size = 0 }\nprint(A.size + 1)"),
        ("if [].isEmpty { }", "if [].isEmpty() { }"),
        ("function f(a: Strnig) { }", "function f(a: String) { }"),
        ("print(\"\\u{1F600}\")", "print(\"\\ud83d\\ude00\")"),
        ("env.console.lgo(1)", "env.console.log(1)"),
        ("function f() { f()\n return Result.Ok(1) }", "function f() { f()?\n return Result.Ok(1) }"),
    ];
    with_large_stack(|| {
        for (wrong, right) in mistakes {
            let fix =
                reports(&Project::of(wrong)).pop().and_then(|report| report.diagnostic.fix).expect(wrong);
            let mut fixed = wrong.to_owned();
            fixed.replace_range(std::ops::Range::<usize>::from(fix.range), &fix.replacement);
            assert_eq!(fixed, right);
            assert_eq!(reports(&Project::of(right)), []);
        }
    });
}

pub(crate) fn sources_below(directory: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in directory.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(sources_below(&path));
        } else if path.extension().is_some_and(|ending| ending == "hako") {
            found.push(path.canonicalize().unwrap());
        }
    }
    found.sort();
    found
}

#[test]
fn the_examples_and_benchmarks_get_no_warnings() {
    let directories = ["../apps/examples", "bench", "slips"].map(test_data);
    with_large_stack(|| {
        for path in directories.iter().flat_map(|directory| sources_below(directory)) {
            let db = Database::new(Arc::new(Disk::new().unwrap()), Options::default());
            let checked = compile(&db, &[db.program(&path)], Goal { least: Severity::Mistake, lower: false });
            // A file that is only part of a program may lack some names.
            let mistakes =
                checked.reports.iter().filter(|report| report.diagnostic.severity == Severity::Mistake);
            assert_eq!(mistakes.map(|report| report.render(&db, false)).collect::<String>(), "");
        }
    });
}

#[test]
fn the_manual_describes_every_kind() {
    let manual = std::fs::read_to_string(test_data("../docs/guide/checking.md")).unwrap();
    for kind in WarningKind::ALL {
        assert!(manual.contains(&format!("| `{}` |", kind.name())), "{}", kind.name());
    }
}
