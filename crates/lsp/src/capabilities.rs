//! The handshake: what the editor can show, and what the server offers.

use gen_lsp_types::{
    CodeActionKind, CodeActionOptions, CompletionOptions, DiagnosticTag, InitializeResult,
    LspNotificationMethod, MarkupKind, Registration, RegistrationParams, RenameOptions,
    SemanticTokensOptions, ServerCapabilities, ServerInfo, SignatureHelpOptions, TextDocumentSyncKind,
    TextDocumentSyncOptions, WorkspaceFoldersServerCapabilities, WorkspaceOptions,
};
use serde_json::{Value, json};

use crate::convert;

/// What the editor has said that it understands. The default is an editor that has said nothing.
#[derive(Default)]
pub(crate) struct Client {
    pub(crate) markdown_in_hover: bool,
    pub(crate) markdown_in_completion: bool,
    pub(crate) markdown_in_signatures: bool,
    /// Whether a parameter can be given by its place in a signature, and not only by its text.
    pub(crate) parameter_offsets: bool,
    pub(crate) nested_symbols: bool,
    /// Whether it takes kinds that the protocol's first version did not have. One that lists any kinds has to
    /// cope with all.
    pub(crate) new_document_symbol_kinds: bool,
    pub(crate) new_workspace_symbol_kinds: bool,
    pub(crate) new_completion_kinds: bool,
    pub(crate) related_information: bool,
    pub(crate) unnecessary_tag: bool,
    /// Whether an edit can name the version that it is meant for.
    pub(crate) versioned_edits: bool,
    /// Whether a code action can carry its edit. Without that it could only name a command.
    pub(crate) code_actions: bool,
    pub(crate) preferred_actions: bool,
    pub(crate) most_folds: Option<usize>,
    pub(crate) refreshes_hints: bool,
    prepares_rename: bool,
    watches_files: bool,
}

impl Client {
    /// Looks up single values, so that a mistake in a capability that is not needed here does no harm.
    pub(crate) fn new(capabilities: &Value) -> Client {
        let (document, workspace) = (&capabilities["textDocument"], &capabilities["workspace"]);
        let (completion, diagnostics) = (&document["completion"], &document["publishDiagnostics"]);
        let prefers_markdown = |formats: &Value| formats[0] == json!(MarkupKind::Markdown);
        let tags = diagnostics["tagSupport"]["valueSet"].as_array();
        let signatures = &document["signatureHelp"]["signatureInformation"];
        Client {
            markdown_in_hover: prefers_markdown(&document["hover"]["contentFormat"]),
            markdown_in_completion: prefers_markdown(&completion["completionItem"]["documentationFormat"]),
            markdown_in_signatures: prefers_markdown(&signatures["documentationFormat"]),
            parameter_offsets: signatures["parameterInformation"]["labelOffsetSupport"] == true,
            nested_symbols: document["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            new_document_symbol_kinds: document["documentSymbol"]["symbolKind"]["valueSet"].is_array(),
            new_workspace_symbol_kinds: workspace["symbol"]["symbolKind"]["valueSet"].is_array(),
            new_completion_kinds: completion["completionItemKind"]["valueSet"].is_array(),
            related_information: diagnostics["relatedInformation"] == true,
            unnecessary_tag: tags.is_some_and(|tags| tags.contains(&json!(DiagnosticTag::Unnecessary))),
            versioned_edits: workspace["workspaceEdit"]["documentChanges"] == true,
            code_actions: document["codeAction"]["codeActionLiteralSupport"].is_object(),
            preferred_actions: document["codeAction"]["isPreferredSupport"] == true,
            most_folds: document["foldingRange"]["rangeLimit"].as_u64().map(|limit| limit as usize),
            refreshes_hints: workspace["inlayHint"]["refreshSupport"] == true,
            prepares_rename: document["rename"]["prepareSupport"] == true,
            watches_files: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
        }
    }

    pub(crate) fn offer(&self) -> InitializeResult {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::Incremental),
            ..Default::default()
        };
        let rename = RenameOptions { prepare_provider: Some(true), ..Default::default() };
        let tokens = SemanticTokensOptions {
            legend: convert::legend(),
            full: Some(true.into()),
            ..Default::default()
        };
        let folders = WorkspaceFoldersServerCapabilities {
            supported: Some(true),
            change_notifications: Some(true.into()),
        };
        let actions = CodeActionOptions {
            code_action_kinds: Some(vec![CodeActionKind::QuickFix]),
            ..Default::default()
        };
        let capabilities = ServerCapabilities {
            text_document_sync: Some(sync.into()),
            definition_provider: Some(true.into()),
            references_provider: Some(true.into()),
            rename_provider: Some(if self.prepares_rename { rename.into() } else { true.into() }),
            hover_provider: Some(true.into()),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(vec![".".to_owned()]),
                ..Default::default()
            }),
            signature_help_provider: Some(SignatureHelpOptions {
                trigger_characters: Some(vec!["(".to_owned(), ",".to_owned()]),
                ..Default::default()
            }),
            inlay_hint_provider: Some(true.into()),
            document_highlight_provider: Some(true.into()),
            folding_range_provider: Some(true.into()),
            code_action_provider: self.code_actions.then(|| actions.into()),
            document_symbol_provider: Some(true.into()),
            workspace_symbol_provider: Some(true.into()),
            semantic_tokens_provider: Some(tokens.into()),
            document_formatting_provider: Some(true.into()),
            workspace: Some(WorkspaceOptions { workspace_folders: Some(folders), ..Default::default() }),
            ..Default::default()
        };
        let info =
            ServerInfo { name: "hako".to_owned(), version: Some(env!("CARGO_PKG_VERSION").to_owned()) };
        InitializeResult { capabilities, server_info: Some(info) }
    }

    /// What to ask of an editor that can watch the disk. No answer depends on its events: they only bring new
    /// diagnostics sooner.
    pub(crate) fn file_watchers(&self) -> Option<RegistrationParams> {
        self.watches_files.then(|| RegistrationParams {
            registrations: vec![Registration {
                id: "sources".to_owned(),
                method: LspNotificationMethod::WorkspaceDidChangeWatchedFiles.as_str().to_owned(),
                register_options: Some(json!({"watchers": [{"globPattern": "**/*.{hako,nyash,toml}"}]})),
            }],
        })
    }
}
