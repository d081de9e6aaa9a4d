//! Keeps each file's declarations, types and warnings, and repeats the steps that an edit affects.
//!
//! # Why these are not queries
//!
//! A file's types depend on those of its imports, and so on all the code below it. Before salsa reused them, it
//! would visit the memos of all that code, which takes as long as a hundred edits should. So the results are kept
//! here, each with [the names that it asked about](crate::view), and a change is pushed to those who asked.
//!
//! # Why the order of edits does not matter
//!
//! Each file has a *level*, which is above those of the files that it imports, cycles aside. It sees the
//! declarations of every file, but the types only of those on lower levels. So there is one solution, and a file is
//! always solved afresh. The files of one level are solved in parallel.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use hako_base::Text;
use hako_hir::{Diagnostic, File, Module, imports};
use hako_infer::FileTypes;
use hako_queries::{Database, parallel_map};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::checks::{Checked, check_file};
use crate::declarations::{Declarations, has_missing_imports};
use crate::solving::solve;
use crate::summary::Summary;
use crate::view::{Asked, View};
use crate::words::Vocabulary;

/// Call [`set_modules`](Self::set_modules), then [`update`](Self::update). Both can be repeated after edits, and
/// after an interrupt has stopped an update.
#[derive(Default)]
pub struct ProjectTypes {
    pub(crate) files: FxHashMap<Arc<Path>, FileState>,
    pub(crate) vocabulary: Vocabulary,
    to_read: FxHashSet<Arc<Path>>,
    /// By level.
    to_solve: BTreeMap<u32, FxHashSet<Arc<Path>>>,
    /// The files that call a function which does something else with a parameter now.
    to_judge: FxHashSet<Arc<Path>>,
    to_check: FxHashSet<Arc<Path>>,
    /// The files that have been read since the last [`settle`](Self::settle).
    unsettled: FxHashSet<Arc<Path>>,
    /// Those whose warnings have changed since then.
    with_new_warnings: FxHashSet<File>,
    has_solved_any: bool,
}

pub(crate) struct FileState {
    /// A file that is part of several programs is checked only in the first.
    pub(crate) module: Module,
    pub(crate) level: u32,
    pub(crate) declarations: Declarations,
    pub(crate) types: FileTypes,
    warnings: Vec<Diagnostic>,
    /// What the last check gave as faultless. A function leaves it when its types change, and all do when the file's
    /// declarations change, or an answer from another file.
    faultless: Vec<Option<Arc<Summary>>>,
    /// `None` until the step has been done once.
    asked_to_solve: Option<Asked>,
    asked_to_check: Option<Asked>,
}

impl FileState {
    /// Whether checking the function at this position again would find nothing.
    pub(crate) fn is_known_faultless(&self, index: usize) -> bool {
        matches!(self.faultless.get(index), Some(Some(checked)) if Arc::ptr_eq(checked, &self.declarations.summaries[index]))
    }

    /// Gives the names of the functions, fields and globals whose types differ.
    fn replace_types(&mut self, new: FileTypes) -> FxHashSet<Text> {
        let old = std::mem::replace(&mut self.types, new);
        for (index, checked) in self.faultless.iter_mut().enumerate() {
            checked.take_if(|_| !self.types.has_values_of(&old, index));
        }
        changed_names(&old, &self.types)
    }

    fn may_name_other_types(&self, db: &Database) -> bool {
        self.asked_to_check.as_ref().is_some_and(|asked| asked.may_name_other_types(db, self.module))
    }
}

/// What has changed about the declarations of one file.
#[derive(Default)]
struct Change {
    /// The names of its declarations that inference must look at again.
    in_types: FxHashSet<Text>,
    /// Those of its functions that may give other [verdicts](crate::verdicts).
    in_uses: FxHashSet<Text>,
    /// The names whose entries in the vocabulary differ.
    words: FxHashSet<Text>,
}

impl ProjectTypes {
    /// Says what the project consists of: each program's modules, in load order.
    pub fn set_modules(&mut self, db: &Database, modules: &[Module]) {
        let mut levels: FxHashMap<File, u32> = FxHashMap::default();
        for &module in modules {
            if levels.contains_key(&module.file(db)) {
                continue;
            }
            let imported =
                imports(db, module).iter().filter_map(|import| levels.get(&import.module?.file(db)));
            let level = imported.max().map_or(0, |highest| highest + 1);
            levels.insert(module.file(db), level);
            self.place(db, module, level);
        }
        if self.files.len() > levels.len() {
            let has_left = |path: &&Arc<Path>| !levels.contains_key(&File::at(db, path));
            for path in self.files.keys().filter(has_left).cloned().collect::<Vec<_>>() {
                self.remove(&path);
            }
        }
    }

    fn place(&mut self, db: &Database, module: Module, level: u32) {
        let path = module.file(db).path(db);
        match self.files.get(path) {
            Some(file) if (file.module, file.level) == (module, level) => {
                // Anything may have been declared. That can matter to a file whose code means what it did.
                let may_be_affected = file.declarations.boxes.values().any(|facts| facts.has_parents)
                    || file.declarations.has_missing_imports != has_missing_imports(db, module)
                    || file.may_name_other_types(db);
                if may_be_affected {
                    self.to_read.insert(path.clone());
                }
                return;
            }
            Some(_) => self.remove(path),
            None => {}
        }
        let (declarations, types, warnings, faultless, asked_to_solve, asked_to_check) = Default::default();
        let file = FileState {
            module,
            level,
            declarations,
            types,
            warnings,
            faultless,
            asked_to_solve,
            asked_to_check,
        };
        self.files.insert(path.clone(), file);
        self.to_read.insert(path.clone());
        self.to_solve.entry(level).or_default().insert(path.clone());
    }

    fn remove(&mut self, path: &Arc<Path>) {
        self.replace_declarations(path, Declarations::default());
        let Some(file) = self.files.remove(path) else { return };
        let level = self.to_solve.get_mut(&file.level);
        let others = [&mut self.to_read, &mut self.to_judge, &mut self.to_check, &mut self.unsettled];
        for pending in others.into_iter().chain(level) {
            pending.remove(path);
        }
    }

    /// Brings types and warnings up to date. `changed` must have each file whose text, meaning of names or inherited
    /// members may have changed. It unwinds if the database is interrupted.
    pub fn update(&mut self, db: &Database, changed: impl IntoIterator<Item = File>) {
        let changed = changed.into_iter().map(|file| file.path(db).clone());
        // An update that was interrupted may have read what the next edit has undone.
        self.to_read
            .extend(changed.chain(self.unsettled.drain()).filter(|path| self.files.contains_key(path)));
        self.read(db);
        while let Some((&level, paths)) = self.to_solve.first_key_value() {
            self.solve(db, paths.iter().cloned().collect());
            self.to_solve.remove(&level);
        }
        self.judge();
        self.check(db);
    }

    /// The files whose warnings have changed since the last [`settle`](Self::settle).
    pub fn files_with_new_warnings(&self) -> impl Iterator<Item = File> {
        self.with_new_warnings.iter().copied()
    }

    /// Says that the results of the last update have been taken over.
    pub fn settle(&mut self) {
        (self.unsettled, self.with_new_warnings) = Default::default();
    }

    /// In no particular order, and including those that a comment silences.
    pub fn warnings(&self, db: &Database, file: File) -> &[Diagnostic] {
        self.files.get(file.path(db)).map_or(&[], |file| &file.warnings)
    }

    fn read(&mut self, db: &Database) {
        let paths: Vec<_> = self.to_read.iter().cloned().collect();
        let read = parallel_map(db, &paths, |db, path| {
            let file = &self.files[path];
            (Declarations::read(db, file.module), file.may_name_other_types(db))
        });
        for (path, (declarations, names_other_types)) in paths.into_iter().zip(read) {
            let file = self.file_mut(&path);
            if names_other_types
                || file.declarations.may_use_unknown_boxes() != declarations.may_use_unknown_boxes()
            {
                file.faultless.clear();
            }
            let is_same_code = file.declarations.has_code_of(&declarations);
            if self.replace_declarations(&path, declarations) || !is_same_code {
                self.to_solve.entry(self.files[&path].level).or_default().insert(path.clone());
            }
            self.to_check.insert(path.clone());
            self.unsettled.insert(path);
        }
        self.to_read = FxHashSet::default();
    }

    /// Tells whether what inference reads of them has changed.
    fn replace_declarations(&mut self, path: &Arc<Path>, new: Declarations) -> bool {
        let old = std::mem::take(&mut self.file_mut(path).declarations);
        let differences = old.differences(&new);
        let mut change =
            Change { in_types: differences.in_types, in_uses: differences.in_uses, ..Change::default() };
        if old.words != new.words {
            self.vocabulary
                .replace_words(&old.words, &new.words, |name| _ = change.words.insert(name.clone()));
        }
        for method in old.methods_not_in(&new) {
            self.vocabulary.remove_method(method);
            change.words.insert(method.key.name.clone());
        }
        for method in new.methods_not_in(&old) {
            self.vocabulary.add_method(method);
            change.words.insert(method.key.name.clone());
        }
        let file = self.file_mut(path);
        if !change.in_types.is_empty() || !change.in_uses.is_empty() {
            file.faultless.clear();
        }
        file.declarations = new;
        self.spread(path, &change);
        !change.in_types.is_empty()
    }

    fn solve(&mut self, db: &Database, paths: Vec<Arc<Path>>) {
        let solved = parallel_map(db, &paths, |db, path| {
            let view = View::new(self, path);
            (solve(db, &view), view.finish())
        });
        for (path, (types, asked)) in paths.into_iter().zip(solved) {
            let file = self.file_mut(&path);
            let changed = file.replace_types(types);
            // Whoever could have seen a new file was told when its declarations were read.
            let is_new = file.asked_to_solve.replace(asked).is_none();
            self.has_solved_any = true;
            if !is_new && !changed.is_empty() {
                self.spread_types(&path, &changed);
            }
            self.to_check.insert(path);
        }
    }

    /// Has those callers checked again whose warnings may differ. One that has warnings may name a parameter in them.
    fn judge(&mut self) {
        for path in std::mem::take(&mut self.to_judge) {
            let view = View::new(self, &path);
            let Some(earlier) = &view.own.asked_to_check else { continue };
            let (verdicts_hold, asked) = (earlier.verdicts.still_hold(&view), view.finish());
            let file = self.file_mut(&path);
            match &mut file.asked_to_check {
                Some(earlier) if verdicts_hold => earlier.add(asked),
                _ => file.faultless.clear(),
            }
            if !verdicts_hold || !file.warnings.is_empty() {
                self.to_check.insert(path);
            }
        }
    }

    fn check(&mut self, db: &Database) {
        let paths: Vec<_> = self.to_check.iter().cloned().collect();
        let checked = parallel_map(db, &paths, |db, path| {
            let view = View::new(self, path);
            (check_file(db, &view), view.finish())
        });
        for (path, (Checked { warnings, faultless }, asked)) in paths.into_iter().zip(checked) {
            let file = self.file_mut(&path);
            let is_new = file.asked_to_check.is_none();
            let is_separable = asked.is_separable();
            match &mut file.asked_to_check {
                // The functions that were passed over still depend on what they asked.
                Some(earlier) if !file.faultless.is_empty() => earlier.add(asked),
                earlier => *earlier = Some(asked),
            }
            file.faultless = if is_separable { faultless } else { Vec::new() };
            if file.warnings != warnings || is_new {
                file.warnings = warnings;
                self.with_new_warnings.insert(File::at(db, &path));
            }
        }
        self.to_check = FxHashSet::default();
    }

    /// Has the files solved again that asked for the types of these names in the file at `path`. Checks see those
    /// only through the types of their own file.
    fn spread_types(&mut self, path: &Path, names: &FxHashSet<Text>) {
        let level = self.files[path].level;
        for (other_path, other) in self.files.iter().filter(|(_, other)| other.level > level) {
            let is_affected = |asked: &Asked| asked.depends_on_file(&other.declarations.words, path, names);
            if other.asked_to_solve.as_ref().is_some_and(is_affected) {
                self.to_solve.entry(other.level).or_default().insert(other_path.clone());
            }
        }
    }

    /// Has the steps repeated that asked about what has changed in the file at `path`.
    fn spread(&mut self, path: &Path, change: &Change) {
        let is_empty = change.in_types.is_empty() && change.in_uses.is_empty() && change.words.is_empty();
        // At the first update nobody has asked anything, and going through all files for each would be quadratic.
        if is_empty || !self.has_solved_any {
            return;
        }
        for (other_path, other) in &mut self.files {
            let words = &other.declarations.words;
            let is_affected = |asked: &Asked| {
                asked.depends_on_file(words, path, &change.in_types) || asked.depends_on_words(&change.words)
            };
            if other.asked_to_solve.as_ref().is_some_and(is_affected) {
                self.to_solve.entry(other.level).or_default().insert(other_path.clone());
            }
            let Some(asked) = &other.asked_to_check else { continue };
            if is_affected(asked) {
                other.faultless.clear();
                self.to_check.insert(other_path.clone());
            } else if asked.depends_on_file(words, path, &change.in_uses) {
                self.to_judge.insert(other_path.clone());
            }
        }
    }

    fn file_mut(&mut self, path: &Path) -> &mut FileState {
        self.files.get_mut(path).expect("work is noted only for the project's files")
    }
}

fn changed_names(old: &FileTypes, new: &FileTypes) -> FxHashSet<Text> {
    let results = new.results.iter().filter(|&(key, result)| old.results.get(key) != Some(result));
    let fields = new.fields.iter().filter(|&(key, held)| old.fields.get(key) != Some(held));
    let globals = new.globals.iter().filter(|&(name, held)| old.globals.get(name) != Some(held));
    let names = results.map(|(key, _)| &key.name);
    names.chain(fields.map(|((_, name), _)| name)).chain(globals.map(|(name, _)| name)).cloned().collect()
}
