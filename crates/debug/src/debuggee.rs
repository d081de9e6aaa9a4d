//! The program that is being debugged: where its statements are, and what the VM's numbers mean in its source.

use std::cell::{Ref, RefCell};
use std::path::Path;
use std::sync::Arc;

use hako_base::program_stack_bytes;
use hako_base::{BoxDecl, EntryPoint, FunctionRef, ItemRef, MarkId, Place, RoutineId, Site, Startup, Text};
use hako_hir::{File, Module, functions, line_index, load_order, parse, uses_weak};
use hako_loader::Linker;
use hako_mir::Program;
use hako_queries::plan::join_plan;
use hako_queries::{Beginning, Database, DbProgram};
use hako_runtime::{Console, FunctionId, Host, Value};
use hako_syntax::{TextSize, Utf16Position, ast};
use hako_vm::{Launch, LoadedProgram, Suspended};

use crate::expression::Expressions;

pub struct Debuggee {
    /// Compiling an expression edits a file for a moment.
    pub(crate) db: RefCell<Database>,
    pub(crate) program: Module,
    /// Fixed at the start, whatever an expression may add.
    uses_weak: bool,
    pub(crate) expressions: RefCell<Expressions>,
}

/// How far a call has got.
pub struct Location {
    pub function: FunctionRef,
    pub routine: RoutineId,
    pub file: File,
    /// Where its statement starts in the file.
    pub statement: TextSize,
    /// That of the operation that it is in, or else of the statement.
    pub position: Utf16Position,
    variables: Vec<Text>,
    catches: Vec<Option<Text>>,
}

/// A place where a run can stop.
pub(crate) struct Statement {
    pub(crate) position: Utf16Position,
    pub(crate) mark: (FunctionId, MarkId),
}

impl Debuggee {
    /// The database must mark variables, and the program must have no errors.
    pub fn new(db: Database, program: Module) -> Debuggee {
        let uses_weak = uses_weak(&db, program);
        Debuggee { db: RefCell::new(db), program, uses_weak, expressions: RefCell::default() }
    }

    pub(crate) fn db(&self) -> Ref<'_, Database> {
        self.db.borrow()
    }

    /// Prepares a run, from `entry` or else from the program's own entry point, and gives it to `start`.
    pub fn launch<R>(
        &self,
        entry: Option<&EntryPoint>,
        console: Console,
        start: impl FnOnce(Launch<'_>, &Startup) -> R,
    ) -> R {
        let startup = Beginning::read(&*self.db(), self.program).startup(&*self.db(), entry);
        let host = Host { console, stack_bytes: program_stack_bytes(), ..Host::default() };
        LoadedProgram::default().launch(self, host, |launch| start(launch, &startup)).0
    }

    /// `None` for a call of code that was typed as an expression, and so is in no file.
    pub fn locate(&self, run: &Suspended<'_>, index: usize) -> Option<Location> {
        let (db, call) = (&*self.db(), run.call(index));
        let (reference, routine) = run.linker.routine(call.function);
        let function = DbProgram { db, program: self.program }.find(&reference)?;
        let (file, mark) = (function.module(db).file(db), &join_plan(db, function).marks[call.mark]);
        let statement = function.definition(db).offset(db) + mark.offset;
        let offset = call.operation.map_or(statement, |site| function.site_range(db, site).start());
        Some(Location {
            function: reference,
            routine,
            file,
            statement,
            position: line_index(db, file).utf16_position(offset),
            variables: mark.variables.clone(),
            catches: mark.catches.clone(),
        })
    }

    /// The variables that are in scope in a call, in the order of their declarations.
    pub fn variables(&self, run: &Suspended<'_>, index: usize) -> Vec<(Text, Value)> {
        let names = self.locate(run, index).map(|location| location.variables).unwrap_or_default();
        names.into_iter().zip(run.variables(index)).collect()
    }

    pub(crate) fn globals(&self, file: File) -> Vec<ItemRef> {
        let db = &*self.db();
        let global = |item| match item {
            ast::Item::Global(global) => {
                Some(ItemRef { file: file.path(db).clone(), name: global.name()?.text().into() })
            }
            _ => None,
        };
        parse(db, file).file().items().filter_map(global).collect()
    }

    /// The program's file at a path, which need not be canonical.
    pub(crate) fn file_at(&self, path: &Path) -> Option<File> {
        let (db, path) = (&*self.db(), path.canonicalize().ok()?);
        let mut files = load_order(db, self.program).iter().map(|module| module.file(db));
        files.find(|file| **file.path(db) == *path)
    }

    /// In the order of the text.
    pub(crate) fn statements(&self, linker: &Linker<'_>, file: File) -> Vec<Statement> {
        let db = &*self.db();
        let mut statements = Vec::new();
        for &function in functions(db, self.program.sibling(db, file)) {
            let (reference, start) = (function.reference(db), function.definition(db).offset(db));
            for (id, mark) in join_plan(db, function).marks.iter().filter(|(_, mark)| mark.is_statement) {
                let position = line_index(db, file).utf16_position(start + mark.offset);
                statements
                    .push(Statement { position, mark: (linker.function_id(&reference, mark.routine), id) });
            }
        }
        statements.sort_by_key(|statement| (statement.position.line, statement.position.column));
        statements
    }
}

impl Location {
    /// As a trace names the call.
    pub(crate) fn name(&self) -> String {
        let closure = if self.routine == RoutineId::main() { "" } else { "a closure in " };
        format!("{closure}{}", self.function.key.plain_name())
    }

    /// Whether the call would catch an error of this kind.
    pub(crate) fn catches(&self, kind: &str) -> bool {
        self.catches.iter().any(|caught| caught.as_deref().is_none_or(|caught| caught == kind))
    }
}

impl Program for Debuggee {
    fn function(&self, function: &FunctionRef) -> Arc<hako_mir::Function> {
        let typed = self.expressions.borrow().code(function);
        typed.unwrap_or_else(|| DbProgram { db: &*self.db(), program: self.program }.function(function))
    }

    fn box_decl(&self, item: &ItemRef) -> Arc<BoxDecl> {
        DbProgram { db: &*self.db(), program: self.program }.box_decl(item)
    }

    fn place(&self, function: &FunctionRef, site: Site) -> Option<Place> {
        DbProgram { db: &*self.db(), program: self.program }.place(function, site)
    }

    fn uses_weak(&self) -> bool {
        self.uses_weak
    }
}
