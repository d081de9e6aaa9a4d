//! A debugger for Hakorune programs, which speaks the Debug Adapter Protocol.
//!
//! The program is compiled with a mark before each statement, and runs on the VM, on the thread that called
//! [`serve`]. Requests are answered at those marks. So a stopped program is only one whose observer has not
//! returned yet, and no value ever leaves its thread.
//!
//! | Module | Job |
//! |---|---|
//! | `client` | messages in and out |
//! | `launch` | the requests before and after a run, and starting it |
//! | `session` | the requests during a run, and when to stop |
//! | `debuggee` | the program: where its statements are, and what its marks mean |
//! | `expression` | compiling an expression as if it stood in a frame |
//! | `values` | the text and the parts of a value |

mod client;
mod debuggee;
mod expression;
mod launch;
mod session;
mod values;

pub use crate::debuggee::{Debuggee, Location};
pub use crate::launch::serve;
pub use crate::values::{parts, preview};
