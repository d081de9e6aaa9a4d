//! The `hako` binary, as users and scripts call it.

mod check;
mod compile;
mod dump;
mod fmt;
mod library_reference;
mod options;
mod programs;
mod run;
mod support;
