//! Makes each value that leaves a region do so through a PHI.
//!
//! A part hands back separate values at each of its exits, and those must meet again where the exits' paths do.
//! After this step, a region's values are read outside it only as inputs of PHIs, on the edges that leave it. The
//! PHIs of an exit's target then list all that the exit must hand back.
//!
//! The PHIs go in the region's *followers*: the blocks outside it whose immediate dominator is inside. Any read of
//! the region's values from outside lies in or below exactly one follower in the dominator tree.

use hako_base::IdVec;
use rustc_hash::FxHashMap;

use super::draft::{Draft, DraftPhi, Values};
use super::regions::Regions;
use crate::dominators::Dominators;
use crate::{BlockId, Value};

pub(super) fn route_through_phis(draft: &mut Draft, regions: &Regions) {
    let predecessors = draft.predecessors();
    let dominators = Dominators::new(&predecessors);
    let mut followers = vec![Vec::new(); regions.list.len()];
    let mut defined_in = IdVec::filled(None, draft.values.count());
    for (id, block) in draft.blocks.iter() {
        let owner = regions.owners[id];
        if let Some(region) = regions.owners[dominators.immediate(id)].filter(|&region| owner != Some(region))
        {
            followers[region].push(id);
        }
        block.inst_results().for_each(|result| defined_in[result] = owner);
        if owner.is_some_and(|region| regions.list[region][0] != id) {
            block.phis.iter().for_each(|phi| defined_in[phi.result] = owner);
        }
    }
    followers.iter_mut().for_each(|blocks| blocks.sort_by_key(|&block| dominators.preorder(block)));

    let mut router = Router {
        regions,
        predecessors,
        dominators,
        followers,
        defined_in,
        values: &mut draft.values,
        routed: FxHashMap::default(),
        new_phis: Vec::new(),
    };
    for id in draft.blocks.ids() {
        let block = &mut draft.blocks[id];
        for (source, input) in block.phis.iter_mut().flat_map(|phi| &mut phi.inputs) {
            *input = router.seen_from(*source, *input);
        }
        for operand in block.insts.iter_mut().flat_map(|inst| &mut inst.operands) {
            *operand = router.seen_from(id, *operand);
        }
        block.terminator = block.terminator.map(|value| router.seen_from(id, value), |target| target);
    }
    for (follower, phi) in router.new_phis {
        draft.blocks[follower].phis.push(phi);
    }
}

struct Router<'a> {
    regions: &'a Regions,
    predecessors: IdVec<BlockId, Vec<BlockId>>,
    dominators: Dominators,
    /// For each region, in preorder of the dominator tree.
    followers: Vec<Vec<BlockId>>,
    /// The region that defines each of the original values.
    defined_in: IdVec<Value, Option<usize>>,
    values: &'a mut Values,
    /// The PHI that stands for a value in a follower.
    routed: FxHashMap<(BlockId, Value), Value>,
    new_phis: Vec<(BlockId, DraftPhi)>,
}

impl Router<'_> {
    /// What `block` must read in place of `value`.
    fn seen_from(&mut self, block: BlockId, value: Value) -> Value {
        let Some(region) =
            self.defined_in[value].filter(|&region| self.regions.owners[block] != Some(region))
        else {
            return value;
        };
        let (followers, place) = (&self.followers[region], self.dominators.preorder(block));
        let follower =
            followers[followers.partition_point(|&other| self.dominators.preorder(other) <= place) - 1];
        if let Some(&known) = self.routed.get(&(follower, value)) {
            return known;
        }
        // No follower heads a loop, since the block before a loop moves only with the loop. So this recursion ends.
        let sources = self.predecessors[follower].clone();
        let inputs = sources.into_iter().map(|source| (source, self.seen_from(source, value))).collect();
        let result = self.values.standing_for(value);
        self.routed.insert((follower, value), result);
        self.new_phis.push((follower, DraftPhi { result, inputs }));
        result
    }
}
