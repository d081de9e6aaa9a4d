//! The depths of recursion that every back end reaches.

use super::{Everywhere, numbered};

#[test]
fn small_functions_recurse_millions_deep() {
    Everywhere::of(
        "function direct(n) { if n == 0 { return 0 } return direct(n - 1) + 1 }
        function ping(n) { if n == 0 { return 0 } return pong(n - 1) + 1 }
        function pong(n) { if n == 0 { return 0 } return ping(n - 1) + 1 }
        print([direct(3000000), ping(3000000)])",
    )
    .prints("[3000000, 3000000]\n");
}

#[test]
fn a_function_with_250_live_values_recurses_40_000_deep() {
    let reads = numbered(250, |i| format!("local a{i} = items[{i}]\n"));
    let sums = numbered(250, |i| format!("sum += a{i}\n"));
    let text = format!(
        "function f(items, n) {{ if n == 0 {{ return 0 }}\n{reads}local sum = f(items, n - 1)\n{sums}return sum }}\n\
         print(f([{}], 40000))",
        "1, ".repeat(250)
    );
    Everywhere::of(&text).prints("10000000\n");
}

/// Each level takes native stack in the VM too, and a debug build's frames are about ten times as large.
#[test]
fn recursion_through_callbacks() {
    // Without optimisation, the interpreter's own frame is many times as large.
    let depth = if cfg!(debug_assertions) { 5_000 } else { 100_000 };
    let text = format!(
        "function f(n) {{ if n == 0 {{ return 0 }} return [n - 1].map(fn(m) {{ f(m) }})[0] + 1 }}\nprint(f({depth}))"
    );
    Everywhere::of(&text).prints(&format!("{depth}\n"));
}

/// The function runs in the VM, and its loop and `small` are machine code.
#[test]
fn recursion_through_a_huge_function_and_its_loop() {
    let text = format!(
        "function small(n) {{ return huge(n) }}\n\
         function huge(n) {{ if n < 0 {{ print([{}]) }}\n\
           local depth = 0\n\
           loop(depth < n) {{ depth = small(n - 1) + 1 }}\n\
           return depth }}\n\
         print(huge(1000000))",
        "7, ".repeat(25_000)
    );
    Everywhere::of(&text).prints("1000000\n");
}
