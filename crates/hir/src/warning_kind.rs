//! The kinds of warning, by the short names that messages show and that comments silence.

macro_rules! warning_kinds {
    ($($kind:ident = $name:literal,)*) => {
        /// `docs/guide/checking.md` describes each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum WarningKind { $($kind,)* }

        impl WarningKind {
            pub const ALL: &[WarningKind] = &[$(WarningKind::$kind,)*];

            pub fn name(self) -> &'static str {
                match self { $(WarningKind::$kind => $name,)* }
            }
        }
    };
}

warning_kinds! {
    UnknownMethod = "unknown-method",
    ArgumentCount = "argument-count",
    UnknownField = "unknown-field",
    InvalidOperation = "invalid-operation",
    TypeMismatch = "type-mismatch",
    UnknownType = "unknown-type",
    UnusedResult = "unused-result",
    MissingCall = "missing-call",
    MissingReturn = "missing-return",
    MissingValue = "missing-value",
    UnknownEscape = "unknown-escape",
    UnknownName = "unknown-name",
    UnknownModule = "unknown-module",
    MissingMethod = "missing-method",
    MisleadingSyntax = "misleading-syntax",
    UnusedVariable = "unused-variable",
    UnreachableCode = "unreachable-code",
}
