//! One loop through every query: what capture and DigitPos say of `atoi` is the code that runs.

use hako_base::{BinaryOp, Id, Literal, Op, RoutineId};
use hako_driver::dump::{Format, Phase};
use hako_driver::{merged_mir, with_large_stack};
use hako_mir::Terminator;
use serde_json::{Value as Json, json};

use crate::support::{Project, test_data};

fn atoi() -> Project {
    Project::load(&test_data("pipeline/scanners/atoi.hako"))
}

fn facts(phase: Phase) -> Json {
    let dump: Json = serde_json::from_str(&atoi().dump(phase, Some("atoi"), Format::Json)).unwrap();
    dump["functions"][0]["loops"][0].clone()
}

#[test]
fn digits_is_captured() {
    assert_eq!(facts(Phase::CapturedEnv)["captured"], json!([{"name": "digits", "value": "\"0123456789\""}]));
    assert_eq!(facts(Phase::ConditionEnv)["captured"], json!([{"name": "digits", "role": "Condition"}]));
}

#[test]
fn pos_becomes_a_flag_and_a_value() {
    let info = facts(Phase::CarrierInfo);
    let roles: Json = info["carriers"]
        .as_array()
        .unwrap()
        .iter()
        .map(|carrier| json!([carrier["name"], carrier["role"]]))
        .collect();
    assert_eq!(
        roles,
        json!([
            ["i", "LoopState"],
            ["v", "LoopState"],
            ["is_pos", "ConditionOnly"],
            ["pos_value", "LoopState"]
        ])
    );
    assert_eq!(info["carriers"][2]["init"], "BoolConst(false)");
    assert_eq!(
        facts(Phase::ConditionEnv)["tests"],
        json!([{"test": "pos was not found", "reads": "!is_pos"}])
    );
    assert_eq!(
        facts(Phase::UpdateEnv)["updates"][1]["update"],
        "NumberAccumulation(base 10, plus pos_value)"
    );
}

#[test]
fn the_mir_tests_the_flag_and_accumulates_the_value() {
    let Project { db, program } = atoi();
    let mir = merged_mir(&db, hako_hir::functions(&db, program)[0]);
    let routine = &mir.routines[RoutineId::main()];
    let name = |value| {
        let named = routine.value_names.iter().find(|(other, _)| *other == value);
        named.map(|(_, name)| name.display(&mir.tables.texts)).unwrap_or_default()
    };
    let maker = |value| routine.insts.iter().find(|inst| inst.result == Some(value)).unwrap();
    let shape = routine.control_forms.iter().find_map(|form| form.as_loop()).unwrap();

    assert_eq!(routine.phis.iter().map(|phi| name(phi.result)).collect::<Vec<_>>(), ["i", "v"]);

    let [breaking] = shape.break_targets[..] else { panic!("the loop has one break") };
    let deciding = routine.predecessors()[breaking][0];
    let Terminator::Branch { condition, otherwise, .. } = routine.blocks[deciding].terminator else {
        panic!("a branch leads to the break")
    };
    assert_eq!((name(condition).as_str(), otherwise.index()), ("is_pos", breaking.index()));

    let (_, next_v) = routine.inputs_of(&routine.phis_of(shape.header)[1])[1];
    assert_eq!(maker(next_v).op, Op::Binary(BinaryOp::Add));
    let digit = routine.operands_of(maker(next_v))[1];
    assert_eq!(name(digit), "pos_value");

    let digits = routine.operands_of(maker(digit))[0];
    assert_eq!(name(digits), "digits");
    assert!(matches!(maker(digits).op, Op::Const(Literal::String(_))));
}

#[test]
fn the_run_takes_its_code_from_merged_mir() {
    with_large_stack(|| {
        let project = atoi();
        let dump = project.dump(Phase::ExecutedValue, None, Format::Text);
        assert!(dump.ends_with("stdout:\n  2048\n"), "{dump}");
        let atoi = salsa::plumbing::AsId::as_id(&hako_hir::functions(&project.db, project.program)[0]);
        assert!(project.db.take_executions().keys("merged_mir").contains(&atoi));
    });
}
