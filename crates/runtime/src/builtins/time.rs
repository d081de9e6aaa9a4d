//! Clocks and sleeping.

use std::cell::Cell;
use std::thread;
use std::time::{Duration, Instant, UNIX_EPOCH};

use super::Effect::World;
use super::call::{Call, done};
use super::{Builtin, Owner, Type};
use crate::Outcome;
use crate::objects::{Library, State};
use Owner::{Constructor, Function, Time, Timer};

const NOW_MS: &str = "The time in milliseconds since the start of 1970, UTC.";
/// How often a sleeping program looks at the interrupt flag.
const NAP: Duration = Duration::from_millis(5);

#[rustfmt::skip]
pub(super) static TABLE: &[Builtin] = &[
    Function.define(&["env.now_ms"], &[], Type::Int, NOW_MS, |_| done(now_ms())).with(World),

    Constructor.define(&["TimeBox"], &[], Type::Library(Time),
        "The clock. Its methods also work without `new`.",
        |_| done(Library::new(Time, State::None))),
    Time.define(&["now"], &[], Type::Int,
        "The time in whole seconds since the start of 1970, UTC.",
        |_| done(now_ms() / 1000)).with(World),
    Time.define(&["now_ms"], &[], Type::Int, NOW_MS, |_| done(now_ms())).with(World),
    Time.define(&["sleep"], &["milliseconds"], Type::Null,
        "Pauses the program.",
        sleep).with(World),

    Constructor.define(&["TimerBox"], &[], Type::Library(Timer),
        "A stopwatch, already running.",
        |_| done(Library::new(Timer, State::Timer(Instant::now().into())))).with(World),
    Timer.define(&["now", "now_ms"], &[], Type::Int, NOW_MS, |_| done(now_ms())).with(World),
    Timer.define(&["elapsed"], &[], Type::Int,
        "How many milliseconds the stopwatch has run.",
        |c| done(start(c).get().elapsed().as_millis() as i64)).with(World),
    Timer.define(&["reset"], &[], Type::Null,
        "Starts again from 0.",
        |c| { start(c).set(Instant::now()); done(()) }).with(World),
];

fn now_ms() -> i64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as i64
}

fn start<'a>(c: &Call<'a>) -> &'a Cell<Instant> {
    let State::Timer(start) = c.state() else { unreachable!() };
    start
}

fn sleep(c: &mut Call<'_>) -> Outcome {
    let duration = Duration::from_millis(c.int(0)?.max(0) as u64);
    c.runtime.flush()?;
    let start = Instant::now();
    while let Some(left) = duration.checked_sub(start.elapsed()) {
        c.runtime.poll()?;
        thread::sleep(left.min(NAP));
    }
    done(())
}
