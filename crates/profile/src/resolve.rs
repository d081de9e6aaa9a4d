//! From samples to stacks of named calls.
//!
//! A sample says only that a frame was waiting for the runtime. Which built-in it waited for is read off the MIR at
//! the frame's site, so that no run has to note it.

use std::rc::Rc;

use hako_base::{FunctionRef, IdVec, Op, RoutineId, RoutineRef, Site};
use hako_hir::{Function, Module};
use hako_jit::{Frame, Sample};
use hako_queries::{Db, DbProgram, merged_mir};
use hako_runtime::Chore;
use rustc_hash::FxHashMap;

use crate::{Call, Callee, CalleeId, Line, Profile, Stack, Work};

impl<'db> Profile<'db> {
    /// `samples` must be of a run of this program.
    pub fn new(db: &'db dyn Db, program: Module, samples: &[Sample]) -> Profile<'db> {
        let mut resolver = Resolver {
            program: DbProgram { db, program },
            callees: IdVec::default(),
            routines: FxHashMap::default(),
            others: FxHashMap::default(),
            builtins: FxHashMap::default(),
        };
        let stacks: Vec<_> = samples.iter().map(|sample| resolver.stack(sample)).collect();
        Profile {
            db,
            callees: resolver.callees,
            samples: stacks.iter().map(|stack| stack.count).sum(),
            stacks,
        }
    }
}

struct Resolver<'db> {
    program: DbProgram<'db>,
    callees: IdVec<CalleeId, Callee<'db>>,
    routines: FxHashMap<RoutineRef, CalleeId>,
    /// The callees that are no code of the program's, by name.
    others: FxHashMap<String, CalleeId>,
    /// For each function, the built-in that each site may call.
    builtins: FxHashMap<FunctionRef, FxHashMap<Site, Rc<str>>>,
}

impl<'db> Resolver<'db> {
    fn stack(&mut self, sample: &Sample) -> Stack {
        let mut calls = Vec::from_iter(sample.is_cut_short.then(|| self.other("(outer calls)")));
        let mut work = Work::Runtime;
        for (depth, frame) in sample.frames.iter().enumerate().rev() {
            let next = depth.checked_sub(1).map(|inner| &sample.frames[inner]);
            // A huge function calls its own parts from no place in the source, and they bear its name.
            if frame.site.is_none()
                && next.is_some_and(|next| next.routine.function == frame.routine.function)
            {
                continue;
            }
            calls.push(self.call(frame));
            let builtin = self.awaited_builtin(frame, next);
            calls.extend(builtin.as_deref().map(|name| self.other(name)));
            work = match frame {
                _ if builtin.is_some() => Work::Builtin,
                Frame { is_interpreted: true, .. } => Work::Vm,
                Frame { is_in_runtime: true, .. } => Work::Runtime,
                _ => Work::MachineCode,
            };
        }
        match sample.chore {
            Some(Chore::Collecting) => work = Work::Collector,
            Some(Chore::Compiling) => work = Work::Compiler,
            None => {}
        }
        if matches!(work, Work::Runtime | Work::Collector | Work::Compiler) {
            calls.push(self.other(&format!("({})", work.name())));
        }
        Stack { calls, work, count: sample.count }
    }

    fn other(&mut self, name: &str) -> Call {
        let add = || self.callees.push(Callee { name: name.to_owned(), source: None });
        Call { callee: *self.others.entry(name.to_owned()).or_insert_with(add), place: None }
    }

    fn call(&mut self, frame: &Frame) -> Call {
        let callee = self.callee(&frame.routine);
        let (function, start) = self.callees[callee].source.expect("it is of the program");
        let place = frame
            .site
            .map_or((Site::hidden(), start), |site| (site, Line::at(self.program.db, function, site)));
        Call { callee, place: Some(place) }
    }

    fn function(&self, function: &FunctionRef) -> Function<'db> {
        self.program.find(function).expect("what has run is in the program")
    }

    fn callee(&mut self, name: &RoutineRef) -> CalleeId {
        if let Some(&known) = self.routines.get(name) {
            return known;
        }
        let function = self.function(&name.function);
        let routine = &merged_mir(self.program.db, function).routines[name.routine];
        let callee = if let Some(host) = routine.host {
            self.callee(&RoutineRef { routine: host, ..name.clone() })
        } else {
            let (plain_name, heading) =
                (name.function.key.plain_name(), Line::at(self.program.db, function, Site::hidden()));
            let (name, start) = if name.routine == RoutineId::main() {
                (plain_name, heading)
            } else {
                let lines = routine
                    .insts
                    .iter()
                    .filter_map(|inst| Some(Line::at(self.program.db, function, inst.site.visible()?)));
                (
                    format!("a closure in {plain_name}"),
                    lines.min_by_key(|line| line.number).unwrap_or(heading),
                )
            };
            self.callees.push(Callee { name, source: Some((function, start)) })
        };
        self.routines.insert(name.clone(), callee);
        callee
    }

    /// `next` is the frame that this one has called, directly or through the runtime.
    fn awaited_builtin(&mut self, frame: &Frame, next: Option<&Frame>) -> Option<Rc<str>> {
        let site = frame.site.filter(|_| frame.is_in_runtime)?;
        let function = &frame.routine.function;
        if !self.builtins.contains_key(function) {
            self.builtins
                .insert(function.clone(), builtins_by_site(self.program.db, self.function(function)));
        }
        let builtin = self.builtins[function].get(&site)?;
        // The runtime also passes on calls of a box's own methods, which may be named as a built-in is.
        let is_own_method = next
            .is_some_and(|next| builtin.strip_prefix('.') == Some(next.routine.function.key.name.as_str()));
        (!is_own_method).then(|| builtin.clone())
    }
}

/// The names are as the source has them: `print`, `new RegexBox` or `.sort`.
fn builtins_by_site<'db>(db: &'db dyn Db, function: Function<'db>) -> FxHashMap<Site, Rc<str>> {
    let mir = merged_mir(db, function);
    let is_builtin_name = |name: &str| hako_builtins::ALL.iter().any(|builtin| builtin.names.contains(&name));
    let mut builtins = FxHashMap::default();
    for inst in mir.routines.values().flat_map(|routine| &routine.insts) {
        let name = match inst.op {
            Op::CallBuiltin(name) => mir.tables[name].to_string(),
            Op::NewBuiltin(name) => format!("new {}", mir.tables[name]),
            Op::CallMethod(name) if is_builtin_name(mir.tables[name].as_str()) => {
                format!(".{}", mir.tables[name])
            }
            _ => continue,
        };
        builtins.insert(inst.site, name.into());
    }
    builtins
}
