//! The first stage: from a routine's MIR and facts to a [`Graph`].
//!
//! One walk over the MIR builds the graph, inlining calls as it meets them. It carries along what is
//! [`Known`] on the current path, so a value is tested once and a field is loaded once.
//!
//! This file has the [`Builder`] and its ways to add an instruction. The rest is best read in this order:
//!
//! | Module | Job |
//! |---|---|
//! | `paths`, `known` | splitting and joining paths of control, and what is known on each |
//! | `split` | one operation as fast cases and a general one |
//! | `walk`, `instructions` | going through the MIR's blocks, and through each block's instructions |
//! | `operators`, `records`, `calls`, `literals`, `maps`, `json_nodes`, `intrinsics`, `math`, `callbacks`, `syntax` | the cases of each operation |
//! | `loop_facts` | what the MIR says of each loop |
//! | `carried_records` | a `record` that a loop replaces, as its fields; `unpack` does the like for boxes |
//! | `one_off` | code that runs only once |
//! | `dead_ends` | keeping objects alive on paths that never return |
//! | `escape`, `unpack`, `concat` | passes over the finished graph |

mod callbacks;
mod calls;
mod carried_records;
mod concat;
mod dead_ends;
mod escape;
mod instructions;
mod intrinsics;
mod json_nodes;
mod known;
mod literals;
mod loop_facts;
mod maps;
mod math;
pub(crate) mod one_off;
mod operators;
mod paths;
mod records;
mod split;
mod syntax;
mod unpack;
mod walk;

use hako_abi::{Helper, Kinds, Link, short_string};
use hako_base::RoutineRef;
use hako_infer::Effects;
use hako_mir::BlockId;
use rustc_hash::FxHashMap;

use self::known::Known;
use self::literals::NewMap;
use self::paths::Edge;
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
        fixed_slots: FxHashMap::default(),
        new_maps: FxHashMap::default(),
        point: None,
        handler: None,
        loop_depth: 0,
        runs_once: false,
        rounds_left: None,
        is_digit_pos: false,
        handles_watched: false,
        inlining: Vec::new(),
        dead_ends: Vec::new(),
    };
    builder.current = Some(builder.new_block(false));
    builder.root(routine, start);
    let yes = builder.bool(true);
    escape::remove_local_records(&mut builder.graph, yes);
    if unpack::unpack_parameters(&mut builder.graph) {
        escape::remove_local_records(&mut builder.graph, yes);
    }
    escape::keep_in_variables(&mut builder.graph);
    concat::fuse(&mut builder.graph);
    builder.graph
}

struct Builder<'a> {
    source: &'a dyn Source,
    settings: Settings,
    graph: Graph,
    /// The block that instructions are added to. It is `None` where control cannot reach, as after a call
    /// that never returns. Instructions are then silently dropped, so callers need not ask.
    current: Option<BlockRef>,
    known: Known,
    /// The one node of each constant.
    constants: FxHashMap<Constant, Node>,
    origins: FxHashMap<Node, Origin>,
    /// The captures or payloads of each closure and enum value that this code makes. They never change.
    fixed_slots: FxHashMap<Node, Uses>,
    new_maps: FxHashMap<Node, NewMap>,
    /// The place in the source of the MIR instruction that is being specialised.
    point: Option<PointId>,
    /// `Some` while the MIR instruction is one whose errors are caught. It gathers the paths on which the
    /// instruction has failed, which the walk then leads to the `catch`.
    handler: Option<Vec<Edge>>,
    /// How many loops are around the current instruction, counting those of the callers it is inlined into.
    loop_depth: u32,
    /// Whether the routine being compiled is to be treated as called only once.
    runs_once: bool,
    /// See [`Builder::rounds_left`], for the MIR instruction that is being specialised.
    rounds_left: Option<[Use; 2]>,
    /// Whether the loop's facts say that the MIR instruction is a search whose sign decides a branch.
    is_digit_pos: bool,
    /// Whether the MIR instruction, or the PHIs, being specialised have a value that a weak reference can see.
    handles_watched: bool,
    /// The routine being compiled, and those being inlined into it.
    inlining: Vec<RoutineRef>,
    /// The blocks that end a path or a loop's round, and so may never lead to a return.
    dead_ends: Vec<BlockRef>,
}

/// How a value was made, where a later operation can gain from knowing. Unlike [`Known`], this is not kept
/// for each path, so it must hold wherever the value is used.
#[derive(Clone)]
enum Origin {
    /// The value is [this node plus a constant](Builder::as_offset). That is how `s.substring(i, i + 1)` is
    /// recognised.
    Offset(Option<Node>, i64),
    /// The value is `!operand`, so a branch on it can be a branch on the operand.
    Not(Use),
    /// The value is `operand == null`, so a branch on it tells the operand's kinds.
    IsNull(Use),
    /// The value is a record of this class or function, so a call on it needs no switch.
    Record(Link),
    /// The value is a loop's carrier, to which each round adds a digit.
    Digits { base: i64 },
    /// The value is this String, with the texts of plain values added to it.
    Joined(Node),
}

impl Builder<'_> {
    fn new_block(&mut self, is_cold: bool) -> BlockRef {
        self.graph.blocks.push(Block { is_cold, is_one_off: self.is_one_off(), ..Block::default() })
    }

    fn is_cold(&self) -> bool {
        self.current.is_none_or(|block| self.graph.blocks[block].is_cold)
    }

    /// For a block that a branch has just led to.
    fn make_cold(&mut self) {
        if let Some(block) = self.current {
            self.graph.blocks[block].is_cold = true;
        }
    }

    fn new_node(&mut self, kinds: Kinds) -> Use {
        // A String counts too: borrowing it from a watched object would keep that object alive.
        let is_watched = self.handles_watched;
        Use { node: self.graph.nodes.push(NodeData { kinds, constant: None, is_watched }), kinds }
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
            Constant::Link(Link::PlainVariant(_)) => Kinds::ENUM,
            Constant::Int(_) | Constant::Link(_) => Kinds::INT,
        };
        let nodes = &mut self.graph.nodes;
        let node = self.constants.entry(constant).or_insert_with_key(|constant| {
            nodes.push(NodeData { kinds, constant: Some(constant.clone()), is_watched: false })
        });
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

    /// Adds an instruction that cannot raise an error, and gives its result. If `result` is the empty set of
    /// kinds, the instruction never finishes, and the path ends.
    fn emit(&mut self, op: Operation, args: &[Use], result: Kinds, effects: Effects) -> Use {
        let value = self.push(op, args, result, effects);
        if result.is_empty() {
            self.close(Exit::Unreachable);
        }
        value
    }

    /// Like [`Self::emit`], for an instruction that can raise an error. If that is caught in this routine,
    /// the block ends here, with one way on for success and one for failure.
    fn emit_fallible(&mut self, op: Operation, args: &[Use], result: Kinds, effects: Effects) -> Use {
        let value = self.push(op, args, result, effects);
        if self.handler.is_some() && self.current.is_some() {
            let (ok, error) = (self.new_block(self.is_cold()), self.new_block(true));
            self.close(Exit::Try { ok, error });
            if let Some(failures) = &mut self.handler {
                failures.push(Edge { block: error, args: Uses::new(), known: Known::default() });
            }
            self.current = Some(ok);
        }
        if result.is_empty() {
            self.close(Exit::Unreachable);
        }
        value
    }

    fn push(&mut self, op: Operation, args: &[Use], result: Kinds, effects: Effects) -> Use {
        // A result that can only be null is the constant, and needs no node.
        let value = if result.is(Kinds::NULL) { None } else { Some(self.new_node(result)) };
        self.note_heat();
        if let Some(block) = self.current {
            let args = args.iter().map(|&arg| self.known.refined(arg)).collect();
            self.graph.blocks[block].insts.push(Inst {
                op,
                args,
                result: value.map(|value| value.node),
                effects,
                point: self.point,
            });
            self.known.forget(effects);
        }
        value.unwrap_or_else(|| self.null().within(result))
    }

    /// Adds an operation that gives the same result for the same operands, until an instruction has one of
    /// the effects `changed_by`. If the result is already known on this path, nothing is added.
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
        !self.graph.nodes[value.node].is_watched || value.kinds.is(Kinds::PLAIN)
    }

    /// Adds an operation whose result depends on its operands alone, unless this path has computed it.
    fn pure(&mut self, op: Operation, args: &[Use], result: Kinds) -> Use {
        self.remembered(op, args, result, Effects::NONE)
    }

    /// Calls a helper that runs none of the program's code, and raises no error that can be caught.
    fn helper(&mut self, helper: Helper, args: &[Use], result: Kinds) -> Use {
        self.emit(Operation::Helper(helper), args, result, Effects::NONE)
    }

    /// Calls a helper that always fails, which ends the path.
    fn fail(&mut self, helper: Helper, args: &[Use]) -> Use {
        self.emit_fallible(Operation::Helper(helper), args, Kinds::NONE, Effects::ALL)
    }
}
