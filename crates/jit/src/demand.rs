//! Which entrance of a hot routine to compile: its start, or one of its loops.
//!
//! Code that starts at a loop holds the whole rest of the routine, and a second copy of each loop around its own.
//! So it costs at least as much to compile as the routine itself, and serves only a call that is already under way.
//! It is ordered only for a call that has gone on for long, and then for the outermost loop that goes round often.
//!
//! The VM says where it is only when a routine's credit runs out, and that is nearly always in an innermost loop.
//! To find an outer one, the tier *follows* the call: for a while it has the VM ask at every back edge.

use hako_mir::BlockId;
use hako_vm::Hot;

/// After this many instructions in one call, the rest of that call is worth compiling for. It takes more if the
/// routine is called again and again, since its start will serve the next call.
const LONG_FIRST_CALL: u64 = 200_000;
const LONG_CALL: u64 = 2_000_000;
/// How many back edges are followed to choose a loop, and to come to a loop that has code.
const ROUNDS_TO_CHOOSE: u32 = 1500;
const ROUNDS_TO_ARRIVE: u32 = 4 * ROUNDS_TO_CHOOSE;

/// What the VM has asked for one routine.
pub(crate) struct Demand {
    /// Whether it has been called since it turned hot.
    is_called: bool,
    /// The routine's work when the present call began, as far as is known.
    call_began: u64,
    /// The back edges that have been followed, and the first header that they led to.
    followed: u32,
    outermost: Option<BlockId>,
    /// How many more to follow in search of a loop that has code.
    rounds_to_arrive: u32,
}

pub(crate) enum Advice {
    /// The loop's header, or `None` for the routine's start.
    Order(Option<BlockId>),
    Follow,
    Wait,
}

/// What has been ordered for the routine so far.
#[derive(Clone, Copy, Default)]
pub(crate) struct Supply {
    pub(crate) has_start: bool,
    pub(crate) has_ready_loop: bool,
    /// Whether the worker has enough to do, or is at this routine.
    pub(crate) must_wait: bool,
}

impl Demand {
    pub(crate) fn new(first: Hot) -> Demand {
        Demand {
            is_called: false,
            call_began: first.work,
            followed: 0,
            outermost: None,
            rounds_to_arrive: ROUNDS_TO_ARRIVE,
        }
    }

    /// For an entrance that has no code.
    pub(crate) fn advise(&mut self, hot: Hot, supply: Supply) -> Advice {
        if hot.at_loop.is_none() {
            *self = Demand { is_called: true, ..Demand::new(hot) };
        } else if supply.has_ready_loop && self.rounds_to_arrive > 0 {
            self.rounds_to_arrive -= 1;
            return Advice::Follow;
        }
        if supply.must_wait {
            (self.followed, self.outermost) = (0, None);
            return Advice::Wait;
        }
        if self.is_called && !supply.has_start {
            return Advice::Order(None);
        }
        let long = if self.is_called { LONG_CALL } else { LONG_FIRST_CALL };
        let Some(header) = hot.at_loop.filter(|_| hot.work.saturating_sub(self.call_began) >= long) else {
            return Advice::Wait;
        };
        // Blocks are in the order of the source. An earlier loop that comes again lies around this one, or beside it
        // in a loop around both.
        let outermost = self.outermost.map_or(header, |earlier| earlier.min(header));
        (self.followed, self.outermost) = (self.followed + 1, Some(outermost));
        if self.followed < ROUNDS_TO_CHOOSE {
            return Advice::Follow;
        }
        (self.followed, self.outermost, self.rounds_to_arrive) = (0, None, ROUNDS_TO_ARRIVE);
        Advice::Order(Some(outermost))
    }
}

#[cfg(test)]
mod tests {
    use hako_base::Id;
    use hako_runtime::FunctionId;

    use super::*;

    /// The first order for a routine that asks at these entrances in turn, with this much work between them.
    fn first_order(entrances: &[Option<usize>], work_between: u64) -> Option<usize> {
        let mut asks = entrances.iter().cycle().zip(1..100_000).map(|(at_loop, count)| Hot {
            function: FunctionId(0),
            at_loop: at_loop.map(BlockId::new),
            instructions: 100,
            work: count * work_between,
        });
        let mut demand = Demand::new(asks.clone().next().expect("there are asks"));
        let order = asks.find_map(|hot| match demand.advise(hot, Supply::default()) {
            Advice::Order(at_loop) => Some(at_loop),
            Advice::Follow | Advice::Wait => None,
        });
        order.expect("something is ordered").map(BlockId::index)
    }

    #[test]
    fn a_routine_whose_calls_are_short_is_compiled_from_its_start() {
        assert_eq!(first_order(&[Some(5), Some(5), Some(2), None], 5000), None);
    }

    #[test]
    fn a_long_call_is_taken_over_at_its_outer_loop() {
        assert_eq!(first_order(&[Some(5), Some(5), Some(7), Some(2)], 5000), Some(2));
    }
}
