//! What an editor asks about source text. Positions are byte offsets, and nothing here knows a protocol.
//!
//! A [`Workspace`] holds the compiler's session and the unsaved buffers, and follows the disk. Each feature has a
//! module of its own, and they build on these:
//!
//! | Module | Gives |
//! |---|---|
//! | `outline` | a file's [`declarations`], with their places, headings and comments |
//! | `names` | the *symbol* that each name in a module stands for, as `hako_hir` resolved it |
//! | `value` | what is certain about an expression's value, and so about the members that it has |

mod completion;
mod cursor;
mod definition;
mod highlight;
mod hover;
mod names;
mod outline;
mod references;
mod rename;
mod search;
mod value;
mod workspace;

pub use hako_hir::Diagnostic;
pub use hako_syntax::{TextRange, TextSize};

pub use crate::completion::{Completion, Completions, complete};
pub use crate::definition::definition;
pub use crate::highlight::{Highlight, highlight};
pub use crate::hover::{Hover, Note, hover};
pub use crate::outline::{Declaration, Declarations, Kind, declarations};
pub use crate::references::references;
pub use crate::rename::{Changes, Edit, RenameError, prepare_rename, rename};
pub use crate::search::search;
pub use crate::workspace::Workspace;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileRange {
    pub file: hako_hir::File,
    pub range: TextRange,
}
