//! One function for each request.

use gen_lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, CompletionParams, CompletionResponse,
    Definition, DefinitionParams, DefinitionResponse, DocumentFormattingParams, DocumentHighlight,
    DocumentHighlightKind, DocumentHighlightParams, DocumentSymbolParams, DocumentSymbolResponse,
    FoldingRange, FoldingRangeParams, Hover, HoverParams, InlayHint, InlayHintParams, Location,
    OptionalVersionedTextDocumentIdentifier, PrepareRenameParams, PrepareRenameResult, ReferenceParams,
    RenameParams, Request, SemanticTokens, SemanticTokensParams, SignatureHelp, SignatureHelpParams,
    TextDocumentEdit, TextDocumentIdentifier, TextDocumentPositionParams, TextEdit, WorkspaceEdit,
    WorkspaceSymbolParams, WorkspaceSymbolResponse,
};
use hako_fmt::FormatError;
use hako_hir::{File, Module};
use hako_ide::{Analysis, Changes, FileRange, RenameError, TextSize};
use hako_project::Interrupted;
use lsp_server::ErrorCode;
use serde_json::Value;

use crate::capabilities::Client;
use crate::documents::Documents;
use crate::positions::Lines;
use crate::{convert, diagnostics, edits};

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

/// What a request is answered from.
pub(crate) struct Requests<'a> {
    pub(crate) documents: &'a mut Documents,
    pub(crate) client: &'a Client,
}

impl Requests<'_> {
    pub(crate) fn handle(&mut self, method: &str, params: Value) -> Result<Value, Failure> {
        macro_rules! dispatch {
            ($($request:ident => $handler:ident,)*) => {$(
                if method == gen_lsp_types::$request::METHOD.as_str() {
                    let params: <gen_lsp_types::$request as Request>::Params = serde_json::from_value(params)?;
                    let result: <gen_lsp_types::$request as Request>::Result = self.$handler(params)?;
                    return Ok(serde_json::to_value(result)?);
                }
            )*};
        }
        dispatch! {
            DefinitionRequest => definition,
            ReferencesRequest => references,
            PrepareRenameRequest => prepare_rename,
            RenameRequest => rename,
            HoverRequest => hover,
            SignatureHelpRequest => signature_help,
            InlayHintRequest => inlay_hints,
            DocumentHighlightRequest => document_highlights,
            FoldingRangeRequest => folding_ranges,
            CodeActionRequest => code_actions,
            CompletionRequest => completion,
            DocumentSymbolRequest => document_symbols,
            WorkspaceSymbolRequest => workspace_symbols,
            SemanticTokensRequest => semantic_tokens,
            DocumentFormattingRequest => formatting,
        }
        Err(Failure::Error(ErrorCode::MethodNotFound, format!("there is no request `{method}`")))
    }

    fn file(&mut self, id: &TextDocumentIdentifier) -> (File, Lines) {
        let path = self.documents.activate(&id.uri);
        let file = self.documents.workspace.db().file(&path);
        (file, self.documents.lines(file))
    }

    /// Compiles the workspace, so that the types are known.
    fn module(&mut self, id: &TextDocumentIdentifier) -> Result<(Module, Lines), Failure> {
        let (file, lines) = self.file(id);
        self.documents.workspace.compile()?;
        Ok((self.documents.workspace.module(file)?, lines))
    }

    fn cursor(&mut self, at: &TextDocumentPositionParams) -> Result<(Module, TextSize, Lines), Failure> {
        let (module, lines) = self.module(&at.text_document)?;
        Ok((module, lines.offset(at.position), lines))
    }

    fn analysis(&self) -> Analysis<'_> {
        self.documents.workspace.analysis()
    }

    /// Fails unless the server's text of the file is the editor's, so that edits would land where they are meant.
    fn check_editable(&self, file: File) -> Result<(), Failure> {
        match self.documents.of_file(file).last() {
            Some(document) if !document.is_in_step => {
                let reason =
                    format!("a change to {} could not be read; close it and open it again", document.uri);
                Err(Failure::Error(ErrorCode::RequestFailed, reason))
            }
            _ => Ok(()),
        }
    }

    fn definition(&mut self, params: DefinitionParams) -> Answer<DefinitionResponse> {
        let (module, offset, _) = self.cursor(&params.text_document_position_params)?;
        let places = hako_ide::definition(self.analysis(), module, offset);
        Ok(Some(Definition::LocationList(self.documents.locations(places)).into()))
    }

    fn references(&mut self, params: ReferenceParams) -> Answer<Vec<Location>> {
        let (module, offset, _) = self.cursor(&params.text_document_position_params)?;
        let workspace = &self.documents.workspace;
        let places = hako_ide::references(workspace, module, offset, params.context.include_declaration)?;
        Ok(Some(self.documents.locations(places)))
    }

    fn prepare_rename(&mut self, params: PrepareRenameParams) -> Answer<PrepareRenameResult> {
        let (module, offset, lines) = self.cursor(&params.text_document_position_params)?;
        let range = hako_ide::prepare_rename(self.analysis(), module, offset)?;
        Ok(Some(lines.range(range).into()))
    }

    fn rename(&mut self, params: RenameParams) -> Answer<WorkspaceEdit> {
        // These edits go to files that the user is not looking at, so they rest on no report of what changed.
        self.documents.workspace.reread_everything();
        let (module, offset, _) = self.cursor(&params.text_document_position_params)?;
        let changes = hako_ide::rename(&mut self.documents.workspace, module, offset, &params.new_name)?;
        Ok(Some(self.workspace_edit(changes)?))
    }

    fn workspace_edit(&self, changes: Changes) -> Result<WorkspaceEdit, Failure> {
        let mut result = WorkspaceEdit::default();
        for (file, edits) in changes {
            self.check_editable(file)?;
            let (uri, lines) = (self.documents.uri(file), self.documents.lines(file));
            let edits = edits.into_iter().map(|edit| TextEdit::new(lines.range(edit.range), edit.text));
            if self.client.versioned_edits {
                let text_document = OptionalVersionedTextDocumentIdentifier {
                    version: self.documents.of_file(file).last().map(|document| document.version),
                    text_document_identifier: TextDocumentIdentifier { uri },
                };
                let change = TextDocumentEdit { text_document, edits: edits.map(Into::into).collect() };
                result.document_changes.get_or_insert_default().push(change.into());
            } else {
                result.changes.get_or_insert_default().insert(uri, edits.collect());
            }
        }
        Ok(result)
    }

    fn code_actions(&mut self, params: CodeActionParams) -> Answer<Vec<CodeActionResponse>> {
        let is_wanted =
            |kind: &CodeActionKind| matches!(kind, CodeActionKind::QuickFix | CodeActionKind::Empty);
        if !self.client.code_actions || params.context.only.is_some_and(|only| !only.iter().any(is_wanted)) {
            return Ok(None);
        }
        let (module, lines) = self.module(&params.text_document)?;
        let (workspace, uri) = (&self.documents.workspace, &params.text_document.uri);
        let fixes = hako_ide::quick_fixes(workspace, module, lines.offsets(params.range));
        let actions = fixes.into_iter().map(|fix| {
            Ok(CodeActionResponse::CodeAction(CodeAction {
                title: fix.title,
                kind: Some(CodeActionKind::QuickFix),
                diagnostics: Some(vec![diagnostics::convert(fix.diagnostic, uri, &lines, self.client)]),
                is_preferred: self.client.preferred_actions.then_some(fix.is_preferred),
                edit: Some(self.workspace_edit(vec![(module.file(workspace.db()), vec![fix.edit])])?),
                ..Default::default()
            }))
        });
        actions.collect::<Result<_, _>>().map(Some)
    }

    fn signature_help(&mut self, params: SignatureHelpParams) -> Answer<SignatureHelp> {
        let (module, offset, _) = self.cursor(&params.text_document_position_params)?;
        let help = hako_ide::signature_help(self.analysis(), module, offset);
        Ok(help.map(|help| convert::signature_help(help, self.client)))
    }

    fn inlay_hints(&mut self, params: InlayHintParams) -> Answer<Vec<InlayHint>> {
        let (module, lines) = self.module(&params.text_document)?;
        let hints = hako_ide::hints(self.analysis(), module, lines.offsets(params.range));
        Ok(Some(hints.into_iter().map(|hint| convert::inlay_hint(hint, &lines)).collect()))
    }

    fn document_highlights(&mut self, params: DocumentHighlightParams) -> Answer<Vec<DocumentHighlight>> {
        let (module, offset, lines) = self.cursor(&params.text_document_position_params)?;
        let highlights = hako_ide::mentions(self.analysis(), module, offset).into_iter().map(|mention| {
            let kind =
                if mention.is_written { DocumentHighlightKind::Write } else { DocumentHighlightKind::Read };
            DocumentHighlight { range: lines.range(mention.range), kind: Some(kind) }
        });
        Ok(Some(highlights.collect()))
    }

    fn folding_ranges(&mut self, params: FoldingRangeParams) -> Answer<Vec<FoldingRange>> {
        let (file, lines) = self.file(&params.text_document);
        let folds = hako_ide::folds(self.documents.workspace.db(), file);
        Ok(Some(convert::folding_ranges(&folds, &lines, self.client)))
    }

    fn hover(&mut self, params: HoverParams) -> Answer<Hover> {
        let (module, offset, lines) = self.cursor(&params.text_document_position_params)?;
        Ok(hako_ide::hover(self.analysis(), module, offset).map(|hover| Hover {
            contents: convert::hover_text(&hover.notes, self.client).into(),
            range: Some(lines.range(hover.range)),
        }))
    }

    fn completion(&mut self, params: CompletionParams) -> Answer<CompletionResponse> {
        let at = &params.text_document_position_params;
        let (file, lines) = self.file(&at.text_document);
        let workspace = &mut self.documents.workspace;
        let (module, offset) = (workspace.module(file)?, lines.offset(at.position));
        if hako_ide::completion_needs_types(workspace.db(), module, offset) {
            workspace.compile()?;
        }
        let found = hako_ide::complete(self.analysis(), module, offset);
        Ok(Some(convert::completions(found, &lines, self.client).into()))
    }

    fn document_symbols(&mut self, params: DocumentSymbolParams) -> Answer<DocumentSymbolResponse> {
        let (file, lines) = self.file(&params.text_document);
        let declarations = hako_ide::declarations(self.documents.workspace.db(), file);
        let takes_new_kinds = self.client.new_document_symbol_kinds;
        if self.client.nested_symbols {
            let text = self.documents.text(file);
            return Ok(Some(convert::nested_symbols(declarations, text, &lines, takes_new_kinds).into()));
        }
        let symbols = declarations.written().map(|declaration| {
            let location = Location::new(params.text_document.uri.clone(), lines.range(declaration.range));
            convert::flat_symbol(declaration, location, takes_new_kinds)
        });
        Ok(Some(DocumentSymbolResponse::SymbolInformationList(symbols.collect())))
    }

    fn workspace_symbols(&mut self, params: WorkspaceSymbolParams) -> Answer<WorkspaceSymbolResponse> {
        self.documents.workspace.compile()?;
        let found = hako_ide::search(&self.documents.workspace, &params.query);
        let names =
            found.iter().map(|&(file, declaration)| FileRange { file, range: declaration.name_range });
        let symbols =
            found.iter().zip(self.documents.locations(names)).map(|((_, declaration), location)| {
                convert::flat_symbol(declaration, location, self.client.new_workspace_symbol_kinds)
            });
        Ok(Some(WorkspaceSymbolResponse::SymbolInformationList(symbols.collect())))
    }

    fn semantic_tokens(&mut self, params: SemanticTokensParams) -> Answer<SemanticTokens> {
        let (module, lines) = self.module(&params.text_document)?;
        let highlights = hako_ide::highlight(self.analysis(), module);
        Ok(Some(convert::semantic_tokens(&highlights, &lines)))
    }

    fn formatting(&mut self, params: DocumentFormattingParams) -> Answer<Vec<TextEdit>> {
        let (file, lines) = self.file(&params.text_document);
        self.check_editable(file)?;
        // Of a file that is open under another URI, or is not valid UTF-8, the server lacks the text to edit.
        let has_text = match self.documents.of_file(file) {
            [] => matches!(file.contents(self.documents.workspace.db()), hako_hir::Contents::Text(_)),
            _ => self.documents.is_open(&params.text_document.uri),
        };
        if !has_text {
            return Ok(None);
        }
        let text = self.documents.text(file);
        match hako_fmt::format(&text[lines.whole()]) {
            Ok(formatted) => Ok(Some(edits::to_formatted(text, &lines, &formatted))),
            // The error is already shown, and formatting at each save should not repeat it.
            Err(FormatError::Syntax(_)) => Ok(None),
            Err(error) => Err(Failure::Error(ErrorCode::InternalError, error.to_string())),
        }
    }
}
