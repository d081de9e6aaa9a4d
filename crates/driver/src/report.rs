//! Diagnostics and run-time errors as users and scripts see them.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use hako_hir::{Diagnostic, File, Module, Severity, check, line_index};
use hako_link::{Frame, RunError};
use hako_mir::{RoutineId, push_line};
use hako_syntax::{LineCol, TextRange};
use rustc_hash::FxHashSet;
use serde_json::json;

use crate::Db;
use crate::program::DbProgram;

/// How many frames a long trace shows at each end.
const FRAMES_AT_EACH_END: usize = 10;

/// A diagnostic with its place worked out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub file: File,
    pub path: String,
    pub position: LineCol,
    pub diagnostic: Diagnostic,
}

/// Relative to the working directory, if it lies below that.
pub fn shown_path(db: &dyn hako_hir::Db, file: File) -> String {
    db.sources().shown(file.path(db))
}

impl Report {
    pub(crate) fn new(db: &dyn Db, file: File, diagnostic: Diagnostic) -> Report {
        Report {
            file,
            path: shown_path(db, file),
            position: line_index(db, file).line_col(diagnostic.range.start()),
            diagnostic,
        }
    }

    /// By file and position, without repeats.
    pub(crate) fn sorted(reports: impl IntoIterator<Item = Report>) -> Vec<Report> {
        let mut seen = FxHashSet::default();
        let mut reports: Vec<_> = reports
            .into_iter()
            .filter(|it| seen.insert((it.file, it.diagnostic.range, it.diagnostic.message.clone())))
            .collect();
        reports.sort_by(|a, b| {
            (&a.path, a.diagnostic.range.start()).cmp(&(&b.path, b.diagnostic.range.start()))
        });
        reports
    }

    pub fn is_error(&self) -> bool {
        self.diagnostic.severity == Severity::Error
    }

    pub fn to_json(&self) -> serde_json::Value {
        json!({
            "severity": if self.is_error() { "error" } else { "warning" },
            "file": self.path,
            "line": self.position.line,
            "column": self.position.col,
            "message": self.diagnostic.message,
            "hint": self.diagnostic.hint,
        })
    }

    /// With an excerpt of the source. The file must not have changed since the report was made.
    pub fn render(&self, db: &dyn Db, colour: bool) -> String {
        let Diagnostic { range, message, label, related, hint, .. } = &self.diagnostic;
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(message))
            .element(excerpt(db, self.file, &self.path, *range, *label, *related));
        if let Some(hint) = hint {
            group = group.element(Level::HELP.message(hint));
        }
        renderer(colour).render(&[group])
    }
}

fn renderer(colour: bool) -> Renderer {
    if colour { Renderer::styled() } else { Renderer::plain() }
}

/// Hands over only the lines concerned, so that rendering does not depend on the size of the file.
fn excerpt<'a>(
    db: &'a dyn Db,
    file: File,
    path: &'a str,
    range: TextRange,
    label: Option<&'a str>,
    related: Option<(TextRange, &'a str)>,
) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let (text, lines) = (file.contents(db).shown(), line_index(db, file));
    let all = related.map_or(range, |(other, _)| range.cover(other));
    let [first, last] = [all.start(), all.end()].map(|offset| lines.line_col(offset).line);
    let shown =
        [first, last].into_iter().filter_map(|line| lines.line_range(line)).fold(all, TextRange::cover);
    let span = |range: TextRange| (range - shown.start()).into();
    Snippet::source(&text[shown])
        .line_start(first as usize)
        .path(path)
        .annotation(AnnotationKind::Primary.span(span(range)).label(label))
        .annotations(related.map(|(range, label)| AnnotationKind::Context.span(span(range)).label(label)))
}

/// `Kind: message`, the line that failed, and the calls that led there, at their positions in today's text.
pub fn render_run_error(db: &dyn Db, program: Module, error: &RunError, colour: bool) -> String {
    let locate = |frame: &Frame| {
        let function = DbProgram { db, program }.find(&frame.function)?;
        Some((function.module(db), function.site_range(db, frame.site)))
    };
    let kind = if error.kind.is_empty() { "error" } else { &error.kind };
    let mut out = format!("{kind}: {}\n", error.message);
    if let Some((module, range)) = error.trace.first().and_then(locate) {
        let file = module.file(db);
        let path = shown_path(db, file);
        // A late error was foreseen, and the warning knows what was probably meant.
        let warnings = if kind == "NameError" { check(db, module, Severity::Warning) } else { Vec::new() };
        let line_of = |range: TextRange| line_index(db, file).line_col(range.start()).line;
        let foreseen = warnings
            .into_iter()
            .find(|(_, it)| line_of(it.range) == line_of(range) && it.message == error.message);
        let hint = foreseen.and_then(|(_, warning)| warning.hint).map(|hint| Level::HELP.message(hint));
        let group = Group::with_level(Level::ERROR)
            .element(excerpt(db, file, &path, range, None, None))
            .elements(hint);
        push_line!(out, "{}", renderer(colour).render(&[group]));
    }

    let is_long = error.omitted_frames > 0 || error.trace.len() > 2 * FRAMES_AT_EACH_END + 1;
    let hidden =
        if is_long { FRAMES_AT_EACH_END..error.trace.len().saturating_sub(FRAMES_AT_EACH_END) } else { 0..0 };
    for (index, frame) in error.trace.iter().enumerate() {
        if is_long && index == hidden.start {
            push_line!(out, "  ... {} more calls", hidden.len() + error.omitted_frames);
        }
        if let Some((module, range)) = Some(frame).filter(|_| !hidden.contains(&index)).and_then(locate) {
            let LineCol { line, col } = line_index(db, module.file(db)).line_col(range.start());
            let closure = if frame.routine == RoutineId::main() { "" } else { "a closure in " };
            push_line!(
                out,
                "  at {closure}{} ({}:{line}:{col})",
                frame.function.key.plain_name(),
                shown_path(db, module.file(db))
            );
        }
    }
    out
}
