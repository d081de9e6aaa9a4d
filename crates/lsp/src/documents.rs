//! The workspace as the editor names it: URIs for paths, and the versions of open documents.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use hako_hir::File;
use hako_ide::{FileRange, TextSize, Workspace};
use hako_project::Disk;
use lsp_types::{Location, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use rustc_hash::FxHashMap;

use crate::lines::Lines;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(crate) struct Documents {
    pub(crate) workspace: Workspace,
    /// By canonical path.
    pub(crate) open: FxHashMap<PathBuf, OpenDocument>,
    /// The canonical path of each folder, and the editor's, which may lead through links.
    folders: Vec<(PathBuf, PathBuf)>,
}

pub(crate) struct OpenDocument {
    pub(crate) uri: Uri,
    pub(crate) version: i32,
    /// Whether this version has had its diagnostics.
    pub(crate) is_diagnosed: bool,
}

impl Documents {
    pub(crate) fn new(disk: Disk) -> Documents {
        Documents { workspace: Workspace::new(disk), open: FxHashMap::default(), folders: Vec::new() }
    }

    pub(crate) fn change_folders(&mut self, added: &[Uri], removed: &[Uri]) {
        self.folders.retain(|(_, written)| !removed.iter().any(|it| written_path(it) == *written));
        let added = added.iter().map(written_path).map(|written| (canonical(&written), written));
        self.folders.extend(added.filter(|(path, _)| path.is_dir()));
        self.workspace.set_folders(self.folders.iter().map(|(path, _)| path.clone()).collect());
    }

    /// The canonical path, whether or not there is a file.
    pub(crate) fn path(&self, uri: &Uri) -> PathBuf {
        let open = self.open.iter().find(|(_, document)| document.uri == *uri);
        open.map_or_else(|| canonical(&written_path(uri)), |(path, _)| path.clone())
    }

    pub(crate) fn uri(&self, file: File) -> Uri {
        let path = file.path(self.workspace.db());
        if let Some(document) = self.open.get(&**path) {
            return document.uri.clone();
        }
        let written = self
            .folders
            .iter()
            .find_map(|(folder, written)| Some(written.join(path.strip_prefix(folder).ok()?)));
        let bytes = written.as_deref().unwrap_or(path).as_os_str().as_bytes();
        format!("file://{}", percent_encode(bytes, ESCAPED)).parse().expect("an escaped path is a URI")
    }

    pub(crate) fn text(&self, file: File) -> &str {
        file.contents(self.workspace.db()).shown()
    }

    pub(crate) fn lines(&self, file: File) -> Lines {
        let text = self.text(file);
        // An editor drops the byte order mark of a file that it opens.
        let has_mark =
            text.starts_with('\u{feff}') && !self.open.contains_key(&**file.path(self.workspace.db()));
        Lines::new(text, if has_mark { TextSize::of('\u{feff}') } else { 0.into() })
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

/// A document that is no file, such as `untitled:1`, gets a name in the root directory.
fn written_path(uri: &Uri) -> PathBuf {
    if !uri.scheme().is_some_and(|scheme| scheme.eq_lowercase("file")) {
        return format!("/{}", percent_encode(uri.as_str().as_bytes(), NON_ALPHANUMERIC)).into();
    }
    Path::new("/").join(OsString::from_vec(percent_decode_str(uri.path().as_str()).collect()))
}

/// Resolves as much of the path as exists.
fn canonical(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|existing| {
        Some(existing.canonicalize().ok()?.iter().chain(path.strip_prefix(existing).ok()?).collect())
    });
    resolved.unwrap_or_else(|| path.to_owned())
}
