//! `hako watch` and `hako test`, driven as a user drives them: the real binary on a real directory.
#![cfg(unix)]

#[cfg(target_os = "linux")]
mod builds;
mod data_files;
mod files;
mod runs;
mod support;
mod test_command;
