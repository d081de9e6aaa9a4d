//! The parts of a file that an editor can fold away.

use hako_hir::{Db, File, parse};
use hako_syntax::{Element, Node, SyntaxKind, TextRange};

pub struct Fold {
    /// It spans lines. The first of them stays in view.
    pub range: TextRange,
    pub kind: FoldKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FoldKind {
    /// From a bracket to the one that closes it, whose line stays in view too.
    Brackets,
    Comments,
    Imports,
    Text,
}

/// In source order.
pub fn folds(db: &dyn Db, file: File) -> Vec<Fold> {
    let (root, text) = (parse(db, file).root(), file.contents(db).shown());
    let mut found = Vec::new();
    for node in [root].into_iter().chain(root.descendants().filter_map(Element::into_node)) {
        add_among_children(&mut found, node, text);
    }
    found.retain(|fold| text[fold.range].contains('\n'));
    found.sort_by_key(|fold| fold.range.start());
    found
}

fn add_among_children(found: &mut Vec<Fold>, node: Node<'_>, text: &str) {
    use SyntaxKind::{LBrace, LBracket, LParen, PercentBrace, RBrace, RBracket, RParen};
    let mut opener = None;
    // Whether the last fold is a run of comments or of `using` lines that the next line may continue.
    let mut is_in_run = false;
    for child in node.children() {
        let range = child.range();
        let kind = match child.kind() {
            SyntaxKind::Whitespace => {
                is_in_run &= text[range].matches('\n').count() <= 1;
                continue;
            }
            SyntaxKind::Comment if starts_line(text, range) => Some(FoldKind::Comments),
            SyntaxKind::Comment => continue,
            SyntaxKind::Using => Some(FoldKind::Imports),
            SyntaxKind::Str => {
                found.push(Fold { range, kind: FoldKind::Text });
                None
            }
            LBrace | PercentBrace | LBracket | LParen => {
                opener = Some(range);
                None
            }
            RBrace | RBracket | RParen => {
                found.extend(
                    opener.take().map(|opener| Fold { range: opener.cover(range), kind: FoldKind::Brackets }),
                );
                None
            }
            _ => None,
        };
        match (kind, found.last_mut()) {
            (Some(kind), Some(run)) if is_in_run && run.kind == kind => run.range = run.range.cover(range),
            (Some(kind), _) => found.push(Fold { range, kind }),
            (None, _) => {}
        }
        is_in_run = kind.is_some();
    }
}

fn starts_line(text: &str, range: TextRange) -> bool {
    let before = text[..range.start().into()].trim_end_matches([' ', '\t', '\u{feff}']);
    before.is_empty() || before.ends_with('\n')
}
