//! The short runs, and tests of the tools that they rely on.

mod known_programs;
mod marks;
mod short_runs;
mod tools;
