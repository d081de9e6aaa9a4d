//! A session over files in memory: what an edit costs, and that it gives what a fresh database gives.

mod edits;
mod memory;
mod random_edits;
mod replay;
mod support;
