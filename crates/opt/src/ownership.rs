//! Which values hold a reference of their own, and where those are live.
//!
//! Counting a reference costs two writes and a test, so a value does without one wherever something else keeps
//! it alive. The caller does that for inputs, and the run for constants. A value that was loaded from a field or
//! element is *borrowed* from its container, if nothing could overwrite that place before the value's last use.
//! The container must then stay alive until that use.
//!
//! A *cursor* is a variable that a loop moves along links, as in `node = node.next`. If the loop overwrites none
//! of those links, all that the cursor comes to is borrowed from where it started.
//!
//! A *choice* is a value where paths meet, as after `a ? b.left : b.right`. It is borrowed too, if each path has
//! loaded it from the same container, or from what outlives the function.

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

/// Where a choice comes from.
struct Sources {
    /// The one value that all its ways start from, unless they need none kept alive.
    container: Option<Node>,
    /// The values in between, each with the place where it has done its part.
    passages: Vec<(Node, Position)>,
    /// The effects that could change the loads on those ways.
    links: Effects,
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
        analysis.try_to_borrow_choice(node);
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

    /// Like [`Self::try_to_borrow`], for a parameter of a block that is no loop's header.
    fn try_to_borrow_choice(&mut self, choice: Node) {
        if self.holds[choice] != Hold::Owned || !self.is_choice(choice) {
            return;
        }
        let Some(Sources { container, passages, links }) = self.sources(choice) else { return };
        let disturbs = |inst: &Inst| inst.effects.touches(links);
        let are_intact =
            passages.iter().all(|&(node, until)| self.is_left_alone_until(node, vec![until], disturbs));
        if !are_intact || !self.is_left_alone(choice, disturbs) {
            return;
        }
        self.holds[choice] = container.map_or(Hold::Free, Hold::BorrowedFrom);
        if let Some(container) = container {
            let uses = std::mem::take(&mut self.uses[choice]);
            self.uses[container].extend(uses);
        }
    }

    fn is_choice(&self, node: Node) -> bool {
        let (block, place) = self.definitions[node];
        let is_parameter = place == 0 && self.graph.blocks[block].params.binary_search(&node).is_ok();
        is_parameter && self.predecessors[block].iter().all(|&source| source < block)
    }

    /// Follows each way into the choice back through its loads, and through earlier choices.
    fn sources(&self, choice: Node) -> Option<Sources> {
        let mut sources = Sources { container: None, passages: Vec::new(), links: Effects::NONE };
        let (mut pending, mut has_free_way) = (self.passed_at(choice)?, false);
        while let Some((Use { node, kinds }, until)) = pending.pop() {
            if !kinds.may_be_counted() || self.holds[node] == Hold::Free {
                has_free_way = true;
                continue;
            }
            if self.graph.nodes[node].is_watched || sources.passages.len() == LONGEST_TRAIL {
                return None;
            }
            let (block, place) = self.definitions[node];
            let definition = place.checked_sub(1).map(|index| &self.graph.blocks[block].insts[index]);
            if let Some((load, changed_by)) =
                definition.and_then(|load| Some((load, load.op.load_changed_by()?)))
            {
                sources.links |= changed_by;
                has_free_way |= load.args.is_empty();
                pending.extend(load.args.first().map(|&container| (container, (block, place))));
            } else if self.is_choice(node) {
                pending.extend(self.passed_at(node)?);
            } else if *sources.container.get_or_insert(node) == node {
                continue;
            } else {
                return None;
            }
            sources.passages.push((node, until));
        }
        // The container may not even exist on a way that does without it.
        let exists =
            |container| !has_free_way || self.is_defined_before(container, self.definitions[choice].0);
        sources.container.is_none_or(exists).then_some(sources)
    }

    /// Whether every path to the block passes the value's definition. False if that takes long to find out.
    fn is_defined_before(&self, node: Node, block: BlockRef) -> bool {
        let (home, place) = self.definitions[node];
        // An instruction that fails gives no value, though the path to its handler passes it.
        let without_value = match self.graph.blocks[home].exit {
            Exit::Try { error, .. } if place == self.graph.blocks[home].insts.len() => Some(error),
            _ => None,
        };
        let (mut pending, mut seen) = (vec![block], FxHashSet::from_iter([home, block]));
        while let Some(block) = pending.pop() {
            // Blocks are made in the order of the walk, so one before the definition's is not behind it.
            if block < home || Some(block) == without_value || seen.len() > SEARCH_BUDGET {
                return false;
            }
            pending.extend(self.predecessors[block].iter().filter(|&&source| seen.insert(source)));
        }
        true
    }

    /// [`Self::arguments`], each with the place of its jump.
    fn passed_at(&self, param: Node) -> Option<Vec<(Use, Position)>> {
        let (block, _) = self.definitions[param];
        let jumps =
            self.predecessors[block].iter().map(|&source| (source, self.graph.blocks[source].insts.len()));
        Some(self.arguments(param)?.into_iter().zip(jumps).collect())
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
        self.is_left_alone_until(node, self.uses[node].clone(), disturbs)
    }

    fn is_left_alone_until(&self, node: Node, uses: Vec<Position>, disturbs: impl Fn(&Inst) -> bool) -> bool {
        let (home, defined_at) = self.definitions[node];
        let mut pending = uses;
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
