//! From the results of `hako_ide` to the protocol's types.

use gen_lsp_types::{
    ActiveParameter, BaseSymbolInformation, CompletionItem, CompletionItemKind, CompletionList,
    DocumentSymbol, Documentation, FoldingRange, FoldingRangeKind, InlayHint, InlayHintKind, Label, Location,
    MarkupContent, MarkupKind, ParameterInformation, ParameterInformationLabel, Position, SemanticToken,
    SemanticTokenModifiers, SemanticTokenTypes, SemanticTokens, SemanticTokensLegend, SignatureHelp,
    SignatureInformation, SymbolInformation, SymbolKind, TextEdit,
};
use hako_ide::{
    Completions, Declaration, Declarations, Fold, FoldKind, Highlight, Hint, HintKind, Kind, Note, Signature,
};

use crate::capabilities::Client;
use crate::positions::Lines;

/// What each kind is called in the protocol's three lists. A semantic token names its type by its index here.
static KINDS: [(Kind, SemanticTokenTypes, CompletionItemKind, SymbolKind); 16] = {
    use {CompletionItemKind as Item, SemanticTokenTypes as Token, SymbolKind as Symbol};
    [
        (Kind::Module, Token::Namespace, Item::Module, Symbol::Module),
        (Kind::Box, Token::Class, Item::Class, Symbol::Class),
        (Kind::Interface, Token::Interface, Item::Interface, Symbol::Interface),
        (Kind::Enum, Token::Enum, Item::Enum, Symbol::Enum),
        (Kind::Variant, Token::EnumMember, Item::EnumMember, Symbol::EnumMember),
        (Kind::Function, Token::Function, Item::Function, Symbol::Function),
        (Kind::Method, Token::Method, Item::Method, Symbol::Method),
        (Kind::Field, Token::Property, Item::Field, Symbol::Field),
        (Kind::Parameter, Token::Parameter, Item::Variable, Symbol::Variable),
        (Kind::Variable, Token::Variable, Item::Variable, Symbol::Variable),
        (Kind::Keyword, Token::Keyword, Item::Keyword, Symbol::String),
        (Kind::Comment, Token::Comment, Item::Text, Symbol::String),
        (Kind::String, Token::String, Item::Text, Symbol::String),
        (Kind::Number, Token::Number, Item::Value, Symbol::Number),
        (Kind::Record, Token::Struct, Item::Struct, Symbol::Struct),
        (Kind::TypeAlias, Token::Type, Item::Interface, Symbol::Interface),
    ]
};

fn row_of(kind: Kind) -> usize {
    let kind = match kind {
        Kind::Global | Kind::Table => Kind::Variable,
        Kind::Brand => Kind::TypeAlias,
        other => other,
    };
    KINDS.iter().position(|&(listed, ..)| listed == kind).expect("every kind has a row")
}

/// Of the kinds that are used here, only `EnumMember` and `Struct` came after the protocol's first version.
fn symbol_kind(kind: Kind, takes_new_kinds: bool) -> SymbolKind {
    match KINDS[row_of(kind)] {
        (.., SymbolKind::EnumMember) if !takes_new_kinds => SymbolKind::Constant,
        (.., SymbolKind::Struct) if !takes_new_kinds => SymbolKind::Class,
        (.., symbol) => symbol,
    }
}

fn completion_kind(kind: Kind, takes_new_kinds: bool) -> CompletionItemKind {
    match KINDS[row_of(kind)] {
        (_, _, CompletionItemKind::EnumMember, _) if !takes_new_kinds => CompletionItemKind::Value,
        (_, _, CompletionItemKind::Struct, _) if !takes_new_kinds => CompletionItemKind::Class,
        (_, _, item, _) => item,
    }
}

pub(crate) fn legend() -> SemanticTokensLegend {
    let modifiers = [SemanticTokenModifiers::Declaration, SemanticTokenModifiers::DefaultLibrary];
    SemanticTokensLegend {
        token_types: KINDS.iter().map(|(_, token, ..)| token.as_str().to_owned()).collect(),
        token_modifiers: modifiers.iter().map(|modifier| modifier.as_str().to_owned()).collect(),
    }
}

/// The protocol wants each token on one line, and placed relative to the one before it.
pub(crate) fn semantic_tokens(highlights: &[Highlight], lines: &Lines) -> SemanticTokens {
    let mut tokens = Vec::new();
    let mut previous = Position::default();
    for highlight in highlights {
        for range in lines.split(highlight.range) {
            let delta_line = range.start.line - previous.line;
            tokens.push(SemanticToken {
                delta_line,
                delta_start: range.start.character - if delta_line == 0 { previous.character } else { 0 },
                length: range.end.character - range.start.character,
                token_type: row_of(highlight.kind) as u32,
                // One bit for each modifier of the legend.
                token_modifiers_bitset: u32::from(highlight.is_declaration)
                    | u32::from(highlight.is_builtin) << 1,
            });
            previous = range.start;
        }
    }
    SemanticTokens { result_id: None, data: tokens }
}

pub(crate) fn hover_text(notes: &[Note], client: &Client) -> MarkupContent {
    let (kind, before_code, after_code, between_notes) = if client.markdown_in_hover {
        (MarkupKind::Markdown, "```hako\n", "\n```", "\n\n---\n\n")
    } else {
        (MarkupKind::PlainText, "", "", "\n\n")
    };
    let texts: Vec<String> = notes
        .iter()
        .map(|Note { code, prose }| {
            format!("{before_code}{code}{after_code}\n\n{prose}").trim_end().to_owned()
        })
        .collect();
    MarkupContent { kind, value: texts.join(between_notes) }
}

fn documentation(prose: String, takes_markdown: bool) -> Option<Documentation> {
    (!prose.is_empty()).then_some(match takes_markdown {
        true => Documentation::MarkupContent(MarkupContent { kind: MarkupKind::Markdown, value: prose }),
        false => Documentation::String(prose),
    })
}

pub(crate) fn signature_help(help: hako_ide::SignatureHelp, client: &Client) -> SignatureHelp {
    let Signature { parameters, is_variadic, .. } = &help.signatures[help.active];
    let parameter = if *is_variadic { help.argument.min(parameters.len() - 1) } else { help.argument };
    let signatures = help.signatures.into_iter().map(|Signature { note, parameters, .. }| {
        let code_units = |offset: usize| note.code[..offset].encode_utf16().count() as u32;
        let parameters = parameters.into_iter().map(|range| {
            let label = match client.parameter_offsets {
                true => ParameterInformationLabel::Tuple((code_units(range.start), code_units(range.end))),
                false => ParameterInformationLabel::String(note.code[range].to_owned()),
            };
            ParameterInformation { label, documentation: None }
        });
        SignatureInformation {
            parameters: Some(parameters.collect()),
            label: note.code,
            documentation: documentation(note.prose, client.markdown_in_signatures),
            active_parameter: None,
        }
    });
    SignatureHelp {
        signatures: signatures.collect(),
        active_signature: Some(help.active as u32),
        active_parameter: Some(ActiveParameter::Int(parameter as u32)),
    }
}

pub(crate) fn inlay_hint(hint: Hint, lines: &Lines) -> InlayHint {
    let is_parameter = hint.kind == HintKind::Parameter;
    InlayHint {
        position: lines.position(hint.offset),
        label: Label::String(hint.text),
        kind: Some(if is_parameter { InlayHintKind::Parameter } else { InlayHintKind::Type }),
        text_edits: None,
        tooltip: None,
        padding_left: None,
        padding_right: is_parameter.then_some(true),
        data: None,
    }
}

/// Whole lines, which every editor can fold.
pub(crate) fn folding_ranges(folds: &[Fold], lines: &Lines, client: &Client) -> Vec<FoldingRange> {
    let ranges = folds.iter().map(|fold| {
        let range = lines.range(fold.range);
        let kind = match fold.kind {
            FoldKind::Comments => Some(FoldingRangeKind::Comment),
            FoldKind::Imports => Some(FoldingRangeKind::Imports),
            FoldKind::Brackets | FoldKind::Text => None,
        };
        // The line of a closing bracket may go on, as in `} else {`.
        let end_line = range.end.line - u32::from(kind.is_none());
        FoldingRange { start_line: range.start.line, end_line, kind, ..Default::default() }
    });
    let mut ranges: Vec<_> = ranges.filter(|range| range.start_line < range.end_line).collect();
    // A line has room for one mark, and the first fold that starts there is the outermost.
    ranges.dedup_by_key(|range| range.start_line);
    if let Some(most) = client.most_folds.filter(|&most| most < ranges.len()) {
        ranges.sort_by_key(|range| std::cmp::Reverse(range.end_line - range.start_line));
        ranges.truncate(most);
        ranges.sort_by_key(|range| range.start_line);
    }
    ranges
}

pub(crate) fn completions(found: Completions, lines: &Lines, client: &Client) -> CompletionList {
    let typed = lines.range(found.range);
    let items = found.items.into_iter().enumerate().map(|(rank, item)| {
        let (detail, prose) = item.note.map(|Note { code, prose }| (code, prose)).unzip();
        CompletionItem {
            label: item.name.to_string(),
            kind: Some(completion_kind(item.kind, client.new_completion_kinds)),
            detail,
            documentation: prose.and_then(|prose| documentation(prose, client.markdown_in_completion)),
            sort_text: Some(format!("{rank:03}")),
            // Left to itself an editor replaces the last word, but a module's path can be several words.
            text_edit: (item.kind == Kind::Module)
                .then(|| TextEdit::new(typed, item.name.to_string()).into()),
            ..Default::default()
        }
    });
    // The list depends on what has been typed, so an editor that kept it would miss a built-in's aliases.
    CompletionList { is_incomplete: true, items: items.collect(), ..Default::default() }
}

/// Members go below the declaration that encloses them.
pub(crate) fn nested_symbols(
    declarations: &Declarations,
    text: &str,
    lines: &Lines,
    takes_new_kinds: bool,
) -> Vec<DocumentSymbol> {
    let mut outline: Vec<(&Declaration, DocumentSymbol)> = Vec::new();
    for declaration in declarations.written() {
        #[expect(deprecated, reason = "the field has to be given")]
        let symbol = DocumentSymbol {
            name: declaration.name.to_string(),
            detail: Some(declaration.signature(text)),
            kind: symbol_kind(declaration.kind, takes_new_kinds),
            tags: None,
            deprecated: None,
            range: lines.range(declaration.range),
            selection_range: lines.range(declaration.name_range),
            children: None,
        };
        match outline.last_mut().filter(|(outer, _)| outer.range.contains_range(declaration.range)) {
            Some((_, outer)) => outer.children.get_or_insert_default().push(symbol),
            None => outline.push((declaration, symbol)),
        }
    }
    outline.into_iter().map(|(_, symbol)| symbol).collect()
}

#[expect(deprecated, reason = "the field has to be given")]
pub(crate) fn flat_symbol(
    declaration: &Declaration,
    location: Location,
    takes_new_kinds: bool,
) -> SymbolInformation {
    let base_symbol_information = BaseSymbolInformation {
        name: declaration.name.to_string(),
        kind: symbol_kind(declaration.kind, takes_new_kinds),
        tags: None,
        container_name: declaration.owner.as_ref().map(ToString::to_string),
    };
    SymbolInformation { deprecated: None, location, base_symbol_information }
}
