//! `RandomBox`. The language fixes the generator and how each method draws from it.

use std::cell::Cell;

use hako_builtins::{Owner, RandomId};

use super::Code::{self, Plain, WithWorld};
use super::call::{Call, done, done_text};
use super::world::Permit;
use crate::objects::{Library, State};
use crate::{ErrorKind, Outcome};

pub(super) const fn code(id: RandomId) -> Code {
    match id {
        RandomId::New => WithWorld(construct),
        RandomId::Seed => Plain(|call| {
            generator(call).0.set(call.int(0)? as u64);
            done(())
        }),
        RandomId::Fraction => Plain(|call| done(generator(call).fraction())),
        RandomId::Integer => Plain(integer),
        RandomId::Bool => Plain(|call| done(generator(call).next() & 1 == 1)),
        RandomId::Probability => {
            Plain(|call| call.float(0).map(|chance| (generator(call).fraction() < chance).into()))
        }
        RandomId::Choice => Plain(|call| {
            let array = call.array(0)?;
            if array.is_empty() {
                return done(());
            }
            done(array.get(generator(call).below(array.len())))
        }),
        RandomId::Shuffle => Plain(shuffle),
        RandomId::String => Plain(string),
    }
}

struct SplitMix64<'a>(&'a Cell<u64>);

impl SplitMix64<'_> {
    fn next(&self) -> u64 {
        self.0.set(self.0.get().wrapping_add(0x9e37_79b9_7f4a_7c15));
        let mix = |bits: u64, shift: u32| bits ^ bits >> shift;
        let bits = mix(self.0.get(), 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        mix(mix(bits, 27).wrapping_mul(0x94d0_49bb_1331_11eb), 31)
    }

    fn fraction(&self) -> f64 {
        (self.next() >> 11) as f64 / (1u64 << 53) as f64
    }

    fn below(&self, count: usize) -> i64 {
        (self.next() % count as u64) as i64
    }
}

fn construct(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let seed = if call.args.is_empty() { call.world(permit).random_seed() } else { call.int(0)? as u64 };
    done(Library::new(Owner::Random, State::Random(Cell::new(seed))))
}

fn generator<'a>(call: &Call<'a>) -> SplitMix64<'a> {
    let State::Random(state) = call.state() else { unreachable!() };
    SplitMix64(state)
}

fn integer(call: &mut Call<'_>) -> Outcome {
    let (low, high) = (call.int(0)?, call.int(1)?);
    if low > high {
        return Err(call.fail(ErrorKind::ValueError, format_args!("needs low <= high, not {low} and {high}")));
    }
    let drawn = generator(call).next();
    let offset = high.abs_diff(low).checked_add(1).map_or(drawn, |count| drawn % count);
    done(low.wrapping_add_unsigned(offset))
}

fn shuffle(call: &mut Call<'_>) -> Outcome {
    let copy = call.array(0)?.slice(0..usize::MAX)?;
    for last in (1..copy.len()).rev() {
        let (last, other) = (last as i64, generator(call).below(last + 1));
        let moved = copy.get(other);
        copy.set(other, copy.get(last))?;
        copy.set(last, moved)?;
    }
    done(copy)
}

fn string(call: &mut Call<'_>) -> Outcome {
    const ALPHABET: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    let (length, generator) = (call.int(0)?.max(0) as usize, generator(call));
    let mut text = String::new();
    crate::heap::require_room(length)?;
    text.try_reserve_exact(length)?;
    text.extend((0..length).map(|_| char::from(ALPHABET[generator.below(ALPHABET.len()) as usize])));
    done_text(&text)
}
