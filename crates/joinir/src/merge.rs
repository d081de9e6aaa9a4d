//! The merge, from JoinIR to MIR: continuations become blocks, parameters become PHIs, and the two names that
//! a loop's boundary gives a value become one. `merge_fragment` lists the steps.

mod collect_values;
mod exit_line;
mod header_phis;
mod loop_facts;

use hako_base::{Id, IdVec, Site, Span};
use hako_mir::{Block, BlockId, ControlForm, Function, Inst, Phi, Routine, Terminator, Value};

use self::collect_values::{Usage, collect_values};
use self::header_phis::LoopHeaderPhiInfo;
use crate::{Call, ContId, ContKind, EdgeId, Fragment, JoinFrag, JoinModule, JoinValue};

pub fn merge(frag: &JoinFrag) -> Function {
    Function { tables: frag.tables.clone(), routines: frag.fragments.values().map(merge_fragment).collect() }
}

fn merge_fragment(fragment: &Fragment) -> Routine {
    let callers = Callers::new(&fragment.module);
    let routine = allocate_blocks(fragment);
    let usage = collect_values(fragment, &callers);
    let mut merger = Merger { fragment, callers, routine, remap: IdVec::default() };
    merger.remap_values(&usage);
    let headers = merger.build_header_phis();
    merger.rewrite_instructions(&headers);
    let exit_line = merger.build_exit_phis();
    merger.reconnect_exit_line(&exit_line);
    merger.attach_loop_facts(&exit_line);
    merger.routine
}

/// The calls of each continuation, in the order of their callers. One list holds them all, which saves an
/// allocation for each continuation.
struct Callers {
    /// The calls of continuation `n` are `edges[starts[n]..starts[n + 1]]`.
    starts: Vec<u32>,
    edges: Vec<EdgeId>,
}

impl Callers {
    fn new(module: &JoinModule) -> Callers {
        // A counting sort by callee. First count the calls of each, and sum up to where each group ends.
        let mut starts = vec![0; module.continuations.len() + 1];
        for call in module.calls.values() {
            starts[call.callee.index()] += 1;
        }
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        // Then fill each group from its end. When it is full, its entry in `starts` has moved to its start.
        let mut edges = vec![EdgeId::new(0); module.calls.len()];
        for (edge, call) in module.calls.iter().rev() {
            let next = &mut starts[call.callee.index()];
            *next -= 1;
            edges[*next as usize] = edge;
        }
        Callers { starts, edges }
    }

    fn of<'a>(&'a self, module: &'a JoinModule, callee: ContId) -> impl Iterator<Item = &'a Call> + Clone {
        let range = self.starts[callee.index()] as usize..self.starts[callee.index() + 1] as usize;
        self.edges[range].iter().map(|&edge| &module.calls[edge])
    }
}

fn block_of(continuation: ContId) -> BlockId {
    BlockId::new(continuation.index())
}

/// An empty block for each continuation, and the control forms over those blocks.
fn allocate_blocks(fragment: &Fragment) -> Routine {
    let module = &fragment.module;
    let terminator = Terminator::Jump(BlockId::new(0));
    let empty = Block { phis: Span::EMPTY, insts: Span::EMPTY, terminator, site: Site::hidden() };
    Routine {
        blocks: IdVec::filled(empty, module.continuations.len()),
        insts: Vec::with_capacity(module.insts.len()),
        operands: Vec::with_capacity(module.insts.iter().map(|inst| inst.operands.len()).sum()),
        control_forms: fragment.meta.control_forms.iter().map(|form| form.map(block_of)).collect(),
        ..Routine::default()
    }
}

struct Merger<'a> {
    fragment: &'a Fragment,
    callers: Callers,
    routine: Routine,
    /// The MIR value for each JoinIR value. It is `None` for what nothing reads, and for the parameters of a
    /// `k_exit`: there, the host value of the exit binding gets the MIR value.
    remap: IdVec<JoinValue, Option<Value>>,
}

impl Merger<'_> {
    #[inline]
    fn value(&self, value: JoinValue) -> Value {
        self.remap[value].expect("every value that is read was collected")
    }

    /// Gives a MIR value to each value that is kept. A loop's name for a value of its host gets the same one
    /// as that.
    fn remap_values(&mut self, usage: &IdVec<JoinValue, Usage>) {
        let module = &self.fragment.module;
        let mut count = 0;
        self.remap = IdVec::with_capacity(usage.len());
        for usage in usage.values() {
            let value = match *usage {
                Usage::Dropped => None,
                Usage::SameAs(host_value) => self.remap[host_value],
                Usage::Kept => {
                    count += 1;
                    Some(Value::new(count - 1))
                }
            };
            self.remap.push(value);
        }
        self.routine.value_count = count as u32;
        self.routine.receiver = module.receiver.map(|value| self.value(value));
        self.routine.params = module.params.iter().map(|&value| self.value(value)).collect();
        self.routine.captures = module.captures.iter().map(|&value| self.value(value)).collect();

        let kept = module.value_names.iter().filter(|&&(value, _)| usage[value] == Usage::Kept);
        self.routine.value_names = Vec::with_capacity(kept.clone().count());
        for &(value, name) in kept {
            self.routine.value_names.push((self.value(value), name));
        }
    }

    /// Copies the instructions, and turns calls into jumps.
    ///
    /// A call's arguments become the inputs of its callee's PHIs. Most PHIs are made here. Those of a
    /// `loop_step` exist already, and get their last input here; those of a `k_exit` are made afterwards.
    fn rewrite_instructions(&mut self, headers: &[LoopHeaderPhiInfo]) {
        let module = &self.fragment.module;
        for (id, continuation) in module.continuations.iter() {
            if !matches!(continuation.kind, ContKind::LoopStep | ContKind::Exit) {
                self.build_join_phis(id);
            }
            let start = self.routine.insts.len();
            for inst in continuation.insts.of(&module.insts) {
                self.rewrite_instruction(inst);
            }
            let terminator = continuation
                .terminator
                .map(|value| self.value(value), |edge| block_of(module.calls[edge].callee));
            // Only the jump from a loop's latch to its header leads backwards.
            if let Terminator::Jump(edge) = continuation.terminator
                && module.calls[edge].callee <= id
            {
                self.complete_header_phis(headers, &module.calls[edge]);
            }
            let block = &mut self.routine.blocks[block_of(id)];
            block.insts = Span::new(start..self.routine.insts.len());
            block.terminator = terminator;
            block.site = continuation.site;
        }
    }

    #[inline]
    fn rewrite_instruction(&mut self, inst: &Inst<JoinValue>) {
        let result = inst.result.and_then(|result| self.remap[result]);
        let is_unread_constant = inst.result.is_some() && result.is_none();
        if is_unread_constant {
            return;
        }
        let start = self.routine.operands.len();
        for &operand in inst.operands.of(&self.fragment.module.values) {
            self.routine.operands.push(self.value(operand));
        }
        let operands = Span::new(start..self.routine.operands.len());
        self.routine.insts.push(Inst { op: inst.op, result, operands, site: inst.site });
    }

    fn build_join_phis(&mut self, continuation: ContId) {
        let start = self.routine.phis.len();
        for (column, &param) in self.fragment.module.params_of(continuation).iter().enumerate() {
            if let Some(result) = self.remap[param] {
                let inputs = self.append_inputs(continuation, column);
                self.routine.phis.push(Phi { result, inputs });
            }
        }
        self.routine.blocks[block_of(continuation)].phis = Span::new(start..self.routine.phis.len());
    }

    /// Adds the inputs of a PHI: what each caller passes as the continuation's parameter number `column`.
    fn append_inputs(&mut self, continuation: ContId, column: usize) -> Span<(BlockId, Value)> {
        let module = &self.fragment.module;
        let start = self.routine.phi_inputs.len();
        for call in self.callers.of(module, continuation) {
            let value = self.value(call.args.of(&module.values)[column]);
            self.routine.phi_inputs.push((block_of(call.caller), value));
        }
        Span::new(start..self.routine.phi_inputs.len())
    }
}

fn loop_shapes(fragment: &Fragment) -> impl Iterator<Item = &hako_mir::LoopShape<ContId>> {
    fragment.meta.control_forms.iter().filter_map(ControlForm::as_loop)
}
