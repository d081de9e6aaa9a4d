//! Lets variables that are never live at once share one of Cranelift's.
//!
//! Cranelift's SSA builder takes memory in the product of variables and blocks, which is gigabytes for a long
//! function. But most of our variables live for only a few blocks, so few of Cranelift's can serve them all.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_frontend::Variable;
use hako_base::{Id, IdVec, LivenessSearch, Read};
use hako_lir::{Function, Label, Operand, Type, Var};
use smallvec::SmallVec;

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

pub(crate) fn predecessors(lir: &Function) -> IdVec<Label, Vec<Label>> {
    let mut predecessors = IdVec::filled(Vec::new(), lir.blocks.len());
    for (label, block) in lir.blocks.iter() {
        for target in block.exit.targets() {
            predecessors[target].push(label);
        }
    }
    predecessors
}

fn extents(lir: &Function, mentions: &IdVec<Var, Mentions>) -> Vec<Extent> {
    let mut search = LivenessSearch::new(predecessors(lir));
    let extent = |(var, Mentions { writers, readers }): (Var, &Mentions)| {
        search.find(writers.iter().copied(), readers.iter().copied().map(Read::OnEntry));
        let blocks = search.blocks();
        Some(Extent { first: *blocks.iter().min()?, last: *blocks.iter().max()?, var })
    };
    mentions.iter().filter_map(extent).collect()
}

/// Where one variable appears.
#[derive(Clone, Default)]
pub(crate) struct Mentions {
    /// The blocks that assign it, in order.
    pub(crate) writers: SmallVec<[Label; 2]>,
    /// The blocks that read it before they assign it.
    pub(crate) readers: SmallVec<[Label; 2]>,
}

pub(crate) fn mentions(lir: &Function) -> IdVec<Var, Mentions> {
    let mut mentions = IdVec::filled(Mentions::default(), lir.vars.len());
    for &param in &lir.params {
        mentions[param].writers.push(Label::new(0));
    }
    for (label, block) in lir.blocks.iter() {
        let note_reads = |mentions: &mut IdVec<Var, Mentions>, operands: &[&mut Operand]| {
            for operand in operands {
                if let Operand::Var(var) = **operand
                    && mentions[var].writers.last() != Some(&label)
                {
                    mentions[var].readers.push(label);
                }
            }
        };
        for inst in &block.insts {
            note_reads(&mut mentions, &inst.clone().operands_mut());
            for result in inst.results() {
                mentions[result].writers.push(label);
            }
        }
        note_reads(&mut mentions, &block.exit.clone().operands_mut());
    }
    mentions
}
