//! The table as a whole, and the edges of JSON and files.

use std::collections::HashSet;

use fastrand::Rng;
use hako_base::UnaryOp;
use hako_runtime::builtins::{self, Effect, Owner, Type};
use hako_runtime::{Closure, FunctionId, Host, Map, Runtime, Tag, Value};

use crate::support::{ROUNDS, array, class, function, method, runtime, runtime_with, show};

#[test]
fn no_name_is_defined_twice_for_one_type() {
    for &receiver in Owner::ALL {
        let mut seen = HashSet::new();
        for name in builtins::all()
            .filter(|builtin| builtin.owner.includes(receiver))
            .flat_map(|builtin| builtin.names)
        {
            assert!(seen.insert(name), "{receiver:?}.{name}");
        }
    }
}

#[test]
fn names_are_found() {
    assert!(
        ["env", "JSON", "__mir__", "Result", "ArrayBox", "print", "Math"].into_iter().all(builtins::is_name)
    );
    assert!(!builtins::is_name("length") && !builtins::is_name("env.get"));
    assert!(
        builtins::builtin_method(Owner::Instance, "is", 1).is_some()
            && builtins::builtin_method(Owner::Instance, "is", 0).is_none()
    );
    assert_eq!(builtins::function("assert").unwrap().to_string(), "assert(condition, [message])");
}

fn samples(rt: &mut Runtime) -> Vec<Value> {
    let class = class(rt, &["x"]);
    let mut values = vec![Value::NULL, true.into(), Map::new().into(), rt.new_instance(class).into()];
    values.extend([0, 1, -1, 300, i64::MIN, i64::MAX].map(Value::int));
    values.extend([0.5, f64::NAN, f64::NEG_INFINITY].map(Value::float));
    values.extend(["", "x", "(", "[1, {}]", "a/箱 b/../c.d", "12"].map(Value::from));
    values.extend([
        array(&[]),
        array(&[Value::int(1)]),
        Closure::new(FunctionId(0), 1, [].into_iter()).into(),
    ]);
    values.extend(
        [rt.unary(UnaryOp::Weak, &array(&[])), function(rt, "Result.Err", &[Value::NULL])]
            .map(Result::unwrap),
    );
    let constructors = builtins::all().filter(|builtin| builtin.owner == Owner::Constructor);
    values.extend(constructors.map(|constructor| constructor.call(rt, &Value::NULL, &[]).unwrap()));
    let document = function(rt, "JsonDocBox", &[]).unwrap();
    values.push(method(rt, &document, "root", &[]).unwrap());
    values
}

fn has_type(value: &Value, declared: Type) -> bool {
    match declared {
        Type::Any => true,
        Type::Never => false,
        Type::Null => value.is_null(),
        Type::Bool => value.tag() == Tag::Bool,
        Type::Int => value.tag() == Tag::Int,
        Type::Float => value.tag() == Tag::Float,
        Type::String => value.is_string(),
        Type::Array => value.tag() == Tag::Array,
        Type::Map => value.tag() == Tag::Map,
        Type::Library(owner) => Owner::of(value) == owner,
    }
}

#[test]
fn any_arguments_give_the_declared_type_or_a_clean_failure() {
    let mut rng = Rng::with_seed(5);
    let rt = &mut runtime_with(Host::default(), &[|_, _, args| Ok(args.first().cloned().into())]);
    for builtin in builtins::all().filter(|builtin| builtin.effect != Effect::World) {
        let values = samples(rt);
        let is_method = !matches!(builtin.owner, Owner::Function | Owner::Constructor);
        let receivers = Vec::from_iter(
            values.iter().filter(|value| !is_method || builtin.owner.includes(Owner::of(value))),
        );
        for _ in 0..ROUNDS / 50 {
            let argc = rng.usize(builtin.min_args..=builtin.max_args.min(3));
            let args = Vec::from_iter((0..argc).map(|_| values[rng.usize(..values.len())].clone()));
            match builtin.call(rt, receivers[rng.usize(..receivers.len())], &args) {
                Ok(result) => {
                    assert!(has_type(&result, builtin.result), "{builtin:?} {args:?} gave {result:?}")
                }
                Err(_) => _ = rt.take_stop(),
            }
        }
    }
}

#[test]
fn json_keeps_its_edges() {
    let rt = &mut runtime();
    let mut round_trip = |text: &str| {
        show(rt, |rt| {
            function(rt, "JSON.parse", &[text.into()]).and_then(|it| function(rt, "JSON.stringify", &[it]))
        })
    };
    assert_eq!(
        round_trip(r#" {"9": {"a": 1, "a": [ ]}, "10": [{}, null]} "#),
        r#"{"10":[{},null],"9":{"a":[]}}"#
    );
    assert_eq!(round_trip("[-0, -0.0, 1e2, 9223372036854775807]"), "[0,-0.0,100.0,9223372036854775807]");
    assert_eq!(round_trip(r#""\ud83e\udd80\u001F\/\b""#), r#""🦀\u001f/\b""#);
    assert!(round_trip("1e999").starts_with("ValueError: the JSON number 1e999 is out of range"));
    for bad in [
        "",
        " ",
        "[1,]",
        "[1",
        "{\"a\"}",
        "{,}",
        "1 2",
        "01",
        "1.",
        "-",
        "NaN",
        "]",
        "\"\n\"",
        r#""\ud83e""#,
        "tru",
    ] {
        assert!(round_trip(bad).starts_with("ValueError: bad JSON on line"), "{bad}");
    }
}

#[test]
fn reading_a_file_does_not_move_the_writes() {
    let (rt, directory) = (&mut runtime(), tempfile::tempdir().unwrap());
    let path = directory.path().join("notes");
    std::fs::write(&path, "12345").unwrap();
    let (file, path) = (function(rt, "FileBox", &[]).unwrap(), path.to_str().unwrap());
    let mut call = |name, args: &[&str]| {
        show(rt, |rt| method(rt, &file, name, &Vec::from_iter(args.iter().map(|&arg| arg.into()))))
    };
    assert_eq!([call("open", &[path, "rwb"]), call("write", &["a"]), call("read", &[])], ["1", "1", "a2345"]);
    assert_eq!([call("write", &["é"]), call("read", &[])], ["2", "aé45"]);
    assert_eq!([call("open", &[path, "a"]), call("read", &[]), call("open", &[path])], ["1", "null", "1"]);
    assert!(call("write", &[""]).starts_with("IOError"));
}
