//! Which routines a run calls only once. The answer steers how much code they get, and never what that does.

use hako_base::{FunctionKey, Id, Op, RoutineId, Tables, Text};
use hako_mir::Routine;
use rustc_hash::FxHashMap;

use crate::solution::Solution;
use crate::tasks::{Job, TaskId};

/// A routine that is further down a chain of calls counts as repeated.
const LONGEST_CHAIN: usize = 32;

/// What a call names: a box, if it is a call such as `Box.method()`, and a function or method.
type Callee = (Option<Text>, Text);

/// For all that a routine calls: whether it does so in just one place, which is outside its loops.
pub(crate) type Calls = FxHashMap<Callee, bool>;

pub(crate) fn calls(routine: &Routine, tables: &Tables) -> Calls {
    let mut loop_ends = vec![None; routine.blocks.len()];
    for (id, block) in routine.blocks.iter() {
        for header in block.terminator.targets().filter(|&target| target <= id) {
            loop_ends[header.index()] = Some(id);
        }
    }
    let mut calls = Calls::default();
    let mut furthest_end = None;
    for id in routine.blocks.ids() {
        furthest_end = furthest_end.max(loop_ends[id.index()]);
        let is_in_loop = furthest_end >= Some(id);
        for inst in routine.insts_of(id) {
            let (owner, name, may_repeat) = match inst.op {
                Op::CallMethod(name) => (None, &tables[name], is_in_loop),
                Op::CallStatic(item, name) => (Some(tables[item].name.clone()), &tables[name], is_in_loop),
                Op::CallFunction(item) => (None, &tables[item].name, is_in_loop),
                Op::FunctionValue(item, _) => (None, &tables[item].name, true),
                _ => continue,
            };
            calls
                .entry((owner, name.clone()))
                .and_modify(|is_single| *is_single = false)
                .or_insert(!may_repeat);
        }
    }
    calls
}

fn is_called_once(key: &FunctionKey, calls: &Calls) -> bool {
    let owners = [None].into_iter().chain(key.owner.clone().map(Some));
    owners.filter_map(|owner| calls.get(&(owner, key.name.clone()))).eq([&true])
}

impl Solution {
    /// Whether one chain of single calls leads from start-up to the routine, and no other.
    pub(crate) fn runs_once(&self, mut task: TaskId) -> bool {
        for _ in 0..LONGEST_CHAIN {
            let callee = &self.tasks[task];
            let (Job::Routine(name), &[caller], []) = (&callee.job, callee.callers(), &callee.copies[..])
            else {
                return false;
            };
            if self.tasks[caller].job == Job::Startup {
                return !self.startup.exports.iter().any(|export| export.function == name.function);
            }
            let is_closure = name.routine != RoutineId::main();
            if is_closure
                || !self.tasks[caller]
                    .code()
                    .is_some_and(|code| is_called_once(&name.function.key, &code.calls))
            {
                return false;
            }
            task = caller;
        }
        false
    }
}
