//! Fields, properties, method look-up and finalising.

use hako_base::BinaryOp;
use hako_runtime::{
    ErrorKind, FunctionId, Host, Method, Outcome, Property, PropertyKind, Runtime, Symbol, Value,
};

use crate::support::{array, method, runtime_with, show, spec};

fn field(rt: &mut Runtime, owner: &Value, name: &str) -> Outcome {
    let name = rt.intern(name);
    rt.get_field(owner, name)
}

/// Adds a value's text to global 0.
fn log(rt: &mut Runtime, value: &Value) -> Outcome {
    let earlier = rt.global(0).as_str().cloned().unwrap_or_default();
    *rt.global(0) = rt.concat(earlier, std::slice::from_ref(value))?.into();
    Ok(Value::NULL)
}

#[test]
fn calls_follow_the_arity_rule() {
    let rt = &mut runtime_with(Host::default(), &[|_, _, _| Ok("three".into()), |_, _, _| Ok("one".into())]);
    let (mut spec, name) = (spec(rt, &[]), rt.intern("pick"));
    spec.methods =
        [(3, 0), (1, 1)].map(|(parameters, id)| Method { name, parameters, function: FunctionId(id) }).into();
    let class = rt.define_class(spec);
    let node = rt.new_instance(class).into();
    let picked =
        [0, 1, 2, 4].map(|argc| show(rt, |rt| rt.call_method(&node, name, &vec![Value::NULL; argc])));
    assert_eq!(
        picked,
        ["one", "one", "three", "NameError: `Node.pick` takes at most 3 arguments, but got 4"]
    );
}

#[test]
fn a_once_property_keeps_its_value_or_error() {
    let rt = &mut runtime_with(
        Host::default(),
        &[
            |rt, _, _| log(rt, &"v".into()).map(|_| Value::int(7)),
            |rt, this, _| log(rt, &"e".into()).and_then(|_| field(rt, this, "circular")),
        ],
    );
    let mut spec = spec(rt, &[]);
    for (id, name) in (0..).zip(["seven", "circular"]) {
        spec.properties.push(Property {
            name: rt.intern(name),
            kind: PropertyKind::Once,
            function: FunctionId(id),
        });
    }
    let class = rt.define_class(spec);
    let node = rt.new_instance(class).into();
    for _ in 0..2 {
        assert_eq!(field(rt, &node, "seven"), Ok(Value::int(7)));
        assert_eq!(
            show(rt, |rt| field(rt, &node, "circular")),
            "StateError: the property `circular` depends on itself"
        );
    }
    assert_eq!(*rt.global(0), "ve".into());
}

#[test]
fn finalising_visits_declared_fields_last_first() {
    let rt = &mut runtime_with(
        Host::default(),
        &[|rt, this, _| field(rt, this, "id").and_then(|id| log(rt, &id))],
    );
    let mut spec = spec(rt, &["id", "left", "right", "loose"]);
    spec.slots[3].is_declared = false;
    spec.methods.push(Method { name: Symbol::FINI, parameters: 0, function: FunctionId(0) });
    let class = rt.define_class(spec);
    let nodes = [0, 1, 2, 3].map(|id| {
        let node = rt.new_instance(class);
        node.set(0, Value::int(id));
        node
    });
    for slot in 1..4 {
        nodes[0].set(slot, nodes[slot as usize].clone().into());
    }
    nodes[2].set(1, nodes[0].clone().into());
    let root = nodes[0].clone().into();
    method(rt, &root, "fini", &[]).unwrap();
    method(rt, &root, "fini", &[]).unwrap();
    assert_eq!(*rt.global(0), "021".into());
    assert_ne!(nodes[0].cache_key(), class.0);
    assert_eq!(show(rt, |rt| field(rt, &root, "id")), "StateError: this Node has been finalised");
    assert_eq!(show(rt, |rt| method(rt, &root, "toString", &[])), "Node()");
}

#[test]
fn a_failing_to_string_leaves_the_left_operand() {
    let rt = &mut runtime_with(Host::default(), &[|rt, _, _| Err(rt.raise(ErrorKind::Panic, "no text"))]);
    let mut spec = spec(rt, &[]);
    spec.methods.push(Method { name: Symbol::TO_STRING, parameters: 0, function: FunctionId(0) });
    let class = rt.define_class(spec);
    let (tail, mut text) =
        (array(&[rt.new_instance(class).into()]), hako_runtime::Str::from("a long string"));
    assert!(rt.append_text(&mut text, &tail).is_err());
    let text = Value::from(text);
    assert_eq!(text, "a long string".into());
    assert_eq!(show(rt, |rt| rt.binary(BinaryOp::Add, &text, &tail)), "Panic: no text");
}
