//! Values that lack the brand that their annotation names.
//!
//! A brand leaves no trace in the MIR, so inference does not know it. It is read off the expression instead: a call
//! of the brand, or a variable that has it as its annotation or is never given anything else.

use hako_base::{Literal, Text};
use hako_hir::body::{Expr, ExprId};
use hako_hir::{Diagnostic, Target, WarningKind, resolution};

use super::fitting::mismatch;
use super::{Checker, warning};
use crate::annotations::Annotation;

enum Branding {
    Branded(Text),
    Plain,
    Unknown,
}

impl Checker<'_> {
    fn branding(&self, mut expr: ExprId) -> Branding {
        while let Expr::Local(id) = self.body.exprs[expr] {
            let local = &self.body.locals[id];
            match (self.function_types().annotation_of(id), local.initialiser) {
                (Some(annotation), _) => {
                    return annotation.brand.map_or(Branding::Unknown, Branding::Branded);
                }
                (None, Some(value)) if !local.is_assigned => expr = value,
                (None, _) => return Branding::Unknown,
            }
        }
        match self.body.exprs[expr] {
            Expr::Literal(literal) if literal != Literal::Null => Branding::Plain,
            Expr::Call { reference, .. } => match resolution(self.db, self.function).targets[reference] {
                Target::Brand { is_unwrap: true, .. } => Branding::Plain,
                Target::Brand { brand, .. } => Branding::Branded(self.tables[brand].name.clone()),
                _ => Branding::Unknown,
            },
            _ => Branding::Unknown,
        }
    }

    /// `holder` names what has the annotation.
    pub(super) fn wrong_brand(
        &self,
        expr: ExprId,
        annotation: &Annotation,
        holder: impl FnOnce() -> String,
    ) -> Option<Diagnostic> {
        let wanted = annotation.brand.as_ref()?;
        let (given, hint) = match self.branding(expr) {
            Branding::Branded(other) if other != *wanted => {
                (format!("`{other}`"), format!("if that is meant, write `{wanted}({other}.unwrap(…))`"))
            }
            Branding::Plain => ("a value without a brand".to_owned(), format!("write `{wanted}(…)`")),
            _ => return None,
        };
        let message = mismatch(&holder(), annotation, &given);
        Some(warning(WarningKind::TypeMismatch, self.range_of_expr(expr), message).hint(hint))
    }

    /// `Brand(value)` needs a value of the brand's type, and `Brand.unwrap(value)` one of that brand.
    pub(super) fn unfitting_brand_calls(&self) -> Vec<Diagnostic> {
        let targets = &resolution(self.db, self.function).targets;
        let unfitting = |expr: &Expr| {
            let &Expr::Call { reference, args } = expr else { return None };
            let Target::Brand { is_unwrap, .. } = targets[reference] else { return None };
            let names = &self.body.references[reference].path;
            let path: Vec<Text> = names[..names.len() - usize::from(is_unwrap)]
                .iter()
                .map(|&name| self.body.texts[name].clone())
                .collect();
            let annotation = Annotation::named(self.db, self.view.own.module, &path);
            self.view.names_type(self.db, path);
            let mut annotation = annotation.filter(|annotation| annotation.described.is_certain())?;
            let holder =
                format!("the argument of `{}{}`", annotation.text, if is_unwrap { ".unwrap" } else { "" });
            if !is_unwrap {
                annotation = Annotation { text: annotation.described.to_string(), brand: None, ..annotation };
            }
            self.unfitting_expr(&self.function_types(), *self.body.list(args).first()?, &annotation, &holder)
        };
        self.body.exprs.values().filter_map(unfitting).collect()
    }
}
