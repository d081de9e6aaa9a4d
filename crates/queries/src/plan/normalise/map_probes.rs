//! The one place where a key that a map lacks is not null.
//!
//! Upstream's programs recognise a map by `x.get != null`, `x.set != null` or `x.keys != null`. We call such
//! a comparison a *probe*. In a probe, and nowhere else, a map without that key counts as having it.

use hako_base::{BinaryOp, Literal, Op, TextId};
use hako_hir::Target;
use hako_hir::body::{Expr, ExprId};
use hako_joinir::Operand;

use super::Normaliser;
use super::expressions::Choice;

const PROBED_NAMES: [&str; 3] = ["get", "set", "keys"];

impl Normaliser<'_> {
    /// The value of `operand`, where `other` stands on the other side of `op`.
    pub(super) fn operand_of(&mut self, op: BinaryOp, operand: ExprId, other: ExprId) -> Operand {
        let is_null_test = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual)
            && self.body.exprs[other] == Expr::Literal(Literal::Null);
        let probed = if is_null_test { self.probe(operand) } else { None };
        probed.unwrap_or_else(|| self.value(operand))
    }

    /// `None`, with nothing computed, unless the expression reads one of the probed names.
    fn probe(&mut self, id: ExprId) -> Option<Operand> {
        let body = self.body;
        let is_probed = |name: TextId| PROBED_NAMES.contains(&body.texts[name].as_str());
        match body.exprs[id] {
            Expr::Field { object, name, is_optional } if is_probed(name) => {
                Some(self.member(object, is_optional, id, |this, object| this.probed_field(object, name, id)))
            }
            // A global and the fields after it are one path.
            Expr::Path(reference) => {
                let Target::Value { op, names } = self.resolution.targets[reference] else { return None };
                let (&name, outer_fields) = body.references[reference].path[names..].split_last()?;
                is_probed(name).then(|| {
                    let object = self.fields_of(op, outer_fields, id);
                    self.probed_field(object, name, id)
                })
            }
            _ => None,
        }
    }

    /// `true` for a map that lacks the key, and otherwise the field as usual.
    fn probed_field(&mut self, object: Operand, name: TextId, at: ExprId) -> Operand {
        self.choose(
            at,
            Choice::Temporary,
            |this| this.test(true, |this| this.compute(Op::LacksKey(name), &[object], at)),
            |this| this.constant(Literal::Bool(true), at),
            |this| this.compute(Op::GetField(name), &[object], at),
        )
    }
}
