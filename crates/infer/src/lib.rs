//! Type inference: what kinds of value can be where in a whole program, and what each call can reach.
//!
//! A program is a closed world, so the analysis can start where a run does and follow every value. Each
//! parameter, result, field, global and container has a *place*, which holds the union of all that may be put
//! there. Each instruction is a *step*, which reads some places and adds to others. A step is evaluated again
//! whenever something that it read has grown, until nothing grows.
//!
//! Three things keep that close to linear in the program:
//!
//! - Only the steps that read a place are repeated when it grows, and not the routines around them.
//! - A type can grow only a bounded number of times, because a large set of objects is *widened* to "any of
//!   the many".
//! - An operation on such a value is worked out once, for all steps that ask for it.
//!
//! Since places only grow, a [`Solution`] can also follow edits: the changed steps are evaluated, and whatever
//! that widens is followed up. What the old code contributed stays behind. Such facts are safe to compile
//! from, but only those of a new solution are independent of the order of edits.
//!
//! Machine code trusts the facts without checking. Whatever can move a value or call a routine has to be
//! modelled here. For a built-in, its entry in `hako_builtins` is the model.
//!
//! | Module | Job |
//! |---|---|
//! | `constraints` | the input: what inference needs of a function, without literals or positions |
//! | `solution`, `solver` | the state, and the loop that evaluates steps |
//! | `types`, `places`, `tasks`, `classes` | the tables that the state consists of |
//! | `instructions`, `builtins` | what each step means |
//! | `operations`, `calls`, `fields`, `construction` | what happens to an instance, closure or enum value |
//! | `plugins` | what a call into a plugin may give |
//! | `many` | the same for a widened value |
//! | `maps`, `layouts` | what a map holds under each key, and where |
//! | `copies`, `timing` | keeping imprecision local: helpers used with several types, and what starts as null |
//! | `repetition` | which routines are called only once |
//! | `watched` | which values a weak reference can see |
//! | `contents` | which boxes and records a value may hold |
//! | `report`, `facts`, `call_graph` | the output: what the optimiser and the tools read |
//! | `one_file` | solving a file on its own, for the checker and the editor |
//! | `file_types`, `inferred` | the output of that |

mod builtins;
mod call_graph;
mod calls;
mod classes;
mod constraints;
mod construction;
mod contents;
mod copies;
mod facts;
mod fields;
mod file_types;
mod inferred;
mod instructions;
mod layouts;
mod many;
mod maps;
mod one_file;
mod operations;
pub mod operators;
mod places;
mod plugins;
mod repetition;
mod report;
mod solution;
mod solver;
mod tasks;
mod timing;
mod types;
mod watched;

pub use crate::call_graph::{Call, Caller};
pub use crate::constraints::{Constraints, may_construct};
pub use crate::facts::{
    Case, Construction, ConstructionStep, Effects, Finalising, Fixed, FixedEntry, Inlining, InstFacts,
    RecordShape, RoutineFacts, Summary,
};
pub use crate::file_types::FileTypes;
pub use crate::inferred::{Alternative, InferredType};
pub use crate::one_file::{FileContents, Given, Holder, Surroundings, solve_file};
pub use crate::solution::{Solution, Source};
