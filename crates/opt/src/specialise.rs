//! From a routine's MIR and facts to a [`Graph`].
//!
//! One walk builds the graph, inlining calls as it meets them. It carries along what is [`Known`] on the
//! current path, so a value is tested once and a field is loaded once.

mod callbacks;
mod calls;
mod concat;
mod dead_ends;
mod escape;
mod instructions;
mod intrinsics;
mod known;
mod operators;
mod records;
mod split;
mod walk;

use hako_abi::{Helper, Kinds, Link, short_string};
use hako_base::RoutineRef;
use hako_infer::Effects;
use hako_mir::BlockId;
use rustc_hash::FxHashMap;

use self::known::Known;
use crate::graph::{
    Block, BlockRef, Constant, Exit, Graph, Inst, Node, NodeData, Operation, PointId, Use, Uses,
};
use crate::{Settings, Source};

pub(crate) fn specialise(
    source: &dyn Source,
    routine: &RoutineRef,
    start: Option<BlockId>,
    settings: Settings,
) -> Graph {
    let mut builder = Builder {
        source,
        settings,
        graph: Graph { starts_at_loop: start.is_some(), ..Graph::default() },
        current: None,
        known: Known::default(),
        constants: FxHashMap::default(),
        origins: FxHashMap::default(),
        point: None,
        handler: None,
        loop_depth: 0,
        inlining: Vec::new(),
        dead_ends: Vec::new(),
    };
    builder.current = Some(builder.new_block(false));
    builder.root(routine, start);
    escape::remove_local_records(&mut builder.graph);
    concat::fuse(&mut builder.graph);
    builder.graph
}

struct Builder<'a> {
    source: &'a dyn Source,
    settings: Settings,
    graph: Graph,
    /// `None` where control cannot reach.
    current: Option<BlockRef>,
    known: Known,
    constants: FxHashMap<Constant, Node>,
    origins: FxHashMap<Node, Origin>,
    point: Option<PointId>,
    /// While the instruction has a handler: the edges of its failures so far.
    handler: Option<Vec<Edge>>,
    loop_depth: u32,
    /// The routine being compiled, and those being inlined into it.
    inlining: Vec<RoutineRef>,
    /// The blocks that end a path or a loop's round, and so may never lead to a return.
    dead_ends: Vec<BlockRef>,
}

/// How a value was made, where a later operation can gain from knowing. It must hold wherever the value is used.
#[derive(Clone)]
enum Origin {
    /// The node plus 1.
    Successor(Node),
    /// The opposite of this value's truth.
    Not(Use),
    /// Whether the value is null.
    IsNull(Use),
    /// A record with this class or function.
    Record(Link),
}

/// A block that is waiting to be told where it jumps to.
struct Edge {
    block: BlockRef,
    args: Uses,
    known: Known,
}

impl Builder<'_> {
    fn new_block(&mut self, is_cold: bool) -> BlockRef {
        self.graph.blocks.push(Block { is_cold, ..Block::default() })
    }

    fn is_cold(&self) -> bool {
        self.current.is_none_or(|block| self.graph.blocks[block].is_cold)
    }

    fn new_node(&mut self, kinds: Kinds) -> Use {
        Use { node: self.graph.nodes.push(NodeData { kinds, constant: None }), kinds }
    }

    fn constant(&mut self, constant: Constant) -> Use {
        let kinds = match &constant {
            Constant::Null => Kinds::NULL,
            Constant::Bool(_) => Kinds::BOOL,
            Constant::Float(_) => Kinds::FLOAT,
            Constant::String(text) if text.len() <= short_string::MAX_BYTES => Kinds::SHORT_STRING,
            Constant::String(_) => Kinds::STRING,
            Constant::Link(Link::Shared(_)) => Kinds::INSTANCE,
            Constant::Link(Link::SharedBuiltin(_)) => Kinds::LIBRARY,
            Constant::Link(Link::FunctionValue(_)) => Kinds::CLOSURE,
            Constant::Int(_) | Constant::Link(_) => Kinds::INT,
        };
        let node = self
            .constants
            .entry(constant)
            .or_insert_with_key(|it| self.graph.nodes.push(NodeData { kinds, constant: Some(it.clone()) }));
        Use { node: *node, kinds }
    }

    fn null(&mut self) -> Use {
        self.constant(Constant::Null)
    }

    fn int(&mut self, value: i64) -> Use {
        self.constant(Constant::Int(value))
    }

    fn bool(&mut self, value: bool) -> Use {
        self.constant(Constant::Bool(value))
    }

    fn link(&mut self, link: Link) -> Use {
        self.constant(Constant::Link(link))
    }

    fn as_constant(&self, value: Use) -> Option<&Constant> {
        self.graph.nodes[value.node].constant.as_ref()
    }

    /// Adds an instruction that cannot raise an error. One whose result has no kinds never finishes.
    fn emit(&mut self, op: Operation, args: &[Use], result: Kinds, effects: Effects) -> Use {
        let value = self.push(op, args, result, effects);
        if result.is_empty() {
            self.close(Exit::Unreachable);
        }
        value
    }

    fn emit_fallible(&mut self, op: Operation, args: &[Use], result: Kinds, effects: Effects) -> Use {
        let value = self.push(op, args, result, effects);
        if self.handler.is_some() && self.current.is_some() {
            let (ok, error) = (self.new_block(self.is_cold()), self.new_block(true));
            self.close(Exit::Try { ok, error });
            self.handler.iter_mut().for_each(|edges| {
                edges.push(Edge { block: error, args: Uses::new(), known: Known::default() })
            });
            self.current = Some(ok);
        }
        if result.is_empty() {
            self.close(Exit::Unreachable);
        }
        value
    }

    fn push(&mut self, op: Operation, args: &[Use], result: Kinds, effects: Effects) -> Use {
        let value = (!result.is(Kinds::NULL)).then(|| self.new_node(result));
        if let Some(block) = self.current {
            let args = args.iter().map(|&arg| self.known.refined(arg)).collect();
            self.graph.blocks[block].insts.push(Inst {
                op,
                args,
                result: value.map(|it| it.node),
                effects,
                point: self.point,
            });
            self.known.forget(effects);
        }
        value.unwrap_or_else(|| self.null().within(result))
    }

    /// An operation that gives the same result for the same operands until `changed_by`.
    fn remembered(&mut self, op: Operation, args: &[Use], result: Kinds, changed_by: Effects) -> Use {
        if let Some(value) = self.known.value(&op, args) {
            return self.known.refined(value).within(result);
        }
        let value = self.emit(op.clone(), args, result, Effects::NONE);
        self.remember(op, args, value, changed_by);
        value
    }

    fn remember(&mut self, op: Operation, args: &[Use], value: Use, changed_by: Effects) {
        if self.may_use_again(value) {
            self.known.remember(op, args, value, changed_by);
        }
    }

    /// Using an object again would keep it alive for longer, which a weak reference could see.
    fn may_use_again(&self, value: Use) -> bool {
        !self.graph.has_exact_lifetimes || value.kinds.is(Kinds::PLAIN)
    }

    fn pure(&mut self, op: Operation, args: &[Use], result: Kinds) -> Use {
        self.remembered(op, args, result, Effects::NONE)
    }

    /// A helper that runs none of the program's code, and raises no error that can be caught.
    fn helper(&mut self, helper: Helper, args: &[Use], result: Kinds) -> Use {
        self.emit(Operation::Helper(helper), args, result, Effects::NONE)
    }

    /// A helper that always fails.
    fn fail(&mut self, helper: Helper, args: &[Use]) -> Use {
        self.emit_fallible(Operation::Helper(helper), args, Kinds::NONE, Effects::ALL)
    }

    fn close(&mut self, exit: Exit) {
        if let Some(block) = self.current.take() {
            self.dead_ends.extend(matches!(exit, Exit::Unreachable).then_some(block));
            self.graph.blocks[block].exit = exit;
        }
    }

    /// Leaves the current block open, to be joined with others.
    fn take_edge(&mut self, args: impl IntoIterator<Item = Use>) -> Option<Edge> {
        let args: Uses = args.into_iter().map(|arg| self.known.refined(arg)).collect();
        let block = self.current.take().filter(|_| args.iter().all(|arg| !arg.kinds.is_empty()))?;
        Some(Edge { block, args, known: std::mem::take(&mut self.known) })
    }

    fn jump(&mut self, edge: Edge, target: BlockRef) {
        self.graph.blocks[edge.block].exit = Exit::Jump { target, args: edge.args };
    }

    /// Goes on where the edges meet, and gives their arguments there. With no edges, control is lost.
    fn join(&mut self, mut edges: Vec<Edge>) -> Option<Uses> {
        let [first, others @ ..] = &edges[..] else { return None };
        if others.is_empty() {
            let only = edges.pop()?;
            (self.current, self.known) = (Some(only.block), only.known);
            return Some(only.args);
        }
        let target = self.new_block(edges.iter().all(|edge| self.graph.blocks[edge.block].is_cold));
        self.known = first.known.common_with(others.iter().map(|edge| &edge.known));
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
            edge.args = edge
                .args
                .into_iter()
                .zip(&differs)
                .filter(|(_, differs)| **differs)
                .map(|(arg, _)| arg)
                .collect();
            self.jump(edge, target);
        }
        self.current = Some(target);
        Some(joined)
    }

    /// Goes on in a new loop's header, whose parameters have these kinds and start as `args`.
    fn begin_loop(&mut self, args: Uses, kinds: impl IntoIterator<Item = Kinds>) -> (BlockRef, Uses) {
        let header = self.new_block(self.is_cold());
        let params: Uses = kinds.into_iter().map(|kinds| self.new_node(kinds)).collect();
        self.graph.blocks[header].params = params.iter().map(|param| param.node).collect();
        self.close(Exit::Jump { target: header, args });
        self.current = Some(header);
        self.known.forget_values();
        (header, params)
    }

    /// Lets an interrupt end the loop whose round is ending.
    fn poll(&mut self) {
        if self.settings.is_interruptible {
            self.emit(Operation::Poll, &[], Kinds::NULL, Effects::NONE);
        }
    }

    /// Joins edges that carry one value each.
    fn join_value(&mut self, edges: Vec<Edge>) -> Use {
        self.join(edges).map_or_else(|| self.null().within(Kinds::NONE), |args| args[0])
    }

    /// Splits the path by whether the value is one of `kinds`. Either way may be impossible.
    fn branch_on_kinds(&mut self, value: Use, kinds: Kinds, is_otherwise_cold: bool) -> [Option<Edge>; 2] {
        let value = self.known.refined(value);
        if value.kinds.is(kinds) {
            return [self.take_edge([]), None];
        }
        if !value.kinds.may_be(kinds) {
            return [None, self.take_edge([])];
        }
        self.branch(value, Some(kinds), [kinds, Kinds::ANY - kinds], is_otherwise_cold)
    }

    /// Splits the path by the value's truth.
    fn branch_on_truth(&mut self, value: Use) -> [Option<Edge>; 2] {
        let value = self.known.refined(value);
        match (self.as_constant(value), self.origins.get(&value.node).cloned()) {
            (Some(Constant::Bool(true)), _) => [self.take_edge([]), None],
            (Some(Constant::Bool(false)), _) => [None, self.take_edge([])],
            (_, Some(Origin::IsNull(tested))) => self.branch_on_kinds(tested, Kinds::NULL, false),
            (_, Some(Origin::Not(tested))) => {
                let [is_true, is_false] = self.branch_on_truth(tested);
                [is_false, is_true]
            }
            // Every object is true.
            _ if !value.kinds.may_be(Kinds::PLAIN - Kinds::NULL) => {
                self.branch_on_kinds(value, Kinds::ANY - Kinds::NULL, false)
            }
            _ => self.branch(value, None, [Kinds::ANY - Kinds::NULL, Kinds::PLAIN], false),
        }
    }

    /// `learned` is what the value can be on each way.
    fn branch(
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
