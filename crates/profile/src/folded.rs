//! *Folded stacks*, which speedscope, inferno and `flamegraph.pl` read: a line for each stack, with its calls from the
//! outermost on between semicolons, then a space and its number of samples.

use std::collections::BTreeMap;

use hako_base::IdVec;

use crate::{CalleeId, Profile};

impl Profile<'_> {
    pub fn folded(&self) -> String {
        // The format cannot quote, and a file's name may hold anything.
        let is_syntax = |letter: char| letter == ';' || letter.is_control();
        let labels: IdVec<CalleeId, String> =
            self.callees.ids().map(|callee| self.label(callee).replace(is_syntax, "_")).collect();

        let mut counts = BTreeMap::<String, u64>::new();
        for stack in &self.stacks {
            let calls: Vec<_> = stack.calls.iter().map(|call| labels[call.callee].as_str()).collect();
            *counts.entry(calls.join(";")).or_default() += stack.count;
        }
        counts.into_iter().map(|(calls, count)| format!("{calls} {count}\n")).collect()
    }
}
