//! After any sequence of edits, a session agrees with a fresh database.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::Ordering;

use fastrand::Rng;
use hako_driver::dump::{Format, emit_mir};
use hako_driver::{Database, FileSystem, Options, Report, compile, programs_among, with_large_stack};

use crate::support::{GOAL, Project, run};

const PATHS: [&str; 5] = ["/main.hako", "/a.hako", "/b.hako", "/lib/a.hako", "/lib/c.hako"];

const MANIFESTS: [&str; 5] = [
    "[modules]\nextra = \"lib/c.hako\"\n",
    "[modules]\nextra = \"b.hako\"\n",
    "\n[using]\npaths = [\"lib\"]\n[aliases]\nextra = \"a\"\n",
    "[modules]\nextra = \"gone.hako\"\n",
    "[modules\n",
];

/// The pieces that files are made of: each row is a choice, with the usual one first. `#` is a number.
const PIECES: [&[&str]; 9] = [
    &["using a as Near", "", "using \"../a.hako\" as Near", "using \"b.hako\" as Near", "using c as Near"],
    &["using extra as Far", "", "using main as Far"],
    &["", "// a comment\n\n", "global total = #", "print(\"start #\")", "enum Kind { Dot, Line(Integer) }"],
    &[
        "static box Tools {",
        "static box Kit {",
        "static box Tools from Base {",
        "static box Tools from Near.Base {",
        "static box Tools from Far {",
    ],
    &[
        "  get(n) { return n + # }",
        "  got(n) { return n + # }",
        "  fetch(n) { }",
        "  get() { return # }",
        "  get(n) { return -0.0 * # }",
    ],
    &["", "  extra() { local unused = # }", "  size: Integer = #", "  get2(n) { return get(n) }"],
    &[
        "}\nbox Base { base() { return # } }",
        "}\nbox Base { }",
        "}",
        "}\nbox Base { birth(a) { me.a = a }\n get(n) { return # } }",
    ],
    &[
        "function helper(n) { return n * # }",
        "function helper(n, m) { return m }",
        "function aid(n) { return # }",
    ],
    &[
        "function main() {\n local i = 0\n loop(i < #) { i = i + 1\n print(Tools.get(i)) }\n return i }",
        "function main() { print(Near.get(#))\n return Far.get(#) }",
        "function main() { print(helper(#))\n print(new Base().base()) }",
        "function main() { print(new Near.Base(#).get(1))\n print(Far.base()) }",
        "function main() { print(Near.helper(#) / 0) }",
    ],
];

/// The lines of each source file that exists.
struct Model {
    rng: Rng,
    files: BTreeMap<&'static str, Vec<String>>,
}

impl Model {
    fn piece(&mut self, row: usize, choice: usize) -> String {
        PIECES[row][choice].replace('#', &self.rng.u8(0..4).to_string())
    }

    fn usual_file(&mut self) -> Vec<String> {
        (0..PIECES.len()).map(|row| self.piece(row, 0)).collect()
    }

    fn edit(&mut self, project: &mut Project) {
        let path = PATHS[self.rng.usize(..PATHS.len())];
        let mut lines = self.files.remove(path).unwrap_or_else(|| self.usual_file());
        let row = self.rng.usize(..PIECES.len());
        let mut target = Some(path);
        match self.rng.u8(..20) {
            0 => target = None,
            1 => target = self.rng.choice(PATHS),
            2 => _ = project.write("/hako.toml", MANIFESTS[self.rng.usize(..MANIFESTS.len())]),
            3 => _ = project.remove("/hako.toml"),
            4 => {
                let cut = self.rng.usize(..=lines[row].len());
                lines[row].truncate(cut);
            }
            5..=8 => lines = self.usual_file(),
            9..=12 => lines[row] = lines[row].replace(['1', '2', '3'], &self.rng.u8(0..4).to_string()),
            _ => {
                let choice = self.rng.usize(..PIECES[row].len());
                lines[row] = self.piece(row, choice);
            }
        }
        project.remove(path);
        if let Some(target) = target {
            project.write(target, &lines.join("\n"));
            self.files.insert(target, lines);
        }
    }
}

fn shown<'a>(reports: impl Iterator<Item = &'a Report>) -> Vec<String> {
    reports.map(|report| report.to_json().to_string()).collect()
}

/// Gives whether a run was replayed, for each program that could run.
fn compare(project: &Project, root: &Path) -> Vec<bool> {
    let (session, db) = (&project.session, project.session.db());
    let fresh = Database::new(project.files.clone(), Options::default());
    let mut paths = project.files.source_files(root);
    paths.extend(paths.is_empty().then(|| root.to_owned()));
    let programs = programs_among(&fresh, &paths.iter().map(|path| fresh.file(path)).collect::<Vec<_>>());
    let expected = compile(&fresh, &programs, GOAL);

    assert_eq!(shown(session.reports()), shown(expected.reports.iter()));
    let totals = session.totals();
    assert_eq!(
        (totals.files, totals.functions, totals.errors, totals.warnings),
        (expected.file_count(&fresh), expected.functions, expected.errors(), expected.warnings())
    );
    let modules: Vec<_> =
        session.programs().iter().flat_map(|&program| hako_hir::load_order(db, program)).copied().collect();
    assert_eq!(emit_mir(db, &modules, Format::Text), emit_mir(&fresh, &expected.modules, Format::Text));
    assert_eq!(db.take_executions().keys("merged_mir"), [], "the session left a function to be lowered");
    if totals.errors > 0 {
        return Vec::new();
    }
    let runs = session.programs().iter().zip(programs).map(|(&program, fresh_program)| {
        let ((execution, stdout), (expected, expected_stdout)) =
            (run(db, program), run(&fresh, fresh_program));
        assert_eq!((execution.outcome, stdout), (expected.outcome, expected_stdout));
        execution.replayed
    });
    runs.collect()
}

#[test]
fn a_session_agrees_with_a_fresh_database() {
    let seeds = std::env::var("HAKO_TEST_SEEDS").map_or(12, |count| count.parse().unwrap());
    let mut replays = Vec::new();
    for seed in 0..seeds {
        println!("seed {seed}");
        let root = if seed % 2 == 0 { "/main.hako" } else { "/" };
        let mut model = Model { rng: Rng::with_seed(seed), files: BTreeMap::new() };
        model.files = PATHS.iter().map(|&path| (path, model.usual_file())).collect();
        let texts: Vec<_> = model.files.iter().map(|(&path, lines)| (path, lines.join("\n"))).collect();
        with_large_stack(|| {
            let mut project = Project::new(root, &texts);
            for _ in 0..60 {
                model.edit(&mut project);
                if model.rng.u8(..8) == 0 {
                    project.update();
                    project.session.db().interrupt().store(true, Ordering::Relaxed);
                    _ = project.session.compile();
                    project.session.db().interrupt().store(false, Ordering::Relaxed);
                    model.edit(&mut project);
                }
                project.compile();
                replays.extend(compare(&project, Path::new(root)));
            }
        });
    }
    let replayed = replays.iter().filter(|&&is_replayed| is_replayed).count();
    assert!(replayed >= 20 && replays.len() - replayed >= 20, "{replayed} of {} runs", replays.len());
}
