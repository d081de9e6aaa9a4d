//! Turns a chain of comparisons of one variable with small constants into a switch, which can use a table.
//!
//! Interpreters and state machines spend their time in such chains, written with `match` or `else if`.

use std::collections::BTreeMap;

use hako_abi::Link;
use hako_lir::{Exit, Function, Label, Operand, Relation, Test, Var};

/// A shorter chain is as fast as a table.
const FEWEST_CASES: usize = 6;
const LARGEST_CASE: u32 = 1024;

/// One link of a chain: `if subject == case { equal } else { unequal }`.
struct Comparison {
    subject: Var,
    case: u32,
    equal: Label,
    unequal: Label,
}

fn comparison(exit: &Exit) -> Option<Comparison> {
    let &Exit::Branch { test: Test { relation, a, b }, then, otherwise } = exit else { return None };
    let (Operand::Var(subject), Operand::Int(case)) = (a, b) else { return None };
    let (equal, unequal) = match relation {
        Relation::Equal => (then, otherwise),
        Relation::NotEqual => (otherwise, then),
        _ => return None,
    };
    let case = u32::try_from(case).ok().filter(|&case| case <= LARGEST_CASE)?;
    Some(Comparison { subject, case, equal, unequal })
}

/// The later links of a chain stay behind, unreachable.
pub(super) fn make_switches(function: &mut Function) {
    let predecessors = super::blocks::predecessor_counts(function);
    for label in function.blocks.ids() {
        let Some(first) = comparison(&function.blocks[label].exit) else { continue };
        let (mut links, mut cases) = (vec![label], BTreeMap::from([(first.case, first.equal)]));
        let mut otherwise = first.unequal;
        while let Some(next) = comparison(&function.blocks[otherwise].exit)
            && next.subject == first.subject
            && function.blocks[otherwise].insts.is_empty()
            && predecessors[otherwise] == 1
            && links.last() < Some(&otherwise)
        {
            cases.entry(next.case).or_insert(next.equal);
            links.push(std::mem::replace(&mut otherwise, next.unequal));
        }
        if cases.len() >= FEWEST_CASES {
            links.iter().for_each(|&link| function.blocks[link].exit = Exit::Unreachable);
            let cases =
                cases.into_iter().map(|(case, to)| (function.links.push(Link::Number(case)), to)).collect();
            function.blocks[label].exit = Exit::Switch { value: first.subject.into(), cases, otherwise };
        }
    }
}
