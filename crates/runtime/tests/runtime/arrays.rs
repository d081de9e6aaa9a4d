//! Arrays against `Vec`.

use fastrand::Rng;
use hako_runtime::{Array, ElementKind, Value, live_objects};

use crate::support::{ROUNDS, array, method, runtime, show};

fn random_value(rng: &mut Rng, kind: u8) -> Value {
    match kind {
        0 => rng.i64(-9..9).into(),
        1 => (rng.i64(-9..9) as f64 / 2.0).into(),
        2 => rng.bool().into(),
        3 => format!("a long string {}", rng.u8(..9)).as_str().into(),
        _ => Value::NULL,
    }
}

#[test]
fn arrays_match_the_model() {
    let mut rng = Rng::with_seed(3);
    let (mut actual, mut model, mut usual_kind) = (Array::new(), Vec::<Value>::new(), 0);
    for _ in 0..ROUNDS {
        let kind = if rng.u8(..60) == 0 { rng.u8(..5) } else { usual_kind };
        let (value, index) = (random_value(&mut rng, kind), rng.i64(-1..model.len() as i64 + 2));
        let at = index as usize;
        match rng.u8(..100) {
            0 => {
                (usual_kind, model) = (rng.u8(..5), Vec::new());
                if rng.bool() { actual.clear() } else { actual = Array::new() }
            }
            1 => {
                (actual, model) = (actual.slice(1..50).unwrap(), model.into_iter().take(50).skip(1).collect())
            }
            2..5 => _ = (actual.reverse(), model.reverse()),
            5..15 => assert_eq!(actual.pop(), model.pop().into()),
            15..25 => assert_eq!(actual.remove(index), (at < model.len()).then(|| model.remove(at)).into()),
            25..35 => assert_eq!(actual.index_of(&value), model.iter().position(|element| *element == value)),
            35..60 => {
                let replaces = rng.bool();
                let put = if replaces { Array::set } else { Array::insert };
                assert_eq!(put(&actual, index, value.clone()), Ok(at <= model.len()));
                if at <= model.len() {
                    model.splice(at..model.len().min(at + usize::from(replaces)), [value]);
                }
            }
            _ => _ = (actual.push(value.clone()).unwrap(), model.push(value)),
        }
        assert_eq!(actual.len(), model.len());
        assert!(actual.iter().zip(&model).all(|(a, b)| a.is_identical(b)));
        assert_eq!(actual.get(index), model.get(at).cloned().into());
    }
    drop((actual, model));
    assert_eq!(live_objects(), 0);
}

#[test]
fn a_queue_keeps_its_order_while_its_block_is_reused() {
    for len in [2, 15, 16, 100] {
        let queue = Array::from_values((0..len).map(Value::int)).unwrap();
        for next in len..1000 {
            assert_eq!(queue.remove(0), Value::int(next - len));
            queue.push(Value::int(next)).unwrap();
        }
    }
}

#[test]
fn the_first_element_chooses_the_kind_and_a_mismatch_widens_it() {
    let kinds =
        [(1i64.into(), ElementKind::Int), (1.0.into(), ElementKind::Float), (true.into(), ElementKind::Bool)];
    for (first, kind) in kinds {
        let array = Array::new();
        array.push(first).unwrap();
        assert_eq!(array.element_kind(), kind);
        array.set(0, Value::NULL).unwrap();
        assert_eq!(array.element_kind(), ElementKind::Any);
    }
}

#[test]
fn sorting_is_stable_and_exact_with_nan_last() {
    let rt = &mut runtime();
    let mut sorted = |values: &[Value]| {
        let values = array(values);
        show(rt, |rt| method(rt, &values, "sort", &[]).map(|_| values.clone()))
    };
    assert_eq!(sorted(&[f64::NAN, 0.0, -0.0, -1.5].map(Value::float)), "[-1.5, 0, -0, NaN]");
    assert_eq!(sorted(&[3, -1, 2].map(Value::int)), "[-1, 2, 3]");
    let mixed = [Value::int((1 << 53) + 1), Value::float(2f64.powi(53))];
    assert_eq!(sorted(&mixed), "[9007199254740992, 9007199254740993]");
    assert_eq!(sorted(&["b", "a long string", "a"].map(Value::from)), "[a, a long string, b]");
    assert!(sorted(&[true.into()]).starts_with("TypeError"));
}
