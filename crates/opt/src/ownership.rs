//! Which values hold a reference of their own, and where those are live.
//!
//! Counting a reference costs two writes and a test, so a value does without one wherever something else keeps
//! it alive. The caller does that for inputs, and the run for constants. A value that was loaded from a field or
//! element is *borrowed* from its container, if nothing could overwrite that place before the value's last use.
//! The container must then stay alive until that use.
//!
//! A *cursor* is a variable that a loop moves along links, as in `node = node.next`. If the loop overwrites none
//! of those links, all that the cursor comes to is borrowed from where it started.

use hako_abi::Kinds;
use hako_base::{Id, IdVec, LivenessSearch, Read};
use hako_infer::Effects;
use rustc_hash::FxHashSet;

use crate::graph::{BlockRef, Exit, Graph, Inst, Node, Operation, Use};

/// A load whose value lives through more instructions than this just takes a reference.
const SEARCH_BUDGET: usize = 400;
/// The most values on a cursor's way from one round to the next.
const LONGEST_TRAIL: usize = 16;

pub(crate) struct Ownership {
    /// The value whose reference keeps each one alive: itself, or the container that it is borrowed from.
    /// `None` if it needs none of this function's.
    keepers: IdVec<Node, Option<Node>>,
    /// The values with a reference of their own that are live on entry to each block, by id.
    pub(crate) live_in: IdVec<BlockRef, Vec<Node>>,
}

impl Ownership {
    pub(crate) fn is_owned(&self, node: Node) -> bool {
        self.keepers[node] == Some(node)
    }

    pub(crate) fn keeper(&self, node: Node) -> Option<Node> {
        self.keepers[node]
    }
}

/// A place in a block: 0 is its start, where parameters are defined, and `n` is its `n`th instruction.
type Position = (BlockRef, usize);

#[derive(Clone, Copy, PartialEq)]
enum Hold {
    /// It is not counted, or something outside this function keeps it alive.
    Free,
    /// It has a reference of its own.
    Owned,
    BorrowedFrom(Node),
}

struct Analysis<'a> {
    graph: &'a Graph,
    predecessors: IdVec<BlockRef, Vec<BlockRef>>,
    definitions: IdVec<Node, Position>,
    /// Where each value is read, or anything that is borrowed from it.
    uses: IdVec<Node, Vec<Position>>,
    holds: IdVec<Node, Hold>,
}

pub(crate) fn analyse(graph: &Graph) -> Ownership {
    let mut analysis = Analysis::new(graph);
    analysis.own_parameters();
    for node in graph.nodes.ids().rev().filter(|&node| !graph.nodes[node].is_watched) {
        analysis.try_to_borrow(node);
        analysis.try_to_borrow_cursor(node);
    }
    let keeper = |mut node: Node| loop {
        match analysis.holds[node] {
            Hold::Free => return None,
            Hold::Owned => return Some(node),
            Hold::BorrowedFrom(container) => node = container,
        }
    };
    let keepers = graph.nodes.ids().map(keeper).collect();
    Ownership { keepers, live_in: analysis.live_in() }
}

impl<'a> Analysis<'a> {
    fn new(graph: &'a Graph) -> Self {
        let nodes = graph.nodes.len();
        let mut analysis = Analysis {
            graph,
            predecessors: IdVec::filled(Vec::new(), graph.blocks.len()),
            definitions: IdVec::filled((BlockRef::new(0), 0), nodes),
            uses: IdVec::filled(Vec::new(), nodes),
            holds: IdVec::filled(Hold::Free, nodes),
        };
        for &(_, input) in &graph.loop_inputs {
            analysis.own(input);
        }
        for (id, block) in graph.blocks.iter() {
            for &param in &block.params {
                analysis.definitions[param] = (id, 0);
            }
            for (inst, place) in block.insts.iter().zip(1..) {
                for arg in &inst.args {
                    analysis.uses[arg.node].push((id, place));
                }
                if let Some(result) = inst.result {
                    analysis.definitions[result] = (id, place);
                    analysis.own(result);
                }
            }
            for used in block.exit.uses() {
                analysis.uses[used.node].push((id, block.insts.len()));
            }
            for target in block.exit.targets() {
                analysis.predecessors[target].push(id);
            }
        }
        analysis
    }

    fn own(&mut self, node: Node) {
        if self.graph.nodes[node].kinds.may_be_counted() {
            self.holds[node] = Hold::Owned;
        }
    }

    /// A block's parameter needs a reference unless it only ever stands for inputs and constants.
    fn own_parameters(&mut self) {
        // For each value, the parameters that it is passed to.
        let mut receivers = IdVec::filled(Vec::new(), self.graph.nodes.len());
        for block in self.graph.blocks.values() {
            if let Exit::Jump { target, args } = &block.exit {
                for (arg, &param) in args.iter().zip(&self.graph.blocks[*target].params) {
                    if arg.kinds.may_be_counted() {
                        receivers[arg.node].push(param);
                    }
                }
            }
        }
        let mut pending: Vec<_> = self.holds.ids().filter(|&node| self.holds[node] == Hold::Owned).collect();
        while let Some(node) = pending.pop() {
            for &param in &receivers[node] {
                if self.holds[param] != Hold::Owned {
                    self.holds[param] = Hold::Owned;
                    pending.push(param);
                }
            }
        }
    }

    /// If the value can be borrowed, its uses become its container's. The container may be borrowed in turn,
    /// so call this for a value before its container.
    fn try_to_borrow(&mut self, node: Node) {
        let (block, place) = self.definitions[node];
        let is_result_of_instruction = place > 0;
        if !is_result_of_instruction || self.holds[node] != Hold::Owned {
            return;
        }
        let load = &self.graph.blocks[block].insts[place - 1];
        let Some(changed_by) = load.op.load_changed_by() else { return };
        if !self.is_left_alone(node, |inst| inst.effects.touches(changed_by)) {
            return;
        }
        match load.args.first() {
            Some(container) => {
                self.holds[node] = Hold::BorrowedFrom(container.node);
                let uses = std::mem::take(&mut self.uses[node]);
                self.uses[container.node].extend(uses);
            }
            // The load is of a global, which lives as long as the run.
            None => self.holds[node] = Hold::Free,
        }
    }

    /// Like [`Self::try_to_borrow`], for a parameter of a loop's header.
    fn try_to_borrow_cursor(&mut self, cursor: Node) {
        let Some((start, stations, links)) = self.trail(cursor) else { return };
        // The start now lives until the loop is over. If the loop could lengthen the chain, as one over an
        // endless queue does, that would keep all of it alive.
        let disturbs = |inst: &Inst| {
            let mut operands = inst.args.iter().enumerate();
            let stores_object =
                operands.any(|(index, arg)| inst.op.consumes(index) && !arg.kinds.is(Kinds::PLAIN));
            inst.effects.touches(links) || stores_object || matches!(inst.op, Operation::Call { .. })
        };
        let is_watched = stations.iter().chain([&start]).any(|&node| self.graph.nodes[node].is_watched);
        if is_watched || !stations.iter().all(|&station| self.is_left_alone(station, disturbs)) {
            return;
        }
        for station in stations {
            self.holds[station] = Hold::BorrowedFrom(start);
            let uses = std::mem::take(&mut self.uses[station]);
            self.uses[start].extend(uses);
        }
    }

    /// If each round gives the cursor something that was loaded from its last value: the value that it starts
    /// with, all the values on the way from one round to the next, and the effects that could change those loads.
    fn trail(&self, cursor: Node) -> Option<(Node, Vec<Node>, Effects)> {
        let (header, place) = self.definitions[cursor];
        // Blocks are numbered as they are made, so the way into a loop is the first edge to its header.
        let is_header = self.predecessors[header].last().is_some_and(|&latch| latch >= header);
        if place > 0 || !is_header || self.holds[cursor] != Hold::Owned {
            return None;
        }
        let mut pending = self.arguments(cursor)?;
        let start = pending.remove(0).node;
        let (mut stations, mut links) = (vec![cursor], Effects::NONE);
        while let Some(Use { node, kinds }) = pending.pop() {
            if !kinds.may_be_counted() || stations.contains(&node) {
                continue;
            }
            // A lower id is that of a value from before the loop.
            if node < cursor || stations.len() == LONGEST_TRAIL || self.holds[node] == Hold::Free {
                return None;
            }
            stations.push(node);
            match self.definitions[node] {
                (_, 0) => pending.extend(self.arguments(node)?),
                (block, place) => {
                    let load = &self.graph.blocks[block].insts[place - 1];
                    links |= load.op.load_changed_by()?;
                    pending.push(*load.args.first()?);
                }
            }
        }
        Some((start, stations, links))
    }

    /// What each edge passes for a block's parameter. Gives `None` for any other value.
    fn arguments(&self, param: Node) -> Option<Vec<Use>> {
        let (block, _) = self.definitions[param];
        let index = self.graph.blocks[block].params.binary_search(&param).ok()?;
        let sources = self.predecessors[block].iter();
        Some(sources.map(|&source| self.graph.blocks[source].exit.uses()[index]).collect())
    }

    /// Whether no instruction between the value's definition and its uses, those included, `disturbs` it. The
    /// search goes backwards from each use.
    fn is_left_alone(&self, node: Node, disturbs: impl Fn(&Inst) -> bool) -> bool {
        let (home, defined_at) = self.definitions[node];
        let mut pending = self.uses[node].clone();
        let mut seen = FxHashSet::default();
        let mut steps = 0;
        while let Some((block, end)) = pending.pop() {
            let start = if block == home { defined_at } else { 0 };
            let insts = &self.graph.blocks[block].insts[start..end];
            steps += insts.len() + 1;
            if steps > SEARCH_BUDGET || insts.iter().any(&disturbs) {
                return false;
            }
            if block != home {
                for &source in &self.predecessors[block] {
                    if seen.insert(source) {
                        pending.push((source, self.graph.blocks[source].insts.len()));
                    }
                }
            }
        }
        true
    }

    fn live_in(self) -> IdVec<BlockRef, Vec<Node>> {
        let mut live_in = IdVec::filled(Vec::new(), self.graph.blocks.len());
        let mut search = LivenessSearch::new(self.predecessors);
        for node in self.holds.ids().filter(|&node| self.holds[node] == Hold::Owned) {
            let (home, _) = self.definitions[node];
            search.find([home], self.uses[node].iter().map(|&(block, _)| Read::Inside(block)));
            for &block in search.blocks().iter().filter(|&&block| search.is_live_on_entry(block)) {
                live_in[block].push(node);
            }
        }
        live_in
    }
}
