//! Changes to documents, files and folders.

use gen_lsp_types::{
    DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, LspNotificationMethod as Method, Range, TextDocumentItem, Uri,
    WorkspaceFolder,
};
use serde::Deserialize;
use serde_json::{Value, from_value};

use crate::documents::{Document, Documents};
use crate::edits;
use crate::uris::{canonical, written_path};

/// Notifications that are not known here are ignored, as the protocol asks.
pub(crate) fn handle(documents: &mut Documents, method: Method<'_>, params: Value) -> serde_json::Result<()> {
    match method {
        Method::TextDocumentDidOpen => open(documents, from_value(params)?),
        Method::TextDocumentDidChange => change(documents, params)?,
        Method::TextDocumentDidClose => close(documents, from_value(params)?),
        Method::WorkspaceDidChangeWatchedFiles => reread(documents, from_value(params)?),
        Method::WorkspaceDidChangeWorkspaceFolders => change_folders(documents, from_value(params)?),
        _ => {}
    }
    Ok(())
}

fn open(documents: &mut Documents, params: DidOpenTextDocumentParams) {
    let TextDocumentItem { uri, version, text, .. } = params.text_document;
    documents.open(uri, version, text);
}

/// The protocol's own type would take a change whose range is malformed for the document's whole new text.
#[derive(Deserialize)]
struct Change {
    /// `None` replaces the whole text.
    range: Option<Range>,
    text: String,
}

fn change(documents: &mut Documents, params: Value) -> serde_json::Result<()> {
    let uri = Uri::deserialize(&params["textDocument"]["uri"])?;
    let version = i32::deserialize(&params["textDocument"]["version"]);
    match (version, Vec::<Change>::deserialize(&params["contentChanges"])) {
        (Ok(version), Ok(changes)) => {
            documents.change(&uri, |document| apply(document, version, changes));
            Ok(())
        }
        (Err(error), _) | (_, Err(error)) => {
            documents.change(&uri, |document| document.is_in_step = false);
            Err(error)
        }
    }
}

fn apply(document: &mut Document, version: i32, changes: Vec<Change>) {
    document.version = version;
    for Change { range, text } in changes {
        match range {
            Some(range) => edits::replace(&mut document.text, range, &text),
            None => (document.text, document.is_in_step) = (text, true),
        }
    }
}

fn close(documents: &mut Documents, params: DidCloseTextDocumentParams) {
    documents.close(&params.text_document.uri);
}

fn reread(documents: &mut Documents, params: DidChangeWatchedFilesParams) {
    let paths = params.changes.iter().map(|change| canonical(&written_path(&change.uri))).collect();
    documents.workspace.reread(&paths);
}

fn change_folders(documents: &mut Documents, params: DidChangeWorkspaceFoldersParams) {
    let uris =
        |folders: Vec<WorkspaceFolder>| folders.into_iter().map(|folder| folder.uri).collect::<Vec<_>>();
    documents.change_folders(&uris(params.event.added), &uris(params.event.removed));
}
