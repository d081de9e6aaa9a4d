//! Compiling whole programs, in parallel.

use std::sync::{Mutex, PoisonError};

use hako_base::blame;
use hako_hir::{File, Module, Severity, Traced, check, entry_point, functions, imports, load_order};
use hako_queries::{Database, merged_mir, parallel_map, workers};
use hako_report::Report;
use rustc_hash::{FxHashMap, FxHashSet};

/// A file with more functions than this is worth sharing between threads.
const FUNCTIONS_PER_TASK: usize = 128;

#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// The mildest diagnostics to report.
    pub least: Severity,
    /// Whether to lower every function to MIR. A run lowers only those that it calls.
    pub lower: bool,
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
    let reports = parallel_map(db, &modules, |db, &module| {
        compile_functions(db, module, goal);
        module_reports(db, module, goal).collect::<Vec<_>>()
    });
    let functions = modules.iter().map(|&module| functions(db, module).len()).sum();
    let reports = Report::sorted(reports.into_iter().flatten());
    Compilation { modules, functions, reports }
}

/// Resolves every function of the module, or lowers it if that is the goal.
pub(crate) fn compile_functions(db: &Database, module: Module, goal: Goal) {
    let count = functions(db, module).len();
    // Tracked structs cannot move to another handle, so each task looks its functions up again.
    let tasks: Vec<_> = (0..count)
        .step_by(FUNCTIONS_PER_TASK)
        .map(|start| start..count.min(start + FUNCTIONS_PER_TASK))
        .collect();
    parallel_map(db, &tasks, |db, task| {
        for &function in &functions(db, module)[task.clone()] {
            db.unwind_if_interrupted();
            blame(function.traced(db), || match goal.lower {
                true => _ = merged_mir(db, function),
                false => _ = hako_hir::resolution(db, function),
            });
        }
    });
}

pub(crate) fn module_reports(db: &Database, module: Module, goal: Goal) -> impl Iterator<Item = Report> {
    check(db, module, goal.least).into_iter().map(|(file, diagnostic)| Report::new(db, file, diagnostic))
}

/// Reads and parses every file of the programs. Gives their modules, each program's in load order.
pub(crate) fn load(db: &Database, programs: &[Module]) -> Vec<Module> {
    fn visit<'s>(scope: &rayon::Scope<'s>, db: Database, module: Module, seen: &'s Mutex<FxHashSet<Module>>) {
        if seen.lock().unwrap_or_else(PoisonError::into_inner).insert(module) {
            scope.spawn(move |scope| {
                db.unwind_if_interrupted();
                imported(&db, module).for_each(|next| visit(scope, db.clone(), next, seen))
            });
        }
    }
    if !matches!(programs, &[only] if imports(db, only).is_empty())
        && let Some(pool) = workers()
    {
        let seen = Mutex::default();
        pool.in_place_scope(|scope| {
            programs.iter().for_each(|&program| visit(scope, db.clone(), program, &seen))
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
        (file, imported(db, Module::program(db, file)).map(|it| it.file(db)).collect())
    };
    let mut unvisited: FxHashMap<File, Vec<File>> =
        parallel_map(db, files, direct_imports).into_iter().collect();
    let graph = unvisited.clone();

    // A depth-first walk finishes with a file only after all that it imports, cycles aside.
    let mut finished = Vec::new();
    for &start in files {
        let mut path = Vec::from_iter(unvisited.remove_entry(&start));
        while let Some((_, remaining)) = path.last_mut() {
            match remaining.pop() {
                Some(next) => path.extend(unvisited.remove_entry(&next)),
                None => finished.extend(path.pop().map(|(file, _)| file)),
            }
        }
    }

    let mut unreached = graph;
    let mut programs = Vec::new();
    for &file in finished.iter().rev() {
        let Some(mut pending) = unreached.remove(&file) else { continue };
        programs.push(Module::program(db, file));
        while let Some(next) = pending.pop() {
            pending.extend(unreached.remove(&next).into_iter().flatten());
        }
    }
    programs.reverse();
    programs
}

/// The one to run among a directory's programs: the only one, or the only one with an entry point, or
/// the `main.hako` nearest the top.
pub fn main_program(db: &Database, programs: &[Module]) -> Option<Module> {
    let only = |programs: &[Module]| if let &[only] = programs { Some(only) } else { None };
    let path = |program: &Module| program.file(db).path(db);
    let all = programs.iter().copied();
    only(programs)
        .or_else(|| only(&all.clone().filter(|&it| entry_point(db, it).is_some()).collect::<Vec<_>>()))
        .or_else(|| {
            all.filter(|it| path(it).ends_with("main.hako")).min_by_key(|it| path(it).components().count())
        })
}
