//! Operators and calls of closures that fail on every type that reaches them.

use hako_abi::Kinds;
use hako_base::{BinaryOp, Op};
use hako_hir::{Diagnostic, WarningKind, counted};
use hako_infer::Alternative;
use hako_mir::{Inst, Value};

use super::{Checker, shown, warning};
use crate::demands::Demand;

impl Checker<'_> {
    pub(super) fn operator(&self, inst: &Inst<Value>) -> Option<Diagnostic> {
        let operands = self.operands(inst);
        // An operand that no other would suit is the one to blame, so that is tried first.
        for considers_other in [false, true] {
            for (position, &operand) in operands.iter().enumerate() {
                let of_operand = self.type_of(operand);
                if !self.is_settled(operand) {
                    continue;
                }
                let other = operands.get(position ^ 1).copied();
                let other_kinds = match other.filter(|_| considers_other) {
                    Some(other) => self.likely_kinds(other, inst.op, operand),
                    None => Kinds::ANY,
                };
                let Demand::Operand(kinds, symbol) =
                    Demand::of(inst.op, position, other_kinds, self.tables, operands.len())?
                else {
                    return None;
                };
                if of_operand.kinds().may_be(kinds) {
                    continue;
                }
                // A method that is not called is reported where it is named.
                let is_member =
                    matches!(self.uses().instruction(operand), Some(Inst { op: Op::GetField(_), .. }));
                if is_member && of_operand.kinds().may_be(Kinds::CLOSURE) {
                    return None;
                }
                if self.may_be_guarded(operand) || other.is_some_and(|other| self.uses().tests(other).of_type)
                {
                    return None;
                }
                let message = match (operands, other.map(|other| self.type_of(other))) {
                    (&[left, right], Some(of_other)) if of_other.is_certain() => {
                        let (left, right) = (shown(self.type_of(left)), shown(self.type_of(right)));
                        format!("`{symbol}` cannot be used on {left} and {right}")
                    }
                    _ => format!("`{symbol}` cannot be used on {}", shown(of_operand)),
                };
                let found = warning(WarningKind::InvalidOperation, self.range_of(inst), message);
                return Some(self.with_origin(found, operand));
            }
        }
        None
    }

    /// What to take the `other` operand for, in judging `operand`.
    fn likely_kinds(&self, other: Value, op: Op, operand: Value) -> Kinds {
        let of_other = self.type_of(other);
        // Anything can be added to a String. But a Result that is added to something which has never been seen to
        // be one has almost surely not been unwrapped.
        let adds_result = op == Op::Binary(BinaryOp::Add) && self.is_result(operand);
        if !of_other.present().is_empty() && (of_other.is_certain() || adds_result) {
            of_other.kinds()
        } else {
            Kinds::ANY
        }
    }

    pub(super) fn closure_call(&self, inst: &Inst<Value>) -> Option<Diagnostic> {
        let (&callee, arguments) = self.operands(inst).split_first()?;
        let of_callee = self.type_of(callee);
        if !of_callee.is_certain() {
            return None;
        }
        let mut most_parameters = None;
        for alternative in &of_callee.alternatives {
            if let Alternative::Closure(parameters) = *alternative {
                most_parameters = Some(parameters.filter(|&count| (count as usize) < arguments.len())?);
            }
        }
        let (kind, message) = match most_parameters {
            Some(most) => {
                let most = counted(most, "argument");
                (
                    WarningKind::ArgumentCount,
                    format!("this closure takes at most {most}, not {}", arguments.len()),
                )
            }
            None if self.may_be_guarded(callee) => return None,
            None => (WarningKind::InvalidOperation, format!("{} cannot be called", shown(of_callee))),
        };
        Some(self.with_origin(warning(kind, self.range_of(inst), message), callee))
    }
}
