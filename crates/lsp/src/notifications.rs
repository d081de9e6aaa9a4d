//! Changes to documents, files and folders.

use hako_ide::TextRange;
use lsp_types::notification::{
    DidChangeTextDocument, DidChangeWatchedFiles, DidChangeWorkspaceFolders, DidCloseTextDocument,
    DidOpenTextDocument, Notification,
};
use lsp_types::{
    DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, TextDocumentItem,
};
use serde_json::{Value, from_value};

use crate::documents::{Documents, OpenDocument};
use crate::lines::Lines;

/// Gives whether the notification is one that can change diagnostics.
pub(crate) fn handle(documents: &mut Documents, method: &str, params: Value) -> serde_json::Result<bool> {
    match method {
        DidOpenTextDocument::METHOD => open(documents, from_value(params)?),
        DidChangeTextDocument::METHOD => change(documents, from_value(params)?),
        DidCloseTextDocument::METHOD => close(documents, from_value(params)?),
        DidChangeWatchedFiles::METHOD => reread(documents, from_value(params)?),
        DidChangeWorkspaceFolders::METHOD => change_folders(documents, from_value(params)?),
        _ => return Ok(false),
    }
    Ok(true)
}

fn open(documents: &mut Documents, params: DidOpenTextDocumentParams) {
    let TextDocumentItem { uri, version, text, .. } = params.text_document;
    let path = documents.path(&uri);
    documents.workspace.set_buffer(&path, Some(text));
    documents.open.insert(path, OpenDocument { uri, version, is_diagnosed: false });
}

fn change(documents: &mut Documents, params: DidChangeTextDocumentParams) {
    let path = documents.path(&params.text_document.uri);
    let Some(document) = documents.open.get_mut(&path) else { return };
    (document.version, document.is_diagnosed) = (params.text_document.version, false);
    let mut text = documents.text(documents.workspace.db().file(&path)).to_owned();
    for change in params.content_changes {
        let Some(range) = change.range else {
            text = change.text;
            continue;
        };
        let lines = Lines::new(&text, 0.into());
        let replaced = TextRange::empty(lines.offset(range.start)).cover_offset(lines.offset(range.end));
        text.replace_range(std::ops::Range::<usize>::from(replaced), &change.text);
    }
    documents.workspace.set_buffer(&path, Some(text));
}

fn close(documents: &mut Documents, params: DidCloseTextDocumentParams) {
    let path = documents.path(&params.text_document.uri);
    documents.open.remove(&path);
    documents.workspace.set_buffer(&path, None);
}

fn reread(documents: &mut Documents, params: DidChangeWatchedFilesParams) {
    let paths = params.changes.iter().map(|change| documents.path(&change.uri)).collect();
    documents.workspace.reread(&paths);
}

fn change_folders(
    documents: &mut Documents,
    DidChangeWorkspaceFoldersParams { event }: DidChangeWorkspaceFoldersParams,
) {
    let [added, removed] =
        [event.added, event.removed].map(|it| Vec::from_iter(it.into_iter().map(|folder| folder.uri)));
    documents.change_folders(&added, &removed);
}
