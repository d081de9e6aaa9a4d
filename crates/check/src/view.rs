//! The project as one file sees it. A view notes what it is asked, so that the project can tell later which edits
//! of other files could have changed the answers.

use std::cell::{RefCell, RefMut};
use std::path::Path;
use std::sync::Arc;

use hako_base::{BoxDecl, FunctionRef, ItemRef, Text, Variant};
use hako_builtins as builtins;
use hako_hir::{Db, Module, Suggestion, did_you_mean};
use hako_infer::FileTypes;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::annotations::Annotation;
use crate::declarations::{BoxFacts, RecordFields, Signature};
use crate::project::{FileState, ProjectTypes};
use crate::verdicts::Verdicts;
use crate::words::{Entry, Words};

/// A search of all names takes long, so a file gets only this many.
const MOST_SEARCHES: usize = 100;

/// What solving or checking a file has read of the others.
#[derive(Default)]
pub(crate) struct Asked {
    files: FxHashSet<Arc<Path>>,
    /// The names that were looked up in any of those files.
    declared_names: FxHashSet<Text>,
    /// The names that were looked up in the vocabulary.
    words: FxHashSet<Text>,
    /// What each type that the file names was declared as.
    type_names: FxHashMap<Vec<Text>, Option<Annotation>>,
    pub(crate) verdicts: Verdicts,
    searches: usize,
    /// Whether an answer depended on whole lists of names, as a suggestion does.
    has_listed_names: bool,
}

impl Asked {
    /// Whether an answer may change with the declarations or types of these names in the file at `path`. `own` are
    /// the words of the file that asked.
    pub(crate) fn depends_on_file(&self, own: &Words, path: &Path, names: &FxHashSet<Text>) -> bool {
        // Whoever has a box's declaration may look up any name in it that their code has, or that `new` or a
        // built-in calls for them.
        let may_have_looked_up = |name: &Text| {
            self.declared_names.contains(name)
                || own.mentions(name)
                || BoxDecl::CONSTRUCTORS.contains(&name.as_str())
                || builtins::methods_named(name).next().is_some()
        };
        !names.is_empty()
            && (self.has_listed_names || (self.files.contains(path) && names.iter().any(may_have_looked_up)))
    }

    /// Whether each answer can be followed by itself. Suggestions cannot, since a file gets only so many.
    pub(crate) fn is_separable(&self) -> bool {
        !self.has_listed_names
    }

    pub(crate) fn add(&mut self, more: Asked) {
        self.files.extend(more.files);
        self.declared_names.extend(more.declared_names);
        self.words.extend(more.words);
        self.type_names.extend(more.type_names);
        self.verdicts.add(more.verdicts);
        self.has_listed_names |= more.has_listed_names;
    }

    pub(crate) fn depends_on_words(&self, names: &FxHashSet<Text>) -> bool {
        !names.is_empty() && (self.has_listed_names || !self.words.is_disjoint(names))
    }

    /// Whether the name of a type may mean something else now, or be given another suggestion.
    pub(crate) fn may_name_other_types(&self, db: &dyn Db, module: Module) -> bool {
        self.has_listed_names
            || self.type_names.iter().any(|(path, meant)| *meant != Annotation::named(db, module, path))
    }
}

pub(crate) struct View<'a> {
    project: &'a ProjectTypes,
    pub(crate) path: &'a Arc<Path>,
    pub(crate) own: &'a FileState,
    asked: RefCell<Asked>,
}

fn note(names: &mut FxHashSet<Text>, name: &Text) {
    if !names.contains(name) {
        names.insert(name.clone());
    }
}

impl<'a> View<'a> {
    pub(crate) fn new(project: &'a ProjectTypes, path: &'a Arc<Path>) -> View<'a> {
        View { project, path, own: &project.files[path], asked: RefCell::default() }
    }

    pub(crate) fn finish(self) -> Asked {
        self.asked.into_inner()
    }

    /// The file that declares `name`.
    fn file(&self, path: &Arc<Path>, name: &Text) -> Option<&'a FileState> {
        if path == self.path {
            return Some(self.own);
        }
        let mut asked = self.asked.borrow_mut();
        asked.files.insert(path.clone());
        note(&mut asked.declared_names, name);
        self.project.files.get(path)
    }

    pub(crate) fn box_facts(&self, item: &ItemRef) -> Option<&'a BoxFacts> {
        self.file(&item.file, &item.name)?.declarations.boxes.get(&item.name)
    }

    pub(crate) fn record(&self, item: &ItemRef) -> Option<&'a RecordFields> {
        self.file(&item.file, &item.name)?.declarations.records.get(&item.name)
    }

    pub(crate) fn payloads(&self, variant: &Variant) -> Option<&'a [Option<Annotation>]> {
        let ItemRef { file, name } = &variant.enumeration;
        self.file(file, name)?
            .declarations
            .payloads
            .get(&(name.clone(), variant.name.clone()))
            .map(Vec::as_slice)
    }

    /// Notes that a name which the file's own code may lack is looked up in a box.
    pub(crate) fn looks_up(&self, item: &ItemRef, name: &Text) {
        self.file(&item.file, name);
    }

    pub(crate) fn signature(&self, function: &FunctionRef) -> Option<&'a Signature> {
        self.file(&function.file, &function.key.name)?.declarations.signature(&function.key)
    }

    /// The types in the file that declares `name`, if that is solved before this one.
    pub(crate) fn solved(&self, path: &Arc<Path>, name: &Text) -> Option<&'a FileTypes> {
        self.file(path, name).filter(|file| file.level < self.own.level).map(|file| &file.types)
    }

    pub(crate) fn word(&self, name: &Text) -> &'a Entry {
        note(&mut self.asked.borrow_mut().words, name);
        self.project.vocabulary.entry(name)
    }

    pub(crate) fn verdicts(&self) -> RefMut<'_, Verdicts> {
        RefMut::map(self.asked.borrow_mut(), |asked| &mut asked.verdicts)
    }

    /// Notes that the file names this type.
    pub(crate) fn names_type(&self, db: &dyn Db, path: Vec<Text>) {
        let type_names = &mut self.asked.borrow_mut().type_names;
        type_names.entry(path).or_insert_with_key(|path| Annotation::named(db, self.own.module, path));
    }

    /// Notes that an answer depends on all the names of something.
    pub(crate) fn lists_names(&self) {
        self.asked.borrow_mut().has_listed_names = true;
    }

    pub(crate) fn suggest<'n>(
        &self,
        name: &str,
        names: impl IntoIterator<Item = &'n str>,
    ) -> Option<Suggestion> {
        self.lists_names();
        did_you_mean(name, names)
    }

    /// Suggests one of the project's names whose entry `suits`, or one of `others`.
    pub(crate) fn suggest_from_project(
        &self,
        name: &str,
        suits: impl Fn(&Entry) -> bool,
        others: impl IntoIterator<Item = &'a str>,
    ) -> Option<Suggestion> {
        self.asked.borrow_mut().searches += 1;
        if self.asked.borrow().searches > MOST_SEARCHES {
            return None;
        }
        // Among so many names, one that is two edits away is often there by chance. Comparing the lengths first is
        // much cheaper than counting edits.
        let is_near = |other: &&str| {
            other.len().abs_diff(name.len()) <= 1
                && (other.eq_ignore_ascii_case(name) || strsim::osa_distance(name, other) == 1)
        };
        let words = self.project.vocabulary.entries().filter(|(_, entry)| suits(entry));
        let names: Vec<&str> = words.map(|(word, _)| word.as_str()).chain(others).filter(is_near).collect();
        self.suggest(name, names)
    }
}
