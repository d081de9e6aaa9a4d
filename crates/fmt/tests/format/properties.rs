//! Formatting is idempotent, keeps the comments, and leaves the HIR as it was.

use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use hako_driver::dump::{Format, Phase, dump};
use hako_driver::{Database, MemoryFiles, Options, with_large_stack};
use hako_fmt::format;
use hako_syntax::{MAX_EXPR_DEPTH, MAX_NESTING, Parse, SyntaxKind, Token, parse};

use crate::repository::sources;

const FILLERS: &[&str] = &[
    " ",
    "\t",
    "\n",
    "\r\n",
    "\n\n\n",
    ";",
    ";\n",
    "\n;\n",
    " // é 🙂 \n",
    "\n# hash\n",
    "\n\n// alone\n\n",
    "/* in line */",
    "\n/* first */ ",
    "/* two\n   lines */",
    "/**\n * starred\n */\n",
];

fn tokens(parse: &Parse) -> impl Iterator<Item = Token<'_>> {
    parse.root().descendants().filter_map(|element| element.into_token())
}

fn comments(text: &str) -> Vec<String> {
    let parsed = parse(text);
    let comments = tokens(&parsed).filter(|token| token.kind() == SyntaxKind::Comment);
    comments.map(|comment| comment.text().lines().map(str::trim).collect::<Vec<_>>().join("\n")).collect()
}

fn hir(text: &str) -> String {
    let (files, path) = (MemoryFiles::default(), Path::new("/main.hako"));
    files.write(path, text);
    let db = Database::new(Arc::new(files), Options::default());
    dump(&db, db.program(path), Phase::Hir, None, Format::Text).unwrap()
}

/// Tells whether the text could be formatted, which it must if it parses.
fn check(text: &str) -> bool {
    if parse(text).has_errors() {
        assert!(format(text).is_err());
        return false;
    }
    let formatted = format(text).unwrap_or_else(|error| panic!("{error}:\n{text}"));
    assert_eq!(format(&formatted).as_ref(), Ok(&formatted), "not idempotent for:\n{text}");
    assert_eq!(comments(&formatted), comments(text), "comments differ for:\n{text}");
    assert_eq!(hir(&formatted), hir(text), "the HIR differs for:\n{text}");
    true
}

/// Puts white space, comments and semicolons between tokens, or takes white space away. A change is kept if
/// the text still parses, whatever it then means.
fn disturb(text: &str, rng: &mut Rng) -> String {
    let mut pieces: Vec<_> = tokens(&parse(text)).map(|token| token.text().to_owned()).collect();
    for _ in 0..pieces.len().min(25) {
        let at = rng.usize(..pieces.len());
        let kept = if pieces[at].trim().is_empty() && rng.bool() { "" } else { &pieces[at] };
        let changed = [kept, rng.choice(FILLERS).unwrap()].concat();
        let before = std::mem::replace(&mut pieces[at], changed);
        if parse(&pieces.concat()).has_errors() {
            pieces[at] = before;
        }
    }
    pieces.concat()
}

#[test]
fn hold_for_the_test_programs_however_they_are_spaced() {
    with_large_stack(|| {
        let mut rng = Rng::with_seed(7);
        let programs = sources("test_data").into_iter().filter(|(_, text)| text.len() < 10_000);
        let checked = programs.filter(|(_, text)| check(text) && check(&disturb(text, &mut rng))).count();
        assert!(checked > 100, "only {checked} programs parse");
    });
}

#[test]
fn hold_for_generated_programs_however_they_are_spaced() {
    with_large_stack(|| {
        for seed in 0..40 {
            let text = hako_difftest::generate(seed);
            assert!(check(&text) && check(&disturb(&text, &mut Rng::with_seed(seed))), "seed {seed}");
        }
    });
}

#[test]
fn the_deepest_programs_are_formatted() {
    with_large_stack(|| {
        let (nesting, depth) = (MAX_NESTING as usize - 1, MAX_EXPR_DEPTH as usize - 1);
        let blocks = format(&["if x {\n".repeat(nesting), "y\n".to_owned(), "}\n".repeat(nesting)].concat());
        assert!(blocks.unwrap().contains(&format!("\n{}y\n", "  ".repeat(nesting))));
        assert_eq!(format(&format!("1{}", "+1".repeat(depth))), Ok(format!("1{}\n", " + 1".repeat(depth))));
    });
}
