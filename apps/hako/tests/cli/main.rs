//! The `hako` binary, as users and scripts call it.

#[cfg(target_os = "linux")]
mod build;
mod check;
mod compile;
mod depfile;
mod dump;
mod fmt;
mod library_reference;
mod options;
mod programs;
mod run;
mod support;
