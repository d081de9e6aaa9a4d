//! The code on an edge from one block to another.
//!
//! Bytecode has no PHIs, so each edge copies the inputs of its target's PHIs to their registers. It also clears
//! the registers of values that die there, if a weak reference could tell, and then it jumps.

use hako_mir::{BlockId, Phi, Terminator, Value};
use smallvec::SmallVec;

use super::{Compiler, only_returns};
use crate::bytecode::{Arg, Instr, Reg, Target};

pub(super) struct Edge {
    work: Vec<Instr>,
    end: End,
}

enum End {
    Forward(BlockId),
    Back(BlockId),
    Return(Value),
}

impl Compiler<'_> {
    /// Finds the blocks that would only jump on.
    pub(super) fn skip_empty_blocks(&mut self) {
        for (id, block) in self.routine.blocks.iter().skip(1).rev() {
            if let Terminator::Jump(to) = block.terminator
                && self.steps(id).next().is_none()
                && let Edge { work, end: End::Forward(destination) } = self.edge(id, to, &[])
                && work.is_empty()
            {
                self.destinations[id] = destination;
            }
        }
    }

    /// `held` are the values that the last step of `from` used. That step jumps, so no `Clear` can follow it,
    /// and the edge must let go of those that are dead.
    pub(super) fn edge(&mut self, from: BlockId, to: BlockId, held: &[Value]) -> Edge {
        let routine = self.routine;
        let phis = routine.phis_of(to);
        // All PHIs of a block list their inputs in the order of its predecessors.
        let place_of_edge = |phi: &Phi| routine.inputs_of(phi).partition_point(|&(source, _)| source < from);
        let column = phis.first().map_or(0, place_of_edge);
        let input = |phi: &Phi| routine.inputs_of(phi)[column].1;
        if let Some(result) = only_returns(routine, to) {
            let result = phis.iter().find(|phi| phi.result == result).map_or(result, input);
            return Edge { work: Vec::new(), end: End::Return(result) };
        }

        let live_phis = phis.iter().filter(|phi| self.liveness.is_read(phi.result));
        let copies: SmallVec<[_; 8]> = live_phis.map(|phi| (self.home(phi.result), input(phi))).collect();
        copies.iter().for_each(|&(dst, value)| self.sources[dst.index()] = Some(value));
        let start = self.liveness.block_start(to);
        let dead = self.liveness.lost_on_exit(from).iter().chain(held).filter(|&&value| {
            self.liveness.is_observable(value)
                && !self.liveness.is_live_at(value, start)
                && self.sources[self.home(value).index()].is_none()
        });
        let clears: Vec<_> = dead.map(|&value| Instr::Clear { dst: self.home(value) }).collect();
        let mut work = self.order_copies(&copies, to);
        work.extend(clears);
        Edge { work, end: if to > from { End::Forward(self.destinations[to]) } else { End::Back(to) } }
    }

    /// A block's PHIs are assigned all at once, but instructions run one by one, and must not overwrite a
    /// register that another copy has yet to read. This finds such an order. It empties `sources`.
    fn order_copies(&mut self, copies: &[(Reg, Value)], to: BlockId) -> Vec<Instr> {
        let mut work = Vec::new();
        // A copy of a register to itself counts as a reader too. It is never emitted, and so never stops being one.
        for src in copies.iter().filter_map(|&(_, value)| self.registers.of[value]) {
            self.readers[src.index()] += 1;
        }
        // A register that no copy reads can be written. That may in turn free the register that it came from.
        for &(mut dst, _) in copies {
            while self.readers[dst.index()] == 0
                && let Some(value) = self.sources[dst.index()].take()
            {
                let src = self.src(value);
                let Some(register) = src.as_reg() else {
                    work.push(Instr::Move { dst, src: Arg::new(src, false) });
                    break;
                };
                self.readers[register.index()] -= 1;
                let is_last_read = self.readers[register.index()] == 0
                    && !self.liveness.is_live_at(value, self.liveness.block_start(to));
                work.push(Instr::Move { dst, src: Arg::new(src, is_last_read) });
                dst = register;
            }
        }
        // Only cycles are left. Each swap settles one register, and the last one settles two.
        for &(first, _) in copies {
            let mut dst = first;
            while let Some(value) = self.sources[dst.index()].take() {
                let src = self.home(value);
                self.readers[src.index()] = 0;
                if src != first {
                    work.push(Instr::Swap { a: dst, b: src });
                }
                dst = src;
            }
        }
        work
    }

    /// Where to jump to follow the edge.
    pub(super) fn label_of(&mut self, edge: Edge) -> Target {
        match edge.end {
            End::Forward(to) if edge.work.is_empty() => self.labels[to],
            _ => {
                let label = self.asm.label();
                self.deferred_edges.push((label, edge));
                label
            }
        }
    }

    /// `next` is the block whose code follows.
    pub(super) fn emit_edge(&mut self, edge: Edge, next: Option<BlockId>) {
        edge.work.into_iter().for_each(|instr| self.asm.emit(instr));
        match edge.end {
            End::Forward(to) if Some(to) == next => {}
            End::Forward(to) => self.asm.emit(Instr::Jump { to: self.labels[to] }),
            End::Back(header) => self.emit_back_edge(header),
            End::Return(result) => {
                let instr = self.returning(result);
                self.asm.emit(instr);
            }
        }
    }
}
