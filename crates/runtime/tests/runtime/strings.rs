//! Strings against `Vec<char>`.

use fastrand::Rng;
use hako_runtime::{Str, live_objects};

use crate::budget::{EVER_ALLOCATED, IN_USE};
use crate::support::ROUNDS;

fn random_chars(rng: &mut Rng, alphabet: &[char]) -> Vec<char> {
    let longest = [1, 1, 3, 9, 40, 400][rng.usize(..6)];
    (0..rng.usize(..=longest)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect()
}

fn string(chars: &[char]) -> Str {
    Str::new(&String::from_iter(chars)).unwrap()
}

fn check_searches(rng: &mut Rng, (actual, model): &(Str, Vec<char>), needle: &[char]) {
    let from = rng.i64(-2..model.len() as i64 + 3);
    let mut matches = (0..=model.len()).filter(|&at| model[at..].starts_with(needle)).map(|at| at as i64);
    let last = matches.clone().rfind(|&at| at <= from.max(0));
    assert_eq!(actual.index_of(&string(needle), from), matches.find(|&at| at >= from).unwrap_or(-1));
    assert_eq!(actual.last_index_of(&string(needle), from), last.unwrap_or(-1));
    let ch = model.get(from as usize);
    assert_eq!(actual.char_at(from), string(ch.map_or(&[], std::slice::from_ref)));
    assert_eq!(actual.char_code_at(from), ch.map_or(-1, |&ch| ch as i64));
}

fn run_against_model(seed: u64, alphabet: &[char]) {
    let mut rng = Rng::with_seed(seed);
    let mut pool = vec![(Str::EMPTY, Vec::new()); 5];
    for _ in 0..ROUNDS {
        let (target, source) = (rng.usize(..pool.len()), rng.usize(..pool.len()));
        let fresh = random_chars(&mut rng, alphabet);
        match rng.u8(..12) {
            _ if pool[target].1.len() > 1500 => pool[target] = (string(&fresh), fresh),
            0 => pool[target] = (string(&fresh), fresh),
            1 | 2 => pool[target] = pool[source].clone(),
            3 => {
                let (tail, model) = pool[source].clone();
                pool[target].0.append_all([&tail, &string(&fresh)].into_iter()).unwrap();
                pool[target].1.extend(model.iter().chain(&fresh));
            }
            4 | 5 => {
                let (whole, model) = &pool[source];
                let (len, cut) = (model.len() as i64, [3, 30, 1500][rng.usize(..3)]);
                let (start, end) = (rng.i64(-1..cut.min(len + 1)), len - rng.i64(-1..cut.min(len + 1)));
                let part = (start..end).filter_map(|index| model.get(index as usize).copied()).collect();
                pool[target] = (whole.substring(start, end).unwrap(), part);
            }
            6 => pool[target] = (string(&fresh).repeat(3).unwrap(), fresh.repeat(3)),
            7 => {
                let ((tail, model), mut joined) = (pool[source].clone(), string(&fresh));
                joined.append(&tail).unwrap();
                pool[target] = (joined, [fresh, model].concat());
            }
            _ => {
                pool[target].0.append(&string(&fresh)).unwrap();
                pool[target].1.extend(fresh);
            }
        }
        for entry @ (actual, model) in [&pool[target], &pool[source]] {
            assert_eq!((&*actual.text(), actual.len()), (&*String::from_iter(model), model.len()));
            assert_eq!(actual.is_short(), actual.byte_len() < 8);
            let needle: Vec<_> = random_chars(&mut rng, alphabet).into_iter().take(4).collect();
            check_searches(&mut rng, entry, &needle);
        }
        let (a, b) = (&pool[target], &pool[source]);
        assert_eq!((a.0.cmp(&b.0), a.0 == b.0), (a.1.cmp(&b.1), a.1 == b.1));
    }
    drop(pool);
    assert_eq!(live_objects(), 0);
}

#[test]
fn wrapping_a_long_string_keeps_earlier_versions_and_copies_little() {
    let mut rng = Rng::with_seed(7);
    let mut current = (string(&['語'; 400]), vec!['語'; 400]);
    for _ in 0..300 {
        let fresh: Vec<_> = (0..rng.usize(1..12)).map(|_| ['a', 'é', '語'][rng.usize(..3)]).collect();
        let mut wrapped = string(&fresh);
        wrapped.append_all([&current.0, &string(&fresh)].into_iter()).unwrap();
        let model = [&fresh[..], &current.1, &fresh].concat();
        let earlier = std::mem::replace(&mut current, (wrapped, model));
        for entry in [&earlier, &current] {
            assert_eq!(&*entry.0.text(), String::from_iter(&entry.1));
            check_searches(&mut rng, entry, &fresh);
        }
    }
    let before = EVER_ALLOCATED.get();
    for _ in 0..20_000 {
        let mut longer = Str::from("ab");
        longer.append(&current.0).unwrap();
        current.0 = longer;
    }
    assert!(EVER_ALLOCATED.get() - before < 20 * current.0.byte_len());
}

#[test]
fn ascii_strings_match_the_model() {
    run_against_model(1, &['a', 'b', 'c', 'd', 'e', '1', '\0', '\x01', '\x7f']);
}

#[test]
fn mixed_strings_match_the_model() {
    run_against_model(2, &['a', 'b', '\0', 'é', '箱', '🦀']);
}

#[test]
fn appending_to_a_shared_string_allocates_linear_memory() {
    let _heap_is_set_up = Str::from("the first long string");
    let (mut text, before) = (Str::EMPTY, EVER_ALLOCATED.get());
    for index in 0..ROUNDS {
        let earlier = text.clone();
        text.append(&Str::from_char('箱')).unwrap();
        assert_eq!((earlier.len(), text.char_code_at(index as i64 / 2)), (index, '箱' as i64));
    }
    assert!(EVER_ALLOCATED.get() - before < 5 * text.byte_len() + (400 << 10));
}

#[test]
fn a_small_part_does_not_keep_a_large_string() {
    let _heap_is_set_up = Str::from("the first long string");
    let before = IN_USE.get();
    let part = Str::from("0123456789").repeat(1 << 20).unwrap().substring(5, 5000).unwrap();
    assert_eq!(part.len(), 4995);
    assert!(IN_USE.get() - before < 1 << 20);
}

#[test]
fn the_rest_of_a_text_is_not_copied_at_each_position() {
    const LENGTH: usize = 200_000;
    let text = Str::from("0123456789").repeat(LENGTH as i64 / 10).unwrap();
    let is_copy = |part: &Str| !text.text().as_bytes().as_ptr_range().contains(&part.text().as_ptr());
    // A small part of a text does not keep all of it alive.
    assert!(is_copy(&text.substring(0, 1000).unwrap()));

    let rests = (0..LENGTH as i64).map(|start| text.substring(start, i64::MAX).unwrap());
    let copied: usize = rests.filter(is_copy).map(|rest| rest.byte_len()).sum();
    assert!(copied < 12 * LENGTH, "{copied} bytes were copied");
}
