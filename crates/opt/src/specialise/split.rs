//! One operation as a series of fast cases, each behind tests of its operands' kinds, and a general one.

use hako_abi::{Helper, Kinds};
use hako_infer::Effects;

use super::{Builder, Edge};
use crate::graph::{Operation, Use, Uses};

#[derive(Default)]
pub(super) struct Split {
    /// The ends of the cases, each with its result.
    pub(super) done: Vec<Edge>,
    /// The cases so far take all operands with which the operation can succeed.
    pub(super) is_covered: bool,
}

/// What a case asks of one operand.
#[derive(Clone, Copy)]
pub(super) struct Need {
    pub(super) value: Use,
    pub(super) kinds: Kinds,
    /// With kinds outside these the operation fails, whichever case is taken.
    pub(super) valid: Kinds,
}

impl Need {
    /// The operation fails with any other kinds.
    pub(super) fn only(value: Use, kinds: Kinds) -> Need {
        Need { value, kinds, valid: kinds }
    }

    /// Other kinds may work too, more slowly.
    pub(super) fn fast(value: Use, kinds: Kinds) -> Need {
        Need { value, kinds, valid: Kinds::ANY }
    }
}

impl Builder<'_> {
    /// Adds a case, if the operands can suit it. Afterwards the current path is the one where they do not.
    pub(super) fn case(
        &mut self,
        split: &mut Split,
        needs: &[Need],
        body: impl FnOnce(&mut Self, &[Use]) -> Use,
    ) {
        let Some((args, misses)) = self.assume(split, needs) else { return };
        let result = body(self, &args);
        split.done.extend(self.take_edge([result]));
        self.join(misses);
    }

    /// Tests the operands. Gives them as they are where the tests hold, and the edges where one does not.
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
            self.join(Vec::from_iter(fits));
        }
        Some((needs.iter().map(|need| self.known.refined(need.value).within(need.kinds)).collect(), misses))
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
