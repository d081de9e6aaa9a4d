//! A routine in a form that is easy to change, and the way back from it.
//!
//! A draft differs from its routine in ways that make it easier to cut:
//!
//! - Constants belong to no block. Each routine that is written from the draft gets those that it reads.
//! - An empty block stands before each loop, so that a region can start there.
//! - A handler's first block only catches the error, and jumps to the rest.
//! - Long blocks are cut into short ones.
//! - PHIs that nothing reads are gone, and so is every `Release` unless the program uses `weak`.

use hako_base::{Id, IdVec, Literal, Op, Site, Span, VariableName};
use rustc_hash::FxHashMap;

use crate::{Block, BlockId, ControlForm, IfShape, Inst, LoopShape, Phi, Routine, Terminator, Value};

pub(super) struct Draft {
    /// In reverse postorder.
    pub(super) blocks: IdVec<BlockId, DraftBlock>,
    pub(super) values: Values,
    pub(super) control_forms: Vec<ControlForm<BlockId>>,
}

#[derive(Clone)]
pub(super) struct DraftBlock {
    pub(super) phis: Vec<DraftPhi>,
    pub(super) insts: Vec<DraftInst>,
    pub(super) terminator: Terminator<Value, BlockId>,
}

#[derive(Clone)]
pub(super) struct DraftPhi {
    pub(super) result: Value,
    /// In any order.
    pub(super) inputs: Vec<(BlockId, Value)>,
}

#[derive(Clone)]
pub(super) struct DraftInst {
    pub(super) op: Op,
    pub(super) result: Option<Value>,
    pub(super) operands: Vec<Value>,
    pub(super) site: Site,
}

/// The host and its parts share one numbering of values until they are written.
pub(super) struct Values(IdVec<Value, ValueInfo>);

#[derive(Clone, Default)]
struct ValueInfo {
    constant: Option<(Literal, Site)>,
    is_observable: bool,
    names: Vec<VariableName>,
}

impl Values {
    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    pub(super) fn fresh(&mut self) -> Value {
        self.0.push(ValueInfo::default())
    }

    /// A new value for a PHI that passes on `original`.
    pub(super) fn standing_for(&mut self, original: Value) -> Value {
        self.0.push(self.0[original].clone())
    }

    pub(super) fn null(&mut self) -> Value {
        self.0.push(ValueInfo { constant: Some((Literal::Null, Site::hidden())), ..ValueInfo::default() })
    }

    pub(super) fn is_constant(&self, value: Value) -> bool {
        self.0[value].constant.is_some()
    }

    /// Whether a weak reference could tell when it is freed.
    pub(super) fn is_observable(&self, value: Value) -> bool {
        self.0[value].is_observable
    }
}

impl DraftBlock {
    pub(super) fn new(insts: Vec<DraftInst>, terminator: Terminator<Value, BlockId>) -> DraftBlock {
        DraftBlock { phis: Vec::new(), insts, terminator }
    }

    pub(super) fn is_handler(&self) -> bool {
        self.insts.first().is_some_and(|inst| inst.op == Op::Caught)
    }

    pub(super) fn inst_results(&self) -> impl Iterator<Item = Value> {
        self.insts.iter().filter_map(|inst| inst.result)
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = Value> {
        self.phis.iter().map(|phi| phi.result).chain(self.inst_results())
    }

    pub(super) fn phi_inputs(&self) -> impl Iterator<Item = Value> {
        self.phis.iter().flat_map(|phi| &phi.inputs).map(|&(_, input)| input)
    }

    /// What its instructions and its terminator read.
    pub(super) fn operands(&self) -> impl Iterator<Item = Value> {
        self.insts.iter().flat_map(|inst| &inst.operands).copied().chain(self.terminator.operand())
    }

    /// At least what it adds to [`Routine::size`].
    pub(super) fn size(&self, values: &Values) -> usize {
        let reads = self.phi_inputs().chain(self.operands());
        1 + self.insts.len() + reads.map(|value| 1 + usize::from(values.is_constant(value))).sum::<usize>()
    }
}

impl Draft {
    /// No block gets a size of much more than `longest_block`, unless a single instruction has that.
    pub(super) fn new(routine: &Routine, longest_block: usize, uses_weak: bool) -> Draft {
        let values = describe_values(routine, uses_weak);
        let mut is_header = IdVec::filled(false, routine.blocks.len());
        for shape in routine.control_forms.iter().filter_map(ControlForm::as_loop) {
            is_header[shape.header] = shape.latch.is_some();
        }

        // Each block of the routine becomes those from `firsts` to `lasts`. The edges are set once all have ids.
        let mut blocks = IdVec::<BlockId, DraftBlock>::default();
        let mut add_block = |insts| {
            let next = BlockId::new(blocks.len() + 1);
            blocks.push(DraftBlock::new(insts, Terminator::Jump(next)))
        };
        let (mut firsts, mut lasts) = (IdVec::<BlockId, _>::default(), IdVec::<BlockId, _>::default());
        for id in routine.blocks.ids() {
            if is_header[id] {
                add_block(Vec::new());
            }
            let pieces = cut_block(routine, id, &values, longest_block / 4);
            let ids: Vec<BlockId> = pieces.into_iter().map(&mut add_block).collect();
            firsts.push(ids[0]);
            lasts.push(ids[ids.len() - 1]);
        }

        let added_before = |header: BlockId| BlockId::new(firsts[header].index() - 1);
        let enters_loop = |from: BlockId, to: BlockId| is_header[to] && from < to;
        for (id, block) in routine.blocks.iter() {
            let target = |to| if enters_loop(id, to) { added_before(to) } else { firsts[to] };
            blocks[lasts[id]].terminator = block.terminator.map(|value| value, target);
            let source = |from| if enters_loop(from, id) { added_before(id) } else { lasts[from] };
            let phis = routine.phis_of(id).iter().map(|phi| DraftPhi {
                result: phi.result,
                inputs: routine.inputs_of(phi).iter().map(|&(from, input)| (source(from), input)).collect(),
            });
            blocks[firsts[id]].phis = phis.collect();
        }

        // The host may enter a handler just after its `Caught`, so an `if` at its start begins there.
        let start = |id: BlockId| {
            if blocks[firsts[id]].is_handler() { after_handler(firsts[id]) } else { firsts[id] }
        };
        let control_forms = routine.control_forms.iter().map(|form| form.map(start)).collect();
        let mut draft = Draft { blocks, values, control_forms };
        draft.remove_unread_phis();
        draft
    }

    /// Each block's predecessors, in block order.
    pub(super) fn predecessors(&self) -> IdVec<BlockId, Vec<BlockId>> {
        let mut predecessors = IdVec::filled(Vec::new(), self.blocks.len());
        for (id, block) in self.blocks.iter() {
            block.terminator.targets().for_each(|target| predecessors[target].push(id));
        }
        predecessors
    }

    /// Handing such a PHI's input back from a part would be a read, and would keep an object alive.
    fn remove_unread_phis(&mut self) {
        let mut phi_of = IdVec::filled(None, self.values.count());
        for phi in self.blocks.values().flat_map(|block| &block.phis) {
            phi_of[phi.result] = Some(phi);
        }
        let mut is_read: IdVec<Value, bool> = IdVec::filled(false, self.values.count());
        let mut pending: Vec<Value> = self.blocks.values().flat_map(DraftBlock::operands).collect();
        while let Some(value) = pending.pop() {
            is_read[value] = true;
            if let Some(phi) = phi_of[value].take() {
                pending.extend(phi.inputs.iter().map(|&(_, input)| input));
            }
        }
        self.blocks.values_mut().for_each(|block| block.phis.retain(|phi| is_read[phi.result]));
    }
}

/// A handler's first block only catches the error, and the next one goes on from there.
pub(super) fn after_handler(handler: BlockId) -> BlockId {
    BlockId::new(handler.index() + 1)
}

fn describe_values(routine: &Routine, uses_weak: bool) -> Values {
    let mut values = IdVec::filled(ValueInfo::default(), routine.value_count as usize);
    for inst in &routine.insts {
        if let (Op::Const(literal), Some(result)) = (inst.op, inst.result) {
            values[result].constant = Some((literal, inst.site));
        }
    }
    for &(value, name) in &routine.value_names {
        values[value].names.push(name);
    }
    if uses_weak {
        for (value, &is_observable) in routine.observable_values().iter() {
            values[value].is_observable = is_observable;
        }
    }
    Values(values)
}

/// The instructions that a draft keeps of a block, in one or more pieces of about `piece_size`.
fn cut_block(routine: &Routine, block: BlockId, values: &Values, piece_size: usize) -> Vec<Vec<DraftInst>> {
    let (mut pieces, mut piece, mut size) = (Vec::new(), Vec::new(), 0);
    for inst in routine.insts_of(block) {
        let mut operands = routine.operands_of(inst).to_vec();
        if inst.op == Op::Release {
            operands.retain(|&operand| values.is_observable(operand));
        }
        if matches!(inst.op, Op::Const(_)) || inst.op == Op::Release && operands.is_empty() {
            continue;
        }
        let inst_size = 1 + operands.len();
        if size > 0 && size + inst_size > piece_size {
            pieces.push(std::mem::take(&mut piece));
            size = 0;
        }
        size += inst_size;
        piece.push(DraftInst { op: inst.op, result: inst.result, operands, site: inst.site });
        if inst.op == Op::Caught {
            pieces.push(std::mem::take(&mut piece));
            size = 0;
        }
    }
    pieces.push(piece);
    pieces
}

/// Makes a routine of `blocks`, which stand in their final order but may have any ids. `signature` has the
/// routine's inputs and nothing else yet. Values and blocks are numbered afresh.
pub(super) fn write_routine(
    signature: Routine,
    blocks: &[(BlockId, DraftBlock)],
    control_forms: &[ControlForm<BlockId>],
    values: &Values,
) -> Routine {
    let mut routine = signature;
    let mut numbers = FxHashMap::<Value, Value>::default();
    let mut value_names = Vec::new();
    let mut number = |value: Value| {
        let next = Value::new(numbers.len());
        let number = *numbers.entry(value).or_insert(next);
        if number == next {
            value_names.extend(values.0[value].names.iter().map(|&name| (number, name)));
        }
        (number, number == next)
    };
    for input in routine.receiver.iter_mut().chain(&mut routine.params).chain(&mut routine.captures) {
        *input = number(*input).0;
    }
    for value in blocks.iter().flat_map(|(_, block)| block.phi_inputs().chain(block.operands())) {
        if let Some((literal, site)) = values.0[value].constant
            && let (result, true) = number(value)
        {
            routine.insts.push(Inst {
                op: Op::Const(literal),
                result: Some(result),
                operands: Span::EMPTY,
                site,
            });
        }
    }

    let mut number = |value| number(value).0;
    let places: FxHashMap<BlockId, BlockId> =
        blocks.iter().enumerate().map(|(place, &(id, _))| (id, BlockId::new(place))).collect();
    // The constants count as the first block's.
    let mut first_inst = 0;
    for (_, block) in blocks {
        let first_phi = routine.phis.len();
        for phi in &block.phis {
            let result = number(phi.result);
            let mut inputs: Vec<_> =
                phi.inputs.iter().map(|(from, input)| (places[from], number(*input))).collect();
            inputs.sort();
            routine.phis.push(Phi { result, inputs: Span::append(&mut routine.phi_inputs, inputs) });
        }
        for inst in &block.insts {
            let operands =
                Span::append(&mut routine.operands, inst.operands.iter().copied().map(&mut number));
            routine.insts.push(Inst {
                op: inst.op,
                result: inst.result.map(&mut number),
                operands,
                site: inst.site,
            });
        }
        routine.blocks.push(Block {
            phis: Span::new(first_phi..routine.phis.len()),
            insts: Span::new(first_inst..routine.insts.len()),
            terminator: block.terminator.map(&mut number, |target| places[&target]),
            site: block.insts.last().map_or(Site::hidden(), |inst| inst.site),
        });
        first_inst = routine.insts.len();
    }
    routine.value_count = numbers.len() as u32;
    routine.value_names = value_names;

    let predecessors = routine.predecessors();
    let placed = control_forms.iter().map(|form| form.map(|id| places.get(&id).copied()));
    routine.control_forms = placed.filter_map(|form| remains_of(form, &routine, &predecessors)).collect();
    routine
}

/// What is left of a loop or `if` in a routine that has only some of its blocks.
fn remains_of(
    form: ControlForm<Option<BlockId>>,
    routine: &Routine,
    predecessors: &IdVec<BlockId, Vec<BlockId>>,
) -> Option<ControlForm<BlockId>> {
    Some(match form {
        ControlForm::If(shape) => ControlForm::If(IfShape {
            cond_block: shape.cond_block?,
            then_block: shape.then_block?,
            else_block: shape.else_block.flatten(),
            merge_block: shape.merge_block.flatten(),
        }),
        ControlForm::Loop(shape) => {
            let header = shape.header?;
            let (latch, exit) = (predecessors[header].get(1).copied(), shape.exit.flatten());
            let jumping_to = |sources: Vec<Option<BlockId>>, target: Option<BlockId>| {
                let jumps = |source: &BlockId| {
                    Some(routine.blocks[*source].terminator) == target.map(Terminator::Jump)
                };
                sources.into_iter().flatten().filter(jumps).collect()
            };
            ControlForm::Loop(LoopShape {
                id: shape.id,
                preheader: predecessors[header][0],
                header,
                body: shape.body.flatten(),
                latch,
                exit,
                continue_targets: jumping_to(shape.continue_targets, latch),
                break_targets: jumping_to(shape.break_targets, exit),
                facts: None,
            })
        }
    })
}
