//! Dominance in a routine's control-flow graph.

use hako_base::{Id, IdVec};

use crate::BlockId;

pub(crate) struct Dominators {
    /// Each block's place in a preorder walk of the dominator tree, and the size of its subtree.
    subtree: IdVec<BlockId, (u32, u32)>,
}

impl Dominators {
    /// Needs blocks in reverse postorder and a reducible graph, as a routine's are: a back edge then
    /// changes no dominator, and one pass is enough.
    pub(crate) fn new(predecessors: &IdVec<BlockId, Vec<BlockId>>) -> Dominators {
        let entry = BlockId::new(0);
        let mut parent = IdVec::filled(entry, predecessors.len());
        for (block, sources) in predecessors.iter().skip(1) {
            // Latest first: the common ancestor so far only climbs, so a wide join stays linear.
            let forward = sources.iter().rev().copied().filter(|&source| source < block);
            parent[block] = forward.reduce(|a, b| common_ancestor(&parent, a, b)).unwrap_or(entry);
        }

        let mut subtree = IdVec::filled((0, 1), parent.len());
        for block in parent.ids().skip(1).rev() {
            subtree[parent[block]].1 += subtree[block].1;
        }
        let mut next_child: IdVec<BlockId, u32> = IdVec::filled(1, parent.len());
        for block in parent.ids().skip(1) {
            let place = next_child[parent[block]];
            subtree[block].0 = place;
            next_child[parent[block]] += subtree[block].1;
            next_child[block] = place + 1;
        }
        Dominators { subtree }
    }

    /// A block dominates itself.
    pub(crate) fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        let (start, size) = self.subtree[a];
        (start..start + size).contains(&self.subtree[b].0)
    }
}

fn common_ancestor(parent: &IdVec<BlockId, BlockId>, mut a: BlockId, mut b: BlockId) -> BlockId {
    while a != b {
        if a > b { a = parent[a] } else { b = parent[b] }
    }
    a
}
