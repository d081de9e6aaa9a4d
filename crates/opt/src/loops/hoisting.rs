//! Whether a path through a round may still move a load to the guard.
//!
//! What makes a load safe is the tests before it: that a value is an array, that a record is of some box, that an
//! index is in range. If the address is invariant then so are those tests, and the walk has moved them to the guard
//! first. Where it could not, because a test had to stay in the loop or a load that a test may read did, the path
//! hoists no further load. Nor does it once an invariant's bits have been merged with others, since one test of those
//! may stand for a test of each.

use hako_lir::Label;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hoisting {
    Allowed,
    /// Nothing is in the way but this outcome of the test that ends this original block.
    AfterTest(Label, bool),
    Barred,
}

impl Hoisting {
    pub(super) fn bar_if(&mut self, condition: bool) {
        if condition {
            *self = Hoisting::Barred;
        }
    }

    /// For a test of invariants that stays in the loop.
    pub(super) fn after_test(self, block: Label, outcome: bool) -> Hoisting {
        if self == Hoisting::Allowed { Hoisting::AfterTest(block, outcome) } else { Hoisting::Barred }
    }

    /// What code after a join relies on holds on each of its paths, so one that has it from the guard is enough. So are
    /// two that differ only in one test's outcome, since what holds for both outcomes does not rest on that test. But
    /// a word that differs between the paths may be tested in place of what chose between them. A float never is.
    pub(super) fn joined(paths: &[Hoisting], merges_words: bool) -> Hoisting {
        let is_enough = |&path: &Hoisting| match path {
            Hoisting::Allowed => true,
            Hoisting::AfterTest(block, outcome) => paths.contains(&Hoisting::AfterTest(block, !outcome)),
            Hoisting::Barred => false,
        };
        if paths.iter().all(|&path| path == paths[0]) {
            paths[0]
        } else if !merges_words && paths.iter().any(is_enough) {
            Hoisting::Allowed
        } else {
            Hoisting::Barred
        }
    }
}
