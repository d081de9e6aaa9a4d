//! Diagnostics and run-time errors as users and scripts see them.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use hako_base::{RunError, push_line};
use hako_hir::{Diagnostic, File, Module, Severity, hint_for_name_error, line_index};
use hako_queries::{Db, DbProgram};
use hako_syntax::{LineCol, TextRange, TextSize};
use rustc_hash::FxHashSet;
use serde_json::json;

/// An excerpt shows whole lines if they take no more than this. Otherwise it shows only [`CONTEXT_BYTES`] on
/// either side of each marked place.
const MOST_EXCERPT_BYTES: usize = 2_000;
const CONTEXT_BYTES: usize = 60;

/// A diagnostic with its place worked out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub file: File,
    pub path: String,
    pub position: LineCol,
    pub diagnostic: Diagnostic,
}

/// A file's path as messages show it: relative to the working directory, if it lies below that.
pub fn shown_path(db: &dyn hako_hir::Db, file: File) -> String {
    db.sources().shown(file.path(db))
}

impl Report {
    pub fn new(db: &dyn Db, file: File, diagnostic: Diagnostic) -> Report {
        Report {
            file,
            path: shown_path(db, file),
            position: line_index(db, file).line_col(diagnostic.range.start()),
            diagnostic,
        }
    }

    /// Sorts reports by file and position. A file that is part of several programs is checked in each, so
    /// repeats are removed.
    pub fn sorted(reports: impl IntoIterator<Item = Report>) -> Vec<Report> {
        let mut seen = FxHashSet::default();
        let mut reports: Vec<_> = reports.into_iter().collect();
        reports.retain(|Report { file, diagnostic, .. }| {
            seen.insert((*file, diagnostic.range, diagnostic.message.clone()))
        });
        reports.sort_by(|left, right| {
            let by_position = left.diagnostic.range.start().cmp(&right.diagnostic.range.start());
            left.path.cmp(&right.path).then(by_position)
        });
        reports
    }

    pub fn is_error(&self) -> bool {
        self.diagnostic.severity == Severity::Error
    }

    pub fn to_json(&self) -> serde_json::Value {
        let mut object = json!({
            "severity": if self.is_error() { "error" } else { "warning" },
            "file": self.path,
            "line": self.position.line,
            "column": self.position.col,
            "message": self.diagnostic.message,
            "hint": self.diagnostic.hint,
        });
        if let Some(kind) = self.diagnostic.kind {
            object["kind"] = kind.name().into();
        }
        object
    }

    /// With an excerpt of the source. The file must not have changed since the report was made.
    pub fn render(&self, db: &dyn Db, colour: bool) -> String {
        let Diagnostic { range, message, label, related, hint, kind, .. } = &self.diagnostic;
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut title = level.primary_title(message);
        if let Some(kind) = kind {
            title = title.id(kind.name());
        }
        let related = related.as_ref().map(|(range, label)| (*range, &**label));
        let mut group = Group::with_title(title).elements(excerpt(
            db,
            self.file,
            &self.path,
            *range,
            label.as_deref(),
            related,
        ));
        if let Some(hint) = hint {
            group = group.element(Level::HELP.message(hint));
        }
        renderer(colour).render(&[group])
    }
}

/// A range that an excerpt underlines.
#[derive(Clone, Copy)]
struct Mark<'a> {
    kind: AnnotationKind,
    range: TextRange,
    label: Option<&'a str>,
}

fn renderer(colour: bool) -> Renderer {
    if colour { Renderer::styled() } else { Renderer::plain() }
}

/// The source around `range`, with that marked, and the `related` place too.
///
/// The renderer reads all the text that it is given. So it gets only the part that will be shown, and the
/// time for one message does not depend on the size of the file.
fn excerpt<'a>(
    db: &'a dyn Db,
    file: File,
    path: &'a str,
    range: TextRange,
    label: Option<&'a str>,
    related: Option<(TextRange, &'a str)>,
) -> Vec<Element<'a>> {
    let (text, lines) = (file.contents(db).shown(), line_index(db, file));
    let whole_lines = |range: TextRange| {
        let mut widened = range;
        for offset in [range.start(), range.end()] {
            if let Some(line) = lines.line_range(lines.line_col(offset).line) {
                // The renderer would show the CR of a CRLF as a character, since no LF follows it here.
                let length = TextSize::of(text[line].trim_end_matches('\r'));
                widened = widened.cover(TextRange::at(line.start(), length));
            }
        }
        widened
    };
    let snippet = |shown: TextRange, marks: &[Mark<'a>]| {
        let annotations = marks.iter().filter_map(|mark| {
            let within_snippet = mark.range.intersect(shown)? - shown.start();
            Some(mark.kind.span(within_snippet.into()).label(mark.label))
        });
        let first_line = lines.line_col(shown.start()).line as usize;
        Snippet::source(&text[shown]).line_start(first_line).annotations(annotations)
    };

    let mut marks = vec![Mark { kind: AnnotationKind::Primary, range, label }];
    let mut all_marked = range;
    if let Some((range, label)) = related {
        marks.push(Mark { kind: AnnotationKind::Context, range, label: Some(label) });
        all_marked = all_marked.cover(range);
    }
    let marked_lines = whole_lines(all_marked);
    if usize::from(marked_lines.len()) <= MOST_EXCERPT_BYTES {
        return vec![snippet(marked_lines, &marks).path(path).into()];
    }

    // The marks are far apart, or a line is very long. Show a little of the line around the start of each.
    let mut elements = Vec::new();
    for mark in marks {
        let range = mark.range;
        let (at, line) = (usize::from(range.start()), whole_lines(TextRange::empty(range.start())));
        let [start, end] = [at.saturating_sub(CONTEXT_BYTES), at + CONTEXT_BYTES].map(|offset| {
            TextSize::new(text.floor_char_boundary(offset) as u32).clamp(line.start(), line.end())
        });
        let near = snippet(TextRange::new(start, end), &[mark]);
        if start == line.start() {
            elements.push(near.path(path).into());
        } else {
            // The renderer counts columns from the start of the snippet, which here is not the start of the
            // line. So the position is given apart from the snippet.
            let LineCol { line, col } = lines.line_col(range.start());
            elements.extend([
                Origin::path(path).line(line as usize).char_column(col as usize).into(),
                near.into(),
            ]);
        }
    }
    elements
}

/// `Kind: message`, the line that failed, and the calls that led there. Positions are looked up in the files
/// as they are now, so an error that is replayed after an edit still points at the right lines.
pub fn render_run_error(db: &dyn Db, program: Module, error: &RunError, colour: bool) -> String {
    let mut out = error.headline();
    if let Some(frame) = error.trace.first()
        && let Some(function) = (DbProgram { db, program }).find(&frame.function)
    {
        let (file, range) = (function.module(db).file(db), function.site_range(db, frame.site));
        let path = shown_path(db, file);
        let mut group = Group::with_level(Level::ERROR).elements(excerpt(db, file, &path, range, None, None));
        if error.kind == "NameError"
            && let Some(hint) =
                hint_for_name_error(db, function, frame.site, &error.message).or(error.hint.clone())
        {
            group = group.element(Level::HELP.message(hint));
        }
        push_line!(out, "{}", renderer(colour).render(&[group]));
    }

    out + &error.trace_text(|frame| DbProgram { db, program }.place(&frame.function, frame.site))
}
