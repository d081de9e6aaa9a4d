//! Which routines run again and again without a loop of their own, and why.
//!
//! Such a routine is part of a recursion, is called back by a built-in such as `map`, or is called in a loop. So is
//! all that those call.

use std::collections::VecDeque;

use hako_abi::Kinds;
use hako_base::{Op, RoutineId, RoutineRef, Site, Text};
use hako_builtins::{Owner, builtin_method};
use hako_hir::Module;
use hako_infer::Caller;
use hako_queries::inference::{Mode, Start, StartedRoutine, program_facts, routine_facts};
use hako_queries::{Db, DbProgram, merged_mir};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use crate::subject::Subject;

/// Where there are several, the first is shown.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    Recursion,
    /// A method of arrays or maps, by its name.
    Builtin(Text),
    Loop,
    /// Its caller repeats.
    Caller,
}

/// A call that makes a routine repeat.
#[derive(Clone)]
pub(crate) struct Repeat {
    pub(crate) cause: Cause,
    pub(crate) caller: RoutineRef,
    site: Site,
}

pub(crate) struct Repeats(FxHashMap<RoutineRef, Repeat>);

impl Repeats {
    pub(crate) fn new(db: &dyn Db, program: Module) -> Repeats {
        let start = Start::new(db, program, None, Mode::Exact);
        let graph = program_facts(db, start).call_graph();
        let components = components(&graph);
        let calls = calls_of_routines(db, start, &graph, &components);

        // A node takes a repeat only if that has an earlier cause than it had, so each is visited a few times.
        let mut best: Vec<Option<Repeat>> = vec![None; graph.len()];
        let has_own_cause = |call: &&(usize, Repeat)| call.1.cause != Cause::Caller;
        let mut pending: VecDeque<_> = calls.iter().flatten().filter(has_own_cause).cloned().collect();
        while let Some((node, repeat)) = pending.pop_front() {
            if best[node].as_ref().is_some_and(|earlier| earlier.cause <= repeat.cause) {
                continue;
            }
            pending.extend(calls[node].iter().cloned());
            // A node that is no routine passes its call on, which may leave the recursion.
            for call in graph[node].calls.iter().filter(|_| graph[node].routine.is_none()) {
                let leaves = repeat.cause == Cause::Recursion && components[call.callee] != components[node];
                let cause = if leaves { Cause::Caller } else { repeat.cause.clone() };
                pending.push_back((call.callee, Repeat { cause, ..repeat.clone() }));
            }
            best[node] = Some(repeat);
        }

        let routines = graph.into_iter().map(|node| node.routine).zip(best);
        let mut found: Vec<_> = routines.filter_map(|(routine, repeat)| routine.zip(repeat)).collect();
        // Of a routine's copies, the last in this order stays in the map.
        found.sort_by(|(_, a), (_, b)| b.cause.cmp(&a.cause));
        Repeats(found.into_iter().collect())
    }

    pub(crate) fn of(&self, routine: &RoutineRef) -> Option<&Repeat> {
        self.0.get(routine)
    }
}

/// For each node, a number that it shares with the nodes that it calls and is called by, directly or not.
fn components(graph: &[Caller]) -> Vec<usize> {
    let mut edges = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = graph.iter().map(|_| edges.add_node(())).collect();
    for (caller, &from) in graph.iter().zip(&nodes) {
        edges.extend_with_edges(caller.calls.iter().map(|call| (from, nodes[call.callee])));
    }
    let mut numbers = vec![0; graph.len()];
    for (number, members) in kosaraju_scc(&edges).into_iter().enumerate() {
        members.into_iter().for_each(|member| numbers[member.index()] = number);
    }
    numbers
}

/// For each node that is a routine: its callees, each with the repeat that it gets if the routine itself repeats.
fn calls_of_routines(
    db: &dyn Db,
    start: Start<'_>,
    graph: &[Caller],
    components: &[usize],
) -> Vec<Vec<(usize, Repeat)>> {
    let program = DbProgram { db, program: start.program(db) };
    let mut loops_by_function = FxHashMap::default();
    let mut calls_of = |node: usize| {
        let caller = graph[node].routine.as_ref()?;
        let function = program.find(&caller.function)?;
        let loops =
            loops_by_function.entry(function).or_insert_with(|| Subject::new(db, function).innermost_loops());
        let mir = merged_mir(db, function);
        let code = &mir.routines[caller.routine];
        let mut calls = Vec::new();
        for call in &graph[node].calls {
            let inst = &code.insts[call.inst?];
            // Whether the instruction may be this built-in method of such a receiver.
            let may_call_builtin = |name: &str, owner, kinds| {
                let operands = code.operands_of(inst);
                let facts = || routine_facts(db, StartedRoutine::new(db, start, caller.clone()));
                builtin_method(owner, name, operands.len() - 1).is_some()
                    && facts().is_some_and(|facts| facts.values[operands[0]].may_be(kinds))
            };
            let cause = match inst.op {
                _ if components[call.callee] == components[node] => Cause::Recursion,
                Op::CallMethod(name)
                    if may_call_builtin(&mir.tables[name], Owner::Array, Kinds::ARRAY)
                        || may_call_builtin(&mir.tables[name], Owner::Map, Kinds::MAP) =>
                {
                    Cause::Builtin(mir.tables[name].clone())
                }
                _ if loops.around(inst.site).is_some() => Cause::Loop,
                _ => Cause::Caller,
            };
            calls.push((call.callee, Repeat { cause, caller: caller.clone(), site: inst.site }));
        }
        Some(calls)
    };
    (0..graph.len()).map(|node| calls_of(node).unwrap_or_default()).collect()
}

impl Repeat {
    /// `routine` is the one that repeats, and is part of `subject`.
    pub(crate) fn describe(&self, subject: Subject<'_>, routine: &RoutineRef) -> String {
        let program =
            DbProgram { db: subject.db, program: subject.function.module(subject.db).root(subject.db) };
        let place = match program.place(&self.caller.function, self.site) {
            Some(place) if self.caller.function.file == routine.function.file => {
                format!("line {}", place.line)
            }
            Some(place) => format!("{}:{}", place.path, place.line),
            None => unreachable!("inference has read the caller"),
        };
        let caller = routine_name(&self.caller);
        match &self.cause {
            Cause::Recursion if self.caller == *routine => format!("it calls itself at {place}"),
            Cause::Recursion => format!("it is part of a recursion, through {caller} at {place}"),
            Cause::Builtin(name) => format!("`{name}` at {place} calls it for the elements"),
            Cause::Loop => format!("it is called in a loop, at {place}"),
            Cause::Caller => format!("it is called at {place} by {caller}, which repeats"),
        }
    }
}

pub(crate) fn routine_name(RoutineRef { function, routine }: &RoutineRef) -> String {
    let prefix = if *routine == RoutineId::main() { "" } else { "a closure in " };
    format!("{prefix}`{}`", function.key.plain_name())
}
