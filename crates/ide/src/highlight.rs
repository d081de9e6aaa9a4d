//! What each token of a file is, for colouring.

use hako_hir::{Db, Module, parse};
use hako_syntax::{Element, SyntaxKind, TextRange};

use crate::names::{Names, Occurrence, Symbol};
use crate::{Analysis, Kind};

pub struct Highlight {
    /// It may span lines.
    pub range: TextRange,
    pub kind: Kind,
    pub is_declaration: bool,
    pub is_builtin: bool,
}

/// In source order.
pub fn highlight(analysis: Analysis<'_>, module: Module) -> Vec<Highlight> {
    let (db, occurrences) = (analysis.db, Names::of(analysis, module).occurrences);
    let tokens = parse(db, module.file(db)).root().descendants().filter_map(Element::into_token);
    let highlights = tokens.filter_map(|token| {
        let range = token.range();
        let kind = match token.kind() {
            SyntaxKind::Name | SyntaxKind::NameRef => return of_name(db, &occurrences, range),
            SyntaxKind::Comment => Kind::Comment,
            SyntaxKind::Str => Kind::String,
            SyntaxKind::Int | SyntaxKind::Float => Kind::Number,
            other if other.is_keyword() => Kind::Keyword,
            _ => return None,
        };
        Some(Highlight { range, kind, is_declaration: false, is_builtin: false })
    });
    highlights.collect()
}

fn of_name(db: &dyn Db, occurrences: &[Occurrence], range: TextRange) -> Option<Highlight> {
    // The occurrence may be wider than the name: the target of `using app.log` is one.
    let index = occurrences.partition_point(|earlier| earlier.range.end() < range.end());
    let occurrence = occurrences.get(index).filter(|found| found.range.contains_range(range))?;
    Some(Highlight {
        range,
        kind: occurrence.symbol.kind(db)?,
        is_declaration: occurrence.is_declaration(),
        is_builtin: matches!(occurrence.symbol, Symbol::Builtin(_)),
    })
}
