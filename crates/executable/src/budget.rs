//! A bound on the time that LLVM takes. What does not fit is optimised by Cranelift, whose code is a little
//! slower but is made some twenty times as fast.
//!
//! LLVM gets the routines that are likely to run most. A routine's *heat* is the number of loops around its
//! innermost instruction, counting those in its callers. Sizes are in instructions of the low-level IR, of which
//! LLVM optimises some 10,000 a second.

use std::cmp::Reverse;

use hako_base::IdVec;
use hako_lir::{Callee, Function, Inst, Label, LinkId};
use serde::{Deserialize, Serialize};

/// Beyond this, some of LLVM's passes take quadratic time.
pub(crate) const MOST_IN_FUNCTION: usize = 20_000;
const MOST_IN_PROGRAM: usize = 300_000;

/// Sizes count in multiples of this. A small edit then seldom moves the line between the two generators, which
/// would have the routines near that line generated again.
const GRAIN: usize = 64;

/// More loops than this say little more, and a limit lets heat settle in a recursion.
const MOST_HEAT: u8 = 6;
/// That of a routine which recurses, or is called by one that does.
const HEAT_OF_RECURSION: u8 = 2;
/// That of a routine which only the runtime calls, such as the comparison of a sort.
const HEAT_OF_CALLBACK: u8 = 1;

/// How deep the loops of one routine are.
#[derive(Serialize, Deserialize)]
pub(crate) struct Loops {
    pub(crate) deepest: u8,
    /// Each call of a routine, with the number of loops around it.
    pub(crate) calls: Vec<(LinkId, u8)>,
}

impl Loops {
    pub(crate) fn of(lir: &Function) -> Loops {
        let depths = loop_depths(lir);
        let mut calls = Vec::new();
        for (label, block) in lir.blocks.iter() {
            for inst in &block.insts {
                if let Inst::Call { callee: Callee::Routine(link), .. } = *inst {
                    calls.push((link, depths[label]));
                }
            }
        }
        Loops { deepest: depths.values().copied().max().unwrap_or(0), calls }
    }
}

/// How many loops each block is in.
fn loop_depths(lir: &Function) -> IdVec<Label, u8> {
    let mut sources = IdVec::filled(Vec::new(), lir.blocks.len());
    for (label, block) in lir.blocks.iter() {
        block.exit.targets().into_iter().for_each(|to| sources[to].push(label));
    }
    let mut depths = IdVec::filled(0, lir.blocks.len());
    let mut counted_for = IdVec::filled(None, lir.blocks.len());
    for header in lir.blocks.ids() {
        // Blocks are in reverse postorder, so only a loop jumps backwards. Its body is all that leads to that
        // jump from the header on.
        let mut pending: Vec<Label> =
            sources[header].iter().copied().filter(|&from| from >= header).collect();
        while let Some(label) = pending.pop() {
            if label >= header && counted_for[label].replace(header) != Some(header) {
                depths[label] = MOST_HEAT.min(depths[label] + 1);
                pending.extend(&sources[label]);
            }
        }
    }
    depths
}

/// A routine in the graph of direct calls.
#[derive(Clone, Default)]
pub(crate) struct Candidate {
    pub(crate) size: usize,
    pub(crate) deepest_loop: u8,
    /// The index of each callee, and the number of loops around the call.
    pub(crate) calls: Vec<(usize, u8)>,
    /// Whether start-up calls it, which happens once.
    pub(crate) is_started: bool,
}

/// For each routine, in order: whether LLVM should have it.
pub(crate) fn worth_llvm(routines: &[Candidate]) -> Vec<bool> {
    let heat = heat_of_calls(routines);
    let coarse_size = |index: usize| (routines[index].size + GRAIN / 2) / GRAIN * GRAIN;
    let fits_llvm = |&index: &usize| routines[index].size <= MOST_IN_FUNCTION;
    let mut order: Vec<usize> = (0..routines.len()).filter(fits_llvm).collect();
    order.sort_by_key(|&index| (Reverse(heat[index] + routines[index].deepest_loop), coarse_size(index)));

    let (mut chosen, mut spent) = (vec![false; routines.len()], 0);
    for index in order {
        spent += coarse_size(index).max(GRAIN / 4);
        chosen[index] = spent <= MOST_IN_PROGRAM;
    }
    chosen
}

/// For each routine, the most loops that a call of it is in.
fn heat_of_calls(routines: &[Candidate]) -> Vec<u8> {
    let mut callers = vec![0; routines.len()];
    routines.iter().flat_map(|routine| &routine.calls).for_each(|&(callee, _)| callers[callee] += 1);
    let mut uncalled: Vec<usize> = (0..routines.len()).filter(|&index| callers[index] == 0).collect();

    // Taking away, again and again, the routines that nothing calls leaves those that a recursion reaches.
    let mut heat = vec![HEAT_OF_RECURSION; routines.len()];
    for &index in &uncalled {
        heat[index] = if routines[index].is_started { 0 } else { HEAT_OF_CALLBACK };
    }
    while let Some(index) = uncalled.pop() {
        for &(callee, _) in &routines[index].calls {
            callers[callee] -= 1;
            if callers[callee] == 0 {
                heat[callee] = 0;
                uncalled.push(callee);
            }
        }
    }

    let mut pending: Vec<usize> = (0..routines.len()).collect();
    while let Some(index) = pending.pop() {
        for &(callee, depth) in &routines[index].calls {
            let through_this_call = MOST_HEAT.min(heat[index] + depth);
            if through_this_call > heat[callee] {
                heat[callee] = through_this_call;
                pending.push(callee);
            }
        }
    }
    heat
}

#[cfg(test)]
mod tests {
    use hako_base::Id;
    use hako_lir::{Block, Exit, Operand, Relation, Test};

    use super::*;

    fn routine(size: usize, deepest_loop: u8, calls: &[(usize, u8)]) -> Candidate {
        Candidate { size, deepest_loop, calls: calls.to_vec(), is_started: true }
    }

    #[test]
    fn a_huge_routine_is_left_out() {
        let routines = [routine(MOST_IN_FUNCTION + 1, 3, &[]), routine(MOST_IN_FUNCTION, 0, &[])];
        assert_eq!(worth_llvm(&routines), [false, true]);
    }

    #[test]
    fn what_loops_and_recursions_call_comes_before_smaller_routines() {
        let mut routines = vec![
            routine(5000, 2, &[(1, 2), (3, 0), (4, 0)]),
            routine(5000, 0, &[(2, 0)]),
            routine(5000, 0, &[]),
            routine(5000, 0, &[(3, 0)]),
            routine(5000, 0, &[]),
        ];
        routines.extend(vec![routine(1000, 1, &[]); MOST_IN_PROGRAM / 1000]);
        assert_eq!(worth_llvm(&routines)[..5], [true, true, true, true, false]);
    }

    #[test]
    fn a_block_is_in_a_loop_only_if_it_leads_back() {
        let test = Test { relation: Relation::Equal, a: Operand::Int(0), b: Operand::Int(0) };
        let jump = |to| Exit::Jump(Label::new(to));
        let branch = |a, b| Exit::Branch { test, then: Label::new(a), otherwise: Label::new(b) };
        let exits = [jump(1), branch(2, 3), Exit::Unreachable, branch(3, 4), jump(1)];
        let blocks = exits.into_iter().map(|exit| Block { exit, ..Block::default() }).collect();
        let depths = loop_depths(&Function { blocks, ..Function::default() });
        assert!(depths.values().eq(&[0, 1, 0, 2, 1]));
    }
}
