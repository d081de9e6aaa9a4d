//! Edits that put right what a diagnostic reports.
//!
//! Most come with the diagnostic, from the check that found it. Those that need the file's layout or the other
//! files of the workspace are made here.

mod arms;
mod imports;

use hako_hir::{Diagnostic, Fix, Module, Severity};
use hako_syntax::{TextRange, TextSize};

pub(crate) use self::imports::path_for_using;
use crate::cursor::token_before;
use crate::{Edit, Workspace};

pub struct QuickFix<'a> {
    pub diagnostic: &'a Diagnostic,
    pub title: String,
    /// In the diagnostic's file.
    pub edit: Edit,
    /// Whether it is the one likely cure, which an editor may apply without asking.
    pub is_preferred: bool,
}

/// The fixes for the diagnostics that touch `range`. The workspace must be compiled.
pub fn quick_fixes(workspace: &Workspace, module: Module, range: TextRange) -> Vec<QuickFix<'_>> {
    let db = workspace.db();
    let file = module.file(db);
    let layout = Layout::of(file.contents(db).shown());
    let (mut cures, mut silencers) = (Vec::new(), Vec::new());
    for report in workspace.reports().filter(|report| report.file == file) {
        let diagnostic = &report.diagnostic;
        if diagnostic.range.intersect(range).is_none() {
            continue;
        }
        let mut found = imports::missing(workspace, module, diagnostic, &layout);
        found.extend(diagnostic.fix.as_ref().map(|fix| replacement(fix, &layout)));
        found.extend(arms::missing(db, module, diagnostic, &layout));
        let is_preferred = found.len() == 1;
        cures.extend(found.into_iter().map(|(title, edit)| QuickFix {
            diagnostic,
            title,
            edit,
            is_preferred,
        }));

        let line_start = layout.line_start(diagnostic.range.start());
        // A line that continues a String or a comment has no room above it.
        let is_within_token = token_before(hako_hir::parse(db, file).root(), line_start)
            .is_some_and(|token| token.kind() != hako_syntax::SyntaxKind::Whitespace);
        if let Some(kind) =
            diagnostic.kind.filter(|_| diagnostic.severity != Severity::Error && !is_within_token)
        {
            let (title, edit) = silencer(kind.name(), line_start, &layout);
            silencers.push(QuickFix { diagnostic, title, edit, is_preferred: false });
        }
    }
    cures.extend(silencers);
    cures
}

fn replacement(fix: &Fix, layout: &Layout<'_>) -> (String, Edit) {
    let Fix { range, replacement } = fix;
    let title = match (range.is_empty(), replacement.is_empty()) {
        (true, _) => format!("Insert `{}`", replacement.trim()),
        (_, true) => format!("Remove `{}`", &layout.text[*range]),
        _ => format!("Change to `{replacement}`"),
    };
    (title, Edit { range: *range, text: replacement.clone() })
}

/// Adds the kind to the comment above the line, or else a new comment. Only the line directly above counts.
fn silencer(kind: &str, line_start: TextSize, layout: &Layout<'_>) -> (String, Edit) {
    const COMMENT: &str = "// hako: allow(";
    let above = layout.line_start(line_start.checked_sub(1.into()).unwrap_or_default()).min(line_start);
    let indentation_above = layout.indentation(above);
    let edit = if layout.text[TextRange::new(above, line_start)].trim_start().starts_with(COMMENT) {
        let list_start = above + TextSize::of(indentation_above) + TextSize::of(COMMENT);
        Edit { range: TextRange::empty(list_start), text: format!("{kind}, ") }
    } else {
        let text = format!("{}{COMMENT}{kind}){}", layout.indentation(line_start), layout.line_break);
        Edit { range: TextRange::empty(line_start), text }
    };
    (format!("Allow `{kind}` on this line"), edit)
}

/// How a file is laid out, so that new lines match it.
struct Layout<'a> {
    text: &'a str,
    line_break: &'static str,
}

impl<'a> Layout<'a> {
    fn of(text: &'a str) -> Layout<'a> {
        let is_crlf = text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r'));
        Layout { text, line_break: if is_crlf { "\r\n" } else { "\n" } }
    }

    /// The first line starts after the byte order mark, if there is one.
    fn line_start(&self, offset: TextSize) -> TextSize {
        let first = self.text.len() - self.text.trim_start_matches('\u{feff}').len();
        let line_break = self.text.as_bytes()[..offset.into()].iter().rposition(|&byte| byte == b'\n');
        TextSize::new(line_break.map_or(first, |index| index + 1) as u32)
    }

    /// The offset after the line's break, or the end of the text.
    fn next_line_start(&self, offset: TextSize) -> TextSize {
        let rest = &self.text[offset.into()..];
        offset + TextSize::of(rest.split_inclusive('\n').next().unwrap_or_default())
    }

    /// That of the line that `offset` is in.
    fn indentation(&self, offset: TextSize) -> &'a str {
        let line = &self.text[self.line_start(offset).into()..];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }
}
