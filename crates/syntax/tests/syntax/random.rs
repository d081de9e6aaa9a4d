//! Whatever the input, the tree holds all of it and the typed views can be read.

use std::fs;

use fastrand::Rng;
use hako_syntax::{Element, Node, parse};

use crate::{golden::data_file, outline::outline};

fn check(text: &str) {
    let parsed = parse(text);
    assert_eq!(parsed.root().text(), text);
    for error in parsed.errors() {
        assert!(text.get(std::ops::Range::<usize>::from(error.range)).is_some(), "{text:?}: {error:?}");
    }
    let outline = outline(parsed.file());
    if !parsed.has_errors() {
        assert!(!outline.contains('�'), "{text:?} lacks a part but has no error:\n{outline}");
        for node in parsed.root().children().filter_map(Element::into_node) {
            check_edges(node);
        }
    }
}

/// No node starts or ends with trivia.
fn check_edges(node: Node<'_>) {
    for edge in [node.children().next(), node.children().next_back()] {
        assert!(edge.is_some_and(|child| !child.kind().is_trivia()), "{}", node.debug_tree());
    }
    for child in node.children().filter_map(Element::into_node) {
        check_edges(child);
    }
}

fn corpus() -> String {
    let names = ["declarations", "statements", "expressions", "characters", "mistakes", "recovery"];
    names.map(|name| fs::read_to_string(data_file(&format!("{name}.hako"))).unwrap()).join("// ---\n")
}

/// Words and single other characters.
fn pieces(text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let word_len = rest.len() - rest.trim_start_matches(char::is_alphanumeric).len();
        let (piece, tail) = rest.split_at(word_len.max(first.len_utf8()));
        pieces.push(piece);
        rest = tail;
    }
    pieces
}

#[test]
fn token_soup() {
    let corpus = corpus();
    let (pieces, mut rng) = (pieces(&corpus), Rng::with_seed(1));
    for _ in 0..10_000 {
        check(&(0..rng.usize(..30)).map(|_| pieces[rng.usize(..pieces.len())]).collect::<String>());
    }
}

#[test]
fn mutated_programs() {
    let corpus = corpus();
    let cases: Vec<_> = corpus.split("// ---\n").map(pieces).collect();
    let (spare, mut rng) = (pieces(&corpus), Rng::with_seed(2));
    for _ in 0..10_000 {
        let mut case = cases[rng.usize(..cases.len())].clone();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..=case.len());
            match rng.u8(..8) {
                0 => case.truncate(at),
                1..4 if at < case.len() => _ = case.remove(at),
                _ => case.insert(at, spare[rng.usize(..spare.len())]),
            }
        }
        check(&case.concat());
    }
}

#[test]
fn a_tree_that_follows_edits_equals_a_new_one() {
    let corpus = corpus();
    let places = [
        ("", ""),
        ("using a\nfunction f(x) {\n", "\n}\ng() { weak x }\n"),
        ("static box B {\n  x\n  m() {", "} catch { }\n  n() { }\n}\nusing a"),
        ("box B { birth() {", "\n}\n{ 1 } as one }"),
    ];
    let lines = corpus.lines().filter(|line| !line.starts_with("//"));
    let texts =
        corpus.split("// ---\n").chain(lines).flat_map(|code| places.map(|(a, b)| [a, code, b].concat()));
    let flawless: Vec<_> = texts.filter(|text| parse(text).errors().is_empty()).collect();
    let (spare, mut rng) = (pieces(&corpus), Rng::with_seed(3));
    for _ in 0..20_000 {
        let old = &flawless[rng.usize(..flawless.len())];
        let mut new = pieces(old);
        let start = rng.usize(..=new.len());
        let end = new.len().min(start + rng.usize(..4));
        let from = rng.usize(..spare.len() - 4);
        new.splice(start..end, spare[from..from + rng.usize(..4)].iter().copied());
        let new = new.concat();
        assert!(parse(old).edited(old, &new) == parse(&new), "{old:?} became {new:?}");
        assert!(parse(&new).edited(&new, old) == parse(old), "{new:?} became {old:?}");
    }
}
