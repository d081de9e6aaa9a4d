//! Deep and long inputs.

use std::thread;

use hako_syntax::{
    MAX_EXPR_DEPTH, MAX_NESTING, Node,
    ast::{Item, Stmt},
    parse,
};

fn depth(node: Node<'_>) -> u32 {
    1 + node.children().filter_map(|child| child.into_node()).map(depth).max().unwrap_or(0)
}

/// Checks that `open × n, core, close × n` is accepted up to `limit` and gives one error beyond.
fn check_limit(limit: u32, forms: &'static [(&str, &str, &str)]) {
    let check = move || {
        for (open, core, close) in forms {
            for levels in [limit, limit + 1, 5 * limit] {
                let count = levels as usize;
                let text = format!("{}{core}{}", open.repeat(count), close.repeat(count));
                let parsed = parse(&text);
                assert_eq!(parsed.root().text(), text);
                assert!(depth(parsed.root()) <= 3 * MAX_NESTING + 5 || depth(parsed.root()) <= limit + 5);
                let messages: Vec<_> = parsed.errors().iter().map(|error| &error.message).collect();
                assert_eq!(
                    messages.len(),
                    usize::from(levels > limit),
                    "{levels} × {open}{close}: {messages:?}"
                );
                assert!(messages.iter().all(|message| message.contains(&format!("limit of {limit} "))));
            }
        }
    };
    thread::Builder::new().stack_size(256 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn nesting() {
    check_limit(
        MAX_NESTING,
        &[
            ("(", "1", ")"),
            ("[\n", "1", "\n]"),
            ("f(", "1", ")"),
            ("a[", "1", "]"),
            ("%{ k => ", "1", "}"),
            ("{\n", "", "}\n"),
            ("if a {\n", "", "} else {}\n"),
            ("fn {\n", "", "}\n"),
            ("!", "a", ""),
            ("match ", "a", " {}"),
            ("match a { _ => ", "1", "}"),
        ],
    );
}

#[test]
fn expression_depth() {
    check_limit(
        MAX_EXPR_DEPTH,
        &[
            ("", "1", "\n+ 1"),
            ("", "a", ".m()"),
            ("", "a", " |> f"),
            ("a ? 1 :\n", "2", ""),
            ("a ? ", "1", " : 2"),
        ],
    );
}

#[test]
fn depth_adds_up_across_brackets_and_blocks() {
    let links = " + 1".repeat(MAX_EXPR_DEPTH as usize / 2);
    let text = format!("x = fn {{ if a {{ return (1{links}) }} }}{links}\ny = )");
    let errors = move || parse(&text).errors().len();
    assert_eq!(thread::Builder::new().stack_size(256 << 20).spawn(errors).unwrap().join().unwrap(), 2);
}

#[test]
fn long_is_not_deep() {
    let chain = format!("if a {{}}{}", " else if a {}".repeat(20_000));
    let array = format!("[{}]", "-1, ".repeat(100_000));
    let loops = format!("function f() {{{}}}", "loop (i < 9) { i += 1 }\n".repeat(10_000));
    let parsed = parse(&[chain, array, loops].join("\n"));
    assert_eq!(parsed.errors(), []);
    assert!(depth(parsed.root()) < 10);
    let Some(Item::Stmt(Stmt::If(chain))) = parsed.file().items().next() else { panic!("no `if`") };
    assert_eq!(chain.arms().count(), 20_001);
}
