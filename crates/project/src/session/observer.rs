//! Compares the database's inputs with the file system.
//!
//! There are three things to compare: the contents of each file that was read, the answer to each *probe*
//! (the question of what is at a path, asked while searching for an import), and the *listing* of source
//! files below the session's roots.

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
        // The paths where more than a plain save may have happened: something came, went or was replaced.
        let mut rearranged = FxHashSet::default();
        for path in hints {
            match self.saved_file(path) {
                Some(file) => self.compare(file, self.file_system().read(path), &mut found),
                None => {
                    rearranged.insert(path.as_path());
                }
            }
        }
        if !rearranged.is_empty() {
            for file in self.db.sources().known_files() {
                if file.path(&self.db).ancestors().any(|path| rearranged.contains(path)) {
                    self.reread(file, &mut found);
                }
            }
            // Through symbolic links and `..`, any path may lead to the one that changed, so all are asked
            // again.
            self.probe_again(&mut found);
            self.list_again(&mut found);
        }
        found
    }

    fn file_system(&self) -> &dyn FileSystem {
        self.db.sources().file_system()
    }

    /// The file at `path`, if it is a plain save: there was a file, and there still is. Only its contents can
    /// have changed then, and every import still finds what it found before.
    fn saved_file(&self, path: &Path) -> Option<File> {
        let file = self.db.sources().known_file(path)?;
        let was_there = matches!(file.contents(&self.db), Contents::Text(_));
        (was_there && self.file_system().kind(path).into_file()? == path).then_some(file)
    }

    fn reread(&self, file: File, found: &mut Differences) {
        let path = file.path(&self.db);
        // If the file has been replaced by a symbolic link, it counts as missing: the link's target is a file
        // of its own. Reading through the link would make its later removal look like a plain save.
        let contents = match self.file_system().kind(path) {
            PathKind::File(canonical) if canonical == **path => self.file_system().read(path),
            _ => Contents::Missing,
        };
        self.compare(file, contents, found);
    }

    fn compare(&self, file: File, contents: Contents, found: &mut Differences) {
        if contents != *file.contents(&self.db) {
            if !self.unused.contains(&file) {
                found.paths.insert(file.path(&self.db).to_path_buf());
            }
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
            let before: BTreeSet<_> = self.listing.iter().flatten().collect();
            let now: BTreeSet<_> = listing.iter().flatten().collect();
            found.paths.extend(before.symmetric_difference(&now).map(|&path| path.clone()));
            found.listing = Some(listing);
        }
    }

    fn list(&self) -> Listing {
        let files_of = |root: &PathBuf| match self.file_system().kind(root) {
            PathKind::Directory => {
                let mut files = self.file_system().source_files(root);
                files.sort();
                files.dedup();
                files
            }
            PathKind::File(canonical) => vec![canonical],
            // Compiling it reports that it is not there.
            PathKind::Missing => vec![root.clone()],
        };
        self.roots.iter().map(files_of).collect()
    }
}
