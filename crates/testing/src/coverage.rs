//! Which lines ran, and how often.
//!
//! A line counts if a statement starts on it. The database must mark statements, and the runs are on the VM.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use hako_base::program_stack_bytes;
use hako_base::{FunctionKind, MarkId, MarkRole, RoutineId, push_line};
use hako_execute::{Console, Request};
use hako_hir::{File, Module, functions, line_index, load_order};
use hako_loader::RunSummary;
use hako_queries::plan::join_plan;
use hako_queries::{Beginning, Database, DbProgram};
use hako_runtime::{FunctionId, Host, Outcome};
use hako_syntax::TextSize;
use hako_vm::{LoadedProgram, Observer, Suspended};
use rustc_hash::FxHashMap;

/// The counts of any number of runs, in one revision of a database.
#[derive(Default)]
pub struct Coverage {
    loaded: FxHashMap<Module, (Beginning, LoadedProgram)>,
    /// By where each statement starts, so that programs which share a file add up.
    counts: FxHashMap<(File, TextSize), u64>,
}

#[derive(Debug)]
pub struct FileCoverage {
    pub path: Arc<Path>,
    /// For each line where statements start, how often the busiest of them did.
    pub lines: BTreeMap<u32, u64>,
    /// Each function, method and property that has a statement, by its line and name, with its number of calls.
    pub functions: BTreeMap<(u32, String), u64>,
}

#[derive(Default)]
struct Counter(RefCell<FxHashMap<(FunctionId, MarkId), u64>>);

impl Observer for Counter {
    fn at_statement(&self, run: &mut Suspended<'_>, role: MarkRole) -> Outcome<()> {
        if role == MarkRole::Start {
            let call = run.call(run.innermost());
            *self.0.borrow_mut().entry((call.function, call.mark)).or_default() += 1;
        }
        Ok(())
    }
}

impl Coverage {
    /// Runs a program, and adds what it ran to the counts.
    pub fn run(&mut self, db: &Database, request: &Request, console: Console) -> RunSummary {
        let program = DbProgram { db, program: request.program };
        let load = || (Beginning::read(db, request.program), LoadedProgram::default());
        let (beginning, loaded) = self.loaded.entry(request.program).or_insert_with(load);
        let startup = beginning.startup(db, request.entry.as_ref());
        let host = Host { console, stack_bytes: program_stack_bytes(), ..Host::default() };
        let (summary, _) = loaded.launch(&program, host, |launch| {
            let (linker, counter) = (launch.linker(), Counter::default());
            let summary = launch.run_observed(&counter, &startup, &request.args);
            for ((routine, mark), count) in counter.0.into_inner() {
                let function = program.find(&linker.routine(routine).0).expect("it has just run");
                let offset = function.definition(db).offset(db) + join_plan(db, function).marks[mark].offset;
                *self.counts.entry((function.module(db).file(db), offset)).or_default() += count;
            }
            summary
        });
        summary
    }

    /// Every file of the programs that has a statement, whether any ran or not, in the order of their paths.
    pub fn files(&self, db: &Database, programs: &[Module]) -> Vec<FileCoverage> {
        let mut files = BTreeMap::new();
        for &module in programs.iter().flat_map(|&program| load_order(db, program)) {
            files.entry(module.file(db).path(db)).or_insert_with(|| self.file(db, module));
        }
        files.into_values().filter(|file| !file.lines.is_empty()).collect()
    }

    fn file(&self, db: &Database, module: Module) -> FileCoverage {
        let file = module.file(db);
        let mut covered =
            FileCoverage { path: file.path(db).clone(), lines: BTreeMap::new(), functions: BTreeMap::new() };
        for &function in functions(db, module) {
            let (definition, marks) = (function.definition(db), &join_plan(db, function).marks);
            let start = definition.offset(db);
            let line_at = |offset: TextSize| line_index(db, file).line_col(start + offset).line;
            let count_at = |offset: TextSize| self.counts.get(&(file, start + offset)).copied().unwrap_or(0);
            for mark in marks.values() {
                let count = covered.lines.entry(line_at(mark.offset)).or_default();
                *count = count_at(mark.offset).max(*count);
            }
            let key = function.key(db);
            // Each call runs the first statement once.
            if let Some(first) = marks.values().find(|mark| mark.routine == RoutineId::main())
                && matches!(key.kind, FunctionKind::Function | FunctionKind::Method | FunctionKind::Property)
            {
                let line = line_at(definition.name_range(db).start());
                covered.functions.insert((line, key.to_string()), count_at(first.offset));
            }
        }
        covered
    }
}

impl FileCoverage {
    pub fn lines_run(&self) -> usize {
        self.lines.values().filter(|&&count| count > 0).count()
    }

    /// The first and last line of each stretch in which no statement ran.
    pub fn gaps(&self) -> Vec<(u32, u32)> {
        let lines: Vec<_> = self.lines.iter().map(|(&line, &count)| (line, count > 0)).collect();
        let stretches = lines.chunk_by(|(_, first_ran), (_, second_ran)| first_ran == second_ran);
        let unrun = stretches.filter(|stretch| !stretch[0].1);
        unrun.map(|stretch| (stretch[0].0, stretch[stretch.len() - 1].0)).collect()
    }

    /// The file's record in LCOV's trace format. `None` if the format, which has no escapes, cannot hold its path.
    pub fn to_lcov(&self) -> Option<String> {
        let path = self.path.to_str().filter(|path| !path.contains(['\n', '\r']))?;
        let mut record = format!("TN:\nSF:{path}\n");
        for (line, name) in self.functions.keys() {
            push_line!(record, "FN:{line},{name}");
        }
        for ((_, name), calls) in &self.functions {
            push_line!(record, "FNDA:{calls},{name}");
        }
        let called = self.functions.values().filter(|&&calls| calls > 0).count();
        push_line!(record, "FNF:{}\nFNH:{called}", self.functions.len());
        for (line, count) in &self.lines {
            push_line!(record, "DA:{line},{count}");
        }
        push_line!(record, "LF:{}\nLH:{}\nend_of_record", self.lines.len(), self.lines_run());
        Some(record)
    }
}
