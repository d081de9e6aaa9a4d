//! `// hako: allow(kind, …)`, which silences those warnings on its own line, or on the next if it stands alone.

use hako_hir::{Db, Diagnostic, File, line_index, parse};
use hako_syntax::{Element, Node, SyntaxKind, TextSize};

const MARKER: &str = "hako: allow(";
const MOST_COMMENT_BYTES: usize = 1_000;

/// Whether a comment silences the diagnostic. Errors cannot be silenced.
pub fn is_silenced(db: &dyn Db, file: File, diagnostic: &Diagnostic) -> bool {
    let Some(kind) = diagnostic.kind else { return false };
    let (text, lines) = (file.contents(db).shown(), line_index(db, file));
    let own_line = lines.line_col(diagnostic.range.start()).line;
    let allows = |line: u32| {
        let range = lines.line_range(line)?;
        // The comment ends its line. Looking only there keeps many warnings on one long line cheap.
        let code = text[range].trim_end();
        let last_byte = range.start() + TextSize::of(code).checked_sub(1.into())?;
        let tail = &code[code.floor_char_boundary(code.len().saturating_sub(MOST_COMMENT_BYTES))..];
        let (_, after_marker) = tail.rsplit_once(MARKER)?;
        let (names, _) = after_marker.split_once(')')?;
        let comment =
            comment_at(parse(db, file).root(), last_byte).filter(|comment| comment.contains(MARKER))?;
        let applies = line == own_line || comment.trim_end() == code.trim_start();
        Some(applies && names.split(',').any(|name| name.trim() == kind.name()))
    };
    allows(own_line) == Some(true) || (own_line > 1 && allows(own_line - 1) == Some(true))
}

/// The text of the comment that this byte is part of, if it is.
fn comment_at(mut node: Node<'_>, offset: TextSize) -> Option<&str> {
    loop {
        match node.children().find(|child| child.range().contains(offset))? {
            Element::Node(inner) => node = inner,
            Element::Token(token) => return (token.kind() == SyntaxKind::Comment).then(|| token.text()),
        }
    }
}
