//! The types in a loop or a routine, and what keeps it slow: what machine code has to decide as it runs, and what it
//! allocates.

use std::collections::BTreeMap;

use hako_abi::{Kinds, Tag};
use hako_base::{BinaryOp, IdVec, LoopId, NameForm, Op, RoutineId, Site, Tables, TextId};
use hako_hir::body::{Expr, LocalId};
use hako_mir::{ControlForm, Value};
use hako_opt::{Gains, Optimised};
use hako_queries::inference::routine_facts;
use hako_queries::merged_mir;
use hako_queries::plan::loop_scope;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::inferred::{Inferred, Usage, is_mixed};
use crate::optimised::{self, Made};
use crate::reports::Note;
use crate::subject::{InnermostLoops, Subject};

pub(crate) struct Speed<'db> {
    subject: Subject<'db>,
    tables: &'db Tables,
    /// `None` for a routine that no run reaches.
    routines: IdVec<RoutineId, Option<Inferred<'db>>>,
    innermost_loops: InnermostLoops,
    /// The loops that have moved out of a huge routine, and the part that holds each.
    moved_loops: FxHashMap<LoopId, RoutineId>,
    /// For each loop that has machine code: what its fast version gains, if it has one.
    gains: FxHashMap<LoopId, Option<Gains>>,
    /// By the innermost loop around each.
    allocations: FxHashMap<LoopId, Vec<Made<'db>>>,
    /// The routines that allocate a variable to share it with a closure.
    with_cells: FxHashSet<RoutineId>,
}

/// The notes on types, and those on speed.
type Notes = (Vec<Note>, Vec<Note>);

impl<'db> Speed<'db> {
    pub(crate) fn new(subject: Subject<'db>) -> Speed<'db> {
        let Subject { db, function, .. } = subject;
        let mir = merged_mir(db, function);
        let routines = mir.routines.iter().map(|(routine, code)| {
            Some(Inferred::new(code, routine_facts(db, subject.started(subject.routine_ref(routine)))?))
        });
        let mut speed = Speed {
            subject,
            tables: &mir.tables,
            routines: routines.collect(),
            innermost_loops: subject.innermost_loops(),
            moved_loops: FxHashMap::default(),
            gains: FxHashMap::default(),
            allocations: FxHashMap::default(),
            with_cells: FxHashSet::default(),
        };
        for (routine, code) in mir.routines.iter() {
            let loops = || code.control_forms.iter().filter_map(ControlForm::as_loop);
            if code.host.is_some() {
                speed.moved_loops.extend(loops().map(|shape| (shape.id, routine)));
            }
            if loops().next().is_some() || code.insts.iter().any(|inst| inst.op == Op::NewCell) {
                speed.read_machine_code(routine, code.host.unwrap_or(routine));
            }
        }
        speed
    }

    /// This is the routine's own code, and not the copies that are inlined into its callers. `host` is the routine
    /// that it is a part of, or itself.
    fn read_machine_code(&mut self, routine: RoutineId, host: RoutineId) {
        let name = self.subject.routine_ref(routine);
        let Some(code) = optimised::code(self.subject, &name) else { return };
        for report in code.loops().iter().filter(|report| report.routine == name) {
            self.gains.entry(report.id).or_insert(report.gains);
        }
        for made in optimised::allocations(code, &name) {
            self.with_cells.extend((made.allocation.tag == Tag::Cell).then_some(host));
            if let Some(id) = self.innermost_loops.around(made.site) {
                self.allocations.entry(id).or_default().push(made);
            }
        }
    }

    /// Empty if the loop has no machine code.
    pub(crate) fn notes_on_optimising(&self, id: LoopId) -> Vec<Note> {
        self.gains.get(&id).map(|&gains| optimised::describe(gains)).unwrap_or_default()
    }

    /// The routine that holds a loop, if a run can reach it.
    fn routine_with(&self, id: LoopId) -> Option<&Inferred<'db>> {
        let routine = self.moved_loops.get(&id).unwrap_or(&self.subject.body.loops[id].routine);
        self.routines[*routine].as_ref()
    }

    pub(crate) fn of_loop(&self, id: LoopId) -> Notes {
        let node = &self.subject.body.loops[id];
        let Some(inferred) = self.routine_with(id) else {
            let text = "unknown: no run from the entry point reaches this code".to_owned();
            return (vec![text.into()], Vec::new());
        };
        let insts = inferred.insts_from(&node.extent.exprs);
        let is_reached = insts.is_empty() || insts.iter().any(|&inst| inferred.runs(inst));
        let Some(carried) = inferred.header_phis.get(&id).filter(|_| is_reached) else {
            return (vec!["unknown: no run reaches this loop".to_owned().into()], Vec::new());
        };

        let shape = &loop_scope(self.subject.db, self.subject.function)[id];
        let lists = [&shape.carriers, &shape.pinned, &shape.invariants, &shape.body_locals];
        let variables = lists.into_iter().flatten().copied().collect();
        let (types, mut slow) = self.of_variables(variables, inferred.usages(insts, carried));
        let allocations = self.allocations.get(&id).map_or(&[][..], Vec::as_slice);
        slow.extend(self.of_lines(inferred, insts, allocations, Some(id)));
        (types, or_nothing_found(slow))
    }

    /// For the code outside the loops of a routine that a run reaches. Its allocations are taken from `code`.
    pub(crate) fn of_routine(&self, routine: RoutineId, code: Option<&Optimised>) -> Notes {
        let (body, inferred) = (self.subject.body, self.routines[routine].as_ref().expect("it is reached"));
        let exprs = &body.routines[routine].extent.exprs;
        let mut insts = inferred.insts_from(exprs).to_vec();
        insts.retain(|&inst| self.innermost_loops.around(inferred.mir.insts[inst].site).is_none());

        let own_exprs = body.exprs.values().skip(exprs.start as usize).take(exprs.len());
        let variables = own_exprs.filter_map(|expr| match *expr {
            Expr::Local(local) | Expr::Declare { local, .. } | Expr::Assign { local, .. } => Some(local),
            _ => None,
        });
        let (types, mut slow) = self.of_variables(variables.collect(), inferred.usages(&insts, &[]));
        let allocations = code.map(|code| optimised::allocations(code, &self.subject.routine_ref(routine)));
        slow.extend(self.of_lines(inferred, &insts, &allocations.unwrap_or_default(), None));
        (types, slow)
    }

    /// Only variables that have a name in the source are shown, in the order of declaration.
    fn of_variables(&self, mut variables: Vec<LocalId>, mut usages: FxHashMap<TextId, Usage>) -> Notes {
        let locals = &self.subject.body.locals;
        variables.retain(|&local| locals[local].name.form == NameForm::Written);
        variables.sort();
        let (mut types, mut slow) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for local in variables {
            let Some(usage) = usages.remove(&locals[local].name.stem) else { continue };
            let name = self.subject.name(local);
            if usage.is_mixed {
                slow.push(format!("{name} is {} here, so each use tests which", phrase(usage.kinds)).into());
            }
            if locals[local].is_cell() && self.with_cells.contains(&locals[local].routine) {
                slow.push(format!("{name} is shared with a closure, so it lives on the heap").into());
            }
            if !usage.kinds.is_empty() {
                types.entry(usage.kinds.to_string()).or_default().push(name);
            }
        }
        let types = types.into_iter().map(|(kinds, names)| format!("{}: {kinds}", names.join(", ")).into());
        (types.collect(), slow)
    }

    /// What is slow among those instructions and allocations whose innermost loop is `scope`, by line.
    fn of_lines(
        &self,
        inferred: &Inferred<'_>,
        insts: &[usize],
        allocations: &[Made<'_>],
        scope: Option<LoopId>,
    ) -> Vec<Note> {
        let is_in_scope = |site: Site| site.visible().is_some() && self.innermost_loops.around(site) == scope;
        let insts = insts.iter().map(|&inst| (inferred.mir.insts[inst].site, inst));
        let obstacles = (insts.filter(|&(site, inst)| is_in_scope(site) && inferred.runs(inst)))
            .filter_map(|(site, inst)| Some((site, self.obstacle(inferred, inst)?)));
        let allocations = allocations.iter().filter(|made| is_in_scope(made.site));
        let found = obstacles.chain(allocations.map(|made| (made.site, made.describe())));

        let mut found: Vec<_> = found.map(|(site, text)| (self.subject.line(site), text)).collect();
        let mut said = FxHashSet::default();
        found.retain(|note| said.insert(note.clone()));
        found.sort_by_key(|&(line, _)| line);
        found
            .into_iter()
            .map(|(line, text)| Note { text: format!("line {line}: {text}"), line: Some(line) })
            .collect()
    }

    /// What a carrier holds when a round starts. It is empty where no run reaches the loop.
    pub(crate) fn kinds_at_round_start(&self, id: LoopId, carrier: LocalId) -> Kinds {
        let body = self.subject.body;
        let Some(inferred) = self.routine_with(id) else { return Kinds::default() };
        let kinds = inferred.carried.get(&(id, body.locals[carrier].name.stem));
        kinds.copied().unwrap_or_default()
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

pub(crate) fn or_nothing_found(mut slow: Vec<Note>) -> Vec<Note> {
    if slow.is_empty() {
        slow.push("nothing found: no mixed types, and no call left to look up".to_owned().into());
    }
    slow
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
