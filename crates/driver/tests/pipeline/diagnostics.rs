//! Compile-time and run-time errors as users see them. Inputs that cannot be files are made here.

use expect_test::expect;
use hako_driver::{Contents, EarlyEnd, Goal, Severity, compile, render_run_error, with_large_stack};

use crate::support::{Project, check_goldens};

#[test]
fn compile_time_messages() {
    check_goldens("diagnostics", |input| {
        let rendered = Project::load(input).compile(Severity::Lint);
        assert_ne!(rendered, "", "{}", input.display());
        vec![("txt".to_owned(), rendered)]
    });
}

#[test]
fn run_time_messages() {
    check_goldens("run_errors", |input| {
        let project = Project::load(input);
        let (execution, stdout) = project.run();
        let Some(EarlyEnd::Error(error)) = &execution.outcome.stop else {
            panic!("{} succeeds", input.display())
        };
        assert_eq!(execution.outcome.status, 1);
        vec![("txt".to_owned(), stdout + &render_run_error(&project.db, project.program, error, false))]
    });
}

/// Each error's position and message.
fn errors(text: &str) -> String {
    with_large_stack(|| {
        let Project { db, program } = Project::of(text);
        let reports = compile(&db, &[program], Goal { least: Severity::Error, lower: false }).reports;
        let lines = reports.iter().map(|report| {
            format!("{}:{}: {}", report.position.line, report.position.col, report.diagnostic.message)
        });
        lines.collect::<Vec<_>>().join("\n")
    })
}

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test]
fn a_file_without_text_is_its_importers_only_error() {
    let mut project = Project::new(&[("main.hako", "using \"lib.hako\"\nhelp()\n"), ("lib.hako", "")]);
    let states = [
        Contents::from_bytes(Ok(b"print(\"caf\xe9\")".to_vec())),
        Contents::Unreadable("permission denied".to_owned()),
        Contents::Missing,
    ];
    let rendered = states.map(|contents| {
        project.set("lib.hako", contents);
        project.compile(Severity::Lint)
    });
    expect![[r#"
        error: this file is not UTF-8
         --> lib.hako:1:11
          |
        1 | print("caf
          |           ^ the first byte that is not UTF-8 is here
          |
          = help: save it again with the encoding UTF-8

        error: cannot read this file: permission denied
         --> lib.hako:1:1
          |
        1 |
          | ^

        error: there is no such file
         --> lib.hako:1:1
          |
        1 |
          | ^
    "#]]
    .assert_eq(&rendered.join("\n"));
}

#[test]
fn a_box_has_a_limit_on_its_members() {
    let fields = repeated(20_000, |n| format!("f{n}: Integer\n"));
    expect!["20003:5: `Over` has more than 20000 fields and properties"]
        .assert_eq(&errors(&format!("box Full {{\n{fields}}}\nbox Over from Full {{ extra: Integer }}")));
}

#[test]
fn undeclared_fields_have_no_limit() {
    let stores = repeated(66_000, |n| format!("me.f{n} = {n}\n"));
    let text = format!("box Wide {{ birth() {{\n{stores}}} }}\nlocal w = new Wide()\nprint([w.f1, w.f9999])");
    assert_eq!(with_large_stack(|| Project::of(&text).run().1), "[1, 9999]\n");
}

#[test]
fn a_variant_has_a_limit_on_its_payloads() {
    let text = format!("enum E {{\nFull({0})\nOver({0}T)\n}}", "T,".repeat(65_535));
    expect!["3:1: `Over` has more than 65535 payloads"].assert_eq(&errors(&text));
}

#[test]
fn a_closure_has_a_limit_on_its_captures() {
    let (locals, uses) =
        (repeated(65_534, |n| format!("local v{n} ")), repeated(65_534, |n| format!("v{n},")));
    expect!["3:1: this closure captures more than 65534 variables"]
        .assert_eq(&errors(&format!("local extra {locals}\nfn() {{ [{uses}] }}\nfn() {{ [{uses}extra] }}")));
}

#[test]
fn places_far_apart_or_on_long_lines_get_short_excerpts() {
    let text = format!(
        "box Twin {{}}\n{}box Twin {{}}\nprint([{}typo])",
        "// filler\n".repeat(500),
        "\"箱\", ".repeat(1_000)
    );
    expect![[r#"
        error: `Twin` is declared twice
           --> main.hako:502:5
            |
        502 | box Twin {}
            |     ^^^^ declared again here
            |
           ::: main.hako:1:5
            |
          1 | box Twin {}
            |     ---- first declared here

        error: `typo` is not declared
           --> main.hako:503:5008
            |
           ::: 
        503 | 箱", "箱", "箱", "箱", "箱", "箱", "箱", "箱", "箱", typo])
            |                                                      ^^^^
    "#]]
    .assert_eq(&Project::of(&text).compile(Severity::Lint));
}

/// Whatever the parser makes of a mistake, every later query has to cope with it.
#[test]
fn damaged_programs_are_reported_without_a_panic() {
    let mut random = fastrand::Rng::with_seed(2);
    for name in
        ["scanners/atof", "handlers/cleanup", "handlers/catch", "expressions/match", "expressions/closures"]
    {
        let path = crate::support::test_data("pipeline").join(name).with_extension("hako");
        let text = std::fs::read_to_string(path).unwrap();
        let words: Vec<_> = text.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
        let mut reported = 0;
        for _ in 0..200 {
            let mut damaged = words.clone();
            let [from, to] = [(); 2].map(|()| random.usize(..words.len() - 1));
            let word = damaged.remove(from);
            damaged.splice(to..to, random.bool().then_some(word));
            let damaged = damaged.concat();
            let rendered =
                hako_driver::InternalError::catch(|| Project::of(&damaged).compile(Severity::Lint));
            reported +=
                usize::from(!rendered.unwrap_or_else(|error| panic!("{error}\n{damaged}")).is_empty());
        }
        assert!(reported > 20, "{name}");
    }
}
