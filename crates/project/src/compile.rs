//! Compiles whole programs once, on all cores, and finds the programs among a directory's files.

use std::sync::{Mutex, PoisonError};

use hako_base::blame;
use hako_check::{ProjectTypes, is_silenced};
use hako_hir::{
    Diagnostic, File, Module, Severity, Traced, check, entry_point, functions, imports, load_order,
};
use hako_queries::{Database, merged_mir, parallel_map, workers};
use hako_report::Report;
use rustc_hash::{FxHashMap, FxHashSet};

/// A file with more functions than this is worth sharing between threads.
const FUNCTIONS_PER_TASK: usize = 128;

/// How much a compile is to do.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// The mildest diagnostics to report.
    pub least: Severity,
    /// Whether to lower every function to MIR. A run lowers only those that it calls.
    pub lower: bool,
}

impl Goal {
    /// Whether it takes inferring types.
    pub(crate) fn finds_mistakes(self) -> bool {
        self.least <= Severity::Mistake
    }
}

#[derive(Debug, Default)]
pub struct Compilation {
    /// Each program's files in load order.
    pub modules: Vec<Module>,
    pub functions: usize,
    /// By file and position, each once however many programs share its file.
    pub reports: Vec<Report>,
}

impl Compilation {
    pub fn file_count(&self, db: &Database) -> usize {
        self.modules.iter().map(|module| module.file(db)).collect::<FxHashSet<_>>().len()
    }

    pub fn errors(&self) -> usize {
        self.reports.iter().filter(|report| report.is_error()).count()
    }

    pub fn warnings(&self) -> usize {
        self.reports.len() - self.errors()
    }
}

pub fn compile(db: &Database, programs: &[Module], goal: Goal) -> Compilation {
    let modules = load(db, programs);
    let mut reports = parallel_map(db, &modules, |db, &module| {
        compile_functions(db, module, goal);
        module_reports(db, module, goal).collect::<Vec<_>>()
    });
    if goal.finds_mistakes() {
        let mut types = ProjectTypes::default();
        types.set_modules(db, &modules);
        types.update(db, []);
        reports.extend(types.files_with_new_warnings().map(|file| mistakes(db, &types, file).collect()));
    }
    let functions = modules.iter().map(|&module| functions(db, module).len()).sum();
    let reports = Report::sorted(reports.into_iter().flatten());
    Compilation { modules, functions, reports }
}

/// Resolves every function of the module, or lowers it if that is the goal.
pub(crate) fn compile_functions(db: &Database, module: Module, goal: Goal) {
    let count = functions(db, module).len();
    // A `Function` borrows the database handle that gave it, and each thread has a handle of its own. So a
    // task is a range of indices, and looks its functions up again.
    let tasks: Vec<_> = (0..count)
        .step_by(FUNCTIONS_PER_TASK)
        .map(|start| start..count.min(start + FUNCTIONS_PER_TASK))
        .collect();
    parallel_map(db, &tasks, |db, task| {
        for &function in &functions(db, module)[task.clone()] {
            db.unwind_if_interrupted();
            blame(function.traced(db), || {
                if goal.lower {
                    merged_mir(db, function);
                } else {
                    hako_hir::resolution(db, function);
                }
            });
        }
    });
}

pub(crate) fn module_reports(db: &Database, module: Module, goal: Goal) -> impl Iterator<Item = Report> {
    check(db, module, goal.least).into_iter().filter_map(|(file, diagnostic)| report(db, file, diagnostic))
}

/// What inference has found in the file.
pub(crate) fn mistakes(db: &Database, types: &ProjectTypes, file: File) -> impl Iterator<Item = Report> {
    types.warnings(db, file).iter().filter_map(move |warning| report(db, file, warning.clone()))
}

fn report(db: &Database, file: File, diagnostic: Diagnostic) -> Option<Report> {
    (!is_silenced(db, file, &diagnostic)).then(|| Report::new(db, file, diagnostic))
}

/// Reads and parses every file of the programs. Gives their modules, each program's in load order.
pub(crate) fn load(db: &Database, programs: &[Module]) -> Vec<Module> {
    fn visit<'s>(scope: &rayon::Scope<'s>, db: Database, module: Module, seen: &'s Mutex<FxHashSet<Module>>) {
        if seen.lock().unwrap_or_else(PoisonError::into_inner).insert(module) {
            scope.spawn(move |scope| {
                db.unwind_if_interrupted();
                for next in imported(&db, module) {
                    visit(scope, db.clone(), next, seen);
                }
            });
        }
    }
    // `load_order` follows the imports one file at a time. Visiting them in parallel first leaves it only
    // remembered results to read. A single file is not worth starting the threads for.
    let is_single_file = matches!(programs, &[only] if imports(db, only).is_empty());
    if !is_single_file && let Some(pool) = workers() {
        let seen = Mutex::default();
        pool.in_place_scope(|scope| {
            for &program in programs {
                visit(scope, db.clone(), program, &seen);
            }
        });
    }
    programs.iter().flat_map(|&program| load_order(db, program)).copied().collect()
}

fn imported(db: &Database, module: Module) -> impl Iterator<Item = Module> {
    imports(db, module).iter().filter_map(|import| import.module)
}

/// The programs in a directory that holds `files`: one for each file that no other imports, and one for
/// each cycle of imports that is left over.
pub fn programs_among(db: &Database, files: &[File]) -> Vec<Module> {
    let direct_imports = |db: &Database, &file: &File| {
        let modules = imported(db, Module::program(db, file));
        (file, modules.map(|module| module.file(db)).collect())
    };
    let graph: ImportGraph = parallel_map(db, files, direct_imports).into_iter().collect();
    let importers_last = postorder(graph.clone(), files);

    // Going backwards, a file comes before all that it imports, cycles aside. So a file that no earlier
    // program has reached is the entry of a new one.
    let mut unreached = graph;
    let mut programs = Vec::new();
    for &file in importers_last.iter().rev() {
        let Some(mut pending) = unreached.remove(&file) else { continue };
        programs.push(Module::program(db, file));
        while let Some(next) = pending.pop() {
            if let Some(imports) = unreached.remove(&next) {
                pending.extend(imports);
            }
        }
    }
    programs.reverse();
    programs
}

/// The files that each file imports directly.
type ImportGraph = FxHashMap<File, Vec<File>>;

/// The files in the order in which a depth-first walk finishes with them: each after all that it imports,
/// cycles aside. The walk keeps its own stack, because a chain of imports can be very long.
fn postorder(mut unvisited: ImportGraph, files: &[File]) -> Vec<File> {
    let mut finished = Vec::new();
    for start in files {
        let Some(first) = unvisited.remove_entry(start) else { continue };
        let mut path = vec![first];
        while let Some((file, remaining_imports)) = path.last_mut() {
            let Some(next) = remaining_imports.pop() else {
                finished.push(*file);
                path.pop();
                continue;
            };
            if let Some(entry) = unvisited.remove_entry(&next) {
                path.push(entry);
            }
        }
    }
    finished
}

/// The one to run among a directory's programs: the only one, or the only one with an entry point, or
/// the `main.hako` nearest the top.
pub fn main_program(db: &Database, programs: &[Module]) -> Option<Module> {
    if let &[only] = programs {
        return Some(only);
    }
    let has_entry_point = |&program: &Module| entry_point(db, program).is_some();
    let runnable: Vec<_> = programs.iter().copied().filter(has_entry_point).collect();
    if let [only] = runnable[..] {
        return Some(only);
    }
    let path = |program: &Module| program.file(db).path(db);
    let named_main = programs.iter().copied().filter(|program| path(program).ends_with("main.hako"));
    named_main.min_by_key(|program| path(program).components().count())
}
