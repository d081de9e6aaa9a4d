//! Calls between Rust and compiled routines, by the convention that `hako_abi` describes.

use std::mem::{self, ManuallyDrop};

use hako_abi::{Entry, FAILED, Pair, REGISTER_WORDS, Repr};
use hako_runtime::{Failure, Outcome, Tag, Value};
use smallvec::SmallVec;

#[inline(always)]
pub fn pair_of(outcome: Outcome) -> Pair {
    match outcome.map(Value::into_raw) {
        Ok((tag, payload)) => Pair { tag: tag as u64, payload },
        Err(_) => Pair { tag: FAILED, payload: 0 },
    }
}

/// # Safety
/// The pair must be `FAILED` or a value, whose reference this takes over.
#[inline(always)]
pub unsafe fn outcome_of(pair: Pair) -> Outcome {
    // SAFETY: promised by the caller.
    if pair.tag == FAILED { Err(Failure::PENDING) } else { Ok(unsafe { value(pair.tag, pair.payload) }) }
}

/// # Safety
/// The two words must be a value, whose reference this takes over.
#[inline(always)]
pub(crate) unsafe fn value(tag: u64, payload: u64) -> Value {
    // SAFETY: promised by the caller.
    unsafe { Value::from_raw(mem::transmute::<u64, Tag>(tag), payload) }
}

/// A routine with at most two parameters, as callbacks and properties are. They are called often from Rust, and their
/// words always fit the registers, so no list is built.
#[derive(Clone, Copy)]
pub struct ShortRoutine {
    entry: Entry,
    /// How many words pass the receiver and each parameter.
    words: [u8; 3],
}

impl ShortRoutine {
    /// `None` if it has more inputs.
    #[inline]
    pub fn new(entry: Entry, inputs: &[Repr]) -> Option<ShortRoutine> {
        let words = std::array::from_fn(|index| inputs.get(index).map_or(0, |repr| repr.words() as u8));
        (inputs.len() <= words.len()).then_some(ShortRoutine { entry, words })
    }

    /// # Safety
    /// As for [`call_native`].
    #[inline(always)]
    pub unsafe fn call(self, this: &Value, args: &[Value]) -> Outcome {
        // From the last input to the first, each pushes the later ones along. That keeps all in registers.
        let mut all = [0; REGISTER_WORDS];
        for (words, value) in
            [(self.words[2], args.get(1)), (self.words[1], args.first()), (self.words[0], Some(this))]
        {
            let (tag, payload) = value.map_or((0, 0), |value| (value.tag() as u64, value.payload()));
            let [a, b, c, d, ..] = all;
            match words {
                0 => {}
                1 => all = [payload, a, b, c, d, 0],
                _ => all = [tag, payload, a, b, c, d],
            }
        }
        let [a, b, c, d, e, f] = all;
        // SAFETY: promised by the caller.
        unsafe { outcome_of((self.entry)(a, b, c, d, e, f)) }
    }
}

/// Calls a routine from Rust. Missing arguments are null.
///
/// # Safety
/// `entry` must be a routine whose inputs are kept as `inputs`, the values must have the kinds that it was
/// compiled for, and its [`Context`](crate::Context) must have been entered.
#[inline(always)]
pub unsafe fn call_native(entry: Entry, inputs: &[Repr], this: &Value, args: &[Value]) -> Outcome {
    if let Some(routine) = ShortRoutine::new(entry, inputs) {
        // SAFETY: promised by the caller.
        return unsafe { routine.call(this, args) };
    }
    let null = Value::NULL;
    let values = [this].into_iter().chain(args).chain(std::iter::repeat(&null));
    let mut words = SmallVec::<[u64; 12]>::new();
    for (repr, value) in inputs.iter().zip(values) {
        match repr {
            Repr::Nothing => {}
            Repr::Tagged => words.extend([value.tag() as u64, value.payload()]),
            Repr::Exact(_) | Repr::String | Repr::Nullable(_) => words.push(value.payload()),
        }
    }
    let word = |index: usize| words.get(index).copied().unwrap_or(0);
    let last =
        if words.len() > REGISTER_WORDS { words[REGISTER_WORDS - 1..].as_ptr() as u64 } else { word(5) };
    // SAFETY: promised by the caller.
    unsafe { outcome_of(entry(word(0), word(1), word(2), word(3), word(4), last)) }
}

/// The inputs of a call that native code made to a routine which has not been compiled. They are borrowed.
///
/// # Safety
/// `registers` must be what a caller passed for `inputs`.
pub unsafe fn values_from_words(
    inputs: &[Repr],
    registers: [u64; REGISTER_WORDS],
) -> SmallVec<[ManuallyDrop<Value>; 6]> {
    let overflows = inputs.iter().map(|repr| repr.words()).sum::<usize>() > REGISTER_WORDS;
    // If the words did not fit, the last register points to the rest.
    let in_registers = if overflows { REGISTER_WORDS - 1 } else { REGISTER_WORDS };
    let mut taken = 0;
    let mut next = || {
        let index = taken;
        taken += 1;
        if index < in_registers {
            return registers[index];
        }
        let rest = registers[REGISTER_WORDS - 1] as *const u64;
        // SAFETY: the caller put one word there for each that `inputs` needs beyond the registers.
        unsafe { rest.add(index - in_registers).read() }
    };
    let values = inputs.iter().map(|&repr| {
        let first = if repr == Repr::Nothing { 0 } else { next() };
        let (tag, payload) = match repr {
            Repr::Tagged => (first, next()),
            Repr::Nothing => (Tag::Null as u64, 0),
            Repr::Nullable(_) if first == 0 => (Tag::Null as u64, 0),
            Repr::Exact(tag) | Repr::Nullable(tag) => (tag as u64, first),
            // A short string's word is odd, and its tag is 1 less than a long one's.
            Repr::String => (Tag::String as u64 - (first & 1), first),
        };
        // SAFETY: promised by the caller; the reference is never dropped.
        ManuallyDrop::new(unsafe { value(tag, payload) })
    });
    values.collect()
}
