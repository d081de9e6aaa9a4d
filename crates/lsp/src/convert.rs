//! From the results of `hako_ide` to the protocol's types.

use hako_ide::{Completions, Declaration, Declarations, Highlight, Kind, Note};
use lsp_types::{
    CompletionItem, CompletionItemKind as Item, CompletionList, DocumentSymbol, Documentation, MarkupContent,
    MarkupKind, Position, SemanticToken, SemanticTokenModifier, SemanticTokenType as Token, SemanticTokens,
    SemanticTokensLegend, SymbolKind as Symbol, TextEdit,
};

use crate::lines::Lines;

/// What each kind is called in the protocol's three lists. A token's type is its index here.
static KINDS: [(Kind, Token, Item, Symbol); 14] = [
    (Kind::Module, Token::NAMESPACE, Item::MODULE, Symbol::MODULE),
    (Kind::Box, Token::CLASS, Item::CLASS, Symbol::CLASS),
    (Kind::Interface, Token::INTERFACE, Item::INTERFACE, Symbol::INTERFACE),
    (Kind::Enum, Token::ENUM, Item::ENUM, Symbol::ENUM),
    (Kind::Variant, Token::ENUM_MEMBER, Item::ENUM_MEMBER, Symbol::ENUM_MEMBER),
    (Kind::Function, Token::FUNCTION, Item::FUNCTION, Symbol::FUNCTION),
    (Kind::Method, Token::METHOD, Item::METHOD, Symbol::METHOD),
    (Kind::Field, Token::PROPERTY, Item::FIELD, Symbol::FIELD),
    (Kind::Parameter, Token::PARAMETER, Item::VARIABLE, Symbol::VARIABLE),
    (Kind::Variable, Token::VARIABLE, Item::VARIABLE, Symbol::VARIABLE),
    (Kind::Keyword, Token::KEYWORD, Item::KEYWORD, Symbol::KEY),
    (Kind::Comment, Token::COMMENT, Item::TEXT, Symbol::STRING),
    (Kind::String, Token::STRING, Item::TEXT, Symbol::STRING),
    (Kind::Number, Token::NUMBER, Item::VALUE, Symbol::NUMBER),
];

fn index_of(kind: Kind) -> usize {
    let kind = if kind == Kind::Global { Kind::Variable } else { kind };
    KINDS.iter().position(|row| row.0 == kind).expect("every kind has a row")
}

pub(crate) fn symbol_kind(kind: Kind) -> Symbol {
    KINDS[index_of(kind)].3
}

pub(crate) fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: KINDS.iter().map(|row| row.1.clone()).collect(),
        token_modifiers: vec![SemanticTokenModifier::DECLARATION, SemanticTokenModifier::DEFAULT_LIBRARY],
    }
}

pub(crate) fn semantic_tokens(highlights: &[Highlight], lines: &Lines) -> SemanticTokens {
    let mut previous = Position::default();
    let parts = highlights.iter().flat_map(|it| lines.split(it.range).map(move |range| (it, range)));
    let tokens = parts.map(|(it, range)| {
        let before = std::mem::replace(&mut previous, range.start);
        let delta_line = range.start.line - before.line;
        SemanticToken {
            delta_line,
            delta_start: range.start.character - if delta_line == 0 { before.character } else { 0 },
            length: range.end.character - range.start.character,
            token_type: index_of(it.kind) as u32,
            token_modifiers_bitset: u32::from(it.is_declaration) | u32::from(it.is_builtin) << 1,
        }
    });
    SemanticTokens { result_id: None, data: tokens.collect() }
}

fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

pub(crate) fn notes(notes: &[Note]) -> MarkupContent {
    let notes = notes
        .iter()
        .map(|Note { code, prose }| format!("```hako\n{code}\n```\n\n{prose}").trim_end().to_owned());
    markdown(notes.collect::<Vec<_>>().join("\n\n---\n\n"))
}

pub(crate) fn completions(found: Completions, lines: &Lines) -> CompletionList {
    let range = lines.range(found.range);
    let items = found.items.into_iter().enumerate().map(|(rank, it)| {
        let (detail, prose) = it.note.map(|Note { code, prose }| (code, prose)).unzip();
        CompletionItem {
            label: it.name.to_string(),
            kind: Some(KINDS[index_of(it.kind)].2),
            detail,
            documentation: prose
                .filter(|it| !it.is_empty())
                .map(|it| Documentation::MarkupContent(markdown(it))),
            sort_text: Some(format!("{rank:03}")),
            // An editor replaces a word by itself, but it would take a path for several.
            text_edit: (it.kind == Kind::Module).then(|| TextEdit::new(range, it.name.to_string()).into()),
            ..Default::default()
        }
    });
    // The list depends on what has been typed, so an editor that kept it would miss a built-in's aliases.
    CompletionList { is_incomplete: true, items: items.collect() }
}

/// Members go below the declaration that encloses them.
pub(crate) fn outline(declarations: &Declarations, text: &str, lines: &Lines) -> Vec<DocumentSymbol> {
    let mut outline: Vec<(&Declaration, DocumentSymbol)> = Vec::new();
    for declaration in declarations.iter().filter(|it| !it.is_implicit) {
        #[expect(deprecated, reason = "the field has to be given")]
        let symbol = DocumentSymbol {
            name: declaration.name.to_string(),
            detail: Some(declaration.signature(text)),
            kind: symbol_kind(declaration.kind),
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
