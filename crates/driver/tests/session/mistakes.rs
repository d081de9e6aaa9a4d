//! The warnings that come from inference, and the types that the editor shows, as files change.

use std::sync::atomic::Ordering;

use expect_test::expect;
use fastrand::Rng;
use hako_driver::{Database, Options, Severity, compile, with_large_stack};
use hako_hir::functions;

use crate::support::{GOAL, Project};

/// Each file is a list of rows, and each row a choice of lines.
const FILES: [(&str, &[&[&str]]); 4] = [
    (
        "/main.hako",
        &[
            &["using shop", "using shop\nusing other", "using other\nusing shop", "using shop\nusing gone"],
            &[
                "",
                "function make() { return 1 }",
                "box Widget {}",
                "type Id = String",
                "type Id = Pair",
                "box Part from Widget {}",
            ],
            &[
                "function a() { open().add() }",
                "function a() { return open().first() + 1 }",
                "function a() { open().add(1) }",
                "function a() { open().add([]) }",
            ],
            &[
                "function b(x) { x.wiegh() }",
                "function b(x) { return x.weigh().trim() }",
                "function b(x: Widget) { x.size() }",
            ],
            &[
                "function c() { print(make().cuont) }",
                "function c() { print(make().count.trim()) }",
                "function c() { make().weigh(1) }",
            ],
            &[
                "function d(id: Id) { return id - 1 }",
                "function d() { return limit.trim() }",
                "function d() { local p: Pair = 1\n return p }",
            ],
        ],
    ),
    (
        "/shop.hako",
        &[
            &["using item", "using item\nusing main", "using item\nusing other"],
            &["box Shop {", "box Shop from Item {"],
            &[
                "  add(x) { print(x + 1) }",
                "  add(x) { print(x) }",
                "  add(x) { return keep(x) }",
                "  add(y) { return keep(y) }",
                "  add(x) { print(x.trim()) }",
                "  add(x) { if x != null { print(x + 1) } }",
                "  put(x) { }",
            ],
            &[
                "  first() { return make().weigh() }",
                "  first() { return make().count }",
                "  first() { return me.weigh() }",
                "  first() { return ( }",
            ],
            &[
                "}\nfunction open() { return new Shop() }",
                "}\nfunction open() { return make() }",
                "}\nfunction open(): Item { }",
            ],
        ],
    ),
    (
        "/item.hako",
        &[
            &["box Item {"],
            &["  count = 0", "  count = \"none\"", "  cuont = 0", "  count: Float", ""],
            &[
                "  weigh() { return 1 }",
                "  weigh() { return Result.Ok(1) }",
                "  weigh(unit) { return unit.trim() }",
                "  wiegh() { }",
            ],
            &["}\nfunction make() { return new Item() }", "}\nfunction make() { return [] }"],
            &[
                "function keep(x) { return Result.Ok(x) }",
                "function keep(x) { return x.length() }",
                "function keep(x) { return x ?? 0 }",
                "function keep(x) { return x.length(x.weigh()) }",
            ],
            &[
                "global limit = 1\ntype Id = Integer",
                "global limit = \"1\"\ntype Id = String",
                "global limit = 1\nrecord Pair { a: Id }",
            ],
        ],
    ),
    (
        "/other.hako",
        &[
            &["", "using item"],
            &[
                "",
                "function e(x) { x.count = \"many\" }",
                "function e(x) { x.cuont = 1 }",
                "function e() { limit = \"2\" }",
            ],
            &[
                "",
                "box Scale { weigh() { return \"heavy\" } }",
                "box Crate from Item { wiegh() { } }",
                "box Widget { size() { } }",
            ],
        ],
    ),
];

#[test]
fn warnings_do_not_depend_on_the_order_of_edits() {
    let seeds = std::env::var("HAKO_TEST_SEEDS").map_or(4, |count| count.parse().unwrap());
    let mut messages = std::collections::BTreeSet::new();
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        let mut lines = FILES.map(|(_, rows)| rows.iter().map(|choices| choices[0]).collect::<Vec<_>>());
        let texts: Vec<_> =
            FILES.iter().zip(&lines).map(|((path, _), lines)| (*path, lines.join("\n"))).collect();
        with_large_stack(|| {
            let mut project = Project::new("/main.hako", &texts);
            for edit in 0..150 {
                let file = rng.usize(..FILES.len());
                let (path, rows) = FILES[file];
                let row = rng.usize(..rows.len());
                lines[file][row] = rows[row][rng.usize(..rows[row].len())];
                project.write(path, &lines[file].join("\n"));
                if rng.u8(..10) == 0 {
                    project.update();
                    project.session.db().interrupt().store(true, Ordering::Relaxed);
                    _ = project.session.compile();
                    project.session.db().interrupt().store(false, Ordering::Relaxed);
                    continue;
                }
                project.compile();

                let fresh = Database::new(project.files.clone(), Options::default());
                let expected = compile(&fresh, &[fresh.program("/main.hako".as_ref())], GOAL).reports;
                let found: Vec<_> =
                    project.session.reports().map(|report| (&report.path, &report.diagnostic)).collect();
                let expected: Vec<_> =
                    expected.iter().map(|report| (&report.path, &report.diagnostic)).collect();
                assert_eq!(found, expected, "seed {seed}, edit {edit}: {lines:#?}");
                let mistakes = found.iter().filter(|(_, found)| found.severity == Severity::Mistake);
                messages.extend(mistakes.map(|(_, mistake)| mistake.message.clone()));
            }
        });
    }
    assert!(messages.len() >= 15, "{messages:#?}");
}

#[test]
fn an_edit_changes_the_warnings_of_a_file_that_only_sees_its_result() {
    with_large_stack(|| {
        let main = "using middle\nprint(passed_on() + 1)";
        let middle = "using far\nfunction passed_on() { return far() }";
        let texts =
            [("/main.hako", main), ("/middle.hako", middle), ("/far.hako", "function far() { return 1 }")];
        let mut project = Project::new("/main.hako", &texts);
        assert_eq!(project.messages(), [""; 0]);
        project.write("/far.hako", "function far() { return [] }").compile();
        assert_eq!(project.messages(), ["main.hako:2 `+` cannot be used on `Array` and `Integer`"]);
    });
}

#[test]
fn a_call_follows_what_the_function_does_with_its_parameter() {
    with_large_stack(|| {
        let main = "using middle\nfunction given() { passed_on(1) }\nfunction left_out() { passed_on() }";
        let middle = "using far\nfunction passed_on(value) { far(value) }";
        let texts = [("/main.hako", main), ("/middle.hako", middle), ("/far.hako", "function far(x) { }")];
        let mut project = Project::new("/main.hako", &texts);
        let unusable = "main.hako:2 `passed_on` calls `value.trim`, which fails for `Integer`";
        let missing = "main.hako:3 `passed_on` takes 1 argument, not 0";
        for (body, expected) in [
            ("print(x)", &[][..]),
            ("print(x.trim())", &[unusable, missing]),
            ("print(x - 1)", &[missing]),
            ("print(x * 2)", &[missing]),
            ("if x != null { print(x.trim()) }", &[]),
            ("print(x.trim())", &[unusable, missing]),
        ] {
            project.write("/far.hako", &format!("function far(x) {{ {body} }}")).compile();
            assert_eq!(project.messages(), expected, "{body}");
        }
    });
}

#[test]
fn variables_and_results_have_types() {
    let text = r#"
        record Point { x: Float }
        box Stack {
          items = []
          push(item) { me.items.push(item) }
          top() { return me.items[me.items.length() - 1] }
        }
        function parse(text) { return text == "" ? Result.Err("empty") : Result.Ok(text.length()) }
        function uncalled(point: Point, anything) {
          local stack = new Stack(), x = point.x, size = parse("12")?, half = fn(n) { n / 2 }
          stack.push("a")
          local top = stack.top() ?? 0, words = anything.trim().split(" ")
          for word in words { print([word, x, size, half(4), top]) }
          return Result.Ok(words)
        }"#;
    let shown = with_large_stack(|| {
        let project = Project::new("/main.hako", &[("/main.hako", text)]);
        let (db, types) = (project.session.db(), project.session.types());
        let mut shown = String::new();
        for &function in functions(db, project.session.programs()[0]) {
            shown += &format!("{}: {}\n", function.key(db), types.of_result(db, function));
            let body = function.body(db);
            for (id, _) in body.locals.iter().filter(|&(id, _)| !body.local_name(id).contains('.')) {
                let of_local = types.of_local(db, function, id);
                shown += &format!(
                    "  {}: {of_local}{}\n",
                    body.local_name(id),
                    if of_local.is_open { " (open)" } else { "" }
                );
            }
        }
        shown
    });
    expect![[r#"
        Stack.items<init>: Array<String>
          me: Stack
        Stack.push/1: null
          me: Stack
          item: String (open)
        Stack.top/0: String | null
          me: Stack
        parse/1: Result<Integer>
          text: String (open)
        uncalled/2: Result<Array<String>>
          point: Point
          anything: unknown (open)
          stack: Stack
          x: Float
          size: Integer (open)
          n: Integer (open)
          half: fn(_)
          top: Integer | String (open)
          words: Array<String>
          word: String (open)
    "#]]
    .assert_eq(&shown);
}
