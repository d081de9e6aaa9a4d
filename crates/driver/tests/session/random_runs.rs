//! After edits that change types, layouts and call targets, a session's runs equal those of a fresh database.
//!
//! The session keeps bytecode, classes, facts and machine code from run to run, so each of these edits is a chance
//! to run something stale. `HAKO_TEST_EDITS` sets how many each back end gets.

use std::path::Path;

use fastrand::Rng;
use hako_driver::{
    Backend, Database, Module, Options, Report, RunSummary, TestFailure, Tiering, compile, find_tests,
    tidy_after_runs, with_large_stack,
};

use crate::support::{GOAL, Project, run};

pub(crate) const BACK_ENDS: [Backend; 5] = [
    Backend::Vm,
    Backend::Jit,
    Backend::Auto(Tiering::After(2)),
    Backend::Auto(Tiering::ThreadedAfter(1)),
    Backend::Auto(Tiering::Thrifty),
];

/// One of these stands in each place of a file, the first to begin with. `#` is a digit, and `@` is a number
/// that no earlier edit has used.
type Choices = &'static [&'static str];

const SHAPES: &[Choices] = &[
    &["box Base {"],
    &[
        "x = 1\ny = 2",
        "y = 2\nx = 1",
        "pad@ = #\nx = #\ny = 2.5",
        "x = 1.5\npad = null\ny = #",
        "y = #\nx = \"#\"",
    ],
    &["size() { return me.x }", "size() { return me.y }", "size() { me.seen@ = #\nreturn me.x + me.y }"],
    &["name() { return \"a base, number #\" }", "name() { return # }", "name() { return me.size() }"],
    &["}"],
    &[
        "box Round from Base {",
        "box Round from Base {\nradius@ = #",
        "box Round {\nx = #\nname() { return [#] }",
    ],
    &[
        "size() { return me.x * # }",
        "size() { return 0.5 }",
        "other@() { }",
        "size() { return from Base.size() }",
    ],
    &["", "birth() { me.x = # }", "birth() { me.late@ = 1\nme.x = 2.5 }", "once area: Integer { return # }"],
    &["}"],
    &["enum Mark { Dot, Line(Integer) }", "enum Mark { Line(Integer), Extra@, Dot }"],
    &[
        "function make(n) { return new Base() }",
        "function make(n) { return new Round() }",
        "function make(n) { if n % 2 == 0 { return new Round() }\nreturn new Base() }",
        "function make(n) { return {\"x\": n, \"y\": #} }",
    ],
    &[
        "function mark(n) { return match Mark::Line(n) { Line(v) => v + #, _ => 0 } }",
        "function mark(n) { return Mark::Dot }",
    ],
];

const TOOLS: &[Choices] = &[
    &["", "global calls = 0\nprint(\"tools, version #\")"],
    &["static box Tools {"],
    &["count = 0", "spare@ = 1\ncount = #", "count = 0.5"],
    &["", "birth() { me.count = # }"],
    &[
        "step(n) { me.count = me.count + 1\nreturn n + # }",
        "step(n) { return n * 0.5 }",
        "step(n) { return me.guarded(n) }",
        "step(n, more) { if more == null { return # }\nreturn n }",
        "step(n) { return twice(n) }",
    ],
    &[
        "guarded(n) { try { return 60 / (n - #) } catch (e) { return 0 } }",
        "guarded(n) { try { return n + 0.25 } catch (e) { return 0 } }",
        "guarded(n) { local sum = 0\nfor i in 0..n { sum = sum + i % 3 }\nreturn sum + # }",
    ],
    &["test_count() { print(me.step(3))\nprint(me.count) }", "test_@() { return me.guarded(9) > # }"],
    &["}"],
    &[
        "function twice(n) { return n * 2 }",
        "function twice(n) { try { return n + n + # } catch (e) { return e } }",
        "function twice(n) { local add = fn(m) { return m + n + # }\nreturn add(n) }",
        "function twice(n) { return [n, #].map(fn(m) { return m * 1.5 }).get(0) }",
    ],
    &[
        "function unused() { return # }",
        "function unused() { return weak new ArrayBox() }",
        "function unused@() { }",
    ],
];

const MAIN: &[Choices] = &[
    &["using \"shapes.hako\" as Shapes\nusing \"tools.hako\" as Tools"],
    &["function part(n) {"],
    &[
        "return Shapes.make(n).x }",
        "return Tools.step(n) }",
        "try { return Shapes.make(n).size() } catch (e) { return # } }",
        "return Tools.twice(n) + Tools.step(n) }",
        "local f = Tools.twice\nreturn f(n) }",
    ],
    &["function test_part() { for i in 0..9 { print(part(i)) } }"],
    &["function main() {"],
    &["local sum = 0", "local sum = #", "local sum = 0.5", "local sum = \"the sum so far: \""],
    &["for i in 0..12 {", "for i in 0..3# {", "for i in 0..12 { for j in 0..3 { sum = sum + j }"],
    &["sum = sum + part(i) }", "sum = sum + part(i) + Tools.step(i) }", "sum = sum + Tools.guarded(i) }"],
    &["print(sum)"],
    &[
        "print(Shapes.make(0).name())",
        "print(Tools.count)",
        "print(Shapes.mark(#))",
        "print(Shapes.make(1).y)",
    ],
    &["}"],
];

const FILES: [(&str, &[Choices]); 3] =
    [("/main.hako", MAIN), ("/shapes.hako", SHAPES), ("/tools.hako", TOOLS)];

/// A program that is edited at random, and a session that follows it.
pub(crate) struct Subject {
    rng: Rng,
    edits: usize,
    /// What stands in each place of each file.
    texts: [Vec<String>; 3],
    pub(crate) project: Project,
}

/// All that the runs of a program and of its tests show.
#[derive(Debug, PartialEq)]
pub(crate) struct Results {
    main: (RunSummary, String),
    tests: Vec<(String, Option<TestFailure>, String)>,
}

impl Subject {
    pub(crate) fn new(seed: u64, backend: Backend) -> Subject {
        let texts = first_texts(1);
        let files: Vec<_> =
            FILES.iter().zip(&texts).map(|((path, _), text)| (path, text.join("\n"))).collect();
        let project = Project::with_backend("/main.hako", &files, backend);
        Subject { rng: Rng::with_seed(seed), edits: 0, texts, project }
    }

    /// Goes back to the first choices.
    pub(crate) fn reset(&mut self, digit: u8) {
        self.edits += 1;
        self.texts = first_texts(digit);
        for ((path, _), text) in FILES.iter().zip(&self.texts) {
            self.project.write(path, &text.join("\n"));
        }
        self.project.compile();
    }

    fn edit(&mut self) {
        self.edit_among(|_| true);
    }

    pub(crate) fn edit_avoiding(&mut self, word: &str) {
        self.edit_among(|choice| !choice.contains(word));
    }

    fn edit_among(&mut self, is_allowed: impl Fn(&str) -> bool) {
        self.edits += 1;
        let file = self.rng.usize(..FILES.len());
        let (path, places) = FILES[file];
        let open: Vec<_> = (0..places.len()).filter(|&place| places[place].len() > 1).collect();
        let place = self.rng.choice(open).unwrap();
        let allowed: Vec<_> = places[place].iter().filter(|choice| is_allowed(choice)).collect();
        let choice = self.rng.choice(allowed).unwrap();
        let (digit, new_number) = (self.rng.u8(..10).to_string(), self.edits.to_string());
        self.texts[file][place] = choice.replace('#', &digit).replace('@', &new_number);
        self.project.write(path, &self.texts[file].join("\n")).compile();
    }

    /// `None` if the program has errors. Also says whether the main run was replayed.
    pub(crate) fn run(&self) -> Option<(Results, bool)> {
        let session = &self.project.session;
        let results = (session.totals().errors == 0).then(|| results(session.db(), session.programs()[0]));
        if self.edits.is_multiple_of(5) {
            tidy_after_runs(session.db());
        }
        results
    }
}

fn first_texts(digit: u8) -> [Vec<String>; 3] {
    let first = |choices: &Choices| choices[0].replace('#', &digit.to_string());
    FILES.map(|(_, places)| places.iter().map(first).collect())
}

fn results(db: &Database, program: Module) -> (Results, bool) {
    let (execution, stdout) = run(db, program);
    let tests = find_tests(db, &[program], "").into_iter().map(|test| {
        let result = test.run(db);
        (test.name, result.failure, result.output)
    });
    (Results { main: (execution.outcome, stdout), tests: tests.collect() }, execution.replayed)
}

fn shown<'a>(reports: impl Iterator<Item = &'a Report>) -> Vec<String> {
    reports.map(|report| report.to_json().to_string()).collect()
}

pub(crate) fn edit_count(usual: usize) -> usize {
    std::env::var("HAKO_TEST_EDITS").map_or(usual, |count| count.parse().unwrap())
}

fn check_edits(seed: u64, backend: Backend) {
    let edits = edit_count(100);
    let mut subject = Subject::new(seed, backend);
    let (mut replays, mut successes) = (0, 0);
    for edit in 1..=edits {
        subject.edit();
        let options = Options { backend: Backend::Vm, verify: true, is_batch: true, ..Options::default() };
        let fresh = Database::new(subject.project.files.clone(), options);
        let program = fresh.program(Path::new("/main.hako"));
        let expected_reports = compile(&fresh, &[program], GOAL).reports;
        let case = || format!("{backend:?}, edit {edit}:\n{}", subject.texts.concat().join("\n"));
        assert_eq!(shown(subject.project.session.reports()), shown(expected_reports.iter()), "{}", case());

        // Now and then two edits come between runs.
        if edit % 7 != 0
            && let Some((actual, is_replayed)) = subject.run()
        {
            assert_eq!(actual, results(&fresh, program).0, "{}", case());
            replays += usize::from(is_replayed);
            successes += usize::from(!is_replayed && actual.main.0.stop.is_none());
        }
    }
    assert!(replays > edits / 10 && successes > edits / 10, "{replays} replays, {successes} other good runs");
}

#[test]
fn runs_agree_with_a_fresh_database_on_every_back_end() {
    for (seed, backend) in (0..).zip(BACK_ENDS) {
        with_large_stack(|| check_edits(seed, backend));
    }
}
