//! A register bytecode and its interpreter.

use hako_link::Outcome;
use hako_mir::{FunctionRef, Program, Startup};
use hako_runtime::Host;

pub fn run(_program: &dyn Program, _startup: &Startup, _args: &[String], _host: Host) -> Outcome {
    unimplemented!()
}

pub fn disassemble(_program: &dyn Program, _function: &FunctionRef) -> String {
    unimplemented!()
}
