//! Errors and warnings, as values.

use std::borrow::Cow;

use hako_syntax::{SyntaxError, TextRange, TextSize};

use crate::{Contents, WarningKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// A warning about code that works, such as an unused variable.
    Lint,
    /// A warning about code that is very likely wrong. `hako_check` finds these, and they cost an inference.
    Mistake,
    /// A warning about code that fails if it runs.
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub range: TextRange,
    pub message: String,
    /// A few words to stand under the range.
    pub label: Option<Cow<'static, str>>,
    /// Another place in the same file, with its label.
    pub related: Option<(TextRange, Cow<'static, str>)>,
    /// What to do about it.
    pub hint: Option<String>,
    /// `None` for an error.
    pub kind: Option<WarningKind>,
    /// The edit that the hint describes, if a tool can make it.
    pub fix: Option<Fix>,
}

/// An edit to the diagnostic's file. An empty range inserts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fix {
    pub range: TextRange,
    pub replacement: String,
}

/// A hint, and perhaps the text to write in place of what the diagnostic points at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Suggestion {
    pub hint: String,
    pub replacement: Option<String>,
}

impl Suggestion {
    pub fn replacing(hint: impl Into<String>, replacement: impl Into<String>) -> Suggestion {
        Suggestion { hint: hint.into(), replacement: Some(replacement.into()) }
    }
}

impl From<String> for Suggestion {
    fn from(hint: String) -> Suggestion {
        Suggestion { hint, replacement: None }
    }
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, range: TextRange, message: impl Into<String>) -> Diagnostic {
        let (label, related, hint, kind, fix) = Default::default();
        Diagnostic { severity, range, message: message.into(), label, related, hint, kind, fix }
    }

    pub fn warning(
        kind: WarningKind,
        severity: Severity,
        range: TextRange,
        message: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic { kind: Some(kind), ..Diagnostic::new(severity, range, message) }
    }

    pub(crate) fn error(range: TextRange, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, range, message)
    }

    pub(crate) fn declared_twice(name: &str, range: TextRange, first: TextRange) -> Diagnostic {
        let error =
            Diagnostic::error(range, format!("`{name}` is declared twice")).label("declared again here");
        error.related(first, "first declared here")
    }

    /// Why a file has no text to compile, if it has none.
    pub(crate) fn unreadable(contents: &Contents) -> Option<Diagnostic> {
        let end = TextRange::empty(TextSize::of(contents.shown()));
        Some(match contents {
            Contents::Text(_) => return None,
            Contents::NotUtf8(_) => Diagnostic::error(end, "this file is not UTF-8")
                .label("the first byte that is not UTF-8 is here")
                .hint("save it again with the encoding UTF-8"),
            Contents::Missing => Diagnostic::error(end, "there is no such file"),
            Contents::Unreadable(reason) => {
                Diagnostic::error(end, format!("cannot read this file: {reason}"))
            }
        })
    }

    pub fn label(self, label: impl Into<Cow<'static, str>>) -> Diagnostic {
        Diagnostic { label: Some(label.into()), ..self }
    }

    pub fn related(self, range: TextRange, label: impl Into<Cow<'static, str>>) -> Diagnostic {
        Diagnostic { related: Some((range, label.into())), ..self }
    }

    pub fn suggest(self, suggestion: Option<Suggestion>) -> Diagnostic {
        let Some(Suggestion { hint, replacement }) = suggestion else { return self };
        let fix = replacement.map(|replacement| Fix { range: self.range, replacement });
        Diagnostic { hint: Some(hint), fix, ..self }
    }

    pub fn hint(self, hint: impl Into<String>) -> Diagnostic {
        Diagnostic { hint: Some(hint.into()), ..self }
    }

    /// For a diagnostic whose ranges count from the start of a function.
    pub fn shifted(mut self, offset: TextSize) -> Diagnostic {
        self.range += offset;
        self.related = self.related.map(|(range, label)| (range + offset, label));
        if let Some(fix) = &mut self.fix {
            fix.range += offset;
        }
        self
    }
}

impl From<&SyntaxError> for Diagnostic {
    fn from(error: &SyntaxError) -> Diagnostic {
        let severity = if error.is_error() { Severity::Error } else { Severity::Warning };
        let kind = (!error.is_error()).then_some(WarningKind::MisleadingSyntax);
        Diagnostic {
            hint: error.hint.clone(),
            kind,
            ..Diagnostic::new(severity, error.range, &error.message)
        }
    }
}

/// "1 argument", "2 arguments".
pub fn counted(count: impl Into<u64>, noun: &str) -> String {
    match count.into() {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}
