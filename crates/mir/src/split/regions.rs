//! Chooses the blocks that become parts.
//!
//! A *region* is a set of blocks that is entered only at its first one, its *entry*. It holds each loop wholly or
//! not at all, and never returns. The entry's PHIs are no part of it: they stay in the host.

use hako_base::{Id, IdVec, Op};

use super::Budget;
use super::draft::Draft;
use crate::{BlockId, Terminator, Value};

pub(super) struct Regions {
    /// The blocks of each, in order.
    pub(super) list: Vec<Vec<BlockId>>,
    /// Each block's index in `list`, or `None` if it stays in the host.
    pub(super) owners: IdVec<BlockId, Option<usize>>,
    /// For each block from which a loop can go round again: the header of the innermost such loop.
    loops: IdVec<BlockId, Option<BlockId>>,
}

impl Regions {
    /// Whether the block lies in a loop that starts after `entry`.
    pub(super) fn is_in_loop_after(&self, block: BlockId, entry: BlockId) -> bool {
        self.loops[block].is_some_and(|header| header > entry)
    }
}

pub(super) fn choose(draft: &Draft, budget: Budget) -> Regions {
    let mut chooser = Chooser::new(draft, budget);
    for entry in draft.blocks.ids() {
        if chooser.may_start_at(entry) {
            chooser.try_region(entry);
        }
    }
    chooser.regions
}

struct Chooser<'a> {
    draft: &'a Draft,
    budget: Budget,
    regions: Regions,
    predecessors: IdVec<BlockId, Vec<BlockId>>,
    /// The total size of the blocks before each one, and then of all.
    sizes_before: Vec<usize>,
    /// The block that defines each value, and whether it does so by a PHI.
    homes: IdVec<Value, Option<(BlockId, bool)>>,
}

impl<'a> Chooser<'a> {
    fn new(draft: &'a Draft, budget: Budget) -> Chooser<'a> {
        let predecessors = draft.predecessors();
        let mut sizes_before = vec![0];
        let mut homes = IdVec::filled(None, draft.values.count());
        for (id, block) in draft.blocks.iter() {
            sizes_before.push(sizes_before[id.index()] + block.size(&draft.values));
            block.phis.iter().for_each(|phi| homes[phi.result] = Some((id, true)));
            block.inst_results().for_each(|result| homes[result] = Some((id, false)));
        }
        let owners = IdVec::filled(None, draft.blocks.len());
        let regions = Regions { list: Vec::new(), owners, loops: innermost_loops(&predecessors) };
        Chooser { draft, budget, regions, predecessors, sizes_before, homes }
    }

    fn size(&self, first: BlockId, last: BlockId) -> usize {
        self.sizes_before[last.index() + 1] - self.sizes_before[first.index()]
    }

    fn is_header(&self, block: BlockId) -> bool {
        self.regions.loops[block] == Some(block)
    }

    /// If this is the empty block before a loop: the loop's last block.
    fn latch_of_loop_after(&self, block: BlockId) -> Option<BlockId> {
        match self.draft.blocks[block].terminator {
            Terminator::Jump(next) if next > block && self.is_header(next) => {
                self.predecessors[next].last().copied()
            }
            _ => None,
        }
    }

    /// Small loops that follow each other share a part, since each part has a cost of its own in every phase.
    fn is_just_before_loop(&self, block: BlockId) -> bool {
        let this_and_next = (block.index()..self.draft.blocks.len()).take(2);
        this_and_next.map(BlockId::new).any(|block| self.latch_of_loop_after(block).is_some())
    }

    /// A region starts at a loop, or anywhere inside a loop that was too large to move.
    fn may_start_at(&self, block: BlockId) -> bool {
        let repeats = self.latch_of_loop_after(block).is_some() || self.regions.loops[block].is_some();
        let is_entered_plainly = !self.is_header(block) && !self.draft.blocks[block].is_handler();
        repeats && is_entered_plainly && self.regions.owners[block].is_none()
    }

    /// Grows a region from `entry`, and keeps it if it is worth a call.
    fn try_region(&mut self, entry: BlockId) {
        let index = self.regions.list.len();
        let is_stretch = self.regions.loops[entry].is_some();
        let (mut blocks, mut size, mut has_loop) = (Vec::new(), 0, false);
        // The region must go on to `loops_end`, and cannot go on beyond `furthest_target`.
        let (mut loops_end, mut furthest_target) = (entry, entry);
        for block in (entry.index()..self.draft.blocks.len()).map(BlockId::new) {
            let has_reason_to_grow = || is_stretch || self.is_just_before_loop(block);
            let is_full = || !has_reason_to_grow() || self.size(entry, block) > self.budget.stretch;
            if block > furthest_target || block > loops_end && is_full() {
                break;
            }
            let mut earlier = self.predecessors[block].iter().filter(|&&source| source < block);
            let is_enclosed =
                block == entry || earlier.all(|&source| self.regions.owners[source] == Some(index));
            if !is_enclosed || !(self.regions.is_in_loop_after(block, entry) || self.may_add(block, entry)) {
                continue;
            }
            self.regions.owners[block] = Some(index);
            blocks.push(block);
            size += self.size(block, block);
            furthest_target =
                self.draft.blocks[block].terminator.targets().fold(furthest_target, BlockId::max);
            if let Some(latch) = self.latch_of_loop_after(block) {
                (loops_end, has_loop) = (loops_end.max(latch), true);
            }
        }
        if has_loop || size > self.budget.least_stretch.max(blocks.len()) {
            self.regions.list.push(blocks);
        } else {
            blocks.into_iter().for_each(|block| self.regions.owners[block] = None);
        }
    }

    /// For a block that lies in none of the region's own loops.
    fn may_add(&self, block: BlockId, entry: BlockId) -> bool {
        if let Some(latch) = self.latch_of_loop_after(block) {
            let room = if block == entry { self.budget.whole_loop } else { self.budget.stretch };
            return self.size(entry, latch) <= room;
        }
        let terminator = self.draft.blocks[block].terminator;
        let goes_on =
            !matches!(terminator, Terminator::Return(_)) && terminator.targets().all(|next| next > block);
        goes_on
            && self.size(block, block) <= self.budget.stretch
            && !self.lets_go_of_outer_object(block, entry)
    }

    /// The host holds a value throughout its call of a part if it needs the value after any of the part's exits.
    /// So a block where such a value might die stays in the host. In the region's own loops none can die, since
    /// the next round may read it again.
    fn lets_go_of_outer_object(&self, block: BlockId, entry: BlockId) -> bool {
        let is_inner = |value: Value| {
            self.homes[value].is_some_and(|(home, is_phi)| {
                let is_in_region =
                    home == block || self.regions.owners[home] == Some(self.regions.list.len());
                is_in_region && !(is_phi && home == entry)
            })
        };
        let releases = self.draft.blocks[block].insts.iter().filter(|inst| inst.op == Op::Release);
        releases.flat_map(|release| &release.operands).any(|&value| !is_inner(value))
    }
}

fn innermost_loops(predecessors: &IdVec<BlockId, Vec<BlockId>>) -> IdVec<BlockId, Option<BlockId>> {
    let mut loops = IdVec::filled(None, predecessors.len());
    // An inner loop's header comes after that of the loop around it, and so overwrites it.
    for (header, sources) in predecessors.iter() {
        let Some(&latch) = sources.last().filter(|&&source| source >= header) else { continue };
        loops[header] = Some(header);
        let mut pending = vec![latch];
        while let Some(block) = pending.pop() {
            if loops[block].replace(header) != Some(header) {
                pending.extend(&predecessors[block]);
            }
        }
    }
    loops
}
