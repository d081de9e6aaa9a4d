//! Maps against `BTreeMap`.

use std::collections::BTreeMap;

use fastrand::Rng;
use hako_runtime::{Key, Map, Str, Value, heap_bytes};

use crate::support::{ROUNDS, array, method, runtime};

fn random_key(rng: &mut Rng) -> Value {
    const TRICKY: &[&str] = &[
        "",
        "-",
        "-0",
        "00",
        "01",
        "+1",
        "--1",
        "1.5",
        "null",
        "true",
        "9223372036854775807",
        "9223372036854775808",
        "-9223372036854775808",
    ];
    match rng.u8(..6) {
        0 => rng.i64(-20..20).into(),
        1 => rng.i64(-20..20).to_string().as_str().into(),
        2 => format!("a long key {}", rng.u8(..20)).as_str().into(),
        3 => TRICKY[rng.usize(..TRICKY.len())].into(),
        4 => [0.0, -0.0, 1.0, 1.5][rng.usize(..4)].into(),
        _ => [Value::NULL, true.into(), i64::MAX.into(), i64::MIN.into()][rng.usize(..4)].clone(),
    }
}

#[test]
fn maps_match_the_model() {
    let (mut rt, mut rng) = (runtime(), Rng::with_seed(4));
    let (map, mut model) = (Value::from(Map::new()), BTreeMap::<String, Value>::new());
    let mut key = Value::NULL;
    for round in 0..ROUNDS {
        if rng.bool() {
            key = random_key(&mut rng);
        }
        let (text, value) = (rt.text(&key).unwrap().to_string(), array(&[round.into()]));
        let mut call = |name, args: &[Value]| method(&mut rt, &map, name, args).unwrap();
        match rng.u16(..400) {
            0 => _ = (call("clear", &[]), model.clear()),
            1..10 => {
                let listed = |array: Value| array.as_array().unwrap().iter().collect::<Vec<_>>();
                assert_eq!(
                    listed(call("keys", &[])),
                    Vec::from_iter(model.keys().map(|key| Value::from(&**key)))
                );
                assert_eq!(listed(call("values", &[])), Vec::from_iter(model.values().cloned()));
            }
            10..70 => assert_eq!(call("delete", &[key.clone()]), model.remove(&text).is_some().into()),
            70..170 => assert_eq!(call("has", &[key.clone()]), model.contains_key(&text).into()),
            170..270 => assert_eq!(call("get", &[key.clone()]), model.get(&text).cloned().into()),
            _ => _ = (call("set", &[key.clone(), value.clone()]), model.insert(text, value)),
        }
        assert_eq!(call("size", &[]), model.len().into());
    }
    drop((map, model, key));
    assert_eq!(rt.count_survivors(), 0);
}

#[test]
fn numbered_keys_match_the_model_as_they_crowd_and_thin_out() {
    let mut rng = Rng::with_seed(5);
    for reach in [12, 70, 300, 2_000] {
        let (map, mut model) = (Map::new(), BTreeMap::new());
        // In turns, most rounds add a key, or all take one away.
        for round in 0..ROUNDS as i64 {
            let key = if rng.u8(..10) == 0 { rng.i64(-5..100 * reach) } else { rng.i64(0..reach) };
            let is_filling = round / (8 * reach) % 2 == 0;
            if is_filling && rng.u8(..8) > 0 {
                map.set(Key::int(key), round.into()).unwrap();
                model.insert(key, round);
            } else {
                let key = model.range(key..).next().map_or(key, |(&present, _)| present);
                assert_eq!(map.remove(Key::int(key)), model.remove(&key).map(Value::int));
            }
            let asked = rng.i64(-1..=reach);
            assert_eq!(map.get(Key::int(asked)), model.get(&asked).copied().map(Value::int));
            assert_eq!(map.len(), model.len());
        }
        let listed = map.sorted_entries().unwrap().into_iter();
        let listed = listed.map(|(key, value)| (key.text().parse().unwrap(), value.as_int().unwrap()));
        assert_eq!(BTreeMap::from_iter(listed), model);
    }
}

#[test]
fn a_drained_map_gives_up_its_table() {
    let (map, before) = (Map::new(), heap_bytes());
    (0..100_000).for_each(|key| map.set(Key::int(key), key.into()).unwrap());
    assert!(heap_bytes() > before + (3 << 20));
    (3..100_000).for_each(|key| assert_eq!(map.remove(Key::int(key)), Some(key.into())));
    assert!(heap_bytes() < before + (64 << 10));
    assert_eq!((map.len(), map.get(Key::int(2))), (3, Some(Value::int(2))));
}

#[test]
fn appending_in_place_forgets_the_cached_hash() {
    let (map, mut key) = (Map::new(), Str::from("a long key"));
    map.set(Key::string(&"a long key!".into()), true.into()).unwrap();
    assert!(!map.has(Key::string(&key)));
    key.push_str("!").unwrap();
    assert!(map.has(Key::string(&key)));
}
