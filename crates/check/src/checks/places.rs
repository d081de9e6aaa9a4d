//! The text that a warning points at, and where its value came from.

use hako_base::{Op, RoutineId, Text};
use hako_builtins::Owner;
use hako_hir::body::{Expr, ExprId, Place};
use hako_hir::{Diagnostic, Fix, functions};
use hako_mir::{Inst, Value};
use hako_queries::merged_mir;
use hako_syntax::{SyntaxKind, TextRange, TextSize};

use super::{Checker, expr_id, shown};

impl Checker<'_> {
    pub(super) fn range_of_expr(&self, expr: ExprId) -> TextRange {
        self.function.site_range(self.db, hako_hir::body::site_of(expr))
    }

    pub(super) fn range_of(&self, inst: &Inst<Value>) -> TextRange {
        self.range_of_expr(expr_id(inst))
    }

    pub(super) fn offset(&self) -> TextSize {
        self.function.definition(self.db).offset(self.db)
    }

    pub(super) fn text(&self, range: TextRange) -> &str {
        &self.function.module(self.db).file(self.db).contents(self.db).shown()[range]
    }

    /// Where the instruction's member is named. `None` if the source does not name it, as in `list[0]`.
    pub(super) fn range_of_name(&self, inst: &Inst<Value>, name: &Text) -> Option<TextRange> {
        let reference = match *self.expr_of(inst) {
            Expr::Path(reference) | Expr::Call { reference, .. } => Some(reference),
            Expr::Store(ref store) if let Place::Path(reference) = store.place => Some(reference),
            _ => None,
        };
        if let Some(reference) = reference {
            let ranges = self.function.source_map(self.db).references[reference].iter();
            return ranges.map(|&range| range + self.offset()).rfind(|&range| self.text(range) == name);
        }
        let whole = self.range_of(inst);
        let length = TextSize::of(name.as_str());
        self.text(whole).ends_with(name.as_str()).then(|| TextRange::new(whole.end() - length, whole.end()))
    }

    /// Adds where the value came from, and for a Result how to get at what it holds.
    pub(super) fn with_origin(&self, mut warning: Diagnostic, value: Value) -> Diagnostic {
        let of_value = self.type_of(value);
        let sources = self.uses().sources(self.routine, value);
        let has_type_shown = |&&source: &&Value| !self.type_of(source).present().is_empty();
        let Some(&source) = sources.iter().find(has_type_shown).or(sources.first()) else { return warning };
        if !of_value.is_unknown()
            && let Some((range, label)) = self.origin(source)
            && range != warning.range
        {
            warning = warning.related(range, label);
        }
        let is_result = matches!(of_value.present(), [only] if only.owner() == Owner::Result);
        if is_result && warning.hint.is_none() {
            warning = warning.hint("take the value out of the Result with `?` or `unwrap()`");
            let call = self.uses().instruction(source).filter(|inst| inst.op.is_call());
            warning.fix = call.and_then(|call| self.unwrapping(call));
        }
        warning
    }

    fn origin(&self, source: Value) -> Option<(TextRange, String)> {
        let of_source = shown(self.type_of(source));
        let Some(inst) = self.uses().instruction(source) else {
            let position = self.routine.params.iter().position(|&parameter| parameter == source)?;
            let local = *self.body.routines.get(self.routine_id)?.params.get(position)?;
            let range = self.function.source_map(self.db).locals[local] + self.offset();
            let is_annotated = self.routine_id == RoutineId::main()
                && self.signature.parameters[position].annotation.is_some();
            let how = if is_annotated { "is declared as" } else { "is passed" };
            return Some((range, format!("this {how} {of_source}")));
        };
        inst.site.visible()?;
        if let Some(range) = self.assignment_read_by(inst) {
            return Some((range, format!("this is assigned {of_source}")));
        }
        let verb = if inst.op.is_call() { "gives" } else { "is" };
        Some((self.range_of(inst), format!("this {verb} {of_source}")))
    }

    /// If the instruction reads a field or a global, the first place in the file that puts such a value there.
    fn assignment_read_by(&self, read: &Inst<Value>) -> Option<TextRange> {
        if !matches!(read.op, Op::GetField(_) | Op::LoadGlobal(_)) {
            return None;
        }
        let wanted = self.type_of(read.result?).present().first()?.owner();
        for (index, &function) in functions(self.db, self.view.own.module).iter().enumerate() {
            let mir = merged_mir(self.db, function);
            for (id, routine) in mir.routines.iter() {
                let type_of = |value| self.view.own.types.of_value(index, id, value);
                let assigns = |inst: &&Inst<Value>| {
                    let value = match (read.op, inst.op, routine.operands_of(inst)) {
                        (Op::GetField(wanted), Op::SetField(name), &[object, value])
                            if self.tables[wanted] == mir.tables[name]
                                && type_of(object)
                                    .boxes()
                                    .eq(self.type_of(self.operands(read)[0]).boxes()) =>
                        {
                            value
                        }
                        (Op::LoadGlobal(wanted), Op::StoreGlobal(global), &[value])
                            if self.tables[wanted] == mir.tables[global] =>
                        {
                            value
                        }
                        _ => return false,
                    };
                    type_of(value).alternatives.iter().any(|assigned| assigned.owner() == wanted)
                };
                if let Some(inst) = routine.insts.iter().find(assigns) {
                    return Some(function.site_range(self.db, inst.site));
                }
            }
        }
        None
    }

    /// Puts a `?` after the call, if that ends its line and the function is one that gives Results.
    pub(super) fn unwrapping(&self, call: &Inst<Value>) -> Option<Fix> {
        let result = self.view.own.types.results.get(&self.name.key)?;
        if self.routine_id != RoutineId::main() || !result.owners().any(|owner| owner == Owner::Result) {
            return None;
        }
        let file = self.function.module(self.db).file(self.db);
        let (name, mut node) = (self.range_of(call), hako_hir::parse(self.db, file).root());
        while let Some(inner) =
            node.children().find(|child| child.range().contains(name.start()))?.into_node()
        {
            node = inner;
        }
        let rest = &file.contents(self.db).shown()[usize::from(node.range().end())..];
        let may_end_here = rest.is_empty() || rest.starts_with(['\n', '\r', ')', ']', ',', ';']);
        let is_call = matches!(node.kind(), SyntaxKind::CallExpr | SyntaxKind::MethodCallExpr);
        (is_call && may_end_here)
            .then(|| Fix { range: TextRange::empty(node.range().end()), replacement: "?".to_owned() })
    }
}
