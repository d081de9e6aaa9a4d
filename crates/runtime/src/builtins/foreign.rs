//! The ways into plugins, and into the program that embeds this one.

use hako_builtins::ForeignId;

use super::Code::{self, WithWorld};
use super::call::Call;
use super::world::Permit;
use crate::Outcome;

pub(super) const fn code(id: ForeignId) -> Code {
    match id {
        ForeignId::NewPlugin => WithWorld(|call, permit| {
            let name = call.string(0)?;
            call.world(permit);
            call.runtime.new_plugin_box(&name.text(), &call.args[1..])
        }),
        ForeignId::CallHost => WithWorld(call_host),
    }
}

fn call_host(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let number = call.int(0)?;
    call.world(permit);
    let functions = call.runtime.host.functions.clone().expect("only a host's own functions are resolved");
    functions(call.runtime, number as usize, &call.args[1..])
}
