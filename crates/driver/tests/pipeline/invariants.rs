//! Each check of each verifier, fed a sound result that has been broken in one place.

use hako_base::{Id, IdVec, Literal, Op, RoutineId, Site, Span, Violation};
use hako_joinir::{
    Condition, ContId, CorePlan, ExitKind, Fragment, IfPlan, KontId, LoopPlan, Operand, PlanValue, Step,
    emit_frag, merge, verify_frag, verify_plan,
};
use hako_mir::{BlockId, ControlForm, LoopShape, Routine, Terminator, Value};

use crate::support::Project;

const SOURCE: &str = "function f(n, step) {
  local limit = 10
  local i = 0
  loop(i < n) {
    if i == limit { break }
    i = i + step
  }
  { print(i) } catch { return 0 }
  return i
}";

fn sound_plan() -> CorePlan {
    let Project { db, program } = Project::of(SOURCE);
    hako_queries::plan::join_plan(&db, hako_hir::functions(&db, program)[0]).core.clone()
}

/// `damage` has to turn a sound `T` into one that breaks `invariant`, in the way that `detail` says.
#[track_caller]
fn assert_names<T>(
    (invariant, detail): (&str, &str),
    mut subject: T,
    verify: fn(&T) -> Result<(), Violation>,
    damage: impl FnOnce(&mut T),
) {
    assert_eq!(verify(&subject), Ok(()));
    damage(&mut subject);
    let message = verify(&subject).expect_err(invariant).to_string();
    assert!(
        message.starts_with(&format!("invariant {invariant} is broken")) && message.contains(detail),
        "{message}"
    );
}

#[track_caller]
fn plan_breaks(invariant: &str, detail: &str, damage: impl FnOnce(&mut Box<[Step]>)) {
    assert_names((invariant, detail), sound_plan(), verify_plan, |plan| {
        damage(&mut plan.routines[RoutineId::main()].body)
    });
}

#[track_caller]
fn frag_breaks(invariant: &str, detail: &str, damage: impl FnOnce(&mut Fragment)) {
    let frag = emit_frag(&sound_plan());
    assert_names((invariant, detail), frag, verify_frag, |frag| {
        damage(&mut frag.fragments[RoutineId::main()])
    });
}

#[track_caller]
fn mir_breaks(invariant: &str, detail: &str, damage: impl FnOnce(&mut Routine, LoopShape<BlockId>)) {
    assert_names((invariant, detail), merge(&emit_frag(&sound_plan())), hako_mir::verify, |mir| {
        let routine = &mut mir.routines[RoutineId::main()];
        let shape = shape_in(&mut routine.control_forms).clone();
        damage(routine, shape);
    });
}

fn loop_in(steps: &mut [Step]) -> &mut LoopPlan {
    steps.iter_mut().find_map(|step| if let Step::Loop(plan) = step { Some(plan) } else { None }).unwrap()
}

fn if_in(steps: &mut [Step]) -> &mut IfPlan {
    let Step::If(plan) = &mut loop_in(steps).body[0] else { panic!("the loop starts with its if") };
    plan
}

fn shape_in<B>(forms: &mut [ControlForm<B>]) -> &mut LoopShape<B> {
    forms
        .iter_mut()
        .find_map(|form| if let ControlForm::Loop(shape) = form { Some(shape) } else { None })
        .unwrap()
}

fn try_block(routine: &Routine) -> (BlockId, BlockId, BlockId) {
    let guarded = routine.blocks.iter().find_map(|(id, block)| match block.terminator {
        Terminator::Try { ok, error } => Some((id, ok, error)),
        _ => None,
    });
    guarded.unwrap()
}

#[test]
fn v1_a_condition_has_a_defined_value() {
    plan_breaks("V1", "before it is defined", |steps| {
        let value = Operand::Value(PlanValue::new(999));
        loop_in(steps).test =
            Some(Condition::Test { steps: Vec::new(), value, expected: true, site: Site::hidden() });
    });
    plan_breaks("V1", "no parts", |steps| {
        loop_in(steps).test = Some(Condition::All { parts: Vec::new(), assigns: Vec::new() });
    });
}

#[test]
fn v2_an_exit_is_inside_what_it_leaves() {
    plan_breaks("V2", "outside a loop", |steps| steps[0] = Step::Exit(ExitKind::Break, Site::hidden()));
    plan_breaks("V2", "outside a loop", |steps| steps[0] = Step::Exit(ExitKind::Continue, Site::hidden()));
    plan_breaks("V2", "no enclosing region", |steps| {
        steps[0] = Step::Exit(ExitKind::Kont(KontId::new(0), Span::EMPTY), Site::hidden())
    });
}

#[test]
fn v3_a_sequence_is_not_empty() {
    plan_breaks("V3", "no steps", |steps| loop_in(steps).body = Box::default());
}

#[test]
fn v4_a_then_is_not_empty() {
    plan_breaks("V4", "no steps", |steps| if_in(steps).arms[0].then.steps = Box::default());
}

#[test]
fn v5_a_loop_carries_what_it_assigns() {
    plan_breaks("V5", "without carrying", |steps| loop_in(steps).carriers.clear());
}

#[test]
fn v6_the_preheader_calls_the_header() {
    frag_breaks("V6", "does not call", |frag| {
        let shape = shape_in(&mut frag.meta.control_forms);
        shape.preheader = shape.break_targets[0];
    });
}

#[test]
fn v7_the_header_is_a_loop_step() {
    frag_breaks("V7", "no loop_step", |frag| {
        shape_in(&mut frag.meta.control_forms).header = ContId::new(999)
    });
}

#[test]
fn v10_the_body_is_apart_from_the_header() {
    frag_breaks("V10", "of its own", |frag| {
        let shape = shape_in(&mut frag.meta.control_forms);
        shape.body = Some(shape.header);
    });
}

#[test]
fn b1_an_input_has_a_value_of_its_own() {
    frag_breaks("B1", "loop's own", |frag| frag.boundaries[0].inputs[0].join_value = frag.module.params[0]);
}

#[test]
fn b2_exit_bindings_are_the_parameters_of_k_exit() {
    frag_breaks("B2", "k_exit", |frag| frag.boundaries[0].exit_bindings.clear());
    frag_breaks("B2", "pair up", |frag| frag.boundaries.clear());
}

#[test]
fn c1_a_value_stands_for_one_host_value() {
    frag_breaks("C1", "stands for both", |frag| {
        let boundary = &mut frag.boundaries[0];
        boundary.condition_bindings[0].join_value = boundary.inputs[0].join_value;
    });
}

#[test]
fn c2_a_condition_binding_has_a_value_of_its_own() {
    frag_breaks("C2", "loop's own", |frag| {
        frag.boundaries[0].condition_bindings[0].join_value = frag.module.params[0]
    });
}

#[test]
fn m1_nothing_redefines_a_header_phi() {
    mir_breaks("M1", "defined twice", |routine, shape| {
        let carrier = routine.phis_of(shape.header)[0].result;
        routine.insts[routine.blocks[shape.header].insts.range().start].result = Some(carrier);
    });
}

#[test]
fn m2_a_phi_has_a_defined_input_for_each_edge() {
    mir_breaks("M2", "not the edges", |routine, _| routine.phis[0].inputs = Span::EMPTY);
    mir_breaks("M2", "not defined on every path", |routine, _| {
        routine.phi_inputs[0].1 = routine.phi_inputs[1].1
    });
}

#[test]
fn m3_every_target_exists() {
    mir_breaks("M3", "missing", |routine, shape| {
        routine.blocks[shape.preheader].terminator = Terminator::Jump(BlockId::new(999))
    });
    mir_breaks("M3", "no entry", |routine, _| routine.blocks = IdVec::default());
}

#[test]
fn m4_every_value_is_the_routines_own() {
    mir_breaks("M4", "outside", |routine, _| routine.operands[0] = Value::new(999));
    mir_breaks("M4", "outside", |routine, _| routine.insts[0].result = Some(Value::new(999)));
}

#[test]
fn blocks_are_reachable_and_joined_once() {
    mir_breaks("Order", "no earlier block", |routine, _| {
        let unreachable = hako_mir::Block {
            site: Site::hidden(),
            phis: Span::EMPTY,
            insts: Span::EMPTY,
            terminator: Terminator::Return(routine.params[0]),
        };
        routine.blocks.push(unreachable);
    });
    mir_breaks("Order", "two edges", |routine, shape| {
        let (condition, header) = (routine.params[0], shape.header);
        routine.blocks[shape.preheader].terminator =
            Terminator::Branch { condition, then: header, otherwise: header };
    });
}

#[test]
fn a_definition_dominates_its_uses() {
    mir_breaks("Dominance", "not defined on every path", |routine, _| {
        routine.operands[0] = routine.phi_inputs[1].1
    });
    mir_breaks("Dominance", "not defined on every path", |routine, _| {
        let last = routine.blocks.ids().next_back().unwrap();
        routine.blocks[last].terminator = Terminator::Return(routine.phi_inputs[1].1);
    });
}

#[test]
fn handlers_follow_fallible_instructions_and_begin_with_caught() {
    let null = Op::Const(Literal::Null);
    mir_breaks("Handler", "nothing that can fail", |routine, _| {
        let last = routine.blocks[try_block(routine).0].insts.range().end - 1;
        routine.insts[last].op = null;
    });
    mir_breaks("Handler", "does not suit", |routine, _| {
        let first = routine.blocks[try_block(routine).2].insts.range().start;
        routine.insts[first].op = null;
    });
    mir_breaks("Handler", "other edges", |routine, _| {
        let (_, ok, handler) = try_block(routine);
        let Terminator::Jump(then) = routine.blocks[handler].terminator else {
            panic!("the handler returns")
        };
        routine.blocks[handler].terminator =
            Terminator::Branch { condition: routine.params[0], then, otherwise: ok };
    });
}

#[test]
fn control_forms_agree_with_the_graph() {
    let breaks = |detail, damage: fn(&mut LoopShape<BlockId>)| {
        mir_breaks("ControlForm", detail, |routine, _| damage(shape_in(&mut routine.control_forms)));
    };
    breaks("starts at the missing", |shape| shape.header = BlockId::new(999));
    breaks("without passing", |shape| shape.body = Some(shape.preheader));
    breaks("preheader and latch alone", |shape| shape.latch = None);
    breaks("does not continue or leave", |shape| shape.break_targets.push(shape.header));
    mir_breaks("ControlForm", "no shape", |routine, _| routine.control_forms.clear());
}
