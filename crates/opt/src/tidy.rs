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

use hako_lir::Function;

use self::blocks::{merge_blocks, reorder};
use self::dead_code::drop_dead_code;
use self::duplicate::{copy_branches, rotate_loops};
use self::renumber::renumber;

/// A branch that one round decides lets the next merge blocks, and so decide more.
const ROUNDS: usize = 3;

pub(crate) fn tidy(function: &mut Function) {
    for round in 0..ROUNDS {
        reorder(function);
        if round > 0 {
            copy_branches(function);
            reorder(function);
        }
        merge_blocks(function);
        fold::fold(function);
        drop_dead_code(function);
    }
    reorder(function);
    select::select(function);
    reorder(function);
    drop_dead_code(function);
    rotate_loops(function);
    merge_blocks(function);
    reorder(function);
    renumber(function);
}
