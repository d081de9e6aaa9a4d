//! The third stage: from a [`Graph`] to the low-level IR.
//!
//! Each node becomes up to two variables, and each operation a few loads, stores and tests. Changes to
//! reference counts are added on the way. This file walks the blocks.
//!
//! | Module | Job |
//! |---|---|
//! | `emit` | adding instructions, blocks and small `if`s |
//! | `values` | how a value is kept in variables, and tests of its kinds |
//! | `references`, `failures` | reference counts, and where control goes after an error |
//! | `numbers`, `strings`, `append`, `equality`, `arrays`, `maps`, `literals`, `records`, `local_records`, `calls` | the code of each operation |

mod append;
mod arrays;
mod calls;
mod emit;
mod equality;
mod failures;
mod literals;
mod local_records;
mod maps;
mod numbers;
mod records;
mod references;
mod strings;
mod values;

use hako_abi::{Helper, Kinds, Link, TracePoint, layout};
use hako_base::{BinaryOp, Id, IdVec};
use hako_lir::{
    BinaryOpcode, Exit, Function, Label, LinkId, Operand, Origin, OriginId, Origins, Region, Relation, Width,
};
use rustc_hash::FxHashMap;

use self::references::References;
use self::values::Held;
use crate::Settings;
use crate::graph::{self, BlockRef, Graph, Inst, Node, Operation, Use};
use crate::loops::LoopNote;
use crate::ownership::Ownership;

pub(crate) fn lower(graph: &Graph, ownership: &Ownership, settings: Settings) -> (Function, Vec<LoopNote>) {
    let mut lowerer = Lowerer {
        graph,
        ownership,
        settings,
        function: Function { sources: graph.sources.clone(), ..Function::default() },
        current: Label::new(0),
        origin: None,
        link_ids: FxHashMap::default(),
        nodes: IdVec::filled(None, graph.nodes.len()),
        local_records: FxHashMap::default(),
        labels: IdVec::default(),
        references: References::default(),
        trace_points: Vec::new(),
        is_one_off: false,
    };
    if settings.records_origins {
        lowerer.function.origins = Origins::new(graph.points.values().map(origin_at).collect());
    }
    lowerer.function.blocks.push(Default::default());
    lowerer.labels = graph.blocks.values().map(|block| lowerer.new_block(block.is_cold)).collect();
    let traces = lowerer.traces_link();
    lowerer.prologue();
    for block in graph.blocks.ids() {
        lowerer.block(block);
    }
    let notes = graph.loops.iter().map(|facts| lowerer.loop_note(facts)).collect();
    lowerer.function.links[traces] = Link::Traces(lowerer.trace_points.into());
    (lowerer.function, notes)
}

/// An origin has the same number as its point.
fn origin_id(point: graph::PointId) -> OriginId {
    OriginId::new(point.index())
}

fn origin_at(point: &graph::Point) -> Origin {
    Origin { source: point.source, site: point.site, caller: point.caller.map(origin_id) }
}

struct Lowerer<'a> {
    graph: &'a Graph,
    ownership: &'a Ownership,
    settings: Settings,
    function: Function,
    /// The block that instructions are added to.
    current: Label,
    /// That of the operation which is being lowered.
    origin: Option<OriginId>,
    link_ids: FxHashMap<Link, LinkId>,
    /// The variables of each node that has been met.
    nodes: IdVec<Node, Option<Held>>,
    /// Those of the slots of each record that is not allocated.
    local_records: FxHashMap<Node, Vec<Held>>,
    /// Where the code of each of the graph's blocks begins.
    labels: IdVec<BlockRef, Label>,
    references: References<'a>,
    /// Each place where the code can fail. Failing code tells the runtime its index here.
    trace_points: Vec<TracePoint>,
    /// See [`graph::Block::is_one_off`], for the block that is being lowered.
    is_one_off: bool,
}

impl<'a> Lowerer<'a> {
    /// The link to the table of `trace_points`. The table is empty until all blocks have been lowered.
    fn traces_link(&mut self) -> LinkId {
        self.link_id(Link::Traces([].into()))
    }

    fn loop_note(&mut self, facts: &graph::Loop) -> LoopNote {
        let steps =
            facts.steps.iter().filter_map(|&(node, step)| Some((self.home(node).payload.as_var()?, step)));
        let steps = steps.collect();
        let sums = facts.sums.iter().filter_map(|&(node, op)| {
            let opcode = if op == BinaryOp::Add { BinaryOpcode::Add } else { BinaryOpcode::Subtract };
            Some((self.home(node).payload.as_var()?, opcode))
        });
        let sums = sums.collect();
        LoopNote {
            header: Some(self.labels[facts.header]),
            origin: facts.origin.clone(),
            steps,
            sums,
            is_scan: facts.is_scan,
        }
    }

    fn block(&mut self, id: BlockRef) {
        let block = &self.graph.blocks[id];
        // The first block goes on where the prologue ended.
        if id.index() > 0 {
            self.current = self.labels[id];
        }
        self.is_one_off = block.is_one_off;
        self.begin_block(id);
        for (index, inst) in block.insts.iter().enumerate() {
            let handler = match block.exit {
                graph::Exit::Try { error, .. } if index + 1 == block.insts.len() => Some(error),
                _ => None,
            };
            self.origin = inst.point.map(origin_id);
            self.begin_inst(inst, index, handler);
            let is_last = index + 1 == block.insts.len() && matches!(block.exit, graph::Exit::Unreachable);
            if let (Operation::Helper(helper), true) = (&inst.op, is_last)
                && helper.takes_context()
            {
                return self.fail_in_helper(*helper, inst);
            }
            if !self.on_local_record(inst) {
                self.inst(inst);
            }
            self.end_inst(inst);
        }
        self.origin = block.exit_point.map(origin_id).or(self.origin);
        self.exit(&block.exit);
    }

    fn inst(&mut self, inst: &'a Inst) {
        let args: Vec<Held> = inst.args.iter().map(|&arg| self.held(arg)).collect();
        let result = match inst.result {
            Some(node) => self.home(node),
            None => Held::NULL,
        };
        match &inst.op {
            Operation::Int(op) => self.int_binary(*op, args[0], args[1], result),
            Operation::Float(op) => self.float_binary(*op, args[0], args[1], result),
            Operation::Number(op) => self.number(*op, &args, result),
            Operation::Order(op) => self.order_strings(*op, args[0], args[1], result),
            Operation::Equal => self.equal(args[0], args[1], result),
            Operation::Alias => self.share(args[0], result),
            Operation::Truth => {
                let test = self.truth(args[0]);
                self.set_outcome(result, test);
            }
            Operation::HasId(link) => {
                let (id, wanted) = (self.record_id(args[0]), self.link(link.clone()));
                self.set_outcome(result, emit::test(id, Relation::Equal, wanted));
            }
            Operation::StringLength => self.string_length(args[0], result),
            Operation::CharAt => self.character(args[0], args[1], false, result),
            Operation::CharCodeAt => self.character(args[0], args[1], true, result),
            Operation::TableIndexOf => self.table_index_of(inst.args[0], args[1], result),
            Operation::RunIndexOf => self.run_index_of(inst.args[0], args[1], result),
            Operation::IsInSet(set) => self.is_in_set(args[0], *set, result),
            Operation::Concat if self.is_append_in_loop(inst) => {
                self.append_character(args[0], args[1], result)
            }
            Operation::Concat => self.concat(&args, result),
            Operation::ArrayLength => {
                let length = self.array_length(args[0]);
                self.set_word(result, length);
            }
            Operation::ArrayGet(elements) => self.array_get(args[0], args[1], *elements, result),
            Operation::ArraySet(elements) => self.array_set(args[0], args[1], args[2], *elements),
            Operation::ArrayPush(elements) => self.array_push(args[0], args[1], &args[2..], *elements),
            Operation::ArrayLiteral { storage, capacity } => {
                self.array_literal(*storage, *capacity, &args, result)
            }
            Operation::MapLiteral { room } => self.map_literal(*room, &args, result),
            Operation::MapAppend(listed) => self.map_append(args[0].payload, *listed as usize, &args[1..]),
            Operation::NamesInNewMap => unreachable!("it is never an instruction"),
            Operation::MapFind => self.map_find(args[0], inst.args[1], result),
            Operation::MapHas => {
                let has_key = self.has_key(args[1]);
                self.set_outcome(result, has_key);
            }
            Operation::MapGet => self.load(maps::value_in(args[1]), result),
            Operation::MapSet => self.map_set(args[0], args[1], args[2], args[3]),
            Operation::SideStorage => self.side_storage(args[0], result),
            Operation::HasType => self.has_type(args[0], inst.args[1], result),
            Operation::Record { tag, id, detail } => self.record(*tag, id, detail, &args, result),
            Operation::LoadSlot { slot, .. } => self.load(records::slot(args[0].payload, *slot), result),
            Operation::StoreSlot { slot, old } => {
                self.replace(records::slot(args[0].payload, *slot), args[1], *old)
            }
            Operation::LoadGlobal { global, .. } => {
                let place = self.global(global);
                self.load(place, result);
            }
            Operation::StoreGlobal { global, old } => {
                let place = self.global(global);
                self.replace(place, args[0], *old);
            }
            Operation::Call { routine, inputs } => self.call_routine(routine, inputs, &args, result),
            Operation::Helper(Helper::ArrayPop) => self.array_pop(args[0], result),
            Operation::Helper(helper) => {
                self.hand_over_operands();
                self.call_helper_into(*helper, &args, result);
            }
            Operation::Poll => self.poll(),
            Operation::Hold => {}
        }
    }

    fn is_append_in_loop(&self, concat: &Inst) -> bool {
        let is_of_one_string = matches!(concat.args[..], [_, tail] if tail.kinds.is(Kinds::STRING));
        is_of_one_string && concat.result.is_some_and(|result| self.graph.appends.contains(&result))
    }

    fn exit(&mut self, exit: &graph::Exit) {
        match exit {
            graph::Exit::Jump { target, args } => self.jump_with(*target, args),
            graph::Exit::Try { ok, .. } => {
                let target = self.edge(*ok);
                self.close(Exit::Jump(target));
            }
            graph::Exit::Branch { value, kinds, then, otherwise } => {
                let value = self.held(*value);
                let test = match kinds {
                    Some(kinds) => self.is_kind(value, *kinds),
                    None => self.truth(value),
                };
                let (then, otherwise) = (self.edge(*then), self.edge(*otherwise));
                self.close(Exit::Branch { test, then, otherwise });
            }
            graph::Exit::Switch { record, cases, otherwise } => {
                let record = self.held(*record);
                let value = self.record_id(record);
                let edges: FxHashMap<_, _> =
                    exit.targets().into_iter().map(|target| (target, self.edge(target))).collect();
                let cases =
                    cases.iter().map(|(link, target)| (self.link_id(link.clone()), edges[target])).collect();
                self.close(Exit::Switch { value, cases, otherwise: edges[otherwise] });
            }
            graph::Exit::Return(value) => {
                self.pass_on(&[*value], &[]);
                let held = self.held(*value);
                let (tag, payload) = (self.tag(held), self.word(held));
                self.close(Exit::Return { tag, payload });
            }
            graph::Exit::Unreachable => self.close(Exit::Unreachable),
        }
    }

    fn jump_with(&mut self, target: BlockRef, args: &[Use]) {
        let params = &self.graph.blocks[target].params;
        let mut given = Vec::new();
        for (&arg, &param) in args.iter().zip(params) {
            if self.ownership.is_owned(param) {
                given.push(arg);
            }
        }
        self.pass_on(&given, &self.ownership.live_in[target]);

        // An argument may itself be one of the parameters, as when a loop swaps two variables. It is copied
        // first, so that assigning one parameter cannot change the argument of another.
        let mut values: Vec<_> = args.iter().map(|&arg| self.held(arg)).collect();
        let is_param = |node| params.binary_search(&node).is_ok();
        for (value, _) in values.iter_mut().zip(args).filter(|(_, arg)| is_param(arg.node)) {
            let copy = self.fresh(value.kinds);
            self.assign(copy, *value);
            *value = copy;
        }
        for (&param, value) in params.iter().zip(values) {
            let home = self.home(param);
            self.assign(home, value);
        }
        self.close(Exit::Jump(self.labels[target]));
    }

    fn record_id(&mut self, record: Held) -> Operand {
        debug_assert!(!record.kinds.may_be(Kinds::PLAIN));
        self.read(emit::at(record.payload, layout::RECORD_ID, Width::Int32, Region::RecordId))
    }
}
