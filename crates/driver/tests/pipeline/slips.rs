//! Puts slips into correct programs, one at a time, and counts how many are reported.
//!
//! `HAKO_TEST_SEED` chooses other slips, and `--nocapture` lists those that are missed.

use std::ops::Range;

use fastrand::Rng;
use hako_driver::with_large_stack;
use hako_syntax::{Element, Node, SyntaxKind};

use crate::checking::{reports, sources_below};
use crate::support::{Project, test_data};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sort {
    MisspeltMember,
    DroppedArgument,
    AddedArgument,
    ForgottenQuestionMark,
}

/// How many of each are made.
const QUOTAS: [(Sort, usize); 4] = [
    (Sort::MisspeltMember, 85),
    (Sort::DroppedArgument, 45),
    (Sort::AddedArgument, 45),
    (Sort::ForgottenQuestionMark, 25),
];

struct Slip<'a> {
    sort: Sort,
    program: &'a str,
    range: Range<usize>,
    replacement: String,
}

/// The examples, the benchmarks and the larger test programs, as far as each is one file.
fn programs() -> Vec<String> {
    let directories = ["../apps/examples", "bench/standard", "bench/more", "bench/held_out", "slips"];
    let mut paths: Vec<_> =
        directories.iter().flat_map(|directory| sources_below(&test_data(directory))).collect();
    let is_application =
        |path: &std::path::PathBuf| path.file_name().unwrap().to_string_lossy().starts_with("app_");
    paths.extend(sources_below(&test_data("programs/cases")).into_iter().filter(is_application));
    let texts = paths.iter().map(|path| std::fs::read_to_string(path).unwrap());
    texts.filter(|text| reports(&Project::of(text)).is_empty()).collect()
}

/// Swaps two letters, drops one or doubles one.
fn misspelt(name: &str, rng: &mut Rng) -> String {
    let mut letters: Vec<char> = name.chars().collect();
    let at = rng.usize(..letters.len());
    match rng.u8(..3) {
        0 if letters.get(at + 1).is_some_and(|&next| next != letters[at]) => letters.swap(at, at + 1),
        1 if at > 0 => _ = letters.remove(at),
        _ => letters.insert(at, letters[at]),
    }
    letters.into_iter().collect()
}

/// One slip of each sort that can be made in this node itself.
fn slips_in(node: Node<'_>, rng: &mut Rng) -> Vec<(Sort, Range<usize>, String)> {
    use SyntaxKind::*;
    let mut slips = Vec::new();
    if let (FieldExpr | MethodCallExpr, Some(name)) = (node.kind(), node.token(Name)) {
        slips.push((Sort::MisspeltMember, name.range().into(), misspelt(name.text(), rng)));
    }
    if let (PropagateExpr, Some(mark)) = (node.kind(), node.token(Question)) {
        slips.push((Sort::ForgottenQuestionMark, mark.range().into(), String::new()));
    }
    if let (CallExpr | MethodCallExpr | NewExpr, Some(open), Some(close)) =
        (node.kind(), node.token(LParen), node.token(RParen))
    {
        let inside = usize::from(open.range().end())..usize::from(close.range().start());
        let written = node
            .children()
            .filter(|child| child.kind().is_expr() && child.range().start() > open.range().start());
        let arguments: Vec<String> = written
            .map(|argument| match argument {
                Element::Node(node) => node.text(),
                Element::Token(token) => token.text().to_owned(),
            })
            .collect();
        let mut with_more = arguments.clone();
        with_more.push(rng.choice(&arguments).map_or("0", String::as_str).to_owned());
        slips.push((Sort::AddedArgument, inside.clone(), with_more.join(", ")));
        if !arguments.is_empty() {
            let mut with_fewer = arguments;
            with_fewer.remove(rng.usize(..with_fewer.len()));
            slips.push((Sort::DroppedArgument, inside, with_fewer.join(", ")));
        }
    }
    slips
}

fn is_reported(slip: &Slip<'_>) -> bool {
    let mut text = slip.program.to_owned();
    text.replace_range(slip.range.clone(), &slip.replacement);
    assert!(!hako_syntax::parse(&text).has_errors(), "a slip must not be one of syntax:\n{text}");
    let is_reported = !reports(&Project::of(&text)).is_empty();
    if !is_reported {
        let line_start = text[..slip.range.start].rfind('\n').map_or(0, |end| end + 1);
        let (line, original) =
            (text[line_start..].lines().next().unwrap().trim(), &slip.program[slip.range.clone()]);
        println!("missed {:?}: {line}    (for `{original}`)", slip.sort);
    }
    is_reported
}

#[test]
fn most_slips_are_reported() {
    let mut rng = Rng::with_seed(std::env::var("HAKO_TEST_SEED").map_or(1, |seed| seed.parse().unwrap()));
    with_large_stack(|| {
        let (programs, mut slips) = (programs(), Vec::new());
        assert!(programs.len() >= 35, "only {} programs are free of warnings", programs.len());
        for program in &programs {
            for node in hako_syntax::parse(program).root().descendants().filter_map(Element::into_node) {
                let made = slips_in(node, &mut rng).into_iter();
                slips.extend(made.map(|(sort, range, replacement)| Slip {
                    sort,
                    program,
                    range,
                    replacement,
                }));
            }
        }
        rng.shuffle(&mut slips);

        let mut reported = 0;
        for (sort, quota) in QUOTAS {
            let chosen: Vec<_> = slips.iter().filter(|slip| slip.sort == sort).take(quota).collect();
            assert_eq!(chosen.len(), quota, "the programs have too few places for {sort:?}");
            let count = chosen.into_iter().filter(|slip| is_reported(slip)).count();
            println!("{sort:?}: {count} of {quota}");
            reported += count;
        }
        assert!(reported >= 170, "only {reported} of 200 slips are reported");
    });
}
