//! What an editor asks about source text. Positions are byte offsets, and nothing here knows a protocol.
//!
//! A [`Workspace`] holds the compiler's session and the unsaved buffers, and follows the disk. Nothing is inferred
//! here: `hako_hir` says what names mean, and `hako_check` what types values have. Each feature has a module of its
//! own, and they build on these:
//!
//! | Module | Gives |
//! |---|---|
//! | `outline` | a file's [`declarations`], with their places, headings and comments |
//! | `names` | the *symbol* that each name in a module stands for |
//! | `values` | the inferred types in a function, by position |
//! | `receiver` | what stands before a dot, and which member a name after the dot finds |
//! | `members` | the declarations and uses of a field or method that belong together |

mod completion;
mod cursor;
mod definition;
mod fixes;
mod folding;
mod highlight;
mod hints;
mod hover;
mod members;
mod names;
mod outline;
mod receiver;
mod references;
mod rename;
mod search;
mod signature;
mod values;
mod workspace;

pub use hako_hir::Diagnostic;
pub use hako_syntax::{TextRange, TextSize};

pub use crate::completion::{Completion, Completions, complete, completion_needs_types};
pub use crate::definition::definition;
pub use crate::fixes::{QuickFix, quick_fixes};
pub use crate::folding::{Fold, FoldKind, folds};
pub use crate::highlight::{Highlight, highlight};
pub use crate::hints::{Hint, HintKind, hints};
pub use crate::hover::{Hover, Note, hover};
pub use crate::outline::{Declaration, Declarations, Kind, declarations};
pub use crate::references::{Mention, mentions, references};
pub use crate::rename::{Changes, RenameError, prepare_rename, rename};
pub use crate::search::search;
pub use crate::signature::{Signature, SignatureHelp, signature_help};
pub use crate::workspace::{Analysis, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileRange {
    pub file: hako_hir::File,
    pub range: TextRange,
}

/// Text to write in place of a range. An empty range inserts.
pub struct Edit {
    pub range: TextRange,
    pub text: String,
}
