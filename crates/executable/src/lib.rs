//! Stand-alone executables.
//!
//! An executable is a copy of `hako`, which holds the runtime, with a program attached: its machine code as
//! a shared library, and a description of all that the code names.
//!
//! | Module | Job |
//! |---|---|
//! | `synopsis` | what must be known of a routine to lay out the program without its code |
//! | `image` | what each link stands for, and the description that follows from that |
//! | `units` | the pieces in which code is generated, chosen so that an edit changes few |
//! | `budget` | which routines of a very large program LLVM is given |
//! | `digest` | hashes that stand for contents |
//! | `description` | what an executable knows about its program, and how that is encoded |
//! | `tools` | the code generator and the linker |
//! | `attachment` | the layout of the executable's end |
//! | `library` | loading the code, so that `gdb` and `perf` find its symbols |
//! | `start` | binding the code's links, and running it |

mod attachment;
mod budget;
mod description;
mod digest;
mod image;
mod library;
mod start;
mod synopsis;
mod tools;
mod units;

pub use attachment::{Attachment, Executable};
pub use digest::Digest;
pub use image::Image;
pub use synopsis::Synopsis;
pub use tools::{BuildError, Generator, SystemLinker, file_identity};
pub use units::{Division, Unit};
