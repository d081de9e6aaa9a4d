//! Stand-alone executables.
//!
//! An executable is a copy of `hako`, which holds the runtime, with a program attached: its machine code as
//! a shared library, and a description of all that the code names.
//!
//! | Module | Job |
//! |---|---|
//! | `image` | a number or a word of the context for each link, and the description that follows from that |
//! | `description` | what an executable knows about its program, and how that is encoded |
//! | `tools` | the code generator and the linker |
//! | `attachment` | the layout of the executable's end |
//! | `start` | loading the code, binding its links, and running it |

mod attachment;
mod description;
mod image;
mod start;
mod tools;

pub use attachment::{Attachment, Executable};
pub use image::Image;
pub use tools::{BuildError, Generator};
