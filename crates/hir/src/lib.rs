//! From source text to bodies whose names have meanings.
//!
//! What depends on one file alone is keyed by [`File`] or [`Definition`] and shared between programs. What
//! depends on the program too is keyed by [`Module`] or [`Function`].
//!
//! A file sees other files only through their [`Outline`]s, which hold no bodies and no positions. So an
//! edit that leaves the outline as it was cannot change anything outside the edited file.
//!
//! | Module | Job |
//! |---|---|
//! | `input`, `file_system` | the database's inputs, and where they come from |
//! | `items`, `item_tree` | split a file into its outline and its definitions |
//! | `modules` | finds the files and plugins of a program |
//! | `function`, [`body`] | turn a definition into a body, and resolve its local variables |
//! | `names`, `boxes` | what a name means in a module, and what a box inherits |
//! | `resolve` | gives each other name of a body its meaning |
//! | `check`, `diagnostic`, `warning_kind`, `damage`, `limits` | errors and warnings |
//! | `startup`, `test_discovery` | where a run starts |
//! | `reach`, [`lookup`] | what a watch session and an editor need to ask |
//! | `trace` | the log of the queries that execute |

pub mod body;
mod boxes;
mod check;
mod damage;
mod diagnostic;
mod file_system;
mod function;
mod input;
mod item_tree;
mod items;
mod limits;
pub mod lookup;
mod modules;
mod names;
pub mod prompt;
mod reach;
mod resolve;
mod startup;
mod test_discovery;
mod trace;
mod warning_kind;

pub use boxes::box_decl;
pub(crate) use boxes::{BoxInfo, box_info};
pub use check::{check, did_you_mean, hint_for_name_error};
pub use diagnostic::{Diagnostic, Fix, Severity, Suggestion, counted};
pub use file_system::{Contents, FileSystem, PathKind};
pub use function::{Function, find_function, functions};
pub use input::{Db, File, Module, Probe, Sources};
pub use item_tree::{Outline, TypeDeclaration, TypeRef};
pub use items::{Definition, line_index, outline, parse};
pub use modules::{
    has_weak, imports, is_plugin_box, load_order, makes_plugin_box, plugins, project_directory, uses_weak,
};
pub use names::{NameInModule, is_declared};
pub use reach::{BoxCall, box_calls};
pub use resolve::{Resolution, ResultPatterns, Target, resolution};
pub use startup::{entry_point, exports, module_startup_steps, startup_steps};
pub use test_discovery::test_entries;
pub use trace::Traced;
pub use warning_kind::WarningKind;
