//! Building a program ahead of time.
//!
//! | Module | Job |
//! |---|---|
//! | `builder` | the steps of a build, on all cores |
//! | `synopses` | what the optimiser makes of each routine, taken from the cache where its inputs are the same |
//! | `cache` | the files that are kept from one build to the next |
//! | `side_by_side` | runs two steps at once |

mod builder;
mod cache;
mod side_by_side;
mod synopses;

pub use hako_executable::{BuildError, Generator, Linkage};

pub use crate::builder::{Builder, Work};
pub use crate::cache::{Cache, CacheUsage};
pub use crate::synopses::infer;
