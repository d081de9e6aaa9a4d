//! What `carrier_info` says of each round, held against real runs of random loops.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::support::Sandbox;

const LOOPS: usize = 400;

/// The value of the parameter `k`. Every operand that is added or subtracted is positive.
const K: i64 = 1000;

/// `coin` gives a fixed sequence of Bools. `round` prints the carriers, and ends a loop after 12 rounds.
const PRELUDE: &str = "global seed = 1
global rounds = 0
function coin() { seed = (seed * 1103515245 + 12345) % 2147483648  return (seed >> 16) % 2 == 0 }
function risk() { if coin() { panic('no luck') } }
function maybe() { return coin() ? [] : null }
function round(name, a, b, s) { print(name + ' ' + a + ' ' + b + ' ' + s)  rounds += 1  return rounds < 12 }
";

fn assignment(rng: &mut Rng) -> String {
    let forms = [
        "V = V + 1",
        "V = V + 1",
        "V = V + 1",
        "V = V + 2",
        "V = V - 1",
        "V = V + 3 - 1",
        "V = V + k",
        "V = V - k",
        "V = V - k - k",
        "V = V + k * k",
        "V = V * 2 + k",
        "V = V + (V = V + 1) * 0",
        "s = s + 'x'",
        "s = s + k",
    ];
    rng.choice(forms).unwrap().replace('V', rng.choice(["a", "b"]).unwrap())
}

/// `may_jump` is false inside `cleanup` and `fini`.
fn block(rng: &mut Rng, depth: u32, may_jump: bool) -> String {
    let statements: Vec<_> = (0..rng.usize(1..=3)).map(|_| statement(rng, depth, may_jump)).collect();
    format!("{{ {} }}", statements.join("; "))
}

fn statement(rng: &mut Rng, depth: u32, may_jump: bool) -> String {
    if depth == 0 || rng.u32(0..3) == 0 {
        return match rng.u32(0..8) {
            0 | 1 if may_jump => "if coin() { continue }".to_owned(),
            2 if may_jump => format!("if rounds > 8 {{ {}; break }}", assignment(rng)),
            _ => assignment(rng),
        };
    }
    let (first, second) = (block(rng, depth - 1, may_jump), block(rng, depth - 1, may_jump));
    let (cleanup, assign, other) = (block(rng, depth - 1, false), assignment(rng), assignment(rng));
    match rng.u32(0..16) {
        0 => format!("if coin() {first}"),
        1 => format!("if coin() {first} else {second}"),
        2 => format!("if coin() {first} else if ({assign}) == 0 {second}"),
        3 => format!("if coin() {{ {assign} }} else {{ {assign} }}"),
        4 => format!("str(coin() && ({assign}))"),
        5 => format!("str(coin() ? ({assign}) : ({other}))"),
        6 => format!("str(maybe() ?? ({assign}))"),
        7 => format!("maybe()?.push(({assign}))"),
        8 => format!("match coin() {{ true if ({assign}) && coin() => {first}, _ => {second} }}"),
        9 => format!("try {{ {assign}; risk(); if true {first} }} catch (e) {second}"),
        10 => format!("try {first} cleanup {cleanup}"),
        11 => format!("fini {cleanup}"),
        12 => format!("for j in 0..seed % 3 {first}"),
        13 => format!("if true {{ local a = 0; if true {first} }}"),
        14 if may_jump => {
            format!("loop(match coin() {{ true => {first}, _ => 0 }} == 1 && coin()) {{ break }}")
        }
        _ => format!("try {{ try {{ {assign}; risk() }} cleanup {cleanup} }} catch (e) {{}}"),
    }
}

fn function(rng: &mut Rng, name: &str) -> String {
    let (start, round) = (format!("round('{name}', a, b, s)"), block(rng, 2, true));
    let code = match rng.u32(0..3) {
        0 => format!("loop({start}) {round}"),
        1 => format!("loop([{start}, ({})][0]) {round}", assignment(rng)),
        _ => format!("for i in 0..12 {{ {start}; if true {round} }}"),
    };
    format!("function {name}(a, b, k) {{ local s = '.'; rounds = 0; {code} }}\n{name}(5, 7, {K})\n")
}

/// Whether a round that took a carrier from `before` to `after` agrees with the update as the dump spells it.
fn agrees(update: &str, before: &str, after: &str) -> bool {
    let (kind, detail) = update.trim_end_matches(')').split_once('(').unwrap_or((update, ""));
    let number = |text: &str| text.parse::<i64>().unwrap();
    let added = || number(after).wrapping_sub(number(before));
    match (kind, detail) {
        ("Other", _) => true,
        ("Unchanged", _) => before == after,
        ("Step", step) => added() == number(step),
        ("VaryingStep", bounds) => {
            let (least, most) = bounds.split_once("..").unwrap();
            (least.is_empty() || number(least) <= added()) && (most.is_empty() || added() <= number(most))
        }
        ("Accumulation", "k") => added() == K,
        ("Accumulation", "a temporary") => added() == K * K,
        ("Accumulation", "any number of values") => added() >= 0,
        ("Subtraction", "k") => added() == -K,
        ("Subtraction", "any number of values") => added() <= 0,
        ("NumberAccumulation", "base 2, plus k") => added() == number(before).wrapping_add(K),
        ("StringAppend", "\"x\"") => after == format!("{before}x"),
        ("StringAppend", "k") => after == format!("{before}{K}"),
        ("StringAppend", "any number of values") => after.starts_with(before),
        _ => panic!("no generated loop has the update {update}"),
    }
}

#[test]
fn every_round_changes_each_carrier_as_its_update_says() {
    let mut rng = Rng::with_seed(1);
    let sources: BTreeMap<String, String> = (0..LOOPS)
        .map(|index| format!("f{index}"))
        .map(|name| (name.clone(), function(&mut rng, &name)))
        .collect();
    let sandbox = Sandbox::of(&(PRELUDE.to_owned() + &sources.values().cloned().collect::<String>()));
    let facts = sandbox.hako("dump carrier-info main.hako --format json").json();
    let output = sandbox.hako("run --backend vm main.hako").quiet_success();
    let rounds: Vec<Vec<&str>> = output.lines().map(|line| line.split(' ').collect()).collect();

    let mut kinds_checked = BTreeSet::new();
    for function in facts["functions"].as_array().unwrap() {
        let Some(name) = function["name"].as_str().unwrap().strip_suffix("/3") else { continue };
        let own_rounds: Vec<_> = rounds.iter().filter(|round| round[0] == name).collect();
        for carrier in function["loops"][0]["carriers"].as_array().unwrap() {
            let Some(column) = ["", "a", "b", "s"].iter().position(|&name| carrier["name"] == name) else {
                continue;
            };
            let update = carrier["update"].as_str().unwrap();
            for pair in own_rounds.windows(2) {
                let (before, after) = (pair[0][column], pair[1][column]);
                assert!(
                    agrees(update, before, after),
                    "{carrier} went from {before} to {after} in\n{}",
                    sources[name]
                );
                kinds_checked.insert(update.split('(').next().unwrap());
            }
        }
    }
    assert_eq!(kinds_checked.len(), 8, "some kind of update never came up: {kinds_checked:?}");
}
