//! Values that cannot fit their annotation. Null fits any, since no annotation can say that it is allowed.

use hako_base::{FunctionKind, RoutineId, Variant};
use hako_builtins::Owner;
use hako_hir::body::{Expr, ExprId, LocalKind, Usage};
use hako_hir::{Diagnostic, WarningKind};
use hako_infer::{Alternative, InferredType};
use hako_mir::{Inst, Value};

use super::{Checker, is_settled, shown, warning};
use crate::annotations::Annotation;
use crate::questions::FunctionTypes;

impl Checker<'_> {
    fn may_fit(&self, of_value: &InferredType, annotation: &Annotation) -> bool {
        let fits = |value: &Alternative, wanted: &Alternative| match (value, wanted) {
            (Alternative::Instance(item), Alternative::Instance(wanted)) => {
                self.view.trusted_box(item).is_none_or(|facts| facts.decl.type_names.contains(&wanted.name))
            }
            (Alternative::Enum(item), Alternative::Enum(wanted)) => item.name == wanted.name,
            _ => {
                value.owner() == wanted.owner()
                    || (value.owner(), wanted.owner()) == (Owner::Int, Owner::Float)
            }
        };
        let wanted = &annotation.described.alternatives;
        !is_settled(of_value)
            || of_value.present().is_empty()
            || of_value.present().iter().any(|value| wanted.iter().any(|wanted| fits(value, wanted)))
    }

    /// `written` is the value's expression, and `holder` names what has the annotation.
    pub(super) fn unfitting_value(
        &self,
        inst: &Inst<Value>,
        value: Value,
        written: Option<ExprId>,
        annotation: &Annotation,
        holder: impl FnOnce() -> String,
    ) -> Option<Diagnostic> {
        if self.may_fit(self.type_of(value), annotation) || self.may_be_guarded(value) {
            return self.wrong_brand(written?, annotation, holder);
        }
        let message = mismatch(&holder(), annotation, &shown(self.type_of(value)));
        Some(self.with_origin(warning(WarningKind::TypeMismatch, self.range_of(inst), message), value))
    }

    pub(super) fn unfitting_expr(
        &self,
        types: &FunctionTypes<'_>,
        expr: ExprId,
        annotation: &Annotation,
        holder: &str,
    ) -> Option<Diagnostic> {
        let of_expr = types.of_expr(expr);
        if self.may_fit(&of_expr, annotation) {
            return self.wrong_brand(expr, annotation, || holder.to_owned());
        }
        let message = mismatch(holder, annotation, &shown(&of_expr));
        Some(warning(WarningKind::TypeMismatch, self.range_of_expr(expr), message))
    }

    /// The expression of a call's argument at this position, or of the value that is assigned.
    pub(super) fn operand_expr(&self, inst: &Inst<Value>, position: usize) -> Option<ExprId> {
        match *self.expr_of(inst) {
            Expr::Call { args, .. } | Expr::MethodCall { args, .. } => {
                self.body.list(args).get(position).copied()
            }
            Expr::Store(ref store) => Some(store.value).filter(|_| store.op.is_none()),
            Expr::Return(value) => value,
            _ => None,
        }
    }

    pub(super) fn unfitting_payload(&self, inst: &Inst<Value>, variant: &Variant) -> Option<Diagnostic> {
        let &Expr::Call { reference, .. } = self.expr_of(inst) else { return None };
        let (usage, owner) = (&self.body.references[reference].usage, &variant.enumeration.name);
        self.operands(inst).iter().enumerate().find_map(|(declared, &value)| {
            let field = variant.fields.get(declared);
            let annotation = match variant.is_record() {
                true => self.view.record(&variant.enumeration)?.get(field?),
                false => self.view.payloads(variant)?.get(declared),
            };
            let listed = usage.fields().iter().position(|&listed| Some(&self.body.texts[listed]) == field);
            let position = match usage {
                // The record that is copied comes first.
                Usage::With(_) => listed? + 1,
                _ => listed.unwrap_or(declared),
            };
            let holder = || match field {
                Some(field) if variant.is_record() => format!("`{owner}.{field}`"),
                Some(field) => format!("`{field}` of `{owner}::{}`", variant.name),
                None => format!("a payload of `{owner}::{}`", variant.name),
            };
            self.unfitting_value(
                inst,
                value,
                self.operand_expr(inst, position),
                annotation?.as_ref()?,
                holder,
            )
        })
    }

    pub(super) fn function_types(&self) -> FunctionTypes<'_> {
        FunctionTypes::new(self.db, &self.view.own.types, self.function, self.index)
    }

    pub(super) fn unfitting_returns(&self) -> Vec<Diagnostic> {
        let Some(annotation) = &self.signature.result else { return Vec::new() };
        let types = self.function_types();
        let is_property = self.name.key.kind == FunctionKind::Property;
        let holder =
            format!("{}`{}`", if is_property { "" } else { "the result of " }, self.name.key.plain_name());
        let closures = self.body.routines.iter().filter(|&(id, _)| id != RoutineId::main());
        let closures: Vec<_> = closures.map(|(_, closure)| &closure.extent.exprs).collect();
        let returned = self
            .body
            .exprs
            .values()
            .filter_map(|expr| if let Expr::Return(value) = expr { *value } else { None });
        let own = returned
            .filter(|&value| !closures.iter().any(|exprs| exprs.contains(&hako_hir::body::index_of(value))));
        own.filter_map(|value| self.unfitting_expr(&types, value, annotation, &holder)).collect()
    }

    pub(super) fn unfitting_variables(&self) -> Vec<Diagnostic> {
        let types = self.function_types();
        let assignments = self.body.exprs.values().filter_map(|expr| match *expr {
            Expr::Declare { local, value } | Expr::Assign { local, value } => Some((local, value)),
            _ => None,
        });
        let of_declared =
            assignments.filter(|&(local, _)| self.body.locals[local].kind == LocalKind::Declared);
        let unfitting = of_declared.filter_map(|(local, value)| {
            let annotation = types.annotation_of(local)?;
            self.unfitting_expr(&types, value, &annotation, &format!("`{}`", self.body.local_name(local)))
        });
        unfitting.collect()
    }
}

pub(super) fn mismatch(holder: &str, annotation: &Annotation, given: &str) -> String {
    format!("{holder} is declared as `{}`, but is given {given}", annotation.text)
}
