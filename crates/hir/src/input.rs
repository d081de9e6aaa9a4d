//! The database's inputs. Each is made when a query first asks for it, and lives as long as the database.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};

use hako_base::{FunctionKey, FunctionRef, ItemRef, Marking, Text};
use hako_syntax::Parse;
use rustc_hash::FxHashMap;
use salsa::Setter;

use crate::prompt::{PromptBinding, PromptName};
use crate::{Contents, FileSystem, PathKind};

#[salsa::db]
pub trait Db: salsa::Database {
    fn sources(&self) -> &Sources;

    /// It never changes, so reading it needs no tracking.
    fn marking(&self) -> Marking;
}

/// A source file or manifest, by canonical path. Being deleted is a state of its contents.
#[salsa::input(debug)]
pub struct File {
    pub path: Arc<Path>,
    pub contents: Contents,
}

/// What is at a path where an import or manifest was looked for. Finding nothing there is recorded too, so
/// that the search runs again when the file appears.
#[salsa::input(debug)]
pub struct Probe {
    pub kind: PathKind,
}

/// A file as part of the program that starts from `entry`.
#[salsa::input(debug)]
pub struct Module {
    #[returns(copy)]
    pub entry: File,
    #[returns(copy)]
    pub file: File,
}

impl File {
    /// `path` must be canonical.
    pub fn at(db: &dyn Db, path: &Path) -> File {
        let sources = db.sources();
        get_or_insert(
            &sources.files,
            path,
            || sources.file_system.read(path),
            |contents| {
                let path: Arc<Path> = path.into();
                (path.clone(), File::new(db, path, contents))
            },
        )
    }

    /// Makes this stand for another file. Salsa never frees an input or what was computed from it, so this is
    /// how their memory is used again. Nothing may name the old path afterwards.
    pub fn reuse_for(self, db: &mut dyn Db, path: &Path, contents: Contents) {
        let path: Arc<Path> = path.into();
        let old_path = self.set_path(db).to(path.clone());
        self.set_contents(db).to(contents);
        let mut files = db.sources().files.write().expect(UNPOISONED);
        files.remove(&old_path);
        files.insert(path, self);
    }
}

impl PromptName {
    pub fn of(db: &dyn Db, name: &Text) -> PromptName {
        let create = |()| (name.clone(), PromptName::new(db, name.clone(), PromptBinding::default()));
        get_or_insert(&db.sources().prompt_names, name, || (), create)
    }

    /// Some of the names that have been asked for, for suggestions.
    pub(crate) fn at_most(db: &dyn Db, count: usize) -> Vec<PromptName> {
        db.sources().prompt_names.read().expect(UNPOISONED).values().take(count).copied().collect()
    }
}

impl Probe {
    pub(crate) fn kind_at<'db>(db: &'db dyn Db, path: &Path) -> &'db PathKind {
        let sources = db.sources();
        let create = |kind| (path.to_owned(), Probe::new(db, kind));
        get_or_insert(&sources.probes, path, || sources.file_system.kind(path), create).kind(db)
    }

    pub(crate) fn file_at(db: &dyn Db, path: &Path) -> Option<File> {
        match Probe::kind_at(db, path) {
            PathKind::File(canonical) => Some(File::at(db, canonical)),
            PathKind::Missing | PathKind::Directory => None,
        }
    }
}

impl Module {
    /// The entry file's own module, which also stands for the whole program.
    pub fn program(db: &dyn Db, entry: File) -> Module {
        Module::of(db, entry, entry)
    }

    /// Another file of the same program.
    pub fn sibling(self, db: &dyn Db, file: File) -> Module {
        Module::of(db, self.entry(db), file)
    }

    pub fn root(self, db: &dyn Db) -> Module {
        Module::program(db, self.entry(db))
    }

    /// Whether it was typed at a prompt, or is the empty entry file that all such inputs share. Its names then
    /// mean what [`PromptName`] says, its top-level variables are globals of the entry file, and a final
    /// expression is its result.
    pub(crate) fn is_prompt_input(self, db: &dyn Db) -> bool {
        db.sources().file_system.is_prompt_input(self.file(db).path(db))
    }

    pub(crate) fn item_ref(self, db: &dyn Db, name: &Text) -> ItemRef {
        ItemRef { file: self.file(db).path(db).clone(), name: name.clone() }
    }

    pub(crate) fn function_ref(self, db: &dyn Db, key: FunctionKey) -> FunctionRef {
        FunctionRef { file: self.file(db).path(db).clone(), key }
    }

    fn of(db: &dyn Db, entry: File, file: File) -> Module {
        let key = (entry, file);
        get_or_insert(&db.sources().modules, &key, || (), |()| (key, Module::new(db, entry, file)))
    }
}

/// Finds the inputs by path. It only ever gains entries, so reading it needs no tracking.
pub struct Sources {
    file_system: Arc<dyn FileSystem>,
    files: RwLock<FxHashMap<Arc<Path>, File>>,
    probes: RwLock<FxHashMap<PathBuf, Probe>>,
    modules: RwLock<FxHashMap<(File, File), Module>>,
    prompt_names: RwLock<FxHashMap<Text, PromptName>>,
    /// Each file's latest text and tree, for `parse`. They save time and memory, and no result depends on them.
    last_trees: RwLock<FxHashMap<File, (String, Parse)>>,
}

const UNPOISONED: &str = "nothing panics while holding a table of inputs";

impl Sources {
    pub fn new(file_system: Arc<dyn FileSystem>) -> Sources {
        Sources {
            file_system,
            files: RwLock::default(),
            probes: RwLock::default(),
            modules: RwLock::default(),
            prompt_names: RwLock::default(),
            last_trees: RwLock::default(),
        }
    }

    pub fn file_system(&self) -> &dyn FileSystem {
        &*self.file_system
    }

    /// For a user that cannot borrow from the database.
    pub fn shared_file_system(&self) -> Arc<dyn FileSystem> {
        self.file_system.clone()
    }

    /// Relative to the working directory, if it lies below that.
    pub fn shown(&self, path: &Path) -> String {
        let relative = path.strip_prefix(self.file_system.working_directory()).ok();
        let shown = relative.filter(|relative| !relative.as_os_str().is_empty()).unwrap_or(path);
        shown.display().to_string()
    }

    /// The new tree reuses the unchanged nodes of the file's last one. Salsa keeps the old node of each
    /// definition that is equal, so without this, a saved file would be in memory twice.
    pub(crate) fn parse(&self, file: File, text: &str) -> Parse {
        let last = self.last_trees.write().expect(UNPOISONED).remove(&file);
        let parse = match last {
            Some((last_text, last_tree)) => last_tree.edited(&last_text, text),
            None => hako_syntax::parse(text),
        };
        let latest = (text.to_owned(), parse.clone());
        self.last_trees.write().expect(UNPOISONED).insert(file, latest);
        parse
    }

    pub fn known_file(&self, path: &Path) -> Option<File> {
        self.files.read().expect(UNPOISONED).get(path).copied()
    }

    pub fn known_files(&self) -> Vec<File> {
        self.files.read().expect(UNPOISONED).values().copied().collect()
    }

    pub fn known_probes(&self) -> Vec<(PathBuf, Probe)> {
        self.probes.read().expect(UNPOISONED).iter().map(|(path, &probe)| (path.clone(), probe)).collect()
    }
}

/// The table's value for `key`. If there is none, `load` reads what is needed, and `create` makes the entry.
///
/// `load` runs without the lock, so that threads can read files side by side. If two load the same one, the
/// first to finish makes the entry.
fn get_or_insert<K, Q, V, Loaded>(
    table: &RwLock<FxHashMap<K, V>>,
    key: &Q,
    load: impl FnOnce() -> Loaded,
    create: impl FnOnce(Loaded) -> (K, V),
) -> V
where
    K: std::borrow::Borrow<Q> + Hash + Eq,
    Q: Hash + Eq + ?Sized,
    V: Copy,
{
    if let Some(&known) = table.read().expect(UNPOISONED).get(key) {
        return known;
    }
    let loaded = load();
    let mut table = table.write().expect(UNPOISONED);
    if let Some(&made_meanwhile) = table.get(key) {
        return made_meanwhile;
    }
    let (key, value) = create(loaded);
    table.insert(key, value);
    value
}
