//! Evaluating inputs one after another, in one runtime.
//!
//! Each input is a file of its own, and all of them belong to one program, whose entry file is empty. The
//! [`Scope`] records what each name stands for. When a name is redefined, salsa lowers again whatever used it,
//! and the VM links that anew. Nothing here looks at all the earlier inputs, so an input costs the same however
//! many came before it.

mod input;
mod scope;
mod typed_files;

use std::cell::{Ref, RefCell};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hako_base::program_stack_bytes;
use hako_base::{BoxDecl, FunctionRef, ItemRef, Place, Site, Startup, StartupStep, Text};
use hako_hir::{Contents, Db as _, File, FileSystem, Module, PathKind, Severity, parse, startup_steps};
use hako_loader::EarlyEnd;
use hako_mir::Program;
use hako_project::{Goal, compile};
use hako_queries::{Database, DbProgram, Options};
use hako_report::Report;
use hako_runtime::{Console, Host};
use hako_vm::InteractiveVm;
use rustc_hash::FxHashSet;
use salsa::Setter;

use self::input::Input;
pub use self::input::is_unfinished;
use self::scope::Scope;
use self::typed_files::TypedFiles;

/// A prompt, with all that its inputs have declared and computed.
pub struct Repl<'r> {
    program: &'r Inputs,
    files: Arc<TypedFiles>,
    vm: InteractiveVm<'r>,
    interrupt: Arc<AtomicBool>,
    scope: Scope,
    /// The files whose start-up code has had its one turn.
    started: FxHashSet<File>,
    input_count: usize,
    /// The last input's file, if nothing can refer to it any more. The next input takes it over, so that inputs
    /// which leave no code behind take no memory in the database.
    spare_file: Option<File>,
}

/// What came of one input.
pub enum Evaluation {
    /// It did not compile, and nothing has changed.
    Refused,
    /// It ran to its end. Holds the value to show, if there is one.
    Finished(Option<String>),
    /// It ended early, by an error, an interrupt or `exit`.
    Stopped { stop: EarlyEnd, status: u8 },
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
    let program = Inputs { entry: db.program(&files.entry_path()), db: RefCell::new(db) };
    let interrupt = console.interrupt.clone();
    let host = Host { console, stack_bytes: program_stack_bytes(), ..Host::default() };
    hako_vm::with_interactive_vm(&program, host, |vm| {
        work(&mut Repl {
            program: &program,
            files,
            vm,
            interrupt,
            scope: Scope::default(),
            started: FxHashSet::default(),
            input_count: 0,
            spare_file: None,
        })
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
        let file = self.file_for(text);
        let module = entry.sibling(&*db.borrow(), file);
        let input = Input::new(parse(&*db.borrow(), file));
        if input.has_imports {
            self.look_at_disk_again();
        }

        let changes = self.scope.declare(&mut db.borrow_mut(), module, &input);
        let mut compiled = compile(&db.borrow(), &[module], Goal { least: Severity::Warning, lower: false });
        // A warning about a statement would be repeated at once by the error that it foretells.
        let shows_warnings = input.has_declarations || input.has_imports;
        compiled.reports.retain(|report| report.is_error() || report.file == file && shows_warnings);
        show(&db.borrow(), &compiled.reports);
        if compiled.errors() > 0 {
            self.scope.undo(&mut db.borrow_mut(), changes);
            self.spare_file = Some(file);
            return Evaluation::Refused;
        }

        let startup = self.startup(module, &compiled.modules);
        self.vm.relink();
        let outcome = self.vm.evaluate(&startup, input.may_return);
        self.spare_file = (!input.may_outlive_its_run).then_some(file);
        let Some(stop) = outcome.stop else {
            let shown = outcome.result.filter(|text| !(input.ends_in_call && text == "null"));
            return Evaluation::Finished(shown);
        };
        self.withdraw_unassigned(changes.hiding_variables);
        Evaluation::Stopped { stop, status: outcome.status }
    }

    /// A file that holds the next input.
    fn file_for(&mut self, text: &str) -> File {
        let db = &mut *self.program.db.borrow_mut();
        self.input_count += 1;
        let path = self.files.input_path(self.input_count);
        let contents = Contents::Text(text.to_owned());
        if let Some(spare) = self.spare_file.take() {
            self.started.remove(&spare);
            spare.reuse_for(db, &path, contents);
            return spare;
        }
        let file = db.file(&path);
        db.set_contents(file, contents);
        file
    }

    /// After an input has failed, takes back those of its variables that got no value. Otherwise
    /// `local f = 1 / 0` would hide the function `f` for good.
    fn withdraw_unassigned(&mut self, variables: Vec<Text>) {
        let file: Arc<Path> = self.files.entry_path().into();
        for name in variables {
            if self.vm.is_null(&ItemRef { file: file.clone(), name: name.clone() }) {
                Scope::withdraw_variable(&mut self.program.db.borrow_mut(), &name);
            }
        }
    }

    /// The start-up steps of the input, and of the files that it is the first to import.
    fn startup(&mut self, input: Module, with_imports: &[Module]) -> Startup {
        let db = &*self.program.db.borrow();
        let is_due = |step: &&StartupStep| {
            let (StartupStep::InitialiseShared(ItemRef { file, .. })
            | StartupStep::TopLevel(FunctionRef { file, .. })) = step;
            !self.started.contains(&db.file(file))
        };
        let steps = startup_steps(db, input).iter().filter(is_due).cloned().collect();
        self.started.extend(with_imports.iter().map(|module| module.file(db)));
        Startup { steps, plugins: hako_hir::plugins(db, input).clone(), ..Startup::default() }
    }

    /// An import that failed can be mended and tried again. A file that has run stays as it was.
    fn look_at_disk_again(&self) {
        let db = &mut *self.program.db.borrow_mut();
        for (path, probe) in db.sources().known_probes() {
            match probe.kind(db) {
                PathKind::Missing => _ = probe.set_kind(db).to(self.files.kind(&path)),
                PathKind::File(canonical) => {
                    let file = db.file(canonical);
                    if !self.started.contains(&file) {
                        db.set_contents(file, self.files.read(file.path(db)));
                    }
                }
                PathKind::Directory => {}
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

    fn place(&self, function: &FunctionRef, site: Site) -> Option<Place> {
        DbProgram { db: &*self.db.borrow(), program: self.entry }.place(function, site)
    }

    /// A later input may use `weak`, even if none has so far.
    fn uses_weak(&self) -> bool {
        true
    }
}
