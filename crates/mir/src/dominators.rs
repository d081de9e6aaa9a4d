//! Dominance in a routine's control-flow graph: block A *dominates* block B if every path to B passes A.
//!
//! The blocks form a tree in which each one's ancestors are its dominators. If the tree is numbered in
//! preorder, each subtree is a range of numbers, so a question of dominance takes two comparisons.

use std::ops::Range;

use hako_base::{Id, IdVec};

use crate::BlockId;

pub(crate) struct Dominators {
    /// The preorder numbers of the blocks that each block dominates. The first is its own.
    subtrees: IdVec<BlockId, Range<u32>>,
    parent: IdVec<BlockId, BlockId>,
}

impl Dominators {
    /// The blocks must be in reverse postorder, and each loop must be entered only at its header, as in a
    /// routine. A back edge then changes no block's dominators, so one pass over the blocks finds them all.
    pub(crate) fn new(predecessors: &IdVec<BlockId, Vec<BlockId>>) -> Dominators {
        let entry = BlockId::new(0);
        let mut parent = IdVec::filled(entry, predecessors.len());
        for (block, sources) in predecessors.iter().skip(1) {
            // A block's parent is the common ancestor of its predecessors. Taking the latest first means that
            // the ancestor found so far only moves up the tree, so many predecessors take linear time.
            let forward_sources = sources.iter().rev().copied().filter(|&source| source < block);
            let ancestor = forward_sources.reduce(|so_far, source| common_ancestor(&parent, so_far, source));
            parent[block] = ancestor.unwrap_or(entry);
        }

        // A child comes after its parent, so going backwards completes each size before it is used.
        let mut subtrees = IdVec::filled(0..1, parent.len());
        for block in parent.ids().skip(1).rev() {
            subtrees[parent[block]].end += subtrees[block].end;
        }

        // So far each range has the right size, but starts at 0. Move it to the next free place in its
        // parent's.
        let mut next_free: IdVec<BlockId, u32> = IdVec::filled(1, parent.len());
        for block in parent.ids().skip(1) {
            let start = next_free[parent[block]];
            let size = subtrees[block].end;
            subtrees[block] = start..start + size;
            next_free[parent[block]] += size;
            next_free[block] = start + 1;
        }
        Dominators { subtrees, parent }
    }

    /// The nearest other block that dominates this one. For the entry block, it is that block itself.
    pub(crate) fn immediate(&self, block: BlockId) -> BlockId {
        self.parent[block]
    }

    /// The block's place in a preorder walk of the dominator tree.
    pub(crate) fn preorder(&self, block: BlockId) -> u32 {
        self.subtrees[block].start
    }

    /// A block counts as dominating itself.
    pub(crate) fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        self.subtrees[dominator].contains(&self.subtrees[block].start)
    }
}

/// A parent comes before its children, so the later of two blocks is never the other's ancestor, and can
/// climb.
fn common_ancestor(parent: &IdVec<BlockId, BlockId>, mut left: BlockId, mut right: BlockId) -> BlockId {
    while left != right {
        if left > right {
            left = parent[left];
        } else {
            right = parent[right];
        }
    }
    left
}
