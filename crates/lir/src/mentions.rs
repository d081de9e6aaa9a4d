//! Where variables are assigned and read, which is what a search for their liveness starts from.

use hako_base::{Id, IdVec};
use smallvec::SmallVec;

use crate::{Function, Label, Operand, Var};

/// Where one variable appears.
#[derive(Clone, Default)]
pub struct Mentions {
    /// The blocks that assign it, in order.
    pub writers: SmallVec<[Label; 2]>,
    /// The blocks that read it before they assign it.
    pub readers: SmallVec<[Label; 2]>,
}

impl Function {
    pub fn mentions(&self) -> IdVec<Var, Mentions> {
        let mut mentions = IdVec::filled(Mentions::default(), self.vars.len());
        for &param in &self.params {
            mentions[param].writers.push(Label::new(0));
        }
        for (label, block) in self.blocks.iter() {
            let note_read = |mentions: &mut IdVec<Var, Mentions>, operand| {
                if let Operand::Var(var) = operand
                    && mentions[var].writers.last() != Some(&label)
                    && mentions[var].readers.last() != Some(&label)
                {
                    mentions[var].readers.push(label);
                }
            };
            for inst in &block.insts {
                inst.operands().for_each(|operand| note_read(&mut mentions, operand));
                inst.results().for_each(|result| mentions[result].writers.push(label));
            }
            block.exit.operands().for_each(|operand| note_read(&mut mentions, operand));
        }
        mentions
    }

    pub fn predecessors(&self) -> IdVec<Label, Vec<Label>> {
        let mut predecessors = IdVec::filled(Vec::new(), self.blocks.len());
        for (label, block) in self.blocks.iter() {
            for target in block.exit.targets() {
                predecessors[target].push(label);
            }
        }
        predecessors
    }
}
