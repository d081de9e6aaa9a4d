//! Compares the database's inputs with the file system.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hako_hir::{Contents, Db, File, FileSystem, PathKind, Probe};
use hako_queries::Database;
use rustc_hash::FxHashSet;

/// For each root, the canonical paths of its source files, sorted.
type Listing = Arc<[Vec<PathBuf>]>;

/// What a session has read. Another thread can ask it about a save while the session is busy.
#[derive(Clone)]
pub struct Observer {
    pub(super) db: Database,
    roots: Arc<[PathBuf]>,
    pub(super) listing: Listing,
    /// Files that were part of a program and no longer are.
    pub(super) unused: Arc<FxHashSet<File>>,
}

#[derive(Default)]
pub(super) struct Differences {
    pub(super) contents: Vec<(File, Contents)>,
    pub(super) probes: Vec<(Probe, PathKind)>,
    pub(super) listing: Option<Listing>,
    /// The files concerned, leaving out those that no program uses.
    pub(super) paths: BTreeSet<PathBuf>,
}

impl Observer {
    pub(super) fn new(db: Database, roots: Vec<PathBuf>) -> Observer {
        let mut observer =
            Observer { db, roots: Arc::default(), listing: Arc::default(), unused: Arc::default() };
        observer.set_roots(roots);
        observer
    }

    pub(super) fn set_roots(&mut self, roots: Vec<PathBuf>) {
        self.roots = roots.into();
        self.listing = self.list();
    }

    /// Whether [`Session::update`](crate::Session::update) would find a change.
    pub fn sees_change(&self, hints: &BTreeSet<PathBuf>) -> bool {
        !self.differences(hints).paths.is_empty()
    }

    pub(super) fn differences(&self, hints: &BTreeSet<PathBuf>) -> Differences {
        let mut found = Differences::default();
        let mut rearranged = FxHashSet::default();
        for path in hints {
            match self.saved_file(path) {
                Some(file) => self.compare(file, self.file_system().read(path), &mut found),
                None => _ = rearranged.insert(path.as_path()),
            }
        }
        if !rearranged.is_empty() {
            for file in self.db.sources().known_files() {
                if file.path(&self.db).ancestors().any(|path| rearranged.contains(path)) {
                    self.reread(file, &mut found);
                }
            }
            // Links and `..` let any path lead through the one that changed.
            self.probe_again(&mut found);
            self.list_again(&mut found);
        }
        found
    }

    fn file_system(&self) -> &dyn FileSystem {
        self.db.sources().file_system()
    }

    /// The file at `path`, if there was one and there still is. Then no import can have come to mean
    /// something else.
    fn saved_file(&self, path: &Path) -> Option<File> {
        let file = self.db.sources().known_file(path)?;
        let was_there = matches!(file.contents(&self.db), Contents::Text(_));
        (was_there && self.file_system().kind(path).into_file()? == path).then_some(file)
    }

    fn reread(&self, file: File, found: &mut Differences) {
        let path = file.path(&self.db);
        // What a link leads to is another file. Were it read here, removing the link would pass for a save.
        let contents = match self.file_system().kind(path) {
            PathKind::File(canonical) if canonical == **path => self.file_system().read(path),
            _ => Contents::Missing,
        };
        self.compare(file, contents, found);
    }

    fn compare(&self, file: File, contents: Contents, found: &mut Differences) {
        if contents != *file.contents(&self.db) {
            found.paths.extend((!self.unused.contains(&file)).then(|| file.path(&self.db).to_path_buf()));
            found.contents.push((file, contents));
        }
    }

    fn probe_again(&self, found: &mut Differences) {
        for (path, probe) in self.db.sources().known_probes() {
            let (before, now) = (probe.kind(&self.db), self.file_system().kind(&path));
            if *before != now {
                let file = now.clone().into_file().or_else(|| before.clone().into_file());
                found.paths.insert(file.unwrap_or(path));
                found.probes.push((probe, now));
            }
        }
    }

    fn list_again(&self, found: &mut Differences) {
        let listing = self.list();
        if listing != self.listing {
            let [before, now] = [&self.listing, &listing].map(|it| BTreeSet::from_iter(it.iter().flatten()));
            found.paths.extend(before.symmetric_difference(&now).map(|&path| path.clone()));
            found.listing = Some(listing);
        }
    }

    fn list(&self) -> Listing {
        let files_of = |root: &PathBuf| match self.file_system().kind(root) {
            PathKind::Directory => Vec::from_iter(BTreeSet::from_iter(self.file_system().source_files(root))),
            PathKind::File(canonical) => vec![canonical],
            // Compiling it reports that it is not there.
            PathKind::Missing => vec![root.clone()],
        };
        self.roots.iter().map(files_of).collect()
    }
}
