//! How one round of a loop changes a carrier.
//!
//! The optimiser may drop a bounds check because of what is said here, so an [`Update`] has to be true of
//! every path through the round, and not only of the assignment that suggests it.
//!
//! | Module | Job |
//! |---|---|
//! | `change` | what one assignment does, and what several do in sequence or as alternatives |
//! | `paths` | which assignments lie on the paths through a round |

mod change;
mod paths;

use hako_base::Literal;
use hako_mir::UpdateKind;

pub(crate) use self::paths::updates_of_round;

/// How a carrier's value at the start of a round relates to its value at the start of the next.
///
/// A round starts before the loop's test. An update holds for each round that is followed by another, whether
/// it ran to its end or was cut short by `continue`. It says nothing of the round that leaves the loop, nor of
/// where in the round the change happens.
///
/// Types are not known yet. So the steps and sums are claims about a carrier and operands that are Integers,
/// whose arithmetic wraps, and `StringAppend` is a claim about a carrier that is a String.
///
/// `V` is the type of variables: the body's at first, and the plan's once `UpdateEnv` has resolved them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update<V> {
    /// Only a round that leaves the loop assigns it.
    Unchanged,
    /// Every round adds this much in total, as `v = v + 1` does.
    Step(i64),
    /// The total that a round adds depends on its path, and lies between these bounds. `None` is no bound.
    VaryingStep { least: Option<i64>, most: Option<i64> },
    /// `v = v + x`
    Accumulation(Addend<V>),
    /// `v = v - x`
    Subtraction(Addend<V>),
    /// `v = v * base + digit`, exactly once in every round.
    NumberAccumulation { base: i64, digit: Addend<V> },
    /// `s = s + ch`
    StringAppend(Addend<V>),
    /// Nothing is known.
    Other,
}

/// The other operand of an update. All but `Several` say that every round has exactly one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addend<V> {
    /// A literal, or a captured variable.
    Constant(Literal),
    /// The variable as it is where the assignment reads it.
    Variable(V),
    /// Anything more complex, which is computed into a temporary first.
    Temporary,
    /// Any number of operands, which may be none in some rounds.
    Several,
}

impl<V> Update<V> {
    /// What the MIR keeps of it.
    pub(crate) fn kind(self) -> Option<UpdateKind> {
        Some(match self {
            Update::Unchanged => UpdateKind::Step(0),
            Update::Step(step) => UpdateKind::Step(step),
            Update::VaryingStep { least, most } => UpdateKind::VaryingStep { least, most },
            Update::Accumulation(_) => UpdateKind::Accumulation,
            Update::Subtraction(_) => UpdateKind::Subtraction,
            Update::NumberAccumulation { base, .. } => UpdateKind::NumberAccumulation { base },
            Update::StringAppend(_) => UpdateKind::StringAppend,
            Update::Other => return None,
        })
    }

    pub(crate) fn map<W>(self, variable: impl FnOnce(V) -> W) -> Update<W> {
        let resolve = |addend| match addend {
            Addend::Constant(value) => Addend::Constant(value),
            Addend::Variable(old) => Addend::Variable(variable(old)),
            Addend::Temporary => Addend::Temporary,
            Addend::Several => Addend::Several,
        };
        match self {
            Update::Unchanged => Update::Unchanged,
            Update::Step(step) => Update::Step(step),
            Update::VaryingStep { least, most } => Update::VaryingStep { least, most },
            Update::Accumulation(addend) => Update::Accumulation(resolve(addend)),
            Update::Subtraction(addend) => Update::Subtraction(resolve(addend)),
            Update::NumberAccumulation { base, digit } => {
                Update::NumberAccumulation { base, digit: resolve(digit) }
            }
            Update::StringAppend(addend) => Update::StringAppend(resolve(addend)),
            Update::Other => Update::Other,
        }
    }
}
