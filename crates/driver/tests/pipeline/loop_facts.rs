//! The facts in a loop's shape: that they are there, and that the verifier refuses a false one of each kind.

use hako_base::{BinaryOp, Literal, RoutineId};
use hako_mir::{ControlForm, Function, LoopFacts, LoopPattern, PromotionKind, UpdateKind, Value};

use crate::support::Project;

const SOURCE: &str = r#"function f(text, n) {
  local digits = "0123456789"
  local i = 2, number = 0, seen = "", skipped = 0, sum = 0, rest = 0
  loop(i < n) {
    local ch = text.substring(i, i + 1)
    if ch == " " || ch == "," { skipped += 2 }
    local digit = digits.indexOf(ch)
    if digit < 0 { break }
    number = number * 10 + digit
    seen = seen + ch
    sum += digit
    rest -= digit
    i = i + 1
  }
  return [number, seen, skipped, sum, rest]
}"#;

fn sound_mir() -> Function {
    let Project { db, program } = Project::of(SOURCE);
    Function::clone(hako_queries::merged_mir(&db, hako_hir::functions(&db, program)[0]))
}

fn facts_in(mir: &mut Function) -> &mut LoopFacts<Value> {
    let facts = mir.routines[RoutineId::main()].control_forms.iter_mut().find_map(|form| match form {
        ControlForm::Loop(shape) => shape.facts.as_deref_mut(),
        ControlForm::If(_) => None,
    });
    facts.unwrap()
}

#[track_caller]
fn breaks(rule: &str, plant: impl FnOnce(&mut LoopFacts<Value>)) {
    let mut mir = sound_mir();
    assert_eq!(hako_mir::verify(&mir), Ok(()));
    plant(facts_in(&mut mir));
    assert_eq!(hako_mir::verify(&mir).map_err(|violation| violation.invariant), Err(rule));
}

#[test]
fn the_shape_has_each_kind_of_fact() {
    let mut mir = sound_mir();
    let params = mir.routines[RoutineId::main()].params.clone();
    let facts = facts_in(&mut mir);
    let updates: Vec<_> = facts.updates.iter().map(|&(_, update)| update).collect();
    let expected = [
        UpdateKind::Step(1),
        UpdateKind::NumberAccumulation { base: 10 },
        UpdateKind::StringAppend,
        UpdateKind::VaryingStep { least: Some(0), most: Some(2) },
        UpdateKind::Accumulation,
        UpdateKind::Subtraction,
    ];
    assert_eq!(updates, expected);
    let counter = facts.counter.unwrap();
    assert_eq!((counter.value, counter.step), (facts.updates[0].0, 1));
    assert_eq!(counter.bound, Some((BinaryOp::Less, params[1])));
    assert_eq!(facts.invariants, params);
    assert!(matches!(facts.constants[..], [(_, Literal::String(_))]));
    assert!(matches!(facts.promotions[..], [(_, PromotionKind::Trim), (_, PromotionKind::DigitPos)]));
    assert_eq!(facts.pattern, LoopPattern::Break);
}

#[test]
fn a_false_update_is_refused() {
    let planted = [
        (0, UpdateKind::Step(2)),
        (1, UpdateKind::NumberAccumulation { base: 16 }),
        (1, UpdateKind::StringAppend),
        (3, UpdateKind::Step(2)),
        (3, UpdateKind::VaryingStep { least: Some(1), most: None }),
        (3, UpdateKind::VaryingStep { least: None, most: Some(1) }),
        (4, UpdateKind::Subtraction),
        (4, UpdateKind::NumberAccumulation { base: 1 }),
        (5, UpdateKind::Accumulation),
    ];
    for (carrier, update) in planted {
        breaks("Update", |facts| facts.updates[carrier].1 = update);
    }
    breaks("Update", |facts| facts.updates[0].0 = facts.invariants[0]);
}

#[test]
fn a_false_counter_is_refused() {
    breaks("Counter", |facts| facts.counter.as_mut().unwrap().step = -1);
    breaks("Counter", |facts| facts.counter.as_mut().unwrap().start = facts.invariants[1]);
    breaks("Counter", |facts| {
        facts.counter.as_mut().unwrap().bound = Some((BinaryOp::Less, facts.invariants[0]))
    });
    breaks("Counter", |facts| {
        facts.counter.as_mut().unwrap().bound = Some((BinaryOp::LessOrEqual, facts.invariants[1]))
    });
}

#[test]
fn a_false_invariant_constant_promotion_or_pattern_is_refused() {
    breaks("Invariant", |facts| facts.invariants.push(facts.updates[0].0));
    breaks("Captured", |facts| facts.constants[0].1 = Literal::Int(0));
    breaks("Promotion", |facts| facts.promotions[0].1 = PromotionKind::DigitPos);
    breaks("Promotion", |facts| facts.promotions[1].1 = PromotionKind::Trim);
    breaks("Pattern", |facts| facts.pattern = LoopPattern::SimpleWhile);
    breaks("Pattern", |facts| facts.pattern = LoopPattern::InfiniteEarlyExit);
}
