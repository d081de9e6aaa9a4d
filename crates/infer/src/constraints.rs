//! What inference needs to know of a function.
//!
//! This is the MIR without literal values, positions, variable names or, outside constructors, control flow.
//! Many edits therefore leave it equal, and then inference has nothing to do. The constant keys of maps stay, as
//! the names of fields do.

mod constructor;
mod keys;

use std::hash::BuildHasher;
use std::sync::Arc;

use hako_abi::Kinds;
use hako_base::{
    FunctionKey, FunctionKind, Id, IdVec, ItemRef, Op, RoutineId, Span, Tables, Text, TextId, VariantId,
};
use hako_builtins::SyntaxId;
use hako_mir::{BlockId, Function, Routine, Terminator, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

pub use self::constructor::may_construct;
pub(crate) use self::constructor::{ConstructorBlock, UseOfMe};
pub(crate) use self::keys::takes_key;
use crate::operators::literal_kinds;
use crate::repetition::{Calls, calls};

/// Whether an array or map literal has so few operands that it is one step.
fn is_short_literal(op: Op, operands: usize) -> bool {
    operands <= if op == Op::Map { 2 * hako_abi::layout::MAX_ROOM_ENTRIES } else { 16 }
}

#[derive(Debug, PartialEq, Eq)]
pub struct Constraints {
    /// Of the texts, only the names of members remain.
    pub(crate) tables: Tables,
    pub(crate) routines: IdVec<RoutineId, RoutineConstraints>,
    /// What the function does with `me`, if it [`may_construct`]. Otherwise empty.
    pub(crate) constructor: IdVec<BlockId, ConstructorBlock>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct RoutineConstraints {
    pub(crate) parameters: usize,
    pub(crate) captures: usize,
    /// The values of the MIR come first. After them are those that only steps need, such as one for the elements of
    /// each long literal.
    pub(crate) mir_value_count: usize,
    pub(crate) value_count: usize,
    /// In the order of the code, so that a value's steps come before those that read it, back edges aside.
    pub(crate) steps: Vec<Step>,
    operands: Vec<Value>,
    /// The steps that read each value. Those of value `n` are at `user_starts[n]..user_starts[n + 1]`.
    users: Vec<u32>,
    user_starts: Vec<u32>,
    /// For top-level code: in order, each step that is the first to assign a global on every path.
    pub(crate) definitions: Vec<u32>,
    /// The position of each global's step in `definitions`.
    pub(crate) definition_numbers: FxHashMap<ItemRef, u32>,
    /// For each definition that stores a literal, the index of the instruction that gives it.
    pub(crate) defining_literals: FxHashMap<ItemRef, u32>,
    /// The text of each String constant that is a key of a map literal, or of a call such as `get`.
    pub(crate) keys: FxHashMap<Value, Text>,
    /// The values that `for` loops over collections index, in order.
    pub(crate) loop_items: Vec<Value>,
    pub(crate) calls: Calls,
    pub(crate) reads_receiver: bool,
    /// Roughly its number of instructions. `None` if it cannot be inlined at all.
    pub(crate) size: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) rule: Rule,
    pub(crate) result: Option<Value>,
    operands: Span<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    /// The receiver is input 0, and the parameters follow.
    Input(u32),
    Capture(u32),
    /// One input of a PHI, or one element of a long literal.
    Copy,
    /// A value that has just failed the test `isOk`, as in the return that `?` makes.
    CopyOfFailure,
    Return,
    /// An instruction that has no effect, and whose result has these kinds whatever its operands are.
    Constant(Kinds),
    /// An instruction that reads a payload of a value that is known to be this variant.
    Payload(VariantId, u32),
    /// Any other instruction. `site` tells the containers that it makes from those of other instructions.
    Instruction {
        op: Op,
        site: u32,
    },
}

impl Rule {
    /// The steps of this sort are the routine's instructions, one for one and in order.
    pub(crate) fn is_instruction(self) -> bool {
        matches!(self, Rule::Constant(_) | Rule::Payload(..) | Rule::Instruction { .. })
    }
}

impl RoutineConstraints {
    pub(crate) fn operands_of(&self, step: &Step) -> &[Value] {
        step.operands.of(&self.operands)
    }

    pub(crate) fn users_of(&self, value: Value) -> &[u32] {
        &self.users[self.user_starts[value.index()] as usize..self.user_starts[value.index() + 1] as usize]
    }
}

impl Constraints {
    pub fn of(key: &FunctionKey, function: &Function) -> Constraints {
        let mut names = Names { old: &function.tables, new: IdVec::default(), ids: FxHashMap::default() };
        let mut routines: IdVec<_, _> =
            function.routines.values().map(|routine| constrain(routine, &mut names)).collect();
        if key.kind == FunctionKind::TopLevel {
            let main = RoutineId::main();
            find_definitions(&function.routines[main], &function.tables, &mut routines[main]);
        }
        let constructor = match may_construct(key) {
            true => constructor::uses_of_me(&function.routines[RoutineId::main()], &function.tables),
            false => IdVec::default(),
        };
        let tables = Tables { texts: Arc::new(names.new), symbols: function.tables.symbols.clone() };
        Constraints { tables, routines, constructor }
    }
}

/// Numbers the names of members afresh, since the MIR keeps them in one table with the string literals.
struct Names<'a> {
    old: &'a Tables,
    new: IdVec<TextId, Text>,
    ids: FxHashMap<TextId, TextId>,
}

impl Names<'_> {
    fn renumber(&mut self, mut op: Op) -> Op {
        if let Op::GetField(name)
        | Op::SetField(name)
        | Op::CallMethod(name)
        | Op::CallStatic(_, name)
        | Op::CallParent(_, name) = &mut op
        {
            *name = *self.ids.entry(*name).or_insert_with(|| self.new.push(self.old[*name].clone()));
        }
        op
    }
}

/// Gives instructions numbers that mostly outlast an edit, so that a solution which follows edits does not
/// gain a container each time that a line is added above an array. Two instructions that happen to get one
/// number only share their containers' contents.
#[derive(Default)]
struct Sites(FxHashMap<u64, u32>);

impl Sites {
    fn next(&mut self, op: Op, tables: &Tables) -> u32 {
        let name = match op {
            Op::CallMethod(name) | Op::CallStatic(_, name) | Op::CallParent(_, name) => tables[name].as_str(),
            Op::CallBuiltin(name) | Op::NewBuiltin(name) => tables[name].as_str(),
            Op::Array | Op::Map | Op::NewCell | Op::CallValue => "",
            _ => return 0,
        };
        let sort = FxBuildHasher.hash_one((std::mem::discriminant(&op), name));
        let earlier_of_sort = self.0.entry(sort).or_default();
        *earlier_of_sort += 1;
        (sort as u32).wrapping_add(*earlier_of_sort)
    }
}

fn constrain(routine: &Routine, names: &mut Names<'_>) -> RoutineConstraints {
    let mut steps =
        Vec::with_capacity(routine.insts.len() + routine.phi_inputs.len() + routine.params.len() + 2);
    let mut operands = Vec::with_capacity(routine.operands.len() + routine.phi_inputs.len() + 1);
    let mut add = |rule, result, reads: &[Value]| {
        steps.push(Step { rule, result, operands: Span::append(&mut operands, reads.iter().copied()) });
    };

    if let Some(receiver) = routine.receiver {
        add(Rule::Input(0), Some(receiver), &[]);
    }
    for (&parameter, input) in routine.params.iter().zip(1..) {
        add(Rule::Input(input), Some(parameter), &[]);
    }
    for (&capture, index) in routine.captures.iter().zip(0..) {
        add(Rule::Capture(index), Some(capture), &[]);
    }

    let mut value_count = routine.value_count as usize;
    let (tested, mut sites) = (tested_variants(routine), Sites::default());
    let failed = failed_results(routine, names.old);
    for (id, block) in routine.blocks.iter() {
        for phi in routine.phis_of(id) {
            for &(from, input) in routine.inputs_of(phi) {
                let rule = if failed.get(&from) == Some(&input) { Rule::CopyOfFailure } else { Rule::Copy };
                add(rule, Some(phi.result), &[input]);
            }
        }
        for inst in routine.insts_of(id) {
            let reads = routine.operands_of(inst);
            match (constant_kinds(inst.op), inst.op, tested[id]) {
                (Some(kinds), ..) => add(Rule::Constant(kinds), inst.result, &[]),
                (_, Op::Payload(index), Some((subject, variant))) if reads[0] == subject => {
                    add(Rule::Payload(variant, index), inst.result, &[])
                }
                // The payload in a pattern `Err(e)`.
                (_, op @ Op::CallBuiltin(_), _) if reads.len() == 1 && failed.get(&id) == Some(&reads[0]) => {
                    let failure = Value::new(value_count);
                    value_count += 1;
                    add(Rule::CopyOfFailure, Some(failure), reads);
                    add(Rule::Instruction { op, site: sites.next(op, names.old) }, inst.result, &[failure])
                }
                // As one step, it would look at all its elements again whenever one of them grew.
                (_, op @ (Op::Array | Op::Map), _) if !is_short_literal(op, reads.len()) => {
                    let any_element = Value::new(value_count);
                    value_count += 1;
                    let stride = if op == Op::Map { 2 } else { 1 };
                    for &element in reads.iter().skip(stride - 1).step_by(stride) {
                        add(Rule::Copy, Some(any_element), &[element]);
                    }
                    add(
                        Rule::Instruction { op, site: sites.next(op, names.old) },
                        inst.result,
                        &[any_element; 2],
                    )
                }
                (_, op, _) => {
                    let site = sites.next(op, names.old);
                    add(Rule::Instruction { op: names.renumber(op), site }, inst.result, reads)
                }
            }
        }
        if let Terminator::Return(value) = block.terminator {
            add(Rule::Return, None, &[value]);
        }
    }

    let (users, user_starts) = users(&steps, &operands, value_count);
    RoutineConstraints {
        parameters: routine.params.len(),
        captures: routine.captures.len(),
        mir_value_count: routine.value_count as usize,
        value_count,
        steps,
        operands,
        users,
        user_starts,
        definitions: Vec::new(),
        definition_numbers: FxHashMap::default(),
        defining_literals: FxHashMap::default(),
        keys: keys::constant_keys(routine, names.old),
        loop_items: loop_items(routine, names.old),
        calls: calls(routine, names.old),
        reads_receiver: reads_receiver(routine),
        size: size(routine),
    }
}

/// A store defines a global if no path leads from the code before it to the code after it, or out of the
/// routine, without passing it. Blocks are in the order of the code, so that holds for a block if no earlier
/// one jumps past it. A way out of the routine counts as a jump past all blocks.
fn find_definitions(routine: &Routine, tables: &Tables, code: &mut RoutineConstraints) {
    let mut step_numbers = (0..).zip(&code.steps).filter(|(_, step)| step.rule.is_instruction());
    let mut furthest_target = 0;
    for (id, block) in routine.blocks.iter() {
        let is_on_every_path = furthest_target <= id.index();
        for (index, (step, _)) in block.insts.range().zip(&mut step_numbers) {
            let inst = &routine.insts[index];
            if let Op::StoreGlobal(global) = inst.op
                && is_on_every_path
                && !code.definition_numbers.contains_key(&tables[global])
            {
                code.definition_numbers.insert(tables[global].clone(), code.definitions.len() as u32);
                code.definitions.push(step);
                let gives_stored_value = |literal: &usize| {
                    let literal = &routine.insts[*literal];
                    matches!(literal.op, Op::Const(_)) && literal.result == Some(routine.operands_of(inst)[0])
                };
                if let Some(literal) = index.checked_sub(1).filter(gives_stored_value) {
                    code.defining_literals.insert(tables[global].clone(), literal as u32);
                }
            }
        }
        let last_target = block.terminator.targets().map(Id::index).max();
        furthest_target = furthest_target.max(last_target.unwrap_or(usize::MAX));
    }
}

/// The result of an instruction whose operands do not matter to inference.
fn constant_kinds(op: Op) -> Option<Kinds> {
    match op {
        Op::Const(literal) => Some(literal_kinds(literal)),
        Op::OneOf | Op::IsVariant(_) | Op::IsType(_) | Op::LacksKey(_) => Some(Kinds::BOOL),
        Op::Caught => Some(Kinds::ERROR),
        Op::NoMatch | Op::Raise | Op::Halt | Op::Release | Op::Mark(..) => Some(Kinds::NONE),
        _ => None,
    }
}

/// Sorts the steps by the values that they read, with a counting sort.
fn users(steps: &[Step], operands: &[Value], value_count: usize) -> (Vec<u32>, Vec<u32>) {
    let mut bounds = vec![0; value_count + 1];
    for value in operands {
        bounds[value.index()] += 1;
    }
    for index in 1..bounds.len() {
        bounds[index] += bounds[index - 1];
    }
    // Each bound is now the end of its value's range, and moves to the start as the range is filled.
    let mut users = vec![0; operands.len()];
    for (index, step) in steps.iter().enumerate() {
        for value in step.operands.of(operands) {
            bounds[value.index()] -= 1;
            users[bounds[value.index()] as usize] = index as u32;
        }
    }
    (users, bounds)
}

/// For each block that is entered only when an `IsVariant` holds, that test's subject and variant.
fn tested_variants(routine: &Routine) -> IdVec<BlockId, Option<(Value, VariantId)>> {
    let mut tested = IdVec::filled(None, routine.blocks.len());
    let mut is_entered = IdVec::filled(false, routine.blocks.len());
    for (id, block) in routine.blocks.iter() {
        for target in block.terminator.targets() {
            let is_first_edge = !std::mem::replace(&mut is_entered[target], true);
            tested[target] = match (block.terminator, routine.insts_of(id).last()) {
                (Terminator::Branch { condition, then, .. }, Some(test))
                    if is_first_edge
                        && then == target
                        && test.result == Some(condition)
                        && let Op::IsVariant(variant) = test.op =>
                {
                    Some((routine.operands_of(test)[0], variant))
                }
                _ => None,
            };
        }
    }
    tested
}

/// The blocks that are entered when a value is not `isOk` or is `isErr`, each with that value.
fn failed_results(routine: &Routine, tables: &Tables) -> FxHashMap<BlockId, Value> {
    let mut failed = FxHashMap::default();
    for (id, block) in routine.blocks.iter() {
        if let Terminator::Branch { condition, then, otherwise } = block.terminator
            && let Some(test) = routine.insts_of(id).iter().rfind(|inst| inst.op != Op::Release)
            && let &[subject] = routine.operands_of(test)
            && test.result == Some(condition)
        {
            match test.op {
                Op::CallMethod(name) if tables[name] == "isOk" => failed.insert(otherwise, subject),
                Op::CallMethod(name) if tables[name] == "isErr" => failed.insert(then, subject),
                Op::CallBuiltin(name) if tables[name] == SyntaxId::IsErr.name() => {
                    failed.insert(then, subject)
                }
                _ => None,
            };
        }
    }
    failed
}

fn loop_items(routine: &Routine, tables: &Tables) -> Vec<Value> {
    let gives_items = |op| matches!(op, Op::CallBuiltin(name) if tables[name] == SyntaxId::Items.name());
    let mut items: Vec<_> =
        routine.insts.iter().filter(|inst| gives_items(inst.op)).filter_map(|inst| inst.result).collect();
    items.sort_unstable();
    items
}

/// A closure's receiver is the closure itself, from which it loads its captures.
fn reads_receiver(routine: &Routine) -> bool {
    let Some(receiver) = routine.receiver else { return !routine.captures.is_empty() };
    routine.operands.contains(&receiver)
        || routine.phi_inputs.iter().any(|&(_, input)| input == receiver)
        || routine.blocks.values().any(|block| block.terminator.operand() == Some(receiver))
}

fn size(routine: &Routine) -> Option<usize> {
    /// Beside a loop a call costs little, and in a routine of its own the loop has all registers.
    const LOOP_SIZE: usize = 24;
    /// This many elements of a literal count as one instruction.
    const ELEMENTS_PER_SIZE: usize = 8;

    let mut size = 0;
    for (id, block) in routine.blocks.iter() {
        // A handler must not see the frames of the code around it, which an inlined one would.
        if matches!(block.terminator, Terminator::Try { .. }) {
            return None;
        }
        if block.terminator.targets().any(|target| target <= id) {
            size += LOOP_SIZE;
        }
    }
    for inst in &routine.insts {
        size += match inst.op {
            Op::Const(_) | Op::Release => 0,
            Op::Array | Op::Map => 1 + inst.operands.len() / ELEMENTS_PER_SIZE,
            _ => 1,
        };
    }
    (!routine.is_huge()).then_some(size)
}
