//! Makes a part of each region, and the host's call of it.
//!
//! Blocks keep their ids from the draft. In the host, the id of a region's entry goes to the block that calls the
//! part. In the part, the id of each exit's target goes to a block that returns. So no edge has to be redirected.

use std::collections::BTreeMap;
use std::mem;

use hako_base::{Id, IdVec, ItemRef, Op, RoutineId, Site, Variant, VariantId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::{Draft, DraftBlock, DraftInst, DraftPhi, Values, after_handler, write_routine};
use super::regions::Regions;
use crate::{BlockId, ControlForm, Routine, Terminator, Value};

/// The function that the results go to.
pub(super) struct Destination<'a> {
    pub(super) host: RoutineId,
    pub(super) routines: &'a mut IdVec<RoutineId, Routine>,
    /// The made-up enum whose variants say how a part has ended.
    pub(super) enumeration: ItemRef,
    pub(super) variants: &'a mut IdVec<VariantId, Variant>,
}

type Blocks = Vec<(BlockId, DraftBlock)>;

/// For each target of a region's exits, and each of that target's PHIs: the inputs that come from the region.
type ExitInputs = BTreeMap<BlockId, Vec<Vec<(BlockId, Value)>>>;

/// One way out of a part, as its host sees it.
struct Exit {
    /// `None` if the part has no other exit, and returns at most one value, which then needs no wrapping.
    variant: Option<VariantId>,
    payloads: Vec<Value>,
    /// Where the host goes on, and a value for each PHI there.
    target: BlockId,
    phi_inputs: Vec<Value>,
}

struct Extractor<'a> {
    /// The draft's. A block is emptied when it moves to a part.
    blocks: IdVec<BlockId, DraftBlock>,
    values: Values,
    regions: &'a Regions,
    destination: Destination<'a>,
    next_block: usize,
}

pub(super) fn extract<'a>(draft: Draft, regions: &'a Regions, destination: Destination<'a>) {
    let predecessors = draft.predecessors();
    let Draft { blocks, values, control_forms } = draft;
    let mut extractor = Extractor { next_block: blocks.len(), blocks, values, regions, destination };

    let (mut host_forms, mut part_forms) = (Vec::new(), vec![Vec::new(); regions.list.len()]);
    for form in control_forms {
        let head = form.as_loop().map_or(form.entry(), |shape| shape.header);
        regions.owners[head].map_or(&mut host_forms, |region| &mut part_forms[region]).push(form);
    }
    let exit_inputs = extractor.take_exit_inputs(&predecessors);
    let unreached = extractor.open_handlers(&predecessors);
    let mut after_calls = FxHashMap::default();
    for ((region, exits), forms) in regions.list.iter().zip(exit_inputs).zip(part_forms) {
        after_calls.insert(region[0], extractor.move_region(region, exits, &forms));
    }

    let mut host_blocks = Blocks::new();
    for (index, block) in extractor.blocks.into_vec().into_iter().enumerate() {
        let id = BlockId::new(index);
        let after_call = after_calls.remove(&id);
        if after_call.is_some() || regions.owners[id].is_none() && !unreached.contains(&id) {
            host_blocks.push((id, block));
            host_blocks.extend(after_call.into_iter().flatten());
        }
    }
    let host = &mut extractor.destination.routines[extractor.destination.host];
    let Routine { receiver, params, captures, .. } = mem::take(host);
    let signature = Routine { receiver, params, captures, ..Routine::default() };
    *host = write_routine(signature, &host_blocks, &host_forms, &extractor.values);
}

/// An instruction that the source does not have.
fn hidden(op: Op, result: Option<Value>, operands: Vec<Value>) -> DraftInst {
    DraftInst { op, result, operands, site: Site::hidden() }
}

impl Extractor<'_> {
    fn new_block_id(&mut self) -> BlockId {
        self.next_block += 1;
        BlockId::new(self.next_block - 1)
    }

    /// Adds a hidden instruction, and gives its result.
    fn compute(&mut self, insts: &mut Vec<DraftInst>, op: Op, operands: Vec<Value>) -> Value {
        let result = self.values.fresh();
        insts.push(hidden(op, Some(result), operands));
        result
    }

    /// Finds each region's exits, and takes their inputs away from the PHIs of their targets.
    fn take_exit_inputs(&mut self, predecessors: &IdVec<BlockId, Vec<BlockId>>) -> Vec<ExitInputs> {
        let mut exits = vec![ExitInputs::new(); self.regions.list.len()];
        let owners = &self.regions.owners;
        for (target, sources) in predecessors.iter() {
            let region_left =
                |source: BlockId| owners[source].filter(|&region| owners[target] != Some(region));
            let phis = &mut self.blocks[target].phis;
            for region in sources.iter().filter_map(|&source| region_left(source)) {
                exits[region].entry(target).or_insert_with(|| vec![Vec::new(); phis.len()]);
            }
            for (index, phi) in phis.iter_mut().enumerate() {
                for (source, input) in mem::take(&mut phi.inputs) {
                    match region_left(source).and_then(|region| exits[region].get_mut(&target)) {
                        Some(exit) => exit[index].push((source, input)),
                        None => phi.inputs.push((source, input)),
                    }
                }
            }
        }
        exits
    }

    /// Only a failing instruction can lead to a handler. So where a region's errors go to one of the host's, the
    /// part catches them, and the host goes on at the block after its own `Caught`. This gives that block PHIs for
    /// all that the handler defines. The result is the handlers to which nothing leads any more.
    fn open_handlers(&mut self, predecessors: &IdVec<BlockId, Vec<BlockId>>) -> FxHashSet<BlockId> {
        let mut unreached = FxHashSet::default();
        for (id, sources) in predecessors.iter() {
            let stays = |block: &BlockId| self.regions.owners[*block].is_none();
            let handler = &mut self.blocks[id];
            if !handler.is_handler() || !stays(&id) || sources.iter().all(stays) {
                continue;
            }
            let is_reached = sources.iter().any(stays);
            if !is_reached {
                unreached.insert(id);
            }
            let phi_results = handler.phis.iter_mut().map(|phi| &mut phi.result);
            let phis = phi_results.chain(&mut handler.insts[0].result).map(|defined| {
                let result = mem::replace(defined, self.values.standing_for(*defined));
                DraftPhi { result, inputs: Vec::from_iter(is_reached.then_some((id, *defined))) }
            });
            self.blocks[after_handler(id)].phis = phis.collect();
        }
        unreached
    }

    /// Makes the region a part, and its entry the call of that. Gives the host's blocks that follow the call.
    fn move_region(
        &mut self,
        region: &[BlockId],
        exit_inputs: ExitInputs,
        forms: &[ControlForm<BlockId>],
    ) -> Blocks {
        let entry = region[0];
        let mut part: Blocks =
            vec![(self.new_block_id(), DraftBlock::new(Vec::new(), Terminator::Jump(entry)))];
        for &id in region {
            let block = &mut self.blocks[id];
            let phis = if id == entry { Vec::new() } else { mem::take(&mut block.phis) };
            part.push((
                id,
                DraftBlock { phis, insts: mem::take(&mut block.insts), terminator: block.terminator },
            ));
        }
        let mut defined: FxHashSet<Value> = part.iter().flat_map(|(_, block)| block.definitions()).collect();

        let is_only_exit = exit_inputs.len() == 1;
        let mut exits = Vec::new();
        for (target, inputs) in exit_inputs {
            let (block, exit) = self.make_exit(target, inputs, is_only_exit, &defined);
            defined.extend(block.definitions());
            part.push((target, block));
            exits.push(exit);
        }

        let mut call = Vec::new();
        let params = self.pass_inputs(&mut part, entry, &defined, &mut call);
        let signature =
            Routine { params: params.clone(), host: Some(self.destination.host), ..Routine::default() };
        let routine = self.destination.routines.push(write_routine(signature, &part, forms, &self.values));
        let callee = self.compute(&mut call, Op::Closure(routine), Vec::new());
        let result = self.compute(&mut call, Op::CallValue, [vec![callee], params].concat());

        let after_call = self.take_up_exits(result, exits);
        self.blocks[entry].insts = call;
        self.blocks[entry].terminator = Terminator::Jump(after_call[0].0);
        after_call
    }

    /// The part's block that returns in place of going to `target`. `defined` holds the part's own values.
    fn make_exit(
        &mut self,
        target: BlockId,
        inputs_of_phis: Vec<Vec<(BlockId, Value)>>,
        is_only_exit: bool,
        defined: &FxHashSet<Value>,
    ) -> (DraftBlock, Exit) {
        let (mut phis, mut insts) = (Vec::new(), Vec::new());
        let (mut payloads, mut phi_inputs) = (Vec::new(), Vec::new());
        for inputs in inputs_of_phis {
            let first = inputs[0].1;
            if inputs.iter().all(|&(_, input)| input == first) {
                // The host still has its own values and the constants.
                payloads.extend(defined.contains(&first).then_some(first));
                phi_inputs.push(first);
            } else {
                let result = self.values.fresh();
                phis.push(DraftPhi { result, inputs });
                payloads.push(result);
                phi_inputs.push(result);
            }
        }
        let catches = self.regions.owners[target].is_none() && self.blocks[target].is_handler();
        if catches {
            let error = self.compute(&mut insts, Op::Caught, Vec::new());
            payloads.push(error);
            phi_inputs.push(error);
        }
        payloads.sort();
        payloads.dedup();

        let variant = (!is_only_exit || payloads.len() > 1).then(|| self.new_variant(payloads.len()));
        let result = match variant {
            Some(variant) => self.compute(&mut insts, Op::Variant(variant), payloads.clone()),
            None => payloads.first().copied().unwrap_or_else(|| self.values.null()),
        };
        let target = if catches { after_handler(target) } else { target };
        (
            DraftBlock { phis, insts, terminator: Terminator::Return(result) },
            Exit { variant, payloads, target, phi_inputs },
        )
    }

    fn new_variant(&mut self, payloads: usize) -> VariantId {
        let Destination { enumeration, variants, .. } = &mut self.destination;
        let name = format!("exit{}", variants.len()).as_str().into();
        variants.push(Variant {
            enumeration: enumeration.clone(),
            name,
            payloads: payloads as u32,
            fields: Vec::new(),
        })
    }

    /// Gives what the host passes: something for each value that the part reads and does not define. `call` gets
    /// the host's instructions that prepare it.
    ///
    /// A caller holds its arguments until the call returns. That is too long for an object that may die in the
    /// part, as a variable's first value does when a loop assigns another. Such an object is passed in a cell,
    /// which the part empties.
    fn pass_inputs(
        &mut self,
        part: &mut Blocks,
        entry: BlockId,
        defined: &FxHashSet<Value>,
        call: &mut Vec<DraftInst>,
    ) -> Vec<Value> {
        let mut may_die = BTreeMap::<Value, bool>::new();
        for (id, block) in &part[1..] {
            let is_read_again = self.regions.is_in_loop_after(*id, entry)
                && self.regions.owners[*id] == self.regions.owners[entry];
            let operands = block.operands().map(|value| (value, !is_read_again));
            for (value, may_be_last) in operands.chain(block.phi_inputs().map(|value| (value, true))) {
                if !defined.contains(&value) && !self.values.is_constant(value) {
                    *may_die.entry(value).or_default() |= may_be_last && self.values.is_observable(value);
                }
            }
        }
        let mut params = Vec::new();
        for (value, may_die) in may_die {
            let passed = if may_die { self.compute(call, Op::NewCell, vec![value]) } else { value };
            if may_die {
                let null = self.values.null();
                let prologue = &mut part[0].1.insts;
                prologue.push(hidden(Op::LoadCell, Some(value), vec![passed]));
                prologue.push(hidden(Op::StoreCell, None, vec![passed, null]));
            }
            params.push(passed);
        }
        params
    }

    /// The host's blocks that find out from `result` how the part has ended, and go on accordingly.
    fn take_up_exits(&mut self, result: Value, exits: Vec<Exit>) -> Blocks {
        let mut blocks = Blocks::new();
        let mut next = self.new_block_id();
        if let [_] = exits[..] {
            return exits.into_iter().map(|exit| (next, self.take_up_exit(next, result, exit))).collect();
        }
        // Even the last exit is tested, since that is what tells inference whose payloads are read.
        for exit in exits {
            let (then, otherwise) = (self.new_block_id(), self.new_block_id());
            let mut test = Vec::new();
            let variant = exit.variant.expect("each of several exits has a variant");
            let condition = self.compute(&mut test, Op::IsVariant(variant), vec![result]);
            blocks.push((next, DraftBlock::new(test, Terminator::Branch { condition, then, otherwise })));
            blocks.push((then, self.take_up_exit(then, result, exit)));
            next = otherwise;
        }
        let mut unreachable = Vec::new();
        let nothing = self.compute(&mut unreachable, Op::NoMatch, vec![result]);
        blocks.push((next, DraftBlock::new(unreachable, Terminator::Return(nothing))));
        blocks
    }

    /// The host's block `id`, which unpacks what an exit has handed back and passes it to the exit's target.
    fn take_up_exit(&mut self, id: BlockId, result: Value, exit: Exit) -> DraftBlock {
        let mut insts = Vec::new();
        let mut unpacked = FxHashMap::default();
        for (&payload, index) in exit.payloads.iter().zip(0..) {
            let is_wrapped = exit.variant.is_some();
            let value =
                if is_wrapped { self.compute(&mut insts, Op::Payload(index), vec![result]) } else { result };
            unpacked.insert(payload, value);
        }
        for (phi, input) in self.blocks[exit.target].phis.iter_mut().zip(exit.phi_inputs) {
            phi.inputs.push((id, unpacked.get(&input).copied().unwrap_or(input)));
        }
        DraftBlock::new(insts, Terminator::Jump(exit.target))
    }
}
