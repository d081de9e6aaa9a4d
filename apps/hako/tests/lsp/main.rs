//! Drives `hako lsp` over its standard input and output.

mod client;
mod completion;
mod diagnostics;
mod editor;
mod navigation;
mod protocol;
mod rename;
mod views;
