//! Gives each value one register for its whole life.
//!
//! Each input of a PHI has to be copied to the PHI's register, unless the two already share one. So a PHI and
//! its inputs are first joined in a *group*, as far as their live ranges do not overlap. One member of each group
//! is its *leader*. Then one scan through the routine gives each group the lowest register that is free.
//!
//! Register 0 is the receiver or closure, and the parameters and captures follow it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::mem;
use std::ops::Range;

use hako_base::{Id, IdVec};
use hako_mir::{BlockId, Routine, Value};

use crate::bytecode::Reg;
use crate::live_ranges::{LiveRanges, Position};

pub(crate) struct Registers {
    /// `None` for a value that is never live.
    pub(crate) of: IdVec<Value, Option<Reg>>,
    pub(crate) count: usize,
}

/// The PHIs of a block for which `is_skipped` holds are never assigned.
pub(crate) fn allocate(
    routine: &Routine,
    liveness: &LiveRanges,
    is_skipped: impl Fn(BlockId) -> bool,
) -> Registers {
    let values = routine.value_count as usize;
    let mut groups = Groups {
        liveness,
        parent: (0..values).map(Value::new).collect(),
        merged: IdVec::filled(Vec::new(), values),
    };
    for block in routine.blocks.ids().filter(|&block| !is_skipped(block)) {
        let phis = routine.phis_of(block);
        // A header's last input comes from the loop's back edge, where a copy would cost the most.
        for phi in phis {
            if let Some(&(_, last_input)) = routine.inputs_of(phi).last() {
                groups.join(phi.result, last_input);
            }
        }
        for phi in phis {
            for &(_, input) in routine.inputs_of(phi) {
                groups.join(phi.result, input);
            }
        }
    }

    let mut scan = Scan { of: IdVec::filled(None, values), ..Scan::default() };
    let inputs = routine.params.iter().chain(&routine.captures).copied().map(Some);
    for input in [routine.receiver].into_iter().chain(inputs) {
        let register = scan.fresh();
        match input {
            Some(input) => scan.assign(groups.find(input), register, &groups),
            None => scan.free.push(Reverse(register)),
        }
    }
    // Definitions come in rising order, and a group starts at its first one.
    for block in routine.blocks.ids() {
        let phis = routine.phis_of(block).iter().filter(|_| !is_skipped(block)).map(|phi| phi.result);
        for value in phis.chain(routine.insts_of(block).iter().filter_map(|inst| inst.result)) {
            let leader = groups.find(value);
            if let (None, Some(first)) = (scan.of[leader], groups.ranges(leader).first()) {
                let register = scan.free_at(first.start);
                scan.assign(leader, register, &groups);
            }
        }
    }
    Registers { of: scan.of.ids().map(|value| scan.of[groups.find(value)]).collect(), count: scan.count }
}

struct Groups<'a> {
    liveness: &'a LiveRanges,
    /// The next value on the way to the leader, which is its own parent.
    parent: IdVec<Value, Value>,
    /// The ranges of each leader that has other members, in rising order.
    merged: IdVec<Value, Vec<Range<Position>>>,
}

impl Groups<'_> {
    /// The leader of the value's group. Smaller groups join larger ones, so the way there is short.
    fn find(&self, mut value: Value) -> Value {
        while self.parent[value] != value {
            value = self.parent[value];
        }
        value
    }

    fn ranges(&self, leader: Value) -> &[Range<Position>] {
        if self.merged[leader].is_empty() { self.liveness.ranges(leader) } else { &self.merged[leader] }
    }

    /// Joins the groups of the two values, unless they are ever live at the same time.
    fn join(&mut self, phi: Value, input: Value) {
        let mut leaders = [self.find(phi), self.find(input)];
        leaders.sort_by_key(|&leader| self.ranges(leader).len());
        let [small, large] = leaders;
        let overlaps = |range: &Range<Position>| {
            let others = self.ranges(large);
            others.get(place_of(range, others)).is_some_and(|other| other.start < range.end)
        };
        if small == large || self.ranges(small).is_empty() || self.ranges(small).iter().any(overlaps) {
            return;
        }
        let mut ranges = mem::take(&mut self.merged[large]);
        if ranges.is_empty() {
            ranges.extend_from_slice(self.liveness.ranges(large));
        }
        // PHIs are visited in block order, so these places are near the end.
        self.ranges(small).iter().for_each(|range| ranges.insert(place_of(range, &ranges), range.clone()));
        self.merged[large] = ranges;
        self.merged[small] = Vec::new();
        self.parent[small] = large;
    }
}

/// The index of the first of `ranges` that does not lie wholly before `range`.
fn place_of(range: &Range<Position>, ranges: &[Range<Position>]) -> usize {
    ranges.partition_point(|other| other.end <= range.start)
}

#[derive(Default)]
struct Scan {
    of: IdVec<Value, Option<Reg>>,
    count: usize,
    free: BinaryHeap<Reverse<Reg>>,
    taken_until: BinaryHeap<Reverse<(Position, Reg)>>,
}

impl Scan {
    fn fresh(&mut self) -> Reg {
        self.count += 1;
        Reg::new(self.count - 1)
    }

    /// The lowest register that is free from `position` on.
    fn free_at(&mut self, position: Position) -> Reg {
        while let Some(&Reverse((end, register))) = self.taken_until.peek()
            && end <= position
        {
            self.taken_until.pop();
            self.free.push(Reverse(register));
        }
        self.free.pop().map_or_else(|| self.fresh(), |Reverse(lowest)| lowest)
    }

    fn assign(&mut self, leader: Value, register: Reg, groups: &Groups<'_>) {
        self.of[leader] = Some(register);
        let end = groups.ranges(leader).last().map_or(0, |range| range.end);
        self.taken_until.push(Reverse((end, register)));
    }
}
