//! Stand-alone executables.
//!
//! An executable is the program's machine code, linked with `hako-start`, which holds the runtime, and with a
//! description of all that the code names.
//!
//! | Module | Job |
//! |---|---|
//! | `synopsis` | what must be known of a routine to lay out the program without its code |
//! | `image` | what each link stands for, and the description that follows from that |
//! | `units` | the pieces in which code is generated, chosen so that an edit changes few |
//! | `budget` | which routines of a very large program LLVM is given |
//! | `digest` | hashes that stand for contents |
//! | `attachment` | the description as an object file, and the parts of the runtime that the program needs |
//! | `tools` | the code generator, and running the tools |
//! | `linker` | the system's linker |

mod attachment;
mod budget;
mod digest;
mod image;
mod linker;
mod synopsis;
mod tools;
mod units;

pub use digest::Digest;
pub use image::Image;
pub use linker::{Linkage, SystemLinker};
pub use synopsis::Synopsis;
pub use tools::{BuildError, Generator, file_identity};
pub use units::{Division, Unit};
