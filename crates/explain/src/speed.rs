//! A loop's types, and what keeps it slow: the places where machine code has to decide as it runs.
//!
//! Inference gives each value of the MIR its *kinds*, the set of types that it may have. A report speaks of
//! variables and lines instead. So this finds the instructions of a loop by their *site*, the expression that they
//! came from, and the variable of a value by the names that the MIR keeps.

use std::collections::BTreeMap;

use hako_abi::{Kinds, Repr};
use hako_base::{BinaryOp, Id, IdVec, LoopId, NameForm, Op, RoutineId, RoutineRef, Tables, TextId};
use hako_hir::body::LocalId;
use hako_infer::RoutineFacts;
use hako_mir::{ControlForm, Routine, Value};
use hako_queries::inference::{Mode, Start, StartedRoutine, routine_facts};
use hako_queries::merged_mir;
use hako_queries::plan::loop_scope;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::loops::{Note, Subject};

pub(crate) struct Speed<'db> {
    subject: Subject<'db>,
    tables: &'db Tables,
    /// `None` for a routine that no run reaches.
    routines: IdVec<RoutineId, Option<Inferred<'db>>>,
    /// The innermost loop around each expression.
    innermost_loops: Vec<Option<LoopId>>,
    /// The loops that have moved out of a huge routine, and the part that holds each.
    moved_loops: FxHashMap<LoopId, RoutineId>,
}

/// A function's own code or one of its closures, with what inference found there.
struct Inferred<'db> {
    mir: &'db Routine,
    facts: &'db RoutineFacts,
    /// The variables that each value is given to.
    holders: FxHashMap<Value, Vec<TextId>>,
    /// The indices of the instructions, sorted by site, so that a loop's are neighbours.
    by_site: Vec<usize>,
    /// For each loop, the values that its carriers have when a round starts.
    header_phis: FxHashMap<LoopId, Vec<Value>>,
    /// The kinds of those values, by the name of their variable.
    carried: FxHashMap<(LoopId, TextId), Kinds>,
}

/// What a loop does with a variable.
#[derive(Clone, Copy, Default)]
struct Usage {
    kinds: Kinds,
    /// Whether at any one place it may be of kinds that need a tag to tell them apart.
    is_mixed: bool,
}

impl<'db> Speed<'db> {
    pub(crate) fn new(subject: Subject<'db>) -> Speed<'db> {
        let Subject { db, function, body } = subject;
        let (module, mir) = (function.module(db), merged_mir(db, function));
        let start = Start::new(db, module.root(db), None, Mode::Exact);
        let name = function.reference(db);
        let routines = mir.routines.iter().map(|(routine, code)| {
            let key = StartedRoutine::new(db, start, RoutineRef { function: name.clone(), routine });
            Some(Inferred::new(code, routine_facts(db, key)?))
        });
        // An inner loop comes after the loop around it, and so overwrites it.
        let mut innermost_loops = vec![None; body.exprs.len()];
        for (id, node) in body.loops.iter() {
            innermost_loops[node.extent.exprs.start as usize..node.extent.exprs.end as usize].fill(Some(id));
        }
        let mut moved_loops = FxHashMap::default();
        for (part, code) in mir.routines.iter().filter(|(_, code)| code.host.is_some()) {
            let shapes = code.control_forms.iter().filter_map(ControlForm::as_loop);
            moved_loops.extend(shapes.map(|shape| (shape.id, part)));
        }
        Speed { subject, tables: &mir.tables, routines: routines.collect(), innermost_loops, moved_loops }
    }

    /// The routine that holds a loop, if a run can reach it.
    fn routine_with(&self, id: LoopId) -> Option<&Inferred<'db>> {
        let routine = self.moved_loops.get(&id).unwrap_or(&self.subject.body.loops[id].routine);
        self.routines[*routine].as_ref()
    }

    /// The notes on types, and those on speed.
    pub(crate) fn of(&self, id: LoopId) -> (Vec<Note>, Vec<Note>) {
        let node = &self.subject.body.loops[id];
        let Some(inferred) = self.routine_with(id) else {
            let text = "unknown: no run from the entry point reaches this code".to_owned();
            return (vec![text.into()], Vec::new());
        };
        let insts = inferred.insts_from(&node.extent.exprs);
        let is_in_mir = inferred.header_phis.contains_key(&id);
        let is_reached = insts.is_empty() || insts.iter().any(|&inst| inferred.runs(inst));
        if !is_in_mir || !is_reached {
            return (vec!["unknown: no run reaches this loop".to_owned().into()], Vec::new());
        }

        let (mut types, mut slow) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        let mut usages = inferred.usages(id, insts);
        for local in self.variables(id) {
            let Some(usage) = usages.remove(&self.subject.body.locals[local].name.stem) else { continue };
            let name = self.subject.name(local);
            if usage.is_mixed {
                slow.push(format!("{name} is {} here, so each use tests which", phrase(usage.kinds)).into());
            }
            if self.subject.body.locals[local].is_cell() {
                slow.push(format!("{name} is shared with a closure, so it lives on the heap").into());
            }
            if !usage.kinds.is_empty() {
                types.entry(usage.kinds.to_string()).or_default().push(name);
            }
        }
        let mut said = FxHashSet::default();
        for &inst in insts.iter().filter(|&&inst| inferred.runs(inst)) {
            let site = inferred.mir.insts[inst].site;
            if self.innermost_loops[site.index()] == Some(id)
                && let Some(obstacle) = self.obstacle(inferred, inst)
            {
                let line = self.subject.line(site);
                let text = format!("line {line}: {obstacle}");
                slow.extend(said.insert(text.clone()).then_some(Note { text, line: Some(line) }));
            }
        }
        if slow.is_empty() {
            slow.push("nothing found: no mixed types, and no call left to look up".to_owned().into());
        }
        let types = types.into_iter().map(|(kinds, names)| format!("{}: {kinds}", names.join(", ")).into());
        (types.collect(), slow)
    }

    /// What a carrier holds when a round starts. It is empty where no run reaches the loop.
    pub(crate) fn kinds_at_round_start(&self, id: LoopId, carrier: LocalId) -> Kinds {
        let body = self.subject.body;
        let Some(inferred) = self.routine_with(id) else { return Kinds::default() };
        let kinds = inferred.carried.get(&(id, body.locals[carrier].name.stem));
        kinds.copied().unwrap_or_default()
    }

    /// The loop's variables that have a name in the source, in the order of declaration.
    fn variables(&self, id: LoopId) -> Vec<LocalId> {
        let shape = &loop_scope(self.subject.db, self.subject.function)[id];
        let lists = [&shape.carriers, &shape.pinned, &shape.invariants, &shape.body_locals];
        let mut locals: Vec<_> = lists.into_iter().flatten().copied().collect();
        locals.retain(|&local| self.subject.body.locals[local].name.form == NameForm::Written);
        locals.sort();
        locals
    }

    /// What the instruction at `index` has to decide as it runs, if anything.
    fn obstacle(&self, inferred: &Inferred<'_>, index: usize) -> Option<String> {
        let inst = &inferred.mir.insts[index];
        let operands = inferred.mir.operands_of(inst);
        let kinds = |value: &Value| inferred.facts.values[*value];
        let first = operands.first().map(kinds).unwrap_or_default();
        let targets = inferred.facts.known_targets(index);
        match inst.op {
            Op::CallMethod(name) => {
                let (name, receiver) = (&self.tables[name], first - Kinds::NULL);
                match targets.filter(|_| receiver.may_be(Kinds::INSTANCE)) {
                    None if receiver.may_be(Kinds::INSTANCE) => {
                        Some(format!("the call of `{name}` cannot be resolved, so it is looked up each time"))
                    }
                    _ if inferred.facts.calls_unknown_stored_closure(index) => {
                        Some(format!("`{name}` may hold a bound method, whose call is looked up each time"))
                    }
                    _ if is_mixed(receiver) => Some(format!("`{name}` is called on {}", phrase(receiver))),
                    Some(boxes @ 2..) => Some(format!("the call of `{name}` chooses among {boxes} boxes")),
                    _ => None,
                }
            }
            Op::CallValue => match targets {
                None => Some("the call of a closure cannot be resolved".to_owned()),
                Some(closures @ 2..) => Some(format!("a call chooses among {closures} closures")),
                Some(_) => None,
            },
            Op::GetField(name) | Op::SetField(name) if first.may_be(Kinds::INSTANCE) && targets.is_none() => {
                Some(format!("the field `{}` is looked up by name", self.tables[name]))
            }
            // Equality is cheap whatever it compares. An operand that is a variable is left out, since a variable of
            // mixed kinds has a note of its own.
            Op::Binary(op) if !matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) => {
                let unnamed = operands.iter().filter(|value| !inferred.holders.contains_key(value));
                let mixed = unnamed.map(kinds).find(|&kinds| is_mixed(kinds))?;
                Some(format!("an operand of `{}` is {}", op.symbol(), phrase(mixed)))
            }
            _ => None,
        }
    }
}

impl<'db> Inferred<'db> {
    fn new(mir: &'db Routine, facts: &'db RoutineFacts) -> Inferred<'db> {
        let mut holders = FxHashMap::<_, Vec<_>>::default();
        for &(value, name) in &mir.value_names {
            if !matches!(name.form, NameForm::Flag | NameForm::End | NameForm::Items) {
                holders.entry(value).or_default().push(name.stem);
            }
        }
        // What is read from a cell belongs to the cell's variable.
        for inst in mir.insts.iter().filter(|inst| inst.op == Op::LoadCell) {
            let variables = holders.get(&mir.operands_of(inst)[0]).cloned().unwrap_or_default();
            inst.result.into_iter().for_each(|result| holders.entry(result).or_default().extend(&variables));
        }
        let mut by_site: Vec<_> = (0..mir.insts.len()).collect();
        by_site.sort_by_key(|&inst| mir.insts[inst].site.index());
        let shapes = mir.control_forms.iter().filter_map(ControlForm::as_loop);
        let header_phis: FxHashMap<LoopId, Vec<Value>> = shapes
            .map(|shape| (shape.id, mir.phis_of(shape.header).iter().map(|phi| phi.result).collect()))
            .collect();
        let mut carried = FxHashMap::<_, Kinds>::default();
        for (&id, values) in &header_phis {
            for value in values {
                for &variable in holders.get(value).into_iter().flatten() {
                    *carried.entry((id, variable)).or_default() |= facts.values[*value];
                }
            }
        }
        Inferred { mir, facts, holders, by_site, header_phis, carried }
    }

    /// The indices of the instructions that came from this range of expressions.
    fn insts_from(&self, exprs: &std::ops::Range<u32>) -> &[usize] {
        let first_from = |expr: u32| {
            self.by_site.partition_point(|&inst| self.mir.insts[inst].site.index() < expr as usize)
        };
        &self.by_site[first_from(exprs.start)..first_from(exprs.end)]
    }

    /// Whether a run can reach the instruction. Inference gives no kinds to the values that come after something
    /// that always fails.
    fn runs(&self, inst: usize) -> bool {
        let operands = self.mir.operands_of(&self.mir.insts[inst]);
        operands.iter().all(|&value| !self.facts.values[value].is_empty())
    }

    fn usages(&self, id: LoopId, insts: &[usize]) -> FxHashMap<TextId, Usage> {
        let insts = insts.iter().map(|&inst| &self.mir.insts[inst]).filter(|inst| inst.op != Op::Release);
        let touched = insts.flat_map(|inst| self.mir.operands_of(inst).iter().chain(&inst.result));
        let mut usages = FxHashMap::<_, Usage>::default();
        for value in touched.chain(&self.header_phis[&id]) {
            let kinds = self.facts.values[*value] - Kinds::CELL;
            for &variable in self.holders.get(value).into_iter().flatten() {
                let usage = usages.entry(variable).or_default();
                usage.kinds |= kinds;
                usage.is_mixed |= is_mixed(kinds);
            }
        }
        usages
    }
}

/// Whether a value of these kinds needs a tag that says which it is.
fn is_mixed(kinds: Kinds) -> bool {
    kinds.repr() == Repr::Tagged
}

/// "an Integer, a String or null".
fn phrase(kinds: Kinds) -> String {
    const MOST_NAMED: usize = 5;
    let with_article = |name: &str| match name {
        "null" => name.to_owned(),
        _ if name.starts_with(['A', 'I', 'e', 'i']) => format!("an {name}"),
        _ => format!("a {name}"),
    };
    match &kinds.names().map(with_article).collect::<Vec<_>>()[..] {
        names if names.len() > MOST_NAMED => format!("one of {} types", names.len()),
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        names => names.concat(),
    }
}
