//! Whether an entry allows all that one call was seen to do.

use hako_builtins::{Accepts, Effect, Flow, Owner, Type};
use hako_runtime::{ElementKind, Stop, Value};

use crate::samples::{CLOSURE, PROPERTY, Visit, fits, parameter};
use crate::trial::{Trial, contents, reachable};

/// Gives the steps of the flow that the call took, or says what it should not have done.
pub(crate) fn judge(trial: &Trial) -> Result<Vec<Flow>, String> {
    let builtin = trial.builtin;
    let mut arguments = trial.arguments.iter().enumerate();
    let all_fit = arguments.all(|(position, value)| fits(parameter(builtin, position), value));
    let mut effects = trial.effects.clone();
    match &trial.result {
        Ok(_) if !all_fit => return Err("takes more than its entry accepts".to_owned()),
        Ok(value) if !is(trial, value, builtin.result) => return Err(format!("gives {value:?}")),
        Err(Stop::Error(_)) if all_fit => effects.push(Effect::Fails),
        Err(Stop::Exit(_)) => effects.push(Effect::Exits),
        _ => {}
    }
    if let Some(effect) = effects.into_iter().find(|&effect| !builtin.has(effect)) {
        return Err(format!("has the effect {effect:?}"));
    }

    let mut seen = Vec::new();
    for visit in &trial.visits {
        let step = builtin.flow.iter().find(|&&step| allows_visit(trial, step, visit));
        let step = step.filter(|_| builtin.may_run_program_code());
        seen.push(
            *step.ok_or_else(|| format!("runs the program's {} on {:?}", visit.function, visit.arguments))?,
        );
    }
    for (object, before) in &trial.before {
        seen.extend(judge_changes(trial, object, before)?);
    }
    Ok(seen)
}

fn same(a: &Value, b: &Value) -> bool {
    a.is_identical(b) || a.is_string() && a == b
}

fn among(values: &[Value], wanted: &Value) -> bool {
    values.iter().any(|value| same(value, wanted))
}

fn is_stored_as_bytes(value: &Value) -> bool {
    value.as_array().is_some_and(|array| array.element_kind() == ElementKind::Byte)
}

/// Whether the description covers the value.
fn is(trial: &Trial, value: &Value, described: Type) -> bool {
    let owner = value.owner();
    let is_new_with = |wanted: Owner, held: Type| {
        owner == wanted
            && trial.held_before(value).is_none()
            && contents(value).iter().all(|part| is(trial, part, held))
    };
    match described {
        Type::Never | Type::Library(Owner::Result) => false,
        Type::Null | Type::Bool | Type::Int | Type::Float | Type::String | Type::Library(_) => {
            described.only_owner() == Some(owner)
        }
        // Native code would read such an array as words.
        Type::NewArray(Type::Int) if is_stored_as_bytes(value) => false,
        Type::NewArray(&element) => is_new_with(Owner::Array, element),
        Type::NewBytes => is_new_with(Owner::Array, Type::Int),
        Type::NewMap(&held) => is_new_with(Owner::Map, held),
        Type::NewResult(&payload) => is_new_with(Owner::Result, payload),
        Type::NewTree => {
            fits(Accepts::Key, value)
                || is_new_with(Owner::Array, described)
                || is_new_with(Owner::Map, described)
        }
        Type::Arithmetic(operands) => {
            let mut numbers = operands.iter().flat_map(|&operand| trial.sources(operand));
            owner
                == if numbers.all(|number| number.owner() == Owner::Int) { Owner::Int } else { Owner::Float }
        }
        Type::ItemsOf(&collection) => {
            is(trial, value, collection)
                || is_new_with(Owner::Array, Type::String)
                || matches!(owner, Owner::Lines | Owner::Records)
        }
        Type::OrNull(&other) => value.is_null() || is(trial, value, other),
        Type::Either(choices) => choices.iter().any(|&choice| is(trial, value, choice)),
        Type::OrIfOmitted(&argument, &default) if trial.sources(argument).is_empty() => {
            is(trial, value, default)
        }
        Type::Receiver
        | Type::Argument(_)
        | Type::OrIfOmitted(..)
        | Type::ElementOf(_)
        | Type::ValueOf(_)
        | Type::PayloadOf(_)
        | Type::TargetOf(_)
        | Type::Returned => among(&trial.sources(described), value),
    }
}

/// Whether `object` is one of the described values, or was inside one before the call.
fn lies_within(trial: &Trial, object: &Value, described: Type) -> bool {
    fn leads_to(trial: &Trial, from: &Value, object: &Value) -> bool {
        let held = trial.held_before(from).unwrap_or_default();
        same(from, object) || held.iter().any(|part| leads_to(trial, part, object))
    }
    let sources = trial.sources(described);
    sources.iter().any(|source| leads_to(trial, source, object)) || among(&reachable(sources), object)
}

fn allows_visit(trial: &Trial, step: Flow, visit: &Visit) -> bool {
    match (step, visit.function) {
        (Flow::Calls { closure, arguments }, CLOSURE) => {
            let spread = |&argument: &Type| match argument {
                Type::Argument(first) if parameter(trial.builtin, first) == Accepts::Rest => {
                    vec![argument; trial.sources(argument).len()]
                }
                _ => vec![argument],
            };
            let described: Vec<_> = arguments.iter().flat_map(spread).collect();
            is(trial, &visit.this, closure)
                && described.len() == visit.arguments.len()
                && visit.arguments.iter().zip(described).all(|(value, described)| is(trial, value, described))
        }
        (Flow::CallsMethod { receiver, name }, function) => {
            name == function && is(trial, &visit.this, receiver)
        }
        (Flow::ReadsField(instance), PROPERTY) => is(trial, &visit.this, instance),
        (Flow::Shows(value), "toString") | (Flow::Finalises(value), "fini") => {
            lies_within(trial, &visit.this, value)
        }
        _ => false,
    }
}

/// The values of `all` that are left when each of `taken` has been taken out once.
fn without(all: &[Value], taken: &[Value]) -> Vec<Value> {
    let mut left = all.to_vec();
    for value in taken {
        if let Some(position) = left.iter().position(|other| same(other, value)) {
            left.remove(position);
        }
    }
    left
}

/// Compares what an object holds with what it held, and gives the steps that account for the difference.
fn judge_changes(trial: &Trial, object: &Value, before: &[Value]) -> Result<Vec<Flow>, String> {
    let after = contents(object);
    let touches_object = |step: &Flow| match *step {
        Flow::Appends { to, .. } => is(trial, object, to) && object.owner() == Owner::Array,
        Flow::Stores { into: target, .. } | Flow::RemovesFrom(target) | Flow::Reorders(target) => {
            is(trial, object, target)
        }
        Flow::Finalises(instance) => lies_within(trial, object, instance),
        _ => false,
    };
    let steps: Vec<_> = trial.builtin.flow.iter().copied().filter(touches_object).collect();
    let find = |suits: &dyn Fn(Flow) -> bool, fault: String| {
        steps.iter().copied().find(|&step| suits(step)).ok_or(fault)
    };

    let mut seen = Vec::new();
    for added in without(&after, before) {
        let stores = |step| match step {
            Flow::Appends { value, .. } | Flow::Stores { value, .. } => is(trial, &added, value),
            Flow::Finalises(_) => added.is_null(),
            _ => false,
        };
        seen.push(find(&stores, format!("stores {added:?} in {object:?}"))?);
    }
    let keeps_places = before.iter().zip(&after).all(|(old, new)| same(old, new));
    if let Some(removed) = without(before, &after).first() {
        let removes = |step| matches!(step, Flow::Stores { .. } | Flow::RemovesFrom(_) | Flow::Finalises(_));
        seen.push(find(&removes, format!("removes {removed:?} from {object:?}"))?);
    } else if !keeps_places {
        let moves = |step| matches!(step, Flow::Stores { .. } | Flow::Reorders(_));
        seen.push(find(&moves, format!("moves the values of {object:?}"))?);
    }
    Ok(seen)
}
