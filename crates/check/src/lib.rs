//! The inferred types of a project's files, and the mistakes that they show.
//!
//! Each file goes through three steps:
//!
//! 1. Its *declarations* are read: boxes, annotations, what each function does with its parameters, and which names
//!    of members it uses. The names of all files make up the project's *vocabulary*.
//! 2. `hako_infer` solves it, with the results of the files that it imports.
//! 3. The *checks* go through its instructions with those types.
//!
//! A false alarm costs more than a miss. So a check reports only what fails for every type that a value may have,
//! and where the type is open, only a name that nothing in the vocabulary answers to.
//!
//! | Module | Job |
//! |---|---|
//! | `declarations`, `summary`, `annotations`, `parameters`, `words` | step 1 |
//! | `solving` | step 2 |
//! | `checks` | step 3 |
//! | `uses`, `demands` | what a routine does with its values, and what each instruction needs of them |
//! | `verdicts` | whether a function can use the arguments of a call |
//! | `project` | keeps each file's results, and repeats the steps that an edit affects |
//! | `view`, `members` | the other files as one file sees them, and what a member's name finds there |
//! | `questions` | the types of expressions and variables, for the editor |
//! | `silencing` | the comment that turns a warning off |

mod annotations;
mod checks;
mod declarations;
mod demands;
mod members;
mod parameters;
mod project;
mod questions;
mod silencing;
mod solving;
mod summary;
mod uses;
mod verdicts;
mod view;
mod words;

pub use hako_infer::{Alternative, InferredType};

pub use crate::project::ProjectTypes;
pub use crate::questions::FunctionTypes;
pub use crate::silencing::is_silenced;
