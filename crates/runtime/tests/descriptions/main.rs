//! Holds every entry of the table of built-ins against what its code does.
//!
//! Each built-in is called many times on sample values. `trial` makes one call and records all that can be
//! seen of it, and `judge` checks that the entry allows what happened.

mod judge;
mod samples;
mod trial;

use std::sync::LazyLock;

use fastrand::Rng;
use hako_builtins::{
    Accepts, ArrayId, Builtin, Effect, EntryId, Flow, ForeignId, MapId, MathId, Parameter, ProgramId,
    RandomId, ResultId, StringId, TimeId, Type, ValueId,
};

use crate::samples::Menu;
use crate::trial::Trial;

/// Each built-in is called this often, and then until it has been seen to return and to do all that it says.
const FEWEST_CALLS: usize = 120;
const MOST_CALLS: usize = 3_000;

/// Built-ins take sample Strings as paths, so they run in a directory of their own.
#[expect(clippy::disallowed_methods)]
static IN_SCRATCH: LazyLock<()> = LazyLock::new(|| {
    let scratch = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("descriptions");
    _ = std::fs::remove_dir_all(&scratch);
    std::fs::create_dir_all(&scratch).and_then(|()| std::env::set_current_dir(&scratch)).unwrap();
});

/// Says what is wrong with the entry, if anything is.
fn check(builtin: &'static Builtin) -> Result<(), String> {
    LazyLock::force(&IN_SCRATCH);
    let (mut rng, menu) = (Rng::with_seed(5), Menu::new(builtin));
    let (mut is_yet_to_return, mut unseen_steps) = (builtin.result != Type::Never, builtin.flow.to_vec());
    for calls in 0..MOST_CALLS {
        if calls >= FEWEST_CALLS && !is_yet_to_return && unseen_steps.is_empty() {
            break;
        }
        let trial = Trial::run(builtin, &menu.choose(&mut rng));
        let call = format!("{builtin:?} on {:?} with {:?}", trial.receiver, trial.arguments);
        is_yet_to_return &= trial.result.is_err();
        let seen = judge::judge(&trial).map_err(|fault| format!("{call} {fault}"))?;
        unseen_steps.retain(|step| !seen.contains(step));
        if trial.hides_an_object() {
            return Err(format!("{call} keeps an object where its flow does not say"));
        }
    }
    // Either the entry says too much, or the samples are too few to test it.
    if is_yet_to_return {
        return Err(format!("{builtin:?} never returned"));
    }
    unseen_steps.first().map_or(Ok(()), |step| Err(format!("{builtin:?} was never seen to do {step:?}")))
}

#[test]
fn every_entry_agrees_with_its_code() {
    // This one needs a shared library, which the command's tests of plugins build.
    let entries = hako_builtins::all().filter(|builtin| builtin.id != EntryId::Foreign(ForeignId::NewPlugin));
    let faults: Vec<_> = entries.filter_map(|builtin| check(builtin).err()).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_false_entry_is_caught() {
    const ELEMENT: Type = Type::ElementOf(&Type::Receiver);
    const VALUE: Type = Type::Argument(1);
    let array = |id| *EntryId::Array(id).builtin();
    let flow = |id: EntryId, flow| Builtin { flow, ..*id.builtin() };
    let result = |id: EntryId, result| Builtin { result, ..*id.builtin() };
    let effects = |id: EntryId, effects| Builtin { effects, ..*id.builtin() };
    let false_entries = [
        (flow(EntryId::Array(ArrayId::Push), &[]), "stores"),
        (
            flow(EntryId::Map(MapId::Set), &[Flow::Stores { value: Type::Int, into: Type::Receiver }]),
            "stores",
        ),
        (flow(EntryId::Value(ValueId::SetField), &[]), "stores"),
        (
            flow(EntryId::Array(ArrayId::Insert), &[Flow::Appends { value: VALUE, to: Type::Receiver }]),
            "moves",
        ),
        (flow(EntryId::Array(ArrayId::Pop), &[]), "removes"),
        (flow(EntryId::Array(ArrayId::Sort), &[]), "moves"),
        (flow(EntryId::Array(ArrayId::ForEach), &[]), "runs"),
        (
            flow(
                EntryId::Array(ArrayId::Filter),
                &[Flow::Calls { closure: Type::Argument(0), arguments: &[Type::Int] }],
            ),
            "runs",
        ),
        (flow(EntryId::Array(ArrayId::Join), &[]), "runs"),
        (flow(EntryId::Array(ArrayId::Length), &[Flow::Reorders(Type::Receiver)]), "never seen"),
        (result(EntryId::Array(ArrayId::Get), ELEMENT), "gives"),
        (result(EntryId::Array(ArrayId::Map), Type::NewArray(&ELEMENT)), "gives"),
        (result(EntryId::Map(MapId::GetOr), Type::OrNull(&Type::ValueOf(&Type::Receiver))), "gives"),
        (result(EntryId::Math(MathId::Max), Type::Float), "gives"),
        (result(EntryId::Result(ResultId::Ok), Type::Library(hako_builtins::Owner::Result)), "gives"),
        (result(EntryId::String(StringId::Split), Type::NewArray(&Type::Int)), "gives"),
        (effects(EntryId::Program(ProgramId::Print), &[]), "Prints"),
        (effects(EntryId::Program(ProgramId::Exit), &[]), "Exits"),
        (effects(EntryId::Time(TimeId::Now), &[]), "World"),
        (effects(EntryId::Array(ArrayId::Set), &[]), "Fails"),
        (effects(EntryId::Random(RandomId::Fraction), &[Effect::Fails]), "ChangesReceiver"),
        (
            Builtin {
                parameters: &[Parameter { name: "value", accepts: Accepts::Int }],
                ..array(ArrayId::Contains)
            },
            "accepts",
        ),
    ];
    for (entry, expected) in false_entries {
        let fault = check(Box::leak(Box::new(entry))).expect_err(expected);
        assert!(fault.contains(expected), "{fault}");
    }
}
