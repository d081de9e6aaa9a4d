//! One function for each request.

use hako_fmt::FormatError;
use hako_hir::Module;
use hako_ide::{FileRange, RenameError, TextSize};
use hako_project::Interrupted;
use lsp_server::ErrorCode;
use lsp_types::request::{self as method, Request};
use lsp_types::{
    CompletionParams, CompletionResponse, DocumentFormattingParams, DocumentSymbolParams,
    DocumentSymbolResponse, GotoDefinitionParams, GotoDefinitionResponse, Hover, HoverContents, HoverParams,
    Location, OneOf, PrepareRenameResponse, ReferenceParams, RenameParams, SemanticTokensParams,
    SemanticTokensResult, TextDocumentIdentifier, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
    WorkspaceSymbol, WorkspaceSymbolParams, WorkspaceSymbolResponse,
};
use serde_json::Value;

use crate::convert;
use crate::documents::Documents;
use crate::lines::Lines;

pub(crate) enum Failure {
    Error(ErrorCode, String),
    /// Another message has arrived. The request can be tried again.
    Interrupted,
}

impl From<Interrupted> for Failure {
    fn from(_: Interrupted) -> Failure {
        Failure::Interrupted
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Failure {
        Failure::Error(ErrorCode::InvalidParams, error.to_string())
    }
}

impl From<RenameError> for Failure {
    fn from(error: RenameError) -> Failure {
        match error {
            RenameError::Refused(reason) => {
                Failure::Error(ErrorCode::RequestFailed, format!("cannot rename: {reason}"))
            }
            RenameError::Interrupted => Failure::Interrupted,
        }
    }
}

type Answer<T> = Result<Option<T>, Failure>;

pub(crate) fn handle(documents: &mut Documents, name: &str, params: Value) -> Result<Value, Failure> {
    macro_rules! dispatch {
        ($($request:ident => $handler:ident,)*) => {
            match name {
                $(method::$request::METHOD => {
                    let params: <method::$request as Request>::Params = serde_json::from_value(params)?;
                    let result: <method::$request as Request>::Result = $handler(documents, params)?;
                    Ok(serde_json::to_value(result)?)
                })*
                _ => Err(Failure::Error(ErrorCode::MethodNotFound, format!("there is no request `{name}`"))),
            }
        };
    }
    dispatch! {
        GotoDefinition => definition,
        References => references,
        PrepareRenameRequest => prepare_rename,
        Rename => rename,
        HoverRequest => hover,
        Completion => completion,
        DocumentSymbolRequest => document_symbols,
        WorkspaceSymbolRequest => workspace_symbols,
        SemanticTokensFullRequest => semantic_tokens,
        Formatting => formatting,
    }
}

fn document(documents: &mut Documents, id: &TextDocumentIdentifier) -> Result<(Module, Lines), Failure> {
    let module = documents.workspace.module(&documents.path(&id.uri))?;
    Ok((module, documents.lines(module.file(documents.workspace.db()))))
}

fn cursor(
    documents: &mut Documents,
    at: &TextDocumentPositionParams,
) -> Result<(Module, TextSize, Lines), Failure> {
    let (module, lines) = document(documents, &at.text_document)?;
    Ok((module, lines.offset(at.position), lines))
}

fn definition(documents: &mut Documents, params: GotoDefinitionParams) -> Answer<GotoDefinitionResponse> {
    let (module, offset, _) = cursor(documents, &params.text_document_position_params)?;
    Ok(Some(documents.locations(hako_ide::definition(documents.workspace.db(), module, offset)).into()))
}

fn references(documents: &mut Documents, params: ReferenceParams) -> Answer<Vec<Location>> {
    documents.workspace.compile()?;
    let (module, offset, _) = cursor(documents, &params.text_document_position)?;
    let found =
        hako_ide::references(&documents.workspace, module, offset, params.context.include_declaration)?;
    Ok(Some(documents.locations(found)))
}

fn prepare_rename(
    documents: &mut Documents,
    params: TextDocumentPositionParams,
) -> Answer<PrepareRenameResponse> {
    let (module, offset, lines) = cursor(documents, &params)?;
    let range = hako_ide::prepare_rename(documents.workspace.db(), module, offset)?;
    Ok(Some(PrepareRenameResponse::Range(lines.range(range))))
}

fn rename(documents: &mut Documents, params: RenameParams) -> Answer<WorkspaceEdit> {
    documents.workspace.compile()?;
    let (module, offset, _) = cursor(documents, &params.text_document_position)?;
    let edits = hako_ide::rename(&documents.workspace, module, offset, &params.new_name)?;
    let mut result = WorkspaceEdit::default();
    for (Location { uri, range }, edit) in
        documents.locations(edits.iter().map(|it| it.place)).into_iter().zip(edits)
    {
        result.changes.get_or_insert_default().entry(uri).or_default().push(TextEdit::new(range, edit.text));
    }
    Ok(Some(result))
}

fn hover(documents: &mut Documents, params: HoverParams) -> Answer<Hover> {
    let (module, offset, lines) = cursor(documents, &params.text_document_position_params)?;
    Ok(hako_ide::hover(documents.workspace.db(), module, offset).map(|it| Hover {
        contents: HoverContents::Markup(convert::notes(&it.notes)),
        range: Some(lines.range(it.range)),
    }))
}

fn completion(documents: &mut Documents, params: CompletionParams) -> Answer<CompletionResponse> {
    let (module, offset, lines) = cursor(documents, &params.text_document_position)?;
    Ok(Some(
        convert::completions(hako_ide::complete(documents.workspace.db(), module, offset), &lines).into(),
    ))
}

fn document_symbols(
    documents: &mut Documents,
    params: DocumentSymbolParams,
) -> Answer<DocumentSymbolResponse> {
    let db = documents.workspace.db();
    let file = db.file(&documents.path(&params.text_document.uri));
    Ok(Some(
        convert::outline(hako_ide::declarations(db, file), documents.text(file), &documents.lines(file))
            .into(),
    ))
}

fn workspace_symbols(
    documents: &mut Documents,
    params: WorkspaceSymbolParams,
) -> Answer<WorkspaceSymbolResponse> {
    documents.workspace.compile()?;
    let found = hako_ide::search(&documents.workspace, &params.query);
    let locations =
        documents.locations(found.iter().map(|&(file, it)| FileRange { file, range: it.name_range }));
    let symbols = found.iter().zip(locations).map(|((_, it), location)| WorkspaceSymbol {
        name: it.name.to_string(),
        kind: convert::symbol_kind(it.kind),
        tags: None,
        container_name: it.owner.as_ref().map(ToString::to_string),
        location: OneOf::Left(location),
        data: None,
    });
    Ok(Some(WorkspaceSymbolResponse::Nested(symbols.collect())))
}

fn semantic_tokens(documents: &mut Documents, params: SemanticTokensParams) -> Answer<SemanticTokensResult> {
    let (module, lines) = document(documents, &params.text_document)?;
    Ok(Some(convert::semantic_tokens(&hako_ide::highlight(documents.workspace.db(), module), &lines).into()))
}

fn formatting(documents: &mut Documents, params: DocumentFormattingParams) -> Answer<Vec<TextEdit>> {
    let file = documents.workspace.db().file(&documents.path(&params.text_document.uri));
    let (text, lines) = (documents.text(file), documents.lines(file));
    let text = &text[lines.whole()];
    match hako_fmt::format(text) {
        Ok(formatted) if formatted == text => Ok(Some(Vec::new())),
        Ok(formatted) => Ok(Some(vec![TextEdit::new(lines.range(lines.whole()), formatted)])),
        // The error is already shown, and formatting at each save should not repeat it.
        Err(FormatError::Syntax(_)) => Ok(None),
        Err(error) => Err(Failure::Error(ErrorCode::InternalError, error.to_string())),
    }
}
