//! The query pipeline, from source text to a run.

mod atoi;
mod checking;
mod diagnostics;
mod dumps;
mod incremental;
mod inference;
mod invariants;
mod loop_facts;
mod native;
mod slips;
mod support;
