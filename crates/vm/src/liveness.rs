//! Where each value of a routine is live, as ranges over the blocks in their order.
//!
//! A block has a position for its PHIs, two for each instruction (it reads, then writes), one for its
//! terminator, and one for the edges that leave it. Constants are never live: they need no storage.
//!
//! Exact ranges can take time in the product of values and blocks. Once a routine has used up a budget
//! that is linear in its size, its far-reaching values get one range that covers too much instead.

use std::ops::Range;

use hako_base::{Id, IdVec, Op, Span};
use hako_mir::{BlockId, Routine, Value};

pub(crate) type Position = u32;

/// The edges that may be followed for any value, and what each value or block adds to the budget.
const FREE_STEPS: usize = 64;

pub(crate) struct Liveness {
    /// One more than there are blocks.
    block_starts: Vec<Position>,
    spans: IdVec<Value, Span<Range<Position>>>,
    ranges: Vec<Range<Position>>,
    is_read: IdVec<Value, bool>,
    is_observable: IdVec<Value, bool>,
    lost_on_exit: IdVec<BlockId, Vec<Value>>,
}

impl Liveness {
    /// With `uses_weak`, a `Release` is a read, a call's operands last until it has returned, and the
    /// ranges of [observable](Self::is_observable) values are always exact.
    pub(crate) fn new(routine: &Routine, uses_weak: bool) -> Liveness {
        let mut block_starts = Vec::with_capacity(routine.blocks.len() + 1);
        block_starts.push(0);
        for (id, block) in routine.blocks.iter() {
            block_starts.push(block_starts[id.index()] + 2 * block.insts.len() as Position + 3);
        }
        let values = routine.value_count as usize;
        let mut liveness = Liveness {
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
        Search::new(routine, &mut liveness, reads).run();
        liveness
    }

    pub(crate) fn block_start(&self, block: BlockId) -> Position {
        self.block_starts[block.index()]
    }

    fn block_end(&self, block: BlockId) -> Position {
        self.block_starts[block.index() + 1]
    }

    /// Where a block's instruction, or after those its terminator, reads its operands.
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
    until: Position,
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

/// Walks from each value's reads back to its definition.
struct Search<'a> {
    routine: &'a Routine,
    liveness: &'a mut Liveness,
    reads: Reads,
    predecessors: IdVec<BlockId, Vec<BlockId>>,
    /// The last block of the outermost loop around each block, or else the block itself.
    loop_ends: IdVec<BlockId, BlockId>,
    budget: usize,
    /// How far the current value reaches into each block, or 0.
    reach: IdVec<BlockId, Position>,
    reached: Vec<BlockId>,
}

impl<'a> Search<'a> {
    fn new(routine: &'a Routine, liveness: &'a mut Liveness, reads: Reads) -> Search<'a> {
        let predecessors = routine.predecessors();
        let mut end = BlockId::new(0);
        let mut loop_ends: IdVec<BlockId, BlockId> = IdVec::with_capacity(routine.blocks.len());
        for (block, sources) in predecessors.iter() {
            end = end.max(block).max(*sources.last().unwrap_or(&block));
            loop_ends.push(end);
        }
        for block in loop_ends.ids().rev() {
            loop_ends[block] = loop_ends[loop_ends[block]];
        }
        let budget = FREE_STEPS * (routine.value_count as usize + routine.blocks.len());
        let reach = IdVec::filled(0, routine.blocks.len());
        Search { routine, liveness, reads, predecessors, loop_ends, budget, reach, reached: Vec::new() }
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

    fn define(&mut self, value: Value, home: BlockId, start: Position) {
        let is_exact = self.explore(value, home, start);
        let liveness = &mut *self.liveness;
        let first = liveness.ranges.len();
        if is_exact {
            // The walk went backwards, which leaves long runs for this sort to find.
            self.reached.sort();
            for &block in &self.reached {
                let range = liveness.block_start(block).max(start)..self.reach[block];
                let is_lost = |target: BlockId| target == home || self.reach[target] == 0;
                if liveness.is_observable[value]
                    && range.end == liveness.block_end(block)
                    && self.routine.blocks[block].terminator.targets().any(is_lost)
                {
                    liveness.lost_on_exit[block].push(value);
                }
                match liveness.ranges[first..].last_mut() {
                    Some(last) if last.end == range.start => last.end = range.end,
                    _ => liveness.ranges.push(range),
                }
            }
        } else {
            let last = self.reads.of(value).map(|read| read.block).fold(home, BlockId::max);
            liveness.ranges.push(start..liveness.block_end(self.loop_ends[last]));
        }
        liveness.spans[value] = Span::new(first..liveness.ranges.len());
        self.reached.drain(..).for_each(|block| self.reach[block] = 0);
    }

    /// Fills `reach` and `reached`. Gives false if the budget ran out first.
    fn explore(&mut self, value: Value, home: BlockId, start: Position) -> bool {
        let mut extend = |reached: &mut Vec<BlockId>, block: BlockId, until: Position| {
            if self.reach[block] == 0 {
                reached.push(block);
            }
            self.reach[block] = self.reach[block].max(until);
        };
        extend(&mut self.reached, home, start + 1);
        self.reads.of(value).for_each(|read| extend(&mut self.reached, read.block, read.until));

        // The value is live on entry to every block that it reaches, except its home.
        let (mut visited, mut steps) = (1, 0);
        while let Some(&block) = self.reached.get(visited) {
            visited += 1;
            steps += self.predecessors[block].len();
            if steps > FREE_STEPS + self.budget && !self.liveness.is_observable[value] {
                self.budget = 0;
                return false;
            }
            for &source in &self.predecessors[block] {
                extend(&mut self.reached, source, self.liveness.block_end(source));
            }
        }
        self.budget = self.budget.saturating_sub(steps);
        true
    }
}
