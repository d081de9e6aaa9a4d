//! Errors and warnings, as values.

use hako_syntax::{SyntaxError, TextRange, TextSize};

use crate::Contents;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// A warning about code that works, such as an unused variable.
    Lint,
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
    pub label: Option<&'static str>,
    /// Another place in the same file, with its label.
    pub related: Option<(TextRange, &'static str)>,
    /// What to do about it.
    pub hint: Option<String>,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, range: TextRange, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity, range, message: message.into(), label: None, related: None, hint: None }
    }

    pub(crate) fn error(range: TextRange, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, range, message)
    }

    pub(crate) fn declared_twice(name: &str, range: TextRange, first: TextRange) -> Diagnostic {
        let error =
            Diagnostic::error(range, format!("`{name}` is declared twice")).label("declared again here");
        Diagnostic { related: Some((first, "first declared here")), ..error }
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

    pub(crate) fn label(self, label: &'static str) -> Diagnostic {
        Diagnostic { label: Some(label), ..self }
    }

    pub(crate) fn hint(self, hint: impl Into<String>) -> Diagnostic {
        Diagnostic { hint: Some(hint.into()), ..self }
    }

    /// For a diagnostic whose ranges count from the start of a function.
    pub(crate) fn shifted(mut self, offset: TextSize) -> Diagnostic {
        self.range += offset;
        self.related = self.related.map(|(range, label)| (range + offset, label));
        self
    }
}

impl From<&SyntaxError> for Diagnostic {
    fn from(error: &SyntaxError) -> Diagnostic {
        let severity = if error.is_error() { Severity::Error } else { Severity::Warning };
        Diagnostic { hint: error.hint.clone(), ..Diagnostic::new(severity, error.range, &error.message) }
    }
}

/// "1 argument", "2 arguments".
pub(crate) fn counted(count: impl Into<u64>, noun: &str) -> String {
    match count.into() {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}
