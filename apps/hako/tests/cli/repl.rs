//! What `hako repl` makes of its inputs, given through a pipe.

use crate::support::{Finished, Sandbox};

fn typed_in(sandbox: &Sandbox, lines: &str) -> Finished {
    Finished::of(&mut sandbox.command("repl"), lines.as_bytes())
}

fn typed(lines: &str) -> Finished {
    typed_in(&Sandbox::new(&[]), lines)
}

#[track_caller]
fn shows(lines: &str, values: &[&str]) {
    assert_eq!(typed(lines).quiet_success().lines().collect::<Vec<_>>(), values);
}

/// The session goes on after its errors, and ends with status 1.
#[track_caller]
fn shows_despite(lines: &str, values: &[&str], messages: &[&str]) {
    let finished = typed(lines);
    assert_eq!(finished.stdout.lines().collect::<Vec<_>>(), values, "{}", finished.stderr);
    assert!(
        finished.status == Some(1) && messages.iter().all(|it| finished.stderr.contains(it)),
        "{finished:#?}"
    );
}

#[test]
fn shows_the_value_of_a_final_expression() {
    shows(
        r#"1 + 2
        "a\n" + 1
        [1, [2.5]]
        null
        print("once")
        local hidden = 1
        box P { toString() { return "a P" } }
        new P()"#,
        &["3", r#""a\n1""#, "[1, [2.5]]", "null", "once", "P {}"],
    );
}

#[test]
fn variables_persist_in_every_spelling_and_nothing_runs_twice() {
    shows(
        "local a = 1, b
        c = print('ran') ?? 3
        @d = 4
        global e = 5
        nowait f = 6
        local a = a + 10
        for i in 0..3 { c += i }
        local max = 7
        [a, b, c, d, e, await f, max]",
        &["ran", "[11, null, 6, 4, 5, 6, 7]"],
    );
}

#[test]
fn closures_and_functions_share_the_variables() {
    shows(
        "n = 0
        step = fn() { n += 1 }
        counter = { local own = 0; fn() { own += 1; own } }
        function twice() { step(); step(); return counter() }
        twice()
        local n = n * 10
        twice()
        n",
        &["1", "2", "22"],
    );
}

#[test]
fn old_code_calls_a_redefined_function() {
    shows(
        "function f(x) { return x + 1 } function g() { return f(1) }
        late = fn() { f(2) }
        kept = f
        [g(), late()]
        function f(x, y) { return [x, y] }
        [g(), late(), kept(5)]
        local f = fn(x) { -x }
        g()
        function f(x) { return 0 }
        g()",
        &["[2, 3]", "[[1, null], [2, null], 6]", "-1", "0"],
    );
}

#[test]
fn new_instances_are_of_a_redefined_box_and_old_ones_stay() {
    shows(
        "box A { x = 1; name() { return 'old' } }
        box B from A {}
        static box S { count = 0; bump() { me.count += 1; return me.count } }
        function make() { return [new A().name(), new B().name(), S.bump()] }
        old = new B()
        make()
        box A { y = 2; name() { return 'new' } }
        make()
        static box S { bump() { return 'other' } }
        make()
        [old.name(), old.x]",
        &[r#"["old", "old", 1]"#, r#"["new", "new", 2]"#, r#"["new", "new", "other"]"#, r#"["old", 1]"#],
    );
}

#[test]
fn a_function_may_use_what_is_declared_later() {
    shows_despite(
        "function even(n) { return n == 0 || odd(n - 1) }
        even(1)
        function odd(n) { return n != 0 && even(n - 1) }
        even(10)
        enum E { A, B }
        function b() { return E::B }
        b()
        enum E { A }
        b()
        match E::A { A => 'a' }",
        &["true", "E::B", "\"a\""],
        &[
            "warning[unknown-name]: there is no function `odd`",
            "NameError: there is no function `odd`",
            "at b (<input 6>:1:",
        ],
    );
}

#[test]
fn an_error_loses_nothing() {
    shows_despite(
        "x = 1
        function f() { return 2 }
        x = 5; x = 1 / 0
        local f = [].nope()
        function f() { return 3 } missing
        local y = )
        function deep() { deep() }
        deep()
        [x, f()]",
        &["[5, 2]"],
        &["DivisionByZero", "<input 3>:1:", "`missing` is not declared", "stack overflow"],
    );
}

#[test]
fn an_input_goes_on_until_it_is_complete() {
    shows(
        "function f(a,\nb) {\n\nreturn a +\nb\n}\nf(1, 2) *\n2\n'x\n{'\n/* {\n*/ 7",
        &["6", r#""x\n{""#, "7"],
    );
    typed("if true {\n").says(1, "never closed");
}

#[test]
fn an_import_runs_once_and_a_failed_one_can_be_tried_again() {
    let library = "global count = 0\nprint('loading')\nstatic box Lib { get() { return count } }";
    let finished = typed_in(
        &Sandbox::new(&[("lib.hako", library)]),
        r#"using "lib.hako" as L
        count = 3
        using "lib.hako"
        L.get()
        using "late.hako"
        file = new FileBox(); _ = file.open("late.hako", "w"); _ = file.write("global late = 9"); _ = file.close()
        using "late.hako"
        late"#,
    );
    assert_eq!(finished.stdout, "loading\n3\n9\n", "{}", finished.stderr);
    assert_eq!(finished.stderr.matches("cannot find the file").count(), 1);
}

#[test]
fn the_program_can_read_the_next_line_and_can_exit() {
    let finished = typed("console.readLine()\nnot code\nexit(3)\nprint('never')\n");
    assert_eq!((finished.status, finished.stdout.as_str()), (Some(3), "\"not code\"\n"));
}
