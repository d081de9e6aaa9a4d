//! Lowers the forms that make an enum value only after a test: `record with { … }` and `Option::Some(value)`.

use hako_base::{BuiltinId, Literal, Op, Span, VariantId};
use hako_hir::body::{ExprId, ReferenceId};
use hako_joinir::{Arm, Operand};

use super::Normaliser;
use super::expressions::Operands;

impl Normaliser<'_> {
    /// Tests for each record that has the fields, and makes a new one of it. Every field is then read and written
    /// at a known place, so the optimiser needs to know nothing of `with`.
    pub(super) fn with(
        &mut self,
        reference: ReferenceId,
        args: Span<ExprId>,
        records: &[VariantId],
        failure: BuiltinId,
        at: ExprId,
    ) -> Operand {
        let operands = self.operands(None, args);
        let (original, replacements) = (operands[0], &operands[1..]);
        let copy = |this: &mut Self, record: VariantId| {
            let mut replaced = vec![None; this.resolution.symbols.variants[record].payloads as usize];
            for (index, &value) in replacements.iter().enumerate() {
                replaced[this.payload_index(reference, record, index)] = Some(value);
            }
            let field = |(value, place): (Option<Operand>, u32)| {
                value.unwrap_or_else(|| this.load(Op::Payload(place), &[original], at))
            };
            let fields: Operands = replaced.into_iter().zip(0..).map(field).collect();
            this.load(Op::Variant(record), &fields, at)
        };
        let value = self.if_value(|this| {
            let arm = |&record: &VariantId| Arm {
                condition: this.is_variant(original, record, at),
                then: this.value_branch(at, |this| copy(this, record)),
            };
            let arms = records.iter().map(arm).collect();
            (arms, this.value_branch(at, |this| this.load(Op::CallBuiltin(failure), &[original], at)))
        });
        self.held.push(value);
        value
    }

    pub(super) fn some(
        &mut self,
        variant: VariantId,
        failure: BuiltinId,
        args: Span<ExprId>,
        at: ExprId,
    ) -> Operand {
        let payload = self.operands(None, args);
        self.push_if(|this| {
            let condition = this.equals(payload[0], Literal::Null, at);
            let then = this.statement_branch(|this| _ = this.load(Op::CallBuiltin(failure), &[], at));
            (vec![Arm { condition, then }], None)
        });
        self.compute(Op::Variant(variant), &payload, at)
    }
}
