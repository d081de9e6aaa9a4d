//! The workspace as the editor names it: the documents that it has open, and URIs for all other files.
//!
//! One file can be open under several URIs, for instance through a link. The editor then has several buffers,
//! whose texts may differ, while the compiler has room for one text of each file. So each document keeps its own
//! text here, and the compiler gets that of the document that the editor last spoke of: the *active* one.

use std::path::{Path, PathBuf};

use gen_lsp_types::{Location, Uri};
use hako_hir::File;
use hako_ide::{FileRange, Workspace};
use hako_project::Disk;
use rustc_hash::FxHashMap;

use crate::positions::Lines;
use crate::uris::{self, canonical, written_path};

pub(crate) struct Documents {
    pub(crate) workspace: Workspace,
    /// The documents of each open file, by its canonical path. No list is empty, and the last is the active one.
    open: FxHashMap<PathBuf, Vec<Document>>,
    folders: Vec<Folder>,
}

pub(crate) struct Document {
    pub(crate) uri: Uri,
    pub(crate) version: i32,
    pub(crate) text: String,
    /// Whether this version has had its diagnostics.
    pub(crate) is_diagnosed: bool,
    /// False after a change that could not be read. An edit based on `text` would then damage the editor's.
    pub(crate) is_in_step: bool,
}

struct Folder {
    canonical: PathBuf,
    /// As the editor spells it, which may lead through links.
    written: PathBuf,
}

impl Documents {
    pub(crate) fn new(disk: Disk) -> Documents {
        Documents { workspace: Workspace::new(disk), open: FxHashMap::default(), folders: Vec::new() }
    }

    pub(crate) fn change_folders(&mut self, added: &[Uri], removed: &[Uri]) {
        self.folders.retain(|folder| !removed.iter().any(|uri| written_path(uri) == folder.written));
        let added =
            added.iter().map(written_path).map(|written| Folder { canonical: canonical(&written), written });
        self.folders.extend(added.filter(|folder| folder.canonical.is_dir()));
        self.workspace.set_folders(self.folders.iter().map(|folder| folder.canonical.clone()).collect());
    }

    pub(crate) fn open(&mut self, uri: Uri, version: i32, text: String) {
        if self.all_open().any(|(_, document)| document.uri == uri) {
            self.close(&uri);
        }
        let path = canonical(&written_path(&uri));
        let document = Document { uri, version, text, is_diagnosed: false, is_in_step: true };
        self.open.entry(path.clone()).or_default().push(document);
        self.compile_active_text(&path);
    }

    /// Does nothing if the document is not open.
    pub(crate) fn change(&mut self, uri: &Uri, change: impl FnOnce(&mut Document)) {
        let Some((path, documents, index)) = self.find(uri) else { return };
        let mut document = documents.remove(index);
        change(&mut document);
        document.is_diagnosed = false;
        documents.push(document);
        self.compile_active_text(&path);
    }

    pub(crate) fn close(&mut self, uri: &Uri) {
        let Some((path, documents, index)) = self.find(uri) else { return };
        documents.remove(index);
        if documents.is_empty() {
            self.open.remove(&path);
        }
        self.compile_active_text(&path);
    }

    /// Gives the canonical path for a URI, whether or not there is a file. If the URI is open, its document
    /// becomes the active one.
    pub(crate) fn activate(&mut self, uri: &Uri) -> PathBuf {
        let Some((path, documents, index)) = self.find(uri) else { return canonical(&written_path(uri)) };
        if index + 1 < documents.len() {
            documents[index..].rotate_left(1);
            self.compile_active_text(&path);
        }
        path
    }

    pub(crate) fn is_open(&mut self, uri: &Uri) -> bool {
        self.find(uri).is_some()
    }

    /// The file's path, its documents, and the index of the one that `uri` names. An editor may escape one URI in
    /// different ways from message to message.
    fn find(&mut self, uri: &Uri) -> Option<(PathBuf, &mut Vec<Document>, usize)> {
        let exact = self.all_open().find(|(_, document)| document.uri == *uri);
        let (path, found) = exact.or_else(|| {
            let written = written_path(uri);
            self.all_open().find(|(_, document)| written_path(&document.uri) == written)
        })?;
        let index = self.open[path].iter().position(|document| document.uri == found.uri)?;
        let path = path.to_owned();
        let documents = self.open.get_mut(&path)?;
        Some((path, documents, index))
    }

    fn compile_active_text(&mut self, path: &Path) {
        let active = self.open.get(path).and_then(|documents| documents.last());
        self.workspace.set_buffer(path, active.map(|document| document.text.clone()));
    }

    /// Each document, with its file's canonical path.
    pub(crate) fn all_open(&self) -> impl Iterator<Item = (&Path, &Document)> {
        self.open.iter().flat_map(|(path, documents)| documents.iter().map(|document| (&**path, document)))
    }

    /// The file's documents, the active one last.
    pub(crate) fn of_file(&self, file: File) -> &[Document] {
        self.open.get(&**file.path(self.workspace.db())).map_or(&[], Vec::as_slice)
    }

    /// Notes that the diagnostics have been sent for each document whose text was compiled.
    pub(crate) fn mark_diagnosed(&mut self) {
        for documents in self.open.values_mut() {
            let Some((active, others)) = documents.split_last_mut() else { continue };
            active.is_diagnosed = true;
            others.iter_mut().for_each(|other| other.is_diagnosed |= other.text == active.text);
        }
    }

    pub(crate) fn uri(&self, file: File) -> Uri {
        if let Some(active) = self.of_file(file).last() {
            return active.uri.clone();
        }
        let path = file.path(self.workspace.db());
        let through_folder =
            |folder: &Folder| Some(folder.written.join(path.strip_prefix(&folder.canonical).ok()?));
        uris::of_path(self.folders.iter().find_map(through_folder).as_deref().unwrap_or(path))
    }

    pub(crate) fn text(&self, file: File) -> &str {
        file.contents(self.workspace.db()).shown()
    }

    pub(crate) fn lines(&self, file: File) -> Lines {
        let text = self.text(file);
        if self.of_file(file).is_empty() { Lines::of_closed_file(text) } else { Lines::of_buffer(text) }
    }

    pub(crate) fn locations(&self, places: impl IntoIterator<Item = FileRange>) -> Vec<Location> {
        let mut files = FxHashMap::default();
        let locations = places.into_iter().map(|FileRange { file, range }| {
            let (uri, lines) = files.entry(file).or_insert_with(|| (self.uri(file), self.lines(file)));
            Location::new(uri.clone(), lines.range(range))
        });
        locations.collect()
    }
}
