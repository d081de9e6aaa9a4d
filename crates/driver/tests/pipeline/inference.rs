//! What inference costs, from scratch and after an edit, and that edits leave it right.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;

use fastrand::Rng;
use hako_base::RoutineRef;
use hako_driver::{Database, Executions, Goal, MemoryFiles, Options, Session, Severity, with_large_stack};
use hako_infer::{RoutineFacts, Summary};
use hako_queries::inference::{
    Mode, Start, StartedRoutine, program_facts, routine_facts, routine_summary, tighten,
};

const MAIN: &str = "/main.hako";

/// A project in memory that a session follows.
struct Edited {
    files: Arc<MemoryFiles>,
    session: Session,
}

impl Edited {
    fn new(texts: impl IntoIterator<Item = (String, String)>) -> Edited {
        let files = Arc::new(MemoryFiles::default());
        for (path, text) in texts {
            files.write(path, &text);
        }
        let db = Database::new(files.clone(), Options { record_executions: true, ..Options::default() });
        let session = Session::new(db, vec![MAIN.into()], Goal { least: Severity::Error, lower: true });
        let mut project = Edited { files, session };
        project.compile();
        project
    }

    fn compile(&mut self) {
        self.session.compile().unwrap();
        assert_eq!(Vec::from_iter(self.session.reports().map(|report| &report.diagnostic.message)), [""; 0]);
    }

    fn save(&mut self, path: &str, text: &str) {
        self.files.write(path, text);
        self.session.db().take_executions();
        self.session.update(&BTreeSet::from([PathBuf::from(path)]));
        self.compile();
    }

    fn start(&self, mode: Mode) -> Start<'_> {
        Start::new(self.session.db(), self.session.programs()[0], None, mode)
    }

    /// Solves the program, and gives the steps that its solution has taken so far.
    fn steps(&self, mode: Mode) -> usize {
        program_facts(self.session.db(), self.start(mode)).steps_evaluated()
    }

    fn facts(&self, mode: Mode, routine: &RoutineRef) -> (Summary, Arc<RoutineFacts>) {
        let (db, start) = (self.session.db(), self.start(mode));
        let key = StartedRoutine::new(db, start, routine);
        (routine_summary(db, key).unwrap().clone(), routine_facts(db, key).unwrap().clone())
    }

    fn routines(&self, mode: Mode) -> Vec<RoutineRef> {
        program_facts(self.session.db(), self.start(mode)).routines()
    }

    fn executions(&self) -> Executions {
        self.session.db().take_executions()
    }
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// Each pass's calls have every kind of node as a possible receiver.
fn tree_passes(boxes: usize) -> String {
    let node = |index| {
        let pass = |pass| format!("pass{pass}() {{ return new Node{index}(me.left.pass{pass}()) }}");
        format!("box Node{index} {{\nbirth(left) {{ me.left = left }}\n{}}}", lines(3, pass))
    };
    let choice = |index| format!("if depth == {index} {{ return new Node{index}(parse(depth - 1)) }}");
    format!(
        "{}function parse(depth) {{\n{}}}\nparse(3).pass0().pass1().pass2()",
        lines(boxes, node),
        lines(boxes, choice)
    )
}

/// Every box has names of its own, and all meet in one array.
fn unrelated_boxes(boxes: usize) -> String {
    let declared =
        lines(boxes, |index| format!("box B{index} {{ f{index} = 1\nm{index}() {{ return {index} }} }}"));
    let made = lines(boxes, |index| format!("all.push(new B{index}())"));
    let used = lines(boxes, |index| format!("all[{index}].f{index} += all[{index}].m{index}()"));
    format!("{declared}local all = []\n{made}{used}")
}

fn closures(count: usize) -> String {
    let made = lines(count, |index| format!("all.push(fn(x) {{ all[{index}](x + {index}) }})"));
    format!("local all = []\n{made}all[0](1)")
}

/// Each call has to wait for the result of the one before it.
fn long_script(calls: usize) -> String {
    let declared = lines(calls, |index| format!("function f{index}(x) {{ return x + 1 }}"));
    format!("{declared}local x = 0\n{}", lines(calls, |index| format!("x = f{index}(x)")))
}

/// Many `new`s of a box whose fields have initialisers.
fn many_news(count: usize) -> String {
    let fields = lines(count / 4, |index| format!("f{index} = {index}"));
    format!("box Wide {{\n{fields}}}\n{}", lines(count, |_| "new Wide()".to_owned()))
}

/// The elements of a literal get their types one after another.
fn late_elements(count: usize) -> String {
    let chain = lines(count, |index| format!("function f{index}() {{ return f{}() }}", index + 1));
    format!(
        "{chain}function f{count}() {{ return 1 }}\nprint([{}])",
        lines(count, |index| format!("f{index}(),"))
    )
}

#[test]
fn ten_times_the_program_takes_about_ten_times_the_steps() {
    with_large_stack(|| {
        for (shape, program) in
            [tree_passes, unrelated_boxes, closures, long_script, many_news, late_elements]
                .into_iter()
                .enumerate()
        {
            let steps = |size| Edited::new([(MAIN.to_owned(), program(size))]).steps(Mode::Exact);
            let (small, large) = (steps(40), steps(400));
            assert!(large <= 12 * small, "shape {shape}: {small} steps, and then {large}");
        }
    });
}

fn module(index: usize, first_line: &str) -> String {
    let method = |name| format!("f{name}(n) {{ return Util.clamp(n + {name}) }}");
    let calls: String = (0..10).map(|name| format!(" + me.f{name}(n)")).collect();
    format!(
        "using \"util.hako\" as Util\nstatic box M{index} {{\n{}unused(n) {{ return n }}\n\
         leaf(n) {{\n{first_line}\nreturn salt\n}}\nrun(n) {{\nme.leaf(n)\nreturn 0{calls}\n}}\n}}",
        lines(10, method)
    )
}

const UTIL: &str = "static box Util { clamp(n) { return n % 100 } }";

fn project_of(modules: usize) -> Edited {
    let main = lines(modules, |index| format!("using \"m{index}.hako\" as M{index}\nM{index}.run(1)"));
    let texts = (0..modules).map(|index| (format!("/m{index}.hako"), module(index, "local salt = 1")));
    Edited::new(texts.chain([(MAIN.to_owned(), main), ("/util.hako".to_owned(), UTIL.to_owned())]))
}

#[test]
fn a_changed_literal_stops_at_the_constraints() {
    with_large_stack(|| {
        let mut project = project_of(3);
        let steps = project.steps(Mode::Kept);
        project.steps(Mode::Exact);
        project.save("/m1.hako", &module(1, "// Moved down.\nlocal salt = 2"));

        project.steps(Mode::Exact);
        let executions = project.executions();
        assert_eq!(["constraints", "program_facts"].map(|query| executions.keys(query).len()), [1, 0]);
        assert_eq!(project.steps(Mode::Kept), steps);
    });
}

#[test]
fn an_edit_costs_the_same_in_a_project_of_any_size() {
    let costs = |modules| {
        let mut project = project_of(modules);
        let edits = [
            ("/m1.hako", module(1, "local salt = 1\nsalt += n * 2")),
            ("/m1.hako", module(1, "local salt = me.unused(n) + Util.clamp(3)")),
            ("/m1.hako", module(1, "local salt = \"now a String\"")),
            ("/util.hako", UTIL.replace("return", "n += 1\nreturn")),
        ];
        let mut steps_so_far = project.steps(Mode::Kept);
        edits.map(|(path, text)| {
            project.save(path, &text);
            let steps_before = std::mem::replace(&mut steps_so_far, project.steps(Mode::Kept));
            let executions = project.executions().counts().map(|(_, count)| count).sum::<usize>();
            (steps_so_far - steps_before, executions)
        })
    };
    let (small, large) = with_large_stack(|| (costs(2), costs(40)));
    assert_eq!(small, large);
    assert!(small.iter().all(|&(steps, _)| (1..40).contains(&steps)), "{small:?}");
}

/// One of three files, whose types, layouts, closures and call targets vary.
fn random_file(rng: &mut Rng, file: usize) -> String {
    let value =
        |rng: &mut Rng| *rng.choice(&["1", "2.5", "\"text\"", "null", "[1]", "{k: 0.5}", "n"]).unwrap();
    let mut text = String::new();
    match file {
        0 => {
            let fields = rng.choice(["a", "b\na", "a = 1\nb = []", "once a: Any => 1.5", ""]).unwrap();
            let birth = rng.choice(["me.a = n", "me.b = me.a\nme.c = n", "me.show()"]).unwrap();
            let extra =
                rng.choice(["", "toString() { me.c = [me]\nreturn 1 }", "fini() { me.b = 0.5 }"]).unwrap();
            _ = write!(text, "box Base {{\n{fields}\nbirth(n) {{ {birth} }}\n{extra}\n");
            _ = write!(text, "show(n) {{ return {} }}\n}}\n", value(rng));
        }
        1 => {
            text += "using \"f0.hako\"\n";
            let heirs = rng.choice([1, 3, 40]).unwrap();
            for heir in 0..heirs {
                let member =
                    rng.choice(["", "", "b = 1", "show(n) { return me.a }", "own() { return me.c }"]);
                _ = writeln!(text, "box Heir{heir} from Base {{ {} }}", member.unwrap());
            }
            let made = (0..heirs).map(|heir| format!("new Heir{heir}(n)")).collect::<Vec<_>>().join(", ");
            _ = writeln!(text, "function make(n) {{ return [{made}][0] }}");
            let closure =
                rng.choice(["fn(x) { x }", "fn(x, y) { [n, y] }", "fn() { n = 0.5 }", "make(1).show", "n"]);
            let before = rng.choice(["", "local first = fn(z) { n + z }\nfirst(1)\n"]).unwrap();
            _ = writeln!(text, "function callback(n) {{\n{before}return {}\n}}", closure.unwrap());
        }
        _ => {
            if rng.u8(..6) == 0 {
                return "print(1)".to_owned();
            }
            _ = write!(text, "using \"f1.hako\"\nfunction main(n) {{\nlocal o = make({})\n", value(rng));
            for _ in 0..3 {
                let statements =
                    ["o.a = $", "o.b = o.show($)", "print(o.own())", "o.fini()", "print(callback($)(o.a))"];
                _ = writeln!(text, "{}", rng.choice(statements).unwrap().replace('$', value(rng)));
            }
            text += "}";
        }
    }
    text
}

#[track_caller]
fn assert_allows_for(
    wide: &(Summary, Arc<RoutineFacts>),
    exact: &(Summary, Arc<RoutineFacts>),
    context: &str,
) {
    let kinds = |(summary, facts): &(Summary, Arc<RoutineFacts>)| -> Vec<_> {
        let stored = facts.insts.iter().map(|inst| inst.stored);
        summary
            .inputs
            .iter()
            .chain(facts.values.values())
            .copied()
            .chain(stored)
            .chain([summary.result])
            .collect()
    };
    let pairs = kinds(wide).into_iter().zip(kinds(exact));
    assert!(pairs.clone().all(|(wide, exact)| exact.is(wide)), "{context}: {:?}", Vec::from_iter(pairs));
    for (wide, exact) in wide.1.insts.iter().zip(&exact.1.insts) {
        assert_eq!(wide.effects | exact.effects, wide.effects, "{context}");
        let has_every_case = exact.cases.iter().all(|case| wide.cases.contains(case));
        assert!(
            !wide.is_exhaustive || (exact.is_exhaustive && has_every_case),
            "{context}: {wide:?} {exact:?}"
        );
    }
}

#[test]
fn kept_facts_allow_for_exact_ones_and_tighten_to_them() {
    let paths = ["/f0.hako", "/f1.hako", MAIN];
    with_large_stack(|| {
        let mut rng = Rng::with_seed(1);
        let mut project =
            Edited::new((0..3).map(|file| (paths[file].to_owned(), random_file(&mut rng, file))));
        for edit in 0..200 {
            let file = rng.usize(..3);
            let text = random_file(&mut rng, file);
            project.save(paths[file], &text);
            // Several edits may pass between two runs.
            if rng.u8(..4) == 0 {
                continue;
            }
            let db = project.session.db();
            let texts = paths.map(|path| db.file(path.as_ref()).contents(db).shown());
            for routine in project.routines(Mode::Exact) {
                let [kept, exact] = [Mode::Kept, Mode::Exact].map(|mode| project.facts(mode, &routine));
                assert_allows_for(&kept, &exact, &format!("{routine} after edit {edit} of {texts:#?}"));
            }
            if rng.u8(..12) == 0 {
                tighten(project.session.db(), project.start(Mode::Kept));
                project.save(paths[file], &format!("{text}\n// The next revision."));
                for routine in project.routines(Mode::Exact) {
                    assert_eq!(project.facts(Mode::Kept, &routine), project.facts(Mode::Exact, &routine));
                }
            }
        }
    });
}
