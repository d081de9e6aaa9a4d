//! Goes through a file's instructions with their types, and reports what cannot be right.
//!
//! | Module | Reports |
//! |---|---|
//! | `methods` | a method that the receiver cannot have, or that takes other arguments |
//! | `arguments` | an argument that is missing, or that the function cannot use |
//! | `fields` | a field that nothing writes, a misspelt one, and a method that is not called |
//! | `operations` | an operator or a call that fails on every type that reaches it |
//! | `fitting` | a value that cannot fit its annotation |
//! | `brands` | a value that lacks the brand that its annotation names |
//! | `statements` | a value that is thrown away, and a variable that gets none |
//! | `written` | what the syntax alone shows: unknown types and escapes |
//!
//! `places` finds the text that a warning points at, and where its value came from.

mod arguments;
mod brands;
mod fields;
mod fitting;
mod methods;
mod operations;
mod places;
mod statements;
mod written;

use std::cell::OnceCell;
use std::sync::Arc;

use hako_base::{FunctionRef, Op, RoutineId, Tables, blame};
use hako_hir::body::{Body, Expr, ExprId, id_at};
use hako_hir::{Diagnostic, Function, Severity, Traced, WarningKind, functions};
use hako_infer::{Alternative, InferredType};
use hako_mir::{Inst, Routine, Value};
use hako_queries::{Db, merged_mir};
use hako_syntax::TextRange;
use rustc_hash::FxHashSet;

use crate::declarations::Signature;
use crate::summary::Summary;
use crate::uses::Uses;
use crate::view::View;

/// Telling where a value came from can take a search of the file, so a file of mistakes would take quadratic time.
const MOST_WARNINGS: usize = 1_000;

pub(crate) struct Checked {
    pub(crate) warnings: Vec<Diagnostic>,
    /// For each function, its summary if nothing was found in it.
    pub(crate) faultless: Vec<Option<Arc<Summary>>>,
}

pub(crate) fn check_file(db: &dyn Db, view: &View<'_>) -> Checked {
    let written = written::check(db, view);
    let mut found = written.warnings;
    let declarations = &view.own.declarations;
    let mut faultless: Vec<_> = declarations.summaries.iter().cloned().map(Some).collect();
    for (index, &function) in functions(db, view.own.module).iter().enumerate() {
        let signature = &declarations.signatures[index];
        if signature.is_flawed || signature.is_generated || view.own.is_known_faultless(index) {
            continue;
        }
        let found_before = found.len();
        let (body, mir) = (function.body(db), merged_mir(db, function));
        let discarded = statements::discarded(body);
        for (routine_id, routine) in mir.routines.iter() {
            let checker = Checker {
                db,
                view,
                function,
                index,
                name: &declarations.functions[index],
                signature,
                body,
                discarded: &discarded,
                tables: &mir.tables,
                routine_id,
                routine,
                uses: OnceCell::new(),
            };
            blame(function.traced(db), || checker.check(written.has_annotated_variables, &mut found));
        }
        if found.len() > found_before || found.len() >= MOST_WARNINGS {
            faultless[index] = None;
        }
    }
    // One expression can be several instructions that fail for one reason.
    let mut places = FxHashSet::default();
    found.retain(|warning| places.insert(warning.range));
    Checked { warnings: found, faultless }
}

/// Checks one routine.
struct Checker<'a> {
    db: &'a dyn Db,
    view: &'a View<'a>,
    function: Function<'a>,
    /// The function's position in its file.
    index: usize,
    name: &'a FunctionRef,
    signature: &'a Signature,
    body: &'a Body,
    /// For each expression, whether its value is thrown away.
    discarded: &'a [bool],
    tables: &'a Tables,
    routine_id: RoutineId,
    routine: &'a Routine,
    /// Most routines give no cause to ask.
    uses: OnceCell<Uses<'a>>,
}

impl<'a> Checker<'a> {
    fn check(&self, has_annotated_variables: bool, found: &mut Vec<Diagnostic>) {
        // The instructions that splitting a huge routine adds have no place in the source.
        for inst in self.routine.insts.iter().filter(|inst| inst.site.visible().is_some()) {
            if found.len() >= MOST_WARNINGS {
                return;
            }
            found.extend(self.instruction(inst).or_else(|| self.discarded_result(inst)));
        }
        if self.routine_id == RoutineId::main() {
            found.extend(self.missing_returns());
            found.extend(self.missing_values());
            found.extend(self.unfitting_returns());
            found.extend(self.unfitting_brand_calls());
            if has_annotated_variables {
                found.extend(self.unfitting_variables());
            }
        }
    }

    fn instruction(&self, inst: &Inst<Value>) -> Option<Diagnostic> {
        match inst.op {
            Op::Const(_) | Op::Release => None,
            Op::CallMethod(name) => self.method_call(inst, &self.tables[name]),
            Op::CallParent(parent, name) => self.parent_call(inst, &self.tables[parent], &self.tables[name]),
            Op::CallFunction(_)
            | Op::CallStatic(..)
            | Op::New(_)
            | Op::CallBuiltin(_)
            | Op::NewBuiltin(_) => self.named_call(inst),
            Op::Variant(variant) => self.unfitting_payload(inst, &self.tables[variant]),
            Op::CallValue => self.closure_call(inst),
            Op::GetField(name) => self.field_read(inst, &self.tables[name]),
            Op::SetField(name) => self.field_write(inst, &self.tables[name]),
            Op::Unary(_) | Op::Binary(_) => self.operator(inst),
            _ => None,
        }
    }

    fn type_of(&self, value: Value) -> &'a InferredType {
        self.view.own.types.of_value(self.index, self.routine_id, value)
    }

    fn operands(&self, inst: &Inst<Value>) -> &'a [Value] {
        self.routine.operands_of(inst)
    }

    fn uses(&self) -> &Uses<'a> {
        self.uses.get_or_init(|| Uses::of(self.routine, self.tables))
    }

    fn expr_of(&self, inst: &Inst<Value>) -> &'a Expr {
        &self.body.exprs[expr_id(inst)]
    }

    /// A parameter that is only passed Results does not count, since the mistake is then in the call.
    fn is_settled(&self, value: Value) -> bool {
        let of_value = self.type_of(value);
        of_value.is_certain() || (is_settled(of_value) && !self.routine.params.contains(&value))
    }

    /// Whether a test may keep the value from where it would fail, or its type is not to be relied on.
    fn may_be_guarded(&self, value: Value) -> bool {
        let (uses, is_only_null) = (self.uses(), self.type_of(value).present().is_empty());
        if !is_only_null {
            return uses.tests(value).of_type;
        }
        // A field that the file only ever sets to null is waiting for some other code, and what gives nothing
        // because of a mistake was meant to give something.
        let is_doubtful = |&source: &Value| {
            self.type_of(source).is_unknown()
                || matches!(
                    uses.instruction(source),
                    Some(Inst { op: Op::GetField(_) | Op::LoadGlobal(_), .. })
                )
        };
        uses.tests(value).allow_for_null()
            || uses.sources(self.routine, value).iter().any(is_doubtful)
            || self.view.own.declarations.signatures.iter().any(|signature| signature.is_flawed)
    }
}

/// Whether the value is as good as sure to be one of its type's alternatives. Code does not mix Results with other
/// values, so that holds for an open value too, if all that it has been seen to be is a Result with a value.
fn is_settled(of: &InferredType) -> bool {
    of.is_certain() || matches!(&of.alternatives[..], [Alternative::Result(value)] if !value.is_unknown())
}

fn expr_id(inst: &Inst<Value>) -> ExprId {
    id_at(hako_base::Id::index(inst.site) as u32)
}

fn warning(kind: WarningKind, range: TextRange, message: impl Into<String>) -> Diagnostic {
    Diagnostic::warning(kind, Severity::Mistake, range, message)
}

/// A type as messages name it. Null is left out beside others, and so are the contents of containers.
fn shown(of: &InferredType) -> String {
    let alternatives = if of.present().is_empty() { &of.alternatives } else { of.present() };
    let names = alternatives.iter().map(|alternative| {
        let name = alternative.to_string();
        name.split('<').next().unwrap_or_default().to_owned()
    });
    format!("`{}`", names.collect::<Vec<_>>().join(" | "))
}
