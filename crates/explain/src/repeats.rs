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
use hako_mir::{Inst, Value};
use hako_queries::inference::{program_facts, routine_facts};
use hako_queries::{Db, DbProgram, merged_mir};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use crate::subject::{Subject, exact_start};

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
    /// Whether inference has found the routine to be called with several combinations of types.
    pub(crate) has_several_typings: bool,
}

pub(crate) struct Repeats(FxHashMap<RoutineRef, Repeat>);

impl Repeats {
    pub(crate) fn new(db: &dyn Db, program: Module) -> Repeats {
        let graph = program_facts(db, exact_start(db, program)).call_graph();
        let components = components(&graph);
        let calls = calls_of_routines(DbProgram { db, program }, &graph, &components);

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

        let mut copies = FxHashMap::<_, usize>::default();
        for routine in graph.iter().filter_map(|node| node.routine.as_ref()) {
            *copies.entry(routine).or_default() += 1;
        }
        let mut by_routine = FxHashMap::<RoutineRef, Repeat>::default();
        for (node, repeat) in graph.iter().zip(best) {
            let Some((routine, repeat)) = node.routine.as_ref().zip(repeat) else { continue };
            if by_routine.get(routine).is_none_or(|earlier| repeat.cause < earlier.cause) {
                by_routine
                    .insert(routine.clone(), Repeat { has_several_typings: copies[routine] > 1, ..repeat });
            }
        }
        Repeats(by_routine)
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
    program: DbProgram<'_>,
    graph: &[Caller],
    components: &[usize],
) -> Vec<Vec<(usize, Repeat)>> {
    let mut loops_by_function = FxHashMap::default();
    let mut calls_of = |node: usize| {
        let caller = graph[node].routine.as_ref()?;
        let subject = Subject::new(program.db, program.find(&caller.function)?);
        let loops = loops_by_function.entry(subject.function).or_insert_with(|| subject.innermost_loops());
        let code = &merged_mir(program.db, subject.function).routines[caller.routine];
        let mut calls = Vec::new();
        for call in &graph[node].calls {
            let inst = &code.insts[call.inst?];
            let cause = if components[call.callee] == components[node] {
                Cause::Recursion
            } else if let Some(name) = builtin_that_calls(subject, caller, inst, &graph[call.callee]) {
                Cause::Builtin(name)
            } else if loops.around(inst.site).is_some() {
                Cause::Loop
            } else {
                Cause::Caller
            };
            let repeat =
                Repeat { cause, caller: caller.clone(), site: inst.site, has_several_typings: false };
            calls.push((call.callee, repeat));
        }
        Some(calls)
    };
    (0..graph.len()).map(|node| calls_of(node).unwrap_or_default()).collect()
}

/// The method of arrays or maps through which an instruction of `caller` reaches `callee`, if it does so.
fn builtin_that_calls(
    subject: Subject<'_>,
    caller: &RoutineRef,
    inst: &Inst<Value>,
    callee: &Caller,
) -> Option<Text> {
    let Op::CallMethod(name) = inst.op else { return None };
    let mir = merged_mir(subject.db, subject.function);
    let name = &mir.tables[name];
    let (&receiver, arguments) = mir.routines[caller.routine].operands_of(inst).split_first()?;
    let owners = [(Owner::Array, Kinds::ARRAY), (Owner::Map, Kinds::MAP)].into_iter();
    let having_it = owners.filter(|&(owner, _)| builtin_method(owner, name, arguments.len()).is_some());
    let having_it = having_it.map(|(_, kinds)| kinds).reduce(|a, b| a | b)?;

    let receiver = routine_facts(subject.db, subject.started(caller.clone()))?.values[receiver];
    // The receiver may also be an instance, whose box has a method of the same name.
    let has_the_name =
        |routine: &RoutineRef| routine.routine == RoutineId::main() && routine.function.key.name == *name;
    let may_be_own_method =
        receiver.may_be(Kinds::INSTANCE) && callee.routine.as_ref().is_none_or(has_the_name);
    (receiver.may_be(having_it) && !may_be_own_method).then(|| name.clone())
}

impl Repeat {
    /// `routine` is the one that repeats, and is part of `subject`.
    pub(crate) fn describe(&self, subject: Subject<'_>, routine: &RoutineRef) -> String {
        let program = DbProgram { db: subject.db, program: subject.program() };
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
