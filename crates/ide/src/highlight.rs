//! What each token of a file is, for colouring.

use hako_hir::{Db, Module, parse};
use hako_syntax::{Element, SyntaxKind, TextRange};

use crate::Kind;
use crate::names::{Names, Symbol};

pub struct Highlight {
    /// It may span lines.
    pub range: TextRange,
    pub kind: Kind,
    pub is_declaration: bool,
    pub is_builtin: bool,
}

/// In source order.
pub fn highlight(db: &dyn Db, module: Module) -> Vec<Highlight> {
    let occurrences = Names::of(db, module).occurrences;
    let tokens = parse(db, module.file(db)).root().descendants().filter_map(Element::into_token);
    let highlights = tokens.filter_map(|token| {
        let (range, mut name) = (token.range(), None);
        let kind = match token.kind() {
            SyntaxKind::Comment => Kind::Comment,
            SyntaxKind::Str => Kind::String,
            SyntaxKind::Int | SyntaxKind::Float => Kind::Number,
            SyntaxKind::Name | SyntaxKind::NameRef => {
                name = occurrences.get(occurrences.partition_point(|it| it.range.end() < range.end()));
                name.filter(|it| it.range.contains_range(range))?.symbol.kind(db)?
            }
            other if other.is_keyword() => Kind::Keyword,
            _ => return None,
        };
        let is_builtin = name.is_some_and(|it| matches!(it.symbol, Symbol::Builtin(_)));
        Some(Highlight {
            range,
            kind,
            is_declaration: name.is_some_and(|it| it.is_declaration()),
            is_builtin,
        })
    });
    highlights.collect()
}
