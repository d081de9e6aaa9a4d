//! The query pipeline, from source text to a run.

mod atoi;
mod diagnostics;
mod dumps;
mod incremental;
mod inference;
mod invariants;
mod native;
mod support;
