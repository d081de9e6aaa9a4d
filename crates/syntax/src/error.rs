//! What the lexer and the parser report.

use rowan::TextRange;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Severity {
    Error,
    /// The program is still valid.
    Warning,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct SyntaxError {
    pub severity: Severity,
    pub range: TextRange,
    pub message: String,
    /// What to write instead.
    pub hint: Option<String>,
}

impl SyntaxError {
    pub(crate) fn new(range: TextRange, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, range, message: message.into(), hint: None }
    }

    pub(crate) fn warning(range: TextRange, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::new(range, message) }
    }

    pub(crate) fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
