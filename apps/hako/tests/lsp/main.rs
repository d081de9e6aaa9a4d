//! Drives `hako lsp` over its standard input and output.

mod capabilities;
mod client;
mod completion;
mod diagnostics;
mod disk;
mod documents;
mod editor;
mod fixes;
mod members;
mod navigation;
mod protocol;
mod rename;
mod types;
mod views;
