//! Compiles an expression as if it stood in a frame.
//!
//! Its names must mean what they would in the frame's file and box. So it is added to the end of that file, as a
//! function or method whose parameters are the frame's variables. That is compiled like any other, its MIR is
//! kept here, and the file gets its own text back. Nothing before the addition moves, so the running code and its
//! positions stay good.

use std::sync::Arc;

use hako_base::{FunctionKey, FunctionKind, FunctionRef, RoutineId, Text};
use hako_hir::{Contents, File, Severity, check};
use hako_queries::{Database, DbProgram, merged_mir};
use hako_syntax::ast::{Item, Stmt};
use rustc_hash::FxHashMap;

use crate::Debuggee;

/// An expression, and what it may name.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Expression {
    pub(crate) text: String,
    pub(crate) file: File,
    /// The box of `me`, if the frame has that.
    pub(crate) owner: Option<Text>,
    pub(crate) parameters: Vec<Text>,
}

#[derive(Default)]
pub(crate) struct Expressions {
    /// A breakpoint's condition is asked for at each pass, so none is compiled twice.
    compiled: FxHashMap<Expression, Result<FunctionRef, String>>,
    code: FxHashMap<FunctionRef, Arc<hako_mir::Function>>,
}

impl Expressions {
    pub(crate) fn code(&self, function: &FunctionRef) -> Option<Arc<hako_mir::Function>> {
        self.code.get(function).cloned()
    }
}

impl Debuggee {
    /// The function that computes the expression, or the first error in it.
    pub(crate) fn compile(&self, expression: Expression) -> Result<FunctionRef, String> {
        let Expressions { compiled, code } = &mut *self.expressions.borrow_mut();
        if let Some(known) = compiled.get(&expression) {
            return known.clone();
        }
        let db = &mut *self.db.borrow_mut();
        let Expression { text, file, owner, parameters } = &expression;
        let name = format!("__debugger_expression_{}", compiled.len());
        let prefix = owner.as_ref().map(|owner| format!("{owner}.")).unwrap_or_default();
        let kind = if owner.is_some() { FunctionKind::Method } else { FunctionKind::Function };
        let key = FunctionKey::new(kind, owner.clone(), name.as_str().into(), parameters.len() as u32);
        let function = FunctionRef { file: file.path(db).clone(), key };

        let original = file.contents(db).clone();
        let (source, parameters) = (original.shown(), parameters.join(", "));
        // The expression ends its line, in case it ends in a comment.
        let body = if is_assignment(text) { format!("{text}\n") } else { format!("return ({text}\n)") };
        let extended = format!("{source}\nstatic function {prefix}{name}({parameters}) {{ {body} }}\n");
        db.set_contents(*file, Contents::Text(extended));
        let lowered = self.lower(db, *file, &function);
        db.set_contents(*file, original);

        let result = lowered.map(|mir| {
            code.insert(function.clone(), mir);
            function
        });
        compiled.insert(expression, result.clone());
        result
    }

    fn lower(
        &self,
        db: &Database,
        file: File,
        function: &FunctionRef,
    ) -> Result<Arc<hako_mir::Function>, String> {
        if let Some((_, error)) =
            check(db, self.program.sibling(db, file), Severity::Error).into_iter().next()
        {
            return Err(error.message);
        }
        let function =
            DbProgram { db, program: self.program }.find(function).ok_or("this is not an expression")?;
        let body = function.body(db);
        // A parameter is only a copy of the frame's variable.
        match body.routines[RoutineId::main()].params.iter().find(|&&param| body.locals[param].is_assigned) {
            Some(&param) => {
                Err(format!("the debugger cannot assign the variable `{}`", body.local_name(param)))
            }
            None => Ok(merged_mir(db, function).clone()),
        }
    }
}

/// Assigning a field, an element or a global is a statement, but is accepted too.
fn is_assignment(text: &str) -> bool {
    matches!(hako_syntax::parse(text).file().items().next(), Some(Item::Stmt(Stmt::Assign(_))))
}
