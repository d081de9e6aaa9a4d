//! What a function does with its parameters, so that a call can be checked without looking into it.
//!
//! Leaving an argument out is allowed, and gives null. It is a mistake only if the function goes on to use the
//! parameter without ever testing it. Uses in a branch do not count, since another argument may rule them out.

use hako_abi::Kinds;
use hako_base::{FunctionRef, Id, ItemRef, Op, RoutineId, Site, Tables, Text};
use hako_builtins as builtins;
use hako_hir::body::{Body, Expr, index_of};
use hako_infer::operators::literal_kinds;
use hako_mir::{Inst, Value};
use rustc_hash::FxHashSet;

use crate::demands::{Demand, accepted_by};
use crate::uses::Uses;

/// Only the first use of each sort is kept, so that few edits change it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct ParameterUse {
    /// If so, the rest is empty.
    pub(crate) is_tested: bool,
    pub(crate) demand: Option<Demand>,
    /// Whether it is computed with. Null would not always fail there: it may only show up in a text.
    pub(crate) is_needed: bool,
    /// With the position of the argument.
    pub(crate) passed_to: Option<(Callee, usize)>,
    /// A field of `me` that it is put in.
    pub(crate) stored_in: Option<Text>,
}

/// What a call names, if that needs no types. A method or constructor comes with the number of arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    Function(FunctionRef),
    Method(ItemRef, Text, usize),
    Constructor(ItemRef, usize),
}

/// What some code does with the values that it reads from fields, by the fields' names.
#[derive(Default)]
pub(crate) struct FieldUses {
    tested: FxHashSet<Text>,
    needed: FxHashSet<Text>,
}

impl FieldUses {
    pub(crate) fn together<'a>(parts: impl Iterator<Item = &'a FieldUses>) -> FieldUses {
        let mut whole = FieldUses::default();
        for part in parts {
            whole.tested.extend(part.tested.iter().cloned());
            whole.needed.extend(part.needed.iter().cloned());
        }
        whole
    }

    /// Whether the code counts on the field not being null.
    pub(crate) fn need(&self, field: &Text) -> bool {
        self.needed.contains(field) && !self.tested.contains(field)
    }
}

/// Gives the use of each parameter, and adds to `fields`.
pub(crate) fn parameter_uses(
    function: &FunctionRef,
    body: &Body,
    mir: &hako_mir::Function,
    fields: &mut FieldUses,
) -> Vec<ParameterUse> {
    let (routine, tables) = (&mir.routines[RoutineId::main()], &mir.tables);
    let (uses, branches) = (Uses::of(routine, tables), Branches::of(body));
    let unused = |&parameter: &Value| ParameterUse {
        is_tested: uses.tests(parameter).allow_for_null(),
        ..ParameterUse::default()
    };
    let mut found: Vec<_> = routine.params.iter().map(unused).collect();
    let is_me = |value: Value| routine.receiver == Some(value);

    for inst in &routine.insts {
        if let (Op::GetField(name), Some(result)) = (inst.op, inst.result)
            && uses.tests(result).allow_for_null()
        {
            fields.tested.insert(tables[name].clone());
        }
        if inst.op == Op::Release || branches.contain(inst.site) {
            continue;
        }
        let operands = routine.operands_of(inst);
        for (position, &operand) in operands.iter().enumerate() {
            let demand = || {
                let other = operands.get(position ^ 1).and_then(|&other| uses.constant(other));
                Demand::of(inst.op, position, other.map_or(Kinds::ANY, literal_kinds), tables, operands.len())
            };
            let is_needed = || demand().is_some() || is_needed_by_builtin(inst.op, position, tables);
            if let Some(read @ &Inst { op: Op::GetField(name), .. }) = uses.instruction(operand)
                && is_me(routine.operands_of(read)[0])
                && is_needed()
            {
                fields.needed.insert(tables[name].clone());
            }

            let is_operand = |&parameter: &Value| uses.leader(parameter) == uses.leader(operand);
            let Some(index) = routine.params.iter().position(is_operand) else { continue };
            let parameter = &mut found[index];
            if parameter.is_tested {
                continue;
            }
            parameter.is_needed = parameter.is_needed || is_needed();
            // After a PHI it may be another value that the parameter's variable has been given.
            if operand != routine.params[index] {
                continue;
            }
            if parameter.demand.is_none() {
                parameter.demand =
                    demand().filter(|demand| !matches!(demand, Demand::Operand(Kinds::ANY, _)));
            }
            if parameter.passed_to.is_none() {
                let own_box = function.key.owner.as_ref().filter(|_| is_me(operands[0]));
                let own_box = own_box.map(|name| ItemRef { file: function.file.clone(), name: name.clone() });
                parameter.passed_to = passed_to(inst.op, position, operands.len(), own_box, tables);
            }
            if let (Op::SetField(name), 1, None) = (inst.op, position, &parameter.stored_in) {
                parameter.stored_in = is_me(operands[0]).then(|| tables[name].clone());
            }
        }
    }
    found
}

/// Whether the operand is an argument that a built-in does not merely store.
fn is_needed_by_builtin(op: Op, position: usize, tables: &Tables) -> bool {
    match op {
        Op::CallBuiltin(name) => {
            builtins::function(&tables[name]).is_some_and(|builtin| accepted_by(builtin, position).is_some())
        }
        Op::CallMethod(name) if position > 0 => {
            builtins::methods_named(&tables[name]).any(|builtin| accepted_by(builtin, position - 1).is_some())
        }
        _ => false,
    }
}

/// `own_box` is given if the first operand is `me`.
fn passed_to(
    op: Op,
    position: usize,
    operands: usize,
    own_box: Option<ItemRef>,
    tables: &Tables,
) -> Option<(Callee, usize)> {
    let method = |item: ItemRef, name| {
        Some((Callee::Method(item, Text::clone(name), operands - 1), position.checked_sub(1)?))
    };
    match op {
        Op::CallFunction(item) => Some((Callee::Function(tables[item].function(operands as u32)), position)),
        Op::New(item) => Some((Callee::Constructor(tables[item].clone(), operands), position)),
        Op::CallStatic(item, name) => {
            Some((Callee::Method(tables[item].clone(), tables[name].clone(), operands), position))
        }
        Op::CallParent(item, name) => method(tables[item].clone(), &tables[name]),
        Op::CallMethod(name) => method(own_box?, &tables[name]),
        _ => None,
    }
}

/// For each expression, whether it runs only if some test has a certain outcome. The bodies of loops do not count.
struct Branches(Vec<bool>);

impl Branches {
    fn of(body: &Body) -> Branches {
        let mut is_in_branch = vec![false; body.exprs.len()];
        // Children come before their parent, so the branches of an expression lie between its first test and itself.
        let mut branches_start = u32::MAX;
        for (id, expr) in body.exprs.iter().rev() {
            is_in_branch[index_of(id) as usize] = index_of(id) > branches_start;
            if index_of(id) <= branches_start {
                branches_start = u32::MAX;
            }
            let first_test = match expr {
                &Expr::If { arms, .. } => body.list(arms).first().copied(),
                &Expr::Conditional { test, .. } | &Expr::Logical(_, test, _) => Some(test),
                Expr::Match(node) => Some(node.subject),
                _ => None,
            };
            branches_start = branches_start.min(first_test.map_or(u32::MAX, index_of));
        }
        Branches(is_in_branch)
    }

    fn contain(&self, site: Site) -> bool {
        self.0.get(site.index()).copied().unwrap_or(true)
    }
}
