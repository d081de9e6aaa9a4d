//! A routine's *heat*: a rough count of the work that it has done, which says when to hand it to a faster tier.
//!
//! Counting every instruction would slow the interpreter down, so only loops and calls count. A routine starts
//! with *credit*. Each round of a loop spends the length of the loop, and each call spends a share of the
//! routine's length. The routine is *hot* when its credit is gone.
//!
//! Calls count as hot when only half is gone. A routine that is called often is thus handed over at a call,
//! and need not be compiled a second time for entry at one of its loops.

use std::cell::Cell;

use super::{Instr, Target};

/// The cost of one instruction. Credit is counted in bytes of bytecode, so that a loop's jump is its cost.
const INSTR: i64 = size_of::<Instr>() as i64;

/// What a call costs besides its body, in instructions, and the same for a call that a built-in makes.
const CALL_OVERHEAD: i64 = 4;
const CALLBACK_OVERHEAD: i64 = 10;

/// The most credit that is given at once, in instructions. It is far enough from the ends of an `i64` that no
/// sum here can wrap, and a routine that uses it all is simply given more.
const MOST_CREDIT: u64 = 1 << 48;

pub(crate) struct Heat {
    credit: Cell<i64>,
    /// All the credit that it has been given.
    granted: Cell<i64>,
    /// With less credit than this, a call is hot.
    call_level: Cell<i64>,
    call_cost: i64,
    /// The credit that it started with.
    allowance: i64,
    stays_in_vm: Cell<bool>,
}

impl Heat {
    /// `patience` is how many instructions it may run, or `None` if it never turns hot.
    pub(crate) fn new(instructions: usize, patience: Option<u64>) -> Heat {
        let allowance = patience.map_or(MOST_CREDIT, |patience| patience.min(MOST_CREDIT)) as i64 * INSTR;
        let call_cost = (CALL_OVERHEAD + instructions as i64 / 4) * INSTR;
        Heat {
            credit: Cell::new(allowance),
            granted: Cell::new(allowance),
            call_level: Cell::new(allowance / 2),
            call_cost,
            allowance,
            stays_in_vm: Cell::new(patience.is_none()),
        }
    }

    /// Counts a call, and gives whether the routine is hot.
    #[inline(always)]
    pub(crate) fn count_call(&self) -> bool {
        self.credit.update(|credit| credit - self.call_cost);
        self.credit.get() < self.call_level.get()
    }

    /// Counts a round of a loop, and gives whether the routine is hot.
    #[inline(always)]
    pub(crate) fn count_round(&self, header: Target) -> bool {
        self.credit.update(|credit| credit + header.offset() as i64 - INSTR);
        self.credit.get() < 0
    }

    /// Counts the calls that a built-in such as `map` made for the routine. They count as its own work,
    /// as they would if it had made them in a loop.
    pub(crate) fn count_callbacks(&self, calls: u64) {
        self.credit.update(|credit| credit - calls.min(MOST_CREDIT) as i64 * CALLBACK_OVERHEAD * INSTR);
    }

    /// About how many instructions it has run.
    pub(crate) fn work(&self) -> u64 {
        (self.granted.get().saturating_sub(self.credit.get()) / INSTR).max(0) as u64
    }

    /// Makes it hot at once, though it has done no work.
    pub(crate) fn spend_all(&self) {
        self.grant(-self.credit.get());
    }

    /// Lets it run this many more instructions before it is hot again.
    pub(crate) fn postpone(&self, instructions: u64) {
        self.grant(instructions.min(MOST_CREDIT) as i64 * INSTR);
    }

    pub(crate) fn stays_in_vm(&self) -> bool {
        self.stays_in_vm.get()
    }

    /// From now on the routine is never offered to the tier, however long it runs.
    pub(crate) fn keep_in_vm(&self) {
        self.stays_in_vm.set(true);
        self.call_level.set(0);
        self.credit.set(MOST_CREDIT as i64 * INSTR);
    }

    fn grant(&self, amount: i64) {
        self.credit.update(|credit| credit + amount);
        self.granted.update(|granted| granted.saturating_add(amount));
    }

    pub(crate) fn is_handed_over(&self) -> bool {
        self.call_level.get() == i64::MAX
    }

    /// From now on every call is hot, and so goes to the tier. Calls that are still running in the VM get new
    /// credit, so that their loops are compiled only if they go on for long.
    pub(crate) fn hand_over(&self) {
        self.call_level.set(i64::MAX);
        self.grant(self.allowance / 2 - self.credit.get());
    }

    /// Gives back what a call spent, since the tier ran it. Such calls must not make the loops hot.
    pub(crate) fn refund_call(&self) {
        self.credit.update(|credit| credit + self.call_cost);
    }
}

#[cfg(test)]
mod tests {
    use super::Heat;

    #[test]
    fn the_longest_delay_does_not_wrap() {
        let heat = Heat::new(10, Some(0));
        assert!(heat.count_call());
        heat.postpone(u64::MAX);
        assert!(!heat.count_call());
    }

    #[test]
    fn a_routine_that_must_stay_in_the_vm_does_so_when_its_credit_is_gone() {
        let heat = Heat::new(10, None);
        heat.count_callbacks(u64::MAX);
        assert!(heat.count_call() && heat.stays_in_vm());
        heat.keep_in_vm();
        assert!(!heat.count_call());
    }
}
