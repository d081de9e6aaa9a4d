//! Hakorune as a scripting language for Rust programs. `docs/guide/embedding.md` is the guide.
//!
//! ```
//! use hako_embed::{Builder, Value};
//!
//! let mut script = Builder::new()
//!     .function("rate", |_| Ok(Value::Int(3)))
//!     .load_text("function price(count) { return count * rate() }")?;
//! assert_eq!(script.call("price", &[14.into()])?, Value::Int(42));
//! # Ok::<(), hako_embed::Error>(())
//! ```
//!
//! A loaded program is a nest of things that borrow from each other, and its compiler needs a large stack. So both
//! live in a coroutine, which a [`Script`] resumes for each request. That costs a few instructions, and no thread.
//!
//! | Module | Job |
//! |---|---|
//! | `builder` | what a host decides before it loads a script |
//! | `script` | the host's side of the coroutine |
//! | `server` | the other side: compiling, starting and calling |
//! | `messages` | what they say to each other |
//! | `sources` | the script's files, in memory or on the disk |
//! | `host_functions` | calls from the script to the host |
//! | `value`, `convert` | the values that a host sees, and copying them to and from the script's heap |
//! | `stopper` | stopping a script from another thread |
//! | `error` | why a request failed |

mod builder;
mod convert;
mod error;
mod host_functions;
mod messages;
mod script;
mod server;
mod sources;
mod stopper;
mod value;

pub use hako_runtime::Permissions;

pub use crate::builder::Builder;
pub use crate::error::Error;
pub use crate::script::Script;
pub use crate::stopper::Stopper;
pub use crate::value::Value;
