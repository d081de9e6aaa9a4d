//! The last stage: cleans up after the lowering, which expands each operation without a look at its
//! neighbours.
//!
//! Cranelift folds no branches and threads no jumps, and what is dropped here neither emitter has to compile.
//!
//! Several passes take a jump to a lower label for a loop's back edge. That holds only while the blocks are
//! in reverse postorder, so `reorder` runs again after each pass that changes the jumps.

mod blocks;
mod dead_code;
mod duplicate;
mod fold;
mod renumber;
mod select;
mod switch;

use hako_lir::Function;

use self::blocks::{merge_blocks, reorder};
use self::dead_code::drop_dead_code;
use self::duplicate::{copy_branches, rotate_loops};
pub(crate) use self::fold::{decided, folded};
use self::renumber::renumber;
use crate::loops::LoopNote;

/// A branch that one round decides lets the next merge blocks, and so decide more.
const ROUNDS: usize = 2;

/// Makes the code plain enough for `loops` to see through it.
pub(crate) fn simplify(function: &mut Function, notes: &mut [LoopNote]) {
    for round in 0..ROUNDS {
        reorder(function, notes);
        if round > 0 {
            copy_branches(function);
            reorder(function, notes);
        }
        fold_blocks(function);
    }
    reorder(function, notes);
}

/// Gives the code its final form.
pub(crate) fn finish(function: &mut Function) {
    let reorder = |function: &mut Function| reorder(function, &mut []);
    reorder(function);
    copy_branches(function);
    reorder(function);
    fold_blocks(function);
    reorder(function);
    select::select(function);
    reorder(function);
    drop_dead_code(function);
    rotate_loops(function);
    switch::make_switches(function);
    merge_blocks(function);
    reorder(function);
    renumber(function);
}

fn fold_blocks(function: &mut Function) {
    merge_blocks(function);
    fold::fold(function);
    drop_dead_code(function);
}
