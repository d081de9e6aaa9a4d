//! Evaluating inputs one after another, in one runtime.
//!
//! Each input is a file of its own, which never changes. They share an entry file, the `Scope`, that
//! imports them and declares their variables, and their names are looked up there. So a redefinition is an
//! edit of that file: salsa lowers again whatever used the name, and the VM links it anew.

mod input;
mod scope;
mod typed_files;

use std::cell::{Ref, RefCell};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hako_base::{BoxDecl, FunctionRef, ItemRef, Startup, StartupStep, Text};
use hako_execute::Console;
use hako_hir::{Contents, Db as _, File, FileSystem, Module, Severity, is_declared, parse, startup_steps};
use hako_loader::EarlyEnd;
use hako_mir::Program;
use hako_project::{Goal, compile};
use hako_queries::{Database, DbProgram, Options, program_stack_bytes};
use hako_report::Report;
use hako_runtime::Host;
use hako_vm::InteractiveVm;
use rustc_hash::FxHashSet;
use salsa::Setter;

use self::input::Input;
pub use self::input::is_unfinished;
use self::scope::Scope;
use self::typed_files::TypedFiles;

pub struct Repl<'r> {
    program: &'r Inputs,
    files: Arc<TypedFiles>,
    vm: InteractiveVm<'r>,
    interrupt: Arc<AtomicBool>,
    scope: Scope,
    /// The files whose start-up code has had its one turn.
    started: FxHashSet<File>,
}

pub enum Evaluation {
    /// It did not compile, and nothing has changed.
    Refused,
    /// With the value to show, if there is one.
    Finished(Option<String>),
    Stopped {
        stop: EarlyEnd,
        status: u8,
    },
}

/// Gives `work` a prompt whose imports come from `disk`.
pub fn with_repl<R: 'static>(
    disk: impl FileSystem + 'static,
    options: Options,
    console: Console,
    work: impl FnOnce(&mut Repl<'_>) -> R,
) -> R {
    let files = Arc::new(TypedFiles::new(Box::new(disk)));
    let db = Database::new(files.clone(), options);
    let program = Inputs { entry: db.program(&files.scope_path()), db: RefCell::new(db) };
    let Console { stdout, stderr, stdin, buffer, line_buffered, interrupt } = console;
    let stack_bytes = program_stack_bytes();
    let host =
        Host { stdout, stderr, stdin, buffer, line_buffered, interrupt: interrupt.clone(), stack_bytes };
    hako_vm::with_interactive_vm(&program, host, |vm| {
        let (scope, started) = Default::default();
        work(&mut Repl { program: &program, files, vm, interrupt, scope, started })
    })
}

impl Repl<'_> {
    /// The database and the program in it, for rendering reports and errors.
    pub fn program(&self) -> (Ref<'_, Database>, Module) {
        (self.program.db.borrow(), self.program.entry)
    }

    /// Calls `show` with the errors and warnings before anything runs.
    pub fn evaluate(&mut self, text: &str, show: impl FnOnce(&Database, &[Report])) -> Evaluation {
        self.interrupt.store(false, Ordering::Relaxed);
        hako_runtime::recover_heap();
        let Inputs { db, entry } = self.program;
        let path = self.files.add(text);
        let file = db.borrow().file(&path);
        let module = entry.sibling(&*db.borrow(), file);
        let input = Input::new(parse(&*db.borrow(), file));
        if !input.imports.is_empty() {
            self.look_at_disk_again();
        }

        let before = input.adds_names(&self.scope).then(|| self.scope.clone());
        let hiding = if before.is_some() { self.declare(&input, &path) } else { Vec::new() };
        let mut compiled = compile(&db.borrow(), &[module], Goal { least: Severity::Warning, lower: false });
        // A warning about a statement would be repeated at once by the error that it foretells.
        let has_declarations = !input.declarations.is_empty() || !input.imports.is_empty();
        compiled.reports.retain(|report| report.is_error() || report.file == file && has_declarations);
        show(&db.borrow(), &compiled.reports);
        if compiled.errors() > 0 {
            if let Some(before) = before {
                self.scope = before;
                self.publish_scope();
            }
            return Evaluation::Refused;
        }

        let startup = self.startup(module, &compiled.modules);
        let outcome = self.vm.evaluate(&startup, input.may_return);
        let Some(stop) = outcome.stop else {
            return Evaluation::Finished(
                outcome.result.filter(|text| !(input.ends_in_call && text == "null")),
            );
        };
        self.withdraw_unassigned(hiding);
        Evaluation::Stopped { stop, status: outcome.status }
    }

    /// Gives the new variables that hide something else.
    fn declare(&mut self, input: &Input, path: &Path) -> Vec<Text> {
        self.scope.import(input, path);
        self.publish_scope();
        let is_taken = |name: &&Text| is_declared(&*self.program.db.borrow(), self.program.entry, name);
        let is_new = |name: &&Text| !self.scope.variables.contains(*name);
        let hiding = input.variables.iter().filter(is_new).filter(is_taken).cloned().collect();
        self.scope.variables.extend(input.assigned.iter().filter(|name| !is_taken(name)).cloned());
        self.scope.variables.extend(input.variables.iter().cloned());
        self.publish_scope();
        hiding
    }

    /// `local f = 1 / 0` must not cost the function `f`.
    fn withdraw_unassigned(&mut self, variables: Vec<Text>) {
        let file: Arc<Path> = self.files.scope_path().into();
        for name in variables {
            if self.vm.is_null(&ItemRef { file: file.clone(), name: name.clone() }) {
                self.scope.variables.remove(&name);
                self.publish_scope();
            }
        }
    }

    fn publish_scope(&mut self) {
        let file = self.program.entry.file(&*self.program.db.borrow());
        let has_changed =
            self.program.db.borrow_mut().set_contents(file, Contents::Text(self.scope.source()));
        if has_changed {
            self.vm.relink();
        }
    }

    /// The steps of the input, and of the files that it is the first to import.
    fn startup(&mut self, input: Module, with_imports: &[Module]) -> Startup {
        let db = &*self.program.db.borrow();
        let is_due = |step: &&StartupStep| {
            let (StartupStep::InitialiseShared(ItemRef { file, .. })
            | StartupStep::TopLevel(FunctionRef { file, .. })) = step;
            !self.started.contains(&db.file(file))
        };
        let steps = startup_steps(db, input).iter().filter(is_due).cloned().collect();
        self.started.extend(with_imports.iter().map(|module| module.file(db)));
        Startup { steps, entry: None }
    }

    /// An import that failed can be mended and tried again. A file that has run stays as it was.
    fn look_at_disk_again(&self) {
        let db = &mut *self.program.db.borrow_mut();
        for file in db.sources().known_files() {
            if !self.started.contains(&file) && file != self.program.entry.file(db) {
                db.set_contents(file, self.files.read(file.path(db)));
            }
        }
        for (path, probe) in db.sources().known_probes() {
            if *probe.kind(db) == hako_hir::PathKind::Missing {
                probe.set_kind(db).to(self.files.kind(&path));
            }
        }
    }
}

/// The program, in a database that changes between the VM's requests.
struct Inputs {
    db: RefCell<Database>,
    entry: Module,
}

impl Program for Inputs {
    fn function(&self, function: &FunctionRef) -> Arc<hako_mir::Function> {
        DbProgram { db: &*self.db.borrow(), program: self.entry }.function(function)
    }

    fn box_decl(&self, item: &ItemRef) -> Arc<BoxDecl> {
        DbProgram { db: &*self.db.borrow(), program: self.entry }.box_decl(item)
    }

    /// A later input may.
    fn uses_weak(&self) -> bool {
        true
    }
}
