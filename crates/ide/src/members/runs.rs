//! What the receiver of a use can be in any run of its program.
//!
//! The types of one file trust annotations, which nothing enforces, and cannot see what other files pass in. The
//! optimiser's facts have neither gap, but cover only the code that a run can reach.

use std::panic::AssertUnwindSafe;

use hako_abi::Kinds;
use hako_base::{FunctionKey, Op, RoutineRef, Site};
use hako_builtins::Owner;
use hako_check::Alternative;
use hako_hir::body::{ExprId, site_of};
use hako_hir::{Function, Module, find_function, load_order, test_entries};
use hako_infer::{Case, InstFacts};
use hako_project::Interrupted;
use hako_queries::inference::{Mode, Start, StartedRoutine, routine_facts};
use hako_queries::{Database, merged_mir};
use rustc_hash::FxHashMap;

use super::Receivers;

/// The receivers of the look-ups of one name in a function.
type BySite = FxHashMap<Site, Receivers>;

pub(super) struct Runs<'a> {
    db: &'a Database,
    /// By program.
    starts: FxHashMap<Module, Vec<Start<'a>>>,
    functions: FxHashMap<Function<'a>, BySite>,
}

/// The program's own start, and that of each of its tests.
pub(crate) fn starts_of(db: &Database, program: Module) -> Vec<Start<'_>> {
    let tests = load_order(db, program).iter().flat_map(|&module| test_entries(db, module));
    let entries = [None].into_iter().chain(tests.cloned().map(Some));
    entries.map(|entry| Start::new(db, program, entry, Mode::Exact)).collect()
}

impl<'a> Runs<'a> {
    pub(super) fn new(db: &'a Database) -> Self {
        Runs { db, starts: FxHashMap::default(), functions: FxHashMap::default() }
    }

    /// Adds the receivers that this expression can look for `name` in. Every call must give the same name.
    pub(super) fn add_receivers(
        &mut self,
        receivers: &mut Receivers,
        module: Module,
        function: &FunctionKey,
        expr: ExprId,
        name: &str,
    ) -> Result<(), Interrupted> {
        let Some(function) = find_function(self.db, module, function) else { return Ok(()) };
        if !self.functions.contains_key(&function) {
            let solved = salsa::Cancelled::catch(AssertUnwindSafe(|| self.in_function(function, name)));
            self.functions.insert(function, solved.map_err(|_| Interrupted)?);
        }
        if let Some(in_runs) = self.functions[&function].get(&site_of(expr)) {
            receivers.items.extend(in_runs.items.iter().cloned());
            receivers.builtins.extend(&in_runs.builtins);
            receivers.is_any_item |= in_runs.is_any_item;
        }
        Ok(())
    }

    fn in_function(&mut self, function: Function<'a>, name: &str) -> BySite {
        let db = self.db;
        let program = function.module(db).root(db);
        let starts = self.starts.entry(program).or_insert_with(|| starts_of(db, program));

        let (mut by_site, texts) = (BySite::default(), &function.body(db).texts);
        for (id, routine) in merged_mir(db, function).routines.iter() {
            let reference = RoutineRef { function: function.reference(db), routine: id };
            for &start in starts.iter() {
                let Some(facts) = routine_facts(db, StartedRoutine::new(db, start, reference.clone())) else {
                    continue;
                };
                for (inst, inst_facts) in routine.insts.iter().zip(&facts.insts) {
                    if let Op::GetField(member) | Op::SetField(member) | Op::CallMethod(member) = inst.op
                        && texts[member] == name
                    {
                        let kinds = facts.values[routine.operands_of(inst)[0]];
                        by_site.entry(inst.site).or_default().add_facts(kinds, inst_facts);
                    }
                }
            }
        }
        by_site
    }
}

impl Receivers {
    fn add_facts(&mut self, kinds: Kinds, facts: &InstFacts) {
        if kinds.may_be(Kinds::INSTANCE) {
            self.add_cases(facts);
        }
        if let Some(of_records) = &facts.of_records {
            self.add_cases(of_records);
        }
        let may_be = |&owner: &Owner| {
            let of_owner = Alternative::of_owner(owner).kinds();
            let is_other_library_box =
                of_owner == Kinds::LIBRARY && facts.library.is_some_and(|only| only != owner);
            kinds.may_be(of_owner) && !is_other_library_box
        };
        // The other owners are groups of types, such as "number", and are described in lower case.
        let types = Owner::ALL.iter().copied().filter(|owner| owner.name().starts_with(char::is_uppercase));
        self.builtins.extend(types.filter(may_be));
    }

    fn add_cases(&mut self, facts: &InstFacts) {
        self.is_any_item |= !facts.others_fail;
        self.items.extend(facts.cases.iter().filter_map(|case| match case {
            Case::Slot { class, .. }
            | Case::Once { class, .. }
            | Case::Method { class, .. }
            | Case::Undeclared(class) => Some(class.clone()),
            Case::RecordField { record, .. } => Some(record.enumeration.clone()),
            Case::Closure(_) => None,
        }));
    }
}
