//! Puts the blocks in order, and removes those that only cost a jump.

use hako_abi::FAILED;
use hako_base::{Id, IdVec};
use hako_lir::{Block, Exit, Function, Label};

use crate::loops::LoopNote;

/// Skips empty blocks, drops unreachable ones, and puts the rest in reverse postorder: each block comes
/// before its successors, except along a loop's back edge. The notes follow their headers.
pub(super) fn reorder(function: &mut Function, notes: &mut [LoopNote]) {
    let blocks = &mut function.blocks;
    let destinations = skip_empty_blocks(blocks);

    let order = reverse_postorder(blocks);
    let mut new_labels = IdVec::filled(None, blocks.len());
    for (index, &label) in order.iter().enumerate() {
        new_labels[label] = Some(Label::new(index));
    }
    for note in notes {
        note.header = note.header.and_then(|header| new_labels[destinations[header]]);
    }
    *blocks = order.iter().map(|&label| std::mem::take(&mut blocks[label])).collect();
    for block in blocks.values_mut() {
        for target in block.exit.targets_mut() {
            *target = new_labels[*target].expect("a reachable block leads there");
        }
    }
}

/// Leads each jump to a block that only jumps on straight to where that one goes. Gives the block that
/// stands for each.
fn skip_empty_blocks(blocks: &mut IdVec<Label, Block>) -> IdVec<Label, Label> {
    let mut destinations: IdVec<Label, Label> = blocks.ids().collect();
    // From the back, so that a chain of empty blocks is mostly resolved in one step. The entry has to stay.
    for (label, block) in blocks.iter().skip(1).rev() {
        if let Exit::Jump(target) = block.exit
            && block.insts.is_empty()
        {
            destinations[label] = destinations[target];
        }
    }
    for label in blocks.ids() {
        for target in blocks[label].exit.targets_mut() {
            *target = destinations[*target];
        }
        let Exit::Branch { test, then, otherwise } = blocks[label].exit else { continue };
        // A call that cannot succeed need not be asked whether it has.
        let has_failed = blocks[then].exit == Exit::Unreachable
            && blocks[then].insts.is_empty()
            && blocks[then].is_cold
            && test.b == (FAILED as i64).into();
        if then == otherwise || has_failed {
            blocks[label].exit = Exit::Jump(otherwise);
        }
    }
    destinations
}

/// The blocks that the entry leads to. The search keeps its own stack, as a function may be very long.
fn reverse_postorder(blocks: &IdVec<Label, Block>) -> Vec<Label> {
    let mut order = Vec::with_capacity(blocks.len());
    let mut is_seen = IdVec::filled(false, blocks.len());
    let entry = Label::new(0);
    let mut path = vec![(entry, blocks[entry].exit.targets())];
    while let Some((label, unvisited_targets)) = path.last_mut() {
        let Some(target) = unvisited_targets.pop() else {
            order.push(*label);
            path.pop();
            continue;
        };
        if !is_seen[target] {
            is_seen[target] = true;
            path.push((target, blocks[target].exit.targets()));
        }
    }
    order.reverse();
    order
}

pub(super) fn predecessor_counts(function: &Function) -> IdVec<Label, u32> {
    let mut counts = IdVec::filled(0, function.blocks.len());
    for block in function.blocks.values() {
        for target in block.exit.targets() {
            counts[target] += 1;
        }
    }
    counts
}

/// Joins each block to the one that it jumps to, if nothing else leads there.
pub(super) fn merge_blocks(function: &mut Function) {
    let counts = predecessor_counts(function);
    for label in function.blocks.ids() {
        while let Exit::Jump(next) = function.blocks[label].exit
            && next > label
            && counts[next] == 1
        {
            let Block { insts, exit, exit_origin, is_cold } = std::mem::take(&mut function.blocks[next]);
            let block = &mut function.blocks[label];
            block.insts.extend(insts);
            block.exit = exit;
            block.exit_origin = exit_origin.or(block.exit_origin);
            // The entry runs in every call, so it is never cold.
            block.is_cold |= is_cold && label.index() > 0;
        }
    }
}
