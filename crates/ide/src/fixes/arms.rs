//! Adds the arms that a `match` lacks.

use hako_hir::{Db, Diagnostic, Module, lookup, parse};
use hako_syntax::{SyntaxKind, TextRange, ast};

use super::Layout;
use crate::Edit;
use crate::cursor::{code_before, nodes_before};
use crate::names::function_at;

const PLACEHOLDER: &str = "panic(\"not handled\")";

pub(super) fn missing(
    db: &dyn Db,
    module: Module,
    diagnostic: &Diagnostic,
    layout: &Layout<'_>,
) -> Option<(String, Edit)> {
    let (root, keyword) = (parse(db, module.file(db)).root(), diagnostic.range);
    let written = ast::MatchExpr::cast(nodes_before(root, keyword.end())[0])?;
    let patterns = lookup::missing_patterns(db, function_at(db, module, keyword.start())?, keyword)?;
    let arms = patterns.iter().map(|pattern| format!("{pattern} => {PLACEHOLDER}"));

    let closing = written.node().token(SyntaxKind::RBrace)?.range().start();
    let last_code = code_before(root, closing)?;
    let is_closed_on_own_line = layout.line_start(closing) > last_code.range().start();
    let edit = if is_closed_on_own_line {
        let indentation = match written.arms().last() {
            Some(arm) => layout.indentation(arm.range().start()).to_owned(),
            None => format!("{}  ", layout.indentation(closing)),
        };
        let comma = if last_code.kind() == SyntaxKind::Comma { "," } else { "" };
        // The last arm's line may end in a comment, which belongs to that arm.
        let line_start = layout.line_start(closing);
        let is_line_blank = layout.text[TextRange::new(line_start, closing)].trim().is_empty();
        let lines = arms.map(|arm| format!("{indentation}{arm}{comma}{}", layout.line_break));
        Edit {
            range: TextRange::empty(if is_line_blank { line_start } else { closing }),
            text: lines.collect(),
        }
    } else {
        let comma = if matches!(last_code.kind(), SyntaxKind::Comma | SyntaxKind::LBrace) { "" } else { "," };
        Edit {
            range: TextRange::empty(last_code.range().end()),
            text: format!("{comma} {}", Vec::from_iter(arms).join(", ")),
        }
    };
    let title = match patterns {
        [only] => format!("Add an arm for `{only}`"),
        _ => format!("Add the {} missing arms", patterns.len()),
    };
    Some((title, edit))
}
