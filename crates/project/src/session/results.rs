//! What a session keeps of each file's last compile.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use hako_base::Text;
use hako_check::ProjectTypes;
use hako_hir::{BoxCall, File, Module, Outline, box_calls, functions, outline};
use hako_queries::{Database, Db, parallel_map};
use hako_report::Report;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Goal;
use crate::compile::{compile_functions, mistakes, module_reports};

/// The names of the methods that a save added, removed or redeclared, by the file that declares them.
pub(super) type ChangedMethods = FxHashMap<File, FxHashSet<Text>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub files: usize,
    /// A function counts once for each program that it is part of.
    pub functions: usize,
    pub errors: usize,
    pub warnings: usize,
}

#[derive(Default)]
pub(super) struct Results {
    files: FxHashMap<File, FileResult>,
    /// By the path that is shown. Only files that have some are here.
    reports: BTreeMap<String, Vec<Report>>,
    totals: Totals,
}

pub(super) struct FileResult {
    pub(super) outline: Arc<Outline>,
    /// Whether a box of the file has a parent.
    inherits: bool,
    modules: Vec<(Module, Summary)>,
    functions: usize,
    /// The file's key in `Results::reports`, if it has any reports.
    shown_path: Option<String>,
}

pub(super) struct CompiledFile {
    file: File,
    result: FileResult,
    reports: Vec<Report>,
    manifest_reports: Vec<Report>,
}

#[derive(Clone, PartialEq, Eq)]
struct Summary {
    /// A number that is new each time `module_summary` executes, which it does whenever a body or resolution
    /// of the module has changed. The MIR is made from those alone, so an equal stamp shows that it still
    /// holds. That is much cheaper than having salsa visit all the memos between the bodies and the MIR.
    stamp: u64,
    calls: Arc<[BoxCall]>,
}

#[salsa::tracked]
fn module_summary(db: &dyn Db, module: Module) -> Summary {
    static NEXT_STAMP: AtomicU64 = AtomicU64::new(0);
    // Finding the calls reads every body and resolution.
    Summary { calls: box_calls(db, module).collect(), stamp: NEXT_STAMP.fetch_add(1, Ordering::Relaxed) }
}

/// Compiles the file as part of each of its programs. `earlier` is its result for the same text, if any.
pub(super) fn compile_file(
    db: &Database,
    file: File,
    modules: &[Module],
    earlier: Option<&FileResult>,
    goal: Goal,
    types: &ProjectTypes,
) -> CompiledFile {
    let mut earlier_stamps = FxHashMap::default();
    if let Some(earlier) = earlier {
        for (module, summary) in &earlier.modules {
            earlier_stamps.insert(*module, summary.stamp);
        }
    }
    let compiled = parallel_map(db, modules, |db, &module| {
        let is_unchanged =
            earlier_stamps.get(&module).is_some_and(|&stamp| stamp == module_summary(db, module).stamp);
        if !is_unchanged {
            compile_functions(db, module, goal);
        }
        let summary = module_summary(db, module).clone();
        let reports: Vec<_> = module_reports(db, module, goal).collect();
        ((module, summary), reports)
    });
    let (modules, reports): (Vec<_>, Vec<_>) = compiled.into_iter().unzip();
    let (reports, manifest_reports): (Vec<_>, _) = reports
        .into_iter()
        .flatten()
        .chain(mistakes(db, types, file))
        .partition(|report| report.file == file);
    let result = FileResult {
        outline: outline(db, file).clone(),
        inherits: outline(db, file).inherits(),
        functions: modules.iter().map(|&(module, _)| functions(db, module).len()).sum(),
        modules,
        shown_path: reports.first().map(|report| report.path.clone()),
    };
    CompiledFile { file, result, reports: Report::sorted(reports), manifest_reports }
}

impl FileResult {
    /// Whether a body or the meaning of a name has changed since, in any of the file's modules.
    pub(super) fn has_other_code(&self, db: &Database, modules: &[Module]) -> bool {
        !self.modules().eq(modules.iter().copied())
            || self.modules.iter().any(|(module, summary)| summary.stamp != module_summary(db, *module).stamp)
    }

    pub(super) fn modules(&self) -> impl Iterator<Item = Module> {
        self.modules.iter().map(|&(module, _)| module)
    }
}

impl Results {
    pub(super) fn from_files(files: Vec<CompiledFile>) -> Results {
        let mut results = Results::default();
        results.files.reserve(files.len());
        let mut in_manifests = Vec::new();
        for mut file in files {
            in_manifests.append(&mut file.manifest_reports);
            results.replace(file);
        }
        for reports in Report::sorted(in_manifests).chunk_by(|a, b| a.file == b.file) {
            results.add_reports(reports.to_vec());
        }
        results
    }

    /// Leaves the manifests' reports as they are: an edit that changes no outline cannot affect them.
    pub(super) fn replace(&mut self, CompiledFile { file, result, reports, .. }: CompiledFile) {
        self.totals.functions += result.functions;
        if let Some(old) = self.files.insert(file, result) {
            self.totals.functions -= old.functions;
            let old_reports = old.shown_path.and_then(|path| self.reports.remove(&path));
            for report in old_reports.unwrap_or_default() {
                *self.totals.count_for(&report) -= 1;
            }
        }
        self.add_reports(reports);
    }

    /// The reports must all be of one file.
    fn add_reports(&mut self, reports: Vec<Report>) {
        for report in &reports {
            *self.totals.count_for(report) += 1;
        }
        if let Some(first) = reports.first() {
            self.reports.entry(first.path.clone()).or_default().extend(reports);
        }
    }

    pub(super) fn of(&self, file: File) -> Option<&FileResult> {
        self.files.get(&file)
    }

    /// The files, other than those that declare them, whose results may depend on these methods.
    pub(super) fn seeing(&self, changed: &ChangedMethods) -> impl Iterator<Item = File> {
        let all_changed: FxHashSet<&Text> = changed.values().flatten().collect();
        let files = self.files.iter().filter(move |(_, result)| {
            // A file's reports may have a "did you mean" hint, which can name any method of the box. So for a
            // file with reports, it matters whether a box changed at all, and not only in the method called.
            let may_have_hints = result.shown_path.is_some();
            let is_affected = |call: &BoxCall| {
                let method_that_matters = if may_have_hints { None } else { call.method.as_ref() };
                // A box with a parent can have its methods from any file.
                let may_inherit = self.of(call.file).is_some_and(|callee| callee.inherits);
                match method_that_matters {
                    Some(name) if may_inherit => all_changed.contains(name),
                    Some(name) => changed.get(&call.file).is_some_and(|names| names.contains(name)),
                    None => may_inherit || changed.contains_key(&call.file),
                }
            };
            let mut calls = result.modules.iter().flat_map(|(_, summary)| summary.calls.iter());
            result.inherits || calls.any(is_affected)
        });
        files.map(|(&file, _)| file)
    }

    /// The files whose results may depend on declarations of these names. `None` if that may be any, or if they are
    /// so many that asking about all is faster.
    pub(super) fn spelling(&self, db: &Database, names: &[Text]) -> Option<Vec<File>> {
        const MOST_NAMES: usize = 16;
        const FEW_FILES: usize = 8;
        if names.len() > MOST_NAMES {
            return None;
        }
        let mut found = Vec::new();
        for (&file, result) in &self.files {
            let text = file.contents(db).shown();
            // A report's hint can name any declaration.
            let mut is_reached = result.shown_path.is_some();
            for name in names.iter().filter(|name| !name.is_empty() && has_word(text, name)) {
                if outline(db, file).builds_on(name) {
                    return None;
                }
                is_reached = true;
            }
            found.extend(is_reached.then_some(file));
        }
        (found.len() <= FEW_FILES.max(self.files.len() / FEW_FILES)).then_some(found)
    }

    pub(super) fn reports(&self) -> impl Iterator<Item = &Report> + Clone {
        self.reports.values().flatten()
    }

    pub(super) fn totals(&self) -> Totals {
        Totals { files: self.files.len(), ..self.totals }
    }
}

/// Whether `word` occurs other than inside a longer name. It may err towards yes.
fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic() || c == '_';
    memchr::memmem::find_iter(text.as_bytes(), word).any(|start| {
        !text[..start].ends_with(is_letter) && !text[start + word.len()..].starts_with(is_letter)
    })
}

impl Totals {
    fn count_for(&mut self, report: &Report) -> &mut usize {
        if report.is_error() { &mut self.errors } else { &mut self.warnings }
    }
}
