//! The Language Server Protocol over standard input and output. The answers come from `hako_ide`.
//!
//! One thread reads messages and another handles them in order. Each message that arrives interrupts the
//! compile or search under way, which is taken up again unless the message made it pointless.

mod capabilities;
mod convert;
mod diagnostics;
mod documents;
mod lines;
mod notifications;
mod requests;
mod server;
mod transport;

pub use crate::server::serve;
