//! A session over files in memory: what an edit costs, and that it gives what a fresh database gives.

mod edits;
mod kept;
mod memory;
mod mistakes;
mod random_edits;
mod random_runs;
mod replay;
mod support;
