//! The chain of queries, from source text to optimised code, and the database that remembers their results.
//!
//! Each is a [salsa](https://github.com/salsa-rs/salsa) query. It runs when its result is asked for, and again
//! only if something that it read has changed. Nearly all are keyed by one function, so an edit executes the
//! chain again for that function alone.
//!
//! | | Query | For each | Gives |
//! |---|---|---|---|
//! | 1 | [`parse`] | file | the syntax tree and its errors |
//! | 2 | [`functions`](hako_hir::functions) | file of a program | its functions, each with an identity that outlasts edits |
//! | 3 | [`body`](hako_hir::Function::body) | function | its expressions, without positions or comments |
//! | 4 | [`resolution`](hako_hir::resolution) | function | what each name in it means |
//! | 5 | [`loop_scope`](plan::loop_scope) | function | which variables each loop assigns, reads and declares |
//! | 6 | [`captured_env`](plan::captured_env) | function | the constants that each loop reads |
//! | 7 | [`carrier_info`](plan::carrier_info) | function | each loop's *carriers*: the variables that pass from round to round |
//! | 8 | [`condition_env`](plan::condition_env) | function | what each name means in a loop's tests |
//! | 9 | [`update_env`](plan::update_env) | function | what each name means in the rest of the loop |
//! | 10 | [`join_plan`](plan::join_plan) | function | each loop's pattern, and the function as a tree of simple steps |
//! | 11 | [`join_frag`] | function | that tree as continuations |
//! | 12 | [`merged_mir`] | function | the MIR: blocks of SSA, which every back end starts from |
//! | 13 | [`constraints`](inference::constraints) | function | what inference needs of the MIR, without literals or positions |
//! | 14 | [`program_facts`](inference::program_facts) | program | the inferred types of all that a run can reach |
//! | 15 | [`routine_summary`](inference::routine_summary) | routine | the part of those facts that its callers depend on |
//! | 16 | [`routine_facts`](inference::routine_facts) | routine | the part that its own code depends on |
//! | 17 | [`optimised`](optimise::optimised) | routine | the low-level IR, which an emitter turns into machine code |
//!
//! A *routine* is a function's own code, or one closure in it. Queries 1 to 4 are defined in `hako_hir`, which
//! also has the inputs. The last query, `executed_value`, runs the program. It needs a back end, so it stands
//! just above this crate, in `hako_execute`.
//!
//! Queries 5 to 10 are in [`plan`]. The later ones only fetch their arguments, and leave the work to plain
//! functions of `hako_joinir`, `hako_infer` and `hako_opt`.

mod beginning;
pub mod changes;
mod database;
pub mod inference;
mod internal_error;
mod lower;
pub mod optimise;
mod phase;
pub mod plan;
mod program;
mod stats;
mod threads;

pub use hako_hir::parse;

pub use crate::beginning::Beginning;
pub use crate::database::{Database, Db, KeptBetweenRuns, Options};
pub use crate::internal_error::InternalError;
pub use crate::lower::{join_frag, merged_mir};
pub use crate::phase::Phase;
pub use crate::program::DbProgram;
pub use crate::stats::Executions;
pub use crate::threads::{
    COMPILER_STACK_BYTES, large_stack_thread, map_in_parallel, parallel_map, with_large_stack, workers,
};
