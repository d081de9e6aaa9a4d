//! Where each value of a routine is live, which decides the values that can share a register.
//!
//! The routine's blocks are laid end to end, and each step in them is given a number, its *position*. A block
//! has one position for its PHIs, two for each instruction (it reads, then writes), one for its terminator, and
//! one for the edges that leave it. A value is then live in some ranges of positions. Constants are never live,
//! since they need no register.
//!
//! Exact ranges can take time in the product of values and blocks. So a routine has a budget that is linear in
//! its size. Once that is used up, a value that reaches far gets one range that covers too much, which is safe.

use std::mem;
use std::ops::Range;

use hako_base::{Id, IdVec, LivenessSearch, Op, Span};
use hako_mir::{BlockId, Routine, Value};

pub(crate) type Position = u32;

/// The search for any one value may follow this many edges, even with no budget left. Each value and each
/// block also adds this many to the budget.
const FREE_EDGES: usize = 64;

pub(crate) struct LiveRanges {
    /// The first position of each block, and then the end of the last.
    block_starts: Vec<Position>,
    /// Each value's part of `ranges`.
    spans: IdVec<Value, Span<Range<Position>>>,
    ranges: Vec<Range<Position>>,
    is_read: IdVec<Value, bool>,
    is_observable: IdVec<Value, bool>,
    lost_on_exit: IdVec<BlockId, Vec<Value>>,
}

impl LiveRanges {
    /// With `uses_weak`, a `Release` is a read, a call's operands last until it has returned, and the
    /// ranges of [observable](Self::is_observable) values are always exact.
    pub(crate) fn new(routine: &Routine, uses_weak: bool) -> LiveRanges {
        let mut block_starts = Vec::with_capacity(routine.blocks.len() + 1);
        block_starts.push(0);
        for (id, block) in routine.blocks.iter() {
            block_starts.push(block_starts[id.index()] + 2 * block.insts.len() as Position + 3);
        }
        let values = routine.value_count as usize;
        let mut liveness = LiveRanges {
            block_starts,
            spans: IdVec::filled(Span::EMPTY, values),
            ranges: Vec::with_capacity(values),
            is_read: IdVec::filled(false, values),
            is_observable: IdVec::filled(false, values),
            lost_on_exit: IdVec::filled(Vec::new(), if uses_weak { routine.blocks.len() } else { 0 }),
        };
        if uses_weak {
            liveness.is_observable = routine.observable_values();
        }
        let reads = liveness.find_reads(routine, uses_weak);
        RangeBuilder::new(routine, &mut liveness, reads).run();
        liveness
    }

    pub(crate) fn block_start(&self, block: BlockId) -> Position {
        self.block_starts[block.index()]
    }

    fn block_end(&self, block: BlockId) -> Position {
        self.block_starts[block.index() + 1]
    }

    /// Where the block's instruction at `index` reads its operands. The terminator counts as the last one.
    pub(crate) fn read_position(&self, block: BlockId, index: usize) -> Position {
        self.block_start(block) + 2 * index as Position + 1
    }

    /// In rising order. Empty for a constant, and for a PHI that nothing reads.
    pub(crate) fn ranges(&self, value: Value) -> &[Range<Position>] {
        self.spans[value].of(&self.ranges)
    }

    pub(crate) fn is_read(&self, value: Value) -> bool {
        self.is_read[value]
    }

    /// A value is live on entry to a block, as its PHIs are, if it is live at the block's start.
    pub(crate) fn is_live_at(&self, value: Value, position: Position) -> bool {
        let ranges = self.ranges(value);
        let index = ranges.partition_point(|range| range.end <= position);
        ranges.get(index).is_some_and(|range| range.start <= position)
    }

    /// Whether a weak reference could tell when the value is freed.
    pub(crate) fn is_observable(&self, value: Value) -> bool {
        self.is_observable[value]
    }

    /// The observable values that are live at the block's end, but not on entry to all its successors.
    pub(crate) fn lost_on_exit(&self, block: BlockId) -> &[Value] {
        self.lost_on_exit.get(block).map_or(&[], Vec::as_slice)
    }

    fn find_reads(&mut self, routine: &Routine, uses_weak: bool) -> Reads {
        let values = routine.value_count as usize;
        let mut reads =
            Reads { latest: IdVec::filled(None, values), list: Vec::with_capacity(routine.operands.len()) };
        for (id, block) in routine.blocks.iter() {
            for (index, inst) in routine.insts_of(id).iter().enumerate() {
                let until =
                    self.read_position(id, index) + 1 + Position::from(uses_weak && inst.op.is_call());
                for &operand in routine.operands_of(inst) {
                    if inst.op != Op::Release || self.is_observable[operand] {
                        reads.add(operand, id, until);
                    }
                }
            }
            if let Some(operand) = block.terminator.operand() {
                reads.add(operand, id, self.block_end(id) - 1);
            }
        }

        // A PHI reads its inputs only if something reads the PHI.
        let mut unvisited = IdVec::filled(None, values);
        let mut pending = Vec::new();
        for phi in &routine.phis {
            if reads.latest[phi.result].is_some() {
                pending.push(phi)
            } else {
                unvisited[phi.result] = Some(phi)
            }
        }
        while let Some(phi) = pending.pop() {
            for &(source, input) in routine.inputs_of(phi) {
                reads.add(input, source, self.block_end(source));
                pending.extend(unvisited[input].take());
            }
        }
        self.is_read = reads.latest.values().map(Option::is_some).collect();
        reads
    }
}

/// The reads of each value, as linked lists.
struct Reads {
    latest: IdVec<Value, Option<u32>>,
    list: Vec<Read>,
}

#[derive(Clone, Copy)]
struct Read {
    block: BlockId,
    /// The first position at which this read no longer needs the value.
    until: Position,
    /// The index of the same value's read before it.
    previous: Option<u32>,
}

impl Reads {
    fn add(&mut self, value: Value, block: BlockId, until: Position) {
        let previous = self.latest[value].replace(self.list.len() as u32);
        self.list.push(Read { block, until, previous });
    }

    fn of(&self, value: Value) -> impl Iterator<Item = Read> {
        let read = |index: Option<u32>| Some(self.list[index? as usize]);
        std::iter::successors(read(self.latest[value]), move |later| read(later.previous))
    }
}

/// Turns each value's reads into its ranges.
struct RangeBuilder<'a> {
    routine: &'a Routine,
    liveness: &'a mut LiveRanges,
    reads: Reads,
    search: LivenessSearch<BlockId>,
    /// The last block of the outermost loop around each block, or else the block itself.
    loop_ends: IdVec<BlockId, BlockId>,
    /// How many more edges the searches may follow.
    budget: usize,
    /// For the current value: where its last read in each block ends, or 0.
    read_until: IdVec<BlockId, Position>,
    /// For the current value: the blocks in which it is live, in order.
    blocks: Vec<BlockId>,
}

fn loop_ends(predecessors: &IdVec<BlockId, Vec<BlockId>>) -> IdVec<BlockId, BlockId> {
    // A predecessor that comes later than its block is the end of a loop that starts there.
    let mut furthest = BlockId::new(0);
    let mut ends: IdVec<BlockId, BlockId> = IdVec::with_capacity(predecessors.len());
    for (block, sources) in predecessors.iter() {
        furthest = furthest.max(block).max(*sources.last().unwrap_or(&block));
        ends.push(furthest);
    }
    // That end may itself lie in a loop that goes further.
    for block in ends.ids().rev() {
        ends[block] = ends[ends[block]];
    }
    ends
}

impl<'a> RangeBuilder<'a> {
    fn new(routine: &'a Routine, liveness: &'a mut LiveRanges, reads: Reads) -> RangeBuilder<'a> {
        let predecessors = routine.predecessors();
        RangeBuilder {
            routine,
            liveness,
            reads,
            loop_ends: loop_ends(&predecessors),
            search: LivenessSearch::new(predecessors),
            budget: FREE_EDGES * (routine.value_count as usize + routine.blocks.len()),
            read_until: IdVec::filled(0, routine.blocks.len()),
            blocks: Vec::new(),
        }
    }

    fn run(mut self) {
        let routine = self.routine;
        routine.inputs().for_each(|input| self.define(input, BlockId::new(0), 0));
        for block in routine.blocks.ids() {
            for phi in routine.phis_of(block) {
                if self.liveness.is_read[phi.result] {
                    self.define(phi.result, block, self.liveness.block_start(block));
                }
            }
            for (index, inst) in routine.insts_of(block).iter().enumerate() {
                if let Some(result) = inst.result.filter(|_| !matches!(inst.op, Op::Const(_))) {
                    self.define(result, block, self.liveness.read_position(block, index) + 1);
                }
            }
        }
    }

    /// Finds the ranges of a value that is assigned in the block `home`, at the position `start`.
    fn define(&mut self, value: Value, home: BlockId, start: Position) {
        let first_range = self.liveness.ranges.len();
        if self.search_within_budget(value, home) {
            self.add_exact_ranges(value, home, start);
        } else {
            // It cannot be live beyond its last read, or the loops around that.
            let last = self.reads.of(value).map(|read| read.block).fold(home, BlockId::max);
            let end = self.liveness.block_end(self.loop_ends[last]);
            self.liveness.ranges.push(start..end);
        }
        self.liveness.spans[value] = Span::new(first_range..self.liveness.ranges.len());
    }

    /// Gives false if the budget ran out first.
    fn search_within_budget(&mut self, value: Value, home: BlockId) -> bool {
        let most_edges =
            if self.liveness.is_observable[value] { usize::MAX } else { FREE_EDGES + self.budget };
        let reads = self.reads.of(value).map(|read| {
            let is_on_edge = read.until == self.liveness.block_end(read.block);
            if is_on_edge { hako_base::Read::OnExit(read.block) } else { hako_base::Read::Inside(read.block) }
        });
        let followed = self.search.find_within(most_edges, [home], reads);
        self.budget = followed.map_or(0, |edges| self.budget.saturating_sub(edges));
        followed.is_some()
    }

    fn add_exact_ranges(&mut self, value: Value, home: BlockId, start: Position) {
        let RangeBuilder { routine, liveness, reads, search, read_until, blocks, .. } = self;
        // A value that nothing reads still needs a register to be written to.
        read_until[home] = start + 1;
        for read in reads.of(value) {
            read_until[read.block] = read_until[read.block].max(read.until);
        }
        // The search went backwards, which leaves long runs for this sort to find.
        blocks.extend_from_slice(search.blocks());
        blocks.sort();

        let first_range = liveness.ranges.len();
        for block in blocks.drain(..) {
            let mut range = liveness.block_start(block).max(start)..mem::take(&mut read_until[block]);
            if search.is_live_on_exit(block) {
                range.end = liveness.block_end(block);
                let mut successors = routine.blocks[block].terminator.targets();
                if liveness.is_observable[value] && successors.any(|next| !search.is_live_on_entry(next)) {
                    liveness.lost_on_exit[block].push(value);
                }
            }
            match liveness.ranges[first_range..].last_mut() {
                Some(previous) if previous.end == range.start => previous.end = range.end,
                _ => liveness.ranges.push(range),
            }
        }
    }
}
