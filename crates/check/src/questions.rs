//! The types of expressions, variables, results, fields and globals, as an editor asks for them.
//!
//! Inference knows the values of the MIR. An expression that became an instruction has that instruction's type. The
//! others, such as a variable or a `?:`, have the union of the expressions that they get their values from.

use std::cell::OnceCell;

use hako_abi::Kinds;
use hako_base::{ItemRef, Op, RoutineId, Site};
use hako_hir::body::{Body, Expr, ExprId, LocalId, LocalKind, LogicalOp, site_of};
use hako_hir::{Function, Target, find_function, resolution};
use hako_infer::operators::literal_kinds;
use hako_infer::{Alternative, FileTypes, InferredType};
use hako_mir::Value;
use hako_queries::{Db, merged_mir};
use hako_syntax::Node;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ProjectTypes;
use crate::annotations::{Annotation, annotation_at};

/// Each answer is as of the last [update](ProjectTypes::update), so the files must not have changed since.
impl ProjectTypes {
    pub fn of_expr(&self, db: &dyn Db, function: Function<'_>, expr: ExprId) -> InferredType {
        self.in_function(db, function).map_or(InferredType::unknown(), |types| types.of_expr(expr))
    }

    /// The union of all that it is given. Parameters and `me` are locals too.
    pub fn of_local(&self, db: &dyn Db, function: Function<'_>, local: LocalId) -> InferredType {
        self.in_function(db, function).map_or(InferredType::unknown(), |types| types.of_local(local))
    }

    pub fn of_result(&self, db: &dyn Db, function: Function<'_>) -> InferredType {
        let file = self.files.get(function.module(db).file(db).path(db));
        or_unknown(file.and_then(|file| file.types.results.get(function.key(db))))
    }

    /// A field or property, whether the box declares it, inherits it or only assigns it; or a record's field.
    pub fn of_field(&self, db: &dyn Db, owner: &ItemRef, name: &str) -> InferredType {
        let Some(file) = self.files.get(&owner.file) else { return InferredType::unknown() };
        if let Some(fields) = file.declarations.records.get(&owner.name) {
            return or_unknown(
                fields.get(name).and_then(Option::as_ref).map(|annotation| &annotation.described),
            );
        }
        let mut all = InferredType::default();
        for (module, holder) in hako_hir::lookup::lineage(db, file.module, &owner.name) {
            let types = self.files.get(module.file(db).path(db)).map(|file| &file.types);
            if let Some(held) = types.and_then(|types| types.fields.get(&(holder.clone(), name.into()))) {
                all.include(held);
            }
        }
        or_unknown(Some(&all))
    }

    pub fn of_global(&self, _db: &dyn Db, global: &ItemRef) -> InferredType {
        or_unknown(self.files.get(&global.file).and_then(|file| file.types.globals.get(&global.name)))
    }

    /// What is known of one function. Asking this many questions is faster than asking the project each.
    pub fn in_function<'a>(&'a self, db: &'a dyn Db, function: Function<'a>) -> Option<FunctionTypes<'a>> {
        let file = self.files.get(function.module(db).file(db).path(db))?;
        let index = file.declarations.position(function.key(db))?;
        // The file may have been checked in another program, where its top-level code can differ.
        let checked = find_function(db, file.module, function.key(db))?;
        (checked == function || checked.body(db) == function.body(db))
            .then(|| FunctionTypes::new(db, &file.types, checked, index))
    }
}

fn or_unknown(found: Option<&InferredType>) -> InferredType {
    found.filter(|found| !found.is_unknown()).cloned().unwrap_or(InferredType::unknown())
}

pub struct FunctionTypes<'a> {
    db: &'a dyn Db,
    types: &'a FileTypes,
    function: Function<'a>,
    /// Its position in its file.
    index: usize,
    body: &'a Body,
    mir: &'a hako_mir::Function,
    /// The last value that each expression computes.
    values: OnceCell<FxHashMap<Site, (RoutineId, Value)>>,
    /// The expressions that each variable is given.
    assigned: OnceCell<FxHashMap<LocalId, Vec<ExprId>>>,
}

impl<'a> FunctionTypes<'a> {
    pub(crate) fn new(db: &'a dyn Db, types: &'a FileTypes, function: Function<'a>, index: usize) -> Self {
        let (body, mir) = (function.body(db), &**merged_mir(db, function));
        FunctionTypes {
            db,
            types,
            function,
            index,
            body,
            mir,
            values: OnceCell::new(),
            assigned: OnceCell::new(),
        }
    }

    pub fn of_expr(&self, expr: ExprId) -> InferredType {
        let mut union =
            Union { of: self, all: InferredType::default(), pending: vec![expr], seen: FxHashSet::default() };
        union.finish()
    }

    pub fn of_local(&self, local: LocalId) -> InferredType {
        let mut union =
            Union { of: self, all: InferredType::default(), pending: Vec::new(), seen: FxHashSet::default() };
        union.add_local(local);
        union.finish()
    }

    pub(crate) fn annotation_of(&self, local: LocalId) -> Option<Annotation> {
        let name = self.function.source_map(self.db).locals.get(local)?;
        let definition = Node::new(self.function.definition(self.db).green(self.db), 0.into());
        Annotation::read(self.db, self.function.module(self.db), annotation_at(definition, name.start())?)
    }

    fn of_value(&self, routine: RoutineId, value: Value) -> &'a InferredType {
        self.types.of_value(self.index, routine, value)
    }

    fn computed_by(&self, expr: ExprId) -> Option<&'a InferredType> {
        let values = self.values.get_or_init(|| {
            let mut values = FxHashMap::default();
            for (id, routine) in self.mir.routines.iter() {
                for inst in &routine.insts {
                    // The tests and constants that `?.` and `?` add share their expression's site.
                    let is_added =
                        matches!(inst.op, Op::Const(_) | Op::LacksKey(_)) && values.contains_key(&inst.site);
                    values.extend(inst.result.filter(|_| !is_added).map(|value| (inst.site, (id, value))));
                }
            }
            values
        });
        values.get(&site_of(expr)).map(|&(routine, value)| self.of_value(routine, value))
    }

    fn assigned_to(&self, local: LocalId) -> &[ExprId] {
        let assigned = self.assigned.get_or_init(|| {
            let mut assigned: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for expr in self.body.exprs.values() {
                if let Expr::Declare { local, value } | Expr::Assign { local, value } = *expr {
                    assigned.entry(local).or_default().push(value);
                }
            }
            assigned
        });
        assigned.get(&local).map_or(&[], Vec::as_slice)
    }
}

/// Gathers the types of the expressions that a value may come from.
struct Union<'u, 'a> {
    of: &'u FunctionTypes<'a>,
    all: InferredType,
    pending: Vec<ExprId>,
    seen: FxHashSet<LocalId>,
}

impl Union<'_, '_> {
    fn finish(&mut self) -> InferredType {
        while let Some(expr) = self.pending.pop() {
            self.add_expr(expr);
        }
        or_unknown(Some(&self.all))
    }

    fn add_expr(&mut self, id: ExprId) {
        match self.of.body.exprs[id] {
            Expr::Missing => self.all.is_open = true,
            Expr::Literal(literal) => self.add_kinds(literal_kinds(literal)),
            Expr::Local(local) => self.add_local(local),
            Expr::Assign { value, .. } | Expr::Block { tail: Some(value), .. } => self.pending.push(value),
            Expr::Store(ref store) if store.op.is_none() => self.pending.push(store.value),
            Expr::Conditional { then, otherwise, .. } => self.pending.extend([then, otherwise]),
            Expr::Match(ref node) => self.pending.extend(node.arms.iter().map(|arm| arm.value)),
            Expr::Logical(LogicalOp::And | LogicalOp::Or, ..) => self.add_kinds(Kinds::BOOL),
            Expr::Logical(LogicalOp::Coalesce, left, right) => {
                // The variables on the left are gathered apart, since their null does not come through.
                let mut of_left = Union {
                    of: self.of,
                    all: InferredType::default(),
                    pending: vec![left],
                    seen: self.seen.clone(),
                };
                let mut present = of_left.finish();
                present.alternatives.truncate(present.present().len());
                self.all.include(&present);
                self.pending.push(right);
            }
            Expr::Call { reference, args }
                if let Target::Brand { .. } | Target::With { .. } =
                    resolution(self.of.db, self.of.function).targets[reference] =>
            {
                self.pending.extend(self.of.body.list(args).first())
            }
            _ => self.all.include(self.of.computed_by(id).unwrap_or(&InferredType::unknown())),
        }
    }

    fn add_kinds(&mut self, kinds: Kinds) {
        for owner in kinds.tags().filter_map(|tag| tag.owner()) {
            self.all.add(&Alternative::of_owner(owner));
        }
    }

    fn add_local(&mut self, id: LocalId) {
        if !self.seen.insert(id) {
            return;
        }
        let of = self.of;
        let local = &of.body.locals[id];
        let Some(routine) = of.mir.routines.get(local.routine) else { return self.all.is_open = true };
        let input = match local.kind {
            LocalKind::Receiver => routine.receiver,
            LocalKind::Param => {
                let position = of.body.routines[local.routine].params.iter().position(|&param| param == id);
                position.and_then(|position| routine.params.get(position).copied())
            }
            _ => None,
        };
        let is_annotated_here = local.kind == LocalKind::Declared || local.routine != RoutineId::main();
        if is_annotated_here && let Some(annotation) = of.annotation_of(id) {
            return self.all.include(&annotation.described);
        }
        // A loop over a collection gets each item with `get`, whose null it never sees.
        if let (LocalKind::Bound, Some(item), false) = (local.kind, local.initialiser, local.is_assigned)
            && let (Expr::MethodCall { .. }, Some(of_item)) = (&of.body.exprs[item], of.computed_by(item))
        {
            self.all.is_open |= of_item.is_open;
            return of_item.present().iter().for_each(|alternative| self.all.add(alternative));
        }
        self.pending.extend(of.assigned_to(id));
        if let Some(input) = input {
            self.all.include(of.of_value(local.routine, input));
        } else if local.initialiser.is_none() {
            // A pattern or a `catch` binds it. Its values can be told only by their name.
            let named = routine.value_names.iter().filter(|(_, name)| *name == local.name);
            self.all.is_open = true;
            for &(value, _) in named {
                self.all.include(of.of_value(local.routine, value));
            }
        }
    }
}
