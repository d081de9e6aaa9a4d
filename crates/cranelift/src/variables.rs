//! Lets variables that are never live at once share one of Cranelift's.
//!
//! Its SSA builder takes memory in the product of variables and blocks: gigabytes for a long function.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_frontend::Variable;
use hako_base::{Id, IdVec};
use hako_lir::{Function, Label, Operand, Type, Var};
use smallvec::SmallVec;

/// `None` for a variable that the code never mentions.
pub(crate) fn share(
    lir: &Function,
    mut declare: impl FnMut(Type) -> Variable,
) -> IdVec<Var, Option<Variable>> {
    let mut extents = extents(lir);
    extents.sort_unstable();
    let mut shared = IdVec::filled(None, lir.vars.len());
    // For each type: the latest user of each of Cranelift's variables, by its last block.
    let mut pools: [BinaryHeap<Reverse<(Label, Var)>>; 2] = Default::default();
    for (first, last, var) in extents {
        let pool = &mut pools[lir.vars[var] as usize];
        let free = pool.peek().is_some_and(|&Reverse((end, _))| end < first).then(|| pool.pop()).flatten();
        shared[var] = free.map_or_else(|| Some(declare(lir.vars[var])), |Reverse((_, user))| shared[user]);
        pool.push(Reverse((last, var)));
    }
    shared
}

#[derive(Clone, Default)]
struct Mentions {
    /// The blocks that assign it, in order.
    writers: SmallVec<[Label; 2]>,
    /// Those that read it before they assign it.
    readers: SmallVec<[Label; 2]>,
}

/// The first and the last block in which each variable is assigned or live.
fn extents(lir: &Function) -> Vec<(Label, Label, Var)> {
    let mut predecessors = IdVec::filled(SmallVec::<[Label; 2]>::new(), lir.blocks.len());
    let mut mentions = IdVec::filled(Mentions::default(), lir.vars.len());
    lir.params.iter().for_each(|&param| mentions[param].writers.push(Label::new(0)));
    for (label, block) in lir.blocks.iter() {
        let mut note = |reads: &[&mut Operand], writes: &mut dyn Iterator<Item = Var>| {
            for read in reads {
                if let Operand::Var(var) = **read
                    && mentions[var].writers.last() != Some(&label)
                {
                    mentions[var].readers.push(label);
                }
            }
            writes.for_each(|var| mentions[var].writers.push(label));
        };
        block.insts.iter().for_each(|inst| note(&inst.clone().operands_mut(), &mut inst.results()));
        note(&block.exit.clone().operands_mut(), &mut std::iter::empty());
        block.exit.targets().into_iter().for_each(|target| predecessors[target].push(label));
    }

    // The variable whose walk from reads back to assignments may not enter each block again.
    let (mut closed_to, mut pending) = (IdVec::filled(None, lir.blocks.len()), Vec::new());
    let extent = |(var, Mentions { writers, readers }): (Var, &Mentions)| {
        let (mut first, mut last) =
            (*writers.first().or(readers.first())?, *writers.last().or(readers.first())?);
        writers.iter().chain(readers).for_each(|&label| closed_to[label] = Some(var));
        pending.extend_from_slice(readers);
        while let Some(label) = pending.pop() {
            (first, last) = (first.min(label), last.max(label));
            pending.extend(predecessors[label].iter().filter(|&&it| closed_to[it].replace(var) != Some(var)));
        }
        Some((first, last, var))
    };
    mentions.iter().filter_map(extent).collect()
}
