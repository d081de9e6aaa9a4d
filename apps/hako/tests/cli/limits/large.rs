//! Long programs, which have no limit.

use super::{Everywhere, numbered};
use crate::support::Sandbox;

#[test]
fn an_else_if_chain_of_1_000() {
    let arms = numbered(1000, |i| format!("if x == {i} {{ found = {} }} else ", 2 * i));
    let text = format!(
        "function f(x) {{ local found\n{arms}{{ found = -1 }}\nreturn found }}\nprint([0, 999, 1000].map(f))"
    );
    Everywhere::of(&text).prints("[0, 1998, -1]\n");
}

#[test]
fn a_function_of_2_000_loops() {
    let loops = "for i in 0..n { sum += i }\n".repeat(2_000);
    Everywhere::of(&format!("function f(n) {{ local sum = 0\n{loops}return sum }}\nprint(f(4))"))
        .prints("12000\n");
}

#[test]
fn a_literal_of_100_000_elements() {
    let elements = numbered(50_000, |i| format!("{i}, \"element {i}\", "));
    let text =
        format!("function table() {{ return [{elements}] }}\nprint(table().length())\nprint(table()[99999])");
    Everywhere::of(&text).prints("100000\nelement 49999\n");
}

#[test]
fn the_mir_of_many_returns_among_many_objects_grows_linearly() {
    let size = |count| {
        let exits = numbered(count, |i| format!("local a{i} = [x]\nif x == {i} {{ return a{i} }}\n"));
        let sandbox = Sandbox::of(&format!("function f(x) {{\n{exits}}}\nprint(f(300))"));
        assert_eq!(sandbox.hako("main.hako").quiet_success(), "[300]\n");
        sandbox.hako("compile main.hako -o -").quiet_success().len()
    };
    assert!(size(2000) < 5 * size(500));
}

#[test]
fn a_weak_reference_sees_each_of_many_variables_last_until_the_return() {
    let others = numbered(300, |i| format!("local a{i} = [{i}]\n"));
    let text = format!(
        "box B {{}}\nfunction f(x) {{ local b = new B()\nlocal w = weak b\n{others}\
         if x {{ return w.weak_to_strong() != null }} }}\nprint(f(true))"
    );
    assert_eq!(Sandbox::of(&text).hako("main.hako").quiet_success(), "true\n");
}

/// Only `huge` names `Rare`, and its closure and callees are machine code.
#[test]
fn calls_errors_and_traces_pass_through_a_huge_function() {
    let text = format!(
        "box Rare {{ n\nbirth(n) {{ me.n = n }}\nper(d) {{ return me.n / d }} }}\n\
         function outer(d) {{ return huge(d, 0.5) }}\n\
         function huge(d, half) {{\n\
           local table = [{}]\n\
           if d > 1 {{ return outer(d - 1) + half }}\n\
           local share = fn() {{ return new Rare(table.length()).per(d) }}\n\
           return share()\n\
         }}\n\
         print(outer(3))\n\
         outer(0) catch (e) {{ print(e.kind) }}\n\
         outer(0)",
        "7, ".repeat(50_000)
    );
    let program = Everywhere::of(&text);
    for finished in program.runs("") {
        assert_eq!((finished.status, &*finished.stdout), (Some(1), "50001\nDivisionByZero\n"));
        let calls = finished.stderr.lines().filter_map(|line| line.strip_prefix("  at "));
        let calls: Vec<_> = calls.map(|call| call.rsplit_once(':').unwrap().0).collect();
        let expected = [
            "Rare.per (main.hako:3",
            "a closure in huge (main.hako:8",
            "huge (main.hako:9",
            "outer (main.hako:4",
            "<top> (main.hako:13",
        ];
        assert_eq!(calls, expected);
    }
    assert!(program.0.hako("dump lir main.hako --function huge").quiet_success().lines().count() < 1000);
}

/// The first loop moves whole, and the second is itself huge.
#[test]
fn the_loops_of_a_huge_script_are_machine_code_with_known_types() {
    let steps = numbered(4000, |i| format!("mixed = (mixed * 31 + {i}) % 1000003\n"));
    let text = format!(
        "local sum = 0\nlocal scale = 0.5\n\
         for i in 0..1000 {{ sum += i\nscale += 1.0 }}\n\
         local mixed = sum\n\
         for round in 0..3 {{\n{steps}}}\n\
         print([sum, scale, mixed])\n\
         for i in 0..5 {{ sum = sum / (3 - i) }}"
    );
    let mixed = (0..3).flat_map(|_| 0..4000).fold(499_500_u64, |mixed, i| (mixed * 31 + i) % 1_000_003);
    let program = Everywhere::of(&text);
    for finished in program.runs("") {
        assert_eq!((finished.status, &*finished.stdout), (Some(1), &*format!("[499500, 1000.5, {mixed}]\n")));
        let calls: Vec<_> = finished.stderr.lines().filter(|line| line.starts_with("  at ")).collect();
        assert!(matches!(calls[..], [only] if only.starts_with("  at <top> (main.hako:4009:")), "{calls:?}");
    }
    let code = program.0.hako("dump lir main.hako").quiet_success().to_owned();
    assert!(code.matches("Mul").count() >= 3500, "most of the steps are multiplications in machine code");
    let notes = program.0.hako("explain main.hako").quiet_success().to_owned();
    assert!(notes.contains("Float") && !notes.contains("unknown"), "{notes}");
}
