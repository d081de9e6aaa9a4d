//! What has changed since an earlier revision, found in time that depends on the edit and not on the program.
//!
//! Some results are too costly to make again after each edit, and too entangled to be split into queries: the
//! state of inference, and a program that has been loaded into the VM. Their owners update them in place, and
//! must learn which functions and boxes are out of date. Salsa could say so only by visiting every memo.
//!
//! So whoever edits the database may note in its [`Journal`] which files an edit can reach, as a session does.
//! An owner reads the program through its own [`Readings`], which later asks salsa again about those files
//! alone. Where the journal has a gap, it asks about all that it has read, so a note is never needed for a
//! right answer.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hako_base::{BoxDecl, FunctionRef, ItemRef};
use hako_hir::lookup::lineage;
use hako_hir::{File, Function, Module, load_order};
use hako_mir::Program;
use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Revision;

use crate::{Db, DbProgram};

/// An owner that has not looked for more edits than this asks about everything.
const MOST_NOTES: usize = 256;

/// Which files the latest edits could reach.
#[derive(Default)]
pub struct Journal(Mutex<VecDeque<Note>>);

/// Between these revisions, functions and outlines kept their meaning in all files but these.
struct Note {
    from: Revision,
    to: Revision,
    reached: FxHashSet<File>,
}

/// The state of the database's inputs. It changes whenever one of them is set.
pub fn current_revision(db: &dyn Db) -> Revision {
    salsa::plumbing::current_revision(db)
}

impl Journal {
    /// Promises that since the revision `from`, no program has gained or lost a file, and that in the files
    /// other than `reached` no function, and no box's declared members, have changed.
    pub fn note(&self, from: Revision, to: Revision, reached: FxHashSet<File>) {
        let mut notes = self.notes();
        if notes.len() == MOST_NOTES {
            notes.pop_front();
        }
        notes.push_back(Note { from, to, reached });
    }

    /// `None` if the notes do not cover that whole time.
    pub(crate) fn reached_between(&self, from: Revision, to: Revision) -> Option<FxHashSet<File>> {
        let (mut reached, mut covered_from) = (FxHashSet::default(), to);
        let notes = self.notes();
        let mut newest_first = notes.iter().rev();
        while covered_from > from {
            let note = newest_first.next().filter(|note| note.to == covered_from)?;
            reached.extend(&note.reached);
            covered_from = note.from;
        }
        Some(reached)
    }

    fn notes(&self) -> MutexGuard<'_, VecDeque<Note>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The functions and boxes of one program that an owner has read. `T` is what it reads of a function.
pub struct Readings<T> {
    program: Module,
    read_function: for<'db> fn(&'db dyn Db, Function<'db>) -> &'db Arc<T>,
    /// The revision for which all readings hold.
    revision: Revision,
    files: FxHashMap<File, FileReadings<T>>,
    boxes: FxHashMap<ItemRef, Arc<BoxDecl>>,
}

struct FileReadings<T> {
    functions: FxHashMap<FunctionRef, Arc<T>>,
    /// The boxes that are declared here or have an ancestor here, since the fields that an ancestor's
    /// methods assign are part of a box's layout.
    boxes: FxHashSet<ItemRef>,
}

impl<T> Default for FileReadings<T> {
    fn default() -> Self {
        FileReadings { functions: FxHashMap::default(), boxes: FxHashSet::default() }
    }
}

/// What an owner had read, and what is now different or gone.
#[derive(Debug, Default)]
pub struct Changes {
    pub functions: Vec<FunctionRef>,
    pub boxes: Vec<ItemRef>,
}

impl<T: PartialEq> Readings<T> {
    /// `read_function` is a query, such as [`merged_mir`](crate::merged_mir).
    pub fn new(
        db: &dyn Db,
        program: Module,
        read_function: for<'db> fn(&'db dyn Db, Function<'db>) -> &'db Arc<T>,
    ) -> Readings<T> {
        let (files, boxes) = Default::default();
        Readings { program, read_function, revision: current_revision(db), files, boxes }
    }

    /// `None` if the program has no such function.
    pub fn function(&mut self, db: &dyn Db, name: &FunctionRef) -> Option<Arc<T>> {
        assert!(self.revision == current_revision(db), "readings are refreshed after an edit");
        let found = (self.read_function)(db, DbProgram { db, program: self.program }.find(name)?);
        let readings = self.files.entry(File::at(db, &name.file)).or_default();
        readings.functions.insert(name.clone(), found.clone());
        Some(found.clone())
    }

    pub fn box_decl(&mut self, db: &dyn Db, name: &ItemRef) -> Arc<BoxDecl> {
        assert!(self.revision == current_revision(db), "readings are refreshed after an edit");
        if let Some(known) = self.boxes.get(name) {
            return known.clone();
        }
        let decl = DbProgram { db, program: self.program }.box_decl(name);
        self.watch_lineage(db, name);
        self.boxes.insert(name.clone(), decl.clone());
        decl
    }

    fn watch_lineage(&mut self, db: &dyn Db, name: &ItemRef) {
        let module = self.program.sibling(db, File::at(db, &name.file));
        for (ancestor, _) in lineage(db, module, &name.name) {
            self.files.entry(ancestor.file(db)).or_default().boxes.insert(name.clone());
        }
    }

    /// Forgets the readings that edits have outdated, and says which those were. If it is cancelled, it has
    /// forgotten nothing.
    pub fn refresh(&mut self, db: &dyn Db) -> Changes {
        let now = current_revision(db);
        let changes = match db.journal().reached_between(self.revision, now) {
            Some(reached) => self.changes_in(db, reached, |_| true),
            None => {
                let modules = load_order(db, self.program).iter();
                let in_program: FxHashSet<File> = modules.map(|module| module.file(db)).collect();
                let all = self.files.keys().copied().collect();
                self.changes_in(db, all, |file| in_program.contains(&file))
            }
        };
        for function in &changes.functions {
            if let Some(readings) = self.files.get_mut(&File::at(db, &function.file)) {
                readings.functions.remove(function);
            }
        }
        for name in &changes.boxes {
            self.boxes.remove(name);
        }
        self.revision = now;
        changes
    }

    fn changes_in(
        &mut self,
        db: &dyn Db,
        files: FxHashSet<File>,
        is_in_program: impl Fn(File) -> bool,
    ) -> Changes {
        let program = DbProgram { db, program: self.program };
        let (mut changes, mut suspect_boxes) = (Changes::default(), FxHashSet::default());
        for file in files {
            let Some(readings) = self.files.get_mut(&file) else { continue };
            for (name, earlier) in &mut readings.functions {
                let function = is_in_program(file).then(|| program.find(name)).flatten();
                match function.map(|function| (self.read_function)(db, function)) {
                    // Taking over an equal value lets the earlier one be freed.
                    Some(now) if Arc::ptr_eq(now, earlier) || now == earlier => *earlier = now.clone(),
                    _ => changes.functions.push(name.clone()),
                }
            }
            readings.boxes.retain(|name| self.boxes.contains_key(name));
            suspect_boxes.extend(readings.boxes.iter().cloned());
        }
        for name in suspect_boxes {
            if is_in_program(File::at(db, &name.file)) && program.box_decl(&name) == self.boxes[&name] {
                // Its ancestors may be others than before, though they give it the same members.
                self.watch_lineage(db, &name);
            } else {
                changes.boxes.push(name);
            }
        }
        changes
    }
}
