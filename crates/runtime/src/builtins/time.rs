//! Clocks and sleeping.

use std::cell::Cell;
use std::time::{Duration, Instant};

use hako_builtins::{Owner, TimeId};

use super::Code::{self, Plain, WithWorld};
use super::call::{Call, done};
use super::world::Permit;
use crate::Outcome;
use crate::objects::{Library, State};

/// How often a sleeping program looks at the interrupt flag.
const NAP: Duration = Duration::from_millis(5);

pub(super) const fn code(id: TimeId) -> Code {
    match id {
        TimeId::EnvNowMs => WithWorld(now_ms),
        TimeId::New => Plain(|_| done(Library::new(Owner::Time, State::None))),
        TimeId::Now => WithWorld(|call, permit| done(call.world(permit).now_ms() / 1000)),
        TimeId::NowMs => WithWorld(now_ms),
        TimeId::Sleep => WithWorld(sleep),
        TimeId::NewTimer => WithWorld(start_timer),
        TimeId::TimerNow => WithWorld(now_ms),
        TimeId::TimerElapsed => WithWorld(elapsed),
        TimeId::TimerReset => WithWorld(|call, permit| {
            start(call).set(call.world(permit).instant());
            done(())
        }),
    }
}

fn now_ms(call: &mut Call<'_>, permit: Permit) -> Outcome {
    done(call.world(permit).now_ms())
}

fn start_timer(call: &mut Call<'_>, permit: Permit) -> Outcome {
    done(Library::new(Owner::Timer, State::Timer(call.world(permit).instant().into())))
}

fn elapsed(call: &mut Call<'_>, permit: Permit) -> Outcome {
    done((call.world(permit).instant() - start(call).get()).as_millis() as i64)
}

fn start<'a>(call: &Call<'a>) -> &'a Cell<Instant> {
    let State::Timer(start) = call.state() else { unreachable!() };
    start
}

fn sleep(call: &mut Call<'_>, permit: Permit) -> Outcome {
    let duration = Duration::from_millis(call.int(0)?.max(0) as u64);
    call.runtime.flush()?;
    let world = call.world(permit);
    let start = world.instant();
    while let Some(left) = duration.checked_sub(world.instant() - start) {
        call.runtime.poll()?;
        world.sleep(left.min(NAP));
    }
    done(())
}
