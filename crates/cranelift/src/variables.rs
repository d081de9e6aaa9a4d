//! Lets variables that are never live at once share one of Cranelift's.
//!
//! Cranelift's SSA builder takes memory in the product of variables and blocks, which is gigabytes for a long
//! function. But most of our variables live for only a few blocks, so few of Cranelift's can serve them all.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_frontend::Variable;
use hako_base::{IdVec, LivenessSearch, Read};
use hako_lir::{Function, Label, Mentions, Type, Var};

/// The first and the last block in which a variable is assigned or live.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Extent {
    first: Label,
    last: Label,
    var: Var,
}

/// Gives each variable one of Cranelift's, or `None` if the code never mentions it.
pub(crate) fn share(
    lir: &Function,
    mentions: &IdVec<Var, Mentions>,
    mut declare: impl FnMut(Type) -> Variable,
) -> IdVec<Var, Option<Variable>> {
    let mut extents = extents(lir, mentions);
    extents.sort_unstable();
    let mut shared = IdVec::filled(None, lir.vars.len());
    // For each type: the variables that now have one of Cranelift's, with the one that ends first on top.
    let mut holders: [BinaryHeap<Reverse<(Label, Var)>>; 4] = Default::default();
    for Extent { first, last, var } in extents {
        let holders = &mut holders[lir.vars[var] as usize];
        shared[var] = match holders.peek() {
            Some(&Reverse((end, earlier))) if end < first => {
                holders.pop();
                shared[earlier]
            }
            _ => Some(declare(lir.vars[var])),
        };
        holders.push(Reverse((last, var)));
    }
    shared
}

fn extents(lir: &Function, mentions: &IdVec<Var, Mentions>) -> Vec<Extent> {
    let mut search = LivenessSearch::new(lir.predecessors());
    let extent = |(var, Mentions { writers, readers }): (Var, &Mentions)| {
        // Most variables live within one block.
        if let (&[only], []) = (&writers[..], &readers[..]) {
            return Some(Extent { first: only, last: only, var });
        }
        search.find(writers.iter().copied(), readers.iter().copied().map(Read::OnEntry));
        let blocks = search.blocks();
        Some(Extent { first: *blocks.iter().min()?, last: *blocks.iter().max()?, var })
    };
    mentions.iter().filter_map(extent).collect()
}
