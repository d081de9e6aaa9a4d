//! Renaming fields and methods. Each program is run before and after, and must print the same.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::json;

use crate::editor::{Editor, undressed};

fn output_of(texts: &BTreeMap<String, String>) -> String {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in texts {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_hako"));
    let output = command.args(["run", "--backend", "vm", "main.hako"]).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Renames what stands at the `|` to `fresh`, and gives the text of `main.hako` afterwards.
fn renamed_with(marked: &str, library: &str) -> Result<String, String> {
    let mut editor = Editor::with(&[("main.hako", &marked.replace('|', "")), ("lib.hako", library)]);
    let line = marked.lines().find(|line| line.contains('|')).unwrap();
    let edit = editor.ask("rename", &format!("main.hako: {line}"), json!({"newName": "fresh"}));
    let texts = editor.edited(&edit.map_err(|error| error.message)?);
    assert_eq!(output_of(&texts), output_of(&editor.texts), "{texts:?}");
    Ok(undressed(&texts["main.hako"]).trim_end().to_owned())
}

/// Each `@` stands for the old name, where the rename has to change it. It is tried from each of them.
fn check(old: &str, program: &str) {
    for (start, _) in program.match_indices('@') {
        let marked = format!("{}|{}", &program[..start], &program[start..]).replace('@', old);
        assert_eq!(renamed_with(&marked, ""), Ok(program.replace('@', "fresh")), "{marked}");
    }
}

#[test]
fn follows_parameters_fields_containers_and_closures() {
    check(
        "total",
        "box Cart { @ = 1 }
box Bill { total = 2 }
box Shop { carts = [new Cart()] }
function show(cart) { print(cart.@) }
local shop = new Shop(), map = { total: 3 }
shop.carts.forEach(fn(cart) { cart.@ += 1; show(cart) })
print([shop.carts[0].@, new Bill().total, map.total, JSON.stringify(map)])",
    );
}

#[test]
fn leaves_the_built_in_of_the_same_name() {
    check(
        "get",
        "box Cache { items = [7]; @(i) { return me.items[i] + me.items.get(i) } }
function read(cache) { return cache.@(0) }
for item in [read(new Cache())] { print(item) }",
    );
}

#[test]
fn takes_along_the_boxes_that_share_a_call() {
    check(
        "area",
        "box Circle { @() { return 3 } }
box Square { @() { return 4 } }
box Country { area() { return 5 } }
for shape in [new Circle(), new Square()] { print(shape.@()) }
print(new Country().area())",
    );
}

#[test]
fn takes_along_interfaces_and_the_methods_that_a_parent_calls() {
    check(
        "speak",
        "interface Speaker { @() }
box Cat implements Speaker { @() { return 1 } }
box Dog implements Speaker { @() { return 2 } }
function unused(pet: Speaker) { return pet.@() }
print(new Cat().@())",
    );
    check(
        "step",
        "box Job { run() { return me.@() } }\nbox A from Job { @() { return 1 } }\nprint(new A().run())",
    );
}

#[test]
fn takes_along_a_field_that_is_given_from_outside() {
    check(
        "label",
        "box A { @ = 1 }
box B {}
local b = new B()
b.@ = 2
for item in [new A(), b] { print(item.@) }",
    );
}

#[test]
fn takes_along_a_field_only_if_a_call_passes_over_the_method() {
    check("run", "box Job { @ = fn(a) { a }; @() { return 0 } }\nprint([new Job().@(), new Job().@(1)])");
    check("run", "box Job { run = 1; @() { return me.run } }\nprint(new Job().@())");
}

#[test]
fn a_field_that_is_tied_to_a_method_cannot_get_a_special_name() {
    let program = "box A { text = fn() { 1 } }\nbox B { text() { return 2 } }\nfor v in [new A(), new B()] { v.text() }";
    let mut editor = Editor::with(&[("main.hako", program)]);
    let refusal = editor.ask("rename", "main.hako: |text =", json!({"newName": "str"})).unwrap_err().message;
    assert!(refusal.contains("the language itself looks for `str`"), "{refusal}");
}

#[test]
fn does_not_trust_an_annotation() {
    check(
        "area",
        "box Circle { @() { return 3 } }
box Square { @() { return 4 } }
function show(shape: Circle) { print(shape.@()) }
show(JSON.parse(\"[0]\").map(fn(_) { new Square() })[0])",
    );
}

#[test]
fn follows_code_that_nothing_calls() {
    check("area", "box Square { @() { return 4 } }\nfunction unused(shape) { return shape.@() }");
}

#[test]
fn renames_the_fields_of_records() {
    check(
        "x",
        "record Point { @: Integer, y: Integer }
record Other { x: Integer }
local p = Point { @: 1, y: 2 } with { @: 3, y: 4 }
print([p.@, Other { x: 5 }.x, match p { Point { @: n, y: _ } => n }])",
    );
    let shorthand = "record P { |x: Integer }\nprint(match new P(1) { P { x } => x })";
    assert!(renamed_with(shorthand, "").unwrap().contains("P { fresh: x } => x"));
    let variable = "record P { x: Integer }\nprint(match new P(1) { P { x } => |x })";
    assert!(renamed_with(variable, "").unwrap().contains("P { x: fresh } => fresh"));
}

#[test]
fn keeps_both_sides_of_a_delegate_line() {
    let program = "box Engine { start() { return 1 } }
box Car { engine = new Engine(); delegate engine exposes { start } }
print(new Car().start())";
    for (place, expected) in [
        ("{ |start()", "exposes { fresh as start }"),
        (").|start()", "exposes { start as fresh }"),
        ("{ |engine =", "delegate fresh exposes"),
    ] {
        let renamed = renamed_with(&program.replace(&place.replace('|', ""), place), "").unwrap();
        assert!(renamed.contains(expected), "{renamed}");
    }
}

#[test]
fn follows_contracts() {
    check("level", "box Tank {\n@ = 0\ninvariant me.@ >= 0\nfill(n) requires me.@ < n {}\n}");
    check("limit", "function f(@) requires @ > 0 { return @ }");
    check("open", "enum S { A, B }\nbox Door {\ntransition S::A -> S::B by @\n@() {}\n}");
    check("Shut", "enum S { @, B }\nbox Door {\ntransition S::@ -> S::B by open\nopen() {}\n}");
}

#[test]
fn refuses_where_a_use_must_keep_its_name() {
    let show = "using \"lib.hako\"\nbox User { |name = 1 }\nfunction show(user) { print(user.name) }\nshow(new User())";
    for (program, library, reason) in [
        (show, "show(JSON.parse('{\"name\": 2}'))", "main.hako:3:40 may also be that of a value of type Map"),
        (show, "function test_show() { show({ name: 2 }) }", "type Map"),
        (
            "box L { |length() { return 1 } }\nfor v in [new L(), \"ab\"] { print(v.length()) }",
            "",
            "type String",
        ),
        ("box L { |length() { return 1 } }\nfunction f(v) { v.length() }", "", "this one or the built-in"),
        ("box U { |name = 1 }\nfunction f(v) { v.name }\nprint({ name: 1 })", "", "this one or a map's key"),
        ("box G { |get(i) { return i } }\nprint(new G()[1])", "", "without naming it"),
        (
            "box U { |name = 1 }\nfunction f(u) { print(u.fresh) }\nf(new U())",
            "",
            "would come to find this one",
        ),
        ("box U { |name = 1 }\nbox V from U { fresh() {} }", "", "`V` already has a member `fresh`"),
        ("box W { |equals() {} }\nprint(new W().equals(1))", "", "may find the built-in method"),
        ("box U { |name = 1 }\nprint(JSON.stringify({ all: [new U()] }))", "", "may write `name` as a key"),
        ("record R { |name: Integer }\nprint([new R(1)].toJSON())", "", "may write `name` as a key"),
        ("local m = { name: 1 }\nprint(m.|name)", "", "no box or record declares `name`"),
    ] {
        let refusal = renamed_with(program, library).expect_err(reason);
        assert!(refusal.contains(reason), "{refusal}");
    }
}
