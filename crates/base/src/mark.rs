//! Marks: steps that do nothing, and let a debugger or a count of lines follow a run.
//!
//! Code has them only if the database was asked for them, and only the VM runs such code.

use serde::{Deserialize, Serialize};

use crate::define_id;

define_id!(
    /// A place in a function where a statement starts. The function's plan says where, and what is in scope.
    MarkId, "mark"
);

/// Which marks code gets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Marking {
    #[default]
    None,
    /// Enough to tell which statements run.
    Statements,
    /// Also enough to read the variables of every call that is under way.
    Variables,
}

/// Why a mark stands where it does. One statement may have marks in several roles, all with its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MarkRole {
    /// The statement starts.
    Start,
    /// The statement is a loop, and one round of it has ended.
    Round,
    /// The next operation may call other code, or fail.
    BeforeOperation,
    /// That operation is over. This mark only reads the variables, which keeps them in their places during it.
    AfterOperation,
}
