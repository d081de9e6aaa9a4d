//! Tests of the runtime through its public interface.

mod arrays;
mod budget;
mod cycles;
mod errors;
mod instances;
mod layout;
mod library;
mod maps;
mod memory;
mod strings;
mod support;
