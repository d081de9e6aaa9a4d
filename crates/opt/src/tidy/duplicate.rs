//! Two passes that replace a jump to a small block with a copy of that block.

use hako_base::IdVec;
use hako_lir::{Block, Exit, Function, Inst, Label};

/// A block with more instructions than this is not copied for the sake of its branch.
const MOST_COPIED: usize = 3;

/// Copies a small block that ends in a branch into each predecessor that sets what it tests.
///
/// An inlined function that returns `true` or `false` leaves two blocks that set a variable, and a third that
/// branches on it. In each copy of the third the variable is a constant, so `fold` can decide the branch.
pub(super) fn copy_branches(function: &mut Function) {
    let latches = latches(function);
    // From the back, so that a block which only passes a value on has got its own copy first.
    for label in function.blocks.ids().rev() {
        let Exit::Jump(next) = function.blocks[label].exit else { continue };
        let Block { insts, exit: Exit::Branch { test, .. }, .. } = &function.blocks[next] else { continue };
        let is_loop_header = !latches[next].is_empty();
        let has_call = insts.iter().any(|inst| matches!(inst, Inst::Call { .. }));
        if is_loop_header || has_call || insts.len() > MOST_COPIED {
            continue;
        }
        // The operands of the test, and whatever the block copies into them.
        let mut tested = vec![test.a, test.b];
        for inst in insts.iter().rev() {
            if let Inst::Copy { to, from } = *inst
                && tested.contains(&to.into())
            {
                tested.push(from);
            }
        }
        let mut assigned = function.blocks[label].insts.iter().flat_map(Inst::results);
        if assigned.any(|var| tested.contains(&var.into())) {
            append_copy(function, label, next);
        }
    }
}

/// For each block, those that jump back to it.
fn latches(function: &Function) -> IdVec<Label, Vec<Label>> {
    let mut latches = IdVec::filled(Vec::new(), function.blocks.len());
    for (label, block) in function.blocks.iter() {
        for target in block.exit.targets() {
            if target <= label {
                latches[target].push(label);
            }
        }
    }
    latches
}

/// Repeats a loop's test at its end, so that a round takes one jump instead of two.
pub(super) fn rotate_loops(function: &mut Function) {
    let latches = latches(function);
    for (header, latches) in latches.iter() {
        let &[latch] = latches.as_slice() else { continue };
        let Block { insts, exit: Exit::Branch { then, otherwise, .. }, .. } = &function.blocks[header] else {
            continue;
        };
        // If both ways stayed in the loop, it would get two entries.
        let leaves = *then > latch || *otherwise > latch;
        if leaves && insts.len() <= MOST_COPIED && function.blocks[latch].exit == Exit::Jump(header) {
            append_copy(function, latch, header);
        }
    }
}

/// Puts a copy of `next` in place of the jump that ends `label`.
fn append_copy(function: &mut Function, label: Label, next: Label) {
    let Block { insts, exit, exit_origin, .. } = function.blocks[next].clone();
    function.blocks[label].insts.extend(insts);
    function.blocks[label].exit = exit;
    function.blocks[label].exit_origin = exit_origin;
}
