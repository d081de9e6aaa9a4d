//! Releasing, weak references, reusing memory, and running out of it.

use std::iter;

use hako_base::{BinaryOp, UnaryOp};
use hako_runtime::{
    Array, Closure, FunctionId, HeapOptions, Key, Map, Outcome, Runtime, Str, Value, VarCell, VariantSpec,
    configure_heap, live_objects,
};

use crate::budget::{IN_USE, LIMIT};
use crate::support::{array, class, function, method, runtime, show};

const DEPTH: usize = 1_000_000;

fn nest(depth: usize, mut wrap: impl FnMut(usize, Value) -> Value) -> Value {
    (0..depth).fold(Value::NULL, |inner, level| wrap(level, inner))
}

#[test]
fn a_deep_chain_of_every_container_is_released() {
    let mut rt = runtime();
    let (node, dynamic) = (class(&mut rt, &["next"]), rt.intern("dynamic"));
    let chain = nest(DEPTH, |level, inner| match level % 7 {
        0 => array(&[inner]),
        1 => VarCell::new(inner).into(),
        2 => Closure::new(FunctionId(0), 0, [inner].into_iter()).into(),
        3 => function(&mut rt, "Result.Ok", &[inner]).unwrap(),
        4 => {
            let instance = rt.new_instance(node);
            instance.set(0, inner);
            instance.into()
        }
        kind => {
            let owner = if kind == 5 { Map::new().into() } else { rt.new_instance(node).into() };
            rt.set_field(&owner, dynamic, inner).unwrap();
            owner
        }
    });
    assert!(live_objects() > DEPTH);
    drop(chain);
    assert_eq!(rt.count_survivors(), 0);
}

#[test]
fn deep_structures_do_not_crash() {
    let rt = &mut runtime();
    let arrays = nest(DEPTH / 10, |_, inner| array(&[inner]));
    assert_eq!(show(rt, |_| Ok(arrays.clone())), "stack overflow");
    assert_eq!(show(rt, |rt| method(rt, &arrays, "toJSON", &[])), "stack overflow");
    let brackets = "[".repeat(DEPTH).as_str().into();
    assert!(show(rt, |rt| function(rt, "JSON.parse", &[brackets])).starts_with("ValueError"));

    let name = rt.intern("Pair");
    let pair = rt.define_variant(VariantSpec { enum_name: name, name, fields: vec![] });
    let mut pairs = |depth| nest(depth, |_, inner| rt.new_enum(pair, iter::repeat_n(inner, 2)).into());
    assert!(pairs(DEPTH / 10) == pairs(DEPTH / 10));
    assert!(pairs(DEPTH / 10) != pairs(DEPTH / 10 + 1));

    let node = class(rt, &["next"]);
    let last = rt.new_instance(node);
    let first = (0..DEPTH / 10).fold(last.clone(), |next, _| {
        let instance = rt.new_instance(node);
        instance.set(0, next.into());
        instance
    });
    rt.finalise(&first).unwrap();
    assert!(last.is_dead());
}

#[test]
fn weak_references_follow_their_target() {
    let mut rt = runtime();
    let target = array(&[]);
    drop(rt.unary(UnaryOp::Weak, &target));
    let (weak, again) =
        (rt.unary(UnaryOp::Weak, &target).unwrap(), rt.unary(UnaryOp::Weak, &target).unwrap());
    assert_eq!(weak.as_weak().unwrap().upgrade(), target);
    target.as_array().unwrap().push(weak.clone()).unwrap();
    drop(target);
    let same_address = array(&[]);
    assert_eq!(weak.as_weak().unwrap().upgrade(), Value::NULL);
    assert_eq!(weak, again);
    assert_ne!(weak, rt.unary(UnaryOp::Weak, &same_address).unwrap());
    drop((weak, again, same_address));
    assert_eq!(rt.count_survivors(), 0);
}

fn run_with_cycles() -> Runtime {
    let mut rt = runtime();
    let names: Vec<_> = (0..100).map(|index| format!("field{index}")).collect();
    let large = class(&mut rt, &Vec::from_iter(names.iter().map(String::as_str)));
    let (array, map, cell, instance) =
        (Array::new(), Map::new(), VarCell::new(Value::NULL), rt.new_instance(large));
    array.push(array.clone().into()).unwrap();
    array.push(Str::from("long").repeat(1000).unwrap().into()).unwrap();
    map.set(Key::int(0), map.clone().into()).unwrap();
    cell.set(Closure::new(FunctionId(0), 0, [cell.clone().into()].into_iter()).into());
    instance.set(99, instance.clone().into());
    rt
}

#[test]
fn dropping_the_runtime_frees_cycles() {
    assert_eq!(run_with_cycles().count_survivors(), 7);
    let before = IN_USE.get();
    for _ in 0..3 {
        drop(run_with_cycles());
    }
    assert_eq!((live_objects(), IN_USE.get()), (0, before));
}

#[test]
fn a_string_outlives_its_runtime() {
    let rt = run_with_cycles();
    let kept = Str::from("held from outside");
    drop(rt);
    assert_eq!((&*kept.text(), live_objects()), ("held from outside", 1));
}

#[test]
fn running_out_of_memory_is_a_clean_stop() {
    let programs: [fn(&mut Runtime) -> Outcome; 6] = [
        |rt| rt.binary(BinaryOp::Multiply, &"x".into(), &Value::int(1_000_000_000_000)),
        |rt| rt.binary(BinaryOp::Multiply, &"xyz".into(), &Value::int(i64::MAX)),
        |rt| {
            let text = Str::from("a long piece,").repeat(500_000)?.into();
            method(rt, &text, "split", &[",".into()])
        },
        |_| {
            let array = Array::new();
            (0..).try_for_each(|index: i64| array.push(index.into())).map(Value::from)
        },
        |_| {
            let map = Map::new();
            (0..).try_for_each(|index| map.set(Key::int(index), Value::NULL)).map(Value::from)
        },
        |rt| (0..).try_fold(Value::NULL, |list, _| rt.poll().map(|()| VarCell::new(list).into())),
    ];
    // First the allocator refuses, and then the heap's own limit does.
    for (allocator_limit, heap_limit) in [(24 << 20, usize::MAX), (1 << 30, 8 << 20)] {
        LIMIT.set(allocator_limit);
        configure_heap(HeapOptions { limit: heap_limit, ..HeapOptions::default() });
        for program in programs {
            let rt = &mut runtime();
            assert!(program(rt).is_err());
            assert!(IN_USE.get() < 32 << 20);
            assert!(rt.catch().is_none());
            assert_eq!(rt.take_stop().0.to_string(), "out of memory");
        }
    }
}

#[test]
fn freed_memory_serves_other_sizes() {
    let _rt = runtime();
    let before = IN_USE.get();
    let rows = Array::from_values(iter::repeat_n(Value::NULL, 30_000)).unwrap();
    for length in (8..220).step_by(16) {
        for index in 0..rows.len() {
            rows.set(index as i64, Str::from("x").repeat(length).unwrap().into()).unwrap();
        }
    }
    // The last strings take 7.7 MB, and those of all sizes together 60.
    assert!(IN_USE.get() - before < 12 << 20, "{}", IN_USE.get() - before);
}

#[test]
fn freed_memory_goes_back_to_the_allocator() {
    let _rt = runtime();
    let before = IN_USE.get();
    for count in [100_000, 400_000] {
        let rows = (0..count).map(|_| Str::from("x").repeat(200).unwrap().into());
        let rows = Array::from_values(rows).unwrap();
        assert!(IN_USE.get() - before > count * 200);
        drop(rows);
        // Five chunks of 1 MiB may stay, whatever the count: the spare, and those of the two pages that
        // are kept for the strings and for their bytes each.
        assert!(IN_USE.get() - before < 6 << 20, "{} after {count}", IN_USE.get() - before);
    }
}
