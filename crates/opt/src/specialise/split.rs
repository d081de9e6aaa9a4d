//! One operation as a series of fast cases, each behind tests of its operands' kinds, and a general one.
//!
//! `-x`, where `x` may be anything, becomes:
//!
//! ```text
//! if x is Integer     { 0 - x }               a case
//! else if x is Float  { FloatNegate x }       a case
//! else                { helper Unary(-, x) }  `otherwise`
//! ```
//!
//! The caller makes a [`Split`], offers every case with [`Builder::case`], and ends with
//! [`Builder::otherwise`]. A case that the operands' kinds rule out adds no code, and neither does a test
//! that they decide. So if `x` is known to be an Integer, only `0 - x` is left.

use hako_abi::{Helper, Kinds};
use hako_infer::Effects;

use super::{Builder, Edge};
use crate::graph::{Operation, Use, Uses};

/// An operation whose cases are being added.
#[derive(Default)]
pub(super) struct Split {
    /// The ends of the cases, each with its result.
    pub(super) done: Vec<Edge>,
    /// Whether the cases so far take all operands with which the operation can succeed. If so, further cases
    /// are skipped, and the general operation is there only to raise the error.
    pub(super) is_covered: bool,
}

/// What a case asks of one operand.
#[derive(Clone, Copy)]
pub(super) struct Need {
    pub(super) value: Use,
    /// The case applies if the value is one of these.
    pub(super) kinds: Kinds,
    /// The kinds with which the operation can succeed at all, in this case or in any other.
    pub(super) valid: Kinds,
}

impl Need {
    /// For an operand that must be one of `kinds`, or else the operation fails.
    pub(super) fn only(value: Use, kinds: Kinds) -> Need {
        Need { value, kinds, valid: kinds }
    }

    /// For an operand that has a fast case if it is one of `kinds`, and may work more slowly if it is not.
    pub(super) fn fast(value: Use, kinds: Kinds) -> Need {
        Need { value, kinds, valid: Kinds::ANY }
    }
}

impl Builder<'_> {
    /// Adds a case, if the operands can suit it. `body` makes its code and gives its result. It gets the
    /// operands in the order of `needs`, with their kinds narrowed. Afterwards the current path is the one on
    /// which the case did not apply.
    pub(super) fn case<const N: usize>(
        &mut self,
        split: &mut Split,
        needs: &[Need; N],
        body: impl FnOnce(&mut Self, [Use; N]) -> Use,
    ) {
        self.case_of_list(split, needs, |this, operands| {
            body(this, std::array::from_fn(|index| operands[index]))
        });
    }

    /// Like [`Self::case`], where the number of operands is not fixed.
    pub(super) fn case_of_list(
        &mut self,
        split: &mut Split,
        needs: &[Need],
        body: impl FnOnce(&mut Self, &[Use]) -> Use,
    ) {
        let Some((operands, misses)) = self.assume(split, needs) else { return };
        let result = body(self, &operands);
        split.done.extend(self.take_edge([result]));
        self.join(misses);
    }

    /// Tests the operands, and goes on where all tests hold. Gives the operands with their narrowed kinds,
    /// and the paths on which a test fails. Gives `None`, and adds nothing, if the case can never apply.
    pub(super) fn assume(&mut self, split: &mut Split, needs: &[Need]) -> Option<(Uses, Vec<Edge>)> {
        let kinds = |need: &Need| self.known.refined(need.value).kinds;
        if self.current.is_none()
            || split.is_covered
            || !needs.iter().all(|need| kinds(need).may_be(need.kinds))
        {
            return None;
        }
        split.is_covered = needs.iter().all(|need| (kinds(need) & need.valid).is(need.kinds));
        let mut misses = Vec::new();
        for need in needs {
            let [fits, other] = self.branch_on_kinds(need.value, need.kinds, split.is_covered);
            misses.extend(other);
            self.resume(fits);
        }
        let operands = needs.iter().map(|need| self.known.refined(need.value).within(need.kinds)).collect();
        Some((operands, misses))
    }

    /// Ends with the runtime's general operation, and gives the result of whichever case ran.
    pub(super) fn otherwise(
        &mut self,
        mut split: Split,
        helper: Helper,
        args: &[Use],
        result: Kinds,
        effects: Effects,
    ) -> Use {
        let result = if split.is_covered { Kinds::NONE } else { result };
        let value = self.emit_fallible(Operation::Helper(helper), args, result, effects);
        split.done.extend(self.take_edge([value]));
        self.join_value(split.done)
    }
}
