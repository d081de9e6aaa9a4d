//! `hako explain`, as text.

use expect_test::{Expect, expect};

use crate::support::Sandbox;

#[track_caller]
fn explains(program: &str, expected: Expect) {
    expected.assert_eq(&Sandbox::of(program).hako("explain main.hako").quiet_success());
}

#[test]
fn a_loop_with_carriers_a_capture_and_a_promotion() {
    explains(
        include_str!("../../../../test_data/pipeline/scanners/atoi.hako"),
        expect![[r#"
            main.hako:6 in atoi: loop(i < s.length())
              pattern   Break: a `break` can end it early
              carried   `i` goes up by 1
                        `v` gathers digits in base 10, from `pos`
              captured  `digits` is always "0123456789"
              promoted  `pos` becomes a value and a flag: whether `indexOf` found anything
              types     `i`, `v`, `pos`: Integer
                        `s`, `digits`, `ch`: String
              optimised a fast version saves 4 tests and 4 loads in each round
                        one test of the position stands for 2
              slow      nothing found: no mixed types, and no call left to look up
        "#]],
    );
}

#[test]
fn a_loop_over_an_array_is_counted_and_its_variable_is_not_null() {
    explains(
        "local sum = 0\nloop n in [1, 2, 3] { sum += n }\nprint(sum)",
        expect![[r#"
        main.hako:2 in <top>: loop n in [1, 2, 3] { sum += n }
          pattern   SimpleWhile: it counts, and only its test ends it
          carried   `sum` has `n` added to it
                    `n.position` goes up by 1
          types     `sum`, `n`: Integer
          optimised a fast version saves 3 loads in each round
                    one test of the position stands for 2
                    it does 4 rounds at a time, with vector instructions
          slow      nothing found: no mixed types, and no call left to look up
    "#]],
    );
}

#[test]
fn mixed_types_and_shared_variables_are_slow() {
    explains(
        "local total = 0, seen = 0
local report = fn() { seen }
local row = [1, 2.5]
for i in 0..10 {
  if i == 5 { total = 'half' }
  total = total + i
  seen += 1
  for j in 0..2 { print(row[j] * 2) }
}
print([total, report])",
        expect![[r#"
            main.hako:4 in <top>: for i in 0..10
              pattern   IfPhi: a branch decides what the next round starts with
              carried   `total` gets a new value
                        `i` goes up by 1
              types     `row`: Array
                        `seen`, `i`, `j`: Integer
                        `total`: Integer | String
              optimised no fast version: each round has a call or an inner loop, or nothing to save
              slow      `total` is an Integer or a String here, so each use tests which
                        `seen` is shared with a closure, so it lives on the heap

            main.hako:8 in <top>: for j in 0..2 { print(row[j] * 2) }
              pattern   SimpleWhile: it counts, and only its test ends it
              carried   `j` goes up by 1
              types     `row`: Array
                        `j`: Integer
              optimised no fast version: each round has a call or an inner loop, or nothing to save
              slow      line 8: an operand of `*` is an Integer, a Float or null
        "#]],
    );
}

#[test]
fn calls_with_several_targets_and_undeclared_fields_are_slow() {
    explains(
        "box A { size() { return 1 } }
box B { size() { return 2 } }
box Holder { size }
function sum(shapes, holder, steps) {
  local total = 0
  for i in 0..2 {
    total += shapes[i].size()
    total += holder.size()
    total += steps[i]()
    holder.extra = total
  }
  return total
}
local holder = new Holder()
holder.size = fn() { 3 }
sum([new A(), new B()], holder, [fn() { 4 }, fn() { 5 }])",
        expect![[r#"
            main.hako:6 in sum: for i in 0..2
              pattern   SimpleWhile: it counts, and only its test ends it
              carried   `total` has any number of values added to it
                        `i` goes up by 1
              types     `shapes`, `steps`: Array
                        `total`, `i`: Integer
                        `holder`: instance
              optimised a fast version saves 2 tests and 6 loads in each round
                        one test of the position stands for 3
              slow      line 7: the call of `size` chooses among 2 boxes
                        line 9: a call chooses among 2 closures
                        line 10: the field `extra` is looked up by name

            main.hako:15 in <top>: fn() { 3 }
              repeats   it is called in a loop, at line 8
              optimised it is inlined into `sum`
              slow      nothing found: no mixed types, and no call left to look up

            main.hako:16 in <top>: fn() { 4 }
              repeats   it is called in a loop, at line 9
              optimised it is inlined into `sum`
              slow      nothing found: no mixed types, and no call left to look up

            main.hako:16 in <top>: fn() { 5 }
              repeats   it is called in a loop, at line 9
              optimised it is inlined into `sum`
              slow      nothing found: no mixed types, and no call left to look up
        "#]],
    );
}

#[test]
fn a_call_of_a_bound_built_in_method_is_not_resolved() {
    let sandbox = Sandbox::of("local bound = 'abc'.length\nfor i in 0..2 { print(bound()) }");
    let explanation = sandbox.hako("explain main.hako").quiet_success();
    assert!(explanation.contains("line 2: the call of a closure cannot be resolved"), "{explanation}");
}

#[test]
fn a_bound_method_in_a_field_is_slow_and_a_closure_there_is_not() {
    for (stored, is_slow) in [("new Counter().tick", true), ("fn() { 1 }", false)] {
        let sandbox = Sandbox::of(&format!(
            "box Counter {{ tick() {{ return 1 }} }}\nbox Button {{ action }}\nlocal button = new Button()\n\
             button.action = {stored}\nfor i in 0..2 {{ print(button.action()) }}"
        ));
        let explanation = sandbox.hako("explain main.hako").quiet_success();
        assert_eq!(
            explanation.contains("line 5: `action` may hold a bound method"),
            is_slow,
            "{explanation}"
        );
    }
}

#[test]
fn says_when_no_run_reaches_a_loop() {
    explains(
        "function unused(n) {\n  while n > 0 { n -= 2 }\n}\nexit(0)\nreturn\nloop {}",
        expect![[r#"
        main.hako:2 in unused: while n > 0 { n -= 2 }
          pattern   SimpleWhile: it counts, and only its test ends it
          carried   `n` goes down by 2
          types     unknown: no run from the entry point reaches this code

        main.hako:6 in <top>: loop {}
          pattern   General: it fits no named pattern, and is compiled like any other
          types     unknown: no run reaches this loop
    "#]],
    );
}

#[test]
fn picks_a_function_and_refuses_what_it_cannot_explain() {
    let sandbox = Sandbox::of("function f() { loop { break } }\nfunction g() {}");
    assert!(sandbox.hako("explain main.hako --function f").quiet_success().starts_with("main.hako:1 in f:"));
    assert_eq!(sandbox.hako("explain main.hako --function g").quiet_success(), "There are no loops.\n");
    sandbox.hako("explain main.hako --function h").says(2, "there is no function `h`");
    sandbox.hako("explain main.hako --html main.hako").says(1, "it is one of the inputs");
    Sandbox::of("loop { x }").hako("explain main.hako").says(1, "`x` is not declared");
}

#[test]
fn a_change_is_described_as_the_whole_round_makes_it() {
    let program = "function f(n, text) {
  local twice = 0, branch = 0, inner = 0, left = 100, last = 0
  for i in 0..n {
    twice += 1  twice += 1
    if i % 2 == 0 { branch += 1 }
    for j in 0..i { inner += 1 }
    left -= i
    text += 1
    if i == 7 { last += 1  break }
  }
  return [twice, branch, inner, left, last, text]
}
print(f(9, 'a'))";
    let report = Sandbox::of(program).hako("explain main.hako").quiet_success();
    let carried = report.lines().skip(2).take(7).map(|line| format!("{}\n", &line[12..]));
    expect![[r#"
        `text` has any number of values appended to it
        `twice` goes up by 2
        `branch` goes up by at most 1
        `inner` goes up or stays as it is
        `left` has `i` subtracted from it
        `last` changes only in the round that leaves the loop
        `i` goes up by 1
    "#]]
    .assert_eq(&carried.collect::<String>());
}

#[test]
fn a_pattern_needs_a_real_counter() {
    for (code, pattern) in [
        ("loop(i < n) { if n { continue }  if i == n { return i }  i += 1 }", "Continue"),
        ("loop(i < n) { for j in 0..n { i += 1 } }", "General"),
        ("loop(i < n) { i += 1  i -= 1 }", "General"),
        ("local first = i  loop(i < n) { if n { return first }  i += 1 }", "General"),
        ("loop(i < n) { local square = i  square *= i  sum += square  i += 1 }", "SimpleWhile"),
    ] {
        let program = format!("function f(i, n, sum) {{ {code} }}");
        let report = Sandbox::of(&program).hako("explain main.hako").quiet_success();
        assert!(report.lines().nth(1).unwrap().contains(&format!(" {pattern}:")), "{code}\n{report}");
    }
}

#[test]
fn a_recursion_is_explained_and_a_function_that_runs_once_is_not() {
    explains(
        "function fib(n) {
  return n < 2 ? n : fib(n - 1) + fib(n - 2)
}
function down(n) { return n < 1 ? [] : across(n - 1) }
function across(n) { return down(n > 5 ? n * 0.5 : n) }
function once(n) { return [n] }
print(once([fib(9), down(9)]))",
        expect![[r#"
            main.hako:1 in fib: fib(n)
              repeats   it calls itself at line 2
              types     `n`: Integer
              optimised it is inlined into itself once, which saves half of its calls
              slow      nothing found: no mixed types, and no call left to look up

            main.hako:4 in down: down(n) { return n < 1 ? [] : across(n - 1) }
              repeats   it is part of a recursion, through `across` at line 5
              types     `n`: Integer | Float
              optimised it is inlined into `across`
              slow      `n` is an Integer or a Float here, so each use tests which
                        line 4: an array is allocated

            main.hako:5 in across: across(n) { return down(n > 5 ? n * 0.5 : n) }
              repeats   it is part of a recursion, through `down` at line 4
              types     `n`: Integer | Float
              optimised it is inlined into `down`
              slow      `n` is an Integer or a Float here, so each use tests which
                        line 5: an array is allocated, by `down`
        "#]],
    );
}

#[test]
fn the_callbacks_of_built_ins_are_explained() {
    explains(
        "local sizes = [3, 1, 2], sum = 0
sizes.forEach(fn(size) { sum += size })
local rows = sizes.map(fn(size) {
  return { half: size * 0.5 }
})
rows.sort(fn(a, b) { a.half - b.half })
local once = fn() { [sum] }
print([rows, once()])",
        expect![[r#"
            main.hako:2 in <top>: fn(size) { sum += size }
              repeats   `forEach` at line 2 calls it for the elements
              types     `sum`, `size`: Integer
              optimised `forEach` has become a loop, with this code inlined
              slow      nothing found: no mixed types, and no call left to look up

            main.hako:3 in <top>: fn(size)
              repeats   `map` at line 3 calls it for the elements
              types     `size`: Integer
              optimised `map` has become a loop, with this code inlined
              slow      line 4: a map is allocated

            main.hako:6 in <top>: fn(a, b) { a.half - b.half }
              repeats   `sort` at line 6 calls it for the elements
              types     `a`, `b`: Map
              optimised it is not inlined there
              slow      nothing found: no mixed types, and no call left to look up
        "#]],
    );
}

#[test]
fn a_callback_inside_another_of_the_same_function_is_no_recursion() {
    let sandbox = Sandbox::of(
        "function times(n, action) { for i in 0..n { action(i) } }
times(3, fn(i) {
  times(3, fn(j) { print(i * j) })
})",
    );
    let report = sandbox.hako("explain main.hako").quiet_success();
    let repeats: Vec<_> = report.lines().filter(|line| line.starts_with("  repeats")).collect();
    assert_eq!(repeats, ["  repeats   it is called in a loop, at line 1"; 2]);
}

#[test]
fn a_function_that_a_loop_calls_is_explained_if_it_has_something_slow() {
    explains(
        "function plain(n) { return n + 1 }
function middle(n) { return plain(n) + mixed(n > 3 ? n : 0.5) }
function mixed(n) { return n * 2 }
for i in 0..9 { print(middle(i)) }",
        expect![[r#"
            main.hako:2 in middle: middle(n) { return plain(n) + mixed(n > 3 ? n : 0.5) }
              repeats   it is called in a loop, at line 4
              types     `n`: Integer
              optimised it is inlined into `<top>`
              slow      line 2: an operand of `+` is an Integer or a Float

            main.hako:3 in mixed: mixed(n) { return n * 2 }
              repeats   it is called at line 2 by `middle`, which repeats
              types     `n`: Integer | Float
              optimised it is inlined into `middle`
              slow      `n` is an Integer or a Float here, so each use tests which

            main.hako:4 in <top>: for i in 0..9 { print(middle(i)) }
              pattern   SimpleWhile: it counts, and only its test ends it
              carried   `i` goes up by 1
              types     `i`: Integer
              optimised no fast version: each round has a call or an inner loop, or nothing to save
              slow      nothing found: no mixed types, and no call left to look up
        "#]],
    );
}

#[test]
fn only_the_allocations_that_are_left_after_inlining_are_slow() {
    let slow_line = |statement: &str| {
        let sandbox = Sandbox::of(&format!(
            "box Point {{ x\n birth(x) {{ me.x = x }} }}\nfunction at(x) {{ return new Point(x) }}\n\
             local kept = []\nfor i in 0..9 {{ {statement} }}\nprint(kept)"
        ));
        let report = sandbox.hako("explain main.hako").quiet_success();
        let slow: Vec<_> = report.lines().filter_map(|line| line.strip_prefix("  slow      ")).collect();
        slow.join("\n")
    };
    assert_eq!(slow_line("kept.push(at(i))"), "line 5: a new `Point` is allocated, by `at`");
    assert_eq!(slow_line("kept.push([i])"), "line 5: an array is allocated");
    assert_eq!(slow_line("kept.push(at(i).x)"), "nothing found: no mixed types, and no call left to look up");
}

#[test]
fn a_call_from_another_file_is_named_with_that_file() {
    let sandbox = Sandbox::of("using \"twice.hako\"\ntwice(fn() { print(1) })");
    sandbox.write("twice.hako", "function twice(action) {\n  for i in 0..2 { action() }\n}");
    let report = sandbox.hako("explain main.hako").quiet_success();
    assert!(report.contains("it is called in a loop, at twice.hako:2\n"), "{report}");
}

#[test]
fn a_method_with_the_name_of_a_built_in_is_no_callback() {
    let program =
        "box Stack { push(x) { print([x]) } }\nfunction add(to) { to.push(1) }\nadd([])\nadd(new Stack())";
    assert_eq!(Sandbox::of(program).hako("explain main.hako").quiet_success(), "There are no loops.\n");
}

#[test]
fn the_types_of_another_caller_do_not_make_an_inlined_function_slow() {
    let program =
        "function double(v) { return v + v }\nfor i in 0..9 { print(double(i)) }\nprint(double('a'))";
    let report = Sandbox::of(program).hako("explain main.hako").quiet_success();
    assert!(report.starts_with("main.hako:2 in <top>:") && !report.contains("in double"), "{report}");
}
