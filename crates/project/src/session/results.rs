//! What a session keeps of each file's last compile.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use hako_base::Text;
use hako_hir::{BoxCall, File, Module, Outline, box_calls, functions, outline};
use hako_queries::{Database, Db, parallel_map};
use hako_report::Report;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Goal;
use crate::compile::{compile_functions, module_reports};

/// By the file that declares them.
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
    inherits: bool,
    modules: Vec<(Module, Summary)>,
    functions: usize,
    /// Its key among the reports, if it has any.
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
    /// Differs whenever a body or resolution of the module does. The MIR is made from those alone, and
    /// they are few of a function's memos, so this is the cheap way to learn that the MIR still holds.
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
) -> CompiledFile {
    let stamps: FxHashMap<_, _> =
        earlier.into_iter().flat_map(|it| &it.modules).map(|(module, it)| (module, it.stamp)).collect();
    let compiled = parallel_map(db, modules, |db, &module| {
        if stamps.get(&module).is_none_or(|&stamp| stamp != module_summary(db, module).stamp) {
            compile_functions(db, module, goal);
        }
        ((module, module_summary(db, module).clone()), module_reports(db, module, goal).collect::<Vec<_>>())
    });
    let (modules, reports): (Vec<_>, Vec<_>) = compiled.into_iter().unzip();
    let (reports, manifest_reports): (Vec<_>, _) =
        reports.into_iter().flatten().partition(|it| it.file == file);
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
            for report in old.shown_path.and_then(|path| self.reports.remove(&path)).unwrap_or_default() {
                *self.totals.count_for(&report) -= 1;
            }
        }
        self.add_reports(reports);
    }

    /// All are of one file.
    fn add_reports(&mut self, reports: Vec<Report>) {
        reports.iter().for_each(|report| *self.totals.count_for(report) += 1);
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
            // A hint may suggest a method that the call does not name.
            let has_hints = result.shown_path.is_some();
            let is_affected = |call: &BoxCall| match &call.method {
                _ if self.of(call.file).is_some_and(|it| it.inherits) => {
                    has_hints || call.method.as_ref().is_none_or(|name| all_changed.contains(name))
                }
                Some(name) if !has_hints => changed.get(&call.file).is_some_and(|it| it.contains(name)),
                _ => changed.contains_key(&call.file),
            };
            result.inherits || result.modules.iter().flat_map(|(_, it)| &*it.calls).any(is_affected)
        });
        files.map(|(&file, _)| file)
    }

    pub(super) fn reports(&self) -> impl Iterator<Item = &Report> + Clone {
        self.reports.values().flatten()
    }

    pub(super) fn totals(&self) -> Totals {
        Totals { files: self.files.len(), ..self.totals }
    }
}

impl Totals {
    fn count_for(&mut self, report: &Report) -> &mut usize {
        if report.is_error() { &mut self.errors } else { &mut self.warnings }
    }
}
