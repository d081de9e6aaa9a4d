//! The `hako` binary, as users and scripts call it.

#[cfg(target_os = "linux")]
mod build;
#[cfg(target_os = "linux")]
mod build_cache;
mod check;
mod compile;
mod coverage;
mod debug;
mod depfile;
mod dump;
mod example_files;
mod explain;
mod explain_page;
#[cfg(target_os = "linux")]
mod file_writes;
mod fmt;
#[cfg(target_os = "linux")]
mod generated;
mod library_reference;
#[cfg(target_os = "linux")]
mod limits;
mod links;
mod loop_updates;
mod markdown;
#[cfg(target_os = "linux")]
mod memory;
mod options;
#[cfg(target_os = "linux")]
mod output_files;
#[cfg(target_os = "linux")]
mod plugins;
#[cfg(target_os = "linux")]
mod process;
mod profile;
mod programs;
mod repl;
#[cfg(unix)]
mod repl_terminal;
mod results;
mod run;
#[cfg(target_os = "linux")]
mod signals;
mod support;
#[cfg(target_os = "linux")]
mod text_input;
#[cfg(target_os = "linux")]
mod tutorial;
mod upstream_cli;
