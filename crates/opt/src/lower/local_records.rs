//! Records whose slots are variables: see [`Graph::in_variables`](crate::graph::Graph::in_variables).
//!
//! Such a record still owns what its slots hold. Nothing else refers to it, so it dies at its last use, and each
//! slot is released there.

use hako_abi::Kinds;

use super::Lowerer;
use super::values::Held;
use crate::graph::{Inst, Node, Operation, Slot};

impl Lowerer<'_> {
    /// Lowers the instruction if it makes such a record or uses one, and gives whether it did.
    pub(super) fn on_local_record(&mut self, inst: &Inst) -> bool {
        let is_allocation = matches!(inst.op, Operation::Record { .. });
        let record = if is_allocation { inst.result } else { inst.args.first().map(|arg| arg.node) };
        let Some(slots) = record.and_then(|record| self.slot_variables(record)) else { return false };
        match inst.op {
            Operation::Record { .. } => {
                self.hand_over_operands();
                for (slot, &value) in slots.into_iter().zip(&inst.args) {
                    let value = self.held(value);
                    self.assign(slot, value);
                }
            }
            Operation::LoadSlot { slot: Slot::OfRecord(index), .. } => {
                if let Some(result) = inst.result {
                    let result = self.home(result);
                    self.share(within(slots[index as usize], result.kinds), result);
                }
            }
            Operation::StoreSlot { slot: Slot::OfRecord(index), old } => {
                self.hand_over_operands();
                let (slot, value) = (slots[index as usize], self.held(inst.args[1]));
                let previous = self.fresh(slot.kinds);
                self.assign(previous, slot);
                self.assign(slot, value);
                self.release(within(previous, old));
            }
            _ => return false,
        }
        true
    }

    /// The variables are made when the record is first met.
    pub(super) fn slot_variables(&mut self, record: Node) -> Option<Vec<Held>> {
        let kinds = self.graph.in_variables.get(&record)?;
        if !self.local_records.contains_key(&record) {
            let slots = kinds.iter().map(|&kinds| self.fresh(kinds)).collect();
            self.local_records.insert(record, slots);
        }
        Some(self.local_records[&record].clone())
    }
}

fn within(value: Held, kinds: Kinds) -> Held {
    Held { kinds: value.kinds & kinds, ..value }
}
