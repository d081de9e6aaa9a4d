//! Splitting and joining paths of control while the graph is built.
//!
//! The builder adds instructions to one path at a time. Any other path is put aside as an [`Edge`], together
//! with what is known on it. An `if` is built so:
//!
//! ```text
//! let [is_true, is_false] = self.branch_on_truth(condition);
//! self.resume(is_true);
//! …                                     // the code of the first way
//! let first_end = self.take_edge([a]);
//! self.resume(is_false);
//! …                                     // the code of the second way
//! let second_end = self.take_edge([b]);
//! let result = self.join_value(first_end and second_end);
//! ```
//!
//! A way that cannot be taken is `None`, and the code that is added to it is dropped. So a test that the
//! kinds decide leaves no trace in the graph.

use hako_abi::Kinds;
use hako_infer::Effects;

use super::known::Known;
use super::{Builder, Origin};
use crate::graph::{BlockRef, Constant, Exit, Operation, Use, Uses};

/// A path that has been put aside: a block that has no exit yet.
pub(super) struct Edge {
    pub(super) block: BlockRef,
    /// The values that it brings to wherever it goes on.
    pub(super) args: Uses,
    pub(super) known: Known,
}

impl Builder<'_> {
    /// Ends the current path with this exit.
    pub(super) fn close(&mut self, exit: Exit) {
        let Some(block) = self.current.take() else { return };
        if matches!(exit, Exit::Unreachable) {
            self.dead_ends.push(block);
        }
        self.graph.blocks[block].exit = exit;
        self.graph.blocks[block].exit_point = self.point;
    }

    /// Puts the current path aside, with these values. Gives `None` if control cannot get here.
    pub(super) fn take_edge(&mut self, args: impl IntoIterator<Item = Use>) -> Option<Edge> {
        let args: Uses = args.into_iter().map(|arg| self.known.refined(arg)).collect();
        let block = self.current.take()?;
        if args.iter().any(|arg| arg.kinds.is_empty()) {
            return None;
        }
        Some(Edge { block, args, known: std::mem::take(&mut self.known) })
    }

    /// Makes a path that was put aside the current one again.
    pub(super) fn resume(&mut self, edge: Option<Edge>) {
        if let Some(edge) = edge {
            self.current = Some(edge.block);
            self.known = edge.known;
        }
    }

    pub(super) fn jump(&mut self, edge: Edge, target: BlockRef) {
        self.graph.blocks[edge.block].exit = Exit::Jump { target, args: edge.args };
    }

    /// Goes on in a block where all the edges meet, and gives what stands for their arguments there. With no
    /// edges, control cannot reach what follows, and the result is `None`.
    pub(super) fn join(&mut self, mut edges: Vec<Edge>) -> Option<Uses> {
        let [first, others @ ..] = &edges[..] else { return None };
        if others.is_empty() {
            let only = edges.pop()?;
            (self.current, self.known) = (Some(only.block), only.known);
            return Some(only.args);
        }
        let target = self.new_block(edges.iter().all(|edge| self.graph.blocks[edge.block].is_cold));
        self.known = first.known.common_with(others.iter().map(|edge| &edge.known));
        // Only an argument that differs between the edges needs a parameter.
        let differs: Vec<_> = (0..first.args.len())
            .map(|index| others.iter().any(|edge| edge.args[index].node != first.args[index].node))
            .collect();
        let mut joined = first.args.clone();
        for (index, value) in joined.iter_mut().enumerate() {
            value.kinds = others.iter().fold(value.kinds, |kinds, edge| kinds | edge.args[index].kinds);
            if differs[index] {
                *value = self.new_node(value.kinds);
                self.graph.blocks[target].params.push(value.node);
            }
        }
        for mut edge in edges {
            let positions = (0..differs.len()).filter(|&index| differs[index]);
            edge.args = positions.map(|index| edge.args[index]).collect();
            self.jump(edge, target);
        }
        self.current = Some(target);
        Some(joined)
    }

    /// Goes on in the header of a new loop. Its parameters have these kinds, and start as `args`. Gives the
    /// header, for the end of the loop's body to jump to, and the parameters.
    pub(super) fn begin_loop(
        &mut self,
        args: Uses,
        kinds: impl IntoIterator<Item = Kinds>,
    ) -> (BlockRef, Uses) {
        let header = self.new_block(self.is_cold());
        let params: Uses = kinds.into_iter().map(|kinds| self.new_node(kinds)).collect();
        self.graph.blocks[header].params = params.iter().map(|param| param.node).collect();
        self.close(Exit::Jump { target: header, args });
        self.current = Some(header);
        self.known.forget_values();
        (header, params)
    }

    /// Lets an interrupt end the loop whose round is ending.
    pub(super) fn poll(&mut self) {
        if self.settings.is_interruptible {
            self.emit(Operation::Poll, &[], Kinds::NULL, Effects::NONE);
        }
    }

    /// Computes a value on each of the two ways of a branch, and joins them.
    pub(super) fn choose(
        &mut self,
        [first_way, second_way]: [Option<Edge>; 2],
        first: impl FnOnce(&mut Self) -> Use,
        second: impl FnOnce(&mut Self) -> Use,
    ) -> Use {
        self.resume(first_way);
        let value = first(self);
        let mut ends = Vec::from_iter(self.take_edge([value]));
        self.resume(second_way);
        let value = second(self);
        ends.extend(self.take_edge([value]));
        self.join_value(ends)
    }

    /// Joins edges that carry one value each.
    pub(super) fn join_value(&mut self, edges: Vec<Edge>) -> Use {
        match self.join(edges) {
            Some(args) => args[0],
            None => self.null().within(Kinds::NONE),
        }
    }

    /// Splits the path in two: where the value is one of `kinds`, and where it is not.
    pub(super) fn branch_on_kinds(
        &mut self,
        value: Use,
        kinds: Kinds,
        is_otherwise_cold: bool,
    ) -> [Option<Edge>; 2] {
        let value = self.known.refined(value);
        if value.kinds.is(kinds) {
            return [self.take_edge([]), None];
        }
        if !value.kinds.may_be(kinds) {
            return [None, self.take_edge([])];
        }
        self.branch(value, Some(kinds), [kinds, Kinds::ANY - kinds], is_otherwise_cold)
    }

    /// Splits the path in two: where the value is true, and where it is false.
    pub(super) fn branch_on_truth(&mut self, value: Use) -> [Option<Edge>; 2] {
        let value = self.known.refined(value);
        match (self.as_constant(value), self.origins.get(&value.node).cloned()) {
            (Some(Constant::Bool(true)), _) => [self.take_edge([]), None],
            (Some(Constant::Bool(false)), _) => [None, self.take_edge([])],
            (_, Some(Origin::IsNull(tested))) => self.branch_on_kinds(tested, Kinds::NULL, false),
            (_, Some(Origin::Not(tested))) => {
                let [is_true, is_false] = self.branch_on_truth(tested);
                [is_false, is_true]
            }
            // Every object is true, so a value that is an object or null is false only if it is null.
            _ if !value.kinds.may_be(Kinds::PLAIN - Kinds::NULL) => {
                self.branch_on_kinds(value, Kinds::ANY - Kinds::NULL, false)
            }
            _ => self.branch(value, None, [Kinds::ANY - Kinds::NULL, Kinds::PLAIN], false),
        }
    }

    /// Ends the block with an [`Exit::Branch`]. `learned` is the kinds that the value can have on each way.
    pub(super) fn branch(
        &mut self,
        value: Use,
        kinds: Option<Kinds>,
        learned: [Kinds; 2],
        is_otherwise_cold: bool,
    ) -> [Option<Edge>; 2] {
        if self.current.is_none() {
            return [None, None];
        }
        let (then, otherwise) =
            (self.new_block(self.is_cold()), self.new_block(self.is_cold() || is_otherwise_cold));
        self.close(Exit::Branch { value, kinds, then, otherwise });
        [(then, learned[0]), (otherwise, learned[1])].map(|(block, kinds)| {
            let mut known = self.known.clone();
            known.refine(value, kinds);
            Some(Edge { block, args: Uses::new(), known })
        })
    }
}
