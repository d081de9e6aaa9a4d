//! One test of a position in place of many.
//!
//! In `for i in 1..n { b[i] = a[i - 1] + a[i] }`, four tests compare `i` with an invariant. The values of `i`
//! that pass all four form a range, the *window*, whose end the guard computes. The fast version runs while `i`
//! is inside, and tests nothing else. A round outside the window is left to the general version, where the
//! loop ends, `get` gives null or `set` fails, as the source says.
//!
//! If the loop's facts say that the carrier moves by a constant step, the guard tests the end that it starts
//! from, and the loop only the end that it moves towards. Any other carrier is tested as an unsigned number,
//! which covers both ends of a window that starts at 0.

use hako_lir::{BinaryOpcode, Operand, Relation, Test, Var};

use super::shapes::Shape;
use super::version::{Carrier, Walk};

/// A step of more than 1 could wrap round and land inside the window again. It cannot if it is at most
/// `LARGEST_STEP`, and the window ends by `FARTHEST_END`.
const LARGEST_STEP: u64 = 1 << 32;
const FARTHEST_END: i64 = 1 << 62;

pub(super) struct Window {
    pub(super) carrier: Carrier,
    /// What each round adds to the carrier, if that is a constant.
    pub(super) step: Option<i64>,
    /// The first value that is outside, in the direction that the carrier moves.
    pub(super) end: Operand,
    /// The tests that hold inside it.
    covered: Vec<Limit>,
}

/// A test of `carrier + by` against an invariant.
#[derive(Clone, Copy, PartialEq)]
struct Limit {
    by: Operand,
    relation: Relation,
    bound: Operand,
    /// Whether the position is the left operand, so that it has to stay below the bound.
    is_upper: bool,
}

fn test(a: impl Into<Operand>, relation: Relation, b: impl Into<Operand>) -> Test {
    Test { relation, a: a.into(), b: b.into() }
}

/// The test of whether `position` comes before `end`, for a carrier with this step.
fn is_before(position: Operand, end: Operand, step: Option<i64>) -> Test {
    match step {
        Some(..0) => test(end, Relation::Less, position),
        Some(_) => test(position, Relation::Less, end),
        None => test(position, Relation::Below, end),
    }
}

impl Walk<'_> {
    /// Makes the test hold all through the window, if that can be done. A test that only some rounds make does
    /// not narrow the window, as it may be meant for a few positions only.
    pub(super) fn absorb(&mut self, test: Test, is_in_every_round: bool) -> bool {
        let Some((var, limit)) = self.as_limit(test).filter(|_| self.assumptions.uses_window) else {
            return false;
        };
        match &self.window {
            Some(window) if window.carrier.var != var => return false,
            Some(window) if window.covered.contains(&limit) => {
                self.gains.tests += 1;
                return true;
            }
            _ if !is_in_every_round => return false,
            _ => {}
        }

        let carrier =
            *self.carriers.iter().find(|carrier| carrier.var == var).expect("a shape names a carrier");
        let step = self.subject.note.steps.iter().find(|&&(stepped, _)| stepped == carrier.original);
        let step =
            step.map(|&(_, step)| step).filter(|step| (1..=LARGEST_STEP).contains(&step.unsigned_abs()));
        let end = match step {
            Some(step) => self.end_for_counter(carrier, step, limit),
            None => self.end_from_zero(limit),
        };
        let Some(end) = end else { return false };

        let (earlier_end, mut covered) = match (self.window.take(), step) {
            (Some(window), _) => (Some(window.end), window.covered),
            (None, Some(step)) if step.abs() > 1 => (Some((FARTHEST_END * step.signum()).into()), Vec::new()),
            (None, _) => (None, Vec::new()),
        };
        let end = match earlier_end {
            Some(earlier) if earlier != end => self.hoist_select(is_before(end, earlier, step), end, earlier),
            _ => end,
        };
        covered.push(limit);
        self.window = Some(Window { carrier, step, end, covered });
        self.gains.position_tests += 1;
        true
    }

    fn as_limit(&self, Test { relation, a, b }: Test) -> Option<(Var, Limit)> {
        let is_upper = self.is_invariant(b);
        let (position, bound) = if is_upper { (a, b) } else { (b, a) };
        let Shape::Offset { carrier, by } = self.shape(position)? else { return None };
        self.is_invariant(bound).then_some((carrier, Limit { by, relation, bound, is_upper }))
    }

    /// The end is as far from the counter's first value as the first position is from the first that fails the
    /// test. If that wraps, the end comes before the counter, and the window is empty.
    fn end_for_counter(&mut self, counter: Carrier, step: i64, limit: Limit) -> Option<Operand> {
        let Limit { by, relation, bound, is_upper } = limit;
        let first_failing = match (step > 0, is_upper, relation) {
            (true, true, Relation::Less | Relation::Below) | (false, false, Relation::Less) => bound,
            (true, true, Relation::LessOrEqual) => self.hoist_binary(BinaryOpcode::Add, bound, 1),
            (false, false, Relation::LessOrEqual) => self.hoist_binary(BinaryOpcode::Subtract, bound, 1),
            (false, true, Relation::Below) => Operand::Int(-1),
            _ => return None,
        };
        // The window's own test implies a signed test of the counter itself.
        if relation == Relation::Below || by != 0.into() {
            let first = self.hoist_binary(BinaryOpcode::Add, counter.original.into(), by);
            self.require(if is_upper { test(first, relation, bound) } else { test(bound, relation, first) });
        }
        Some(self.hoist_binary(BinaryOpcode::Subtract, first_failing, by))
    }

    fn end_from_zero(&mut self, Limit { by, relation, bound, is_upper }: Limit) -> Option<Operand> {
        let signed_end = match relation {
            _ if by != 0.into() || !is_upper => return None,
            Relation::Below => return Some(bound),
            Relation::Less => bound,
            Relation::LessOrEqual => self.hoist_binary(BinaryOpcode::Add, bound, 1),
            _ => return None,
        };
        Some(self.hoist_select(test(signed_end, Relation::Less, 0), 0.into(), signed_end))
    }

    /// Whether every round of the copy moves the window's carrier as its step says. The facts promise that of
    /// the source's loop, but `tidy` may have made one loop of two.
    pub(super) fn keeps_step(&self) -> bool {
        let Some(Window { carrier, step: Some(step), .. }) = self.window else { return true };
        let moved = Shape::Offset { carrier: carrier.var, by: step.into() };
        self.rounds.iter().all(|path| self.shape(path.values[&carrier.original]) == Some(moved))
    }

    /// The test of whether the carrier is inside the window.
    pub(super) fn window_test(&self) -> Option<Test> {
        let window = self.window.as_ref()?;
        Some(is_before(window.carrier.var.into(), window.end, window.step))
    }

    /// The window's counter and its end, if the counter goes up by 1.
    pub(super) fn unit_window(&self) -> Option<(Var, Operand)> {
        let window = self.window.as_ref().filter(|window| window.step == Some(1))?;
        Some((window.carrier.var, window.end))
    }
}
