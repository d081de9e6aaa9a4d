//! The symbols of `externcall`: upstream's primitives for writing an allocator.
//!
//! Upstream runs them on real memory, where a wrong address corrupts the process. Here an address is only a
//! number, in the address space that `memory` keeps the books of. Statuses and limits are upstream's.

mod memory;

use hako_builtins::ExternId;

use self::memory::{Memory, PAGE_SIZE};
use super::Code::{self, Plain};
use super::call::{Call, done};
use crate::heap::{self, Weight, pool};
use crate::{ErrorKind, Outcome};

const OK: i64 = 0;
const OUT_OF_MEMORY: i64 = 4;
const INVALID: i64 = 6;

/// The memory orders that each access allows: relaxed, acquire, release, both, and sequentially consistent.
const LOAD_ORDERS: &[i64] = &[0, 1, 4];
const STORE_ORDERS: &[i64] = &[0, 2, 4];
const SWAP_ORDERS: &[i64] = &[0, 1, 2, 3, 4];

type Slots = [i64; 4];

/// All that the symbols work on, for one run.
#[derive(Default)]
pub(crate) struct Substrate {
    memory: Memory,
    weight: Weight,
    atomic_slots: Slots,
    cache_slots: Slots,
    last_error: i64,
}

/// What is wrong with an address that upstream would have used blindly.
struct Misuse {
    address: i64,
    problem: &'static str,
}

pub(super) const fn code(_: ExternId) -> Code {
    Plain(call_symbol)
}

fn call_symbol(call: &mut Call<'_>) -> Outcome {
    let hako_builtins::EntryId::Extern(id) = call.builtin.id else {
        unreachable!("only symbols have this code")
    };
    let mut args = [0; 5];
    for (index, arg) in args.iter_mut().enumerate().take(call.args.len()) {
        *arg = call.int(index)?;
    }
    pool::check_memory()?;
    let substrate = &mut call.runtime.substrate;
    let result = substrate.call(id, args);
    substrate.weight.set(substrate.memory.weight());
    heap::after_gaining_weight()?;
    match result {
        Ok(result) => done(result),
        Err(Misuse { address, problem }) => {
            Err(call
                .fail(ErrorKind::ValueError, format_args!("was given the address {address:#x}, {problem}")))
        }
    }
}

impl Substrate {
    fn call(&mut self, id: ExternId, args: [i64; 5]) -> Result<i64, Misuse> {
        let [first, second, third, fourth, fifth] = args;
        // `None` is a failure that the symbol reports in its result.
        let result = match id {
            ExternId::Alloc => self.memory.allocate(first),
            ExternId::Realloc => self.memory.reallocate(first, second)?,
            ExternId::Free => self.memory.free(first).map(|()| Some(OK))?,
            ExternId::PageSize => Some(PAGE_SIZE),
            ExternId::Reserve => self.memory.reserve(first),
            ExternId::Commit => self.memory.commit(first, second).map(|()| OK),
            ExternId::Decommit => self.memory.decommit(first, second).map(|()| OK),
            ExternId::Unreserve => self.memory.unreserve(first, second).map(|()| OK),
            ExternId::SlotLoad => slot(&mut self.atomic_slots, first).copied(),
            ExternId::SlotStore => slot(&mut self.atomic_slots, first).map(|slot| store(slot, second)),
            ExternId::SlotAdd => slot(&mut self.atomic_slots, first)
                .map(|slot| std::mem::replace(slot, slot.wrapping_add(second))),
            ExternId::SlotSwap => {
                slot(&mut self.atomic_slots, first).map(|slot| swap_if(slot, second, third))
            }
            ExternId::Load => self.word(first, LOAD_ORDERS.contains(&second))?.copied(),
            ExternId::Store => {
                self.word(first, STORE_ORDERS.contains(&third))?.map(|word| store(word, second))
            }
            ExternId::Swap => {
                let has_valid_orders = SWAP_ORDERS.contains(&fourth) && LOAD_ORDERS.contains(&fifth);
                self.word(first, has_valid_orders)?.map(|word| swap_if(word, second, third))
            }
            ExternId::CacheGet => slot(&mut self.cache_slots, first).copied(),
            ExternId::CacheSet => slot(&mut self.cache_slots, first).map(|slot| store(slot, second)),
            ExternId::Worker | ExternId::Barrier => Some(0),
            ExternId::LastError => Some(self.last_error),
            ExternId::LeadingZeros => Some(first.leading_zeros().into()),
            ExternId::TrailingZeros => Some(first.trailing_zeros().into()),
            ExternId::Ones => Some(first.count_ones().into()),
        };
        Ok(result.unwrap_or_else(|| self.fail(id)))
    }

    /// Notes a failure, and gives what the symbol reports it as: null where it gives an address, and otherwise
    /// the status.
    fn fail(&mut self, id: ExternId) -> i64 {
        let allocates = matches!(id, ExternId::Alloc | ExternId::Realloc | ExternId::Reserve);
        self.last_error = if allocates { OUT_OF_MEMORY } else { INVALID };
        if allocates || matches!(id, ExternId::Load | ExternId::Swap) { 0 } else { self.last_error }
    }

    fn word(&mut self, address: i64, has_valid_order: bool) -> Result<Option<&mut i64>, Misuse> {
        if address == 0 || !has_valid_order { Ok(None) } else { self.memory.word(address).map(Some) }
    }
}

fn slot(slots: &mut Slots, number: i64) -> Option<&mut i64> {
    slots.get_mut(usize::try_from(number).ok()?)
}

fn store(place: &mut i64, value: i64) -> i64 {
    *place = value;
    OK
}

/// Gives what the place held.
fn swap_if(place: &mut i64, old: i64, new: i64) -> i64 {
    if *place == old { std::mem::replace(place, new) } else { *place }
}
