//! The cycle collector: what it frees, what it keeps, and when it runs.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use fastrand::Rng;
use hako_base::UnaryOp;
use hako_runtime::{
    Array, Closure, FunctionId, Future, HeapOptions, Key, Map, Runtime, Str, Value, VarCell, VariantSpec,
    collect_cycles, configure_heap, heap_bytes, live_objects, recover_heap,
};

use crate::budget::{IN_USE, LIMIT};
use crate::support::{array, class, function, method, runtime};

const MIB: usize = 1 << 20;

type Wrap = fn(&mut Runtime, Value) -> Value;

/// Each way for an object to hold a value.
const WRAPPERS: &[(&str, Wrap)] = &[
    ("array", |_, held| array(&[Value::int(1), held])),
    ("small map", |_, held| map_with(held, 1)),
    ("large map", |_, held| map_with(held, 100)),
    ("field", |rt, held| instance_with(rt, held, 1)),
    ("field of a large instance", |rt, held| instance_with(rt, held, 100)),
    ("undeclared field", |rt, held| {
        let (instance, name) = (instance_with(rt, Value::NULL, 1), rt.intern("undeclared"));
        rt.set_field(&instance, name, held).unwrap();
        instance
    }),
    ("closure", |_, held| Closure::new(FunctionId(0), 0, [held].into_iter()).into()),
    ("cell", |_, held| VarCell::new(held).into()),
    ("future", |_, held| Future::new(held).into()),
    ("result", |rt, held| function(rt, "Result.Err", &[held]).unwrap()),
    ("enum value", |rt, held| {
        let name = rt.intern("Some");
        let variant = rt.define_variant(VariantSpec { enum_name: name, name, fields: vec![] });
        rt.new_enum(variant, [held].into_iter()).into()
    }),
];

fn map_with(held: Value, entries: i64) -> Value {
    let map = Map::new();
    for key in 0..entries {
        map.set(Key::int(key), held.clone()).unwrap();
    }
    map.into()
}

fn instance_with(rt: &mut Runtime, held: Value, fields: usize) -> Value {
    let names: Vec<_> = (0..fields).map(|index| format!("field{index}")).collect();
    let class = class(rt, &Vec::from_iter(names.iter().map(String::as_str)));
    let instance = rt.new_instance(class);
    instance.set(fields as u32 - 1, held);
    instance.into()
}

/// A runtime, and a function that counts the objects made after its own.
fn runtime_with_counter() -> (Runtime, impl Fn() -> usize) {
    let rt = runtime();
    let own = live_objects();
    (rt, move || live_objects() - own)
}

/// An array that holds itself and `load`.
fn cycle_holding(load: Value) -> Array {
    let cycle = Array::new();
    cycle.push(cycle.clone().into()).unwrap();
    cycle.push(load).unwrap();
    cycle
}

#[test]
fn a_cycle_through_any_kind_of_object_goes_only_when_nothing_else_holds_it() {
    let rt = &mut runtime();
    for (name, wrap) in WRAPPERS {
        // The first use of a name makes a String that the runtime keeps.
        drop(wrap(rt, Value::NULL));
        let before = live_objects();
        let start = Array::new();
        let link = wrap(rt, start.clone().into());
        start.push(link.clone()).unwrap();
        start.push("text that is too long to be short".into()).unwrap();
        drop(start);

        let with_cycle = live_objects();
        collect_cycles();
        assert_eq!(live_objects(), with_cycle, "a cycle through a {name} that is still held");
        drop(link);
        collect_cycles();
        assert_eq!(live_objects(), before, "a cycle through a {name}");
    }
}

#[test]
fn what_garbage_shared_with_the_program_goes_as_soon_as_the_program_drops_it() {
    let rt = &mut runtime();
    let shared = array(&[]);
    let watcher = rt.unary(UnaryOp::Weak, &shared).unwrap();
    drop(cycle_holding(shared.clone()));
    collect_cycles();
    assert_eq!(watcher.as_weak().unwrap().upgrade(), shared);
    drop(shared);
    assert_eq!(watcher.as_weak().unwrap().upgrade(), Value::NULL);
}

#[test]
fn weak_references_into_and_inside_a_cycle_are_cleared() {
    let (mut rt, objects) = runtime_with_counter();
    let [watched, watching] = [(); 2].map(|()| cycle_holding(Value::NULL));
    let from_outside = rt.unary(UnaryOp::Weak, &watched.clone().into()).unwrap();
    watching.push(from_outside.clone()).unwrap();
    watched.push(rt.unary(UnaryOp::Weak, &watching.clone().into()).unwrap()).unwrap();
    drop((watched, watching));
    collect_cycles();
    assert_eq!((from_outside.as_weak().unwrap().upgrade(), objects()), (Value::NULL, 1));
}

/// The arrays that can be reached from `roots`, each by the number in its first element.
fn reachable(roots: &[Array]) -> BTreeSet<i64> {
    let (mut found, mut pending) = (BTreeSet::new(), roots.to_vec());
    while let Some(node) = pending.pop() {
        if found.insert(node.get(0).as_int().expect("a node begins with its number")) {
            pending.extend(node.iter().filter_map(|edge| edge.as_array().cloned()));
        }
    }
    found
}

#[test]
fn of_a_random_graph_exactly_what_is_reachable_survives() {
    for seed in 0..40 {
        configure_heap(HeapOptions { random_collections: Some(seed), ..HeapOptions::default() });
        let ((rt, objects), mut rng) = (runtime_with_counter(), Rng::with_seed(seed));
        let mut roots = Vec::new();
        for number in 0..400 {
            roots.push(Array::from_values([Value::int(number)]).unwrap());
            let [from, to] = [(); 2].map(|()| roots[rng.usize(..roots.len())].clone());
            match rng.u8(..8) {
                0 if from.len() > 1 => drop(from.pop()),
                0..6 => from.push(to.into()).unwrap(),
                _ => {}
            }
            if rng.u8(..8) > 0 && roots.len() > 4 {
                roots.swap_remove(rng.usize(..roots.len()));
            }
        }
        let expected = reachable(&roots);
        collect_cycles();
        assert_eq!((objects(), reachable(&roots)), (expected.len(), expected), "seed {seed}");
        drop((roots, rt));
        assert_eq!(live_objects(), 0, "seed {seed}");
    }
}

#[test]
fn a_ring_of_any_length_is_kept_and_freed_on_bounded_stack() {
    let (_rt, objects) = runtime_with_counter();
    let first = VarCell::new(Value::NULL);
    first.set((0..300_000).fold(first.clone().into(), |next, _| VarCell::new(next).into()));
    collect_cycles();
    assert_eq!(objects(), 300_001);
    drop(first);
    collect_cycles();
    assert_eq!(objects(), 0);
}

#[test]
fn a_collection_is_right_even_with_no_memory_to_work_in() {
    let (_rt, objects) = runtime_with_counter();
    let kept = (0..50).fold(cycle_holding(Value::NULL), |inner, _| cycle_holding(inner.into()));
    drop(cycle_holding(kept.clone().into()));
    LIMIT.set(IN_USE.get());
    collect_cycles();
    LIMIT.set(isize::MAX);
    assert_eq!(objects(), 51);
}

#[test]
fn garbage_stays_small_whatever_its_memory_is_in() {
    type Load = fn(&mut Runtime) -> Value;
    let loads: [(&str, Load); 6] = [
        ("nothing", |_| Value::NULL),
        ("a string", |_| Str::from("x").repeat(20_000).unwrap().into()),
        ("an array", |_| Array::from_values((0..2_000).map(Value::int)).unwrap().into()),
        ("a map", |_| map_with(Value::NULL, 400)),
        ("a JSON document's error", |rt| {
            let document = function(rt, "JsonDocBox", &[]).unwrap();
            let number = Str::from("9").repeat(20_000).unwrap();
            method(rt, &document, "parse", &[number.into()]).unwrap();
            document
        }),
        ("a buffer", |rt| {
            let buffer = function(rt, "BufferBox", &[]).unwrap();
            method(rt, &buffer, "writeU64", &[Value::int(1)]).unwrap();
            for _ in 0..12 {
                method(rt, &buffer, "append", std::slice::from_ref(&buffer)).unwrap();
            }
            buffer
        }),
    ];
    for (name, load) in loads {
        let rt = &mut runtime();
        let before = IN_USE.get();
        for _ in 0..if name == "nothing" { 100_000 } else { 600 } {
            drop(cycle_holding(load(rt)));
            assert!(IN_USE.get() - before < 5 * MIB as isize, "cycles that hold {name}");
        }
    }
}

#[test]
fn garbage_is_collected_before_memory_counts_as_full() {
    configure_heap(HeapOptions { limit: 24 * MIB, ..HeapOptions::default() });
    let mut rt = runtime();
    // A heap that has grown without cycles is given far more room than the limit leaves.
    let live = Array::from_values((0..300_000).map(|_| VarCell::new(Value::NULL).into())).unwrap();
    collect_cycles();
    for round in 0..200_000 {
        let load =
            if round % 2_000 == 0 { Str::from("x").repeat(MIB as i64).unwrap().into() } else { Value::NULL };
        drop(cycle_holding(load));
        rt.poll().unwrap();
    }
    assert_eq!(live.len(), 300_000);
}

/// Collections are told from the garbage that disappears in them.
#[test]
fn a_growing_heap_is_collected_a_logarithmic_number_of_times() {
    let (mut rt, mut collections_at) = (runtime(), Vec::new());
    let canary = |rt: &mut Runtime| rt.unary(UnaryOp::Weak, &cycle_holding(Value::NULL).into()).unwrap();
    let (mut list, mut watcher) = (Value::NULL, canary(&mut rt));
    for length in 0..1_000_000 {
        list = VarCell::new(list).into();
        if length % 1_000 == 0 && watcher.as_weak().unwrap().upgrade().is_null() {
            collections_at.push(heap_bytes() / MIB);
            watcher = canary(&mut rt);
        }
    }
    assert_eq!(collections_at, [0, 1, 4, 16]);
}

#[test]
fn garbage_of_any_kind_is_freed_with_no_memory_to_work_in() {
    let rt = &mut runtime();
    for (name, wrap) in WRAPPERS {
        drop(wrap(rt, Value::NULL));
        let before = live_objects();
        let start = Array::new();
        for _ in 0..200 {
            start.push(wrap(rt, start.clone().into())).unwrap();
        }
        drop(start);

        LIMIT.set(0);
        collect_cycles();
        LIMIT.set(isize::MAX);
        assert_eq!(live_objects(), before, "cycles through a {name}");
    }
}

#[test]
fn running_out_of_memory_stops_a_run_even_if_another_has_come_and_gone_on_its_thread() {
    configure_heap(HeapOptions { limit: MIB, ..HeapOptions::default() });
    let mut outer = runtime();
    drop(runtime());
    let mut list = Value::NULL;
    for _ in 0..100_000 {
        list = VarCell::new(list).into();
    }
    assert!(outer.poll().is_err());
    assert_eq!(outer.take_stop().0.to_string(), "out of memory");
}

#[test]
fn a_run_can_go_on_after_memory_has_run_out() {
    configure_heap(HeapOptions { limit: MIB, ..HeapOptions::default() });
    let rt = &mut runtime();
    let mut list = Value::NULL;
    while rt.poll().is_ok() {
        list = VarCell::new(list).into();
    }
    assert_eq!(rt.take_stop().0.to_string(), "out of memory");
    drop(list);
    rt.interrupt_flag().store(false, Ordering::Relaxed);
    assert!(function(rt, "JSON.parse", &["[1]".into()]).is_err());

    recover_heap();
    assert!(function(rt, "JSON.parse", &["[1]".into()]).is_ok());
    rt.interrupt_flag().store(true, Ordering::Relaxed);
    assert!(rt.poll().is_err());
    assert_eq!(rt.take_stop().0.to_string(), "interrupted");
}

#[test]
fn a_buffer_that_is_cleared_stops_counting() {
    let rt = &mut runtime();
    let buffer = function(rt, "BufferBox", &[]).unwrap();
    method(rt, &buffer, "writeU64", &[Value::int(1)]).unwrap();
    for _ in 0..18 {
        method(rt, &buffer, "append", std::slice::from_ref(&buffer)).unwrap();
    }
    assert!(heap_bytes() > 2 * MIB);
    method(rt, &buffer, "clear", &[]).unwrap();
    assert!(heap_bytes() < MIB);
}
