//! The Language Server Protocol over standard input and output. The answers come from `hako_ide`.
//!
//! One thread reads messages and another handles them in order. Each message that arrives interrupts the
//! compile or search under way, which is taken up again unless the message made it pointless.
//!
//! | Module | Job |
//! |---|---|
//! | `transport` | reading and writing messages |
//! | `server` | the main loop: the order of work, cancellation and the life cycle |
//! | `capabilities` | what the server offers, and what the editor can show |
//! | `notifications`, `requests`, `diagnostics` | one function for each kind of message |
//! | `documents` | the documents that the editor has open |
//! | `edits` | changes to a document's text, in both directions |
//! | `uris`, `positions`, `convert` | between the protocol's types and those of `hako_ide` |

mod capabilities;
mod convert;
mod diagnostics;
mod documents;
mod edits;
mod notifications;
mod positions;
mod requests;
mod server;
mod transport;
mod uris;

pub use crate::server::serve;
