//! Loads a program into a [`Runtime`](hako_runtime::Runtime) and starts it, for any back end.
//!
//! The MIR names functions and boxes by file and name. The runtime knows them by number.
//!
//! | Module | Job |
//! |---|---|
//! | `linker` | numbers for functions, boxes, globals and variants, given out on demand |
//! | `links` | those numbers as plain data, which later runs can go on with |
//! | `parts` | sets of functions and boxes: what a run used, and what an edit changed |
//! | `class` | registering a box with the runtime, and making instances of it |
//! | `start` | the start-up sequence, which runs the program through the runtime's engine |
//! | `outcome` | how a run ended |

mod class;
mod linker;
mod links;
mod outcome;
mod parts;
mod start;

pub use class::Class;
pub use linker::Linker;
pub use links::{BoxId, Links};
pub use outcome::{EarlyEnd, RunSummary};
pub use parts::Parts;
pub use start::{conclude_call, evaluate, run};
